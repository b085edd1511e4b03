"""Parses `.ods` with Lark, and carries on after a syntax error to find the next."""

from __future__ import annotations

import logging
import re
import sys
import zlib
from bisect import bisect_right
from functools import cache
from pathlib import Path
from typing import Any, NoReturn

import lark
from lark.parsers.lalr_parser_state import ParserState

from odsgen.generator.cache import cache_folder
from odsgen.generator.runtime.diagnostics import (
    Diagnostic,
    Error,
    Source,
    Span,
    did_you_mean,
    error,
)
from odsgen.generator.syntax import tree
from odsgen.generator.syntax.builder import Builder
from odsgen.generator.syntax.lexer import MARKS, Token, scan

ITEM_KEYWORDS = frozenset(
    "dialect use alias op family enum flags type attr interface trait extern def"  # noqa: SIM905
    " directive extend convert rewrite target features cpus".split()
)
CLAUSE_KEYWORDS = frozenset(
    "is implements reads writes allocates frees requires verify format region"  # noqa: SIM905
    " successor fold lower intrinsic selects llvm wraps".split()
)
INNER_KEYWORDS = frozenset(
    "generic ends as in if then else let for and or not device cost".split()  # noqa: SIM905
)
_TERMINALS = {
    word: word.upper() for word in ITEM_KEYWORDS | CLAUSE_KEYWORDS | INNER_KEYWORDS
}
_SPELLINGS = {name: text for text, name in (MARKS | _TERMINALS).items()}
LONGEST_FILE = 1 << 24
# Far more than the checker's own limits on nesting can use.
_MOST_STATES = 1000
_ASSIGNED = re.compile(r"\s*(\+?=(?![=>])|:)")
_DECLARED = re.compile(r'\w+\s+"?([\w.]+)')


# A state, and the size, the name and the builder of the rule that is due there, if one is.
_Climbed = tuple[int, tuple[int, str, Any] | None]
_CLIMBS: dict[tuple[int, int, str], _Climbed] = {}


class _NoLexer(lark.lexer.Lexer):
    """Tokens are fed to the parser one by one, so Lark needs no lexer."""

    def __init__(self, configuration: object) -> None:
        pass

    def lex(self, *arguments: Any) -> NoReturn:
        raise NotImplementedError


@cache
def _lark() -> lark.Lark:
    grammar = Path(__file__).with_name("ods.lark").read_text(encoding="utf-8")
    folder = cache_folder()
    key = f"{zlib.crc32(grammar.encode()):x}-{sys.implementation.cache_tag}"
    # Lark logs a traceback when it rebuilds a damaged cache.
    lark.logger.setLevel(logging.CRITICAL)
    return lark.Lark(
        grammar,
        parser="lalr",
        lexer=_NoLexer,
        start=["start", "expr"],
        transformer=Builder(),
        cache=str(folder / f"grammar-{key}") if folder else False,
    )


class _Parser:
    """Lark's LALR automaton, fed by hand."""

    def __init__(self, start: str) -> None:
        self.state: ParserState[Any] = (
            _lark().parse_interactive("", start=start).parser_state
        )
        self._table = self.state.parse_conf.states
        self._last = ""
        self.doubt: tuple[Token, set[str]] | None = None
        """The last keyword at a line's start that was read as a name, and what was due."""

    def _actions(self) -> dict[str, Any]:
        return self._table[self.state.state_stack[-1]]

    def feed(self, token: Token) -> bool:
        """False where the grammar has no place for the token."""
        kind = token.type
        if len(self.state.state_stack) > _MOST_STATES:
            raise error("this is nested too deeply", token.span)
        if kind == "NAME" and token.text in _TERMINALS:
            if self._takes(_TERMINALS[token.text]) and not (
                _is_key(token) and self._takes("NAME")
            ):
                token.type = _TERMINALS[token.text]
            elif token.text not in INNER_KEYWORDS and token.indent is not None:
                self.doubt = token, self.expected()
        elif kind == "STRING" == self._last and not _is_key(token):
            token.type = "MORE_STRING" if "MORE_STRING" in self._actions() else kind
        self._last = kind
        self._climb(token.type)
        try:
            self.state.feed_token(token)  # type: ignore[arg-type]
        except lark.UnexpectedToken:
            token.type = kind
            return False
        return True

    def _climb(self, terminal: str) -> None:
        """Does the reductions that are due, and at one go those that only pass a value on.

        Each name in an expression would else climb through a dozen rules, one by one.
        """
        states, values = self.state.state_stack, self.state.value_stack
        while len(states) > 1:
            key = states[-2], states[-1], terminal
            if (climbed := _CLIMBS.get(key)) is None:
                climbed = _CLIMBS[key] = self._after_passing_on(*key)
            states[-1], rule = climbed
            if rule is None:
                return
            size, origin, build = rule
            values[-size:] = [build(values[-size:])]
            states[-size:] = [self._table[states[-size - 1]][origin][1]]

    def _after_passing_on(self, below: int, state: int, terminal: str) -> _Climbed:
        while True:
            rule: Any = self._table[state].get(terminal, (None, None))[1]
            if rule is None or isinstance(rule, int) or not rule.expansion:
                return state, None
            only, *more = rule.expansion
            if more or rule.alias or only.is_term or not rule.options.expand1:
                build = self.state.parse_conf.callbacks[rule]
                return state, (len(rule.expansion), rule.origin.name, build)
            state = self._table[below][rule.origin.name][1]

    def finish(self) -> Any:
        """What was parsed, or None where it is incomplete."""
        try:
            return self.state.feed_token(lark.Token("$END", ""), is_end=True)
        except lark.UnexpectedToken:
            return None

    def finished_items(self) -> list[tree.Item]:
        for value in self.state.value_stack[:1]:
            if isinstance(value, lark.Tree):
                return [item for item in value.children if isinstance(item, tree.Item)]
        return []

    def return_to_body(self) -> bool:
        """Forget the clause that is being read. False outside a body."""
        states, values = self.state.state_stack, self.state.value_stack
        for depth in range(len(states), 0, -1):
            if "clause" in self._table[states[depth - 1]]:
                del states[depth:], values[depth - 1 :]
                return True
        return False

    def expected(self) -> set[str]:
        return {
            name for name in self._actions() if name.isupper() and self._takes(name)
        }

    def _takes(self, terminal: str) -> bool:
        """Whether it can come next. LALR's table alone would allow too much."""
        states = self.state.state_stack
        if terminal not in self._table[states[-1]]:
            return False
        states = states.copy()
        while step := self._table[states[-1]].get(terminal):
            rule: Any = step[1]
            if isinstance(rule, int) or rule.origin.name == "start":
                return True
            del states[len(states) - len(rule.expansion) :]
            states.append(self._table[states[-1]][rule.origin.name][1])
        return False


def _is_key(token: Token) -> bool:
    return _ASSIGNED.match(token.source.text, token.end) is not None


def parse_file(
    source: Source, start: int = 0, end: int | None = None
) -> tuple[tree.File, list[Diagnostic]]:
    """The items that are well formed, and a diagnostic for each syntax error."""
    if len(source.text) > LONGEST_FILE:
        message = f"a .ods file may have {LONGEST_FILE >> 20} MiB, no more; split it"
        return tree.File(source, ()), [Diagnostic(message, source.name)]
    tokens = [token for token in scan(source, start, end) if token.type != "COMMENT"]
    items: list[tree.Item] = []
    faults: list[Diagnostic] = []
    spoiled: list[int] = []
    parser, at = _Parser("start"), 0
    while at <= len(tokens):
        resumed = at
        try:
            while at < len(tokens) and parser.feed(tokens[at]):
                at += 1
            if at == len(tokens) and (found := parser.finish()) is not None:
                items += found
                break
            expected = parser.expected()
            # An unfinished line has swallowed the keyword that starts the next.
            if is_cut_short := _follows_doubt(parser, tokens, at):
                assert parser.doubt is not None
                at, expected = at - 1, parser.doubt[1]
                parser.doubt = None
            faults.append(_syntax_error(source, tokens, at, expected, is_cut_short))
        except Error as fault:
            expected = set()
            faults += fault.diagnostics
        at_line_start = at < len(tokens) and tokens[at].indent is not None
        if "$END" in expected and at_line_start:
            try:
                items += parser.finish() or parser.finished_items()
            except Error as fault:
                faults += fault.diagnostics
                items += parser.finished_items()
            spoiled.append(tokens[at].start)
            at = _next_line(tokens, at + 1, ITEM_KEYWORDS)
        else:
            spoiled += [token.start for token in tokens[max(at - 1, 0) :][:1]]
            # To start again from the same token would fail in the same way for ever.
            at = min(max(at, resumed + 1), len(tokens))
            at = _next_line(tokens, at, ITEM_KEYWORDS | CLAUSE_KEYWORDS | {"}"})
            inside = at < len(tokens) and not starts_item(tokens, at)
            if inside and parser.return_to_body():
                continue
            items += parser.finished_items()
            at = _next_line(tokens, at, ITEM_KEYWORDS)
        parser = _Parser("start")
    return _without_spoiled(source, tokens, items, spoiled), faults


def _follows_doubt(parser: _Parser, tokens: list[Token], at: int) -> bool:
    if not parser.doubt or at == len(tokens) or tokens[at - 1] is not parser.doubt[0]:
        return False
    return tokens[at].type in ("NAME", "STRING", "MLIR") and tokens[at].indent is None


def starts_item(tokens: list[Token], at: int) -> bool:
    # `type: i32` on a line of its own is a parameter, and `features += x` a key.
    following = tokens[at + 1].type if at + 1 < len(tokens) else ""
    return (
        tokens[at].text in ITEM_KEYWORDS
        and following in ("NAME", "STRING", "MLIR")
        and tokens[at].indent is not None
    )


def _next_line(tokens: list[Token], at: int, words: frozenset[str]) -> int:
    """The next token that starts a line with an item, or with another of `words`."""
    while at < len(tokens):
        token = tokens[at]
        if token.text in words and token.indent is not None:
            if token.text not in ITEM_KEYWORDS or starts_item(tokens, at):
                break
        at += 1
    return at


def _without_spoiled(
    source: Source, tokens: list[Token], items: list[tree.Item], spoiled: list[int]
) -> tree.File:
    """Drop what a syntax error touched, lest its gaps be reported as mistakes."""
    broken = set()
    lines = set()
    heads = [
        token.start
        for at, token in enumerate(tokens if spoiled else ())
        if starts_item(tokens, at) or (token.indent == 0 and token.type != "RBRACE")
    ]
    for offset in spoiled:
        before = bisect_right(heads, offset)
        if before and (match := _DECLARED.match(source.text, heads[before - 1])):
            broken.add(match[1])
            lines.add(source.position(match.start())[0])
    kept = [
        item
        for item in items
        if item.keyword in ("dialect", "use")
        or not lines
        or item.name.span.line not in lines
    ]
    return tree.File(source, tuple(kept), frozenset(broken))


def _syntax_error(
    source: Source, tokens: list[Token], at: int, expected: set[str], is_cut_short: bool
) -> Diagnostic:
    previous = tokens[at - 1] if at else None
    if previous and previous.type == "DOC":
        if at == len(tokens) or tokens[at].type != "NAME":
            message = "this `///` documents nothing; a plain comment starts with `//`"
            return Diagnostic(message, previous.span)
    wanted = _describe(expected)
    if previous and (is_cut_short or at == len(tokens) or starts_item(tokens, at)):
        after = Span(source, previous.end, previous.end + 1)
        return Diagnostic(f"expected {wanted} after this", after)
    token = tokens[at]
    if token.type == "INVALID":
        message = f"unexpected character `{token.text}`"
        if not token.text[0].isprintable():
            message = f"unexpected invisible character U+{ord(token.text[0]):04X}"
        if token.text.startswith('"'):
            message = "this string does not end on its line"
        elif len(token.text) > 1:
            message = "this `<` is not closed on its line"
        return Diagnostic(message, token.span)
    words = [word for word, terminal in _TERMINALS.items() if terminal in expected]
    hint = did_you_mean(token.text, words) if token.type == "NAME" else ""
    return Diagnostic(f"expected {wanted}, found `{token.text}`{hint}", token.span)


def _describe(expected: set[str], otherwise: str = "something else") -> str:
    choices = []
    spelled = {_SPELLINGS[name] for name in expected if name in _SPELLINGS}
    if "MLIR" in expected:
        return "an expression"
    if "OR" in expected:
        spelled -= {"(", "[", ".", "..", "|", "and", "or", "...", "?", "in"}
    for noun, words in ("a clause", CLAUSE_KEYWORDS), ("a definition", ITEM_KEYWORDS):
        if words <= spelled:
            spelled -= words
            choices.append(noun)
    nouns = {"NAME": "a name", "STRING": "a string", "INT": "a number"}
    choices += [noun for name, noun in nouns.items() if name in expected]
    choices += [f"`{text}`" for text in sorted(spelled)]
    *others, last = choices or [otherwise]
    return f"{', '.join(others)} or {last}" if others else last


def parse_embedded(text: tree.Text, start: int, end: int) -> tree.Expr:
    """Parse `text.value[start:end]`, with spans that point into the string."""
    parser = _Parser("expr")
    for token in scan(Source("", text.value), start, end):
        token.source, token.start, token.end = text.part(token.start, token.end)
        if not parser.feed(token):
            wanted = _describe(parser.expected(), otherwise="`}`")
            raise error(f"expected {wanted}, found `{token.text}`", token.span)
    expr: tree.Expr | None = parser.finish()
    if expr is None:
        message = "expected an expression in these braces; write `{{` for a brace"
        raise error(message, text.part(start - 1, end + 1))
    return expr

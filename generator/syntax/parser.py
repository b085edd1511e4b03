"""Parses `.ods`, and carries on after a syntax error to find the next."""

from __future__ import annotations

import re
from bisect import bisect_right

from odsgen.generator.runtime.support.diagnostics import (
    Diagnostic,
    Error,
    Source,
    Span,
    did_you_mean,
    error,
)
from odsgen.generator.syntax import tree
from odsgen.generator.syntax.automaton import Automaton
from odsgen.generator.syntax.lexer import (
    CLAUSE_KEYWORDS,
    ITEM_KEYWORDS,
    KEYWORDS,
    MARKS,
    Token,
    scan,
)

_SPELLINGS = {name: text for text, name in (MARKS | KEYWORDS).items()}
LONGEST_FILE = 1 << 24
# Far more than the checker's own limits on nesting can use.
_MOST_STATES = 1000
_DECLARED = re.compile(r'\w+\s+"?([\w.]+)')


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
    parser, at = Automaton("start", _MOST_STATES), 0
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
        parser = Automaton("start", _MOST_STATES)
    return _without_spoiled(source, tokens, items, spoiled), faults


def _follows_doubt(parser: Automaton, tokens: list[Token], at: int) -> bool:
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
    words = [word for word, terminal in KEYWORDS.items() if terminal in expected]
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
    parser = Automaton("expr", _MOST_STATES)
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

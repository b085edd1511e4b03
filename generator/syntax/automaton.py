"""Lark's LALR automaton, fed by hand, so that a word is a keyword only where one fits."""

from __future__ import annotations

import re
import sys
import zlib
from functools import cache
from pathlib import Path
from typing import Any, NoReturn

import lark
from lark.parsers.lalr_parser_state import ParserState

from odsgen.generator.cache import cache_folder
from odsgen.generator.runtime.support.diagnostics import error
from odsgen.generator.syntax import tree
from odsgen.generator.syntax.builder import Builder
from odsgen.generator.syntax.lexer import (
    INNER_KEYWORDS,
    KEYWORDS,
    Token,
)

_ASSIGNED = re.compile(r"\s*(\+?=(?![=>])|:)")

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
    return lark.Lark(
        grammar,
        parser="lalr",
        lexer=_NoLexer,
        start=["start", "expr"],
        transformer=Builder(),
        cache=str(folder / f"grammar-{key}") if folder else False,
    )


class Automaton:
    def __init__(self, start: str, most_states: int) -> None:
        self._most_states = most_states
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
        if len(self.state.state_stack) > self._most_states:
            raise error("this is nested too deeply", token.span)
        if kind == "NAME" and token.text in KEYWORDS:
            if self._takes(KEYWORDS[token.text]) and not (
                _is_key(token) and self._takes("NAME")
            ):
                token.type = KEYWORDS[token.text]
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

"""Lark's lexer and parser for `ods.lark`, and the soft keywords between the two."""

from __future__ import annotations

import copy
import re
import sys
import zlib
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import lark

from odsgen.generator.cache import cache_folder
from odsgen.generator.runtime.support.diagnostics import Source, Span, error
from odsgen.generator.syntax.builder import Builder
from odsgen.generator.syntax.tokens import CLOSERS, KEYWORDS, OPENERS, Token

DEEPEST_BRACKET = 1000
_AFTER_KEY = re.compile(r"\s*(\+?=(?![=>])|:)")
_PARENTHESIS = re.compile(r"//.*|\)\s*:|[()]")
_ANGLE_BRACKET = re.compile(r'->|"(?:\\.|[^"\\\n])*+"|[<>]')


@cache
def _lark() -> lark.Lark:
    grammar = Path(__file__).with_name("ods.lark").read_text(encoding="utf-8")
    folder = cache_folder()
    key = f"{zlib.crc32(grammar.encode()):x}-{sys.implementation.cache_tag}"
    return lark.Lark(
        grammar,
        parser="lalr",
        # The contextual lexer goes by LALR's lookahead, which is too wide: it would
        # take a method named `format` for a keyword. `Parser.feed` tries both.
        lexer="basic",
        start=["start", "expr", "unparsed"],
        transformer=Builder(),
        cache=str(folder / f"grammar-{key}") if folder else False,
    )


def spelling(terminal: str) -> str | None:
    """Of a keyword or a mark."""
    patterns = (each.pattern for each in _lark().terminals if each.name == terminal)
    return next((each.value for each in patterns if each.type == "str"), None)


def scan(source: Source, start: int = 0, end: int | None = None) -> Iterator[Token]:
    """Every token, comments too. Keywords come as NAME, and faults as INVALID."""
    for found in _lark().lex(source.text[start:end]):
        token, rest = _placed(found, source, start)
        yield token
        # An OPEN_MLIR took the rest of its line, which may end in another.
        while rest and not rest.isspace():
            offset = token.end
            for more in _lark().lex(rest):
                token, rest = _placed(more, source, offset)
                yield token


def _placed(found: lark.Token, source: Source, offset: int) -> tuple[Token, str]:
    """The token, and the text that it took but that is no part of it."""
    kind, text, rest = found.type, found.value, ""
    if kind == "OPEN_MLIR":
        kind, text, rest = _cut_mlir(text)
    first = offset + (found.start_pos or 0)
    return Token.at(kind, text, Span(source, first, first + len(text))), rest


def _cut_mlir(line: str) -> tuple[str, str, str]:
    """The type and the text of the token that starts it, and what follows that."""
    depth = 0
    for match in _ANGLE_BRACKET.finditer(line):
        depth += (match[0] == "<") - (match[0] == ">")
        if depth == 0:
            return "MLIR", line[: match.end()], line[match.end() :]
    return "INVALID", line, ""


class Parser:
    """Lark's interactive parser. It gives a word or a string the type that fits."""

    def __init__(self, start: str) -> None:
        # Lark leaves its methods unannotated.
        self._parser: Any = _lark().parse_interactive("", start=start)
        self._previous = ""
        self._depth = 0

    def copy(self) -> Parser:
        other = copy.copy(self)
        other._parser = self._parser.copy(deepcopy_values=False)
        return other

    def feed(self, token: Token) -> bool:
        """False where the grammar has no place for the token.

        A word that failed as a keyword may have ended the construct before it."""
        kind = token.type
        previous, self._previous = self._previous, kind
        if kind == "NAME" and token.value in KEYWORDS:
            is_name = _is_key(token) and self._takes_name(token)
            is_name |= token.value == "do" and not _has_body(token)
            if not is_name and self._feed_as(KEYWORDS[token.value], token):
                return True
        elif kind == "STRING" == previous and not _is_key(token):
            if self._feed_as("MORE_STRING", token):
                return True
        elif kind in CLOSERS:
            self._depth -= 1
        elif kind in OPENERS:
            self._depth += 1
            if self._depth > DEEPEST_BRACKET:
                raise error("this is nested too deeply", token.span)
        return self.feed_unchanged(token)

    def feed_unchanged(self, token: Token) -> bool:
        try:
            self._parser.feed_token(token)
        except lark.UnexpectedToken:
            return False
        return True

    def _feed_as(self, terminal: str, token: Token) -> bool:
        kind, token.type = token.type, terminal
        if self.may_take(terminal) and self.feed_unchanged(token):
            return True
        token.type = kind
        return False

    def _takes_name(self, token: Token) -> bool:
        return not self.may_take(KEYWORDS[token.value]) or "NAME" in self.expected()

    def may_take(self, terminal: str) -> bool:
        """Quick, but after an expression it allows whatever can follow one anywhere."""
        return terminal in self._parser.choices()

    def expected(self) -> set[str]:
        """Exactly the terminals that can come next."""
        terminals: set[str] = self._parser.accepts()
        return terminals

    def finish(self) -> Any:
        """What was parsed, or None where it is incomplete."""
        try:
            return self._parser.feed_eof()
        except lark.UnexpectedToken:
            return None


def _is_key(token: Token) -> bool:
    """Whether `=`, `+=` or `:` follows it."""
    return _AFTER_KEY.match(token.span.source.text, token.end) is not None


def _has_body(token: Token) -> bool:
    """Whether a colon follows the next parentheses, so that they are no call's."""
    depth, text = 0, token.span.source.text
    if not text[token.end : token.end + 80].lstrip().startswith("("):
        return False
    for match in _PARENTHESIS.finditer(text, token.end):
        depth += (match[0] == "(") - (match[0][0] == ")")
        if depth <= 0 and match[0][0] == ")":
            return match[0] != ")"
    return False

"""Parses `.ods`, and carries on after a syntax error to find the next."""

from __future__ import annotations

import re
from bisect import bisect_right
from contextvars import copy_context
from typing import NamedTuple

from odsgen.generator.runtime.support.diagnostics import (
    Diagnostic,
    Error,
    Source,
    error,
)
from odsgen.generator.runtime.support.process import collector_paused
from odsgen.generator.syntax import tree
from odsgen.generator.syntax.builder import ITEMS
from odsgen.generator.syntax.grammar import Parser, scan
from odsgen.generator.syntax.messages import describe, syntax_error
from odsgen.generator.syntax.tokens import (
    CLAUSE_KEYWORDS,
    CLOSERS,
    ITEM_KEYWORDS,
    PASS_KEYWORDS,
    Token,
    starts_item,
)

LONGEST_FILE = 1 << 24
_DECLARED = re.compile(r'\w+\s+"?([\w.]+)')


def parse_file(
    source: Source, start: int = 0, end: int | None = None
) -> tuple[tree.File, list[Diagnostic]]:
    """The items that are well formed, and a diagnostic for each syntax error."""
    if len(source.text) > LONGEST_FILE:
        message = f"a .ods file may have {LONGEST_FILE >> 20} MiB, no more; split it"
        return tree.File(source, ()), [Diagnostic(message, source.name)]
    with collector_paused():
        tokens = [t for t in scan(source, start, end) if t.type != "COMMENT"]
        return copy_context().run(_FileParser(source, tokens).parse)


def parse_embedded(text: tree.Text, start: int, end: int) -> tree.Expr:
    """Parse `text.value[start:end]`, with spans that point into the string."""
    parser = Parser("expr")
    for token in scan(Source("", text.value), start, end):
        token.span = text.part(token.start, token.end)
        if not parser.feed(token):
            wanted = describe(parser.expected(), otherwise="`}`")
            raise error(f"expected {wanted}, found `{token.text}`", token.span)
    expr: tree.Expr | None = parser.finish()
    if expr is None:
        message = "expected an expression in these braces; write `{{` for a brace"
        raise error(message, text.part(start - 1, end + 1))
    return expr


class _Checkpoint(NamedTuple):
    parser: Parser
    at: int
    item_count: int


class _FileParser:
    """After an error it resumes at the next line that starts a clause or an item."""

    def __init__(self, source: Source, tokens: list[Token]) -> None:
        self._source = source
        self._tokens = tokens
        self._at = 0
        self._parser = Parser("start")
        self._items: list[tree.Item] = []
        self._faults: list[Diagnostic] = []
        self._damaged: list[int] = []
        """An offset within each item that an error touched."""
        self._body: _Checkpoint | None = None
        """Just after the `{` of the last body."""

    def parse(self) -> tuple[tree.File, list[Diagnostic]]:
        ITEMS.set(self._items)
        while True:
            resumed = _Checkpoint(self._parser.copy(), self._at, len(self._items))
            try:
                if self._read():
                    return self._undamaged(), self._faults
                expected = self._report(resumed)
            except Error as fault:
                expected = set()
                self._faults += fault.diagnostics
            self._recover(resumed.at, is_between_items="$END" in expected)

    def _read(self) -> bool:
        """Up to the next error. True at the end of the file, if nothing is unfinished."""
        parser, tokens = self._parser, self._tokens
        while self._at < len(tokens):
            token = tokens[self._at]
            if not parser.feed(token):
                return False
            if token.type == "LBRACE" and any(map(parser.may_take, ("IS", "LOWERS"))):
                self._body = _Checkpoint(parser.copy(), self._at, len(self._items))
            self._at += 1
        return parser.finish() is not None

    def _report(self, resumed: _Checkpoint) -> set[str]:
        """Notes the error, and gives the terminals that were due."""
        is_cut_short = self._at > resumed.at and _took_keyword(self._tokens, self._at)
        self._at -= is_cut_short
        # Lark cannot step back, so the state before the error is reached anew.
        self._parser, tokens = resumed.parser, self._tokens
        del self._items[resumed.item_count :]
        for token in tokens[resumed.at : self._at + (not is_cut_short)]:
            self._parser.feed_unchanged(token)
        if self._at == len(tokens):
            self._parser.finish()
        expected = self._parser.expected()
        fault = syntax_error(self._source, tokens, self._at, expected, is_cut_short)
        self._faults.append(fault)
        return expected

    def _recover(self, resumed: int, is_between_items: bool) -> None:
        tokens, at = self._tokens, self._at
        if is_between_items and at < len(tokens) and tokens[at].indent is not None:
            try:
                self._parser.finish()
            except Error as fault:
                self._faults += fault.diagnostics
            self._damaged.append(tokens[at].start)
            at += 1
        else:
            self._damaged.append(tokens[max(at - 1, 0)].start)
            # To start again from the same token would fail in the same way for ever.
            at = min(max(at, resumed + 1), len(tokens))
            words = ITEM_KEYWORDS | CLAUSE_KEYWORDS | {"lowers", "}"}
            at = _next_line(tokens, at, words)
            body = self._body
            if (
                body
                and body.item_count == len(self._items)
                and _is_in(body, tokens, at)
            ):
                self._damaged.append(_item_keyword(tokens, body.at).start)
                self._parser, self._at = body.parser.copy(), at
                return
        self._parser, self._body = Parser("start"), None
        self._at = _next_line(tokens, at, ITEM_KEYWORDS)

    def _undamaged(self) -> tree.File:
        """Without what an error touched, whose gaps would be reported as mistakes."""
        source, tokens = self._source, self._tokens
        broken, lines = set(), set()
        heads = [
            token.start
            for at, token in enumerate(tokens if self._damaged else ())
            if (starts_item(tokens, at) and token.text not in PASS_KEYWORDS)
            or (token.indent == 0 and token.type not in CLOSERS)
        ]
        for offset in self._damaged:
            before = bisect_right(heads, offset)
            if before and (match := _DECLARED.match(source.text, heads[before - 1])):
                broken.add(match[1])
                lines.add(source.position(match.start())[0])
        kept = [
            item
            for item in self._items
            if item.keyword in ("dialect", "use")
            or not lines
            or item.name.span.line not in lines
        ]
        return tree.File(source, tuple(kept), frozenset(broken))


def _is_in(body: _Checkpoint, tokens: list[Token], at: int) -> bool:
    """Whether the line that starts with `tokens[at]` goes on with that body."""
    if at == len(tokens):
        return False
    is_rule = tokens[at].text in PASS_KEYWORDS and bool(tokens[at].indent)
    return not starts_item(tokens, at) or (is_rule and body.parser.may_take("LOWERS"))


def _took_keyword(tokens: list[Token], at: int) -> bool:
    """Whether an unfinished line has taken the keyword of the next line for a name."""
    word = tokens[at - 1]
    return (
        word.type == "NAME"
        and word.text in ITEM_KEYWORDS | CLAUSE_KEYWORDS
        and word.indent is not None
        and at < len(tokens)
        and tokens[at].type in ("NAME", "STRING", "MLIR")
        and tokens[at].indent is None
    )


def _item_keyword(tokens: list[Token], at: int) -> Token:
    """Of the item that the parser was in when it took `tokens[at]`."""
    while tokens[at].type == "NAME" or tokens[at].text not in ITEM_KEYWORDS:
        at -= 1
    return tokens[at]


def _next_line(tokens: list[Token], at: int, words: frozenset[str]) -> int:
    """The next token that starts a line with an item, or with another of `words`."""
    while at < len(tokens):
        token = tokens[at]
        if token.text in words and token.indent is not None:
            if token.text not in ITEM_KEYWORDS or starts_item(tokens, at):
                break
        at += 1
    return at

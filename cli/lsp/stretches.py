"""Where each item of a file lies, and the names that it binds, even if half typed."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from odsgen.generator.runtime.support.diagnostics import Span
from odsgen.generator.syntax import tree
from odsgen.generator.syntax.grammar import scan
from odsgen.generator.syntax.tokens import (
    CLOSERS,
    ITEM_KEYWORDS,
    OPENERS,
    Token,
    starts_item,
)

TABLES = ("target", "features", "cpus")
DOTTED = re.compile(r'\w+(?:\.\w+|\."[^"\n]*")*|"[^"\n]*"')
_BINDERS = ("let", "for", "region", "successor", "device", "cost")


class Local(NamedTuple):
    name: str
    declaration: Span
    """From its name to the end of what is said about it."""
    is_nested: bool = False
    """Whether `let` or `for` binds it, so that it hides a part of the same name."""

    @property
    def span(self) -> Span:
        return self.declaration._replace(end=self.declaration.start + len(self.name))


class Stretch:
    """The tokens of one item. `item` is None where it has a syntax error."""

    def __init__(self, tokens: Sequence[Token], item: tree.Item | None) -> None:
        self.tokens = tokens
        self.item = item
        self.keyword = tokens[0].text
        self.span = tokens[0].span.to(tokens[-1].span)

    @cached_property
    def name(self) -> tree.Name:
        if self.item:
            return self.item.name
        source, start, end = self.tokens[:2][-1].span
        found = DOTTED.match(source.text, start)
        span = Span(source, start, found.end() if found else end)
        return tree.Name(span.text.replace('"', ""), span)

    @cached_property
    def locals(self) -> list[Local]:
        return list(self._locals())

    def _locals(self) -> Iterator[Local]:
        tokens = self.tokens
        opened: list[str] = []
        in_pattern = self.keyword in ("rewrite", "convert")
        for at, token in enumerate(tokens[1:], 1):
            before = tokens[at - 1]
            after = tokens[at + 1].type if at + 1 < len(tokens) else ""
            if token.type in OPENERS:
                opened.append(token.text)
            elif token.type in CLOSERS:
                del opened[-1:]
            in_pattern &= token.type != "BECOMES"
            if token.type != "NAME" or before.type == "DOT":
                continue
            if before.text in _BINDERS and before.type == "NAME":
                yield Local(token.text, token.span, before.text in ("let", "for"))
            elif self._binds(before.type, after, opened, in_pattern):
                yield Local(token.text, self._declaration(at))

    def _binds(
        self, before: str, after: str, opened: Sequence[str], in_pattern: bool
    ) -> bool:
        if self.keyword in TABLES:
            return after in ("EQUALS", "APPEND")
        is_first = before in (*OPENERS, "COMMA", "SEMICOLON")
        if self.keyword in ("enum", "flags"):
            return is_first and opened == ["{"]
        if in_pattern:
            is_whole = after not in ("LPAR", "DOT", "EQUALS")
            return is_whole and (is_first or before == "EQUALS") and bool(opened)
        is_generic = opened == ["["] and self.keyword == "family"
        return is_first and (after == "COLON" or is_generic)

    def _declaration(self, first: int) -> Span:
        depth, last = 0, self.tokens[first]
        for at in range(first + 1, len(self.tokens)):
            token = self.tokens[at]
            depth += (token.type in OPENERS) - (token.type in CLOSERS)
            is_next = token.type in ("COMMA", "SEMICOLON") or (
                self.keyword in TABLES and token.indent is not None and at > first + 2
            )
            if depth < 0 or (not depth and is_next and token.type not in CLOSERS):
                break
            last = token
        return self.tokens[first].span.to(last.span)


class Stretches:
    def __init__(self, file: tree.File) -> None:
        tokens = [t for t in scan(file.source) if t.type not in ("COMMENT", "DOC")]
        items = (each for item in file.items for each in (item, *item.rules))
        parsed = {item.name.span.start: item for item in items}
        heads: dict[int, tree.Item | None] = {}
        for at, token in enumerate(tokens):
            if token.text in ITEM_KEYWORDS:
                # A conversion has no name of its own: its keyword stands in for one.
                named = token if token.text == "convert" else tokens[at : at + 2][-1]
                item = parsed.get(named.start)
                item = item if item and item.keyword == token.text else None
                if item or starts_item(tokens, at) or token.indent == 0:
                    heads[at] = item
        self.all = [
            Stretch(tokens[first:after], heads[first])
            for first, after in pairwise([*heads, len(tokens)])
        ]

    def at(self, offset: int) -> Stretch | None:
        """The last item that starts at or before it."""
        count = bisect_right(self.all, offset, key=lambda each: each.span.start)
        return self.all[count - 1] if count else None


def stretch_of(item: tree.Item) -> Stretch | None:
    source, start, _ = item.name.span
    return Stretches(tree.File(source, (item,))).at(start)

"""Reads MLIR's spelling of a pipeline: `builtin.module(func.func(cse),tidy{a=1})`."""

from __future__ import annotations

import re
from typing import NamedTuple

from odsgen.generator.runtime.support.diagnostics import Error, Source, Span, error

_DEEPEST = 100
_NAME = re.compile(r"[\w$.-]+")
_IN_OPTIONS = re.compile(r""""[^"]*"|'[^']*'|[{}]""")


class Entry(NamedTuple):
    """A pass with its options, or an op's name with the entries to run on such ops."""

    name: Span
    options: str = ""
    nested: list[Entry] | None = None

    def __str__(self) -> str:
        inner = "" if self.nested is None else f"({','.join(map(str, self.nested))})"
        return self.name.text + inner


def parse_pipeline(source: Source) -> list[Entry]:
    reader = _Reader(source)
    entries = reader.entries(0)
    if reader.at < len(source.text):
        raise reader.expected("`,` or the end of the pipeline")
    return entries


class _Reader:
    def __init__(self, source: Source) -> None:
        self._source = source
        self.at = 0

    def entries(self, depth: int) -> list[Entry]:
        if depth > _DEEPEST:
            raise self.expected(f"at most {_DEEPEST} levels of nesting")
        if self._peek() in ("", ")"):
            return []
        entries = [self._entry(depth)]
        while self._take(","):
            entries.append(self._entry(depth))
        return entries

    def _entry(self, depth: int) -> Entry:
        self._peek()
        if not (found := _NAME.match(self._source.text, self.at)):
            raise self.expected("the name of a pass or of an op")
        name, self.at = Span(self._source, *found.span()), found.end()
        if not self._take("("):
            return Entry(name, self._options() if self._peek() == "{" else "")
        nested = self.entries(depth + 1)
        if not self._take(")"):
            raise self.expected(f"`,` or the `)` that closes `{name.text}(`")
        return Entry(name, nested=nested)

    def _options(self) -> str:
        text, start, depth = self._source.text, self.at, 0
        for token in _IN_OPTIONS.finditer(text, start):
            depth += {"{": 1, "}": -1}.get(token[0], 0)
            if not depth:
                self.at = token.end()
                return text[start + 1 : token.start()].strip()
        raise self.expected("a `}` to close this")

    def _peek(self) -> str:
        """The next character, once white space is skipped."""
        text = self._source.text
        while text[self.at : self.at + 1].isspace():
            self.at += 1
        return text[self.at : self.at + 1]

    def _take(self, character: str) -> bool:
        found = self._peek() == character
        self.at += found
        return found

    def expected(self, what: str) -> Error:
        return error(f"expected {what}", Span(self._source, self.at, self.at + 1))

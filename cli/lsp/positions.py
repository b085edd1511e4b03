"""Between offsets into a source, and an editor's lines and columns."""

from __future__ import annotations

from bisect import bisect_right
from functools import cached_property
from itertools import accumulate

from lsprotocol import types
from pygls.workspace import PositionCodec

from odsgen.generator.runtime.support.diagnostics import Source

BYTE_ORDER_MARK = "\ufeff"


class Positions:
    """A column counts the editor's units, and the byte-order mark if it sent one.

    pygls's own conversions also end a line at a form feed or U+2028, as no editor does.
    """

    def __init__(self, source: Source, codec: PositionCodec, has_mark: bool) -> None:
        self._text = source.text
        self._units = codec.client_num_units
        self._margin = self._units(BYTE_ORDER_MARK) if has_mark else 0

    @cached_property
    def _starts(self) -> list[int]:
        return [0, *accumulate(len(line) + 1 for line in self._text.split("\n"))]

    def position(self, offset: int) -> types.Position:
        offset = min(offset, len(self._text))
        line = bisect_right(self._starts, offset) - 1
        column = self._units(self._text[self._starts[line] : offset])
        return types.Position(line, column + (0 if line else self._margin))

    def range(self, start: int, end: int) -> types.Range:
        return types.Range(self.position(start), self.position(end))

    def offset(self, position: types.Position) -> int:
        """A position past the end of a line, or of the text, means that end."""
        if position.line + 1 >= len(self._starts):
            return len(self._text)
        offset, following = self._starts[position.line : position.line + 2]
        left = position.character - (0 if position.line else self._margin)
        while left > 0 and offset < following - 1:
            left -= self._units(self._text[offset])
            offset += 1
        return offset

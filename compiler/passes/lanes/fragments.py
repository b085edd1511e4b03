"""Which elements of a block the subgroup's vector holds, and which each lane's does."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import product
from typing import Any, NamedTuple

from odsgen.generated import xegpu
from odsgen.generator.runtime.ir.locations import place_of
from odsgen.generator.runtime.support.diagnostics import error
from odsgen.generator.runtime.types import type_functions as types

Place = tuple[int, int]
FragmentMap = tuple[tuple[int, ...], ...]
"""For each lane, where the elements of its fragment are in the whole vector."""


class Digit(NamedTuple):
    """A digit of an element's number, and how far in the block one step of it goes."""

    size: int
    rows: int
    columns: int


class LaneLayout(NamedTuple):
    """The digits of a lane's number and of an element's, the slowest first."""

    lanes: Sequence[Digit]
    elements: Sequence[Digit]


def places(digits: Sequence[Digit]) -> list[Place]:
    steps = ([(at * d.rows, at * d.columns) for at in range(d.size)] for d in digits)
    return [
        (sum(r for r, _ in each), sum(c for _, c in each)) for each in product(*steps)
    ]


def _transposed(digits: Sequence[Digit]) -> list[Digit]:
    return [Digit(size, columns, rows) for size, rows, columns in digits]


def _plane(items: Sequence[int]) -> Place:
    """A block of one dimension is one row."""
    return (items[0], items[1]) if len(items) == 2 else (1, items[0])


def _distributed(
    shape: Place, grid: Place, patch: Place, is_by_columns: bool = False
) -> LaneLayout:
    (rows, columns), (down, across), (high, wide) = shape, grid, patch
    if rows % (down * high) or columns % (across * wide):
        raise ValueError(
            f"a block of {rows}x{columns} cannot be dealt out to {down * across} lanes"
        )
    lanes = [Digit(down, high, 0), Digit(across, 0, wide)]
    elements = [
        Digit(rows // (down * high), down * high, 0),
        Digit(high, 1, 0),
        Digit(columns // (across * wide), 0, across * wide),
        Digit(wide, 0, 1),
    ]
    return LaneLayout(lanes[::-1] if is_by_columns else lanes, elements)


def default_layout(shape: Place, bits: int, lanes: int) -> LaneLayout:
    """Lanes side by side, each with 16 bits or more. A narrow block gives them several rows."""
    across = math.gcd(shape[1], lanes)
    wide = max(1, 16 // bits)
    patch = 1, 1 if shape[1] % (across * wide) else wide
    return _distributed(shape, (lanes // across, across), patch)


class BlockAccess:
    """What one load or store moves."""

    def __init__(self, op: xegpu.LoadNdOp | xegpu.StoreNdOp) -> None:
        descriptor = op.TensorDesc.type
        assert isinstance(descriptor, xegpu.TensorDescType)
        self._descriptor = descriptor
        self._is_transposed = tuple(getattr(op, "transpose", None) or ()) == (1, 0)
        self._is_packed = getattr(op, "packed", False)
        self._can_pack = hasattr(op, "packed")
        self._shape = _plane(descriptor.shape)
        self._bits = types.bits(descriptor.elem)
        self._layout: Any = descriptor.layout or op.layout
        if fault := self._unsupported(types.shape(op.value.type)):
            raise error(f"{op.name} cannot be compiled: {fault}", place_of(op))
        count = getattr(descriptor.encoding, "array_length", 1)
        self._blocks = [Digit(count, 0, self._shape[1])]
        self.is_whole = types.lanes(op.value.type) == count * math.prod(self._shape)

    def _unsupported(self, moved: Sequence[int]) -> str | None:
        is_plane, word = len(self._descriptor.shape) == 2, 32 // self._bits
        if isinstance(self._layout, xegpu.SliceAttr):
            return "its layout is a slice"
        if self._is_transposed and not is_plane:
            return "only a block of two dimensions can be transposed"
        is_packable = is_plane and word > 1 and self._shape[0] % word == 0
        is_packable = is_packable and (len(moved) == 1 or moved[-1] == word)
        if self._is_packed and (self._is_transposed or not is_packable):
            return "only whole words of narrow elements can be packed, and not with `transpose`"
        return None

    @property
    def whole(self) -> list[Digit]:
        rows, columns = self._shape
        down, across = Digit(rows, 1, 0), Digit(columns, 0, 1)
        if self._is_packed:
            word = 32 // self._bits
            words, within = Digit(rows // word, word, 0), Digit(word, 1, 0)
            return [*self._blocks, words, across, within]
        plane = [across, down] if self._is_transposed else [down, across]
        return self._blocks + plane

    @property
    def wants_packing(self) -> bool:
        """Whether each lane takes several rows of a column as one word."""
        patch = self._layout.lane_data if self._layout else None
        is_word = patch and _plane(patch) == (32 // self._bits, 1) != (1, 1)
        return bool(is_word or self._is_packed) and not self._is_transposed

    def distribution(self, lanes: int) -> LaneLayout:
        layout = self._layout
        if layout and layout.sg_layout:
            raise ValueError(
                "its layout is a workgroup's, and must first be divided among subgroups"
            )
        if layout and layout.lane_layout:
            if math.prod(layout.lane_layout) != lanes:
                raise ValueError(
                    f"its layout does not have the {lanes} lanes of a subgroup"
                )
            if len(layout.lane_layout) != len(self._descriptor.shape):
                raise ValueError("its layout and its block differ in their dimensions")
            patch = _plane(layout.lane_data) if layout.lane_data else (1, 1)
            found = _distributed(
                self._shape, _plane(layout.lane_layout), patch, layout.order == (0, 1)
            )
            elements = list(found.elements)
            if self._is_transposed:
                elements = elements[2:] + elements[:2]
            return LaneLayout(found.lanes, self._blocks + elements)
        return self._in_hardware(lanes, self._is_packed)

    def _in_hardware(self, lanes: int, is_packed: bool) -> LaneLayout:
        shape = (self._shape[1], self._shape[0]) if self._is_transposed else self._shape
        found = default_layout(shape, 32 if is_packed else self._bits, lanes)
        if self._is_transposed:
            found = LaneLayout(*map(_transposed, found))
        return LaneLayout(found.lanes, [*self._blocks, *found.elements])

    def fragment_map(self, lanes: int) -> FragmentMap:
        """As the hardware deals it out, which stock MLIR's conversion does for any layout."""
        self.distribution(lanes)
        is_packed = self._can_pack and self.wants_packing
        return fragment_map(self.whole, self._in_hardware(lanes, is_packed))

    def is_native(self, lanes: int) -> bool:
        """Whether the hardware deals it out as its layout says."""
        native = self._in_hardware(lanes, self._is_packed)
        stated = self.distribution(lanes)
        return fragment_map(self.whole, stated) == fragment_map(self.whole, native)


def fragment_map(whole: Sequence[Digit], distribution: LaneLayout) -> FragmentMap:
    number = {place: at for at, place in enumerate(places(whole))}
    own = places(distribution.elements)
    return tuple(
        tuple(number[top + row, left + column] for row, column in own)
        for top, left in places(distribution.lanes)
    )


def matrix(shape: Sequence[int]) -> list[Digit]:
    """Of an operand of a matrix product. One of three dimensions is packed."""
    rows, columns, word = (*shape, 1)[:3]
    return [Digit(rows, word, 0), Digit(columns, 0, 1), Digit(word, 1, 0)]


def matrix_fragment_map(shape: Sequence[int], bits: int, lanes: int) -> FragmentMap:
    rows, columns, word = (*shape, 1)[:3]
    layout = default_layout((rows * word, columns), bits, lanes)
    return fragment_map(matrix(shape), layout)

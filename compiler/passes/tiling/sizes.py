"""Chooses a tile by the target's `tiling` model, in which a full tile costs 100."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from math import ceil, prod
from typing import NamedTuple

from xdsl.dialects.builtin import MemRefType
from xdsl.ir import Operation, OpResult, SSAValue

from odsgen.compiler.passes.tiling.accesses import Access, moved_value
from odsgen.compiler.passes.tiling.nests import Loop, as_loop, is_inside
from odsgen.compiler.target import Target
from odsgen.generator.runtime.ir.walk import walk
from odsgen.generator.runtime.ops.memory_effects import PURE, effects_of
from odsgen.generator.runtime.types import type_functions as types

MODEL = "tiling"
_FULL = 100
_LONGEST_SIDE = 1 << 16


def bytes_moved(op: Operation) -> int:
    """What a load or a store moves; 0 for any other op. The `tiling` model asks."""
    value = moved_value(op)
    if value is None or isinstance(value.type, MemRefType) or effects_of(op) == PURE:
        return 0
    try:
        return ceil(types.bits(value.type) / 8)
    except (ValueError, TypeError, AttributeError):
        return 8


class _Footprint(NamedTuple):
    """What one op keeps in the cache, as the tile grows."""

    cost: float
    along: int | None
    """The loop that walks its row, if one does."""
    across: Sequence[int]
    """The other loops that move it."""
    per_line: float
    """How many executions fill a cache line."""

    def rows(self, sizes: Sequence[int]) -> int:
        return prod(sizes[n] for n in self.across)

    def held(self, sizes: Sequence[int]) -> float:
        length = 1 if self.along is None else sizes[self.along]
        return self.cost * self.rows(sizes) * max(length, self.per_line)

    def fetched(self, sizes: Sequence[int]) -> float:
        """A row seldom starts with a line, so each costs about one line more."""
        return self.held(sizes) + self.cost * self.rows(sizes) * self.per_line


def vector_lanes(accesses: Sequence[Access], target: Target) -> int:
    """How many iterations fill a vector register: a power of two."""
    widest = max((bytes_moved(access.op) for access in accesses), default=0)
    lanes = max(target.get("vector_bits") // (8 * widest), 1) if widest else 1
    return 1 << int(lanes).bit_length() - 1


def tile_sizes(
    nest: Sequence[Loop], accesses: Sequence[Access], target: Target
) -> list[int] | None:
    """The iterations of each loop in a tile; None if no tile fits, or none is needed.

    The side that most lowers the traffic per iteration doubles, until the tile is full.
    """
    footprints = _footprints(nest, accesses, target)
    whole = [min(loop.trips() or _LONGEST_SIDE, _LONGEST_SIDE) for loop in nest]
    moving = {n for each in footprints if each.cost for n in (each.along, *each.across)}

    def fits(sizes: Sequence[int]) -> bool:
        return sum(each.held(sizes) for each in footprints) <= _FULL

    def traffic(sizes: Sequence[int]) -> float:
        return round(sum(each.fetched(sizes) for each in footprints) / prod(sizes), 12)

    sizes = [*[1] * (len(nest) - 1), min(vector_lanes(accesses, target), whole[-1])]
    if not moving - {None} or fits(whole) or not fits(sizes):
        return None
    while True:
        larger = [
            [*sizes[:n], min(2 * sizes[n], whole[n]), *sizes[n + 1 :]]
            for n in reversed(range(len(nest)))
            if sizes[n] < whole[n]
        ]
        if not (fitting := list(filter(fits, larger))):
            return sizes
        sizes = min(fitting, key=traffic)


def _footprints(
    nest: Sequence[Loop], accesses: Sequence[Access], target: Target
) -> list[_Footprint]:
    everywhere = range(len(nest))
    by_op = {access.op: access for access in accesses}
    footprints: dict[object, _Footprint] = {}
    for op in walk(nest[-1].op)[1:]:
        cost = target.cost(op, MODEL) or 0
        access = by_op.get(op)
        if access is None or not access.subscripts:
            footprints[op] = _Footprint(cost, None, everywhere, 1)
            continue
        sums = [subscript.sum.terms for subscript in access.subscripts]
        *outer, last = movers = [_loops_moving(terms, nest) for terms in sums]
        for inner in set().union(*movers) - {loop.op for loop in nest}:
            if (loop := as_loop(inner)) and not loop.scalable:
                cost *= loop.trips() or 1
        terms = sums[-1]
        in_row = [
            n
            for n, loop in enumerate(nest)
            if loop.op in last.difference(*outer) and loop.variable in terms
        ]
        along = min(in_row, key=lambda n: abs(terms[nest[n].variable]), default=None)
        moving = last.union(*outer)
        across = [n for n in everywhere if n != along and nest[n].op in moving]
        per_line = target.get("cache_line") / (bytes_moved(op) or 1)
        is_row = not last <= {loop.op for loop in nest}
        # Neighbours, such as a stencil's, share their lines.
        key = access.memref, *(frozenset(each.items()) for each in sums)
        found = _Footprint(cost, along, across, 1 if is_row else max(per_line, 1))
        footprints[key] = max(footprints.get(key, found), found, key=lambda f: f.cost)
    return list(footprints.values())


def _loops_moving(values: Iterable[SSAValue], nest: Sequence[Loop]) -> set[Operation]:
    """The loops, of the nest or within it, whose variables the values are made from."""
    loops, seen, pending = set(), set(), list(values)
    while pending:
        if (value := pending.pop()) in seen or not is_inside(value, nest[0].op):
            continue
        seen.add(value)
        if isinstance(value, OpResult):
            pending += value.op.operands
        elif (loop := value.owner.parent_op()) is not None:
            loops.add(loop)
    return loops

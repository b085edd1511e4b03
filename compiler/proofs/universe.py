"""The types at which a pattern is proven."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from xdsl.dialects.builtin import ComplexType
from xdsl.ir import Attribute

from odsgen.generator.runtime.ops.definition import Definition
from odsgen.generator.runtime.ops.traits import Elementwise
from odsgen.generator.runtime.rewriting import patterns
from odsgen.generator.runtime.rewriting.patterns import Match
from odsgen.generator.runtime.types import type_functions as types
from odsgen.generator.runtime.types.type_sets import as_set

Universe = tuple[Attribute, ...]
"""The types that an open set is tried at."""


def _scalars(names: str) -> Universe:
    found: Any = map(types.scalar_named, names.split())
    return tuple(found)


def _vectors(shapes: Iterable[Sequence[int]], elements: Universe) -> Universe:
    return tuple(types.vector(shape, each) for shape in shapes for each in elements)


_SCALARS = _scalars("i8 i1 i13 i16 i32 i64 index f32 f16 bf16 f64")
_PAIRS: Any = _scalars("f32 f64")
_FOR_ALL = (
    *_SCALARS,
    *_vectors([[2]], _SCALARS),
    *_scalars("si8 ui8"),
    *map(ComplexType, _PAIRS),
)
_SHAPES = (
    *_vectors([[], [4], [2, 2]], _scalars("i8 i1 f32")),
    *_vectors([[1], [3], [1, 2], [2, 3], [2, 1, 2]], _scalars("i8")),
)
_LANES = _scalars("i8 i16 i32 i64 f16 bf16 f32 f64")
RARE = (
    *_scalars("i4 i24 i128 f128 f8E5M2 f8E4M3FN f8E4M3FNUZ f4E2M1FN"),
    *(types.vector(n // types.bits(e), e) for n in (64, 128, 256) for e in _LANES),
    *_vectors([[8], [16]], _scalars("i1")),
)
"""For a rule that applies at none of the usual types."""


def matches_in(pattern: Any) -> Iterator[Any]:
    """The pattern and all its parts."""
    yield pattern
    if isinstance(pattern, Match | patterns.Items):
        parts = (
            pattern.fields.values() if isinstance(pattern, Match) else pattern.patterns
        )
        yield from (found for part in parts for found in matches_in(part))
    elif isinstance(pattern, patterns.Of | patterns.Rest):
        yield from matches_in(pattern.pattern)


def listed_types(definition: Definition) -> Iterator[Attribute]:
    """Those that an op spells out, which the ops around it must be tried at."""
    spec = definition.spec
    cells = [
        c
        for row in (spec.overloads.rows if spec.overloads else ())
        for c in row.values()
    ]
    cells += [slot.type for slot in (*spec.operands, *spec.results)]
    return (cell for cell in cells if isinstance(cell, Attribute))


def universe_of(pattern: Match) -> Universe:
    found = list(_FOR_ALL)
    for part in matches_in(pattern):
        if isinstance(part, Match):
            found += () if part.definition.has(Elementwise) else _SHAPES
            found += listed_types(part.definition)
        elif isinstance(part, patterns.Of):
            found += as_set(part.type).members or ()
    return tuple(dict.fromkeys(found))

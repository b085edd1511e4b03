"""Short `.ods` expressions that fit a table: sets of types, derived types and conditions."""

from __future__ import annotations

import itertools
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, partial
from typing import NamedTuple

from odsgen.generator.importers.intrinsics.llvm_types import Type, Types
from odsgen.generator.importers.intrinsics.records import TypeDescriptor

GENERICS = "TUVWXY"
LIBRARY = "overloaded"

Column = tuple[Type | None, ...]


def type_set(types: Iterable[Type]) -> str:
    members = sorted(set(types), key=lambda type: type.order)
    vectors = [type for type in members if type.is_vector and type.is_number]
    parts = [type.ods for type in members if type not in vectors]
    for scalable in (False, True):
        alike = [type for type in vectors if type.scalable == scalable]
        spellings = (_vectors(alike, measure) for measure in ("bits", "lanes"))
        listed = [type.ods for type in alike]
        parts += min(listed, *spellings, key=lambda found: len(" | ".join(found)))
    return " | ".join(parts)


def _vectors(types: Sequence[Type], measure: str) -> list[str]:
    sizes: dict[str, list[int]] = {}
    for type in types:
        sizes.setdefault(type.elem, []).append(getattr(type, measure))
    groups: dict[tuple[int, ...], list[str]] = {}
    for elem, own in sizes.items():
        # `vectors` passes over a width that is too small for an element.
        least = Type(elem).elem_bits if measure == "bits" else 1
        same = (key for key in groups if [n for n in key if n >= least] == own)
        groups.setdefault(next(same, tuple(own)), []).append(elem)
    scale = ", scalable = true" if types and types[0].scalable else ""
    return [
        f"vectors({' | '.join(elems)}, {measure} = {' | '.join(map(str, key))}{scale})"
        for key, elems in groups.items()
    ]


def derived(descriptor: TypeDescriptor, base: str) -> str:
    match descriptor.relation:
        case "wider":
            return f"widen({base})"
        case "narrower":
            return f"narrow({base})"
        case "element":
            return f"{base}.elem"
        case "integers":
            return f"{LIBRARY}.integers({base})"
        case "same lanes" if descriptor.type == Type("i1"):
            return f"mask({base})"
        case "same lanes" if descriptor.type:
            return f"with_elem({base}, {descriptor.type.ods})"
        case "subdivided" | "fraction":
            return f"{LIBRARY}.{descriptor.relation}({base}, {descriptor.parts})"
    return base


def relatives(name: str, column: Types) -> Iterator[tuple[str, Column]]:
    """Expressions of one generic, simplest first, each with its value in every row."""
    yield name, column
    if not all(type.is_number for type in column):
        return
    descriptors = [
        *map(TypeDescriptor, ("wider", "narrower", "element")),
        TypeDescriptor("same lanes", type=Type("i1")),
        TypeDescriptor("integers"),
        *(TypeDescriptor("same lanes", type=Type(f"i{n}")) for n in (8, 16, 32, 64)),
        *(TypeDescriptor("subdivided", parts=parts) for parts in (2, 4)),
    ]
    makers: dict[str, Callable[[Type], Type | None]] = {
        derived(descriptor, name): partial(_resolved, descriptor)
        for descriptor in descriptors
    }
    makers[f"narrow({name}.elem)"] = lambda type: Type(type.elem).narrowed()
    for bits in (64, 128):
        makers[f"{LIBRARY}.resized({name}, {bits})"] = partial(_resized, bits)
    for text, make in makers.items():
        if all(values := tuple(map(make, column))):
            yield text, values


def _resolved(descriptor: TypeDescriptor, type: Type) -> Type | None:
    return descriptor.resolve((type,))


def _resized(bits: int, type: Type) -> Type | None:
    lanes = bits // type.elem_bits
    return type._replace(lanes=lanes) if type.lanes and lanes else None


def counts(name: str, column: Types) -> Iterator[tuple[str, list[int]]]:
    """Numbers that follow from one generic, each with its value in every row."""
    if not all(type.is_number for type in column):
        return
    bits = [type.elem_bits for type in column]
    yield f"{name}.elem.bits", bits
    yield f"{name}.elem.bits / 2", [n // 2 for n in bits]
    yield f"{name}.lanes", [max(type.lanes, 1) for type in column]
    for whole in (128, 64, 32, 256, 512, 2048):
        yield f"{whole} / {name}.elem.bits", [whole // n for n in bits]


class _Test(NamedTuple):
    text: str
    rows: int
    """A bit for each row in which it holds."""


class Table:
    """Rows of types for the generics, and the conditions that pick some of them."""

    def __init__(self, rows: Sequence[Types]) -> None:
        self.rows = rows
        self.columns: dict[str, Types] = dict(
            zip(GENERICS, zip(*rows, strict=True), strict=False)
        )
        self._all = (1 << len(rows)) - 1

    def condition(self, must: Iterable[int], never: Iterable[int]) -> str:
        """An `or` of `and`s that holds in the rows `must`, and in none of `never`."""
        left, banned = (sum(1 << row for row in rows) for rows in (must, never))
        terms = []
        while left:
            tests = self._term(left, banned)
            terms.append(" and ".join(test.text for test in tests))
            left &= ~self._rows_of(tests)
        return " or ".join(terms)

    def _term(self, left: int, banned: int) -> Sequence[_Test]:
        """Tests that hold in the first row left and in many more, but in no banned one."""
        first = left & -left
        usable = [test for test in self._tests if test.rows & first]
        equalities = [test for test in usable if "==" in test.text]
        terms: list[Sequence[_Test]] = []
        for tests, most in ((equalities, 3), (usable, 2)):
            for count in range(1, most + 1):
                terms += itertools.combinations(tests, count)
        whole_types = [test for test in equalities if re.match(r"\w == ", test.text)]
        terms += (whole_types or usable, usable)
        best = max(
            (term for term in terms if not self._rows_of(term) & banned),
            key=lambda term: ((self._rows_of(term) & left).bit_count(), -len(term)),
        )
        for test in best[::-1]:
            others = [other for other in best if other is not test]
            best = best if self._rows_of(others) & banned else others
        return best

    def _rows_of(self, tests: Iterable[_Test]) -> int:
        rows = self._all
        for test in tests:
            rows &= test.rows
        return rows

    @cached_property
    def _tests(self) -> list[_Test]:
        """One for each distinct set of rows."""
        found: dict[int, _Test] = {}
        for text, holds in self._comparisons():
            rows = sum(1 << row for row, held in enumerate(holds) if held)
            found.setdefault(rows, _Test(text, rows))
        for text, rows in list(found.values()):
            opposite = text.replace("==", "!=").replace("<=", ">")
            found.setdefault(self._all & ~rows, _Test(opposite, self._all & ~rows))
        return list(found.values())

    def _comparisons(self) -> Iterator[tuple[str, list[bool]]]:
        numeric = {
            name: column
            for name, column in self.columns.items()
            if all(type.is_number for type in column)
        }
        for name, column in numeric.items():
            for ask in ("elem", "elem.bits", "lanes", "bits", "rank"):
                answers = _asked(column, ask)
                for value in dict.fromkeys(answers):
                    yield f"{name}.{ask} == {value}", [a == value for a in answers]
        pairs = list(itertools.permutations(numeric.items(), 2))
        for (name, column), (other, types) in pairs:
            for ask in ("elem", "lanes", "bits", "rank"):
                equal = _equal(_asked(column, ask), _asked(types, ask))
                yield f"{name}.{ask} == {other}.{ask}", equal
            for factor in (2, 4, 8):
                more = [factor * max(type.lanes, 1) for type in types]
                equal = _equal(_asked(column, "lanes"), more)
                yield f"{name}.lanes == {factor} * {other}.lanes", equal
        for (name, column), (other, types) in pairs:
            for text, values in relatives(name, column):
                yield f"{other} == {text}", _equal(types, values)
            at_most = [a.bits <= b.bits for a, b in zip(column, types, strict=True)]
            yield f"{name}.bits <= {other}.bits", at_most
        for name, column in numeric.items():
            lanes = [max(type.lanes, 1) for type in column]
            for most in sorted(set(lanes)):
                yield f"{name}.lanes <= {most}", [count <= most for count in lanes]
        for name, column in self.columns.items():
            for type in dict.fromkeys(column):
                yield f"{name} == {type.ods}", [found == type for found in column]


def _asked(column: Types, ask: str) -> list[object]:
    return [
        {
            "elem": type.elem,
            "elem.bits": type.elem_bits,
            "lanes": max(type.lanes, 1),
            "bits": type.bits,
            "rank": min(type.lanes, 1),
        }[ask]
        for type in column
    ]


def _equal(left: Sequence[object], right: Sequence[object]) -> list[bool]:
    return [one == other for one, other in zip(left, right, strict=True)]

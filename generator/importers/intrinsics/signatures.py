"""From a list of overloads to the fewest generics, and the clauses that vary with them."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from odsgen.generator.importers.intrinsics import expressions
from odsgen.generator.importers.intrinsics.expressions import GENERICS, LIBRARY, Table
from odsgen.generator.importers.intrinsics.features import (
    Alternatives,
    Features,
    lattice_of,
)
from odsgen.generator.importers.intrinsics.hints import Values
from odsgen.generator.importers.intrinsics.llvm_types import Types
from odsgen.generator.runtime.ops.requirements import ABSENT, feature_word

_OPEN_SETS = {
    "any": "LLVMType",
    "float": "llvm.Reals",
    "int": "llvm.Ints",
    "pointer": "llvm.Pointer",
    "vector": "llvm.Lanes",
}


class Generics(NamedTuple):
    bounds: Mapping[str, str]
    slots: Sequence[str]
    """An expression for each of the intrinsic's overloaded types."""
    table: Table
    filter: str = ""
    """What tells the overloads from the other combinations of the generics."""


def open_generics(kinds: Sequence[str], pinned: Iterable[int]) -> Generics:
    """The `pinned` overloaded types are those of constants, which need one type."""
    slots = dict.fromkeys(pinned, "i64")
    free = [slot for slot in range(len(kinds)) if slot not in slots]
    slots |= dict(zip(free, GENERICS, strict=False))
    bounds = {slots[slot]: _OPEN_SETS[kinds[slot]] for slot in free}
    return Generics(bounds, [slots[slot] for slot in sorted(slots)], Table([()]))


@cache
def finite_generics(overloads: tuple[Types, ...]) -> Generics:
    # A RISC-V tuple's generic is the vector that it holds, which has lanes to ask for.
    fields = [type.fields for type in overloads[0]]
    columns = [
        tuple(type._replace(fields=0) for type in column)
        for column in zip(*overloads, strict=True)
    ]
    varying = [slot for slot, column in enumerate(columns) if len(set(column)) > 1]
    chosen: dict[str, Types] = {}
    free: list[int] = []
    for slot in sorted(varying, key=lambda slot: -len(set(columns[slot]))):
        if not _derivation(columns[slot], chosen):
            free = sorted([*free, slot])
            chosen = {GENERICS[n]: columns[at] for n, at in enumerate(free)}
    slots = [
        _derivation(column, chosen) if slot in varying else column[0].ods
        for slot, column in enumerate(columns)
    ]
    for name, slot in zip(chosen, free, strict=True):
        slots[slot] = name
    rows = list(zip(*chosen.values(), strict=True)) or [()]
    return Generics(
        {name: expressions.type_set(column) for name, column in chosen.items()},
        [
            f"{LIBRARY}.tuple({text}, {count})" if count else text
            for text, count in zip(slots, fields, strict=True)
        ],
        Table(rows),
        _filter(rows),
    )


def _derivation(column: Types, generics: Mapping[str, Types]) -> str:
    """An expression of one generic that gives the column; empty if there is none."""
    known = (pair for g in generics.items() for pair in expressions.relatives(*g))
    return next((text for text, values in known if values == column), "")


def _filter(rows: Sequence[Types]) -> str:
    columns = zip(*rows, strict=True)
    sets = [sorted(set(column), key=lambda type: type.order) for column in columns]
    every, legal = list(itertools.product(*sets)), set(rows)
    if len(every) == len(legal):
        return ""
    must = [at for at, row in enumerate(every) if row in legal]
    never = [at for at, row in enumerate(every) if row not in legal]
    return Table(every).condition(must, never)


def range_text(table: Table, ranges: Sequence[Values | None], bits: int) -> str:
    """The range of one constant, from its values in each row. Empty if it has none."""
    whole = (range(1 << bits),)
    values = [spans or whole for spans in ranges]
    distinct = list(dict.fromkeys(values))
    if len(distinct) == 1:
        return "" if distinct == [whole] else _values(distinct[0])
    if {(len(spans), spans[0].start) for spans in values} == {(1, values[0][0].start)}:
        for generic in table.columns.items():
            for text, numbers in expressions.counts(*generic):
                if numbers == [spans[0][-1] for spans in values]:
                    return f"{values[0][0].start}..{text}"
                if numbers == [spans[0].stop for spans in values]:
                    return f"{values[0][0].start}..{text} - 1"
    branches = []
    for number, spans in enumerate(distinct[:-1]):
        must = [row for row, found in enumerate(values) if found == spans]
        never = [row for row, v in enumerate(values) if v in distinct[number + 1 :]]
        branches.append(
            f"if {table.condition(must, never)} then {_values(spans, True)}"
        )
    return f"({' else '.join([*branches, _values(distinct[-1], True)])})"


def _values(spans: Values, as_range: bool = False) -> str:
    if len(spans) == 1 and (as_range or len(spans[0]) == 1):
        return f"{spans[0][0]}..{spans[0][-1]}"
    return " | ".join(f"{s[0]}..{s[-1]}" if s[1:] else str(s[0]) for s in spans)


def requirement(table: Table, architecture: str, needs: Sequence[Alternatives]) -> str:
    """What follows `requires`, from the alternatives in each row."""
    lattice = lattice_of(architecture)

    def literal(name: str) -> str:
        if name.startswith(ABSENT):
            return f"not {literal(name[1:])}"
        word = feature_word(name)
        word = f'"{word}"' if word[0].isdigit() else word
        return f"{architecture}.{word}"

    def spell(features: Iterable[str], word: str) -> str:
        names = sorted(lattice.weakest_first(features), key=lambda n: ABSENT in n)
        return f" {word} ".join(map(literal, names))

    if len(set(needs)) == 1:
        common = Features.intersection(*needs[0])
        choices = sorted(spell(choice - common, "and") for choice in needs[0])
        parts = [spell(common, "and"), " or ".join(choices)]
        return _conjunction([part for part in parts if part]) or architecture

    clauses = {choices: _clauses(choices) for choices in set(needs)}
    always, sometimes = [], []
    for clause in sorted({c for found in clauses.values() for c in found}, key=sorted):
        exempt = [
            row
            for row, choices in enumerate(needs)
            if any(clause.isdisjoint(lattice.closure(choice)) for choice in choices)
        ]
        asking = [
            row for row, choices in enumerate(needs) if clause in clauses[choices]
        ]
        if exempt:
            condition = table.condition(exempt, asking)
            sometimes.append(f"{condition} or {spell(clause, 'or')}")
        else:
            always.append(spell(clause, "or"))
    return _conjunction([*(always or [architecture]), *sometimes])


def _clauses(choices: Alternatives) -> set[Features]:
    """The same requirement as sets of features, of each of which one is needed."""
    found = {Features(picked) for picked in itertools.product(*choices)}
    return {clause for clause in found if not any(other < clause for other in found)}


def _conjunction(parts: Sequence[str]) -> str:
    if len(parts) == 1:
        return parts[0]
    return " and ".join(f"({part})" if " or " in part else part for part in parts)

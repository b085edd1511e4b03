"""Which of an op's types follow from which.

The rules are the runtime's: this runs `Signature.infer` with one stand-in for every type,
and sees which slots it leaves without one.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping
from functools import lru_cache, partial
from typing import Any, NamedTuple

from xdsl.dialects.builtin import IntegerAttr

from odsgen.generator.model import expressions as ex
from odsgen.generator.model.definitions import Op, Slot, Table
from odsgen.generator.runtime.expressions.scope import Parts
from odsgen.generator.runtime.fields import declarations, kinds
from odsgen.generator.runtime.ops.overloads import Overloads, Row
from odsgen.generator.runtime.ops.signature import Signature
from odsgen.generator.runtime.support.environment import Unknown
from odsgen.generator.runtime.types import type_sets
from odsgen.generator.runtime.types.type_functions import INDEX as _TYPE

_RESULTS: dict[str, object] = {"set": type_sets.Any, "list": (_TYPE,)}


class _Formula(NamedTuple):
    """All that inference needs of a slot's type: what it reads, and what it gives."""

    fields: frozenset[str]
    result: object

    def run(self, parts: Parts, scope: object) -> object:
        if not self.fields <= {*parts.types, *parts.generics, *parts.attributes}:
            raise Unknown
        return self.result


class _Slot(NamedTuple):
    name: str
    type: _Formula | str | None
    arity: str


class _AnyRow(Overloads):
    """Gives the columns that follow from the known ones, whichever row those are of."""

    def __init__(self, table: Table) -> None:
        super().__init__(table.columns, ())
        self._table = table

    def look_up(self, known: Mapping[str, Any]) -> Row:
        return dict.fromkeys(determined(self._table, frozenset(known)), _TYPE)


def unknown_slots(
    op: Op, given: Collection[str], empty: Collection[str] = ()
) -> tuple[str, ...]:
    """The operands and results whose types stay unknown, when those of `given` are known.

    Those in `empty` have no items, so they say nothing about the generics.
    """
    return _unknown_slots(
        tuple(generic.name for generic in op.generics if not generic.is_finite),
        op.table,
        tuple(_outline(op, slot) for slot in op.operands),
        tuple(_outline(op, slot) for slot in op.results),
        tuple((attr.name, attr.generic) for attr in op.attributes),
        frozenset(given),
        frozenset(empty),
    )


def _outline(op: Op, slot: Slot) -> _Slot:
    if op.table and slot.name in op.table.columns:
        return _Slot(slot.name, None, slot.arity)
    if any(generic.name == slot.generic for generic in op.generics):
        return _Slot(slot.name, slot.generic, slot.arity)
    if any(isinstance(part, ex.OpScope) for part in slot.type.walk()):
        return _Slot(slot.name, None, slot.arity)  # The op does not exist yet.
    result = _RESULTS.get(slot.type.sort.name, _TYPE)
    return _Slot(slot.name, _Formula(frozenset(slot.type.fields), result), slot.arity)


@lru_cache(maxsize=4096)
def _unknown_slots(
    open_generics: tuple[str, ...],
    table: Table | None,
    operands: tuple[_Slot, ...],
    results: tuple[_Slot, ...],
    attributes: tuple[tuple[str, str | None], ...],
    given: frozenset[str],
    empty: frozenset[str],
) -> tuple[str, ...]:
    names = [slot.name for slot in (*operands, *results)]
    parts = Parts(None, dict.fromkeys(dict(attributes), IntegerAttr(0, _TYPE)))
    parts.types = {n: () if n in empty else (_TYPE,) for n in names if n in given}
    parts.values = {slot.name: [None] for slot in operands}

    def declared(slot: _Slot) -> declarations.Slot:
        name, type, arity = slot
        found = partial(type.run, parts) if isinstance(type, _Formula) else type
        return declarations.Slot(name, found, arity)

    Signature(
        "",
        dict.fromkeys(open_generics, type_sets.Any),
        _AnyRow(table) if table else None,
        list(map(declared, operands)),
        list(map(declared, results)),
        [declarations.Attr(name, kinds.TYPED, generic=g) for name, g in attributes],
    ).infer(parts)
    return tuple(name for name in names if name not in parts.types)


@lru_cache(maxsize=4096)
def determined(table: Table, known: frozenset[str]) -> list[str]:
    """The columns that follow from those that are known."""
    keys = [at for at, name in enumerate(table.columns) if name in known]
    groups = len({tuple(row[at] for at in keys) for row in table.rows})
    return [
        name
        for own, name in enumerate(table.columns)
        if len({tuple(row[at] for at in (*keys, own)) for row in table.rows}) == groups
    ]

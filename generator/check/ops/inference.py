"""Which of an op's types follow from which. The runtime's `Signature.infer` does the same."""

from __future__ import annotations

from collections.abc import Collection
from functools import lru_cache

from odsgen.generator.model import expressions as ex
from odsgen.generator.model.definitions import Op, Slot, Table


def unknown_slots(
    op: Op, given: Collection[str], empty: Collection[str] = ()
) -> list[str]:
    """The operands and results whose types stay unknown, when those of `given` are known.

    Those in `empty` have no items, so they say nothing about the generics.
    """
    slots = (*op.operands, *op.results)
    generics = {generic.name for generic in op.generics}
    known = {*given, *(attr.name for attr in op.attributes)}
    known.update(attr.generic for attr in op.attributes if attr.generic)
    columns = op.table.columns if op.table else ()
    waiting = [slot for slot in slots if slot.name not in known]
    while waiting:
        before = len(known)
        telling = known.difference(empty)
        known |= generics.intersection(s.generic for s in slots if s.name in telling)
        if op.table:
            telling = known.difference(empty).intersection(columns)
            known.update(determined(op.table, frozenset(telling)))
        known.update(
            slot.name
            for slot in waiting
            if slot.name not in columns and _follows(slot, known)
        )
        waiting = [slot for slot in waiting if slot.name not in known]
        if len(known) == before:
            break
    # How many results there are follows only from a list of types.
    uncounted = [
        slot
        for slot in op.results
        if slot.arity and slot.name not in given and slot.type.sort.name != "list"
    ]
    return [slot.name for slot in slots if slot in waiting or slot in uncounted]


def _follows(slot: Slot, known: set[str]) -> bool:
    if slot.type.sort.name == "set":
        return False
    return all(
        expr.name in known if isinstance(expr, ex.Field) else expr != ex.SCOPE
        for expr in slot.type.walk()
    )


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

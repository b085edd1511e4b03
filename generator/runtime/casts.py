"""Makes `unrealized_conversion_cast` ops, and folds them away."""

from __future__ import annotations

from collections.abc import Sequence

from xdsl.dialects.builtin import UnrealizedConversionCastOp
from xdsl.ir import Attribute, Operation, OpResult, SSAValue

from odsgen.generator.runtime.walk import erase, walk

CAST = UnrealizedConversionCastOp.name


def new_cast(values: Sequence[SSAValue], to: Sequence[Attribute]) -> Operation:
    return UnrealizedConversionCastOp.create(operands=values, result_types=to)


def uncast(
    values: Sequence[SSAValue], wanted: Sequence[Attribute]
) -> Sequence[SSAValue] | None:
    """The values of the wanted types that a chain of casts made `values` from."""
    wanted, seen = tuple(wanted), set()
    while tuple(value.type for value in values) != wanted:
        first = values[0] if values else None
        if not isinstance(first, OpResult) or first.op.name != CAST or first.op in seen:
            return None
        if tuple(values) != first.op.results:
            return None
        seen.add(first.op)
        values = tuple(first.op.operands)
    return values


def reconcile(root: Operation) -> list[Operation]:
    """Remove every cast that undoes others or is unused. Gives those that are left."""
    casts = [op for op in walk(root) if op.name == CAST]
    pending = casts[::-1]
    while pending:
        cast = pending.pop()
        found = uncast(tuple(cast.operands), cast.result_types)
        for old, new in zip(cast.results, found or (), strict=False):
            if old is not new:
                pending += [u.operation for u in old.uses if u.operation.name == CAST]
                old.replace_all_uses_with(new)
    live = _feeding_other_ops(casts)
    for cast in casts:
        if cast not in live:
            erase(cast)
    return [cast for cast in casts if cast in live]


def _feeding_other_ops(casts: list[Operation]) -> set[Operation]:
    pending = [
        cast
        for cast in casts
        if any(
            use.operation.name != CAST for result in cast.results for use in result.uses
        )
    ]
    live = set(pending)
    while pending:
        for operand in pending.pop().operands:
            if (
                isinstance(operand, OpResult)
                and operand.op.name == CAST
                and operand.op not in live
            ):
                live.add(operand.op)
                pending.append(operand.op)
    return live

"""Makes `unrealized_conversion_cast` ops, and folds them away."""

from __future__ import annotations

from collections.abc import Sequence

from xdsl.dialects.builtin import UnrealizedConversionCastOp
from xdsl.ir import Attribute, Operation, OpResult, SSAValue

from odsgen.generator.runtime.ir.walk import erase, walk

CAST = UnrealizedConversionCastOp.name


def new_cast(values: Sequence[SSAValue], to: Sequence[Attribute]) -> Operation:
    return UnrealizedConversionCastOp.create(operands=values, result_types=to)


def uncast(
    values: Sequence[SSAValue], wanted: Sequence[Attribute]
) -> Sequence[SSAValue] | None:
    """The values of the wanted types that a chain of casts made `values` from."""
    wanted, seen = tuple(wanted), set()
    while tuple(value.type for value in values) != wanted:
        if (cast := _cast_giving(values)) is None or cast in seen:
            return None
        seen.add(cast)
        values = tuple(cast.operands)
    return values


def reconcile(root: Operation) -> list[Operation]:
    """Remove every cast that undoes others or is unused. Gives those that are left."""
    casts = [op for op in walk(root) if op.name == CAST]
    # Folding one may join the parts of a chain that a cast of several values had cut.
    while sum(_fold_chains_from(c) for c in casts if not _cast_giving(c.operands)):
        pass
    live = _feeding_other_ops(casts)
    for cast in casts:
        if cast not in live:
            erase(cast)
    return [cast for cast in casts if cast in live]


def _cast_giving(values: Sequence[SSAValue]) -> Operation | None:
    """The cast whose results are just these values."""
    first = values[0] if values else None
    if isinstance(first, OpResult) and first.op.name == CAST:
        if tuple(values) == first.op.results:
            return first.op
    return None


def _fold_chains_from(first: Operation) -> bool:
    """Goes down the tree of casts once. Says whether any folded."""
    # The way down: values by their types, each with its casts that are still to visit.
    path = {tuple(first.operand_types): (tuple(first.operands), [first])}
    has_folded = False
    while path:
        _, waiting = path[next(reversed(path))]
        if not waiting:
            path.popitem()
            continue
        cast = waiting.pop()
        users = dict.fromkeys(use.operation for r in cast.results[:1] for use in r.uses)
        values, waiting = path.setdefault(tuple(cast.result_types), (cast.results, []))
        casts = (user for user in users if user.name == CAST)
        waiting += (user for user in casts if _cast_giving(user.operands) is cast)
        for old, new in zip(cast.results, values, strict=True):
            if old is not new and old.first_use:
                old.replace_all_uses_with(new)
                has_folded = True
    return has_folded


def _feeding_other_ops(casts: list[Operation]) -> set[Operation]:
    pending = [
        cast
        for cast in casts
        if any(use.operation.name != CAST for r in cast.results for use in r.uses)
    ]
    live = set(pending)
    while pending:
        for operand in pending.pop().operands:
            source = operand.op if isinstance(operand, OpResult) else None
            if source and source.name == CAST and source not in live:
                live.add(source)
                pending.append(source)
    return live

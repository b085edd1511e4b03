"""Which ops of a large dialect are written short, on classes that they share."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence

from odsgen.generator.model.definitions import Op, Retype, Table

# In a smaller dialect, it is easier to read each op whole.
_FEWEST_OPS = 64
_FEWEST_ROWS = 4


def short_ops(ops: Sequence[Op]) -> set[str]:
    """Those that only call one intrinsic, through a raw op of the usual name and format."""
    found = {op.name for op in ops if _is_plain_call(op)}
    return found if len(found) >= _FEWEST_OPS else set()


def _is_plain_call(op: Op) -> bool:
    if len(op.intrinsics) != 1 or len(op.lowerings) != 1 or op.format.is_generic:
        return False
    (call,), (lowering,) = op.intrinsics, op.lowerings
    return (
        isinstance(lowering, Retype)
        and lowering.guard is None
        and call.raw is not None
        and call.raw.name == f"Intr{op.ref.name}"
        and call.raw_name == op.name.replace(".", ".intr.", 1)
        and not call.raw_is_generic
    )


def repeated_tables(ops: Iterable[Op]) -> dict[Table, Op]:
    """The long tables of several ops, each with the first of them."""
    tabled = [(op.table, op) for op in ops if op.table]
    uses = Counter(table for table, _ in tabled)
    first = dict(reversed(tabled))
    return {
        table: first[table]
        for table, count in uses.items()
        if count > 1 and len(table.rows) >= _FEWEST_ROWS
    }

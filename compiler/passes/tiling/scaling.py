"""The op that a tile's size can scale with: one that is a `VectorParametricTile`."""

from __future__ import annotations

from collections.abc import Sequence

from xdsl.ir import Operation
from xdsl.utils.exceptions import VerifyException

from odsgen.compiler.ir.context import Context
from odsgen.compiler.target import Target
from odsgen.generated import prelude, vector
from odsgen.generator.runtime.rewriting.conversion import unmet
from odsgen.generator.runtime.types.type_functions import INDEX

_LARGEST_VSCALE = 1024


def is_scale(op: Operation) -> bool:
    is_plain = not op.operands and tuple(op.result_types) == (INDEX,)
    return is_plain and isinstance(op, prelude.VectorParametricTile)


def vscales(target: Target) -> Sequence[int]:
    largest = target.get("max_vscale") if "max_vscale" in target else _LARGEST_VSCALE
    return range(1, min(largest, _LARGEST_VSCALE) + 1)


def scale_op(context: Context, target: Target) -> type[Operation] | None:
    """The first that the target can run; a user's dialect is asked before `vector`."""
    if target.architecture is None:
        return None
    dialects = (*reversed(context.dialects), vector.DIALECT)
    for op_class in (found for dialect in dialects for found in dialect.operations):
        op = op_class.create(result_types=[INDEX])
        if is_scale(op) and _verifies(op) and not unmet(op, target):
            return op_class
    return None


def _verifies(op: Operation) -> bool:
    try:
        op.verify_()
    except VerifyException:
        return False
    return True

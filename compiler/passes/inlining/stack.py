"""A callee frees its stack when it returns, so inlined in a loop it must not take more."""

from __future__ import annotations

from xdsl.ir import Block, Operation, OpResult

from odsgen.generated import prelude
from odsgen.generator.runtime.expressions.constants import is_constant
from odsgen.generator.runtime.ir.walk import detach
from odsgen.generator.runtime.ops.structural_traits import traits_of


def is_static(allocation: Operation, entry: Block) -> bool:
    """Whether each call makes just one, of a known size."""
    return allocation.parent is entry and all(map(is_constant, allocation.operands))


def frame_of(op: Operation) -> Block | None:
    """The entry block of its function, if the ops in between run one thing at a time."""
    while (region := op.parent_region()) and region.parent:
        op = region.parent
        if isinstance(op, prelude.Callable):
            return region.first_block
        if isinstance(op, prelude.LoopLike):
            is_serial = prelude.LoopLike(op).is_parallel is False
        else:
            is_serial = isinstance(op, prelude.RegionBranch)
        if not is_serial or traits_of(type(op)).isolated:
            break
    return None


def hoist(allocation: Operation, frame: Block) -> None:
    """Of a static allocation, with copies of its sizes."""
    assert frame.first_op is not None
    sizes = [v.op.clone() for v in allocation.operands if isinstance(v, OpResult)]
    allocation.operands = [size.results[0] for size in sizes]
    frame.insert_ops_before([*sizes, detach(allocation)], frame.first_op)

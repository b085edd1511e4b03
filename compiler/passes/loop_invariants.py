"""`--loop-invariant-code-motion`: hoists what every iteration computes alike."""

from __future__ import annotations

from xdsl.ir import Operation

from odsgen.compiler.ir.motion import captured, may_hoist
from odsgen.compiler.passes.environment import PassEnvironment
from odsgen.generated import prelude
from odsgen.generator.runtime.ir.walk import (
    block_arguments,
    detach,
    reverse_post_order,
    walk,
)
from odsgen.generator.runtime.ops.structural_traits import traits_of
from odsgen.generator.runtime.rewriting.op_builder import parent_block


def hoist_invariants(module: Operation, env: PassEnvironment) -> None:
    """Inner loops come first, so an op moves out of as many as it can."""
    for op in walk(module)[:0:-1]:
        if not traits_of(type(op)).isolated and isinstance(op, prelude.LoopLike):
            _hoist_from(op)


def _hoist_from(loop: Operation) -> None:
    block = parent_block(loop)
    regions = prelude.LoopLike(loop).regions_ or ()
    inside = {*block_arguments(loop), *loop.results}
    for each in (each for region in regions for each in region.blocks):
        inside.update(result for op in each.ops for result in op.results)
    for each in (each for region in regions for each in reverse_post_order(region)):
        for op in list(each.ops):
            if inside.isdisjoint(op.operands) and may_hoist(op, block):
                if inside.isdisjoint(captured(op)):
                    block.insert_op_before(detach(op), loop)
                    inside.difference_update(op.results)

"""`--loop-invariant-code-motion`: hoists what every iteration computes alike.

An op moves once, straight out of as many loops as it can. A block's *depth* is the number
of regions around it, and a set of depths is the bits of an integer.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

from xdsl.ir import Operation, Region, SSAValue

from odsgen.compiler.ir.dominance import defining_block
from odsgen.compiler.ir.motion import may_hoist, may_stand_in
from odsgen.compiler.passes.environment import PassEnvironment
from odsgen.generated import prelude
from odsgen.generator.runtime.ir.walk import detach, reverse_post_order
from odsgen.generator.runtime.ops.structural_traits import traits_of
from odsgen.generator.runtime.rewriting.op_builder import parent_block


def hoist_invariants(module: Operation, env: PassEnvironment) -> None:
    _Hoisting().within(module, 0)


class _Hoisting:
    def __init__(self) -> None:
        self._around: list[Operation] = []
        """The ops around the current one, by the depth of their blocks."""
        self._depths: dict[object, int] = {}
        """Of each block. That of an op in `_around` is the depth of its own blocks."""
        self._used: defaultdict[object, int] = defaultdict(int)
        """For an op in `_around`, the depths of the values that the ops in it use."""

    def within(self, parent: Operation, least: int) -> int:
        """Gives the depths of the values from outside that stay in use. No op gets above `least`."""
        self._around.append(parent)
        depth = self._depths[parent] = len(self._around)
        loop_regions = _loop_regions(parent)
        for region in parent.regions:
            self._depths.update(dict.fromkeys(region.blocks, depth))
            reached = dict.fromkeys(reverse_post_order(region))
            is_loop = any(region is each for each in loop_regions)
            for block in reached | dict.fromkeys(region.blocks):
                for op in list(block.ops):
                    self._visit(op, least if is_loop and block in reached else depth)
        del self._depths[self._around.pop()]
        return self._used.pop(parent, 0) & ((1 << depth) - 1)

    def _visit(self, op: Operation, least: int) -> None:
        used = self.within(op, least) if op.regions else 0
        for value in op.operands:
            used |= 1 << self._depth_of(value)
        loops = self._around[max(least, used.bit_length() - 1) :]
        if loops and may_hoist(op, parent_block(loops[-1])):
            loop = next(each for each in loops if may_stand_in(op, parent_block(each)))
            parent_block(loop).insert_op_before(detach(op), loop)
        self._used[op.parent_op()] |= used

    def _depth_of(self, value: SSAValue) -> int:
        """In a graph region, a loop may use its own result, which counts as inside it."""
        return self._depths.get(value.owner) or self._depths.get(
            defining_block(value), 0
        )


def _loop_regions(op: Operation) -> Sequence[Region]:
    is_loop = not traits_of(type(op)).isolated and isinstance(op, prelude.LoopLike)
    return (is_loop and prelude.LoopLike(op).regions_) or ()

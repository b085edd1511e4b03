"""Removes the ops that nothing needs, and the blocks that nothing reaches."""

from __future__ import annotations

from xdsl.ir import Operation, OpResult, Region

from odsgen.generator.runtime.ir.walk import erase, reverse_post_order, walk
from odsgen.generator.runtime.ir.xdsl_internals import operands_of
from odsgen.generator.runtime.ops.memory_effects import CHANGES, effects_of
from odsgen.generator.runtime.ops.structural_traits import traits_of


def is_dead(op: Operation) -> bool:
    """Whether no result is used, and the op does no more than read and allocate."""
    for result in op.results:
        if result.first_use is not None:
            return False
    traits = traits_of(type(op))
    return not (traits.terminator or traits.symbol or effects_of(op) & CHANGES)


def remove_dead_code(module: Operation) -> None:
    ops = walk(module)
    for op in ops:
        for region in op.regions:
            if op.parent is not None or op is module:
                _remove_unreachable_blocks(region)
    # Users are met before their definitions, so few ops are looked at twice.
    pending = ops[1:]
    while pending:
        op = pending.pop()
        if op.parent is not None and is_dead(op):
            for user in walk(op):
                pending += [v.op for v in operands_of(user) if isinstance(v, OpResult)]
            erase(op)


def _remove_unreachable_blocks(region: Region) -> None:
    if region.first_block is region.last_block:
        return
    reachable = set(reverse_post_order(region))
    for block in list(region.blocks):
        if block not in reachable:
            for op in list(block.ops):
                erase(op)
            region.detach_block(block)

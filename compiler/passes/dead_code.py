"""Removes the ops that nothing needs, and the blocks that nothing reaches."""

from __future__ import annotations

from xdsl.ir import Operation, OpResult, Region

from odsgen.compiler.ir.dominance import is_graph
from odsgen.generator.runtime.ir.walk import erase, reverse_post_order, walk
from odsgen.generator.runtime.ir.xdsl_internals import operands_of
from odsgen.generator.runtime.ops.memory_effects import CHANGES, effects_of
from odsgen.generator.runtime.ops.structural_traits import traits_of


def is_dead(op: Operation) -> bool:
    """Whether no result is used, and the op does no more than read and allocate."""
    for result in op.results:
        if result.first_use is not None:
            return False
    return _may_go(op)


def _may_go(op: Operation) -> bool:
    traits = traits_of(type(op))
    return not (traits.terminator or traits.symbol or effects_of(op) & CHANGES)


def remove_dead_code(module: Operation) -> None:
    ops = walk(module)
    for op in ops:
        for region in op.regions:
            if op.parent is not None or op is module:
                _remove_unreachable_blocks(region)
                _remove_dead_cycles(region)
    # Users are met before their definitions, so few ops are looked at twice.
    pending = ops[1:]
    while pending:
        op = pending.pop()
        if op.parent is not None and is_dead(op):
            for user in walk(op):
                pending += [v.op for v in operands_of(user) if isinstance(v, OpResult)]
            erase(op)


def _remove_dead_cycles(region: Region) -> None:
    """In a graph region, ops that only use each other are not needed either."""
    if region.first_block is None or not is_graph(region):
        return
    ops: list[Operation] = list(region.first_block.ops)
    unneeded = {op for op in ops if op.results and _may_go(op)}
    pending = [op for op in ops if op not in unneeded]
    while pending and unneeded:
        used = (value for op in walk(pending.pop()) for value in operands_of(op))
        needed = unneeded.intersection(v.op for v in used if isinstance(v, OpResult))
        unneeded -= needed
        pending += needed
    for op in unneeded:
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

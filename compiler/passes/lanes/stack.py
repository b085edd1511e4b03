"""Each lane has a stack of its own. Finds which part of it an op may write."""

from __future__ import annotations

from collections.abc import Sequence

from xdsl.ir import Block, Operation, SSAValue
from xdsl.traits import MemoryEffectKind

from odsgen.compiler.ir.flow import branch_flow, may_point, region_flow
from odsgen.compiler.ir.motion import allocates_on_stack
from odsgen.generator.runtime.ops.memory_effects import own_effects
from odsgen.generator.runtime.ops.structural_traits import traits_of


def is_on_the_stack(value: SSAValue) -> bool:
    return isinstance(value.owner, Operation) and allocates_on_stack(value.owner)


def pointers_at_risk(op: Operation) -> tuple[list[SSAValue], list[SSAValue]]:
    """The operands that it may write through, and those that it may store in memory."""
    pointers = [value for value in op.operands if may_point(value.type)]
    if not pointers or (effects := own_effects(op)) is None:
        return pointers, []
    written = [e.value for e in effects if e.kind is MemoryEffectKind.WRITE]
    if None in written:
        return pointers, []
    touched = [effect.value for effect in effects]
    stored = [value for value in pointers if written and value not in touched]
    return [value for value in pointers if value in written], stored


def origins(pointer: SSAValue) -> Sequence[SSAValue]:
    """What it may be made from, one step back within its function."""
    owner = pointer.owner
    if isinstance(owner, Block) and owner.prev_block:
        flows = [branch_flow(use.operation) for use in owner.uses]
        return [a for flow in flows for a, b in flow.pairs if b is pointer]
    op = owner.parent_op() if isinstance(owner, Block) else owner
    if op is None or traits_of(type(op)).symbol:
        return ()
    pairs = region_flow(op).pairs if op.regions else ()
    return [source for source, to in pairs if to is pointer] or op.operands

"""Which memref arguments a function may write, so that read-only arrays are refused for those."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from xdsl.dialects.builtin import MemRefType
from xdsl.ir import SSAValue, Use
from xdsl.traits import MemoryEffectKind, RecursiveMemoryEffect, get_effects

from odsgen.generated import func
from odsgen.generator.runtime.symbols import lookup


def written_arguments(function: Any) -> frozenset[int]:
    return frozenset(
        argument.index
        for argument in function.body.first_block.args
        if isinstance(argument.type, MemRefType) and _may_be_written(argument)
    )


def _may_be_written(argument: SSAValue) -> bool:
    pending, seen = [argument], {argument}
    while pending:
        value = pending.pop()
        for use in value.uses:
            if _writes(use, value):
                return True
            fresh = [alias for alias in _aliases(use) if alias not in seen]
            seen.update(fresh)
            pending += fresh
    return False


def _writes(use: Use, value: SSAValue) -> bool:
    op: Any = use.operation
    if op.name == func.CallOp.name:
        return lookup(op, op.callee).regions[0].first_block is None
    if op.has_trait(RecursiveMemoryEffect, value_if_unregistered=False):
        return False
    effects = get_effects(op)
    # An op that gives the buffer's address away may have it written by anything.
    leaks = "pointer" in op.name or op.name.endswith("unrealized_conversion_cast")
    return (
        effects is None
        or leaks
        or any(
            effect.kind is not MemoryEffectKind.READ and effect.value in (None, value)
            for effect in effects
        )
    )


def _aliases(use: Use) -> Iterator[SSAValue]:
    """The memrefs that may be the same buffer, on the other side of this op."""
    op: Any = use.operation
    found: list[SSAValue] = [*op.results]
    if op.name == func.CallOp.name:
        found.append(lookup(op, op.callee).regions[0].blocks[0].args[use.index])
    owner = (
        op.parent_op() if op.next_op is None and op.name != func.ReturnOp.name else op
    )
    if not op.successors:
        found += owner.results
    blocks = op.successors or [b for region in owner.regions for b in region.blocks]
    found += [argument for block in blocks for argument in block.args]
    return (value for value in found if isinstance(value.type, MemRefType))

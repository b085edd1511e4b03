"""What decides whether an op may run somewhere else."""

from __future__ import annotations

from xdsl.ir import Block, Operation, SSAValue
from xdsl.utils.exceptions import VerifyException

from odsgen.generated import prelude
from odsgen.generator.runtime.ir.walk import block_arguments, walk
from odsgen.generator.runtime.ops import traits
from odsgen.generator.runtime.ops.definition import definition_of
from odsgen.generator.runtime.ops.memory_effects import PURE, effects_of
from odsgen.generator.runtime.ops.structural_traits import holds_convergent, traits_of


def allocates_on_stack(op: Operation) -> bool:
    return op.has_trait(prelude.StackAllocation, value_if_unregistered=False)


def captured(op: Operation) -> list[SSAValue]:
    """The values from outside that the ops in its regions use."""
    inner = walk(op)[1:]
    own = {v for each in (op, *inner) for v in block_arguments(each)}
    own.update(result for each in inner for result in each.results)
    return [value for each in inner for value in each.operands if value not in own]


def may_stand_in(op: Operation, block: Block) -> bool:
    """Whether it would verify there: `HasParent` and a `verify` may ask about its parent."""
    definition = definition_of(op)
    if not definition or not (
        definition.spec.checks or definition.has(traits.HasParent)
    ):
        return True
    home, op.parent = op.parent, block
    try:
        op.verify_local()  # type: ignore[attr-defined]
    except VerifyException:
        return False
    finally:
        op.parent = home
    return True


def may_hoist(op: Operation, block: Block) -> bool:
    """Whether it may run earlier, in that block, even where it would not have run."""
    known = traits_of(type(op))
    if known.terminator or known.symbol or effects_of(op) != PURE:
        return False
    return may_stand_in(op, block) and not holds_convergent(op) and is_speculatable(op)


def is_speculatable(outermost: Operation) -> bool:
    pending = [outermost]
    while pending:
        op = pending.pop()
        if isinstance(op, prelude.ConditionallySpeculatable):
            if not prelude.ConditionallySpeculatable(op).condition:
                return False
        elif not op.has_trait(prelude.RecursivelySpeculatable):
            if not op.has_trait(traits.AlwaysSpeculatable):
                return False
            if not op.has_trait(traits.RecursiveMemoryEffects):
                continue
        blocks = [block for region in op.regions for block in region.blocks]
        # Branches may form a loop that never ends.
        if any(block.prev_block for block in blocks):
            return False
        pending += [inner for block in blocks for inner in block.ops]
    return True

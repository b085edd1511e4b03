"""The `bridge` dialect, with what verifies, merges and dissolves an island."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from xdsl.ir import Attribute, Block, Operation, Region, SSAValue

from odsgen.dialects._forwarding import forward
from odsgen.generated import bridge
from odsgen.generator.runtime.expressions.functions import join
from odsgen.generator.runtime.expressions.scope import arguments, yielded
from odsgen.generator.runtime.ir.walk import detach, erase, replace_uses, walk
from odsgen.generator.runtime.ir.xdsl_internals import set_name
from odsgen.generator.runtime.ops.memory_effects import PURE, effects_of
from odsgen.generator.runtime.support.diagnostics import error, plural
from odsgen.generator.runtime.support.environment import Unknown
from odsgen.generator.runtime.types.type_sets import LLVMType, lowered_set

if TYPE_CHECKING:
    from odsgen.generated.bridge import *  # noqa: F403
    from odsgen.generator.runtime.rewriting.conversion import ConversionRewriter
    from odsgen.generator.runtime.rewriting.rewriter import Rewriter

forward(globals())

# So many ops may stand between two islands. It keeps canonicalization linear.
_WIDEST_GAP = 32


def _sides(
    op: bridge.IslandOp,
) -> list[tuple[str, str, Sequence[SSAValue], Sequence[SSAValue]]]:
    return [
        ("operand", "takes", op.inputs, arguments(op.body)),
        ("result", "yields", op.outputs, yielded(op.body)),
    ]


def _may_become(outer: Attribute, inner: Attribute) -> bool:
    """A dialect's own type becomes whatever its `convert` rule says."""
    if outer in LLVMType:
        return outer == inner
    return "." in outer.name or inner in lowered_set(outer)


def island_fault(op: bridge.IslandOp) -> str:
    if op.body.first_block is None or op.body.first_block.last_op is None:
        raise Unknown("the region is not filled yet")
    for noun, verb, outside, inside in _sides(op):
        if len(outside) != len(inside):
            return f"it has {plural(len(outside), noun)}, but its region {verb} {len(inside)}"
        for outer, inner in zip(outside, inside, strict=True):
            if not _may_become(outer.type, inner.type):
                return f"its region {verb} {inner.type} for {outer.type}, which is that on no target"
    for held in walk(op)[1:]:
        for result in held.results:
            if result.type not in LLVMType:
                return (
                    f"it holds only LLVM's types, but {held.name} gives {result.type}"
                )
    return ""


def _neighbour(op: Operation) -> bridge.IslandOp | None:
    """The island before this one, if it can be moved down to it."""
    between: list[Operation] = []
    earlier = op.prev_op
    while earlier is not None and not isinstance(earlier, bridge.IslandOp):
        if (
            len(between) == _WIDEST_GAP
            or earlier.regions
            or effects_of(earlier) != PURE
        ):
            return None
        between.append(earlier)
        earlier = earlier.prev_op
    is_used = any(
        value.owner is earlier for other in between for value in other.operands
    )
    return None if is_used else earlier


def merge(op: bridge.IslandOp, rewriter: Rewriter) -> list[SSAValue] | None:
    first = _neighbour(op)
    if first is None or first.attributes or op.attributes:
        return None
    inner: dict[SSAValue, SSAValue] = dict(
        zip(first.results, yielded(first.body), strict=True)
    )
    inner |= zip(first.operands, arguments(first.body), strict=True)
    for outer, argument in zip(op.operands, arguments(op.body), strict=True):
        if inner.setdefault(outer, argument).type != argument.type:
            return None
    inputs = [value for value in inner if value.owner is not first]
    kept = [r for r in first.results if any(use.operation is not op for use in r.uses)]
    block = Block(arg_types=[inner[value].type for value in inputs])
    for value, argument in zip(inputs, block.args, strict=True):
        set_name(argument, inner[value].name_hint)
    inner = dict(zip(inputs, block.args, strict=True))
    for island in first, op:
        found = _move_body(island, [inner[value] for value in island.operands], block)
        inner |= zip(island.results, found, strict=True)
    outputs = [*kept, *op.results]
    block.add_op(last := bridge.YieldOp([inner[value] for value in outputs]))
    last.location = op.location
    types = [value.type for value in outputs]
    made = rewriter.build(bridge.IslandOp, inputs, outputs=types, body=Region(block))
    for old, new in zip(kept, made.results, strict=False):
        replace_uses(old, new)
    op.operands = ()
    erase(first)
    return list(made.results[len(kept) :])


def _move_body(
    island: bridge.IslandOp, values: Sequence[SSAValue], to: Block | Operation
) -> Sequence[SSAValue]:
    """To the end of a block, or before an op. Gives what the island yielded."""
    for argument, value in zip(arguments(island.body), values, strict=True):
        replace_uses(argument, value)
    *held, last = island.body.block.ops
    for op in held:
        detach(op)
        if isinstance(to, Block):
            to.add_op(op)
        elif to.parent:
            to.parent.insert_op_before(op, to)
    return tuple(last.operands)


def dissolve(op: bridge.IslandOp, rewriter: ConversionRewriter) -> list[SSAValue]:
    for _, verb, outside, inside in _sides(op):
        wanted = [rewriter.converter.convert(value.type) for value in outside]
        if wanted != [value.type for value in inside]:
            found = join(value.type for value in inside)
            raise error(
                f"{op.name}: its region {verb} ({found}), but here that must be ({join(wanted)})"
            )
    return list(_move_body(op, list(map(rewriter.lowered, op.operands)), op))

"""Which value becomes which, through the branches and the regions of any dialect."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from xdsl.dialects.builtin import MemRefType
from xdsl.ir import Attribute, Operation, SSAValue

from odsgen.compiler.ir.edges import edges
from odsgen.generated import prelude
from odsgen.generator.runtime.types import type_functions as types
from odsgen.generator.runtime.types.type_sets import Float, Int, Signed, Unsigned


class Flow(NamedTuple):
    deciders: Sequence[SSAValue]
    """They choose what runs."""
    pairs: Sequence[tuple[SSAValue, SSAValue]]
    """A value, and a block argument or a result that it may become."""


def branch_flow(op: Any) -> Flow:
    if not hasattr(op, "_definition"):
        arguments = [argument for block in op.successors for argument in block.args]
        return Flow(op.operands, [(o, a) for o in op.operands for a in arguments])
    spec, parts = op._definition.spec, op._definition.parts(op)
    passed = {name for slot in spec.successors for name in slot.operands or ()}
    others = (slot.name for slot in spec.operands if slot.name not in passed)
    pairs = (zip(values, block.args, strict=True) for block, values in edges(op))
    return Flow(
        [value for name in others for value in parts.values[name]],
        [pair for each in pairs for pair in each],
    )


def region_flow(op: Operation) -> Flow:
    """An op that does not say may pass whatever it is given to whatever it defines."""
    if isinstance(op, prelude.RegionFlow):
        said = prelude.RegionFlow(op)
        pairs = zip(said.sources or (), said.destinations or (), strict=False)
        return Flow(said.deciders or (), list(pairs))
    ends = [block.last_op for region in op.regions for block in region.blocks]
    yielded = [v for end in ends if end and not end.successors for v in end.operands]
    defined = defined_by_regions(op)
    return Flow(
        op.operands, [(a, b) for a in (*op.operands, *yielded) for b in defined]
    )


def defined_by_regions(op: Operation) -> list[SSAValue]:
    """The arguments that its regions start with, and its results."""
    entries = (region.first_block for region in op.regions)
    return [*(a for entry in entries if entry for a in entry.args), *op.results]


def may_point(type: Attribute) -> bool:
    """Whether a value of it may hold an address."""
    if isinstance(type, MemRefType) or "." in type.name:
        return True
    element = types.elem(type)
    numbers = (Int, Signed, Unsigned, Float)
    return element != types.INDEX and not any(element in kind for kind in numbers)

"""Which value becomes which, through the branches and the regions of any dialect."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from xdsl.dialects.builtin import MemRefType, UnrankedMemRefType
from xdsl.ir import Attribute, Operation, SSAValue

from odsgen.compiler.ir.edges import RegionEdge, edges, exits_of, region_edges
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


def states_flow(op: Operation) -> bool:
    """Whether the op says how values pass through its regions."""
    return isinstance(op, prelude.RegionFlow) or region_edges(op) is not None


def region_flow(op: Operation) -> Flow:
    """An op that does not say may pass whatever it is given to whatever it defines."""
    if isinstance(op, prelude.RegionFlow):
        said = prelude.RegionFlow(op)
        pairs = zip(said.sources or (), said.destinations or (), strict=False)
        return Flow(said.deciders or (), list(pairs))
    ends = [end for region in op.regions for end in exits_of(region)]
    if (found := region_edges(op)) is not None:
        return _along(op, ends, found)
    yielded = [value for end in ends for value in end.operands]
    defined = defined_by_regions(op)
    return Flow(
        op.operands, [(a, b) for a in (*op.operands, *yielded) for b in defined]
    )


def _along(op: Operation, ends: list[Operation], found: list[RegionEdge]) -> Flow:
    """What is not handed on decides, and also gives the arguments that no edge does."""
    passed = {edge.origin: edge.values for edge in found}
    deciders = [
        value
        for user in (op, *ends)
        for value in Counter(user.operands) - Counter(passed.get(user, ()))
    ]
    pairs = [p for edge in found for p in zip(edge.values, edge.inputs, strict=True)]
    given = {destination for _, destination in pairs}
    counters = (v for v in defined_by_regions(op) if v not in given)
    starts = [value for value in op.operands if value in deciders]
    if isinstance(op, prelude.LoopLike):
        loop = prelude.LoopLike(op)
        counted = (*(loop.lower_bounds or ()), *(loop.steps or ()))
        starts = [v for v in starts if v in counted or not counted]
    return Flow(deciders, pairs + [(a, b) for b in counters for a in starts])


def defined_by_regions(op: Operation) -> list[SSAValue]:
    """The arguments that its regions start with, and its results."""
    entries = (region.first_block for region in op.regions)
    return [*(a for entry in entries if entry for a in entry.args), *op.results]


def may_point(type: Attribute) -> bool:
    """Whether a value of it may hold an address."""
    if isinstance(type, MemRefType | UnrankedMemRefType) or "." in type.name:
        return True
    element = types.elem(type)
    numbers = (Int, Signed, Unsigned, Float)
    return element != types.INDEX and not any(element in kind for kind in numbers)

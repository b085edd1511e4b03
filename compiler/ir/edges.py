"""Where control goes, between blocks and between regions, and the values that go with it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from xdsl.ir import Block, Operation, Region, SSAValue

from odsgen.generated import prelude
from odsgen.generator.runtime.ops import segments
from odsgen.generator.runtime.ops.traits import Terminator


def edges(terminator: Any) -> Iterator[tuple[Block, Sequence[SSAValue]]]:
    """Each successor of a generated op in order, with the values for its arguments."""
    if not terminator.successors:
        return
    spec, parts = terminator._definition.spec, terminator._definition.parts(terminator)
    for slot in spec.successors:
        operands = [s for s in spec.operands if s.name in (slot.operands or ())]
        values = [value for each in operands for value in parts.values[each.name]]
        blocks = parts.values[slot.name]
        groups = [values] * len(blocks)
        if operands and operands[0].sizes:
            groups = segments.nested(
                terminator.name, operands[0], values, parts.attributes
            )
        yield from zip(blocks, groups, strict=True)


class RegionEdge(NamedTuple):
    origin: Operation
    """The op itself, on the way in, or else a terminator in one of its regions."""
    region: Region | None
    """None on the way out. An empty region leads out too."""
    values: Sequence[SSAValue]
    inputs: Sequence[SSAValue]
    """The arguments or the results that the values become."""


def exits_of(region: Region) -> list[Operation]:
    """The terminators by which control leaves it."""
    ends = (block.last_op for block in region.blocks)
    return [
        end
        for end in ends
        if end
        and not end.successors
        and not end.has_trait(prelude.NoReturn, value_if_unregistered=False)
    ]


def forwarded(terminator: Operation) -> Sequence[SSAValue]:
    if isinstance(terminator, prelude.RegionBranchTerminator):
        return prelude.RegionBranchTerminator(terminator).forwarded or ()
    is_one = terminator.has_trait(Terminator, value_if_unregistered=True)
    return terminator.operands if is_one else ()


def region_edges(op: Operation) -> list[RegionEdge] | None:
    """None if the op does not say, or if the values do not fit where it says they go."""
    if (routes := _routes(op)) is None:
        return None
    found = []
    for origin, values, regions in routes:
        for region in regions:
            entry = region and region.first_block
            inputs = (
                entry.args[len(entry.args) - len(values) :] if entry else op.results
            )
            if len(inputs) != len(values):
                return None
            found.append(RegionEdge(origin, region, values, inputs))
    return found


_Route = tuple[Operation, Sequence[SSAValue], Sequence[Region | None]]


def _routes(op: Operation) -> list[_Route] | None:
    if isinstance(op, prelude.RegionBranch):
        said = prelude.RegionBranch(op)
        if (entry := said.entry) is None:
            return None
        first = [*entry, *[None] * bool(said.may_skip)]
        routes: list[_Route] = [(op, said.inits or (), first)]
        for region in op.regions:
            if (after := said.next(region)) is None:
                return None
            then = [*after, *[None] * (said.exits(region) is not False)]
            routes += [(end, forwarded(end), then) for end in exits_of(region)]
        return routes
    if not isinstance(op, prelude.LoopLike) or len(op.regions) != 1:
        return None
    loop, (body,) = prelude.LoopLike(op), op.regions
    inits, arguments = loop.inits or (), (
        body.first_block.args if body.first_block else ()
    )
    carried = arguments[len(arguments) - len(inits) :]
    if loop.is_parallel or any(v in carried for v in loop.induction_vars or ()):
        return None
    ends = [(end, forwarded(end), [body, None]) for end in exits_of(body)]
    return [(op, inits, [body, None]), *ends]

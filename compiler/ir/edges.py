"""What a branch passes to each of its blocks."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from xdsl.ir import Block, SSAValue

from odsgen.generator.runtime.ops import segments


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

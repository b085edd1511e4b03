"""Lets a loop pass unranked memrefs along without taking more stack in each turn.

Such a memref points to a descriptor on the stack, in a slot that the op that made it fills anew
each time. So one that goes along an edge is copied to a slot of that edge, and on arrival to a slot
of its block argument or result. Two copies are needed where a loop swaps two of them.
"""

from __future__ import annotations

from collections.abc import Sequence

from xdsl.dialects.builtin import UnitAttr, UnrankedMemRefType
from xdsl.ir import Attribute, Operation, SSAValue

from odsgen.compiler.lowering.memory import PASSED_ON
from odsgen.compiler.passes.bufferization.flows import find_flows, where_defined
from odsgen.generated import memref
from odsgen.generator.runtime.ir.walk import replace_uses
from odsgen.generator.runtime.rewriting.rewriter import Rewriter


def copy_passed_descriptors(ops: Sequence[Operation]) -> None:
    arrivals: dict[SSAValue, None] = {}
    for op, passed in find_flows(ops, _is_unranked).items():
        for at, inputs in passed.items():
            copy = _copy(op.operands[at], Rewriter(op))
            copy.attributes[PASSED_ON] = UnitAttr()
            op.operands[at] = copy.results[0]
            arrivals |= dict.fromkeys(inputs)
    for value in arrivals:
        with where_defined(value) as rewriter:
            copy = _copy(value, rewriter)
        replace_uses(value, copy.results[0])
        copy.operands = [value]


def _is_unranked(type: Attribute) -> bool:
    return isinstance(type, UnrankedMemRefType)


def _copy(unranked: SSAValue, rewriter: Rewriter) -> Operation:
    """A cast to the memory space that it has makes a new descriptor."""
    return rewriter.build(memref.MemorySpaceCastOp, unranked, dest=unranked.type)

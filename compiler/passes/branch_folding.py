"""Replaces a choice whose outcome is known with what it chooses."""

from __future__ import annotations

from typing import TYPE_CHECKING

from xdsl.ir import Operation, Region, SSAValue

from odsgen.compiler.ir.edges import edges
from odsgen.dialects._switch_cases import case_numbers
from odsgen.generated import cf
from odsgen.generator.runtime.expressions.constants import signed, unsigned, value_of
from odsgen.generator.runtime.ir.walk import detach
from odsgen.generator.runtime.rewriting.rewriter import Rewriter
from odsgen.generator.runtime.support.environment import Unknown
from odsgen.generator.runtime.types import type_functions as types

if TYPE_CHECKING:
    from odsgen.generated import scf


def _inline(region: Region, op: Operation) -> list[SSAValue]:
    """Move its ops in front of `op`. Gives what it yields."""
    if region.first_block is None:
        return []
    *body, last = region.block.ops
    assert op.parent is not None
    for inner in body:
        op.parent.insert_op_before(detach(inner), op)
    return list(last.operands)


def if_(op: scf.IfOp, rewriter: Rewriter) -> list[SSAValue]:
    return _inline(op.thenRegion if value_of(op.condition) else op.elseRegion, op)


def execute_region(op: scf.ExecuteRegionOp, rewriter: Rewriter) -> list[SSAValue]:
    return _inline(op.region, op)


def index_switch(op: scf.IndexSwitchOp, rewriter: Rewriter) -> list[SSAValue]:
    number = signed(value_of(op.arg), 64)
    if number != signed(number, 32):
        raise Unknown("the case depends on the width of index")
    regions = dict(zip(op.cases, op.caseRegions, strict=True))
    return _inline(regions.get(number, op.defaultRegion), op)


def switch(op: cf.SwitchOp, rewriter: Rewriter) -> list[SSAValue]:
    bits = types.bits(op.flag.type)
    numbers = [unsigned(number, bits) for number in case_numbers(op.case_values)]
    default, *others = edges(op)
    cases = dict(zip(numbers, others, strict=True))
    block, values = cases.get(unsigned(value_of(op.flag), bits), default)
    rewriter.build(cf.BrOp, values, dest=block)
    return []

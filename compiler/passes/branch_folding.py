"""Replaces a choice whose outcome is known with what it chooses."""

from __future__ import annotations

from xdsl.ir import SSAValue

from odsgen.compiler.ir.edges import edges
from odsgen.dialects._switch_cases import case_numbers
from odsgen.generated import cf
from odsgen.generator.runtime.expressions.constants import unsigned, value_of
from odsgen.generator.runtime.rewriting.rewriter import Rewriter
from odsgen.generator.runtime.types import type_functions as types


def switch(op: cf.SwitchOp, rewriter: Rewriter) -> list[SSAValue]:
    bits = types.bits(op.flag.type)
    numbers = [unsigned(number, bits) for number in case_numbers(op.case_values)]
    default, *others = edges(op)
    cases = dict(zip(numbers, others, strict=True))
    block, values = cases.get(unsigned(value_of(op.flag), bits), default)
    rewriter.build(cf.BrOp, values, dest=block)
    return []

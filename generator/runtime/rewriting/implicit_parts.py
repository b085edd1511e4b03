"""Supplies what the custom form and the builders of an `ImplicitParts` op leave out."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from xdsl.ir import Block, Region, SSAValue
from xdsl.utils.exceptions import VerifyException

from odsgen.generator.runtime.expressions.constants import is_constant
from odsgen.generator.runtime.expressions.scope import Scope
from odsgen.generator.runtime.ops import builder, verifier
from odsgen.generator.runtime.ops.definition import DefinedOp
from odsgen.generator.runtime.rewriting.rewriter import REWRITER, Rewriter
from odsgen.generator.runtime.support.environment import UNDEFINED, Unknown, using

_NO_VALUE = (VerifyException, Unknown, *UNDEFINED)


class Implicit:
    """The directive that stands for the region, and spells nothing."""

    def parse(self, parser: object) -> Region:
        return Region()

    def print(self, printer: object, region: object) -> None:
        pass


def complete(op: DefinedOp) -> None:
    """Adds the attributes that the op lacks, and its body unless it has one."""
    definition, (region,) = op._definition, op.regions
    try:
        implicit = definition.implicit_attributes(definition.parts(op))
        op.properties = implicit | op.properties
        if not (region.first_block and region.first_block.first_op):
            for empty in list(region.blocks):
                region.erase_block(empty)
            region.add_block(_implicit_body(op))
    except _NO_VALUE as fault:
        # What is wrong with its operands tells more than what failed in its body.
        verifier.verify(definition, op, with_regions=False)
        message = f"{op.name} cannot compute with such elements: {fault}"
        raise VerifyException(message) from None


def has_implicit_body(op: DefinedOp) -> bool:
    """One that was read in the generic form, or changed by a pass, may have another."""
    try:
        return list(_outline(op.regions[0].block)) == list(_outline(_implicit_body(op)))
    except _NO_VALUE:
        return False


def _implicit_body(op: DefinedOp) -> Block:
    definition, rewriter = op._definition, Rewriter(op)
    (slot,), parts = definition.spec.regions, definition.parts(op)
    region = builder.new_region(definition, slot._replace(arity=""), parts)
    block = region.detach_block(region.block)
    end: Any = definition.dialect
    with using(REWRITER, rewriter), rewriter.at_end(block):
        body = definition.implicit_parts["body"](Scope(parts))
        rewriter.build(end.op_class(slot.ends), rewriter.inline(body, *block.args))
    return block


def _outline(block: Block) -> Iterator[object]:
    """Equal for two blocks that compute in the same way, wherever their constants are."""
    numbers: dict[SSAValue, int] = {value: at for at, value in enumerate(block.args)}

    def identity(value: Any) -> object:
        return value.op.properties if is_constant(value) else numbers.get(value)

    for op in block.ops:
        if not any(map(is_constant, op.results)):
            yield op.name, op.properties, op.attributes, op.result_types, op.regions
            yield list(map(identity, op.operands))
            for result in op.results:
                numbers[result] = len(numbers)

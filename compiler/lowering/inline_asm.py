"""Inline assembly: from builtin types to LLVM's, and from ours to what stock MLIR needs."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from xdsl.dialects.builtin import DictionaryAttr, MemRefType
from xdsl.ir import Attribute, SSAValue

from odsgen.compiler.backend.llvm_ir.clobbers import checked_constraints
from odsgen.compiler.lowering.descriptors import first_address
from odsgen.dialects.llvm.assembly import pointees
from odsgen.generated import llvm
from odsgen.generator.runtime.ir.walk import erase
from odsgen.generator.runtime.rewriting.conversion import ConversionRewriter
from odsgen.generator.runtime.rewriting.rewriter import Rewriter
from odsgen.generator.runtime.targets import Description

if TYPE_CHECKING:
    from odsgen.generated import bridge


def lower(op: bridge.InlineAsmOp, rewriter: ConversionRewriter) -> Sequence[SSAValue]:
    def operand(value: SSAValue) -> SSAValue:
        if not isinstance(value.type, MemRefType):
            return rewriter.lowered(value)
        return first_address(value)

    lowered = rewriter.converter.lowered
    made = llvm.InlineAsmOp.create(
        operands=list(map(operand, op.operands)),
        result_types=list(map(lowered, op.result_types)),
        properties=dict(op.properties),
    )
    _set_pointees(made, (type and lowered(type) for type in pointees(op)))
    return rewriter.insert(made).results


def spell_out(op: llvm.InlineAsmOp, target: Description) -> None:
    """Stock MLIR supplies no `elementtype`, and misplaces those of an op with no result."""
    op.constraints = checked_constraints(op, target)
    _set_pointees(op, pointees(op))
    if op.operand_attrs and not op.results:
        made = llvm.InlineAsmOp.create(
            operands=op.operands,
            result_types=[llvm.VoidType()],
            properties=dict(op.properties),
            attributes=dict(op.attributes),
        )
        Rewriter(op, llvm.MlirConstantOp).insert(made)
        erase(op)


def _set_pointees(op: llvm.InlineAsmOp, found: Iterable[Attribute | None]) -> None:
    listed = [DictionaryAttr({"elementtype": type} if type else {}) for type in found]
    op.operand_attrs = tuple(listed) if any(each.data for each in listed) else None

"""Lowers the memrefs that last as long as the program."""

from __future__ import annotations

from typing import Any, cast

from xdsl.dialects.builtin import ArrayAttr, DenseIntOrFPElementsAttr, UnitAttr
from xdsl.ir import Attribute, Block, Region, SSAValue
from xdsl.utils.exceptions import VerifyException

from odsgen.generated import llvm, memref
from odsgen.generator.runtime.attributes import dense
from odsgen.generator.runtime.attributes.verbatim import Elements, as_dense
from odsgen.generator.runtime.expressions.constants import make_attribute, signed
from odsgen.generator.runtime.rewriting.conversion import ConversionRewriter
from odsgen.generator.runtime.types import type_functions as types


def global_(op: memref.GlobalOp, rewriter: ConversionRewriter) -> list[SSAValue]:
    rewriter.converter.lowered(op.type)
    if not types.has_identity_layout(op.type):
        raise VerifyException(f"{op.type} has a layout, which a global cannot have")
    whole = rewriter.converter.lowered(types.elem(op.type))
    for size in reversed(types.shape(op.type)):
        whole = llvm.ArrayType(size, whole)
    value, is_blank = op.initial_value, isinstance(op.initial_value, UnitAttr)
    is_local = op.sym_visibility == "private" and value is not None
    elements = None if is_blank else cast("Elements | None", value)
    made = rewriter.build(
        llvm.MlirGlobalOp,
        sym_name=op.sym_name,
        global_type=whole,
        linkage="private" if is_local else "external",
        constant=op.constant,
        value=None if elements is None else _initial(elements, rewriter),
        alignment=op.alignment,
        addr_space=types.space(op.type),
        initializer=Region([Block()] if is_blank else []),
    )
    if is_blank:
        rewriter.move_to(made.initializer.block)
        # A GPU's shared memory can have no initial value.
        filler = llvm.MlirUndefOp if types.space(op.type) else llvm.MlirZeroOp
        rewriter.build(llvm.ReturnOp, rewriter.value(filler, result=whole))
    return []


def _initial(elements: Elements, rewriter: ConversionRewriter) -> Attribute:
    element = elements.type.element_type
    if types.rank(elements.type) and rewriter.converter.lowered(element) == element:
        return elements
    try:
        value: DenseIntOrFPElementsAttr = as_dense(elements)
    except ValueError as fault:
        raise VerifyException(str(fault)) from None
    scalar, parts = dense.scalar_of(value.get_element_type())
    lowered = rewriter.converter.lowered(scalar)
    if lowered != scalar and parts == 1:
        whole: Any = types.with_elem(value.type, lowered)
        if scalar == types.INDEX:
            bits = types.bits(lowered)
            wrapped = [signed(int(n), bits) for n in dense.dense_numbers(value)]
            value = dense.dense_elements(whole, wrapped)
        else:
            value = dense.dense_of_bytes(whole, value.data.data, splat=False)
    if types.rank(value.type):
        return value
    numbers = [make_attribute(number, lowered) for number in dense.dense_numbers(value)]
    return numbers[0] if parts == 1 else ArrayAttr(numbers)

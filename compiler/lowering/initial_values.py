"""Converts the initial value of a `memref.global` to LLVM's types."""

from __future__ import annotations

from typing import Any

from xdsl.dialects.builtin import ArrayAttr, DenseIntOrFPElementsAttr, UnitAttr
from xdsl.ir import Attribute
from xdsl.utils.exceptions import VerifyException

from odsgen.compiler.lowering.descriptors import lowering
from odsgen.generator.runtime.attributes import dense
from odsgen.generator.runtime.attributes.verbatim import Elements, as_dense
from odsgen.generator.runtime.expressions.constants import make_attribute, signed
from odsgen.generator.runtime.types import type_functions as types


def lowered_initial(elements: Elements | UnitAttr | None) -> Attribute | None:
    if elements is None or isinstance(elements, UnitAttr):
        return None
    converter = lowering().converter
    element = elements.type.element_type
    if types.rank(elements.type) and converter.lowered(element) == element:
        return elements
    try:
        value: DenseIntOrFPElementsAttr = as_dense(elements)
    except ValueError as fault:
        raise VerifyException(str(fault)) from None
    scalar, parts = dense.scalar_of(value.get_element_type())
    lowered = converter.lowered(scalar)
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

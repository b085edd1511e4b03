"""A value as a flat list of lanes, and a constant's attribute as such a value."""

from __future__ import annotations

from typing import Any, NamedTuple

from xdsl.dialects.builtin import (
    AnyFloat,
    ArrayAttr,
    ComplexType,
    DenseIntOrFPElementsAttr,
    FloatAttr,
    IndexType,
    IntegerAttr,
    IntegerType,
    TensorType,
    VectorType,
)
from xdsl.ir import Attribute

from odsgen.generator.runtime.attributes import dense
from odsgen.generator.runtime.attributes.float_bits import float_to_bits
from odsgen.generator.runtime.semantics.terms import FALSE, NoMeaning, Term
from odsgen.generator.runtime.support.environment import INDEX_BITS, Unknown
from odsgen.generator.runtime.types import type_functions as types
from odsgen.generator.runtime.types.type_sets import Float

MOST_LANES = 4096


class Lane(NamedTuple):
    bits: Term
    poison: Term = FALSE


Lanes = list[Lane]
"""In row-major order. A vector or a tensor of any size may have just one, as a splat."""


def lane_types(type: Any) -> list[Attribute]:
    if isinstance(type, dense.Scalar):
        return [type]
    if isinstance(type, ComplexType):
        return [type.element_type] * 2
    if isinstance(type, VectorType | TensorType):
        if types.scalable(type) or not type.has_static_shape():
            raise NoMeaning(f"{type} has no fixed number of lanes")
        count = types.lanes(type)
    elif type.name == "llvm.struct":
        return [lane for member in type.members for lane in lane_types(member)]
    elif type.name == "llvm.array":
        count = type.size
    else:
        raise NoMeaning(f"a value of {type} is not made of numbers")
    if count > MOST_LANES:
        raise NoMeaning(f"{type} has more than {MOST_LANES} lanes")
    return lane_types(types.elem(type)) * count


def scalar_of(type: Attribute) -> Attribute:
    """The element, through arrays of vectors too."""
    element = types.elem(type)
    return type if element is type else scalar_of(element)


def count_lanes(type: Attribute) -> int:
    try:
        return len(lane_types(type))
    except NoMeaning as fault:
        raise Unknown(str(fault)) from None


def spread(value: Lanes, type: Attribute) -> Lanes:
    """With every lane of a splat."""
    return value * len(lane_types(type)) if len(value) == 1 else value


def lanes_of(attribute: Any, type: Any) -> Lanes:
    """Of a constant of that type."""
    kind = type.__class__  # The common cases first, without the cost of `isinstance`.
    if attribute.__class__ is IntegerAttr and kind in (IntegerType, IndexType):
        width = INDEX_BITS.get() if kind is IndexType else type.width.data
        if width:
            return [Lane(Term(width, attribute.value.data))]
    if attribute.__class__ is FloatAttr and attribute.type.__class__ is kind:
        return [Lane(Term(type.bitwidth, float_to_bits(attribute.value.data, type)))]
    element: Any = scalar_of(type)
    if isinstance(attribute, IntegerAttr | FloatAttr):
        numbers = [attribute.value.data]
    elif isinstance(attribute, ArrayAttr) and isinstance(type, ComplexType):
        return [lane for part in attribute for lane in lanes_of(part, element)]
    elif isinstance(attribute, DenseIntOrFPElementsAttr):
        data, scalar = attribute.data.data, attribute.get_element_type()
        if isinstance(scalar, ComplexType):
            raise NoMeaning("its elements are complex")
        count = 1 if dense.is_splat(attribute) else len(lane_types(attribute.type))
        size = count * dense.stored_size(scalar)
        numbers = dense.unpack_element(attribute, data[:size])
    else:
        raise NoMeaning(f"{attribute} is not made of numbers")
    if not isinstance(element, dense.Scalar) or not (width := types.bits(element)):
        raise NoMeaning(f"a value of {type} is not made of numbers")
    if isinstance(element, AnyFloat):
        numbers = [float_to_bits(number, element) for number in numbers]
    return [Lane(Term(width, int(bits))) for bits in numbers]


def numbers_of(lanes: list[Term], type: Attribute) -> list[dense.Number]:
    """As `make_attribute` takes them."""
    element: Any = types.elem(type)
    if element in Float:
        return [dense.number_of(bits.value, element) for bits in lanes]
    return [bits.signed for bits in lanes]

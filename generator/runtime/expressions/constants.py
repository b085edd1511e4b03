"""Reads the value of a constant op, and makes the attribute for a new one."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

from xdsl.dialects.builtin import (
    DenseIntOrFPElementsAttr,
    FloatAttr,
    IndexType,
    IntegerAttr,
    IntegerType,
)
from xdsl.ir import Attribute, OpResult, SSAValue
from xdsl.traits import ConstantLike

from odsgen.generator.runtime.attributes import dense
from odsgen.generator.runtime.attributes.float_bits import float_to_bits
from odsgen.generator.runtime.attributes.verbatim import Verbatim, as_dense
from odsgen.generator.runtime.support.environment import Unknown
from odsgen.generator.runtime.support.language import AnyAttribute, function
from odsgen.generator.runtime.types import type_functions as types
from odsgen.generator.runtime.types import type_sets


class Bits(int):
    """A constant's bits. As a number it is the signed reading, unless its type is not.

    Arithmetic is exact, since a fold's result may be wider than its operands. The width
    is kept for `signed`, `unsigned` and `==`, which wrap at it.
    """

    width: int

    @staticmethod
    def of(value: int, width: int, is_unsigned: bool = False) -> Bits:
        found = Bits(unsigned(value, width) if is_unsigned else signed(value, width))
        found.width = width
        return found

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, int):
            return int(self) == other
        fits = -(1 << self.width - 1) <= other < 1 << self.width
        if fits or getattr(other, "width", None) == self.width:
            return (int(self) - int(other)) % (1 << self.width) == 0
        return int(self) == int(other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash(int(self))

    def _exact(self, number: Any, other: Any) -> Any:
        if number is NotImplemented:
            return number
        found = Bits(number)
        found.width = max(self.width, getattr(other, "width", 0))
        return found

    def __add__(self, other: int) -> Any:
        return self._exact(super().__add__(other), other)

    def __sub__(self, other: int) -> Any:
        return self._exact(super().__sub__(other), other)

    def __rsub__(self, other: int) -> Any:
        return self._exact(super().__rsub__(other), other)

    def __mul__(self, other: int) -> Any:
        return self._exact(super().__mul__(other), other)

    def __neg__(self) -> Any:
        return 0 - self

    __radd__ = __add__
    __rmul__ = __mul__


@function(example="unsigned(-1, 8) == 255")
def unsigned(value: int, bits: int | None = None) -> int:
    """A constant's bits as an unsigned number, optionally at another width."""
    bits = bits or getattr(value, "width", None)
    if bits is None and value < 0:
        raise ValueError(f"{value} has no width to be read as unsigned in")
    return int(value) if bits is None else int(value) % (1 << bits)


@function()
def signed(value: int, bits: int | None = None) -> int:
    """A constant's bits as a signed number, optionally at another width."""
    bits = bits or getattr(value, "width", None)
    if bits is None:
        return int(value)
    half = 1 << bits - 1
    return (int(value) + half) % (2 * half) - half


@function("const")
class Constant(NamedTuple):
    """A constant value. Without `type`, its use decides the type."""

    value: Any
    type: Attribute | None = None


def constant_attribute(value: SSAValue) -> Attribute | None:
    """The attribute of the constant op that defines the value, if one does."""
    if not isinstance(value, OpResult):
        return None
    definition = getattr(value.op, "_definition", None)
    if definition is None:
        return ConstantLike.get_constant_value(value)
    return value.op.properties.get(definition.constant_attribute)


def _unbuilt(value: object) -> Any:
    """The number of a `const`, which becomes an op only once another op uses it."""
    return value.value if type(value) is Constant else None


@function()
def is_constant(value: SSAValue) -> bool:
    """Whether a constant op defines the value."""
    return _unbuilt(value) is not None or constant_attribute(value) is not None


@function()
def has_one_use(value: SSAValue) -> bool:
    """Whether exactly one operand of one op is the value."""
    return value.has_one_use()


@function()
def poison(type: Attribute) -> Constant:
    """A poison value, for an intrinsic argument that is ignored."""
    return Constant(None, type)


def value_of(value: SSAValue) -> Any:
    """`x.value`: a number for a scalar or a splat, else the attribute's own value."""
    if (number := _unbuilt(value)) is not None:
        return number
    attribute = constant_attribute(value)
    if attribute is None:
        raise Unknown("not a constant")
    if isinstance(attribute, IntegerAttr | FloatAttr | DenseIntOrFPElementsAttr):
        return number_of(attribute, types.elem(value.type))
    if isinstance(attribute, Verbatim):
        raise Unknown("its value is kept as text")
    definition = getattr(value.owner, "_definition", None)
    if definition is None:
        return attribute
    return definition.attributes[definition.constant_attribute].read(attribute)


def number_of(attribute: Any, element: Attribute) -> Any:
    if element.name in ("f80", "f128"):
        raise Unknown("Python's floats would lose bits")
    number: Any
    if isinstance(attribute, DenseIntOrFPElementsAttr):
        data = attribute.data.data
        size = len(data) // max(types.lanes(attribute.type), 1)
        if not data or not dense.repeats(data, size):
            raise Unknown("not a splat")
        number, *imaginary = dense.unpack_element(attribute, data[:size])
        if imaginary:
            raise Unknown("not one number")
    else:
        number = attribute.value.data
    if isinstance(number, int) and isinstance(element, IntegerType | IndexType):
        return Bits.of(number, types.bits(element), element in type_sets.Unsigned)
    return number


@function("number")
def attribute_number(attribute: AnyAttribute) -> Any:
    """The number of an integer, a float or a splat attribute."""
    attribute = as_dense(attribute)
    if not isinstance(attribute, IntegerAttr | FloatAttr | DenseIntOrFPElementsAttr):
        raise ValueError(f"{attribute} is not a number")
    return number_of(attribute, types.elem(attribute.type))


@function("numbers")
def attribute_numbers(attribute: AnyAttribute) -> tuple[Any, ...]:
    """The numbers of dense elements, in row-major order; none if they are absent."""
    return () if attribute is None else tuple(dense.dense_numbers(attribute))


def same(left: Any, right: Any) -> bool:
    """`==` between values, either of which may be `const(...)`."""
    if isinstance(left, Constant):
        left, right = right, left
    if not isinstance(right, Constant):
        return left is right
    try:
        found = left.value if isinstance(left, Constant) else value_of(left)
    except Unknown:
        return False
    return is_identical(found, right.value)


def is_identical(left: Any, right: Any) -> bool:
    """Like `==`, but the two zeros of a float differ."""
    if isinstance(left, float) and left == 0 == right:
        return math.copysign(1, left) == math.copysign(1, right)
    return left is right or bool(left == right)


def make_attribute(value: Any, of: Any) -> Attribute:
    """A number as a constant of that type: wrapped, rounded or splat as it needs."""
    if isinstance(value, Attribute):
        return value
    element: Any = types.elem(of) if of in type_sets.Shaped else of
    lanes = list(value) if isinstance(value, tuple | list) else [value]
    if element in type_sets.Float:
        floats = (n if isinstance(n, float) else float(n) for n in lanes)
        lanes = [dense.number_of(float_to_bits(n, element), element) for n in floats]
    elif not isinstance(element, IntegerType | IndexType):
        raise ValueError(f"{of} has no constants")
    elif any(isinstance(lane, float) for lane in lanes):
        raise ValueError(f"{value} is not a value of {of}")
    else:
        wrap = unsigned if element in type_sets.Unsigned else signed
        lanes = [wrap(int(lane), dense.bit_width(element)) for lane in lanes]
    if len(lanes) not in (1, types.lanes(of)):
        raise ValueError(f"{len(lanes)} values cannot fill {of}")
    if element is not of:
        return dense.dense_elements(of, lanes)
    if element in type_sets.Float:
        return dense.float_attribute(lanes[0], of)
    return IntegerAttr(lanes[0], of)

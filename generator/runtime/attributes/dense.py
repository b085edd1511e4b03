"""Packs and unpacks the elements of `dense<...>` and `array<...>`, of any width.

The bytes are xDSL's wherever it has a layout. It has none for f80, f128 or an
integer beyond 64 bits, so its own accessors raise on those, and these do not.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from math import prod
from typing import TYPE_CHECKING, TypeVar

from xdsl.dialects.builtin import (
    AnyDenseElement,
    AnyFloat,
    BytesAttr,
    ComplexType,
    DenseArrayBase,
    DenseIntOrFPElementsAttr,
    FloatAttr,
    FloatData,
    IndexType,
    IntegerType,
    RankedStructure,
    Signedness,
)
from xdsl.ir import Attribute, Data, ParametrizedAttribute
from xdsl.irdl import irdl_attr_definition

from odsgen.generator.runtime.attributes.float_bits import (
    WideFloat,
    bits_to_float,
    float_to_bits,
)
from odsgen.generator.runtime.attributes.verbatim import Elements, as_dense
from odsgen.generator.runtime.support.diagnostics import error
from odsgen.generator.runtime.support.limits import MAX_CONSTANT_BITS, MAX_DENSE_BYTES

if TYPE_CHECKING:
    from xdsl.parser import AttrParser
    from xdsl.printer import Printer

Scalar = IntegerType | IndexType | AnyFloat
Number = int | float
_A = TypeVar("_A", bound=ParametrizedAttribute)


def bit_width(type: Scalar) -> int:
    return 64 if isinstance(type, IndexType) else type.bitwidth


def scalar_of(element: AnyDenseElement) -> tuple[Scalar, int]:
    """The type of an element's numbers, and how many it has: two if complex."""
    if isinstance(element, ComplexType):
        return element.element_type, 2
    return element, 1


def is_numeric(element: Attribute) -> bool:
    return isinstance(element, Scalar | ComplexType)


def stored_bytes(type: RankedStructure[AnyDenseElement]) -> int:
    scalar, parts = scalar_of(type.element_type)
    return prod(type.get_shape()) * parts * stored_size(scalar)


def check_size(size: int) -> None:
    if size > MAX_DENSE_BYTES:
        raise error(f"a dense constant is limited to {MAX_DENSE_BYTES >> 20} MiB")


def stored_size(type: Scalar) -> int:
    size = max(1, (bit_width(type) + 7) // 8)
    if isinstance(type, IntegerType) and size <= 8:
        return 1 << (size - 1).bit_length()
    return size


def number_of(bits: int, type: Scalar) -> Number:
    """What the low bits mean. Integers are signed unless their type is unsigned."""
    width = bit_width(type)
    bits &= (1 << width) - 1
    if isinstance(type, IntegerType | IndexType):
        unsigned = is_unsigned(type) or not width
        return bits if unsigned else bits - (bits >> (width - 1) << width)
    return bits_to_float(bits, type)


@irdl_attr_definition
class _WideFloatData(Data[WideFloat]):
    """xDSL's `FloatData` would take two values with one nearest f64 for equal."""

    name = "builtin.wide_float_data"

    @classmethod
    def parse_parameter(cls, parser: AttrParser) -> WideFloat:
        parser.raise_error("expected a float attribute")

    def print_parameter(self, printer: Printer) -> None:
        printer.print_string(f"<{self.data.bits:#x}>")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _WideFloatData) and other.data.bits == self.data.bits

    def __hash__(self) -> int:
        return self.data.bits


def float_attribute(value: float, type: AnyFloat) -> FloatAttr:
    """xDSL's constructor would round again, and so lose a NaN's payload or wide bits."""
    data = _WideFloatData(value) if isinstance(value, WideFloat) else FloatData(value)
    return unverified(FloatAttr, data, type)


def is_unsigned(type: Scalar) -> bool:
    return isinstance(type, IntegerType) and type.signedness.data is Signedness.UNSIGNED


def unpack(data: bytes, type: Scalar, size: int) -> list[Number]:
    """The numbers in `data`, each of which takes `size` bytes."""
    return [
        number_of(int.from_bytes(data[at : at + size], "little"), type)
        for at in range(0, len(data), size)
    ]


def pack(numbers: Iterable[Number], type: Scalar) -> bytes:
    if bit_width(type) > MAX_CONSTANT_BITS:
        raise error(f"a constant's elements are limited to {MAX_CONSTANT_BITS} bits")
    size = stored_size(type)
    if isinstance(type, IntegerType | IndexType):
        mask = (1 << 8 * size) - 1
        patterns = (int(number_of(int(number), type)) & mask for number in numbers)
    else:
        patterns = (float_to_bits(number, type) for number in numbers)
    return b"".join(bits.to_bytes(size, "little") for bits in patterns)


def dense_numbers(attribute: Elements | DenseArrayBase) -> list[Number]:
    """Every number in row-major order; a complex element gives two."""
    laid_out = as_dense(attribute)
    return unpack_element(laid_out, laid_out.data.data)


def unpack_element(attribute: DenseIntOrFPElementsAttr, data: bytes) -> list[Number]:
    scalar, _ = scalar_of(attribute.get_element_type())
    return unpack(data, scalar, stored_size(scalar))


def repeats(data: bytes, size: int) -> bool:
    """Whether it is its first `size` bytes, again and again."""
    return data[size:] == data[: len(data) - size]


def is_splat(value: Attribute) -> bool:
    if not isinstance(value, DenseIntOrFPElementsAttr):
        return False
    scalar, parts = scalar_of(value.get_element_type())
    return repeats(value.data.data, parts * stored_size(scalar))


def dense_elements(
    type: RankedStructure[AnyDenseElement], numbers: Sequence[Number]
) -> DenseIntOrFPElementsAttr:
    """`dense<...>` of every element's numbers, or of one element's for a splat."""
    scalar, parts = scalar_of(type.element_type)
    return dense_of_bytes(type, pack(numbers, scalar), splat=len(numbers) == parts)


def dense_of_bytes(
    type: RankedStructure[AnyDenseElement], data: bytes, splat: bool
) -> DenseIntOrFPElementsAttr:
    copies = prod(type.get_shape()) if splat else 1
    check_size(len(data) * copies)
    return unverified(DenseIntOrFPElementsAttr, type, BytesAttr(data * copies))


def dense_array(
    type: IntegerType | AnyFloat, numbers: Iterable[Number]
) -> DenseArrayBase:
    return unverified(DenseArrayBase, type, BytesAttr(pack(numbers, type)))


def unverified(kind: type[_A], *parameters: Attribute) -> _A:
    attribute = object.__new__(kind)
    declared = kind.get_irdl_definition().parameters
    for (name, _), parameter in zip(declared, parameters, strict=True):
        object.__setattr__(attribute, name, parameter)
    return attribute

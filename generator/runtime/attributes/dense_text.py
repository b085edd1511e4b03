"""The text of dense constants, and MLIR's layout of their hexadecimal form."""

from __future__ import annotations

from math import prod

from xdsl.dialects.builtin import (
    AnyDenseElement,
    DenseIntOrFPElementsAttr,
    IndexType,
    IntegerType,
    RankedStructure,
)

from odsgen.generator.runtime.attributes import dense
from odsgen.generator.runtime.attributes.dense import Number, Scalar
from odsgen.generator.runtime.attributes.float_text import float_text
from odsgen.generator.runtime.support.diagnostics import error

_MOST_LISTED = 100
_NATIVE_WIDTHS = (8, 16, 32, 64)


def number_text(number: Number, type: Scalar) -> str:
    if not isinstance(type, IntegerType | IndexType):
        return float_text(number, type)
    if dense.bit_width(type) == 1:
        return "true" if number else "false"
    return str(number)


def elements_text(attribute: DenseIntOrFPElementsAttr) -> str:
    """What stands between the angle brackets of `dense<...>`."""
    scalar, parts = dense.scalar_of(attribute.get_element_type())
    data, size = attribute.data.data, dense.stored_size(scalar)
    count = len(data) // (size * parts)
    first = data[: size * parts]
    splat = dense.is_splat(attribute)
    if count > _MOST_LISTED and not splat:
        return f'"0x{_to_mlir_bytes(data, scalar, parts).hex().upper()}"'
    numbers = dense.unpack(first if splat else data, scalar, size)
    items = [number_text(number, scalar) for number in numbers]
    if parts == 2:
        items = [f"({items[at]},{items[at + 1]})" for at in range(0, len(items), 2)]
    if len(items) > 1:
        for extent in reversed(attribute.get_shape()):
            rows = range(0, len(items), extent)
            items = [f"[{', '.join(items[at : at + extent])}]" for at in rows]
    return "".join(items)


def elements_from_hex(
    text: str, type: RankedStructure[AnyDenseElement]
) -> DenseIntOrFPElementsAttr:
    """The constant that `dense<"0x...">` spells."""
    digits = text.removeprefix("0x")
    if digits == text or len(digits) % 2 or digits.strip("0123456789abcdefABCDEF"):
        raise error("expected string containing hex digits starting with `0x`")
    data = bytes.fromhex(digits)
    scalar, parts = dense.scalar_of(type.element_type)
    count, width = prod(type.get_shape()), dense.bit_width(scalar)
    size = max(1, (width + 7) // 8)
    if width == 1 and parts == 1:
        if data in (b"\x00", b"\xff"):
            return dense.dense_elements(type, [data[0]])
        if len(data) == (count + 7) // 8:
            bits = [data[at // 8] >> at % 8 for at in range(count)]
            return dense.dense_elements(type, bits)
    elif len(data) in (size * parts, size * parts * count):
        if width in _NATIVE_WIDTHS:
            return dense.dense_of_bytes(type, data, splat=len(data) == size * parts)
        return dense.dense_elements(type, dense.unpack(data, scalar, size))
    raise error(f"elements hex data size is invalid for provided type: '{type}'")


def _to_mlir_bytes(data: bytes, scalar: Scalar, parts: int) -> bytes:
    """MLIR keeps eight i1 in a byte, and other integers in the fewest whole bytes."""
    width = dense.bit_width(scalar)
    if width in _NATIVE_WIDTHS or not isinstance(scalar, IntegerType):
        return data
    numbers = dense.unpack(data, scalar, dense.stored_size(scalar))
    patterns = [int(number) & ((1 << width) - 1) for number in numbers]
    if width == 1 and parts == 1:
        return bytes(
            sum(bit << place for place, bit in enumerate(patterns[at : at + 8]))
            for at in range(0, len(patterns), 8)
        )
    return b"".join(bits.to_bytes((width + 7) // 8, "little") for bits in patterns)

"""Converts between Python floats and the bit patterns of MLIR's float types.

xDSL packs the types of up to 64 bits, without loading NumPy. This module adds what no library
has: exact f80 and f128, the payload of a NaN, and rounding from an exact ratio.
"""

from __future__ import annotations

import math
import struct
from typing import NamedTuple

from xdsl.dialects.builtin import AnyFloat, ReducedPrecisionFloatType


class Layout(NamedTuple):
    """The fields of a format with IEEE's infinities and NaNs."""

    exponent_bits: int
    fraction_bits: int
    # Only f80 stores the bit before the point.
    leading_bits: int = 0

    @property
    def exponent_shift(self) -> int:
        return self.fraction_bits + self.leading_bits

    @property
    def special_exponent(self) -> int:
        """The biased exponent of infinities and NaNs."""
        return (1 << self.exponent_bits) - 1

    @property
    def bias(self) -> int:
        return self.special_exponent // 2

    def split(self, bits: int) -> tuple[int, int, int]:
        above = bits >> self.exponent_shift
        fraction = bits & ((1 << self.fraction_bits) - 1)
        return above >> self.exponent_bits, above & self.special_exponent, fraction

    def join(self, sign: int, exponent: int, fraction: int) -> int:
        above = (sign << self.exponent_bits | exponent) << self.leading_bits
        if exponent:
            above |= self.leading_bits
        return above << self.fraction_bits | fraction


_DOUBLE = Layout(11, 52)
LAYOUTS = {
    "f8E5M2": Layout(5, 2),
    "f8E4M3": Layout(4, 3),
    "f8E3M4": Layout(3, 4),
    "f16": Layout(5, 10),
    "bf16": Layout(8, 7),
    "tf32": Layout(8, 10),
    "f32": Layout(8, 23),
    "f64": _DOUBLE,
    "f80": Layout(15, 63, 1),
    "f128": Layout(15, 112),
}
# A short way for the common types, for a dense constant may have millions of them.
_NATIVE = {"f32": struct.Struct("<f"), "f64": struct.Struct("<d")}
_FITS_ALL = 3e38


def precision(type: AnyFloat) -> int:
    """The number of bits in the type's significand."""
    if isinstance(type, ReducedPrecisionFloatType):
        return type.SEMANTICS.mantissa_bits + 1
    return LAYOUTS[type.name].fraction_bits + 1


class WideFloat(float):
    """An f80 or f128 that no Python float equals: the nearest one, and its own bits."""

    bits: int
    type_name: str


def float_to_bits(value: float, type: AnyFloat) -> int:
    """The pattern of the type's nearest value."""
    if type.name in _NATIVE and abs(value) < _FITS_ALL:
        return int.from_bytes(_NATIVE[type.name].pack(value), "little")
    if isinstance(value, WideFloat) and value.type_name == type.name:
        return value.bits
    layout = LAYOUTS.get(type.name)
    if layout is None or (type.bitwidth <= 64 and not math.isnan(value)):
        nearest = value if math.isnan(value) else type.round(value)
        return int.from_bytes(type.pack((nearest,)), "little")
    sign, _, fraction = _DOUBLE.split(int.from_bytes(struct.pack(">d", value)))
    if math.isfinite(value):
        return _nearest(sign, *abs(value).as_integer_ratio(), layout)
    payload = _realigned(fraction, _DOUBLE, layout)
    if fraction and not payload:
        payload = 1 << (layout.fraction_bits - 1)
    return layout.join(sign, layout.special_exponent, payload)


def ratio_to_bits(numerator: int, denominator: int, type: AnyFloat) -> int:
    """The pattern of the nearest value, for a type with IEEE's layout."""
    return _nearest(numerator < 0, abs(numerator), denominator, LAYOUTS[type.name])


def _nearest(sign: int, numerator: int, denominator: int, layout: Layout) -> int:
    if not numerator:
        return layout.join(sign, 0, 0)
    power = numerator.bit_length() - denominator.bit_length()
    power -= numerator << max(-power, 0) < denominator << max(power, 0)
    power = max(power, 1 - layout.bias)
    shift = layout.fraction_bits - power
    step = denominator << max(-shift, 0)
    steps, rest = divmod(numerator << max(shift, 0), step)
    steps += 2 * rest + steps % 2 > step
    # The leading bit adds one to the exponent, and so does a carry from rounding.
    exponent, fraction = divmod(steps, 1 << layout.fraction_bits)
    exponent += power + layout.bias - 1
    if exponent >= layout.special_exponent:
        return layout.join(sign, layout.special_exponent, 0)
    return layout.join(sign, exponent, fraction)


def bits_to_ratio(bits: int, type: AnyFloat) -> tuple[int, int] | None:
    """The exact value, for a type with IEEE's layout. None if it is not finite."""
    layout = LAYOUTS[type.name]
    sign, exponent, fraction = layout.split(bits)
    if exponent == layout.special_exponent:
        return None
    steps = (-1) ** sign * (bool(exponent) << layout.fraction_bits | fraction)
    power = max(exponent, 1) - layout.bias - layout.fraction_bits
    return steps << max(power, 0), 1 << max(-power, 0)


def bits_to_float(bits: int, type: AnyFloat) -> float:
    """A value from which `float_to_bits` gives the pattern again."""
    if native := _NATIVE.get(type.name):
        value: float = native.unpack(bits.to_bytes(native.size, "little"))[0]
        if not math.isnan(value):
            return value
    value = _nearest_float(bits, type)
    if float_to_bits(value, type) == bits:
        return value
    wide = WideFloat(value)
    wide.bits, wide.type_name = bits, type.name
    return wide


def _nearest_float(bits: int, type: AnyFloat) -> float:
    sign = -1 if bits >> (type.bitwidth - 1) else 1
    if type.bitwidth <= 64:
        value: float = type.unpack(bits.to_bytes(type.size, "little"), 1)[0]
        if not math.isnan(value):
            return value
    elif (ratio := bits_to_ratio(bits, type)) is not None:
        try:
            return math.copysign(ratio[0] / ratio[1], sign)
        except OverflowError:
            return sign * math.inf
    if (layout := LAYOUTS.get(type.name)) is None:
        return math.copysign(math.nan, sign)
    negative, _, fraction = layout.split(bits)
    payload = _realigned(fraction, layout, _DOUBLE) or bool(fraction)
    double = _DOUBLE.join(negative, _DOUBLE.special_exponent, payload)
    return float(struct.unpack(">d", double.to_bytes(8))[0])


def _realigned(fraction: int, old: Layout, new: Layout) -> int:
    return fraction << new.fraction_bits >> old.fraction_bits

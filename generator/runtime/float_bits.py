"""Converts between Python floats and the bit patterns of MLIR's float types.

xDSL cannot pack f80 or f128, and loses the payload of a NaN in narrower types.
"""

from __future__ import annotations

import math
import struct
from typing import NamedTuple

from xdsl.dialects.builtin import AnyFloat, ReducedPrecisionFloatType


class _Layout(NamedTuple):
    exponent_bits: int
    fraction_bits: int
    # Only f80 stores the bit before the point.
    leading_bits: int = 0

    @property
    def top_exponent(self) -> int:
        return (1 << self.exponent_bits) - 1

    def split(self, bits: int) -> tuple[int, int, int]:
        above = bits >> (self.fraction_bits + self.leading_bits)
        fraction = bits & ((1 << self.fraction_bits) - 1)
        return above >> self.exponent_bits, above & self.top_exponent, fraction

    def join(self, sign: int, exponent: int, fraction: int) -> int:
        above = (sign << self.exponent_bits | exponent) << self.leading_bits
        if exponent:
            above |= self.leading_bits
        return above << self.fraction_bits | fraction


_DOUBLE = _Layout(11, 52)
_LAYOUTS = {
    "f8E5M2": _Layout(5, 2),
    "f8E4M3": _Layout(4, 3),
    "f8E3M4": _Layout(3, 4),
    "f16": _Layout(5, 10),
    "bf16": _Layout(8, 7),
    "tf32": _Layout(8, 10),
    "f32": _Layout(8, 23),
    "f64": _DOUBLE,
    "f80": _Layout(15, 63, 1),
    "f128": _Layout(15, 112),
}
# A short way for the common types, for a dense constant may have millions of them.
_NATIVE = {"f32": struct.Struct("<f"), "f64": struct.Struct("<d")}
_FITS_ALL = 3e38


def precision(type: AnyFloat) -> int:
    """The number of bits in the type's significand."""
    if isinstance(type, ReducedPrecisionFloatType):
        return type.SEMANTICS.mantissa_bits + 1
    return _LAYOUTS[type.name].fraction_bits + 1


def float_to_bits(value: float, type: AnyFloat) -> int:
    """The pattern of the type's nearest value."""
    if type.name in _NATIVE and abs(value) < _FITS_ALL:
        return int.from_bytes(_NATIVE[type.name].pack(value), "little")
    layout = _LAYOUTS.get(type.name)
    if layout is None or (type.bitwidth <= 64 and not math.isnan(value)):
        nearest = value if math.isnan(value) else type.round(value)
        return int.from_bytes(type.pack((nearest,)), "little")
    sign, _, fraction = _DOUBLE.split(int.from_bytes(struct.pack(">d", value)))
    if not math.isfinite(value):
        payload = _realigned(fraction, _DOUBLE, layout)
        if fraction and not payload:
            payload = 1 << (layout.fraction_bits - 1)
        return layout.join(sign, layout.top_exponent, payload)
    if value == 0:
        return layout.join(sign, 0, 0)
    half, exponent = math.frexp(abs(value))
    fraction = int(math.ldexp(2 * half - 1, layout.fraction_bits))
    return layout.join(sign, exponent - 1 + layout.top_exponent // 2, fraction)


def bits_to_float(bits: int, type: AnyFloat) -> float | None:
    """The value of a pattern, or None if no Python float stands for exactly it."""
    if native := _NATIVE.get(type.name):
        value: float = native.unpack(bits.to_bytes(native.size, "little"))[0]
        if not math.isnan(value):
            return value
    value = _nearby_float(bits, type)
    return value if float_to_bits(value, type) == bits else None


def _nearby_float(bits: int, type: AnyFloat) -> float:
    if (layout := _LAYOUTS.get(type.name)) is not None:
        sign, exponent, fraction = layout.split(bits)
        power = exponent - layout.top_exponent // 2
        if exponent == layout.top_exponent or power > _DOUBLE.top_exponent // 2:
            payload = _realigned(fraction, layout, _DOUBLE)
            double = _DOUBLE.join(sign, _DOUBLE.top_exponent, payload)
            return float(struct.unpack(">d", double.to_bytes(8))[0])
        if type.bitwidth > 64:
            significand = 1 + math.ldexp(_realigned(fraction, layout, _DOUBLE), -52)
            return math.ldexp(-significand if sign else significand, power)
    value: float = type.unpack(bits.to_bytes(type.size, "little"), 1)[0]
    is_negative_nan = math.isnan(value) and bits >> (type.bitwidth - 1)
    return math.copysign(value, -1) if is_negative_nan else value


def _realigned(fraction: int, old: _Layout, new: _Layout) -> int:
    return fraction << new.fraction_bits >> old.fraction_bits

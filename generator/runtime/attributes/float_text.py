"""Spells a float as MLIR does: six digits, else all that it needs, else its bits."""

from __future__ import annotations

import math

from xdsl.dialects.builtin import AnyFloat

from odsgen.generator.runtime.attributes.float_bits import (
    WideFloat,
    float_to_bits,
    precision,
)

# LLVM takes the logarithm of ten to be this ratio, and the digits depend on it.
_BITS, _DIGITS = 196, 59
_SHORT = 6
_MOST_PADDING = 3


def float_text(value: float, type: AnyFloat) -> str:
    # MLIR reads every decimal as an f64 first, so only the bits keep a wider value.
    if math.isfinite(value) and not isinstance(value, WideFloat):
        sign = "-" if math.copysign(1, value) < 0 else ""
        digits, power = _decimal(abs(value), _SHORT) if value else ("0", 0)
        short = f"{digits[0]}.{digits[1:]:0<{_SHORT}}e{power:+03}"
        if _reads_back(short, abs(value), type):
            return sign + short
        if (full := _in_full(abs(value), type)) is not None:
            return sign + full
    return f"0x{float_to_bits(value, type):X}"


def _reads_back(text: str, value: float, type: AnyFloat) -> bool:
    if type.bitwidth <= 64:
        return type.round(float(text)) == value
    from fractions import Fraction

    half_step = Fraction(2) ** (math.frexp(value)[1] - precision(type) - 1)
    return abs(Fraction(text) - Fraction(value)) < half_step


def _in_full(value: float, type: AnyFloat) -> str | None:
    """Enough digits to tell the value apart; None if they read as an integer."""
    most = 2 + precision(type) * _DIGITS // _BITS
    digits, power = _decimal(value, most)
    padding = max(power + 1 - len(digits), -power)
    if padding > _MOST_PADDING or power >= most:
        return f"{digits[0]}.{digits[1:] or '0'}E{power:+}"
    if power < 0:
        return "0." + "0" * (-power - 1) + digits
    whole, fraction = digits[: power + 1], digits[power + 1 :]
    return f"{whole}.{fraction}" if fraction else None


def _decimal(value: float, most: int) -> tuple[str, int]:
    """At most so many digits of a positive value, and the first one's power of ten."""
    numerator, denominator = value.as_integer_ratio()
    places = denominator.bit_length() - 1
    exact = numerator * 5**places
    # LLVM first cuts the digits that are surely spare, and rounds only what is left.
    spare_bits = exact.bit_length() - (most * _BITS + _DIGITS - 1) // _DIGITS
    cut = max(0, spare_bits * _DIGITS // _BITS)
    digits = str(exact // 10**cut)
    if (extra := len(digits) - most) > 0:
        digits = str(int(digits[:most]) + (digits[most] >= "5"))
        cut += extra
    return digits.rstrip("0"), len(digits) - 1 + cut - places

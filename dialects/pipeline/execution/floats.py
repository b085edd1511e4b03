"""The bits of every floating-point format, including those that NumPy lacks."""

from __future__ import annotations

import math
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np


class FloatFormat(NamedTuple):
    llvm: str
    exponent_bits: int
    fraction_bits: int
    # x87's format stores the bit before the point, which the others imply.
    stores_integer_bit: bool = False

    @property
    def exponent_shift(self) -> int:
        return self.fraction_bits + self.stores_integer_bit

    @property
    def width(self) -> int:
        return 1 + self.exponent_bits + self.exponent_shift

    @property
    def bias(self) -> int:
        return (1 << self.exponent_bits - 1) - 1

    @property
    def special_exponent(self) -> int:
        """The biased exponent of infinities and NaNs."""
        return (1 << self.exponent_bits) - 1

    def to_bits(self, number: Any) -> int:
        """The nearest value, ties to even. A finite number too large is an OverflowError."""
        one = 1 << self.fraction_bits
        if number != number:
            return self._assemble(False, self.special_exponent, one | one >> 1)
        negative = bool(number < 0 if number else math.copysign(1, number) < 0)
        if number in (math.inf, -math.inf):
            return self._assemble(negative, self.special_exponent, one)

        magnitude = abs(Fraction(*number.as_integer_ratio()))
        power = magnitude.numerator.bit_length() - magnitude.denominator.bit_length()
        power = max(power - (magnitude < Fraction(2) ** power), 1 - self.bias)
        significand = round(magnitude * Fraction(2) ** (self.fraction_bits - power))
        if significand == 2 * one:
            significand, power = one, power + 1
        if power > self.bias:
            raise OverflowError
        exponent = power + self.bias if significand >= one else 0
        return self._assemble(negative, exponent, significand)

    def from_bits(self, bits: int) -> np.longdouble:
        one = 1 << self.fraction_bits
        exponent = bits >> self.exponent_shift & self.special_exponent
        fraction = bits & one - 1
        if exponent == self.special_exponent:
            magnitude = np.longdouble(math.nan if fraction else math.inf)
        else:
            significand = fraction | one if exponent else fraction
            power = max(exponent, 1) - self.bias - self.fraction_bits
            with np.errstate(all="ignore"):
                magnitude = np.ldexp(np.longdouble(significand), power)
        return -magnitude if bits >> self.width - 1 & 1 else magnitude

    def _assemble(self, negative: bool, exponent: int, significand: int) -> int:
        stored = significand & (1 << self.exponent_shift) - 1
        return negative << self.width - 1 | exponent << self.exponent_shift | stored


HALF = FloatFormat("half", 5, 10)
BFLOAT = FloatFormat("bfloat", 8, 7)
SINGLE = FloatFormat("float", 8, 23)
DOUBLE = FloatFormat("double", 11, 52)
EXTENDED = FloatFormat("x86_fp80", 15, 63, stores_integer_bit=True)
QUAD = FloatFormat("fp128", 15, 112)

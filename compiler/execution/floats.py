"""The floating-point types that a kernel can take and return.

NumPy and ml_dtypes convert those of up to 64 bits. f80 and f128, and numbers that must not be
rounded to a double first, go by exact ratios.
"""

from __future__ import annotations

import math
from bisect import bisect_left
from decimal import Context, Decimal
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from xdsl.dialects import builtin

from odsgen.generator.runtime.attributes.float_bits import (
    LAYOUTS,
    Layout,
    bits_to_float,
    bits_to_ratio,
    float_to_bits,
    ratio_to_bits,
)

# Powers of ten beyond this are out of the range of every format, and costly to work out.
_MAX_EXPONENT = 5000
# These tell any two values of `f128` apart.
_MAX_DIGITS = 36


class Quad(np.longdouble):
    """The nearest `longdouble` to an `f128`, which remembers the exact value."""

    ratio: tuple[int, int]

    def as_integer_ratio(self) -> tuple[int, int]:
        return self.ratio


class FloatFormat(NamedTuple):
    llvm: str
    type: builtin.AnyFloat

    @property
    def layout(self) -> Layout:
        return LAYOUTS[self.type.name]

    @property
    def width(self) -> int:
        return self.type.bitwidth

    @property
    def dtype(self) -> np.dtype[Any]:
        """Of a format of up to 64 bits."""
        if self != BFLOAT:
            return np.dtype(f"f{self.width // 8}")
        from ml_dtypes import bfloat16

        added: np.dtype[Any] = np.dtype(bfloat16)
        return added

    def to_bits(self, number: Any) -> int:
        """The nearest value, ties to even. A finite number too large is an OverflowError."""
        if isinstance(number, Quad):
            number = Fraction(*number.ratio)
        if number != number or number in (0, math.inf, -math.inf):
            return float_to_bits(float(number), self.type)
        sign = bool(number < 0) << self.width - 1
        if isinstance(number, Decimal) and abs(number.adjusted()) > _MAX_EXPONENT:
            number = 10 ** _MAX_EXPONENT if number.adjusted() > 0 else 0
        numerator, denominator = number.as_integer_ratio()
        bits = ratio_to_bits(numerator, denominator, self.type)
        if self.layout.split(bits)[1] == self.layout.special_exponent:
            raise OverflowError
        return bits | sign

    def from_bits(self, bits: int) -> float | np.longdouble:
        bits &= (1 << self.width) - 1
        if self.width <= 64:
            return bits_to_float(bits, self.type)
        if not (ratio := self._ratio(bits)):
            return np.longdouble(bits_to_float(bits, self.type))
        # The denominator is a power of two, and the numerator ends in any number of zeros.
        zeros = (ratio[0] & -ratio[0]).bit_length() - 1
        with np.errstate(all="ignore"):
            power = zeros + 1 - ratio[1].bit_length()
            nearest: np.longdouble = np.ldexp(np.longdouble(ratio[0] >> zeros), power)
        if self != QUAD:
            return nearest
        exact = Quad(nearest)
        exact.ratio = Fraction(*ratio).as_integer_ratio()
        return exact

    def shortest(self, bits: int) -> Decimal | float:
        """The fewest decimal digits that read back as these bits; or a zero, an infinity or NaN."""
        if not (ratio := self._ratio(bits)):
            return float(self.from_bits(bits))
        numerator, denominator = map(Decimal, ratio)
        wanted = ratio_to_bits(*ratio, self.type)

        def rounded(digits: int) -> Decimal:
            return Context(digits).divide(numerator, denominator)

        def reads_back(digits: int) -> bool:
            exact = rounded(digits).as_integer_ratio()
            return ratio_to_bits(*exact, self.type) == wanted

        return rounded(bisect_left(range(_MAX_DIGITS), True, 1, key=reads_back))

    def _ratio(self, bits: int) -> tuple[int, int] | None:
        """Of a value that is finite, and not zero."""
        ratio = bits_to_ratio(bits & (1 << self.width) - 1, self.type)
        return ratio if ratio and ratio[0] else None


HALF = FloatFormat("half", builtin.Float16Type())
BFLOAT = FloatFormat("bfloat", builtin.BFloat16Type())
SINGLE = FloatFormat("float", builtin.Float32Type())
DOUBLE = FloatFormat("double", builtin.Float64Type())
EXTENDED = FloatFormat("x86_fp80", builtin.Float80Type())
QUAD = FloatFormat("fp128", builtin.Float128Type())
FORMATS = {f.type.name: f for f in (HALF, BFLOAT, SINGLE, DOUBLE, EXTENDED, QUAD)}

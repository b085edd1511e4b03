"""The bits of every floating-point format, including those that NumPy lacks."""

from __future__ import annotations

import math
from bisect import bisect_left
from decimal import Context, Decimal
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from xdsl.dialects import builtin

from odsgen.generator.runtime.attributes.float_bits import bits_to_ratio, ratio_to_bits

# Powers of ten beyond this are out of the range of every format, and costly to work out.
_FARTHEST = 5000
# These tell any two values of `f128` apart.
_MOST_DIGITS = 36


class Quad(np.longdouble):
    """The nearest `longdouble` to an `f128`, which remembers the exact value."""

    ratio: tuple[int, int]

    def as_integer_ratio(self) -> tuple[int, int]:
        return self.ratio


class FloatFormat(NamedTuple):
    llvm: str
    type: builtin.AnyFloat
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
        if isinstance(number, Quad):
            number = Fraction(*number.ratio)
        if number != number:
            return self._assemble(False, self.special_exponent, one | one >> 1)
        negative = bool(number < 0 if number else math.copysign(1, number) < 0)
        if number in (math.inf, -math.inf):
            return self._assemble(negative, self.special_exponent, one)

        if (
            isinstance(number, Decimal)
            and number
            and abs(number.adjusted()) > _FARTHEST
        ):
            number = 10 ** _FARTHEST if number.adjusted() > 0 else 0
        numerator, denominator = number.as_integer_ratio()
        bits = ratio_to_bits(numerator, denominator, self.type)
        if bits >> self.exponent_shift & self.special_exponent == self.special_exponent:
            raise OverflowError
        return bits | negative << self.width - 1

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
        nearest = -magnitude if bits >> self.width - 1 & 1 else magnitude
        if self.width < 128 or not (ratio := self._ratio(bits)):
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
            return (
                ratio_to_bits(*rounded(digits).as_integer_ratio(), self.type) == wanted
            )

        return rounded(bisect_left(range(_MOST_DIGITS), True, 1, key=reads_back))

    def _ratio(self, bits: int) -> tuple[int, int] | None:
        """Of a value that is finite, and not zero."""
        ratio = bits_to_ratio(bits & (1 << self.width) - 1, self.type)
        return ratio if ratio and ratio[0] else None

    def _assemble(self, negative: bool, exponent: int, significand: int) -> int:
        stored = significand & (1 << self.exponent_shift) - 1
        return negative << self.width - 1 | exponent << self.exponent_shift | stored


HALF = FloatFormat("half", builtin.Float16Type(), 5, 10)
BFLOAT = FloatFormat("bfloat", builtin.BFloat16Type(), 8, 7)
SINGLE = FloatFormat("float", builtin.Float32Type(), 8, 23)
DOUBLE = FloatFormat("double", builtin.Float64Type(), 11, 52)
EXTENDED = FloatFormat(
    "x86_fp80", builtin.Float80Type(), 15, 63, stores_integer_bit=True
)
QUAD = FloatFormat("fp128", builtin.Float128Type(), 15, 112)

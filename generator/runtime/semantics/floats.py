"""IEEE 754 arithmetic on bit patterns: exact, and then rounded once."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from fractions import Fraction
from functools import partial
from typing import Any

from xdsl.dialects.builtin import AnyFloat

from odsgen.generator.runtime.attributes import float_bits

NEAREST = "to_nearest_even"
_HUGE = Fraction(1 << 200)

# A Python float stands for a zero, an infinity or a NaN.
Exact = Fraction | float


def decode(bits: int, type: AnyFloat) -> Exact:
    if type.bitwidth > 64:
        ratio = float_bits.bits_to_ratio(bits, type)
        if ratio and ratio[0]:
            return Fraction(*ratio)
    near = float_bits.bits_to_float(bits, type)
    return Fraction(near) if near and math.isfinite(near) else float(near)


def encode(number: Exact, type: AnyFloat, mode: str = NEAREST) -> int:
    """Raises ValueError where IEEE 754 does not say what the type makes of it."""
    layout = float_bits.LAYOUTS.get(type.name)
    if isinstance(number, float):
        bits = float_bits.float_to_bits(number if number == number else math.nan, type)
        if (found := decode(bits, type)) != number and not is_same(found, number):
            raise ValueError(f"{type} has no {number}")
        return bits
    if layout:
        nearest = float_bits.ratio_to_bits(number.numerator, number.denominator, type)
        if mode == NEAREST:
            return nearest
    else:
        nearest = float_bits.float_to_bits(float(max(-_HUGE, min(number, _HUGE))), type)
    if (found := decode(nearest, type)) == number:
        return nearest
    inner = nearest - (found > number if number > 0 else found < number)
    low, high = (decode(bits, type) or 0 for bits in (inner, inner + 1))
    is_between = low < number < high or high < number < low
    if not is_between or type.name in ("f80", "f8E8M0FNU"):
        raise ValueError(f"{number} cannot be rounded to {type}")
    if mode in (NEAREST, "to_nearest_away"):
        is_tie = not isinstance(high, float) and low + high == 2 * number
        return inner + 1 if is_tie and mode != NEAREST else nearest
    return inner + (mode == ("upward" if number > 0 else "downward"))


def _by_signs(function: Callable[..., Any], *numbers: Exact) -> Exact:
    """A result that is zero or not finite depends only on its operands' signs and kinds."""
    if all(type(n) is Fraction or n == 0 for n in numbers):
        exact: Fraction = function(*(n or Fraction() for n in numbers))
        if exact:
            return exact
    signs = (n if isinstance(n, float) else 1.0 if n > 0 else -1.0 for n in numbers)
    return float(function(*signs))


def _divide(a: Exact, b: Exact) -> Exact:
    by = math.copysign(math.inf, b) if b == 0 else 1 / b
    return _by_signs(operator.mul, a, by)


def _remainder(a: Exact, b: Exact) -> Exact:
    if isinstance(a, Fraction) and isinstance(b, Fraction):
        return a - b * math.trunc(a / b) or (0.0 if a > 0 else -0.0)
    return math.nan if b != b or b == 0 or abs(a) == math.inf else a


def _root(a: Exact) -> Exact:
    if isinstance(a, float) or a < 0:
        return math.nan if a < 0 else a
    # More bits than any type has, and a last one that says whether they are all.
    scale = a.denominator << 128
    square = a.numerator * a.denominator << 256
    root = math.isqrt(square)
    return Fraction(2 * root + (root * root != square), 2 * scale)


_TO_WHOLE: dict[str, Callable[[Fraction], int]] = {
    NEAREST: round,
    "downward": math.floor,
    "upward": math.ceil,
    "toward_zero": math.trunc,
    "to_nearest_away": lambda a: math.trunc(a + Fraction(1 if a > 0 else -1, 2)),
}


def whole(a: Exact, mode: str) -> Exact:
    if isinstance(a, float):
        return a
    return Fraction(_TO_WHOLE[mode](a)) or (0.0 if a > 0 else -0.0)


def is_same(a: Exact, b: Exact) -> bool:
    """The two zeros differ, and all NaNs are alike."""
    if a == 0 == b:
        return math.copysign(1, a) == math.copysign(1, b)
    return a == b or (a != a and b != b)


ARITHMETIC: dict[str, Callable[..., Exact]] = {
    "fadd": partial(_by_signs, operator.add),
    "fsub": partial(_by_signs, operator.sub),
    "fmul": partial(_by_signs, operator.mul),
    "fma": partial(_by_signs, lambda a, b, c: a * b + c),
    "fdiv": _divide,
    "frem": _remainder,
    "sqrt": _root,
    "convert": lambda a: a,
}
COMPARISONS: dict[str, Callable[..., bool]] = {
    "fless": operator.lt,
    "fequal": operator.eq,
    "fsame": is_same,
}

"""The values that a constant argument may have, where only the back end knows."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from odsgen.generator.importers.intrinsics.clang_checks import as_values
from odsgen.generator.importers.intrinsics.hints import Values

Compile = Callable[[Sequence[int]], Sequence[object]]
"""The code for each value, or None for one that does not compile."""

_STEP = 5
_SMALL = 20
_ROTATIONS = (90, 180, 270)
_WIDEST = 16


def scan_values(compile: Compile, bits: int) -> Values | None:
    """Those that compile and are not cut down to a smaller one. None if all are so."""
    codes: dict[int, object] = {}
    for start in range(0, _SMALL, _STEP):
        tried = range(start, start + _STEP)
        step = compile(tried)
        if any(codes.values()) and not any(step):
            break
        codes |= dict(zip(tried, step, strict=True))
    good = [value for value, code in codes.items() if code]
    if good in ([], [0]):
        turned = zip(_ROTATIONS, compile(_ROTATIONS), strict=True)
        return as_values(good + [value for value, code in turned if code]) or None
    if len({codes[value] for value in good}) == 1 and len(good) == _SMALL:
        return None
    if period := _period(codes):
        return as_values(value for value in good if value < period)
    if not codes.get(_SMALL - 1) or not codes.get(_SMALL - 2):
        return as_values(good)
    last = _last_value(compile, bits, set(filter(None, codes.values())))
    if last is None:
        return None
    lowest = -last - 1
    (below,), (ours,) = compile([lowest]), compile([last + 1])
    first = good[0]
    if below and not ours and last < 1 << bits - 1 and below not in codes.values():
        first = lowest
    return (range(first, last + 1),)


def _period(codes: dict[int, object]) -> int | None:
    """The power of two after which the small values repeat their code."""
    for period in (2, 4, 8, 16):
        later = [value for value in codes if value >= period]
        if later and all(codes[value] == codes[value % period] for value in later):
            return period
    return None


def _last_value(compile: Compile, bits: int, seen: set[object]) -> int | None:
    """The greatest value, which lies at or just below a power of two."""
    for width in range(5, min(bits, _WIDEST + 1)):
        power = 1 << width
        below, at, above = compile([power - 1, power, power + 1])
        if not below:
            return _bisect(compile, max(power // 2, _SMALL - 1), power - 1)
        if not above or above in seen:
            return power if at and at not in seen else power - 1
    return None


def _bisect(compile: Compile, good: int, bad: int) -> int:
    while bad - good > 1:
        middle = (good + bad) // 2
        good, bad = (middle, bad) if compile([middle])[0] else (good, middle)
    return good

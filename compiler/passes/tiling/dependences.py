"""Shows that tiles keep the order of every two accesses to one element."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import permutations, product
from math import ceil, floor, inf
from typing import NamedTuple

from odsgen.compiler.passes.tiling.accesses import Access, Subscript
from odsgen.compiler.passes.tiling.nests import Loop, is_inside

# Within this, sums of subscripts cannot wrap round, even where `index` has 32 bits.
_LARGEST = 1 << 28


class _Equation(NamedTuple):
    """The distances in iterations, each times its factor, add up to `low..high`."""

    factors: Sequence[int]
    low: int
    high: int


def may_tile(
    nest: Sequence[Loop], accesses: Sequence[Access], vscales: Sequence[int]
) -> bool:
    """Considers only the accesses through one and the same memref value.

    Any order of the loops is right if no dependence goes forwards along one loop and
    backwards along another.
    """
    distinct = {
        (a.memref, a.writes, *(a.subscripts or ())): a for a in accesses
    }.values()
    pairs = [
        list(zip(first.subscripts or (), second.subscripts or (), strict=False))
        for first, second in product(distinct, repeat=2)
        if first.writes and first.memref is second.memref
    ]
    for vscale in vscales:
        counts = [loop.trips(vscale) for loop in nest]
        # In an unrolled body, most pairs come to the same equations.
        systems = {
            tuple(filter(None, (_equation(nest, *two, vscale) for two in pair)))
            for pair in pairs
        }
        for equations in systems:
            distances = _distances(counts, equations)
            if any(a[1] > 0 > b[0] for a, b in permutations(distances, 2)):
                return False
    return True


def _distances(
    counts: Sequence[int | None], equations: Sequence[_Equation]
) -> list[tuple[float, float]]:
    """For each loop, how far apart two accesses can meet. Empty if they never do."""
    ranges = [(-inf, inf) if n is None else (1.0 - n, n - 1.0) for n in counts]
    # Each round settles at least one more loop, as in `i * 4096 + j * 64 + k`.
    for _, (factors, low, high) in product(counts, equations):
        if not any(factors) and not low <= 0 <= high:
            return []
        for n, factor in enumerate(factors):
            if not factor:
                continue
            spans = [
                sorted((f * a, f * b))
                for m, (f, (a, b)) in enumerate(zip(factors, ranges, strict=True))
                if f and m != n
            ]
            rest = sum(span[0] for span in spans), sum(span[1] for span in spans)
            least, most = sorted(((low - rest[1]) / factor, (high - rest[0]) / factor))
            least = max(ranges[n][0], least if least == -inf else ceil(least))
            most = min(ranges[n][1], most if most == inf else floor(most))
            if least > most:
                return []
            ranges[n] = least, most
    return ranges


def _equation(
    nest: Sequence[Loop], first: Subscript, second: Subscript, vscale: int
) -> _Equation | None:
    """None where the two subscripts tell nothing."""
    terms = first.sum.terms
    variables = [loop.variable for loop in nest]
    others = (value for value in terms if value not in variables)
    if terms != second.sum.terms or any(is_inside(v, nest[0].op) for v in others):
        return None
    factors = [terms.get(loop.variable, 0) * loop.stride(vscale) for loop in nest]
    widths = [s.width * (vscale if s.scalable else 1) for s in (first, second)]
    gap = first.sum.offset - second.sum.offset
    if max(map(abs, [*factors, gap])) > _LARGEST:
        return None
    return _Equation(tuple(factors), gap - widths[1] + 1, gap + widths[0] - 1)

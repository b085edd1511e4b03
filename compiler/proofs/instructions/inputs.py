"""Edge and random values, as a column of bytes with a row for each input."""

from __future__ import annotations

import math
from functools import cache
from random import Random
from typing import Any

import numpy as np
from xdsl.ir import Attribute

from odsgen.compiler.execution.scalars import Array
from odsgen.generator.runtime.attributes.float_bits import float_to_bits
from odsgen.generator.runtime.types import type_functions as types
from odsgen.generator.runtime.types.type_sets import Float, Int, Vector

ROWS = 10_000
VSCALE = 4
"""A row has room for scalable vectors of this length. Shorter ones leave the end unused."""

_FLOATS: dict[Any, int] = {
    types.scalar_named(name): exponent
    for name, exponent in {"f16": 5, "bf16": 8, "f32": 8, "f64": 11}.items()
}
_POOL = 2048
# A pool starts with its most telling values. Each row draws from that many of them.
_REACHES = (2, 5, 8, 8, 40, 40, 300, 300, _POOL, _POOL, _POOL, _POOL)


def is_supported(type: Attribute) -> bool:
    element = types.elem(type)
    is_row = type is element or (type in Vector and types.rank(type) == 1)
    return is_row and (element in Int or element in _FLOATS)


def lane_size(type: Attribute) -> int:
    """In bytes, and a power of two."""
    return 1 << ((types.bits(types.elem(type)) - 1) // 8).bit_length()


def size_of(type: Attribute) -> int:
    count = types.lanes(type) if type in Vector else 1
    return lane_size(type) * count * (VSCALE if types.scalable(type) else 1)


def _integers(width: int, random: Random) -> list[int]:
    top = 1 << width - 1
    found = [0, -1, 1, top, top - 1, top + 1, 2, -2]
    found += [*range(3, 18), *range(-8, -2), 31, 32, 33, 63, 64, 65, 127, 128, 255, 256]
    found += range(-72, 72)
    found += [s * (1 << n) + d for n in range(width) for s in (1, -1) for d in (-1, 0)]
    found += [random.getrandbits(random.randint(1, width)) for _ in range(_POOL // 8)]
    return found


def _floats(type: Any, random: Random) -> list[int]:
    width, exponent = types.bits(type), _FLOATS[type]
    sign, normal = 1 << width - 1, 1 << width - 1 - exponent

    def bits(*numbers: float) -> list[int]:
        return [float_to_bits(number, type) for number in numbers]

    infinity, nan = bits(math.inf, math.nan)
    sizes = [0, *bits(1.0), infinity, nan, 1, normal - 1, normal, infinity - 1]
    sizes += [infinity + 1, *bits(*(n / 2 for n in range(1, 12)))]
    powers = bits(
        *(2.0**n for n in (-24, -14, -1, 0, 7, 8, 15, 16, 23, 31, 32, 52, 63, 64))
    )
    sizes += [each + step for each in powers for step in (-1, 0, 1)]
    sizes += bits(
        *(random.random() * 2.0 ** random.randint(-4, 12) for _ in range(400))
    )
    sizes += bits(
        *(random.random() * 2.0 ** random.randint(-30, 66) for _ in range(200))
    )
    return [size | negative for size in sizes for negative in (0, sign)]


@cache
def _pool(element: Attribute) -> Array:
    width, size, random = types.bits(element), lane_size(element), Random(0)
    found = _floats(element, random) if element in Float else _integers(width, random)
    found += [random.getrandbits(width) for _ in range(_POOL - len(found))]
    data = b"".join((n % (1 << width)).to_bytes(size, "little") for n in found)
    return np.frombuffer(data, f"V{size}")


@cache
def column(type: Attribute, position: int) -> Array:
    """For the operand at that position."""
    size, own = size_of(type), types.elem(type)
    # An op may read its lanes at another width: a count, or the bytes of an MMX register.
    others: list[Any] = [*map(types.scalar_named, ("i8", "i16", "i32", "i64", "f32"))]
    is_whole = own in Int and types.bits(own) == 8 * lane_size(own)
    others = [each for each in others if is_whole and size % lane_size(each) == 0]
    elements = [own] * (len(others) + 1) + others
    # What all the operands of a row share makes it likely that their edges meet.
    shared, random = np.random.default_rng(0), np.random.default_rng(position + 1)
    styles = shared.integers(len(elements), size=ROWS)
    reaches = shared.choice(_REACHES, (ROWS, 1))
    is_mixed = shared.random(ROWS) < 0.4
    styles[is_mixed] = random.integers(len(elements), size=is_mixed.sum())
    reaches[is_mixed] = random.choice(_REACHES, (is_mixed.sum(), 1))
    found = np.empty((ROWS, size), np.uint8)
    for style, element in enumerate(elements):
        rows = styles == style
        picks = random.random((rows.sum(), size // lane_size(element))) * reaches[rows]
        is_splat = random.random((len(picks), 1)) < 0.15
        picks = np.where(is_splat, picks[:, :1], picks).astype(int)
        found[rows] = _pool(element)[picks].view(np.uint8)
    return found


def is_nan(lanes: Array, type: Attribute) -> Array:
    """Of the bytes of each lane, which lie along the last axis."""
    element: Any = types.elem(type)
    if element not in Float:
        return np.zeros(lanes.shape[:-1], bool)
    bits = np.ascontiguousarray(lanes).view(f"<u{lanes.shape[-1]}")[..., 0]
    found: Array = bits << 1 >> 1 > float_to_bits(math.inf, element)
    return found

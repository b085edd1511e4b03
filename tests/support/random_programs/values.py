"""Types, values and buffers, with their MLIR spellings and their edge cases."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

FLOATS = {"f16": np.float16, "f32": np.float32, "f64": np.float64}
STORABLE = {
    "i8": np.int8,
    "i16": np.int16,
    "i32": np.int32,
    "i64": np.int64,
    "f32": np.float32,
    "f64": np.float64,
}


class Type(NamedTuple):
    """A scalar where `shape` is None, and otherwise a vector."""

    elem: str
    shape: tuple[int, ...] | None = None

    def __str__(self):
        if self.shape is None:
            return self.elem
        return f"vector<{''.join(f'{size}x' for size in self.shape)}{self.elem}>"

    @property
    def is_float(self):
        return self.elem in FLOATS

    @property
    def is_vector(self):
        return self.shape is not None

    @property
    def rank(self):
        return len(self.shape or ())

    @property
    def lanes(self):
        return math.prod(self.shape or ())

    @property
    def bits(self):
        """Of one element."""
        return 64 if self.elem == "index" else int(self.elem[1:])

    def of(self, elem):
        return Type(elem, self.shape)


INDEX = Type("index")
BOOL = Type("i1")


class Tensor(NamedTuple):
    """Its sizes are known here, even where None in `shape` hides one as a `?`."""

    elem: str
    sizes: tuple[int, ...]
    shape: tuple[int | None, ...]

    def __str__(self):
        return f"tensor<{''.join(f'{_known(n)}x' for n in self.shape)}{self.elem}>"


class Value(NamedTuple):
    name: str
    type: Type | Tensor

    def __str__(self):
        return self.name


@dataclass(frozen=True)
class Buffer:
    """A memref, all of it initialised. None in `shape` or the layout is a `?`."""

    name: str
    elem: str
    sizes: tuple[int, ...]
    shape: tuple[int | None, ...]
    layout: tuple[int | None, ...] | None = None
    """The strides and then the offset; None for the identity layout."""
    is_writable: bool = True

    def __str__(self):
        return self.name

    @property
    def type(self):
        dimensions = "".join(f"{_known(size)}x" for size in self.shape)
        if self.layout is None:
            return f"memref<{dimensions}{self.elem}>"
        *strides, offset = map(_known, self.layout)
        layout = f"strided<[{', '.join(strides)}], offset: {offset}>"
        return f"memref<{dimensions}{self.elem}, {layout}>"

    @property
    def strides_and_offset(self):
        return self.layout or (*self.shape[1:], 1, 0)

    @property
    def has_contiguous_rows(self):
        return self.strides_and_offset[-2] == 1


def _known(number):
    return "?" if number is None else str(number)


def listed(items):
    return ", ".join(map(str, items))


def types_of(values):
    return listed(value.type for value in values)


def declared(values):
    return listed(f"{value}: {value.type}" for value in values)


def typed(values):
    return f"{listed(values)} : {types_of(values)}"


def affine_map(rank, results):
    """A number among the results stands for that dimension."""
    results = [f"d{each}" if isinstance(each, int) else each for each in results]
    return (
        f"affine_map<({listed(f'd{n}' for n in range(rank))}) -> ({listed(results)})>"
    )


def signed(number, bits):
    return (number + (1 << bits - 1)) % (1 << bits) - (1 << bits - 1)


def random_number(rng, elem, edge_rate):
    """Never a signalling NaN, on which `minnum` and others are loosely specified."""
    is_edge = rng.random() < edge_rate
    if elem in FLOATS:
        if not is_edge:
            return rng.uniform(-1, 1) * 10 ** rng.choice([0, 1, 2, 2, 4])
        limits = np.finfo(FLOATS[elem])
        edges = [0, 0, 1, 1, 2, 0.5, 1.5, 2.5, 127.5, 2**31, 2**63, math.inf, math.nan]
        edges += [limits.max, limits.tiny, limits.smallest_subnormal]
        edges += [0.5 - limits.epsneg / 2, 2**limits.nmant + 1]
        return float(rng.choice(edges)) * rng.choice([1, -1])
    bits = Type(elem).bits
    if not is_edge:
        return signed(rng.choice([rng.getrandbits(bits), rng.randint(-9, 40)]), bits)
    least = 1 << bits - 1
    power = 1 << rng.randrange(bits)
    edges = [0, 0, 1, 1, -1, -1, 2, least, least - 1, least + 1, power, power - 1]
    return signed(rng.choice(edges), bits)


def literal(number, elem):
    if elem == "i1":
        return "true" if number else "false"
    if elem not in FLOATS:
        return str(signed(number, Type(elem).bits))
    with np.errstate(over="ignore"):
        rounded = FLOATS[elem](number)
    if np.isfinite(rounded):
        return np.format_float_scientific(rounded, trim="0")
    return f"0x{rounded.view(f'u{rounded.itemsize}'):X}"


def dense(numbers, elem, shape):
    """The attribute for a vector or a global: a splat where there is one number."""
    items = [literal(number, elem) for number in numbers]
    for size in reversed(shape if len(items) > 1 else ()):
        rows = range(0, len(items), size)
        items = [f"[{listed(items[at : at + size])}]" for at in rows]
    return f"dense<{items[0]}>"

"""Vectors and memrefs as a kernel's memory holds them."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cached_property
from struct import Struct
from typing import Any, NamedTuple

import attrs
import numpy as np

from odsgen.compiler.execution.scalars import Array, Complex, Scalar
from odsgen.generator.runtime.support.diagnostics import error

# NumPy's limit.
MOST_DIMENSIONS = 64


@attrs.frozen
class Vector:
    name: str
    element: Scalar
    shape: tuple[int, ...]

    @property
    def size(self) -> int:
        return math.prod(self.shape) * self.element.size

    def store(self, value: Any) -> Array:
        return _store(value, self.element, self.shape)

    def decode(self, data: bytes) -> Array:
        stored = np.frombuffer(data, self.element.storage[0]).reshape(self.shape)
        return self.element.load(stored)


class View(NamedTuple):
    """Where the elements of a memref lie, in NumPy's terms: strides are in bytes."""

    allocated: int
    first: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]


@attrs.frozen(slots=False)
class Memref:
    """None is a dynamic size, stride or offset; no `strides` at all is the identity layout.

    A memref of vectors is an array whose last dimensions are the `lanes`.
    """

    name: str
    element: Scalar
    lanes: tuple[int, ...]
    sizes: tuple[int | None, ...]
    strides: tuple[int | None, ...] | None
    offset: int | None
    index_bits: int
    pointer_size: int

    @cached_property
    def descriptor(self) -> Struct:
        pointer = {4: "I", 8: "Q"}[self.pointer_size]
        index = {8: "b", 16: "h", 32: "i", 64: "q"}[self.index_bits]
        return Struct(f"<2{pointer}{1 + 2 * len(self.sizes)}{index}")

    @property
    def size(self) -> int:
        return self.descriptor.size

    @property
    def shape(self) -> tuple[int | None, ...]:
        return self.sizes + self.lanes

    @property
    def item_size(self) -> int:
        return math.prod(self.lanes) * self.element.size

    def for_array(self, axes: int) -> Memref:
        """The memref that an array with that many axes is passed as."""
        return self

    def store(self, value: Any) -> Array:
        stored = _store(value, self.element, self.shape)
        sizes = stored.shape[: len(self.sizes)]
        self.check_reach(sizes, self.fresh_strides(sizes))
        return stored

    def fresh_strides(self, sizes: Sequence[int]) -> tuple[int, ...]:
        """Strides, in items, that fit the layout: each dynamic one clears all the others."""
        declared = self.strides or (None,) * len(sizes)
        pairs = list(zip(sizes, declared, strict=True))
        free = 1 + sum(abs(stride or 0) * max(size - 1, 0) for size, stride in pairs)
        strides = []
        for size, stride in reversed(pairs):
            strides.append(free if stride is None else stride)
            free *= size if stride is None else 1
        return tuple(reversed(strides))

    def byte_strides(self, strides: Sequence[int]) -> tuple[int, ...]:
        lanes = (math.prod(self.lanes[axis + 1 :]) for axis in range(len(self.lanes)))
        outer = (stride * self.item_size for stride in strides)
        return (*outer, *(stride * self.element.size for stride in lanes))

    def check_reach(self, sizes: Sequence[int], strides: Sequence[int]) -> None:
        steps = zip(sizes, strides, strict=True)
        reach = sum(abs(stride) * max(size - 1, 0) for size, stride in steps)
        farthest = max((reach + (self.offset or 0), *sizes, *map(abs, strides)))
        if farthest >> self.index_bits - 1:
            raise ValueError(f"it is too large for an index of {self.index_bits} bits")

    def encode(self, first: int, sizes: Sequence[int], strides: Sequence[int]) -> bytes:
        offset = self.offset or 0
        base = (first - offset * self.item_size) % (1 << 8 * self.pointer_size)
        return self.descriptor.pack(base, base, offset, *sizes, *strides)

    def decode(self, data: bytes) -> View:
        allocated, aligned, offset, *rest = self.descriptor.unpack(data)
        sizes, strides = rest[: len(self.sizes)], rest[len(self.sizes) :]
        first = (aligned + offset * self.item_size) % (1 << 8 * self.pointer_size)
        return View(allocated, first, (*sizes, *self.lanes), self.byte_strides(strides))


@attrs.frozen(slots=False)
class Unranked(Memref):
    """Its slot has room for a descriptor of any rank, and ends in that rank."""

    @cached_property
    def rank(self) -> Struct:
        """It is an `index`, as a descriptor's last field is."""
        return Struct(f"<{self.descriptor.format[-1]}")

    @cached_property
    def size(self) -> int:
        return self._ranked(MOST_DIMENSIONS).size + self.rank.size

    def _ranked(self, rank: int) -> Memref:
        unknown = (None,) * rank
        fields = attrs.asdict(self, recurse=False)
        fields.update(sizes=unknown, strides=unknown)
        return Memref(**fields)

    def for_array(self, axes: int) -> Memref:
        return self._ranked(max(axes - len(self.lanes), 0))

    def store(self, value: Any) -> Array:
        if isinstance(value, np.ndarray):
            return self.for_array(value.ndim).store(value)
        depth = np.array(value, dtype=object).ndim
        return self.for_array(depth - isinstance(self.element, Complex)).store(value)

    def encode(self, first: int, sizes: Sequence[int], strides: Sequence[int]) -> bytes:
        descriptor = self._ranked(len(sizes)).encode(first, sizes, strides)
        return descriptor.ljust(self.size - self.rank.size) + self.rank.pack(len(sizes))

    def decode(self, data: bytes) -> View:
        (rank,) = self.rank.unpack(data[-self.rank.size :])
        if not 0 <= rank <= MOST_DIMENSIONS - len(self.lanes):
            raise error(f"a {self.name} of rank {rank} cannot be an array")
        ranked = self._ranked(rank)
        return ranked.decode(data[: ranked.size])


def byte_range(
    shape: Sequence[int], strides: Sequence[int], item_size: int
) -> tuple[int, int]:
    """The bytes that an array covers, counted from its first element."""
    if 0 in shape:
        return 0, 0
    ends = [stride * (size - 1) for size, stride in zip(shape, strides, strict=True)]
    below, above = (end for end in ends if end < 0), (end for end in ends if end > 0)
    return sum(below), sum(above) + item_size


def check_shape(actual: Sequence[int], expected: Sequence[int | None]) -> None:
    if len(actual) != len(expected):
        raise ValueError(f"it has rank {len(actual)}, not {len(expected)}")
    if any(want not in (None, got) for got, want in zip(actual, expected, strict=True)):
        raise ValueError(f"it has the shape {_spell(actual)}, not {_spell(expected)}")


def _spell(shape: Sequence[int | None]) -> str:
    return f"[{', '.join('?' if size is None else str(size) for size in shape)}]"


def _store(value: Any, element: Scalar, shape: tuple[int | None, ...]) -> Array:
    if isinstance(element, Complex) and not isinstance(value, np.ndarray):
        parts = _store(value, element.part, (*shape, 2))
        return parts.view(element.storage[0])[..., 0]
    values = value if isinstance(value, np.ndarray) else _from_lists(value, shape)
    check_shape(values.shape, shape)
    return element.store(values)


def _from_lists(value: Any, shape: tuple[int | None, ...]) -> Array:
    """An array of Python objects, so that NumPy neither rounds nor converts any."""
    values = np.array(value, dtype=object)
    if any(isinstance(item, list | tuple | np.ndarray) for item in values.ravel()):
        raise ValueError("its rows differ in length")
    if values.ndim == 0 and shape:
        raise TypeError("it must be a list")
    if values.size == 0:
        # An empty list cannot show the sizes within it.
        return values.reshape(*values.shape, *(n or 0 for n in shape[values.ndim :]))
    return values

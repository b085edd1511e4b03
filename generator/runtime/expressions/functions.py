"""The prelude's functions on numbers, lists and text."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate, pairwise
from typing import Any, TypeVar

from xdsl.dialects.builtin import DYNAMIC_INDEX
from xdsl.ir import Attribute, Operation, SSAValue

from odsgen.generator.runtime.support.environment import SPELLING
from odsgen.generator.runtime.support.language import AnyCase, function

_T = TypeVar("_T")
_Number = TypeVar("_Number", int, float)

_LONGEST = 1 << 20


class Choices:
    """What `1..8`, `64 | 128` and `1..4 | 8` stand for."""

    def __init__(self, *ranges: tuple[Any, Any]) -> None:
        self.ranges = ranges

    def __contains__(self, value: Any) -> bool:
        return any(
            value == low if low is high else low <= value <= high
            for low, high in self.ranges
        )

    def __iter__(self) -> Iterator[Any]:
        for low, high in self.ranges:
            if low is high:
                yield low
            elif high - low > _LONGEST:
                raise ValueError(f"{self} is too long to go through")
            else:
                yield from range(low, high + 1)

    def __bool__(self) -> bool:
        return any(low is high or low <= high for low, high in self.ranges)

    def __str__(self) -> str:
        return " | ".join(
            text(low) if low is high else f"{low}..{high}" for low, high in self.ranges
        )


def between(low: float, high: float) -> Choices:
    return Choices((low, high))


def either(*parts: Any) -> Choices:
    spans = [p.ranges if isinstance(p, Choices) else [(p, p)] for p in parts]
    return Choices(*(span for part in spans for span in part))


@function(example="contains(1..4 | 8, 8)")
def contains(items: Any, item: Any) -> bool:
    """Whether a list, a range, a set, a string or a map has the item."""
    return item in items


def divide(left: Any, right: Any) -> Any:
    if right == 0:
        raise ZeroDivisionError("division by zero")
    if isinstance(left, int) and isinstance(right, int):
        return left // right
    return left / right


# An op may be called `min` or `max`, so generated code has these names for them.
least: Callable[..., Any] = min
most: Callable[..., Any] = max


@function("abs")
def magnitude(value: _Number) -> _Number:
    """The absolute value."""
    return abs(value)


@function("float")
def to_float(value: float) -> float:
    """The number as a float."""
    return float(value)


@function(example="floor(2.5) == 2")
def floor(value: float) -> int:
    """The number rounded down."""
    return math.floor(value)


@function()
def is_nan(value: float) -> bool:
    """Whether it is a NaN."""
    return math.isnan(value)


@function(example="trunc_div(-7, 2) == -3")
def trunc_div(left: int, right: int) -> int:
    """The quotient, rounded towards zero."""
    return abs(left) // abs(right) * (-1 if (left < 0) != (right < 0) else 1)


@function()
def trunc_rem(left: int, right: int) -> int:
    """The remainder of `trunc_div`."""
    return int(left) - int(right) * trunc_div(left, right)


@function()
def ceil_div(left: int, right: int) -> int:
    """The quotient, rounded up."""
    return -(-int(left) // right)


@function()
def shl(value: int, places: int) -> int:
    """A shift to the left. Integers are unbounded."""
    if places > _LONGEST:
        raise OverflowError(f"cannot shift by {places}")
    return value << places


@function(example="shr(-8, 1) == -4")
def shr(value: int, places: int) -> int:
    """An arithmetic shift to the right."""
    return value >> places


@function("pow", example="pow(2, 3) == 8")
def power(base: _Number, exponent: _Number) -> _Number:
    """The power, which is an integer if both are."""
    if not isinstance(base, int) or not isinstance(exponent, int):
        return math.pow(base, exponent)
    if exponent < 0 or exponent * base.bit_length() > _LONGEST:
        raise OverflowError(f"cannot raise {base} to the power {exponent}")
    return int(base**exponent)


@function()
def log2(value: int) -> int:
    """The logarithm to base 2, rounded down."""
    if value <= 0:
        raise ValueError(f"{value} has no logarithm")
    return value.bit_length() - 1


@function()
def popcount(value: int) -> int:
    """How many bits are set."""
    if value < 0:
        raise ValueError("read a constant with `unsigned` to count its bits")
    return value.bit_count()


@function()
def bit_and(left: int, right: int) -> int:
    """The bitwise and."""
    return int(left) & int(right)


@function()
def bit_or(left: int, right: int) -> int:
    """The bitwise or."""
    return int(left) | int(right)


@function()
def bit_xor(left: int, right: int) -> int:
    """The bitwise exclusive or."""
    return int(left) ^ int(right)


def let(value: Any, body: Callable[[Any], Any]) -> Any:
    return body(value)


@function()
def ordinal(case: AnyCase) -> int:
    """The number of an enum's case."""
    return int(case.value)


@function("has")
def has_flags(flags: AnyCase, wanted: AnyCase) -> bool:
    """Whether all the wanted flags are set."""
    return flags is not None and wanted in flags


@function()
def present(value: Any) -> bool:
    """Whether an optional part is there, a list of values has items, or a region has a block."""
    return value is not None


@function("all")
def all_true(items: Iterable[bool]) -> bool:
    """Whether every item is true."""
    return all(items)


@function("any")
def any_true(items: Iterable[bool]) -> bool:
    """Whether some item is true."""
    return any(items)


@function("sum", example="sum(for n in 1..3: n * n) == 14")
def total(items: Iterable[_Number]) -> _Number:
    """The sum of the items."""
    return sum(items)


@function()
def product(items: Iterable[_Number]) -> _Number:
    """The product of the items."""
    return math.prod(items)


@function("range", example="range(2) == [0, 1]")
def indices(number: int) -> tuple[int, ...]:
    """The integers from 0 to `number - 1`."""
    return tuple(between(0, number - 1))


@function("reversed")
def backwards(items: Sequence[_T]) -> tuple[_T, ...]:
    """The items from last to first."""
    return tuple(reversed(items))


def as_list(items: Any) -> tuple[Any, ...]:
    """Of a list, a range or an optional value."""
    if isinstance(items, tuple | list | Choices):
        return tuple(items)
    return () if items is None else (items,)


@function()
def index_of(items: Sequence[Any], item: Any) -> int:
    """The position of the first item that equals it."""
    return list(items).index(item)


@function("len", example="len([4, 4]) == 2")
def length(items: Any) -> int:
    """The length of a list or a string. An optional part has one item or none."""
    if isinstance(items, tuple | list | str | dict):
        return len(items)
    return 0 if items is None else 1


@function()
def count(items: Sequence[Any], item: Any) -> int:
    """How many items equal it."""
    return sum(other == item for other in items)


@function(example="take([1, 2, 3], -1) == [1, 2]")
def take(items: Sequence[_T], number: int) -> tuple[_T, ...]:
    """The first `number` items, or all but the last `-number`."""
    return tuple(items[:number])


@function()
def drop(items: Sequence[_T], number: int) -> tuple[_T, ...]:
    """All but the first `number` items, or the last `-number`."""
    return tuple(items[number:])


@function(example="chunks([1, 2, 3], [2, 0, 1]) == [[1, 2], [], [3]]")
def chunks(items: Sequence[Any], sizes: Sequence[int]) -> tuple[tuple[Any, ...], ...]:
    """The items, divided into lists of those lengths."""
    if sum(sizes) != len(items) or min(sizes, default=0) < 0:
        raise ValueError(f"{list(sizes)} cannot divide {len(items)} items")
    ends = accumulate(sizes, initial=0)
    return tuple(tuple(items[start:end]) for start, end in pairwise(ends))


@function(example="repeat(7, 2) == [7, 7]")
def repeat(item: _T, times: int) -> tuple[_T, ...]:
    """A list of that many copies."""
    if times > _LONGEST:
        raise OverflowError(f"cannot repeat anything {times} times")
    return (item,) * times


@function("types")
def types_of(values: Any) -> tuple[Attribute, ...]:
    """The types of the values."""
    return tuple(value.type for value in as_list(values))


@function()
def starts_with(text: str, start: str) -> bool:
    """Whether the string has that prefix."""
    return text.startswith(start)


@function(example='join([i8, i16]) == "i8, i16"')
def join(items: Iterable[Any], separator: str = ", ") -> str:
    """The items as text, by default with commas between."""
    return separator.join(map(text, items))


def text(*parts: Any) -> str:
    """How values read in a message."""
    return "".join(map(_show, parts))


def _show(value: Any) -> str:
    if isinstance(value, str):
        return value
    if spell := SPELLING.get():
        return spell(value)
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, int):
        return "?" if value == DYNAMIC_INDEX else str(int(value))
    if isinstance(value, tuple | list):
        return f"[{join(value)}]"
    if isinstance(value, SSAValue):
        return f"%{value.name_hint}" if value.name_hint else f"a value of {value.type}"
    if isinstance(value, Operation):
        return value.name
    return "nothing" if value is None else str(value)

"""The prelude's functions on numbers, lists and text."""

from __future__ import annotations

import enum
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from xdsl.dialects.builtin import DYNAMIC_INDEX
from xdsl.ir import Attribute, Operation, SSAValue

from odsgen.generator.runtime.support.environment import SPELLING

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


def contains(items: Any, item: Any) -> bool:
    return item in items


def divide(left: Any, right: Any) -> Any:
    if right == 0:
        raise ZeroDivisionError("division by zero")
    if isinstance(left, int) and isinstance(right, int):
        return left // right
    return left / right


def trunc_div(left: int, right: int) -> int:
    return abs(left) // abs(right) * (-1 if (left < 0) != (right < 0) else 1)


def trunc_rem(left: int, right: int) -> int:
    return int(left) - int(right) * trunc_div(left, right)


def ceil_div(left: int, right: int) -> int:
    return -(-int(left) // right)


def shl(value: int, places: int) -> int:
    if places > _LONGEST:
        raise OverflowError(f"cannot shift by {places}")
    return value << places


def shr(value: int, places: int) -> int:
    return value >> places


def power(base: Any, exponent: Any) -> Any:
    if not isinstance(base, int) or not isinstance(exponent, int):
        return math.pow(base, exponent)
    if exponent < 0 or exponent * base.bit_length() > _LONGEST:
        raise OverflowError(f"cannot raise {base} to the power {exponent}")
    return base**exponent


def log2(value: int) -> int:
    if value <= 0:
        raise ValueError(f"{value} has no logarithm")
    return value.bit_length() - 1


def popcount(value: int) -> int:
    if value < 0:
        raise ValueError("read a constant with `unsigned` to count its bits")
    return value.bit_count()


def bit_and(left: int, right: int) -> int:
    return int(left) & int(right)


def bit_or(left: int, right: int) -> int:
    return int(left) | int(right)


def bit_xor(left: int, right: int) -> int:
    return int(left) ^ int(right)


def let(value: Any, body: Callable[[Any], Any]) -> Any:
    return body(value)


def ordinal(case: enum.Enum) -> Any:
    return case.value


def has_flags(flags: Any, wanted: Any) -> bool:
    return flags is not None and wanted in flags


def present(value: Any) -> bool:
    return value is not None


def indices(number: int) -> tuple[int, ...]:
    return tuple(between(0, number - 1))


def backwards(items: Sequence[Any]) -> tuple[Any, ...]:
    return tuple(reversed(items))


def as_list(items: Any) -> tuple[Any, ...]:
    """Of a list, a range or an optional value."""
    if isinstance(items, tuple | list | Choices):
        return tuple(items)
    return () if items is None else (items,)


def index_of(items: Sequence[Any], item: Any) -> int:
    return list(items).index(item)


def length(items: Any) -> int:
    """Of a list or a string; an optional value has one item or none."""
    if isinstance(items, tuple | list | str | dict):
        return len(items)
    return 0 if items is None else 1


def count(items: Sequence[Any], item: Any) -> int:
    return sum(other == item for other in items)


def take(items: Sequence[Any], number: int) -> tuple[Any, ...]:
    """The first `number` items, or all but the last `-number`."""
    return tuple(items[:number])


def drop(items: Sequence[Any], number: int) -> tuple[Any, ...]:
    """All but the first `number` items, or the last `-number`."""
    return tuple(items[number:])


def repeat(item: Any, times: int) -> tuple[Any, ...]:
    if times > _LONGEST:
        raise OverflowError(f"cannot repeat anything {times} times")
    return (item,) * times


def types_of(values: Any) -> tuple[Attribute, ...]:
    if not isinstance(values, tuple | list):
        values = () if values is None else (values,)
    return tuple(value.type for value in values)


def starts_with(text: str, start: str) -> bool:
    return text.startswith(start)


def join(items: Iterable[Any], separator: str = ", ") -> str:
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
    if isinstance(value, enum.Enum):
        return str(value)
    return "nothing" if value is None else str(value)

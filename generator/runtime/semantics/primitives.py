"""What each primitive computes, and where it is poison or undefined. It is what LLVM says."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from enum import Flag
from fractions import Fraction
from functools import partial, reduce
from typing import Any

from xdsl.ir import Attribute

from odsgen.generator.runtime.semantics import floats
from odsgen.generator.runtime.semantics.lanes import Lane, Lanes, lane_types, spread
from odsgen.generator.runtime.semantics.terms import (
    FALSE,
    TRUE,
    Formats,
    NoMeaning,
    Term,
    any_of,
    apply,
)
from odsgen.generator.runtime.types import type_functions as types
from odsgen.generator.runtime.types.type_sets import Float

LICENCES = ("nsz", "reassoc", "arcp", "contract", "afn")
"""The flags that allow another result, where the rest make poison."""


class Trace:
    """What running some ops does, besides giving values."""

    def __init__(self) -> None:
        self.undefined = FALSE
        self.licences: dict[str, Term] = {}
        """Whether some op has that flag."""
        self.may_fold = True


class Step:
    """One use of a primitive."""

    def __init__(
        self, trace: Trace, operands: Sequence[Attribute], result: Attribute
    ) -> None:
        self.trace, self.operands, self.result = trace, operands, result
        self.poisons: list[Term] = []
        """Those of the operands' lanes, and then what else makes the lane poison."""

    @property
    def width(self) -> int:
        return types.bits(types.elem(self.result))

    def formats(self, mode: object = None) -> Formats:
        operand, result = map(types.elem, (self.operands[0], self.result))
        return Formats(operand, result, str(mode or floats.NEAREST))

    def poison_if(self, promise: Term, broken: Callable[[], Term]) -> None:
        if promise.value != 0:
            self.poisons.append(promise & broken())


def has(flags: Any, name: str) -> Term:
    """In a proof, flags are a mapping to terms."""
    if isinstance(flags, Flag):
        return TRUE if flags.value and type(flags)[name] in flags else FALSE
    return FALSE if flags is None else flags[name]


# Integers


def _wrapping(name: str, step: Step, a: Term, b: Term, flags: Any) -> Term:
    step.poison_if(has(flags, "nsw"), lambda: a.apply(f"s{name}o", b))
    step.poison_if(has(flags, "nuw"), lambda: a.apply(f"u{name}o", b))
    return a.apply(name, b)


def _shift(name: str, step: Step, a: Term, b: Term) -> Term:
    step.poisons.append(Term(a.width, a.width - 1).apply("ult", b))
    return a.apply(name, b)


def _shift_left(step: Step, a: Term, b: Term, flags: Any) -> Term:
    found = _shift("shl", step, a, b)
    step.poison_if(has(flags, "nsw"), lambda: ~found.apply("ashr", b).equals(a))
    step.poison_if(has(flags, "nuw"), lambda: ~found.apply("lshr", b).equals(a))
    return found


def _shift_right(name: str, step: Step, a: Term, b: Term, is_exact: bool) -> Term:
    found = _shift(name, step, a, b)
    step.poison_if(Term(1, is_exact), lambda: ~found.apply("shl", b).equals(a))
    return found


def _divide(name: str, step: Step, a: Term, b: Term, is_exact: bool = False) -> Term:
    a_is_poison, b_is_poison = step.poisons
    step.trace.undefined |= b.equals(0) | b_is_poison
    if name[0] == "s":
        may_be_least = a.equals(1 << a.width - 1) | a_is_poison
        step.trace.undefined |= b.equals(-1) & may_be_least
    step.poison_if(Term(1, is_exact), lambda: ~a.apply(f"{name[0]}rem", b).equals(0))
    return a.apply(name, b)


def _truncate(step: Step, a: Term, flags: Any) -> Term:
    found = a.resized(step.width)
    step.poison_if(has(flags, "nsw"), lambda: ~found.resized(a.width, True).equals(a))
    step.poison_if(has(flags, "nuw"), lambda: ~found.resized(a.width).equals(a))
    return found


def _compare(step: Step, a: Term, b: Term, predicate: object) -> Term:
    name = str(predicate)
    if name in ("eq", "ne"):
        return a.equals(b) if name == "eq" else ~a.equals(b)
    a, b = (a, b) if name[1:] in ("lt", "ge") else (b, a)
    is_less = a.apply(f"{name[0]}lt", b)
    return is_less if name[2] == "t" else ~is_less


def count_ones(a: Term) -> Term:
    bits = (a.part(at, 1).resized(a.width.bit_length()) for at in range(a.width))
    return reduce(Term.__add__, bits).resized(a.width)


def _select(step: Step, test: Term, a: Term, b: Term) -> Term:
    step.poisons[1:] = [test.choose(*step.poisons[1:])]
    return test.choose(a, b)


# Floats


def compare_floats(name: str, type: Any, a: Term, b: Term | floats.Exact) -> Term:
    b = b if isinstance(b, Term) else Term(a.width, floats.encode(b, type))
    return apply(name, 1, a, b, detail=Formats(type))


def _compare_floats(step: Step, a: Term, b: Term, predicate: object) -> Term:
    name = str(predicate).lstrip("_")
    less, equal = (
        partial(compare_floats, test, step.formats().operand)
        for test in ("fless", "fequal")
    )
    if name in ("true", "false"):
        return Term(1, name == "true")
    is_unordered = ~(equal(a, a) & equal(b, b))
    if name in ("ord", "uno"):
        return is_unordered if name == "uno" else ~is_unordered
    outcomes = [
        is_unordered if name[0] == "u" else FALSE,
        less(a, b) if name[1:] in ("lt", "le", "ne") else FALSE,
        less(b, a) if name[1:] in ("gt", "ge", "ne") else FALSE,
        equal(a, b) if name[1:] in ("eq", "le", "ge") else FALSE,
    ]
    return any_of(outcomes)


def _rounded(name: str, step: Step, *arguments: Any) -> Term:
    """After the operands there may be a rounding mode."""
    count = len(step.operands)
    formats = step.formats(*arguments[count:])
    return apply(name, step.width, *arguments[:count], detail=formats)


def _to_integer(name: str, step: Step, a: Term) -> Term:
    type = step.formats().operand
    less = partial(compare_floats, "fless", type)
    whole = apply("whole", a.width, a, detail=Formats(type, type, "toward_zero"))
    low = -(1 << step.width - 1) if name == "to_signed" else 0
    is_inside = less(whole, Fraction(low + (1 << step.width)))
    is_too_low = less(whole, Fraction(low)) | _is(type, a, -math.inf)
    step.poisons.append(~is_inside | is_too_low)
    return _rounded(name, step, a)


def _is(type: Attribute, a: Term, number: float) -> Term:
    try:
        return compare_floats("fsame", type, a, number)
    except ValueError:  # The type has no such value.
        return FALSE


def _fastmath(step: Step, *arguments: Any) -> Term:
    """The first operand, as the result of an op that has the others, and these flags."""
    *values, flags = arguments
    for name in LICENCES:
        step.trace.licences[name] = step.trace.licences.get(name, FALSE) | has(
            flags, name
        )
    for type, a in zip(map(types.elem, step.operands), values, strict=True):
        if type in Float:
            step.poison_if(has(flags, "nnan"), partial(_is, type, a, math.nan))
            step.poison_if(has(flags, "ninf"), partial(_is, type, a, math.inf))
            step.poison_if(has(flags, "ninf"), partial(_is, type, a, -math.inf))
    found: Term = values[0]
    return found


_LANEWISE: dict[str, Callable[..., Term]] = {
    **{name: partial(_wrapping, name) for name in ("add", "sub", "mul")},
    **{name: partial(_divide, name) for name in ("udiv", "sdiv", "urem", "srem")},
    **{name: partial(_shift_right, name) for name in ("lshr", "ashr")},
    **{name: partial(_to_integer, name) for name in ("to_signed", "to_unsigned")},
    **{
        name: partial(_rounded, name)
        for name in (*floats.ARITHMETIC, "whole", "from_signed", "from_unsigned")
    },
    "shl": _shift_left,
    "and": lambda step, a, b: a & b,
    "or": lambda step, a, b: a | b,
    "xor": lambda step, a, b: a ^ b,
    "sext": lambda step, a: a.resized(step.width, is_signed=True),
    "zext": lambda step, a: a.resized(step.width),
    "trunc": _truncate,
    "popcount": lambda step, a: count_ones(a),
    "compare": _compare,
    "select": _select,
    "fcompare": _compare_floats,
    "fastmath": _fastmath,
    "approximate": lambda step, *rest: _rounded(f"~{rest[-1]}", step, *rest[:-1]),
}


# Across lanes


def _poison(type: Attribute) -> Lanes:
    return [Lane(Term(types.bits(lane), 0), TRUE) for lane in lane_types(type)]


def _pick(step: Step, values: Sequence[Lanes], picks: Sequence[int]) -> Lanes:
    """The lanes of all the operands are numbered through, and -1 gives poison."""
    lanes = [lane for each in map(spread, values, step.operands) for lane in each]
    unset = _poison(step.result) if -1 in picks else []
    return [unset[at] if n == -1 else lanes[n] for at, n in enumerate(picks)]


def _choose(step: Step, values: Sequence[Lanes]) -> Lanes:
    """The first operand says which of the others, or gives poison if it is too great."""
    ((index, is_poison),), found = values[0], _poison(step.result)
    for number, option in enumerate(values[1 : 1 + (1 << index.width)]):
        is_it = index.equals(number) & ~is_poison
        found = [
            Lane(*map(is_it.choose, new, old))
            for new, old in zip(spread(option, step.result), found, strict=True)
        ]
    return found


def _regroup(step: Step, values: Sequence[Lanes]) -> Lanes:
    """The first lane is the lowest bits."""
    old = values[0][0].bits.width
    if old == step.width:
        return values[0]
    size = math.gcd(old, step.width)
    pieces = [
        Lane(lane.bits.part(low, size), lane.poison)
        for lane in spread(values[0], step.operands[0])
        for low in range(0, old, size)
    ]
    count = step.width // size
    groups = (pieces[at : at + count] for at in range(0, len(pieces), count))
    return [reduce(_joined, group) for group in groups]


def _joined(low: Lane, high: Lane) -> Lane:
    bits = apply("concat", low.bits.width + high.bits.width, high.bits, low.bits)
    return Lane(bits, low.poison | high.poison)


def _unfolded(step: Step, values: Sequence[Lanes]) -> Lanes:
    step.trace.may_fold = False
    return values[0]


_WHOLE: dict[str, Callable[..., Lanes]] = {
    "poison": lambda step, values: _poison(step.result),
    "splat": lambda step, values: values[0],
    "unfolded": _unfolded,
    "pick": _pick,
    "choose": _choose,
    "regroup": _regroup,
}


def run(
    name: str, step: Step, values: Sequence[Lanes], options: Sequence[Any]
) -> Lanes:
    if name in _WHOLE:
        return _WHOLE[name](step, values, *options)
    if name not in _LANEWISE:
        raise NoMeaning(f"there is no primitive `{name}`")
    found = []
    count = max(map(len, values)) if all(values) else 0
    for at in range(count):
        lanes = [value[at % len(value)] for value in values]
        step.poisons = [lane.poison for lane in lanes]
        bits = _LANEWISE[name](step, *(lane.bits for lane in lanes), *options)
        found.append(Lane(bits, any_of(step.poisons)))
    return found

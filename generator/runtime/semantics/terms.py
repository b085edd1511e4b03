"""Terms on bit-vectors, with SMT-LIB's operators. A truth value has one bit, and a float is its bits."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import partialmethod, reduce
from itertools import count
from typing import Any, NamedTuple

from odsgen.generator.runtime.semantics import floats


class NoMeaning(Exception):
    """Says what cannot be evaluated, and why."""


class Formats(NamedTuple):
    """The detail of an operator on floats. A type is None where that side is an integer."""

    operand: Any
    result: Any = None
    mode: str = floats.NEAREST


class Term:
    """A number, or else an operator on operands. Equal ones of those are one object."""

    __slots__ = ("detail", "key", "operands", "operator", "value", "width")

    operator: str
    operands: tuple[Term, ...]
    detail: Any

    def __init__(self, width: int, value: int | None) -> None:
        self.width = width
        self.value: Any = value if value is None else value & (1 << width) - 1
        """Unsigned, or None if it is no number."""
        self.key = (width, self.value)

    @property
    def signed(self) -> int:
        return int(self.value - (self.value >> self.width - 1 << self.width))

    def apply(self, operator: str, other: Term | int) -> Term:
        other = Term(self.width, other) if isinstance(other, int) else other
        return apply(operator, 1 if operator in _TESTS else self.width, self, other)

    __add__ = partialmethod(apply, "add")
    __sub__ = partialmethod(apply, "sub")
    __mul__ = partialmethod(apply, "mul")
    __and__ = partialmethod(apply, "and")
    __or__ = partialmethod(apply, "or")
    __xor__ = partialmethod(apply, "xor")
    equals = partialmethod(apply, "eq")

    def __invert__(self) -> Term:
        return self.apply("xor", -1)

    def choose(self, then: Term, otherwise: Term) -> Term:
        if self.value is not None or then.key == otherwise.key:
            return then if self.value else otherwise
        return apply("ite", then.width, self, then, otherwise)

    def part(self, low: int, width: int) -> Term:
        if width == self.width:
            return self
        return apply("extract", width, self, detail=low)

    def resized(self, width: int, is_signed: bool = False) -> Term:
        if width <= self.width:
            return self.part(0, width)
        return apply("sext" if is_signed else "zext", width, self)


TRUE, FALSE = Term(1, 1), Term(1, 0)

KNOWN: dict[tuple[Any, ...], Term] = {}
"""The terms that are no numbers. To clear it only loses sharing."""
_SERIALS = count()


def _quotient(a: Term, b: Term) -> int:
    size = abs(a.signed) // abs(b.signed) if b.value else -1
    return -size if (a.signed < 0) != (b.signed < 0) else size


def _wraps(number: int, width: int) -> bool:
    return not -(1 << width - 1) <= number < 1 << width - 1


_TESTS: dict[str, Callable[..., int]] = {
    "eq": lambda a, b: a.value == b.value,
    "ult": lambda a, b: a.value < b.value,
    "slt": lambda a, b: a.signed < b.signed,
    "uaddo": lambda a, b: (a.value + b.value) >> a.width != 0,
    "usubo": lambda a, b: a.value < b.value,
    "umulo": lambda a, b: (a.value * b.value) >> a.width != 0,
    "saddo": lambda a, b: _wraps(a.signed + b.signed, a.width),
    "ssubo": lambda a, b: _wraps(a.signed - b.signed, a.width),
    "smulo": lambda a, b: _wraps(a.signed * b.signed, a.width),
}
_ON_INTEGERS: dict[str, Callable[..., int]] = _TESTS | {
    "add": lambda a, b: a.value + b.value,
    "sub": lambda a, b: a.value - b.value,
    "mul": lambda a, b: a.value * b.value,
    "udiv": lambda a, b: a.value // b.value if b.value else -1,
    "urem": lambda a, b: a.value % b.value if b.value else a.value,
    "sdiv": _quotient,
    "srem": lambda a, b: a.signed - b.signed * _quotient(a, b),
    "shl": lambda a, b: a.value << min(b.value, a.width),
    "lshr": lambda a, b: a.value >> min(b.value, a.width),
    "ashr": lambda a, b: a.signed >> min(b.value, a.width),
    "and": lambda a, b: a.value & b.value,
    "or": lambda a, b: a.value | b.value,
    "xor": lambda a, b: a.value ^ b.value,
    "ite": lambda test, a, b: a.value if test.value else b.value,
    "concat": lambda high, low: high.value << low.width | low.value,
    "zext": lambda a: a.value,
    "sext": lambda a: a.signed,
}
_COMMUTATIVE = {"add", "mul", "and", "or", "xor", "eq", "fadd", "fmul", "fequal"}
_COMMUTATIVE |= {"fsame", "uaddo", "umulo", "saddo", "smulo"}


def compute(operator: str, operands: tuple[Term, ...], detail: Any) -> int:
    if function := _ON_INTEGERS.get(operator):
        return function(*operands)
    if operator == "extract":
        return int(operands[0].value >> detail)
    if operator in ("from_signed", "from_unsigned"):
        number = operands[0].signed if operator == "from_signed" else operands[0].value
        return floats.encode(Fraction(number), detail.result)
    numbers = [floats.decode(each.value, detail.operand) for each in operands]
    if operator in floats.COMPARISONS:
        return floats.COMPARISONS[operator](*numbers)
    if operator in ("to_signed", "to_unsigned"):
        return int(numbers[0]) if isinstance(numbers[0], Fraction) else 0
    if operator == "whole":
        return floats.encode(floats.whole(numbers[0], detail.mode), detail.result)
    if operator not in floats.ARITHMETIC:
        raise NoMeaning(f"`{operator}` is an approximation, with no exact result")
    exact = floats.ARITHMETIC[operator](*numbers)
    return floats.encode(exact, detail.result, detail.mode)


def apply(operator: str, width: int, *operands: Term, detail: Any = None) -> Term:
    for each in operands:
        if each.value is None:
            break
    else:
        return Term(width, compute(operator, operands, detail))
    if operator in _COMMUTATIVE:
        operands = tuple(sorted(operands, key=lambda each: each.key))
        if found := _simplified(operator, *operands):
            return found
    return node(operator, width, *operands, detail=detail)


def _simplified(operator: str, a: Term, b: Term) -> Term | None:
    """Just enough that what is never poison says so. If there is a number, it is `b`."""
    if a is b and operator in ("eq", "fsame", "and", "or"):
        return TRUE if operator in ("eq", "fsame") else a
    if b.value is not None and operator in ("and", "or") and b.signed in (0, -1):
        return b if (b.value == 0) == (operator == "and") else a
    return None


def node(operator: str, width: int, *operands: Term, detail: Any = None) -> Term:
    key = (operator, width, detail, *(each.key for each in operands))
    if (found := KNOWN.get(key)) is None:
        found = KNOWN[key] = Term(width, None)
        found.operator, found.operands, found.detail = operator, operands, detail
        found.key = (0, next(_SERIALS))
    return found


def variable(name: str, width: int) -> Term:
    return node("variable", width, detail=name)


def in_order(roots: Iterable[Term]) -> list[Term]:
    """Those below the roots that are no numbers, each after its operands."""
    found: dict[Term, None] = {}
    pending = [term for term in roots if term.value is None]
    while pending:
        operands = reversed(pending[-1].operands)
        if missing := [t for t in operands if t.value is None and t not in found]:
            pending += missing
        else:
            found[pending.pop()] = None
    return list(found)


def substitute(ordered: Iterable[Term], values: dict[Term, Term]) -> None:
    """Adds the number of each term to `values`, which has those of the variables."""
    for term in ordered:
        if term not in values:
            operands = tuple(values.get(each, each) for each in term.operands)
            values[term] = Term(
                term.width, compute(term.operator, operands, term.detail)
            )


def any_of(conditions: Iterable[Term]) -> Term:
    found = [each for each in conditions if each.value != 0]
    return reduce(lambda a, b: a | b, found) if found else FALSE


def all_of(conditions: Iterable[Term]) -> Term:
    return reduce(Term.__and__, conditions, TRUE)

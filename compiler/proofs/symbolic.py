"""Numbers and flags that stand for any, and behave in a rule's code as the real ones do."""

from __future__ import annotations

import math
from enum import Flag
from functools import partialmethod
from typing import Any

from xdsl.dialects.builtin import f64
from xdsl.ir import Data

from odsgen.compiler.proofs.paths import PATH, Abandoned
from odsgen.generator.runtime.attributes import dense
from odsgen.generator.runtime.attributes.float_bits import float_to_bits
from odsgen.generator.runtime.expressions.constants import Bits
from odsgen.generator.runtime.semantics import terms
from odsgen.generator.runtime.semantics.primitives import compare_floats, count_ones
from odsgen.generator.runtime.semantics.terms import Formats, Term
from odsgen.generator.runtime.types import type_functions as types
from odsgen.generator.runtime.types.type_sets import Float, Unsigned

_LONGEST_SHIFT = 128
_RING = ("add", "sub", "mul", "and", "or", "xor")


def _decide(condition: Term) -> bool:
    return PATH.get().decide(condition)


class Symbol:
    """A comparison gives a plain `bool`, and has the code run again for the other."""

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __gt__(self: Any, other: Any) -> bool:
        return bool(self._is_less(other, self))

    def __lt__(self: Any, other: Any) -> bool:
        return bool(self._is_less(self, other))

    def __le__(self, other: Any) -> bool:
        return bool(self < other or self == other)

    def __ge__(self, other: Any) -> bool:
        return bool(self > other or self == other)

    def __bool__(self: Any) -> bool:
        return bool(self != 0)


def _term(number: Any) -> Term:
    """Signed, and wide enough."""
    if isinstance(number, Integer):
        return number.term
    return Term(number.bit_length() + 1, +number)


def _alike(a: Any, b: Any, spare: int = 0) -> tuple[Term, Term]:
    first, second = _term(a), _term(b)
    width = max(first.width, second.width) + spare
    return wrapped(first, width), wrapped(second, width)


def wrapped(term: Term, width: int) -> Term:
    """At another width. Exact arithmetic that is cut short is done at that width at once."""
    if term.value is not None or width == term.width:
        return term.resized(width, is_signed=True)
    if term.operator == "zext":
        return term.operands[0].resized(width)
    if term.operator == "sext":
        return wrapped(term.operands[0], width)
    if term.operator in _RING and width < term.width:
        first, second = (wrapped(each, width) for each in term.operands)
        return first.apply(term.operator, second)
    return term.resized(width, is_signed=True)


def _is_natural(term: Term) -> bool:
    return term.operator == "zext" if term.value is None else term.signed >= 0


class Integer(Symbol):
    """Of any size, as Python's. With a `width`, it is a constant's `Bits`."""

    def __init__(self, term: Term, width: int | None = None) -> None:
        self.term, self.width = term, width

    def read(self, is_signed: bool, bits: int | None = None) -> Integer:
        """What `signed` and `unsigned` give."""
        if (bits := bits or self.width) is None:
            if not is_signed and self < 0:
                raise ValueError("it has no width to be read as unsigned in")
            return self
        term = wrapped(self.term, +bits)
        return Integer(term if is_signed else term.resized(bits + 1))

    def _exact(self, name: str, is_flipped: bool, other: Any) -> Any:
        if not isinstance(other, int | Integer):
            pair = [Real.of(self), Real.of(other)]
            return Real._arithmetic(pair[0], f"f{name}", is_flipped, pair[1])
        spare = min(self.term.width, _term(other).width) if name == "mul" else 1
        a, b = _alike(self, other, spare)[:: -1 if is_flipped else 1]
        width = max(self.width or 0, getattr(other, "width", None) or 0)
        return Integer(a.apply(name, b), width or None)

    __add__ = __radd__ = partialmethod(_exact, "add", False)
    __mul__ = __rmul__ = partialmethod(_exact, "mul", False)
    __sub__ = partialmethod(_exact, "sub", False)
    __rsub__ = partialmethod(_exact, "sub", True)

    def __neg__(self) -> Any:
        return self._exact("sub", True, 0)

    def __abs__(self) -> Integer:
        return Integer((-self if self < 0 else self).term)

    def _floored(self, is_rest: bool, is_flipped: bool, other: Any) -> Any:
        a, b = (other, self) if is_flipped else (self, other)
        quotient, rest = truncated(a, b)
        if not (_is_natural(_term(a)) and _is_natural(_term(b))):
            if rest != 0 and (rest < 0) != (b < 0):
                quotient, rest = quotient - 1, rest + b
        return Integer((rest if is_rest else quotient).term)

    __floordiv__ = partialmethod(_floored, False, False)
    __rfloordiv__ = partialmethod(_floored, False, True)
    __mod__ = partialmethod(_floored, True, False)
    __rmod__ = partialmethod(_floored, True, True)

    def _shifted(self, name: str, is_flipped: bool, other: Any) -> Integer:
        value, places = (other, self) if is_flipped else (self, other)
        if places < 0:
            raise ValueError("negative shift count")
        room = _term(value).width if name == "ashr" else _LONGEST_SHIFT
        if places > room:
            if name == "shl":
                PATH.get().miss(f"it may shift by more than {_LONGEST_SHIFT} bits")
                raise Abandoned
            places = room
        spare = 0 if name == "ashr" else places if isinstance(places, int) else room
        width = max(_term(value).width + spare, room.bit_length() + 1)
        return Integer(
            wrapped(_term(value), width).apply(name, wrapped(_term(places), width))
        )

    __lshift__ = partialmethod(_shifted, "shl", False)
    __rlshift__ = partialmethod(_shifted, "shl", True)
    __rshift__ = partialmethod(_shifted, "ashr", False)
    __rrshift__ = partialmethod(_shifted, "ashr", True)

    def bit_count(self) -> Integer:
        return Integer(count_ones(abs(self).term.resized(self.term.width + 2)))

    def bit_length(self) -> Integer:
        size, width = abs(self).term, self.term.width.bit_length() + 2
        found = Term(width, 0)
        for at in range(size.width):
            found = size.part(at, 1).choose(Term(width, at + 1), found)
        return Integer(found)

    @staticmethod
    def _is_less(a: Any, b: Any) -> bool:
        if not all(isinstance(each, int | Integer) for each in (a, b)):
            return Real._is_less(a, b)
        first, second = _alike(a, b)
        if second.value == 0 and _is_natural(first):
            return False
        return _decide(first.apply("slt", second))

    def __eq__(self, other: Any) -> bool:
        if not isinstance(other, int | Integer):
            return isinstance(other, float | Real) and Real.of(self) == other
        own, theirs = self.width, getattr(other, "width", None)
        if own is None and theirs and isinstance(other, Integer):
            return other == self
        first, second = _alike(self, other)
        if own and (own == theirs or -(1 << own - 1) <= other < 1 << own):
            first, second = wrapped(first, own), wrapped(second, own)
        return _decide(first.equals(second))

    def __index__(self) -> int:
        return PATH.get().fix(self.term)

    __int__ = __hash__ = __index__

    def __str__(self) -> str:
        return "a constant" if not PATH.get().in_rule else str(int(self))


def bitwise(name: str, a: Any, b: Any) -> Integer:
    first, second = _alike(a, b)
    return Integer(first.apply(name, second))


def truncated(a: Any, b: Any) -> tuple[Any, Any]:
    """The quotient towards zero and the remainder, at the width of the ops that they mimic."""
    first, second = _alike(a, b)
    if _decide(second.equals(0)):
        raise ZeroDivisionError("division by zero")
    width = first.width
    if width > 1 and _is_natural(first) and _is_natural(second):
        first, second = wrapped(first, width - 1), wrapped(second, width - 1)
        found = [first.apply(name, second).resized(width) for name in ("udiv", "urem")]
    else:
        if _decide(first.equals(1 << width - 1) & second.equals(-1)):
            first, second = _alike(a, b, 1)
        found = [first.apply(name, second) for name in ("sdiv", "srem")]
    return Integer(found[0]), Integer(found[1])


class Real(Symbol):
    """Python's float. It keeps the bits and the type that it came from."""

    def __init__(self, term: Term, type: Any = f64) -> None:
        self.term, self.type = term, type

    @staticmethod
    def of(number: Any) -> Real:
        if isinstance(number, Integer):
            formats = Formats(None, f64)
            return Real(terms.apply("from_signed", 64, number.term, detail=formats))
        return (
            number
            if isinstance(number, Real)
            else Real(Term(64, float_to_bits(float(number), f64)))
        )

    def at(self, type: Any) -> Term:
        if type == self.type:
            return self.term
        formats = Formats(self.type, type)
        return terms.apply("convert", type.bitwidth, self.term, detail=formats)

    def _arithmetic(self, name: str, is_flipped: bool, other: Any) -> Real:
        a, b = (
            Real.of(each).at(f64)
            for each in ((other, self) if is_flipped else (self, other))
        )
        return Real(terms.apply(name, 64, a, b, detail=Formats(f64, f64)))

    __add__ = __radd__ = partialmethod(_arithmetic, "fadd", False)
    __mul__ = __rmul__ = partialmethod(_arithmetic, "fmul", False)
    __sub__ = partialmethod(_arithmetic, "fsub", False)
    __rsub__ = partialmethod(_arithmetic, "fsub", True)
    __truediv__ = partialmethod(_arithmetic, "fdiv", False)

    def __neg__(self) -> Real:
        return Real(self.at(f64) ^ 1 << 63)

    def __abs__(self) -> Real:
        return Real(self.at(f64) & (1 << 63) - 1)

    @staticmethod
    def _is_less(a: Any, b: Any) -> bool:
        return _decide(
            compare_floats("fless", f64, Real.of(a).at(f64), Real.of(b).at(f64))
        )

    def __eq__(self, other: Any) -> bool:
        if not isinstance(other, int | float | Integer | Real):
            return False
        if isinstance(other, float) and other and not math.isnan(other):
            return self.is_identical(other)
        return _decide(
            compare_floats("fequal", f64, self.at(f64), Real.of(other).at(f64))
        )

    def is_identical(self, other: Any) -> bool:
        """As `==`, but the two zeros differ."""
        if isinstance(other, Symbol) or math.isnan(other):
            return self == other and _decide(
                self.at(f64).equals(Real.of(other).at(f64))
            )
        bits = float_to_bits(float(other), self.type)
        return dense.number_of(bits, self.type) == other and _decide(
            self.term.equals(bits)
        )

    def __float__(self) -> float:
        return float(dense.number_of(PATH.get().fix(self.term), self.type))

    def __hash__(self) -> int:
        return hash(float(self))


class Flags(Symbol):
    """A term for each single flag, by its name."""

    def __init__(self, cases: type[Flag], bits: dict[str, Term]) -> None:
        self.cases, self.bits = cases, bits

    def __getitem__(self, name: str) -> Term:
        return self.bits.get(name, terms.FALSE)

    def __contains__(self, wanted: Any) -> bool:
        return all(_decide(self[str(flag)]) for flag in plain(wanted))

    def __eq__(self, other: Any) -> bool:
        if isinstance(other, Flag):
            other = Flags(type(other), {str(flag): terms.TRUE for flag in other})
        if not isinstance(other, Flags):
            return False
        names = dict.fromkeys([*self.bits, *other.bits])
        return _decide(terms.all_of(self[name].equals(other[name]) for name in names))

    def fixed(self) -> Flag:
        return self.cases(sum(flag.value for flag in self.cases if flag in self))

    def __getattr__(self, name: str) -> Any:
        if name not in ("value", "name"):
            raise AttributeError(name)
        return getattr(self.fixed(), name)

    def __or__(self, other: Any) -> Flag:
        return self.fixed() | plain(other)  # type: ignore[no-any-return]

    __ror__ = __or__

    def __hash__(self) -> int:
        return hash(self.fixed())

    def __str__(self) -> str:
        return str(self.fixed()) if PATH.get().in_rule else "some flags"


def plain(value: Any) -> Any:
    """The real value, of which each is followed in turn."""
    if isinstance(value, Flags):
        return value.fixed()
    if isinstance(value, Symbol):
        return int(value) if isinstance(value, Integer) else float(value)  # type: ignore[arg-type]
    return value


def is_symbolic(value: Any) -> bool:
    if type(value) in (tuple, list):
        return any(map(is_symbolic, value))
    return isinstance(value, Symbol)


def number_of(bits: Term, type: Any) -> Any:
    """What `x.value` is for a constant with those bits."""
    if type in Float:
        return (
            Real(bits, type)
            if bits.value is None
            else dense.number_of(bits.value, type)
        )
    if bits.value is not None:
        return Bits.of(bits.value, bits.width, type in Unsigned)
    return Integer(bits.resized(bits.width + (type in Unsigned)), bits.width)


def bits_of(number: Any, type: Any) -> Term:
    """What `make_attribute` would store."""
    if type in Float:
        return Real.of(number).at(type)
    if not isinstance(type, dense.Scalar) or isinstance(number, float | Real):
        raise ValueError(f"it is not a value of {type}")
    return wrapped(_term(number), types.bits(type))


class Held(Data[Any]):
    """An attribute whose value is symbolic."""

    name = "proof.held"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Held) and bool(self.data == other.data)

    __hash__ = object.__hash__

    @classmethod
    def parse_parameter(cls, parser: Any) -> Any:
        raise NotImplementedError

    def print_parameter(self, printer: Any) -> None:
        printer.print_string("<any>")

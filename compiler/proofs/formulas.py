"""Terms, as a formula of Bitwuzla's."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from itertools import count
from typing import Any

import bitwuzla
from bitwuzla import Kind, RoundingMode
from xdsl.dialects.builtin import f32

from odsgen.generator.runtime.attributes.float_bits import LAYOUTS
from odsgen.generator.runtime.semantics import floats
from odsgen.generator.runtime.semantics.terms import Term, compute, in_order

_ON_BITS = {
    name: Kind[f"BV_{name.upper()}"]
    for name in [
        "add",
        "sub",
        "mul",
        "udiv",
        "urem",
        "sdiv",
        "srem",
        "shl",
        "ashr",
        "and",
        "or",
        "xor",
        "concat",
    ]
} | {"lshr": Kind.BV_SHR}
_TESTS = {"eq": Kind.EQUAL, "ult": Kind.BV_ULT, "slt": Kind.BV_SLT} | {
    f"{name}o": Kind[f"BV_{name.upper()}_OVERFLOW"]
    for name in ("uadd", "usub", "umul", "sadd", "ssub", "smul")
}
_LOGIC = {"and": Kind.AND, "or": Kind.OR, "xor": Kind.XOR}
_FLOAT_TESTS = {"fless": Kind.FP_LT, "fequal": Kind.FP_EQUAL, "fsame": Kind.EQUAL}
_ROUNDED = {
    "fadd": Kind.FP_ADD,
    "fsub": Kind.FP_SUB,
    "fmul": Kind.FP_MUL,
    "fdiv": Kind.FP_DIV,
    "fma": Kind.FP_FMA,
    "sqrt": Kind.FP_SQRT,
    "whole": Kind.FP_RTI,
    "convert": Kind.FP_TO_FP_FROM_FP,
    "from_signed": Kind.FP_TO_FP_FROM_SBV,
    "from_unsigned": Kind.FP_TO_FP_FROM_UBV,
}
_TO_INTEGER = {"to_signed": Kind.FP_TO_SBV, "to_unsigned": Kind.FP_TO_UBV}
_MODES = {
    floats.NEAREST: RoundingMode.RNE,
    "to_nearest_away": RoundingMode.RNA,
    "downward": RoundingMode.RTN,
    "upward": RoundingMode.RTP,
    "toward_zero": RoundingMode.RTZ,
}
# The solver has no `bf16`, which is the upper half of an `f32`.
_HELD_AS = {name: name for name in ("f16", "f32", "f64", "f128")} | {"bf16": "f32"}
_BITS_OF_A_TABLE = 8
_MOST_FACTORS = 8


class Formula:
    """A term is translated as the sort that comes naturally, and converted on demand."""

    def __init__(self, conditions: Sequence[Term]) -> None:
        self._terms = bitwuzla.TermManager()
        options = bitwuzla.Options()
        options.set(bitwuzla.Option.PRODUCE_MODELS, True)
        self._solver = bitwuzla.Bitwuzla(self._terms, options)
        self._made: dict[Term, Any] = {}
        self._float_types: dict[Term, Any] = {}
        """Of the terms that were made as floats."""
        self._as_bits: dict[Term, Any] = {}
        self._functions: dict[object, Any] = {}
        for term in in_order(conditions):
            self._made[term] = self._translate(term)
        for each in conditions:
            self._solver.assert_formula(self._truth(each))

    def check(self, budget: int) -> str:
        steps = count()
        self._solver.configure_terminator(lambda: next(steps) > budget)
        result = self._solver.check_sat()
        return {bitwuzla.Result.SAT: "sat", bitwuzla.Result.UNSAT: "unsat"}.get(
            result, "open"
        )

    def sample(self) -> dict[str, int]:
        return {
            term.detail: int(self._solver.get_value(made).value(2), 2)
            for term, made in self._made.items()
            if term.operator == "variable"
        }

    def _make(self, kind: Any, *operands: Any, indices: Sequence[int] = ()) -> Any:
        return self._terms.mk_term(kind, list(operands), list(indices))

    def _number(self, width: int, value: int) -> Any:
        return self._terms.mk_bv_value(self._terms.mk_bv_sort(width), f"{value:x}", 16)

    def _truth(self, term: Term) -> Any:
        made = self._made.get(term)
        if made is not None and made.sort().is_bool():
            return made
        return self._make(Kind.EQUAL, self._bits(term), self._number(1, 1))

    def _bits(self, term: Term) -> Any:
        if term.value is not None:
            return self._number(term.width, term.value)
        made = self._made[term]
        if made.sort().is_bool():
            return self._make(Kind.ITE, made, self._number(1, 1), self._number(1, 0))
        if term not in self._float_types:
            return made
        if term not in self._as_bits:
            self._as_bits[term] = self._encoded(made, self._float_types[term].name)
        return self._as_bits[term]

    def _encoded(self, number: Any, name: str) -> Any:
        """The theory has no way from a float to its bits, but to ask for bits that give it."""
        layout = LAYOUTS[name]
        width = 1 + layout.exponent_bits + layout.fraction_bits
        bits = self._terms.mk_const(self._terms.mk_bv_sort(width))
        nan = layout.join(0, layout.special_exponent, 1 << layout.fraction_bits - 1)
        is_nan = self._make(Kind.FP_IS_NAN, number)
        self._solver.assert_formula(
            self._make(Kind.EQUAL, self._decoded(bits, name), number)
        )
        return self._make(Kind.ITE, is_nan, self._number(width, nan), bits)

    def _decoded(self, bits: Any, name: str) -> Any:
        if name == "bf16":
            bits = self._make(Kind.BV_CONCAT, bits, self._number(16, 0))
        return self._make(Kind.FP_TO_FP_FROM_BV, bits, indices=_format(name))

    def _float(self, term: Term, type: Any) -> Any:
        if self._float_types.get(term) == type:
            return self._made[term]
        return self._decoded(self._bits(term), type.name)

    def _translate(self, term: Term) -> Any:
        name, operands = term.operator, term.operands
        if name == "variable":
            return self._terms.mk_const(self._terms.mk_bv_sort(term.width))
        if isinstance(term.detail, tuple):
            return self._on_floats(term)
        if name in _LOGIC and term.width == 1:
            return self._make(_LOGIC[name], *map(self._truth, operands))
        if name == "ite":
            test, *options = operands
            if type := next(filter(None, map(self._float_types.get, options)), None):
                if all(self._float_types.get(each) == type for each in options):
                    self._float_types[term] = type
                    return self._make(
                        Kind.ITE, self._truth(test), *map(self._made.get, options)
                    )
            return self._make(Kind.ITE, self._truth(test), *map(self._bits, options))
        if name == "mul":
            operands = tuple(sorted(_factors(term), key=lambda each: each.key))
        bits = list(map(self._bits, operands))
        if name == "extract":
            ends = [term.detail + term.width - 1, term.detail]
            return self._make(Kind.BV_EXTRACT, *bits, indices=ends)
        if name in ("sext", "zext"):
            kind = Kind.BV_SIGN_EXTEND if name == "sext" else Kind.BV_ZERO_EXTEND
            return self._make(kind, *bits, indices=[term.width - operands[0].width])
        return self._make((_ON_BITS | _TESTS)[name], *bits)

    def _on_floats(self, term: Term) -> Any:
        name, (source, result, mode) = term.operator, term.detail
        from_integer, to_integer = name.startswith("from_"), name in _TO_INTEGER
        sides = [source] * (not from_integer) + [result] * (name in _ROUNDED)
        is_known = name in _ROUNDED or name in _FLOAT_TESTS or to_integer
        if not is_known or any(side.name not in _HELD_AS for side in sides):
            return self._without_theory(term)
        operands = [
            self._bits(each) if from_integer else self._float(each, source)
            for each in term.operands
        ]
        if name in _FLOAT_TESTS:
            return self._make(_FLOAT_TESTS[name], *operands)
        if to_integer:
            inward = self._terms.mk_rm_value(RoundingMode.RTZ)
            return self._make(
                _TO_INTEGER[name], inward, *operands, indices=[term.width]
            )
        indices = _format(result.name) if from_integer or name == "convert" else ()

        def rounded(mode: str) -> Any:
            rounding = self._terms.mk_rm_value(_MODES[mode])
            return self._make(_ROUNDED[name], rounding, *operands, indices=indices)

        if result.name != "bf16":
            self._float_types[term] = result
            return rounded(mode)
        if name == "whole":
            return self._upper_half(self._encoded(rounded(mode), "f32"), "toward_zero")
        if name in ("fadd", "fsub", "fmul", "fdiv", "sqrt") or source == f32:
            # An `f32` has enough more bits that rounding these twice changes nothing.
            return self._upper_half(self._encoded(rounded(mode), "f32"), mode)
        if name == "fma":
            return self._without_theory(term)
        # Rounded to odd: the last bit says that something was lost.
        is_exact = self._make(Kind.EQUAL, rounded("upward"), rounded("downward"))
        inner = self._encoded(rounded("toward_zero"), "f32")
        odd = self._make(Kind.BV_OR, inner, self._number(32, 1))
        return self._upper_half(self._make(Kind.ITE, is_exact, inner, odd), mode)

    def _upper_half(self, bits: Any, mode: str) -> Any:
        """Of an `f32`, rounded. Its NaN is the plain one, which nothing carries out of."""

        def is_set(at: int) -> Any:
            bit = self._make(Kind.BV_EXTRACT, bits, indices=[at, at])
            return self._make(Kind.EQUAL, bit, self._number(1, 1))

        test, then, otherwise = {
            floats.NEAREST: (16, 0x8000, 0x7FFF),
            "to_nearest_away": (16, 0x8000, 0x8000),
            "toward_zero": (16, 0, 0),
            "upward": (31, 0, 0xFFFF),
            "downward": (31, 0xFFFF, 0),
        }[mode]
        steps = self._number(32, then), self._number(32, otherwise)
        total = self._make(
            Kind.BV_ADD, bits, self._make(Kind.ITE, is_set(test), *steps)
        )
        return self._make(Kind.BV_EXTRACT, total, indices=[31, 16])

    def _without_theory(self, term: Term) -> Any:
        """A table if that is small, or else a function of which nothing is known."""
        open_ = {each for each in term.operands if each.value is None}
        if (
            len(open_) == 1
            and term.operator[0] != "~"
            and (only := open_.pop()).width <= _BITS_OF_A_TABLE
        ):
            with suppress(ValueError):
                return self._table(term, only)
        key = term.operator, term.detail, term.width
        if key not in self._functions:
            *inputs, output = (
                self._terms.mk_bv_sort(each.width) for each in (*term.operands, term)
            )
            sort = self._terms.mk_fun_sort(inputs, output)
            self._functions[key] = self._terms.mk_const(sort)
        return self._make(
            Kind.APPLY, self._functions[key], *map(self._bits, term.operands)
        )

    def _table(self, term: Term, only: Term) -> Any:
        found, bits = self._number(term.width, 0), self._bits(only)
        for number in range(1 << only.width):
            given = [Term(t.width, number) if t is only else t for t in term.operands]
            result = Term(term.width, compute(term.operator, tuple(given), term.detail))
            is_it = self._make(Kind.EQUAL, bits, self._number(only.width, number))
            found = self._make(Kind.ITE, is_it, self._bits(result), found)
        return found


def _factors(term: Term) -> list[Term]:
    """The solver cannot show that multiplication is associative."""
    found: list[Term] = []
    pending = [term]
    while pending:
        each = pending.pop()
        is_product = each.value is None and each.operator == "mul"
        if is_product and len(found) + len(pending) < _MOST_FACTORS:
            pending += each.operands
        else:
            found.append(each)
    return found


def _format(name: str) -> list[int]:
    layout = LAYOUTS[_HELD_AS[name]]
    return [layout.exponent_bits, layout.fraction_bits + 1]

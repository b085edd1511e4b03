"""The solver's operators, against the same ones on numbers."""

from random import Random

import pytest
from xdsl.dialects.builtin import bf16, f16, f32, f64

from odsgen.compiler.proofs.samples import draw
from odsgen.compiler.proofs.solver import Solver, Undecided
from odsgen.generator.runtime.semantics import terms
from odsgen.generator.runtime.semantics.terms import Formats, Term, apply, variable

MODES = ["to_nearest_even", "to_nearest_away", "upward", "downward", "toward_zero"]
BINARY = "add sub mul udiv urem sdiv srem shl lshr ashr and or xor"
TESTS = "eq ult slt uaddo usubo umulo saddo ssubo smulo"


def operators():
    """Each with the width of its result, those of its operands, and its detail."""
    for width in (1, 13):
        yield from ((name, width, [width] * 2, None) for name in BINARY.split())
        yield from ((name, 1, [width] * 2, None) for name in TESTS.split())
    yield from [("sext", 9, [4], None), ("zext", 9, [4], None), ("extract", 3, [8], 2)]
    yield from [("concat", 7, [3, 4], None), ("ite", 5, [1, 5, 5], None)]
    for kind in (f16, bf16, f32):
        bits, same = kind.bitwidth, Formats(kind, kind)
        yield from (
            (n, bits, [bits] * 2, same) for n in ("fadd", "fsub", "fmul", "fdiv")
        )
        yield from (
            (n, 1, [bits] * 2, Formats(kind)) for n in ("fless", "fequal", "fsame")
        )
        yield "sqrt", bits, [bits], same
        yield from (
            (n, bits, [32], Formats(None, kind))
            for n in ("from_signed", "from_unsigned")
        )
        for mode in MODES:
            yield "whole", bits, [bits], Formats(kind, kind, mode)
            yield "convert", bits, [64], Formats(f64, kind, mode)
    yield "fma", 32, [32] * 3, Formats(f32, f32)
    yield "convert", 16, [32], Formats(f32, bf16)
    yield "convert", 32, [16], Formats(bf16, f32)


def test_each_operator_gives_what_numbers_do():
    random, solver = Random(2), Solver({})
    for name, width, widths, detail in operators():
        conditions, wrong = [], []
        for case in range(25):
            numbers = [Term(w, draw(random, "", w)) for w in widths]
            unknowns = [variable(f"{case} {n}", w) for n, w in enumerate(widths)]
            conditions += map(Term.equals, unknowns, numbers)
            found, wanted = (
                apply(name, width, *o, detail=detail) for o in (unknowns, numbers)
            )
            wrong.append(~found.equals(wanted))
        assert solver.solve([*conditions, terms.any_of(wrong)]) is None, (name, detail)
        assert solver.solve([*conditions, ~wrong[0]]) is not None, (name, detail)


def test_the_budget_counts_steps_and_a_failure_is_remembered():
    a, b = variable("a", 32), variable("b", 32)
    hard = ~(a.apply("udiv", b) * b + a.apply("urem", b)).equals(a)
    answers = {}
    for _ in range(2):
        with pytest.raises(Undecided):
            Solver(answers).solve([hard], budget=100)
    assert list(answers.values()) == ["open"]

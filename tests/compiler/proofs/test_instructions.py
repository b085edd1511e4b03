"""The comparison of a meaning with its instruction must find each kind of mistake."""

import pytest

from odsgen.compiler.proofs.instructions import compare_with_instructions
from odsgen.generator.api import load

OPS = """
dialect mine
use arith
use formulas
use lanes

alias Words = vector<8xi16>

family Words2(a: Words, b: Words) -> Words { is Pure }

op right = Words2 {
  means formulas.high_product(a, b, true)
  requires x86.sse2
  intrinsic "llvm.x86.sse2.pmulh.w"
}

/// Wrong only where both lanes are -32768.
op corner = Words2 {
  means formulas.resize(formulas.fraction_product(a, b), 16)
  requires aarch64.neon
  intrinsic "llvm.aarch64.neon.sqrdmulh"
}

op one_overload[T: i8 | i16 | i32](a: T, b: T) -> T {
  is Pure
  means formulas.larger(a, b, T != i16)
  intrinsic "llvm.smax"
}

op last_immediate(a: Words; by: i32 in 0..255) -> Words {
  is Pure
  means formulas.shift_up(a, by % 255)
  requires x86.sse2
  intrinsic "llvm.x86.sse2.pslli.w"
}

op signed_zero(a: vector<4xf32>, b: vector<4xf32>) -> vector<4xf32> {
  is Pure
  means arith.select(arith.cmpf(a, b, predicate = oge), a, b)
  requires x86.sse
  intrinsic "llvm.x86.sse.max.ps"
}

op other_nan(a: f32) -> f32 {
  is Pure
  means arith.select(arith.cmpf(a, a, predicate = uno), const(infinity - infinity), arith.maximumf(a, arith.negf(a)))
  intrinsic "llvm.fabs"
}

/// It has the right bits, wherever the machine's own shift runs it.
op wide_shift(a: vector<4xi32>, b: vector<4xi32>) -> vector<4xi32> {
  is Pure
  means arith.shli(a, b)
  requires x86.avx2
  intrinsic "llvm.x86.avx2.psllv.d"
}

op declared = Words2 {
  means lanes.poison_if(formulas.is_negative(a), arith.maxui(a, arith.maxsi(b, const(0))))
  intrinsic "llvm.smax"
}

op wrong_beside_declared = Words2 {
  means lanes.poison_if(formulas.is_negative(a), arith.maxui(a, b))
  intrinsic "llvm.smax"
}

op never_defined = Words2 {
  means lanes.poison_if(arith.cmpi(a, a, predicate = eq), a)
  intrinsic "llvm.smax"
}

family Quotient(a: i32, b: i32) -> i32 {
  means arith.divui(a, b)
  intrinsic "llvm.udiv.fix"(a, b, const(0, i32))
}

op partial = Quotient { is NoMemoryEffect }
op pure_but_undefined = Quotient { is Pure }

op on_a_gpu(a: i32, b: i32) -> i32 {
  is Pure
  means formulas.high_product(a, b, true)
  requires nvptx.sm_50
  intrinsic "llvm.nvvm.mulhi.i"
}

op misspelt = Words2 {
  means a
  requires x86.sse2
  intrinsic "llvm.x86.sse2.pmulh.x"
}
"""


@pytest.fixture(scope="module")
def findings(tmp_path_factory):
    path = tmp_path_factory.mktemp("meanings") / "mine.ods"
    path.write_text(OPS)
    dialect = load(path).DIALECT
    ops = [op for op in dialect.operations if op._definition.spec.meanings]
    found = compare_with_instructions(ops, [dialect], spread=0)
    return {op.name.removeprefix("mine."): finding for op, finding in found.items()}


@pytest.mark.parametrize(
    ("op", "verdict", "words"),
    [
        ("right", "tested", "1 case on 10,000 inputs"),
        ("corner", "refuted", "-32768"),
        ("one_overload", "refuted", "(i16, i16) -> (i16)"),
        ("last_immediate", "refuted", "by = 255"),
        ("signed_zero", "refuted", "-0.0"),
        ("other_nan", "tested", "agrees"),
        ("wide_shift", "refuted", "poison where it does not say so"),
        ("declared", "tested", "agrees"),
        ("wrong_beside_declared", "refuted", "another result"),
        ("never_defined", "unknown", "undefined on all the inputs"),
        ("partial", "tested", "agrees"),
        ("pure_but_undefined", "refuted", "the op is `Pure`"),
        ("on_a_gpu", "unknown", "cannot be executed here"),
        ("misspelt", "unknown", "pmulh.x"),
    ],
)
def test_the_verdict(findings, op, verdict, words):
    found = findings[op]
    assert found.verdict == verdict, found
    assert words in "\n".join([found.reason, *found.notes])

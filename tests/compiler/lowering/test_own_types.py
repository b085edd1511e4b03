"""Intrinsics on a dialect's own types, which a `convert` rule gives their LLVM form."""

import pytest

from odsgen.dialects.pipeline import Error, compile
from odsgen.generator.api import load

FIXED = """dialect fixed
type q(bits: i64, fraction: i64)
convert T: !fixed.q => int(T.bits)

op from_bits[T: !fixed.q](raw: int(T.bits)) -> T { is Pure }
op to_bits[T: !fixed.q](value: T) -> int(T.bits) { is Pure }
convert from_bits(a) => a
convert to_bits(a) => a

op add[T: !fixed.q](a: T, b: T) -> T {
  verify T.fraction < T.bits else "it has no whole part"
  intrinsic "llvm.sadd.sat"
}
op mul[T: SET](a: T, b: T) -> T { intrinsic "llvm.smul.fix"(a, b, const(T.fraction, i32)) }
"""
TWICE_THE_SQUARE = """!q = !fixed.q<16, 8>
func.func @f(%x: i16) -> i16 {
  %a = fixed.from_bits %x : (i16) -> !q
  %b = fixed.mul %a, %a : (!q, !q) -> !q
  %c = fixed.add %b, %b : (!q, !q) -> !q
  %r = fixed.to_bits %c : (!q) -> i16
  return %r : i16
}"""


def fixed(tmp_path, types):
    (tmp_path / "fixed.ods").write_text(FIXED.replace("SET", types))
    return load(tmp_path / "fixed.ods")


def test_over_an_open_set_and_over_a_finite_one(tmp_path):
    dialect = fixed(tmp_path, "!fixed.q<8, 4> | !fixed.q<16, 8>")
    kernel = compile(TWICE_THE_SQUARE, dialects=[dialect])
    assert kernel.f(int(1.5 * 256)) == 4.5 * 256
    assert kernel.f(11 * 256) == 2**15 - 1


def test_an_argument_cannot_ask_what_the_raw_op_no_longer_knows(tmp_path):
    with pytest.raises(
        Error, match=r"fixed.ods:14:\d+: error: .* cannot know `fraction`"
    ):
        fixed(tmp_path, "!fixed.q")


@pytest.mark.parametrize("fraction", [8, 4])
def test_types_with_one_llvm_form_take_a_clause_each(tmp_path, fraction):
    clauses = " ".join(
        f'intrinsic "llvm.smul.fix"(a, b, const({n}, i32)) if T.fraction == {n}'
        for n in (8, 4)
    )
    mul = (
        f"op mul[T: !fixed.q<16, 8> | !fixed.q<16, 4>](a: T, b: T) -> T {{ {clauses} }}"
    )
    (tmp_path / "fixed.ods").write_text(FIXED.partition("op mul")[0] + mul)
    program = TWICE_THE_SQUARE.replace("16, 8", f"16, {fraction}")
    kernel = compile(program, dialects=[load(tmp_path / "fixed.ods")])
    assert kernel.f(int(1.5 * 2**fraction)) == 4.5 * 2**fraction


def test_a_rule_for_a_type_says_why_it_gave_none(tmp_path):
    (file := tmp_path / "d.ods").write_text(
        "dialect d use llvm type box(of: Type) convert T: !d.box => !llvm.struct([T.of])"
    )
    with pytest.raises(Error, match=r"its `convert` rule has no value: .*void"):
        compile("func.func private @f(!d.box<!llvm.void>)", dialects=[load(file)])

"""A clause that tells `si8` from `ui8` must not go wrong on the raw op, which has `i8`."""

import pytest

from odsgen.dialects.pipeline import compile
from odsgen.generator.api import load
from tests.support.commands import odsgen

SIGNS = """dialect signs
alias Byte = si8 | ui8
op checked[T: Signed | Unsigned](a: T, b: T) -> T {
  verify isa(T, Unsigned) else "it is signed"
  intrinsic "llvm.umax"
}
op ranged[T: Byte](a: T, b: T; n: i32 in 0..(if T == si8 then 7 else 8) = 0) -> T {
  intrinsic "llvm.umax"(a, b)
}
op needy[T: Byte](a: T, b: T) -> T {
  requires T == ui8 or wasm.simd128
  intrinsic "llvm.umax"
}
op writing[T: Byte](a: T, b: T) -> T {
  writes memory if T == ui8
  intrinsic "llvm.umax"
}
op bounded[T: Byte](a: T) -> i32 {
  is Pure
  implements Bounded(min = 0, max = if T == si8 then 127 else 255)
  intrinsic "llvm.widen"
}
"""


@pytest.fixture
def signs(tmp_path):
    (tmp_path / "signs.ods").write_text(SIGNS)
    return tmp_path / "signs.ods"


def using(op, type="ui8", attributes=""):
    return f"""func.func @f(%a: {type}, %b: {type}) -> {type} {{
      %r = signs.{op} %a, %b {attributes} : ({type}, {type}) -> {type}
      return %r : {type}
    }}"""


@pytest.mark.parametrize(
    ("op", "attributes", "complaint"),
    [
        ("checked", "", "it is signed"),
        ("ranged", "{n = 8 : i32}", "needs `n` in 0..7"),
        ("needy", "", "requires wasm.simd128"),
    ],
)
def test_the_native_op_alone_is_asked(signs, op, attributes, complaint):
    kernel = compile(using(op, "ui8", attributes), dialects=[load(signs)])
    assert kernel.f(200, 3) == 200
    done = odsgen("compile", "-", "--defs", signs, input=using(op, "si8", attributes))
    assert complaint in done.messages


def test_an_effect_stays_and_a_bound_is_not_made_tighter(signs):
    program = """func.func @f(%a: ui8) -> i1 {
      %unused = signs.writing %a, %a : (ui8, ui8) -> ui8
      %wide = signs.bounded %a : (ui8) -> i32
      %limit = arith.constant 200 : i32
      %is_below = arith.cmpi slt, %wide, %limit : i32
      return %is_below : i1
    }"""
    passes = "--lower-to-raw", "--canonicalize"
    done = odsgen("opt", "-", "--defs", signs, *passes, input=program)
    assert "signs.intr.writing" in done.output
    assert "arith.cmpi" in done.output

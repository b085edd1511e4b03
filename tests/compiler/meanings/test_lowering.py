import numpy as np
import pytest

from odsgen.dialects.pipeline import Error, Target, compile
from odsgen.generator.api import load
from tests.support.commands import odsgen

DEFS = """dialect m
use arith

def wide(x: Value) -> Value = arith.extsi(x, out = widen(x.type))

op product(a: vector<4xi16>, b: vector<4xi16>) -> vector<4xi32> {
  is Pure
  means arith.muli(wide(a), wide(b))
  requires aarch64.neon
  intrinsic "llvm.aarch64.neon.smull"
}

op square[T: Int](a: T) -> T {
  is Pure
  means a if T == i1
  means arith.muli(a, a)
}

op twice(a: i32) -> i32
op double(a: i32) -> i32
extend twice, double { means arith.addi(a, a) }
"""
PRODUCT = """func.func @f(%a: vector<4xi16>) -> vector<4xi32> {
  %r = m.product %a, %a : (vector<4xi16>, vector<4xi16>) -> vector<4xi32>
  return %r : vector<4xi32>
}"""


@pytest.fixture
def defs(tmp_path):
    (tmp_path / "m.ods").write_text(DEFS)
    return tmp_path / "m.ods"


@pytest.mark.parametrize(
    ("op", "expected"), [("square", 49), ("twice", 14), ("double", 14)]
)
def test_a_meaning_lowers_an_op_that_has_no_other_lowering(defs, op, expected):
    text = f"func.func @f(%a: i32) -> i32 {{ %r = m.{op} %a : (i32) -> i32 return %r : i32 }}"
    assert compile(text, dialects=[load(defs)]).f(7) == expected


def test_an_intrinsic_is_emulated_only_on_request_and_where_it_is_lacking(defs):
    dialects = [load(defs)]
    with pytest.raises(Error, match=r"requires aarch64\.neon.*--emulate"):
        compile(PRODUCT, Target("x86_64"), dialects=dialects)
    assert (
        "smull"
        not in compile(
            PRODUCT, Target("x86_64"), dialects=dialects, emulate=True
        ).llvm_ir
    )
    assert (
        "neon.smull"
        in compile(PRODUCT, Target("aarch64"), dialects=dialects, emulate=True).llvm_ir
    )
    a = np.array([1, -2, 300, -32768], np.int16)
    kernel = compile(PRODUCT, dialects=dialects, emulate=True)
    assert list(kernel.f(a)) == list(a.astype(np.int32) ** 2)


def test_explain_shows_the_formula(defs):
    text = odsgen("explain", "m.product", "--defs", defs).output
    assert "Means       arith.muli(wide(a), wide(b))" in text
    assert "where wide(x) = arith.extsi(x, out = widen(x.type))" in text
    assert (
        "Means       arith.addi(a, a)"
        in odsgen("explain", "m.double", "--defs", defs).output
    )

"""Vectors of many rows, which are lowered to loops."""

import re

import numpy as np
import pytest

from odsgen.compiler.lowering.row_loops import buffers
from odsgen.dialects.pipeline import Error, Target, compile
from tests.support import differential
from tests.support.commands import pipeline
from tests.support.random_programs import program

KERNELS = """
!v = vector<SHAPExi32>
!mask = vector<SHAPExi1>
!m = memref<SHAPExi32>
func.func private @both(%a: !v, %k: i32, %b: !v) -> (!v, i32, !v) {
  %ks = vector.broadcast %k : i32 to !v
  %sum = arith.addi %a, %ks : !v
  return %b, %k, %sum : !v, i32, !v
}
func.func @swaps(%x: !m, %y: !m, %turns: index, %n: index, %row: vector<3xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %five = arith.constant 5 : i32
  %twos = arith.constant dense<2> : !v
  %mask = vector.create_mask %turns, %n, %turns : !mask
  %a = vector.load %x[%c0, %c0, %c0] {alignment = 8} : !m, !v
  %b = vector.maskedload %y[%c0, %c0, %c0], %mask, %twos : !m, !mask, !v into !v
  %r:2 = scf.for %i = %c0 to %turns step %c1 iter_args(%p = %a, %q = %b) -> (!v, !v) {
    %s:3 = func.call @both(%p, %five, %q) : (!v, i32, !v) -> (!v, i32, !v)
    %t = arith.muli %s#0, %a : !v
    scf.yield %t, %s#2 : !v, !v
  }
  %rows = vector.broadcast %row : vector<3xi32> to !v
  %sum = arith.addi %r#0, %rows : !v
  %marked = vector.insert %five, %sum[1, %n, 2] : i32 into !v
  %old = vector.extract %sum[1, %n, 2] : i32 from !v
  %is_short = arith.cmpi ult, %n, %turns : index
  cf.cond_br %is_short, ^store(%r#1, %marked : !v, !v), ^store(%marked, %r#1 : !v, !v)
^store(%first: !v, %second: !v):
  vector.store %first, %x[%c0, %c0, %c0] : !m, !v
  vector.store %second, %y[%c0, %c0, %c0] : !m, !v
  return %old : i32
}"""


@pytest.mark.parametrize("level", [0, 2])
def test_the_most_rows_through_loops_branches_and_calls(level):
    kernel = compile(KERNELS.replace("SHAPE", "4x1024x3"), level=level)
    for turns, n in (2, 700), (3, 1):
        x, y = np.random.default_rng(n).integers(-9, 9, (2, 4, 1024, 3), np.int32)
        p, q = x, np.full_like(y, 2)
        q[:turns, :n, :turns] = y[:turns, :n, :turns]
        for _ in range(turns):
            p, q = q * x, p + 5
        marked = p + np.int32([1, 2, 3])
        old, marked[1, n, 2] = marked[1, n, 2], 5
        assert kernel.swaps(x, y, turns, n, np.int32([1, 2, 3])) == old
        assert np.array_equal([x, y], [q, marked] if n < turns else [marked, q])


def test_the_code_does_not_grow_with_the_rows():
    few, many = (
        pipeline("odsgen compile - --emit mlir", KERNELS.replace("SHAPE", shape))
        for shape in ("4x64x3", "4x1024x3")
    )
    assert few.count("\n") == many.count("\n")
    assert "define" in pipeline("mlir-translate --mlir-to-llvmir", few)


def test_arguments_results_constants_and_an_op_with_no_loop():
    numbers = np.arange(130 * 3).reshape(130, 3)
    kernel = compile(
        f"""
    !v = vector<130x3xi16>
    func.func @f(%a: !v) -> (vector<130x3xi1>, vector<2x3xi16>) {{
      %b = arith.constant dense<{numbers.tolist()}> : !v
      %sum = arith.addi %a, %b : !v
      %less = arith.cmpi slt, %a, %b : !v
      %part = vector.extract_strided_slice %sum {{offsets = [7], sizes = [2], strides = [1]}}
        : !v to vector<2x3xi16>
      return %less, %part : vector<130x3xi1>, vector<2x3xi16>
    }}""",
        Target("host"),
    )
    a = np.random.default_rng(0).integers(0, 400, (130, 3), np.int16)
    less, part = kernel.f(a)
    assert np.array_equal(less, a < numbers)
    assert np.array_equal(part, (a + numbers)[7:9])


def test_rows_that_only_change_places():
    kernel = compile("""
    func.func @f(%m: memref<4096x2xf32>, %out: memref<16x32x8x2xf32>) {
      %c0 = arith.constant 0 : index
      %a = vector.load %m[%c0, %c0] : memref<4096x2xf32>, vector<4096x2xf32>
      %b = vector.shape_cast %a : vector<4096x2xf32> to vector<8x16x32x2xf32>
      %c = vector.transpose %b, [1, 2, 0, 3] : vector<8x16x32x2xf32> to vector<16x32x8x2xf32>
      vector.store %c, %out[%c0, %c0, %c0, %c0] : memref<16x32x8x2xf32>, vector<16x32x8x2xf32>
      return
    }""")
    m, out = np.arange(8192, dtype=np.float32), np.zeros((16, 32, 8, 2), np.float32)
    kernel.f(m.reshape(4096, 2), out)
    assert np.array_equal(out, m.reshape(8, 16, 32, 2).transpose(1, 2, 0, 3))


def test_random_programs_equal_stock_with_a_loop_for_every_few_rows(monkeypatch):
    monkeypatch.setattr(buffers, "MOST_UNROLLED_ROWS", 1)
    seeds = [n for n in range(50) if re.search(r"vector<[2-9]x\d", program(n).text)]
    assert len(seeds) >= 5
    assert set(differential.verdicts(seeds).values()) == {differential.EQUAL}


DOUBLES = """
func.func @doubles(%m: memref<SHAPExf32>) {
  %c0 = arith.constant 0 : index
  %v = vector.load %m[%c0, %c0] : memref<SHAPExf32>, vector<SHAPExf32>
  %w = arith.addf %v, %v : vector<SHAPExf32>
  vector.store %w, %m[%c0, %c0] : memref<SHAPExf32>, vector<SHAPExf32>
  return
}"""


def test_vectors_that_just_fit_the_stack():
    x = np.arange(4096 * 64, dtype=np.float32).reshape(4096, 64)
    doubled = 2 * x
    compile(DOUBLES.replace("SHAPE", "4096x64")).doubles(x)
    assert np.array_equal(x, doubled)


@pytest.mark.parametrize(("shape", "line"), [("4096x1024", 4), ("4096x65", 5)])
def test_vectors_that_would_overflow_the_stack_are_refused(shape, line):
    with pytest.raises(Error, match=f":{line}:.*more than 2 MiB of stack memory"):
        compile(DOUBLES.replace("SHAPE", shape))

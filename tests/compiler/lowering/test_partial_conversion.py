"""`--convert-NAME-to-llvm`, and what a `convert` rule outside a pass can say."""

import math
import random

import pytest

from odsgen.dialects.pipeline import compile, parse, run_passes, to_text
from odsgen.generator.api import load
from odsgen.generator.runtime.support.diagnostics import Error
from tests.support.commands import tool

PROGRAM = """
func.func private @root(%x: f32) -> f32 {
  %r = math.sqrt %x : f32
  return %r : f32
}
memref.global "private" @data : memref<8xf32> = dense<[0., 1., 2., 3., 4., 5., 6., 7.]>
func.func @main(%n: index) -> f32 {
  %data = memref.get_global @data : memref<8xf32>
  %m = memref.cast %data : memref<8xf32> to memref<?xf32>
  %r = call @f(%m, %n) : (memref<?xf32>, index) -> f32
  return %r : f32
}
func.func private @f(%m: memref<?xf32>, %n: index) -> f32 {
  %zero = arith.constant 0 : index
  %four = arith.constant 4 : index
  %none = arith.constant 0.0 : f32
  cf.br ^test(%zero, %none, %m : index, f32, memref<?xf32>)
^test(%i: index, %sum: f32, %from: memref<?xf32>):
  %more = arith.cmpi ult, %i, %n : index
  cf.cond_br %more, ^body, ^end
^body:
  %v = vector.load %from[%i] : memref<?xf32>, vector<4xf32>
  %part = vector.reduction <add>, %v, %sum : vector<4xf32> into f32
  memref.store %part, %m[%i] : memref<?xf32>
  %next = arith.addi %i, %four : index
  cf.br ^test(%next, %part, %from : index, f32, memref<?xf32>)
^end:
  %r = call @root(%sum) : (f32) -> f32
  return %r : f32
}"""
DIALECTS = ["arith", "cf", "func", "math", "memref", "vector"]


@pytest.mark.parametrize("seed", range(3))
def test_the_dialects_lower_one_by_one_in_any_order(seed):
    module, texts = parse(PROGRAM), []
    left = random.Random(seed).sample(DIALECTS, len(DIALECTS))
    while left:
        run_passes(module, f"convert-{left.pop()}-to-llvm")
        assert {op.name.split(".")[0] for op in module.walk()} - {
            "builtin",
            "llvm",
        } == set(left)
        texts.append(to_text(module))
    read = tool("mlir-opt", "--split-input-file", input="\n// -----\n".join(texts))
    assert read.status == 0, read.messages
    run_passes(module, "reconcile-unrealized-casts")
    assert "unrealized" not in to_text(module)
    assert compile(module).main(8) == pytest.approx(math.sqrt(sum(range(8))))


OWN = """dialect d
use arith
use llvm
use memref
attr shared
enum Space: attr("space") { near, far }
type handle
op open(number: i64) -> !d.handle
op plus(h: !d.handle, at: index) -> i64
op lost()
extern add(h: Value, at: Value, rewriter: Rewriter) -> Value = "partial_support:add"

convert !d.handle => i64
convert open(number) => number
convert plus(h, at) => add
convert #d.shared => 3
convert S: Space => if S == Space.near then 0 else 1
convert M: MemRef => with_space(M, 0) if M.memory_space == 7
"""
SUPPORT = """from odsgen.dialects import llvm
def add(h, at, rewriter):
    assert (str(h.type), str(at.type)) == ("i64", "i64")
    return rewriter.value(llvm.AddOp, h, at)
"""


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    folder = tmp_path_factory.mktemp("own")
    (folder / "d.ods").write_text(OWN)
    (folder / "partial_support.py").write_text(SUPPORT)
    return [load(folder / "d.ods")]


def test_an_extern_gets_converted_operands(own):
    module = parse(
        """func.func @f(%x: i64, %i: index) -> i64 {
          %h = d.open %x : (i64) -> !d.handle
          %r = d.plus %h, %i : (!d.handle, index) -> i64
          return %r : i64 }""",
        dialects=own,
    )
    run_passes(module, "convert-d-to-llvm", dialects=own)
    assert compile(module).f(40, 2) == 42


def test_an_op_of_the_dialect_with_no_lowering_is_an_error(own):
    module = parse("func.func @f() { d.lost : () -> () return }", dialects=own)
    with pytest.raises(Error, match=r"d\.lost has no lowering"):
        run_passes(module, "convert-d-to-llvm", dialects=own)


@pytest.mark.parametrize(
    ("space", "pointer"),
    [("#d.shared", "<3>"), ("#d.space<far>", "<1>"), ("#d.space<near>", ""), ("7", "")],
)
def test_a_rule_chooses_the_address_space(space, pointer, own):
    text = """memref.global "private" @g : M = uninitialized
    func.func @f(%x: i32) -> i32 {
      %global = memref.get_global @g : M
      %local = memref.alloca() : M
      %heap = memref.alloc() : M
      memref.store %x, %local[] : M
      memref.copy %local, %heap : M to M
      memref.copy %heap, %global : M to M
      memref.dealloc %heap : M
      %r = memref.load %global[] : M
      return %r : i32 }""".replace("M", f"memref<i32, {space}>")
    module = parse(text, dialects=own)
    run_passes(module, "convert-to-llvm", dialects=own)
    assert f"llvm.mlir.addressof @g : !llvm.ptr{pointer}\n" in to_text(module)
    assert compile(text, dialects=own).f(5) == 5

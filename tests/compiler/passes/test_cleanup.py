"""Common subexpressions and dead code."""

from pathlib import Path

import pytest
from xdsl.ir import Operation
from xdsl.irdl import traits_def
from xdsl.traits import EffectInstance, MemoryEffect, MemoryEffectKind

from odsgen.compiler.ir.printing.printer import print_module
from odsgen.compiler.ir.verify import verify
from odsgen.compiler.passes.cse import cse
from odsgen.compiler.passes.dead_code import is_dead, remove_dead_code
from odsgen.generator.runtime.ir.walk import op_name, walk
from tests.compiler.ir.support import new_context, read, stock
from tests.support.commands import odsgen

REDUNDANT = (Path(__file__).parent / "fixtures/redundant.mlir").read_text()


def test_cse_leaves_what_stock_leaves():
    module = read(REDUNDANT)
    cse(module)
    verify(module)
    assert stock(print_module(module)) == stock(REDUNDANT, "--cse")


def test_cse_does_not_reach_into_an_isolated_region():
    text = """%0 = arith.constant 1 : i8
    "t.use"(%0) : (i8) -> ()
    func.func @f() -> i8 {
      %1 = arith.constant 1 : i8
      return %1 : i8
    }"""
    module = read(text)
    cse(module)
    assert stock(print_module(module)) == stock(text)


def test_dead_code_goes_as_in_stocks_canonicalizer():
    text = """func.func @f(%a: i32, %m: memref<i32>, %c: i1) {
      %b = arith.muli %a, %a : i32
      %d = scf.if %c -> (i32) {
        %l = memref.load %m[] : memref<i32>
        scf.yield %l : i32
      } else {
        scf.yield %b : i32
      }
      %unused = memref.alloc() : memref<i32>
      %only_lost = arith.subi %a, %d : i32
      %kept = "t.unknown"() : () -> i32
      memref.store %a, %m[] : memref<i32>
      return
    ^lost(%x: i32):
      "t.use"(%only_lost) : (i32) -> ()
      cf.br ^also_lost
    ^also_lost:
      cf.br ^lost(%x : i32)
    }
    func.func private @uncalled()"""
    module = read(text)
    remove_dead_code(module)
    verify(module)
    assert stock(print_module(module)) == stock(text, "--canonicalize")


class EffectOfAttribute(MemoryEffect):
    @classmethod
    def get_effects(cls, op):
        kind = MemoryEffectKind.__members__.get(op.attributes["does"].data)
        return None if kind is None else {EffectInstance(kind)}


class VaryingOp(Operation):
    name = "mine.varying"
    traits = traits_def(EffectOfAttribute())


@pytest.mark.parametrize(
    ("effect", "dead", "left"),
    [
        ("READ", True, 1),
        ("ALLOC", False, 2),
        ("WRITE", False, 2),
        ("FREE", False, 2),
        ("unknown", False, 2),
    ],
)
def test_effects_that_depend_on_the_op(effect, dead, left):
    context = new_context()
    context.load_op(VaryingOp)
    op = f'"mine.varying"() {{does = "{effect}"}} : () -> i8\n'
    assert is_dead(walk(read(op, context))[1]) == dead
    module = read(f'%a = {op}%b = {op}"t.use"(%a, %b) : (i8, i8) -> ()', context)
    cse(module)
    assert list(map(op_name, walk(module))).count(VaryingOp.name) == left


def test_an_op_is_not_folded_to_its_own_result():
    text = """%zero = arith.constant 0 : i32
    %x = arith.addi %x, %zero : i32
    "t.use"(%x) : (i32) -> ()"""
    outcome = odsgen(
        "opt", "--allow-unregistered-dialect", "--canonicalize", input=text
    )
    assert stock(outcome.output) == stock(text)

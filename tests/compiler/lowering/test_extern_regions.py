"""All that an extern builds is lowered, wherever it puts it."""

import json

import pytest

from tests.support.commands import odsgen

SUPPORT = """
from odsgen.dialects import arith, scf
from xdsl.dialects.builtin import i32
from xdsl.ir import Block, Region

def in_a_region(x, rewriter):
    body = Block(arg_types=[i32, i32])
    square = arith.muli(body.args[1], body.args[1])
    body.add_ops([square, scf.yield_([square])])
    bounds = [rewriter.constant(n, i32) for n in (0, 3, 1)]
    return rewriter.value(scf.ForOp, *bounds, [x], region=Region(body))

def by_hand(x, rewriter):
    for _ in range(3):
        square = arith.muli(x, x)
        rewriter.root.parent.insert_op_before(square, rewriter.root)
        x = square.results[0]
    return x

def nowhere(x, rewriter):
    return arith.muli(x, x).results[0]
"""
CALLER = """func.func @f(%x: i32 loc("p.toy":1:1)) -> i32 {
  %r = d.pow8 %x : (i32) -> i32 loc("p.toy":2:1)
  return %r : i32 loc("p.toy":3:1)
} loc("p.toy":1:1)"""


def using(extern, folder):
    (folder / "pow8_support.py").write_text(SUPPORT)
    (folder / "d.ods").write_text(f"""dialect d
        extern low(x: Value, rewriter: Rewriter) -> Value = "pow8_support:{extern}"
        op pow8(x: i32) -> i32 {{ lower low }}""")
    return "-", "--defs", folder / "d.ods"


@pytest.mark.parametrize("extern", ["in_a_region", "by_hand"])
def test_its_ops_are_lowered(extern, tmp_path):
    given = using(extern, tmp_path)
    ran = odsgen("run", *given, "--entry=f", "--arg=2", input=CALLER)
    assert json.loads(ran.output)["results"] == [2**8]
    options = "--convert-to-llvm", "--mlir-print-debuginfo"
    lowered = odsgen("opt", *given, *options, input=CALLER).output
    assert "llvm.mul" in lowered and "arith." not in lowered
    assert extern == "by_hand" or "loc(unknown)" not in lowered


def test_an_op_in_no_block_is_an_error(tmp_path):
    outcome = odsgen(
        "opt", *using("nowhere", tmp_path), "--convert-to-llvm", input=CALLER
    )
    assert outcome.status == 1
    assert (
        outcome.messages.startswith("p.toy:2:1") and "in no block" in outcome.messages
    )

import math
from pathlib import Path

import numpy as np
import pytest
from xdsl.dialects.builtin import IndexType, i32

from odsgen.dialects import arith, scf
from odsgen.dialects.pipeline import (
    Error,
    Rewriter,
    compile,
    parse,
    run_passes,
    to_text,
)
from odsgen.generator.api import load
from tests.support.commands import tool

DEFS = Path(__file__).with_name("fixtures") / "regions.ods"
BRANCHES = """
  %small = arith.cmpi slt, %Y, %x : i32
  cf.cond_br %small, ^low, ^high
^low:
  r.yield %x : i32
^high:
  %next = arith.addi %Y, %x : i32
  r.yield %next : i32
"""
SQUARE = "%next = arith.muli %Y, %Y : i32\n r.yield %next : i32"


@pytest.fixture(scope="module")
def r():
    return load(DEFS)


def function(body, arguments="%x: i32"):
    return f"func.func @f({arguments}) -> i32 {{\n%r = {body}\n return %r : i32\n}}"


def wrapped(op, body):
    return function(f"r.{op} %x {{\n^entry(%y: i32):\n{body.replace('%Y', '%y')}\n}}")


def chosen(y, x):
    return x if y < x else y + x


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (wrapped("twice", SQUARE), lambda x: x**4),
        (wrapped("thrice", SQUARE), lambda x: x**8),
        (wrapped("once", SQUARE), lambda x: x**2),
        (wrapped("twice", BRANCHES), lambda x: chosen(chosen(x, x), x)),
        (
            function(
                "r.moved %x {\n%one = arith.constant 1 : i32"
                f"{BRANCHES.replace('%Y', '%one')}}}"
            ),
            lambda x: chosen(1, x),
        ),
        (function("r.sign %x : (i32) -> i32"), lambda x: -10 if x < 0 else 10),
        (
            function("r.bit_length %x : (i32) -> i32"),
            lambda x: (x % 2**32).bit_length(),
        ),
    ],
)
def test_regions_are_built_moved_and_inlined(r, text, expected):
    kernel = compile(text, dialects=[r])
    for x in (-3, 0, 1, 2, 7):
        assert kernel.f(x) == expected(x)


@pytest.mark.parametrize("shape", [(), (5,), (2, 3, 4), (3, 0)])
def test_a_nest_is_as_deep_as_the_rank(r, shape):
    type = f"memref<{'?x' * len(shape)}i32>"
    text = function(f"r.total %m : ({type}) -> i32", f"%m: {type}")
    array = np.random.default_rng(0).integers(-99, 99, shape, np.int32)
    assert compile(text, dialects=[r]).f(np.asarray(array)) == array.sum()


def test_ops_are_built_in_the_order_written(r):
    text = function(
        "r.exchange %m, %x : (memref<i32>, i32) -> i32", "%m: memref<i32>, %x: i32"
    )
    assert compile(text, dialects=[r]).f(np.array(3, np.int32), 10) == 7


def test_each_do_of_a_comprehension_has_its_own_item(r):
    kernel = compile(
        function("r.square_of %x : (index) -> i32", "%x: index"), dialects=[r]
    )
    assert [kernel.f(x) for x in range(5)] == [0, 1, 4, 9, -1]


def test_a_later_region_takes_the_types_that_an_earlier_one_yields(r):
    text = function("r.gcd %x, %y : (i32, i32) -> i32", "%x: i32, %y: i32")
    assert compile(text, dialects=[r]).f(84, 60) == math.gcd(84, 60)


def test_a_moved_region_gets_its_new_terminator(r):
    body = f"r.unless %c, %x {{ {SQUARE.replace('%Y', '%x')} }}"
    module = parse(function(body, "%c: i1, %x: i32"), dialects=[r])
    run_passes(module, "canonicalize", dialects=[r])
    assert "scf.if" in tool("mlir-opt", input=to_text(module)).output
    assert [compile(module).f(c, 5) for c in (True, False)] == [5, 25]


def test_blocks_are_refused_in_a_region_that_has_only_one(r):
    with pytest.raises(Error, match=r"a region of scf\.for has only one block"):
        compile(wrapped("thrice", BRANCHES), dialects=[r])


def test_a_rewriter_in_python():
    module = parse(function("arith.muli %x, %x : i32"))
    old = next(op for op in module.walk() if isinstance(op, arith.MuliOp))
    x, rewriter = old.lhs, Rewriter(old)
    with rewriter.at_start(old.parent):
        count = rewriter.value(arith.IndexCastOp, x, out=IndexType())
    zero = rewriter.constant(0, i32)
    loop = rewriter.build(
        scf.ForOp,
        0,
        count,
        1,
        [zero],
        region=lambda _, sum: rewriter.build(arith.AddiOp, sum, x),
    )
    with pytest.raises(ValueError, match="it has uses"):
        rewriter.erase(old)
    rewriter.replace(old, loop)
    with rewriter.after(loop):
        (again,) = rewriter.inline(loop.region, count, loop.results[0])
    loop.parent.last_op.operands = [again]
    assert "arith.muli" not in tool("mlir-opt", input=to_text(module)).output
    assert compile(module).f(7) == 7 * 7 + 7

"""A plug-in's passes, regions and interfaces, and the rest of ODS, beside odsgen's own.

The plug-in holds the dialects that other tests define, so that it has to keep up with them.
"""

import math
import re
from pathlib import Path

import pytest

from odsgen.dialects.pipeline import compile
from tests.generator.emit.tablegen.sides import FIXTURES, SEPARATOR
from tests.support.commands import odsgen, tool

TESTS = Path(__file__).parents[3]
LANGUAGE = TESTS / "filecheck" / "language"
PASSES = TESTS / "filecheck" / "passes"
SOURCES = [
    FIXTURES / "mixed.ods",
    *(LANGUAGE / f"{name}.ods" for name in ("graph", "kinds", "names", "sized")),
    PASSES / "commutative.ods",
    PASSES / "own.ods",
    TESTS / "compiler" / "passes" / "rule_passes" / "fixtures" / "pair.ods",
    TESTS / "generator" / "runtime" / "rewriting" / "fixtures" / "regions.ods",
]
DEFS = [option for source in SOURCES[::-1] for option in ("--defs", source)]


@pytest.fixture(scope="module")
def stock(built_once):
    def build(folder):
        done = odsgen("plugin", *SOURCES, "-o", folder / "mixed.so")
        assert done.status == 0, done.messages

    plugin = built_once("mixed", build) / "mixed.so"
    load = f"--load-dialect-plugin={plugin}", f"--load-pass-plugin={plugin}"
    return lambda text, *options: tool("mlir-opt", *load, *options, input=text)


def ours(text, *options):
    return odsgen("opt", *DEFS, *options, input=text)


def output(done):
    assert done.status == 0, done.messages
    return done.output


def parts(name):
    """Each with the option for the passes that it names."""
    return [
        pytest.param(text, f"--pass-pipeline=builtin.module({passes})", id=passes)
        for text in (FIXTURES / name).read_text().split(SEPARATOR)
        for passes in re.findall(r"PASSES: (.*)", text)
    ]


@pytest.mark.parametrize(("text", "pipeline"), parts("passes.mlir"))
def test_a_pass_makes_the_same_ir(stock, text, pipeline):
    expected = output(stock(output(ours(text, pipeline))))
    assert output(stock(text, pipeline)) == expected != output(stock(text))


@pytest.mark.parametrize(("text", "pipeline"), parts("failing_passes.mlir"))
def test_a_pass_fails_in_the_same_words(stock, text, pipeline):
    for side in ours, stock:
        output(side(text, pipeline, "--verify-diagnostics"))
    assert stock(text, pipeline).status == 1


@pytest.mark.parametrize(("text", "pipeline"), parts("interfaces.mlir"))
def test_upstream_passes_ask_the_interfaces(stock, text, pipeline, tmp_path):
    (checks := tmp_path / "checks").write_text(text)
    output(tool("FileCheck", checks, input=output(stock(text, pipeline))))


@pytest.mark.parametrize(
    "file",
    [
        *(LANGUAGE / f"{name}.mlir" for name in ("kinds", "names", "sized")),
        PASSES / "commutative.mlir",
    ],
    ids=lambda file: file.stem,
)
def test_valid_ir_is_read_and_canonicalized_alike(stock, file):
    text = file.read_text().split(SEPARATOR)[0]
    expected = output(stock(output(ours(text, "--canonicalize"))))
    assert output(stock(text, "--canonicalize")) == expected


def test_rules_end_on_the_cycles_of_a_graph_region(stock):
    text = (LANGUAGE / "graph.mlir").read_text().split(SEPARATOR)[0]
    assert re.search(r"(%\w+) = g.shift \1 by 3", output(stock(text, "--canonicalize")))


SQUARE = "{ ^bb0(%y: i32): %z = arith.muli %y, %y : i32 r.yield %z : i32 }"
CAPPED = """{
^bb0(%y: i32):
  %cap = arith.constant 20 : i32
  %small = arith.cmpi slt, %y, %cap : i32
  cf.cond_br %small, ^low, ^high
^low:
  %z = arith.addi %y, %y : i32
  r.yield %z : i32
^high:
  r.yield %y : i32
}"""
BUILT = {
    f"r.twice %x {SQUARE}": lambda x: x**4,
    f"r.once %x {SQUARE}": lambda x: x**2,
    f"r.twice %x {CAPPED}": lambda x: x if x >= 20 else 2 * x if x >= 10 else 4 * x,
    "r.moved %x { %z = arith.addi %x, %x : i32 r.yield %z : i32 }": lambda x: 2 * x,
    "mixed.square %x : (i32) -> i32": lambda x: x * x,
    "r.sign %x : (i32) -> i32": lambda x: 10,
    "r.gcd %x, %twelve : (i32, i32) -> i32": lambda x: math.gcd(x, 12),
    "r.bit_length %x : (i32) -> i32": int.bit_length,
    "r.square_of %i : (index) -> i32": lambda x: x * x if x < 4 else -1,
    "r.exchange %m, %x : (memref<i32>, i32) -> i32": lambda x: x - 12,
}


def test_regions_and_blocks_lower_to_llvm(stock):
    functions = (f"""func.func @f{at}(%x: i32) -> i32 {{
          %twelve = arith.constant 12 : i32
          %i = arith.index_cast %x : i32 to index
          %m = memref.alloca() : memref<i32>
          memref.store %twelve, %m[] : memref<i32>
          %r = {op}
          return %r : i32
        }}""" for at, op in enumerate(BUILT))
    passes = "--convert-to-llvm", "--reconcile-unrealized-casts"
    program = compile(output(stock("\n".join(functions), *passes)))
    for at, expected in enumerate(BUILT.values()):
        for x in 0, 3, 14, 30:
            assert getattr(program, f"f{at}")(x) == expected(x), (at, x)


def holding(op):
    return f"""func.func @f(%n: index, %m: index, %x: i32) {{
      scf.for %i = %n to %m step %n {{
        %r = mixed.{op} %x {{n = 1}} : (i32) -> i32
        mixed.sums %r, () : i32
      }}
      return
    }}"""


IS_ODD = "needs `bool is_odd(int64_t n)`, which the plug-in was built without"


@pytest.mark.parametrize(
    ("text", "passes", "message"),
    [
        ("mixed.checked {n = 1} : () -> ()", "", f"1:1: error: mixed.checked {IS_ODD}"),
        ("mixed.spelled IV", "", "needs `::mlir::ParseResult parseRoman("),
        ('"mixed.spelled"() {n = 4} : () -> ()', "", "needs `void printRoman("),
        (holding("folded"), "canonicalize", f"3:14: error: mixed.folded {IS_ODD}"),
        (holding("rewritten"), "canonicalize", f"mixed.rewritten {IS_ODD}"),
        (holding("lowered"), "convert-to-llvm", f"mixed.lowered {IS_ODD}"),
        (holding("converted"), "odd", f"3:14: error: mixed.converted {IS_ODD}"),
        (holding("asked"), "loop-invariant-code-motion", f"mixed.asked {IS_ODD}"),
        ("", "in-python", "the pass in-python is Python, so it needs `"),
        ("", "ours-alone", "runs select, which stock MLIR does not have"),
    ],
)
def test_what_is_missing_is_named_where_it_is_needed(stock, text, passes, message):
    done = stock(text, f"--pass-pipeline=builtin.module({passes})")
    assert done.status == 1
    assert message in done.messages

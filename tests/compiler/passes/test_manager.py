"""Pipelines and flags, what is verified, and what can be shown of a run."""

import re

import pytest

from odsgen.dialects.pipeline import Error, Target, parse, run_passes, to_text
from odsgen.generator.api import load
from tests.support.commands import odsgen, tool

DEFS = """dialect d
use arith
op twice(x: i32) -> i32 {
  is Pure
  fold x if is_constant(x) and x.value == 0
  lower arith.addi(x, x)
}
op half(x: i32) -> i32 { is Pure }
rewrite cancel: half(twice(x, result = t)) => x if has_one_use(t)
rewrite narrow: half(half(x)) => arith.trunci(x, out = i8)
rewrite known: half(x) => const(x.value / 2)

/// Notes the target's name.
pass mark = "support:mark"
pass spoil = "support:spoil"
pass retype = "support:retype"
pass raises = "support:raises"
pass copies = "support:copies"
pass missing = "support:missing"
pass foreign = "support:foreign"
pass tidy = [mark, cse]
"""
SUPPORT = """
from xdsl.dialects import arith, builtin

def mark(module, target):
    module.attributes["d.mark"] = builtin.StringAttr(target.name)

def spoil(module, target):
    next(op for op in module.walk() if op.name == "func.return").operands = []

def retype(function, target):
    if not function.body.blocks:
        function.function_type = builtin.FunctionType.from_lists([], [])

def raises(module, target):
    raise KeyError("lost")

def copies(module, target):
    return module.clone()

def foreign(module, target):
    module.body.block.add_op(arith.ConstantOp.from_int_and_width(5, 32))
"""
BODY = """(%a: i32) -> i32 {
  %x = arith.muli %a, %a : i32
  %y = arith.muli %a, %a : i32
  %z = arith.subi %x, %y : i32
  return %z : i32
}"""
NESTED = f"func.func @f{BODY}\nmodule @m {{ func.func @g{BODY} }}\nfunc.func @h{BODY}"


@pytest.fixture(scope="module")
def defs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("passes")
    (folder / "support.py").write_text(SUPPORT)
    (folder / "d.ods").write_text(DEFS)
    return folder / "d.ods"


def shape(text):
    """The names of values and the layout are ours."""
    return re.findall(r"IR Dump.*\)|@\w+|arith\.\w+", text)


@pytest.mark.parametrize(
    "pipeline",
    [
        "builtin.module()",
        "builtin.module(func.func(cse,canonicalize))",
        "builtin.module(builtin.module(func.func(cse)))",
        " builtin.module(\n any(cse{}), func.func( canonicalize ))",
        "any(cse)",
    ],
)
def test_a_pipeline_runs_and_prints_as_in_stock_mlir(pipeline):
    options = f"-pass-pipeline={pipeline}", "--mlir-disable-threading"
    options += "-mlir-print-ir-after-all", "--mlir-print-ir-before=cse"
    ours = odsgen("opt", *options, input=NESTED)
    stock = tool("mlir-opt", *options, input=NESTED)
    assert shape(ours.output) == shape(stock.output) != []
    assert shape(ours.messages) == shape(stock.messages)


@pytest.mark.parametrize(
    ("pipeline", "column", "message"),
    [
        ("builtin.module(cse", 19, "the `)` that closes `builtin.module(`"),
        ("cse,,cse", 5, "expected the name of a pass"),
        ("cse)", 4, "expected `,` or the end"),
        ("cse canonicalize", 5, "expected `,` or the end"),
        ("cse{a={}", 4, "a `}` to close this"),
        ("cse, tile_loops", 6, "did you mean `tile-loops`?"),
        ("func.fnc(cse)", 1, "did you mean `func.func`?"),
        ("cse(x)", 1, "options in braces"),
        ("func.func(scf.for(cse))", 11, "IsolatedFromAbove"),
        ("canonicalize{top-down=true}", 1, "unknown option `top-down`"),
        ("any(" * 5000, 405, "levels of nesting"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_fault_in_a_pipeline_is_at_its_column(pipeline, column, message):
    outcome = odsgen("opt", "--pass-pipeline", pipeline, input="")
    assert outcome.status == 1
    assert outcome.messages.startswith(f"--pass-pipeline:1:{column}: error: ")
    assert message in outcome.messages


def test_flags_and_pipelines_run_in_the_order_given(defs):
    words = "-tidy", "-p", "canonicalize,mark", "--defs", defs, "--cse"
    said = odsgen(
        "opt", *words, "--mlir-timing", "--mlir-print-ir-before-all", input=""
    )
    assert re.findall(r"\((\S+)\) //", said.messages) == [
        *("tidy", "mark", "cse", "canonicalize", "mark", "cse")
    ]
    assert re.findall(r"%\)  (.*)", said.messages) == [
        *("Parser", "Tidy", "  Mark", "  CSE", "Canonicalizer", "Mark", "CSE"),
        *("Output", "Rest", "Total"),
    ]


def test_the_help_and_a_misspelt_flag_know_the_users_passes(defs):
    assert re.search(r"--mark +Notes the", odsgen("opt", "-h", "--defs", defs).output)
    outcome = odsgen("opt", "--defs", defs, "--tidi", input="")
    assert (outcome.status, "did you mean `--tidy`" in outcome.messages) == (2, True)


@pytest.mark.parametrize(
    ("pipeline", "message"),
    [
        ("spoil,cse", r"<stdin>:5:3: error: after the pass `spoil`: .*func.return"),
        ("func.func(spoil)", r"<stdin>:5:3: error: after the pass `spoil`"),
        ("func.func(retype)", r"<stdin>:7:\d+: error: after `func.func\(retype\)`"),
        ("func.func(convert-to-llvm)", "runs on a whole module"),
        (
            "raises",
            r"(?s)d.ods:\d+:\d+: error: .*`raises` failed: KeyError.*support.py",
        ),
        ("missing", r"`missing` cannot be loaded from support:missing"),
        ("copies", r"changes its module in place"),
    ],
)
def test_a_pass_that_fails_leaves_no_output(defs, pipeline, message):
    text = f"""func.func @f{BODY}
      func.func @h(%a: i32) {{ call @g(%a) : (i32) -> () return }}
      func.func private @g(i32)"""
    outcome = odsgen("opt", "--defs", defs, "-p", pipeline, input=text)
    assert (outcome.status, outcome.output) == (1, "")
    assert re.search(message, outcome.messages), outcome.messages


def test_the_trace_tells_why_each_rule_declined(defs):
    text = """func.func @f(%a: i32) -> (i32, i32, i32) {
      %t = d.twice %a : (i32) -> i32
      %h = d.half %t : (i32) -> i32
      %q = d.half %h : (i32) -> i32
      %u = d.twice %q : (i32) -> i32
      %v = d.half %u : (i32) -> i32
      return %t, %h, %v : i32, i32, i32
    }"""
    words = "opt", "--defs", defs, "--canonicalize"
    said = odsgen(*words, "--trace-rules", "-", input=text).messages.replace(
        str(defs), "d"
    )
    for line in [
        "2:12: d.twice: a `fold` clause (d:5) declined: its guard is false",
        "3:12: d.half: `cancel` (d:9) declined: its guard is false",
        "3:12: d.half: `known` (d:11) declined: an expression has no value",
        "4:12: d.half: `cancel` (d:9) declined: `x` of d.half does not match `d.twice(...)`",
        "4:12: d.half: `narrow` (d:10) declined: its replacement does not verify",
        "6:12: d.half: `cancel` (d:9) fired",
    ]:
        assert f"<stdin>:{line}" in said
    chosen = odsgen(*words, "--trace-rules=nar*", input=text).messages.splitlines()
    assert chosen and all("`narrow`" in line for line in chosen)
    assert odsgen(*words, input=text).messages == ""
    words = "opt", "--defs", defs, "--convert-to-llvm", "--trace-rules=d.ods"
    assert "d.ods:6) fired" in odsgen(*words, input=text).messages


def test_compile_takes_passes_and_shows_its_own():
    words = "compile", "-", "-p", "cse", "--mlir-print-ir-after-all", "--emit=mlir"
    outcome = odsgen(*words, input=f"func.func @f{BODY}")
    assert "llvm.mul" not in outcome.output
    shown = re.findall(r"\((\S+)\) //", outcome.messages)
    assert shown[:4] == ["cse", "canonicalize", "select", "convert-to-llvm"]


def test_from_python(defs):
    d = load(defs)
    module = parse("", dialects=[d])
    run_passes(module, "tidy, foreign", dialects=[d], target=Target("aarch64"))
    assert 'd.mark = "aarch64"' in to_text(module)
    assert "arith.constant 5 : i32" in to_text(module)
    with pytest.raises(Error, match="no pass `tidy`"):
        run_passes(module, "tidy", dialects=[])
    with pytest.raises(Error, match=r"a\.mlir:1:1: error"):
        parse("func.return", name="a.mlir")
    with pytest.raises(TypeError, match="such as `parse` gives"):
        run_passes("module {}", "cse")

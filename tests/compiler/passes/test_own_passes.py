"""Passes as the author of a dialect combines them."""

import pytest

from odsgen.dialects.pipeline import compile, parse, run_passes, to_text
from odsgen.generator.api import generate, load
from odsgen.generator.runtime.support.diagnostics import Error

DIALECT = """dialect steps
use arith
op twice(a: i32) -> i32
op add(a: i32, b: i32; note: string?) -> i32
pass last { lowers steps
            convert add(a, b) => arith.addi(a, b) }
pass first { rewrite expand: twice(a) => add(a, a) }
pass both = [first, last] { lowers steps }
extern shifted(rewriter: Rewriter, x: Value, by: int) -> Value = "steps_marking:shifted"
pass shift { convert twice(a) => shifted(a, 1) }
pass mark = "steps_marking:mark"
"""
PROGRAM = """func.func @f(%a: i32) -> i32 {
  %b = steps.twice %a : (i32) -> i32
  return %b : i32
}"""
MARKING = """
from steps import TwiceOp
from xdsl.dialects.builtin import UnitAttr
from odsgen.dialects import arith

def shifted(rewriter, x, by):
    return rewriter.value(arith.ShliOp, x, by)

def mark(module, target):
    for op in module.walk():
        if isinstance(op, TwiceOp):
            op.attributes["marked"] = UnitAttr()
"""


@pytest.fixture
def source(tmp_path):
    (tmp_path / "steps_marking.py").write_text(MARKING)
    (tmp_path / "steps.ods").write_text(DIALECT)
    return tmp_path / "steps.ods"


def after(passes, text, source):
    dialects = [load(source)]
    module = parse(text, dialects=dialects)
    run_passes(module, passes, dialects=dialects)
    return to_text(module)


def test_compile_takes_the_list_that_holds_the_lowering_pass(source):
    dialects = [load(source)]
    assert compile(parse(PROGRAM, dialects=dialects), dialects=dialects).f(21) == 42


def test_an_extern_with_arguments_gets_the_rewriter(source):
    assert compile(after("shift", PROGRAM, source)).f(21) == 42


def test_a_fault_in_a_library_is_shown_at_the_line_that_called_it(source):
    wrong = MARKING.replace("arith.ShliOp, x, by", "arith.ShliOp(x, x), None")
    source.with_name("steps_marking.py").write_text(wrong)
    with pytest.raises(Error, match=r"steps_marking.py:7:1: note: raised here"):
        after("shift", PROGRAM, source)


def test_a_part_that_the_pattern_leaves_out_is_named(source):
    noted = PROGRAM.replace("twice %a : (i32)", 'add %a, %a {note = ""} : (i32, i32)')
    with pytest.raises(Error, match="has `note`, which the pattern leaves out"):
        after("last", noted, source)


def test_a_python_pass_imports_the_classes_of_each_load(source):
    assert "marked" in after("mark", PROGRAM, source)
    assert "marked" in after("mark", PROGRAM, source)
    generate([source], source.parent)
    assert source.with_suffix(".py").exists()
    assert "marked" in after("mark", PROGRAM, source)


def test_a_users_module_keeps_the_dialects_name(source):
    source.with_suffix(".py").write_text("from xdsl.ir import Block as TwiceOp")
    assert "marked" not in after("mark", PROGRAM, source)


def test_commutative_operands_stay_where_the_other_order_would_not_verify(tmp_path):
    (tmp_path / "c.ods").write_text("""dialect c
        op scale(by: Int, x: Int) -> i64 { is Commutative
                                           verify by.type.bits <= x.type.bits else "" }
        op either(a: Int, b: Int) -> i64 { is Commutative }""")
    text = """func.func @f(%x: i64) {
      %n = arith.constant 2 : i32
      %a = c.scale %n, %x : (i32, i64) -> i64
      %b = c.either %n, %x : (i32, i64) -> i64
      return
    }"""
    printed = after("canonicalize", text, tmp_path / "c.ods")
    assert "c.scale %n, %x" in printed and "c.either %x, %n" in printed

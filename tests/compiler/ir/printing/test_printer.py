from pathlib import Path

import pytest

from odsgen.compiler.ir.printing.printer import print_module
from odsgen.generator.runtime.ir.walk import walk
from tests.compiler.ir.support import read, stock

KERNEL = (Path(__file__).parents[1] / "fixtures/kernel.mlir").read_text()
GENERIC = "--mlir-print-op-generic"
UNNAMED = """
func.func private @pair(i32) -> (i32, i32)
func.func @f(%0: i32, %1: i1) -> i32 {
  %2, %3 = func.call @pair(%0) : (i32) -> (i32, i32)
  %4 = scf.if %1 -> (i32) {
    %5:2 = func.call @pair(%3) : (i32) -> (i32, i32)
    scf.yield %5#1 : i32
  } else {
    %5 = builtin.unrealized_conversion_cast %1 : i1 to i32
    scf.yield %5 : i32
  }
  "t.regions"() ({
  ^entry(%9: i8):
    "t.jump"(%9)[^next] <{z = 1, a}> {y, b} : (i8) -> ()
  ^next:
    builtin.module {}
    "t.end"() : () -> ()
  }, {}, {
  ^empty:
  }) : () -> ()
  cf.cond_br %1, ^join(%4 : i32), ^join(%2 : i32)
^lost:
  cf.br ^join(%0 : i32)
^join(%7: i32):
  cf.br ^exit
^exit:
  func.return %7 : i32
}
%20 = builtin.unrealized_conversion_cast to i8
func.func @g(%0: i8) {
  %1 = "t.x"(%0) : (i8) -> i8
  return
}
"""


def test_the_custom_form_is_stocks():
    assert print_module(read(UNNAMED)) == stock(UNNAMED)


def test_the_generic_form_is_stocks():
    assert print_module(read(UNNAMED), generic=True) == stock(UNNAMED, GENERIC)


@pytest.mark.parametrize("text", [KERNEL, UNNAMED], ids=["named", "unnamed"])
def test_printing_is_a_fixed_point_that_stock_reads(text):
    forms = [print_module(read(text), generic) for generic in (False, True)]
    for form in forms:
        assert [print_module(read(form), generic) for generic in (False, True)] == forms
        assert stock(form) == stock(text)


def test_the_users_names_are_kept():
    printed = print_module(read(KERNEL))
    assert "%total = scf.for %i = %zero" in printed
    assert "%total = arith.addf %sum, %x_1 : f32" in printed
    assert "%r:2 = call @pair(%k)" in printed
    assert "^bb1(%r#1 : i32)" in printed


def test_each_result_keeps_its_own_name():
    text = '%a, %b:2, %7 = "t.x"() : () -> (i8, i8, i8, i8)'
    assert '%a, %b:2, %0 = "t.x"()' in print_module(read(text))


def test_a_made_up_name_does_not_displace_the_users():
    module = read("\n".join(f'%{n} = "t.x"() : () -> i8' for n in ("a", "b", "a_1")))
    walk(module)[2].results[0].name_hint = "a"
    names = [line.split()[0] for line in print_module(module).splitlines()[1:-1]]
    assert names == ["%a", "%a_2", "%a_1"]


GRAPH = """
"t.use"(%late) : (i8) -> ()
"t.r"() ({
  %inner = "t.x"(%late, %own) : (i8, i8) -> i8
}) : () -> ()
%own = "t.r"() ({
  %inner = "t.x"(%own) : (i8) -> i8
}) : () -> i8
func.func @f(%x: i8) {
  "t.use"(%x) : (i8) -> ()
  return
}
%late = "t.x"() : () -> i8
"""


@pytest.mark.parametrize("text", [KERNEL, GRAPH], ids=["kernel", "graph"])
@pytest.mark.parametrize("hint", ["same", "arg0", "aé"])
def test_values_with_one_name_stay_apart(text, hint):
    module = read(text)
    for op in walk(module):
        blocks = [block for region in op.regions for block in region.blocks]
        for value in (*op.results, *(arg for block in blocks for arg in block.args)):
            value.name_hint = hint
    printed = print_module(module)
    assert stock(printed) == stock(text)
    assert print_module(read(printed)) == printed

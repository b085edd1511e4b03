import re
import subprocess
from pathlib import Path

import pytest

from odsgen.compiler.backend.tools import find_tool
from odsgen.compiler.ir.context import Context
from odsgen.compiler.ir.parsing.module_parser import parse_module
from odsgen.compiler.ir.printing.printer import print_module
from odsgen.compiler.passes.costs.report import report_costs
from odsgen.compiler.passes.environment import PassEnvironment
from odsgen.compiler.passes.pipelines import require_step
from odsgen.dialects.pipeline import Error, Target, compile
from odsgen.generator.api import load
from odsgen.generator.runtime.registry.dialect import IMPORTED
from odsgen.generator.runtime.support.diagnostics import Source
from odsgen.generator.runtime.support.files import read_source

DEFINITIONS = """
dialect priced
use arith
use targets

op triple[T: i32 | vector<4xi32> | vector<2xi64>](x: T) -> T {
  is Pure
  lower arith.muli(x, const(3))
  lower arith.addi(arith.addi(x, x), x)
}

op larger(a: i32, b: i32) -> i32 {
  is Pure
  intrinsic "llvm.smax"
  lower arith.select(arith.cmpi(a, b, predicate = sgt), a, b)
}

op opaque(x: i32) -> i32 { is Pure }

target board: targets.aarch64 {
  multiply = 1
  cost vector { arith.muli = multiply * result.type.lanes }
  cost energy { "arith.*" = 2  "arith.add*" = 3  arith.muli = 4 }
  cost total: energy { arith.addi = 5  default = 6 }
  cost broken { default = 1 / (len(operands) - 2) }
}
"""

LONG_PRODUCT = """
  %x = arith.extsi %a : vector<8xi8> to vector<8xi16>
  %r = arith.muli %x, %x : vector<8xi16>
"""


@pytest.fixture(scope="module")
def priced(tmp_path_factory):
    (file := tmp_path_factory.mktemp("priced") / "priced.ods").write_text(DEFINITIONS)
    return load(file).DIALECT


def function(body, argument, result=None):
    result = result or argument
    return (
        f"func.func @f(%a: {argument}) -> {result} {{\n{body}\nreturn %r : {result}\n}}"
    )


def after(name, text, target, dialects=()):
    context = Context(dialects)
    module = parse_module(Source("in", text), context)
    require_step(name, context).run(module, PassEnvironment(target, context))
    return print_module(module)


def last_op(body, argument, result=None, dialects=()):
    module = parse_module(
        Source("in", function(body, argument, result)), Context(dialects)
    )
    return list(module.walk())[-2]


def llvm_costs(machine, instructions):
    functions = (
        f"define void @f{n}({t} %a) {{\n {text}\n ret void\n}}\n"
        for n, (t, text) in enumerate(instructions)
    )
    options = [
        f"-mtriple={machine.triple}",
        f"-mcpu={machine.cpu}",
        f"-mattr={machine.features}",
    ]
    command = [
        find_tool("opt"),
        *options,
        "-passes=print<cost-model>",
        "-disable-output",
    ]
    printed = subprocess.run(
        command, input="".join(functions), text=True, capture_output=True
    ).stderr
    return list(map(int, re.findall(r"'f\d+':\n.*cost of (\d+)", printed)))


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("x86_64", {}),
        ("x86_64", {"features": "+avx2"}),
        ("x86_64", {"cpu": "silvermont"}),
        ("x86_64_v4", {}),
        ("x86_64_v4", {"features": "-avx512f"}),
        ("aarch64", {"cpu": "cortex-a57"}),
        ("aarch64_sve", {}),
        ("riscv64_v", {}),
        ("wasm32", {}),
    ],
)
def test_the_default_is_llvms_cost_for_the_cpu(name, options):
    target, ours, theirs = Target(name, **options), [], []
    for lanes, bits in (4, 32), (16, 8), (8, 64), (32, 16):
        type, llvm = f"vector<{lanes}xi{bits}>", f"<{lanes} x i{bits}>"
        for op, instruction in (
            ("addi", "add"),
            ("muli", "mul"),
            ("shrsi", "ashr"),
            ("shrui", "lshr"),
        ):
            ours.append(last_op(f"%r = arith.{op} %a, %a : {type}", type))
            theirs.append((llvm, f"{instruction} {llvm} %a, %a"))
        ours.append(
            last_op(
                f"%c = arith.constant dense<7> : {type}\n%r = arith.divsi %a, %c : {type}",
                type,
            )
        )
        theirs.append((llvm, f"sdiv {llvm} %a, splat (i{bits} 7)"))
        ours.append(
            last_op(
                f"%r = arith.sitofp %a : {type} to vector<{lanes}xf32>",
                type,
                f"vector<{lanes}xf32>",
            )
        )
        theirs.append((llvm, f"sitofp {llvm} %a to <{lanes} x float>"))
    assert list(map(target.cost, ours)) == llvm_costs(target._machine, theirs)


@pytest.mark.parametrize("cpu", ["cortex-a57", "neoverse-n1", "generic"])
def test_a_division_costs_what_llvm_mca_says(cpu):
    command = [find_tool("llvm-mca"), "-mtriple=aarch64", f"-mcpu={cpu}"]
    printed = subprocess.check_output(command, input="fdiv d0, d0, d1", text=True)
    cycles = float(re.search(r"Block RThroughput: (.*)", printed)[1])
    division = last_op("%r = arith.divf %a, %a : f64", "f64")
    assert Target("aarch64", cpu=cpu).cost(division) == round(cycles) > 4


def test_an_op_costs_what_it_lowers_to(priced):
    target = Target("aarch64")
    rows = last_op("%r = arith.addi %a, %a : vector<3x8xi32>", "vector<3x8xi32>")
    assert target.cost(rows) == 3 * 2
    triple = last_op(
        "%r = priced.triple %a : (vector<2xi64>) -> vector<2xi64>",
        "vector<2xi64>",
        dialects=[priced],
    )
    assert target.cost(triple) == 2
    assert (
        target.cost(
            last_op("%r = priced.opaque %a : (i32) -> i32", "i32", dialects=[priced])
        )
        is None
    )


@pytest.mark.parametrize("file", ["axpy_scalable.mlir", "matmul_int8_neon.mlir"])
def test_every_op_of_a_real_kernel_has_a_cost(file):
    context, target = Context(), Target("aarch64_sve")
    module = parse_module(
        read_source(Path(__file__).parents[4] / "examples" / file), context
    )
    report = report_costs(module, PassEnvironment(target, context), "vector")
    assert not report.lacking
    assert report.sums["memref.dim"] == 0 < report.total


def test_the_nearest_entry_answers(priced):
    target = Target("board", dialects=[priced])
    ops = [
        last_op(f"%r = arith.{name} %a, %a : i32", "i32")
        for name in ("addi", "subi", "muli")
    ]
    ops.append(ops[0].next_op)
    assert [target.cost(op, "energy") for op in ops] == [3, 2, 4, None]
    assert [target.cost(op, "total") for op in ops] == [5, 2, 4, 6]
    with pytest.raises(
        Error, match=r"priced\.ods:\d+:\d+: error: the `broken` cost of arith.addi"
    ):
        target.cost(ops[0], "broken")


def test_python_adds_a_model():
    target = Target(
        "x86_64", settings={"costs.ports.default": lambda _, op: len(op.operands)}
    )
    assert target.cost(last_op("%r = arith.addi %a, %a : i32", "i32"), "ports") == 2


@pytest.mark.parametrize(
    ("multiply", "used"), [(1, "llvm.mul"), (2, "llvm.mul"), (3, "llvm.add")]
)
def test_one_setting_changes_the_lowering(priced, multiply, used):
    target = Target("board", dialects=[priced], settings={"multiply": multiply})
    text = function("%r = priced.triple %a : (i32) -> i32", "i32")
    assert {
        *re.findall(
            "llvm.(?:mul|add)", after("convert-to-llvm", text, target, [priced])
        )
    } == {used}


@pytest.mark.parametrize(
    ("settings", "used"), [({}, "smax"), ({"costs.vector.priced.larger": 3}, "select")]
)
def test_the_cost_of_a_native_op_is_that_of_its_intrinsic(priced, settings, used):
    text = function(
        "%c = arith.constant 4 : i32\n%r = priced.larger %a, %c : (i32, i32) -> i32",
        "i32",
    )
    target = Target("host", settings=settings)
    assert used in after("convert-to-llvm", text, target, [priced])
    kernel = compile(text, target, dialects=[priced])
    assert [kernel.f(-9), kernel.f(9)] == [4, 9]


@pytest.mark.parametrize(("smull", "is_selected"), [(1, True), (2, True), (2.5, False)])
def test_one_setting_changes_the_selection(smull, is_selected):
    target = Target("aarch64", settings={"costs.vector.arm_neon.smull": smull})
    text = function(LONG_PRODUCT, "vector<8xi8>", "vector<8xi16>")
    assert ("smull" in after("select", text, target)) == is_selected


def test_an_op_that_stays_in_use_is_no_saving():
    target = Target("aarch64", settings={"costs.vector.arm_neon.smull": 2})
    body = LONG_PRODUCT.replace("%r", "%p") + "%r = arith.addi %p, %x : vector<8xi16>"
    assert "smull" not in after(
        "select", function(body, "vector<8xi8>", "vector<8xi16>"), target
    )


@pytest.mark.parametrize(("dear", "cheap"), [("smull", "umull"), ("umull", "smull")])
def test_the_cheapest_rule_is_selected(tmp_path, dear, cheap):
    rules = (
        f"rewrite by_{op}: arith.subi(arith.extsi(a), _) => arm_neon.{op}(a, a)\n"
        for op in ("smull", "umull")
    )
    (file := tmp_path / "rules.ods").write_text(
        "use arith\nuse arm_neon\n" + "".join(rules)
    )
    target = Target("aarch64", settings={f"costs.vector.arm_neon.{dear}": 1.5})
    text = function(
        LONG_PRODUCT.replace("muli", "subi"), "vector<8xi8>", "vector<8xi16>"
    )
    dialect = load(file).DIALECT
    # These rules are wrong, and `compile` would find them among what was loaded.
    IMPORTED.pop(dialect.name, None)
    assert cheap in after("select", text, target, [dialect])

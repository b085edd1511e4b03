import re
from pathlib import Path

import pytest
from xdsl.dialects.builtin import FileLineColLoc, IntAttr, ModuleOp, StringAttr

from odsgen.generator.runtime.ir.locations import location_of, place_of
from odsgen.generator.runtime.support.diagnostics import Source, Span
from tests.compiler.ir.support import parse, stock, with_attribute
from tests.support.commands import odsgen
from tests.support.random_programs import program


def test_a_location_is_ordinary_but_remembers_its_span():
    span = Span(Source("f", "a\n bc", first_line=5), 3, 5)
    op = ModuleOp([])
    op.location = location_of(span)
    assert op.location == FileLineColLoc(StringAttr("f"), IntAttr(6), IntAttr(2))
    assert place_of(op.clone()) == span


@pytest.mark.parametrize(
    ("location", "place"),
    [
        ("unknown", None),
        ('"name"', None),
        ('"name"("a":1:2)', "a:1:2"),
        ('callsite("a":1:2 at "b":3:4)', "a:1:2"),
        ('fused[unknown, "a":1:2, "b":3:4]', "a:1:2"),
    ],
)
def test_an_op_with_no_place_takes_its_parents(location, place):
    [holder] = parse(with_attribute(f"loc({location})")).ops
    inner = ModuleOp([])
    ModuleOp([inner]).location = holder.attributes["a"]
    assert place_of(inner) == place


DEBUG = "--mlir-print-debuginfo"
LOCATED = """#early = loc("front.py":1:1)
#scope = #u.scope<#early>
module {
func.func @f(%a: i32 {u.a} loc("a"(#early)), %m: memref<i32> loc(#late)) {
  %b = arith.addi %a, %a : i32 loc(callsite("g"("g.py":2:3 to 4:5) at #early))
  "u.op"() ({
  ^bb0(%c: i8 loc(unknown)):
    "u.end"() : () -> () loc(fused<#scope>[#early, "b"])
  }) : () -> () loc(unknown)
  memref.alloca_scope {
    memref.alloca_scope.return loc(#late)
  } loc("scope")
  cf.br ^next(%b : i32) loc(#late)
^next(%d: i32 loc(#late)):
  return loc("front.py":9:0)
} loc(#early)
} loc("module")
#late = loc("front.py":7:2)"""


@pytest.mark.parametrize("form", [(), ("--mlir-print-op-generic",)])
def test_locations_pass_through(form):
    outcome = odsgen("opt", "--allow-unregistered-dialect", DEBUG, *form, input=LOCATED)
    assert stock(outcome.output, DEBUG) == stock(LOCATED, DEBUG)


def test_a_deep_call_stack_is_printed_once():
    frames = [
        f'#l{n + 1} = loc(callsite("f{n}"("a.py":{n}:1) at #l{n}))' for n in range(900)
    ]
    ops = ['"u.op"() : () -> () loc(#l900)'] * 100
    text = "\n".join(['#l0 = loc("a.py":0:0)', *frames, "module {", *ops, '} loc("m")'])
    printed = odsgen("opt", "--allow-unregistered-dialect", DEBUG, input=text).output
    assert len(printed) < 2 * len(text)
    assert stock(printed, DEBUG) == stock(text, DEBUG)


def numbered_by_a_front_end(text):
    """Every op and argument gets a location of its own, in `front.py`."""
    printed = stock(text, DEBUG, "--mlir-print-local-scope", "--mlir-print-op-generic")
    return printed.replace('loc("<stdin>"', 'loc("front.py"')


def foreign_locations(printed):
    inline = [line for line in printed.splitlines() if "loc(" in line]
    assert inline
    return [line for line in inline if re.search(r'loc\((?!"front)', line)]


ROOT = Path(__file__).parents[3]
GENERIC_WITH_LOCATIONS = ("--mlir-print-op-generic", DEBUG)


@pytest.mark.parametrize("seed", range(0, 12, 4))
def test_lowering_gives_every_op_a_front_ends_location(seed):
    text = numbered_by_a_front_end("".join(program(seed + n).text for n in range(4)))
    lowered = odsgen("compile", "-", "--emit=mlir", DEBUG, input=text)
    assert lowered.status == 0, lowered.messages
    generic = stock(lowered.output, *GENERIC_WITH_LOCATIONS, "--mlir-print-local-scope")
    assert foreign_locations(generic) == []


@pytest.mark.parametrize(
    ("file", "passes"),
    [
        ("tests/compiler/lowering/fixtures/calls.mlir", "--convert-to-llvm"),
        ("tests/compiler/lowering/fixtures/control.mlir", "--cse --convert-to-llvm"),
        ("tests/compiler/lowering/fixtures/buffers.mlir", "--convert-to-llvm"),
        (
            "tests/compiler/backend/header/fixtures/offered.mlir",
            "--canonicalize --convert-to-llvm",
        ),
        (
            "tests/filecheck/dialects/arm_neon/select.mlir",
            "--target aarch64 --select --lower-to-raw",
        ),
        ("examples/xegpu/matmul.mlir", "--target xe --distribute-lanes"),
        (
            "benchmarks/throughput/kernels.mlir",
            "--target x86_64 --set cache.L1=1024 --tile-loops",
        ),
    ],
)
def test_every_pass_does(file, passes):
    text = numbered_by_a_front_end((ROOT / file).read_text())
    outcome = odsgen("opt", *passes.split(), *GENERIC_WITH_LOCATIONS, input=text)
    assert outcome.status == 0, outcome.messages
    assert foreign_locations(outcome.output) == []


@pytest.mark.parametrize(
    ("location", "heads"),
    [
        ('"p.toy":12:5', ["p.toy:12:5: error", "<stdin>:2:6: note: in this IR"]),
        ("#late", ["late.toy:1:2: error", "<stdin>:2:6: note: in this IR"]),
        ("unknown", ["<stdin>:2:6: error"]),
        ('"conv1"', ["<stdin>:2:6: error", 'note: the front end calls it "conv1"']),
        (
            'callsite("p.toy":1:1 at callsite("q.toy":2:2 at "r.toy":3:3))',
            [
                "p.toy:1:1: error",
                "q.toy:2:2: note: called from",
                "r.toy:3:3: note: called from",
                "<stdin>:2:6: note: in this IR",
            ],
        ),
    ],
)
def test_an_error_names_the_front_end_first(location, heads):
    text = f"""// expected-error @+1 {{{{arith.constant}}}}
%c = "arith.constant"() <{{value = 1 : i32}}> : () -> i64 loc({location})
#late = loc("late.toy":1:2)"""
    lines = re.findall(
        r"(?m)^\S.*(?:error|note).*|^note.*", odsgen("opt", input=text).messages
    )
    assert len(lines) == len(heads) and all(map(str.startswith, lines, heads))
    assert odsgen("opt", "--verify-diagnostics", input=text).status == 0


def test_so_does_an_error_in_lowering():
    text = """func.func @f(%x: f32) -> f32 {
      %y = "u.op"(%x) : (f32) -> f32 loc("p.toy":3:4)
      return %y : f32
    }"""
    options = "--allow-unregistered-dialect", "--convert-to-llvm"
    assert odsgen("opt", *options, input=text).messages.startswith("p.toy:3:4: error")

"""The rarer ops of `llvm` are read, printed and translated as stock MLIR does it."""

import json
import re
from pathlib import Path

import pytest

from odsgen.compiler.ir.context import Context
from odsgen.compiler.passes.environment import PassEnvironment
from odsgen.compiler.program import Program
from odsgen.dialects.pipeline import Target, parse
from tests.support.commands import odsgen, pipeline

TYPES = {
    "i": "vector<4xi32>", "l": "vector<4xi64>", "f": "vector<4xf32>", "d": "vector<4xf64>",
    "q": "vector<4x!llvm.ptr>", "m": "vector<4xi1>", "n": "i32", "x": "f32", "p": "!llvm.ptr",
}  # fmt: skip
# A letter of TYPES for each operand, and then for the result.
PREDICATED = {
    "iimn i": "add sub mul sdiv udiv srem urem ashr lshr shl and or xor smax smin umax umin",
    "ffmn f": "fadd fsub fmul fdiv frem",
    "fffmn f": "fma fmuladd",
    "nimn n": "reduce.add reduce.mul reduce.and reduce.or reduce.xor"
    " reduce.smax reduce.smin reduce.umax reduce.umin",
    "xfmn x": "reduce.fadd reduce.fmul reduce.fmax reduce.fmin",
    "miin i": "select merge",
    "imn l": "zext sext", "lmn i": "trunc", "fmn f": "fneg", "fmn d": "fpext", "dmn f": "fptrunc",
    "fmn i": "fptoui fptosi", "imn f": "uitofp sitofp", "qmn l": "ptrtoint", "lmn q": "inttoptr",
    "pmn i": "load", "ipmn ": "store", "pnmn i": "strided.load", "ipnmn ": "strided.store",
}  # fmt: skip


def predicated(name, signature):
    operands, result = signature.split(" ")
    name = f"llvm.intr.{'experimental.' * name.startswith('strided')}vp.{name}"
    values = ", ".join(f"%{letter}" for letter in operands)
    types = ", ".join(map(TYPES.get, operands))
    return f'"{name}"({values}) : ({types}) -> ({TYPES.get(result, "")})'


MODULE = "\n".join(
    [
        (Path(__file__).with_name("fixtures") / "intrinsics.mlir").read_text(),
        f"llvm.func @lanes({', '.join(f'%{v}: {type}' for v, type in TYPES.items())}) {{",
        *(
            predicated(n, each)
            for each, names in PREDICATED.items()
            for n in names.split()
        ),
        "llvm.return }",
    ]
)


def instructions(ir):
    """Without the names of values and blocks, or the alignments that go without saying."""
    lines = re.sub(
        r"%\w+| #\d+| nobuiltin| align \d+", "", pipeline("opt -S -passes=strip", ir)
    )
    return sorted(
        line for line in lines.split("\n") if line.startswith(("@", "de", "  "))
    )


def test_they_pass_through():
    assert pipeline("odsgen opt | mlir-opt", MODULE) == pipeline("mlir-opt", MODULE)


def test_they_are_translated_as_stock_translates_them(monkeypatch):
    # Else the ops whose results are unused would be gone.
    monkeypatch.setattr(Program, "_run", lambda *step: None)
    program = Program(parse(MODULE), PassEnvironment(Target("x86_64"), Context()))
    stock = pipeline("mlir-translate --mlir-to-llvmir", MODULE)
    assert instructions(program.plain_ir()) == instructions(stock)


def test_only_the_lanes_before_the_length_are_summed():
    text = """llvm.func @f(%n: i32) -> i32 {
      %v = llvm.mlir.constant(dense<[1, 20, 300, 4000]> : vector<4xi32>) : vector<4xi32>
      %m = llvm.mlir.constant(dense<[true, false, true, true]> : vector<4xi1>) : vector<4xi1>
      %r = "llvm.intr.vp.reduce.add"(%n, %v, %m, %n) : (i32, vector<4xi32>, vector<4xi1>, i32) -> i32
      llvm.return %r : i32
    }"""
    done = odsgen("run", "-", "--entry=f", "--arg=3", input=text)
    assert json.loads(done.output)["results"] == [3 + 1 + 300]


@pytest.mark.parametrize("command", ["run --entry=f", "compile --emit=asm"])
def test_constructors_are_never_skipped_in_silence(command):
    text = """llvm.func @f() { llvm.return }
    llvm.mlir.global_ctors ctors = [@f], priorities = [0 : i32], data = [#llvm.zero]"""
    done = odsgen(*command.split(), "-", input=text)
    assert done.messages.startswith("<stdin>:2:5: error: odsgen cannot")


@pytest.mark.parametrize(
    ("dialect", "file"),
    [
        ("llvm", "LLVMIR/LLVMOps"),
        ("llvm", "LLVMIR/LLVMIntrinsicOps"),
        ("gpu", "GPU/IR/GPUOps"),
        ("xegpu", "XeGPU/IR/XeGPU"),
    ],
)
def test_no_op_of_stock_mlirs_is_missing(dialect, file):
    include = pipeline("llvm-config --includedir").strip()
    declared = Path(include, f"mlir/Dialect/{file}.h.inc")
    names = re.findall(rf'StringLiteral\("({dialect}\.[\w.]+)"\)', declared.read_text())
    context = Context()
    assert len(names) > 20
    assert [name for name in names if not context.get_optional_op(name)] == []

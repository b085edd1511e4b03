"""Every builtin type crosses to LLVM as it does in stock MLIR."""

import json
import re

import numpy as np
import pytest

from tests.support.commands import odsgen, tool

AS_STOCK = [
    *("index", "i1", "i7", "si8", "ui64", "i128", "f16", "bf16", "f32", "f64", "f80", "f128"),
    *("f8E4M3FN", "complex<f32>", "(i32) -> i32"),
    *("vector<f32>", "vector<4xindex>", "vector<3xui8>", "vector<2x3x4xi1>"),
    *("!llvm.ptr", "!llvm.ptr<3>", "!llvm.array<2 x array<3 x i8>>"),
    *("!llvm.struct<(i32, ptr, vector<4xf32>)>", "!llvm.struct<packed (i8, i64)>"),
    *("memref<f32>", "memref<?x4xindex, 1>", "memref<2xvector<4xf32>>"),
]  # fmt: skip
SCALABLE = ["vector<[4]xf32>", "vector<2x[4]xi32>"]


def declaration(type):
    return f"func.func private @f({type})"


def parameters(text):
    return re.search(r"llvm.func @f\((.*)\)", text)[1]


@pytest.mark.parametrize("type", AS_STOCK + SCALABLE)
def test_a_type_lowers_as_in_stock_mlir(type):
    ours = odsgen("opt", "--convert-to-llvm", input=declaration(type))
    stock = tool("mlir-opt", "--convert-func-to-llvm", input=declaration(type))
    assert ours.status == 0, ours.messages
    assert parameters(ours.output) == parameters(stock.output)


@pytest.mark.parametrize(
    ("type", "having", "lacking"),
    [
        ("f80", "i686", "aarch64"),
        ("vector<2xf80>", "x86_64", "riscv64_v"),
        ("memref<4xf80>", "x86_64", "wasm32"),
        ("!llvm.struct<(f80)>", "x86_64", "aarch64"),
        ("vector<[4]xf32>", "aarch64_sve", "x86_64"),
        ("vector<[4]xf32>", "riscv64_v", "aarch64"),
        ("!llvm.ppc_fp128", "powerpc", "x86_64"),
        ("vector<[2]x4xf32>", None, "aarch64_sve"),
        ("tuple<f32>", None, "x86_64"),
    ],
)
def test_a_type_that_the_target_lacks_is_a_diagnostic(type, having, lacking):
    text = f"\nfunc.func @f(%x: {type}) -> {type} {{\n  return %x : {type}\n}}"
    refused = odsgen("compile", "-", "--target", lacking, input=text)
    assert refused.status == 1
    assert refused.messages.startswith("<stdin>:2:1: error:")
    assert type in refused.messages.splitlines()[0]
    assert refused.messages.count("error:") == 1
    if having:
        is_triple = having == "powerpc"
        options = (
            ["--set=triple=powerpc64le-linux-gnu"]
            if is_triple
            else ["--target", having]
        )
        assert odsgen("compile", "-", *options, input=text).messages == ""


@pytest.mark.parametrize("target", ["host", "aarch64", "i686"])
def test_values_of_each_kind_go_in_and_come_back(target):
    values = {
        "i1": True,
        "i7": -64,
        "ui8": 200,
        "si16": -300,
        "index": -5,
        "i128": -(2**100),
        "f16": 1.5,
        "bf16": -2.25,
        "f128": 0.1,
        "vector<f32>": 3.5,
        "vector<3xi1>": [True, False, True],
        "vector<2x3xui16>": [[1, 2, 3], [4, 5, 65535]],
        "vector<2x1x2xindex>": [[[1, -2]], [[3, 4]]],
    }
    types = ", ".join(values)
    names = ", ".join(f"%v{at}" for at in range(len(values)))
    typed = ", ".join(f"%v{at}: {type}" for at, type in enumerate(values))
    text = f"func.func @f({typed}) -> ({types}) {{\n  return {names} : {types}\n}}"
    arguments = [f"--arg={json.dumps(value)}" for value in values.values()]
    outcome = odsgen(
        "run", "-", "--entry=f", "--target", target, *arguments, input=text
    )
    assert outcome.messages == ""
    assert json.loads(outcome.output)["results"] == list(values.values())


@pytest.mark.parametrize(
    ("type", "dtype"), [("f16", np.float16), ("f32", np.float32), ("f64", np.float64)]
)
@pytest.mark.parametrize("value", [0.1, -0.0, 6e-8, 65504.0])
def test_a_float_constant_keeps_its_bits(type, dtype, value):
    bits = np.dtype(dtype).itemsize * 8
    text = f"""func.func @f() -> i{bits} {{
      %c = arith.constant {value:.17e} : {type}
      %r = arith.bitcast %c : {type} to i{bits}
      return %r : i{bits}
    }}"""
    outcome = odsgen("run", "-", "--entry=f", "-O0", input=text)
    assert json.loads(outcome.output)["results"] == [dtype(value).view(f"int{bits}")]


@pytest.mark.parametrize("type", ["bf16", "f80", "f128"])
def test_a_constant_of_each_other_float_has_its_value(type):
    cast = "extf" if type == "bf16" else "truncf"
    text = f"""func.func @f(%x: {type}) -> f64 {{
      %c = arith.constant -1.625 : {type}
      %s = arith.addf %x, %c : {type}
      %r = arith.{cast} %s : {type} to f64
      return %r : f64
    }}"""
    outcome = odsgen("run", "-", "--entry=f", "--arg=4", input=text)
    assert json.loads(outcome.output)["results"] == [2.375]

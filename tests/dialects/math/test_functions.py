"""The `math` ops against NumPy."""

import json
import math

import ml_dtypes
import numpy as np
import pytest

from odsgen.dialects.pipeline import compile
from odsgen.generator.runtime.support.diagnostics import Error
from tests.support.commands import odsgen, pipeline

SIZES = [0, 1e-42, 1e-20, 3e-8, 1e-3, 0.5, 0.9, 1, 1.5, 2.5, 20, 88, 1e30, np.inf]
X = np.float32([[*SIZES, np.nan], [-size for size in SIZES] + [-0.9999]])
REALS, INTEGERS, BOOLS = (f"vector<2x15x{elem}>" for elem in ("f32", "i32", "i1"))
N = np.int32([[0, 1, 2, 3, -1, -2, -3, 5, 8, 12, 2**24 + 1, -(2**31), 255, 0, 0]] * 2)

UNARY = {
    name: getattr(np, name)
    for name in [
        "floor",
        "ceil",
        "trunc",
        "sqrt",
        "exp",
        "exp2",
        "expm1",
        "log",
        "log2",
        "log10",
        "log1p",
        "sin",
        "cos",
        "tan",
        "sinh",
        "cosh",
        "tanh",
    ]
} | {
    "absf": np.abs,
    "round": lambda x: np.trunc(x + np.copysign(0.5, x)),
    "roundeven": np.rint,
    "rsqrt": lambda x: 1 / np.sqrt(x),
    "asin": np.arcsin,
    "acos": np.arccos,
    "atan": np.arctan,
    "asinh": np.arcsinh,
    "acosh": np.arccosh,
    "atanh": np.arctanh,
    "cbrt": np.cbrt,
    "erf": np.vectorize(math.erf),
    "erfc": np.vectorize(math.erfc),
}
BINARY = {"copysign": np.copysign, "powf": np.power, "atan2": np.arctan2}
CLASSES = {
    "isnan": np.isnan,
    "isinf": np.isinf,
    "isfinite": np.isfinite,
    "isnormal": lambda x: np.isfinite(x) & (abs(x) >= np.finfo(np.float32).tiny),
}
COUNTS = {
    "absi": lambda n: abs(n) if n > -(2**31) else n,
    "ctlz": lambda n: 32 - (n % 2**32).bit_length(),
    "cttz": lambda n: 32 - len(f"{n % 2**32:032b}".rstrip("0")),
    "ctpop": lambda n: (n % 2**32).bit_count(),
}

# By name: what follows the op's name, the result's type, and its value from x, y and n.
CASES = {
    **{
        k: (f"%x : {REALS}", REALS, lambda x, y, n, f=f: f(x)) for k, f in UNARY.items()
    },
    **{
        k: (f"%x, %y : {REALS}", REALS, lambda x, y, n, f=f: f(x, y))
        for k, f in BINARY.items()
    },
    **{
        k: (f"%x : {REALS}", BOOLS, lambda x, y, n, f=f: f(x))
        for k, f in CLASSES.items()
    },
    **{
        k: (
            f"%n : {INTEGERS}",
            INTEGERS,
            lambda x, y, n, f=f: np.vectorize(f)(n.astype(object)),
        )
        for k, f in COUNTS.items()
    },
    "fpowi": (f"%x, %n : {REALS}, {INTEGERS}", REALS, lambda x, y, n: x**n),
    "fma": (f"%x, %y, %x : {REALS}", REALS, lambda x, y, n: x * y + x),
    "clampf": (f"%y to [%x, %y] : {REALS}", REALS, lambda x, y, n: np.maximum(x, y)),
}
Y = X[::-1, ::-1].copy()


def function(name):
    rest, result, _ = CASES[name]
    return (
        f"func.func @{name}_(%x: {REALS}, %y: {REALS}, %n: {INTEGERS}) -> {result} {{\n"
        f"  %r = math.{name} {rest}\n  return %r : {result}\n}}"
    )


MODULE = "\n".join(map(function, CASES))


@pytest.fixture(scope="module")
def kernel():
    return compile(MODULE, level=0)


def assert_close(found, expected):
    with np.errstate(over="ignore"):
        expected = np.asarray(expected).astype(found.dtype)
    np.testing.assert_allclose(found, expected, rtol=4e-7, atol=3e-45)
    zeros = expected == 0
    np.testing.assert_array_equal(np.signbit(found[zeros]), np.signbit(expected[zeros]))


@pytest.mark.parametrize("name", CASES)
def test_against_numpy_in_double_precision(kernel, name):
    with np.errstate(all="ignore"):
        expected = CASES[name][2](X.astype(float), Y.astype(float), N)
    assert_close(kernel[f"{name}_"](X, Y, N), expected)


def test_stock_mlir_reads_the_intrinsics():
    line = (
        "odsgen compile - --target x86_64 --emit mlir | mlir-translate --mlir-to-llvmir"
    )
    assert "@llvm.is.fpclass.v15f32" in pipeline(line, MODULE)


@pytest.mark.parametrize("name", ["absf", "floor", "ceil", "isnan", *COUNTS])
def test_folds_agree_with_numpy(name):
    inputs = N[0] if name in COUNTS else X[np.isfinite(X)]
    given = "i32" if name in COUNTS else "f32"
    result = "i1" if name == "isnan" else given
    lines = [
        f"%c{at} = arith.constant {value.view('u4'):#x} : {given}\n"
        f"%r{at} = math.{name} %c{at} : {given}"
        for at, value in enumerate(inputs)
    ]
    results = ", ".join(f"%r{at}" for at in range(len(inputs)))
    type = f"vector<{len(inputs)}x{result}>"
    lines += [f"%r = vector.from_elements {results} : {type}", f"return %r : {type}"]
    text = "\n".join([f"func.func @f() -> {type} {{", *lines, "}"])
    folded = pipeline("odsgen opt - --canonicalize", text)
    assert "math." not in folded
    assert_close(compile(folded, level=0).f(), CASES[name][2](inputs, None, inputs))


@pytest.mark.parametrize("target", ["host", "aarch64", "i686"])
def test_calls_into_the_math_library(target):
    text = """func.func @f(%x: f64, %n: i32) -> (f64, f64, f64) {
      %sin, %cos = math.sincos %x : f64
      %power = math.fpowi %x, %n : f64, i32
      return %sin, %cos, %power : f64, f64, f64
    }"""
    arguments = ["--target", target, "--entry", "f", "--arg", "-0.5", "--arg", "-3"]
    outcome = odsgen("run", "-", *arguments, input=text)
    assert outcome.status == 0, outcome.messages
    expected = [np.sin(-0.5), np.cos(-0.5), -8]
    assert json.loads(outcome.output)["results"] == pytest.approx(expected, rel=1e-15)


def test_a_function_may_have_the_name_that_it_calls():
    text = (
        "func.func @erf(%x: f64) -> f64 {\n%r = math.erf %x : f64\nreturn %r : f64\n}"
    )
    kernel = compile(text)
    assert kernel.erf(0.5) == math.erf(0.5)
    with pytest.raises(Error, match="would take the place of the library's `erf`"):
        assert kernel.object_code


@pytest.mark.parametrize("elem", ["f16", "bf16", "f64"])
def test_other_floats_are_right_to_the_last_place_or_two(elem):
    dtype = {"f16": np.float16, "bf16": ml_dtypes.bfloat16, "f64": np.float64}[elem]
    names = [name for name in CASES if name not in COUNTS | CLASSES]
    text = "\n".join(map(function, names)).replace("xf32", f"x{elem}")
    kernel = compile(text.replace("2x15x", "30x"), level=0)
    with np.errstate(all="ignore"):
        x, y = (each.ravel().astype(dtype).astype(float) for each in (X, Y))
        for name in names:
            found = kernel[f"{name}_"](x.astype(dtype), y.astype(dtype), N.ravel())
            expected = CASES[name][2](x, y, N.ravel()).astype(dtype).astype(float)
            tolerance = float(ml_dtypes.finfo(dtype).eps) * (4 if elem == "f64" else 1)
            np.testing.assert_allclose(found, expected, tolerance, err_msg=name)


def test_powers_of_integers():
    type = "vector<9xi8>"
    kernel = compile(f"""func.func @f(%a: {type}, %b: {type}) -> {type} {{
      %r = math.ipowi %a, %b : {type}
      return %r : {type}
    }}""")
    found = kernel.f(
        [0, 3, -2, 3, 1, -1, -1, 2, -128], [0, 4, 7, 127, -5, -3, -128, -1, -1]
    )
    assert found.tolist() == [1, 81, -128, 3**127 % 256 - 256, 1, -1, 1, 0, 0]


def test_each_lane_of_a_scalable_vector_calls_the_library():
    text = """func.func @f(%m: memref<8xf32>) {
      %c0 = index.constant 0
      %x = vector.load %m[%c0] : memref<8xf32>, vector<[4]xf32>
      %y = math.cbrt %x : vector<[4]xf32>
      vector.store %y, %m[%c0] : memref<8xf32>, vector<[4]xf32>
      return
    }"""
    cubes = str([n**3 for n in range(8)])
    line = f"odsgen run - --target aarch64_sve --vscale 2 --entry f --arg '{cubes}'"
    assert json.loads(pipeline(line, text))["buffers"] == [list(range(8))]


def test_a_gpu_has_no_math_library():
    text = "func.func @f(%x: f32) -> f32 {\n%r = math.erf %x : f32\nreturn %r : f32\n}"
    messages = pipeline("not odsgen compile - --target nvptx64 --emit asm 2>&1", text)
    assert ":2:6: error: math.erf cannot be lowered: it calls C's `erff`" in messages

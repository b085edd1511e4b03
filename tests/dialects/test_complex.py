"""The `complex` ops against NumPy, which calls C's functions for most."""

import json
from itertools import product

import numpy as np
import pytest

from odsgen.dialects.pipeline import compile
from tests.support.commands import odsgen, pipeline

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

DTYPES = {"f32": np.complex64, "f64": np.complex128}
OF_C = {
    name: getattr(np, name)
    for name in ["sqrt", "exp", "log", "sin", "cos", "tan", "tanh"]
}
OF_C |= {"neg": np.negative, "conj": np.conj, "abs": np.abs, "angle": np.angle}
OTHERS = {
    "sign": lambda z: z / abs(z),
    "rsqrt": lambda z: 1 / np.sqrt(z),
    "expm1": lambda z: 2 * np.exp(z / 2) * np.sinh(z / 2),
    "log1p": lambda z: 2 * np.arctanh(z / (2 + z)),
}
BINARY = {"add": np.add, "sub": np.subtract, "mul": np.multiply, "div": np.divide}
BINARY |= {"pow": np.power}
BINARY |= {"atan2": lambda y, x: -1j * np.log((x + 1j * y) / np.sqrt(x * x + y * y))}


def function(name, part):
    number = f"complex<{part}>"
    line = f"%r = complex.{name} %z{', %w' * (name in BINARY)} : {number}"
    if name in ("abs", "angle"):
        line = f"%p = complex.{name} %z : {number}\n%o = arith.constant 0.0 : {part}"
        line += f"\n%r = complex.create %p, %o : {number}"
    return f"""
    func.func @{name}_{part}(%a: memref<?x{number}>, %b: memref<?x{number}>) {{
      %c0 = index.constant 0
      %c1 = index.constant 1
      %n = memref.dim %a, %c0 : memref<?x{number}>
      scf.for %i = %c0 to %n step %c1 {{
        %z = memref.load %a[%i] : memref<?x{number}>
        %w = memref.load %b[%i] : memref<?x{number}>
        {line}
        memref.store %r, %a[%i] : memref<?x{number}>
      }}
      return
    }}"""


@pytest.fixture(scope="module", params=DTYPES)
def part(request):
    return request.param


@pytest.fixture(scope="module")
def apply(part):
    names = OF_C | OTHERS | BINARY
    kernel = compile("".join(function(name, part) for name in names), level=0)

    def apply(name, z, w=None):
        found = np.array(z, DTYPES[part])
        kernel[f"{name}_{part}"](found, np.array(z if w is None else w, DTYPES[part]))
        return found

    return apply


def grid(part, sizes):
    parts = [*sizes, *(-size for size in sizes)]
    return np.array([complex(*pair) for pair in product(parts, parts)], DTYPES[part])


def edges(part):
    limits = np.finfo(DTYPES[part])
    sizes = [0.0, limits.smallest_subnormal, limits.tiny, 1e-9, 0.6, 1, 3, 45]
    return grid(part, [*sizes, np.log(limits.max) + 0.3, limits.max, np.inf, np.nan])


def scattered(part, seed, reach):
    random = np.random.default_rng(seed)
    parts = random.normal(size=(2, 2000)) * 10 ** random.uniform(*reach, (2, 2000))
    return (parts[0] + 1j * parts[1]).astype(DTYPES[part])


def assert_near(found, expected, ulps=4):
    limits = np.finfo(found.dtype)
    allowed = ulps * (limits.eps * abs(expected) + limits.smallest_subnormal)
    fits = np.isfinite(expected.astype(found.dtype))
    assert fits.mean() > 0.5
    np.testing.assert_array_less(abs(found - expected)[fits], allowed[fits])


@pytest.mark.parametrize("name", OF_C)
def test_each_part_is_that_of_c(apply, part, name):
    z = edges(part)
    found, expected = apply(name, z), OF_C[name](z).astype(z.dtype)
    limits = np.finfo(z.dtype)
    # C leaves some signs open where an operand is not finite.
    is_open = ~np.isfinite(z) & (name in ("exp", "sin", "cos", "tan", "tanh"))
    is_open |= np.isnan(z)
    for ours, theirs in [(found.real, expected.real), (found.imag, expected.imag)]:
        np.testing.assert_allclose(
            abs(ours), abs(theirs), 8 * limits.eps, 4 * limits.smallest_subnormal
        )
        is_fixed = ~np.isnan(theirs) & ~(is_open & np.isnan(z * 0 + z.real + z.imag))
        assert np.array_equal(np.signbit(ours)[is_fixed], np.signbit(theirs)[is_fixed])


@pytest.mark.parametrize("name", OF_C | OTHERS)
def test_against_more_precision(apply, part, name):
    z = scattered(part, 0, (-12, 1.3))
    assert_near(apply(name, z), (OF_C | OTHERS)[name](z.astype(np.clongdouble)))


@pytest.mark.parametrize("name", BINARY)
def test_two_operands_against_more_precision(apply, part, name):
    z, w = (scattered(part, seed, (-0.3, 0.3)) for seed in (1, 2))
    expected = BINARY[name](z.astype(np.clongdouble), w.astype(np.clongdouble))
    assert_near(apply(name, z, w), expected, 500 if name in ("pow", "atan2") else 4)


def test_a_quotient_overflows_only_if_it_must(apply, part):
    limits = np.finfo(DTYPES[part])
    sizes = grid(part, [limits.smallest_subnormal * 3, limits.tiny, 1.5, limits.max])
    z, w = np.repeat(sizes, len(sizes)), np.tile(sizes, len(sizes))
    assert_near(apply("div", z, w), z.astype(np.clongdouble) / w.astype(np.clongdouble))


def test_limits(apply):
    inf, nan = np.inf, np.nan
    for name, z, w, expected in [
        ("div", 1 - 2j, 0, complex(inf, -inf)),
        ("div", complex(inf, inf), 1, complex(inf, inf)),
        ("div", complex(inf, nan), 2 + 1j, complex(inf, -inf)),
        ("div", 1 + 2j, complex(inf, inf), 0),
        ("div", 3e38 + 3e38j, complex(inf, -inf), complex(0, 0)),
        ("div", 0, 0, complex(nan, nan)),
        ("div", complex(inf, 0), complex(inf, 0), complex(nan, nan)),
        ("pow", 0, 0, 1),
        ("pow", 0, 2 + 1j, 0),
        ("sign", 0, 0, 0),
        ("sign", complex(-inf, 5), 0, -1),
        ("rsqrt", complex(inf, 1), 0, 0),
        ("expm1", complex(-inf, 1), 0, -1),
        ("log1p", -1, 0, -inf),
    ]:
        (found,), expected = apply(name, [z], [w]), complex(expected)
        np.testing.assert_equal(
            [found.real + 0, found.imag + 0], [expected.real, expected.imag], name
        )


MIXED = """
func.func @f(%z: complex<PART>, %n: i8) -> (complex<PART>, complex<PART>, i1, i1) {
  %c = complex.constant [-3.0 : PART, 4.0 : PART] : complex<PART>
  %power = complex.powi %z, %n : complex<PART>, i8
  %root = complex.sqrt %c : complex<PART>
  %same = complex.eq %root, %z : complex<PART>
  %differs = complex.neq %power, %c : complex<PART>
  return %power, %root, %same, %differs : complex<PART>, complex<PART>, i1, i1
}"""


@pytest.mark.parametrize(
    "type, target", [("f16", "aarch64"), ("bf16", "host"), ("f64", "riscv64_v")]
)
def test_numbers_cross_as_json(type, target):
    arguments = ["--target", target, "--entry", "f", "--arg", "[1, 2]", "--arg", "3"]
    outcome = odsgen("run", "-", *arguments, input=MIXED.replace("PART", type))
    assert outcome.status == 0, outcome.messages
    assert json.loads(outcome.output)["results"] == [[-11, -2], [1, 2], True, True]


def test_a_negative_power():
    assert compile(MIXED.replace("PART", "f32"), level=0).f(2j, -3)[0] == 0.125j


def test_a_bitcast_keeps_the_order_of_memory():
    kernel = compile("""func.func @f(%z: complex<f32>, %n: i64) -> (f64, complex<f32>) {
      %a = complex.bitcast %z : complex<f32> to f64
      %b = complex.bitcast %n : i64 to complex<f32>
      return %a, %b : f64, complex<f32>
    }""")
    z = np.complex64(1 - 2j)
    assert kernel.f(z, z.view(np.int64)) == (z.view(np.float64), z)


def test_the_passes_have_the_names_of_mlir():
    text = MIXED.replace("PART", "f32")
    standard = pipeline("odsgen opt - --convert-complex-to-standard | mlir-opt", text)
    assert "math.sqrt" in standard and "complex.sqrt" not in standard
    assert "complex.re" in standard
    lowered = pipeline("odsgen opt - --convert-complex-to-llvm | mlir-opt", text)
    assert "complex." not in lowered

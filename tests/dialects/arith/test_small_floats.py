"""Casts of the floats of 8, 6 and 4 bits, against ml_dtypes."""

import ml_dtypes
import numpy as np
import pytest

from odsgen.dialects.pipeline import compile

NAMES = ["f8E5M2", "f8E4M3", "f8E3M4", "f8E4M3FN", "f8E5M2FNUZ", "f8E4M3FNUZ"]
NAMES += ["f8E4M3B11FNUZ", "f8E8M0FNU", "f6E3M2FN", "f6E2M3FN", "f4E2M1FN"]
DTYPES = {n: getattr(ml_dtypes, f"float{n[1]}_{n[2:].lower()}") for n in NAMES}
DTYPES |= {"f16": np.float16, "bf16": ml_dtypes.bfloat16, "f32": np.float32}
DTYPES |= {"f64": np.float64, "i32": np.int32}
MODES = ["downward", "upward", "toward_zero", "to_nearest_away"]

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def function(name, cast, given, result):
    return f"""
    func.func @{name}(%from: memref<?x{given}>, %to: memref<?x{result}>) {{
      %c0 = index.constant 0
      %c1 = index.constant 1
      %n = memref.dim %from, %c0 : memref<?x{given}>
      scf.for %i = %c0 to %n step %c1 {{
        %x = memref.load %from[%i] : memref<?x{given}>
        %y = arith.{cast} : {given} to {result}
        memref.store %y, %to[%i] : memref<?x{result}>
      }}
      return
    }}"""


def caster(casts):
    """`casts` has, by name, the op with its operand, and the two types."""
    kernel = compile("".join(function(n, *cast) for n, cast in casts.items()), level=0)

    def apply(name, values):
        *_, given, result = casts[name]
        found = np.zeros(len(values), DTYPES[result])
        kernel[name](values.astype(DTYPES[given]), found)
        return found

    return apply


def every(name):
    return np.arange(2 ** int(name[1]), dtype=np.uint8).view(DTYPES[name])


def ladder(name):
    values = every(name).astype(float)
    return np.unique(values[np.isfinite(values)])


def assert_same(found, expected):
    found, expected = found.astype(float), expected.astype(float)
    np.testing.assert_array_equal(found, expected)
    zeros = expected == 0
    np.testing.assert_array_equal(np.signbit(found[zeros]), np.signbit(expected[zeros]))


@pytest.mark.parametrize("name", NAMES)
def test_against_ml_dtypes(name):
    cast = caster(
        {
            "widen": ("extf %x", name, "f32"),
            "single": ("truncf %x", "f32", name),
            "double": ("truncf %x", "f64", name),
            "from_int": ("sitofp %x", "i32", name),
            "to_int": ("fptosi %x", name, "i32"),
        }
    )
    assert_same(cast("widen", every(name)), every(name))

    steps = ladder(name)
    ties = np.float32((steps[1:] + steps[:-1]) / 2)
    halves = np.arange(2**16, dtype=np.uint16).view(np.float16)
    around = [np.nextafter(ties, np.float32(end)) for end in (-np.inf, np.inf)]
    x = np.concatenate([ties, *around, halves, [1e-45, 3.4e38]], dtype=np.float32)
    if np.isfinite(every(name)).all():
        x = x[~np.isnan(x)]
    # Among the subnormals of f32, ml_dtypes does not round to the nearest power of two.
    x = x[(x < 2.0**-127) | ~(x < 2.0**-126)]
    assert_same(cast("single", x), x.astype(DTYPES[name]))

    # A detour through f32 would make these ties.
    ties = ties.astype(float)
    assert np.array_equal(cast("double", np.nextafter(ties, np.inf)), steps[1:])
    assert np.array_equal(cast("double", np.nextafter(ties, -np.inf)), steps[:-1])

    n = np.arange(-70_000, 70_000)
    assert_same(cast("from_int", n), np.float32(n).astype(DTYPES[name]))
    small = steps[abs(steps) < 2**31]
    assert np.array_equal(cast("to_int", small), np.trunc(small))


@pytest.mark.parametrize("name", ["f8E5M2", "f8E4M3FNUZ", "f8E8M0FNU", "f4E2M1FN"])
def test_rounding_modes(name):
    cast = caster({mode: (f"truncf %x {mode}", "f64", name) for mode in MODES})
    steps = ladder(name)
    low, high = steps[:-1], steps[1:]
    for share in (0.25, 0.5, 0.75):
        x = low + share * (high - low)
        inner, outer = np.where(x > 0, low, high), np.where(x > 0, high, low)
        nearest = outer if share == 0.5 else low if share < 0.5 else high
        for mode, expected in zip(MODES, [low, high, inner, nearest], strict=True):
            assert np.array_equal(cast(mode, x), expected), mode
            assert np.array_equal(cast(mode, steps), steps), mode
    assert cast("toward_zero", np.array([1e300])) == steps[-1]


def test_other_types():
    casts = {
        "half": ("extf %x", "f8E5M2FNUZ", "f16"),
        "brain": ("extf %x", "f8E8M0FNU", "bf16"),
        "wider": ("extf %x", "f4E2M1FN", "f8E4M3FN"),
        "narrower": ("truncf %x", "f6E3M2FN", "f4E2M1FN"),
    }
    cast = caster(casts)
    for name, (_, given, result) in casts.items():
        expected = every(given).astype(np.float32).astype(DTYPES[result])
        assert_same(cast(name, every(given)), expected)


def test_vectors_constants_and_scales():
    kernel = compile("""
    func.func @f(%x: vector<2x2xf16>, %scale: f8E8M0FNU, %keep: vector<2x2xi1>)
        -> (vector<2x2xf16>, vector<2x2xi4>, vector<2x2xf4E2M1FN>) {
      %scales = vector.broadcast %scale : f8E8M0FNU to vector<2x2xf8E8M0FNU>
      %q = arith.scaling_truncf %x, %scales
        : vector<2x2xf16>, vector<2x2xf8E8M0FNU> to vector<2x2xf4E2M1FN>
      %other = arith.constant dense<[[0.5, 1.0], [1.5, -6.0]]> : vector<2x2xf4E2M1FN>
      %chosen = arith.select %keep, %q, %other : vector<2x2xi1>, vector<2x2xf4E2M1FN>
      %back = arith.scaling_extf %q, %scales
        : vector<2x2xf4E2M1FN>, vector<2x2xf8E8M0FNU> to vector<2x2xf16>
      %bits = arith.bitcast %q : vector<2x2xf4E2M1FN> to vector<2x2xi4>
      return %back, %bits, %chosen : vector<2x2xf16>, vector<2x2xi4>, vector<2x2xf4E2M1FN>
    }""")
    # No f16 holds this scale.
    x, keep = [[32768, -40000], [100, 0]], [[True, True], [False, False]]
    back, bits, chosen = kernel.f(x, 65536, keep)
    assert back.tolist() == [[32768, -32768], [0, 0]]
    assert bits.tolist() == [[1, -7], [0, 0]]
    assert chosen.tolist() == [[0.5, -0.5], [1.5, -6]]

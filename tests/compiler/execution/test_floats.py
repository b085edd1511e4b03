from fractions import Fraction

import numpy as np
import pytest

from odsgen.compiler.backend.codegen import object_code
from odsgen.compiler.execution import Library, floats, routines
from odsgen.compiler.execution.scalars import Float
from odsgen.compiler.target.target import host_target
from tests.compiler.execution.kernels import HOST, entry, signature

EVERY_HALF = np.arange(1 << 16, dtype=np.uint16).view(np.float16)


def near_halves():
    """Every finite half, the ties between them, and the neighbours of those."""
    halves = np.sort(EVERY_HALF[np.isfinite(EVERY_HALF)]).astype(np.float32)
    ties = np.append((halves[1:] + halves[:-1]) / 2, np.float32(65520))
    edges = np.float32([np.inf, -np.inf, np.nan, 1e30, 1e-30, 1e-45])
    up, down = np.nextafter(ties, np.inf), np.nextafter(ties, -np.inf)
    return np.concatenate([halves, ties, up, down, edges])


def test_rounding_is_numpys():
    for number in near_halves()[::97].tolist():
        if abs(number) < 65520:
            bits = floats.HALF.to_bits(number)
            assert bits == np.float16(number).view(np.uint16)
            assert floats.HALF.from_bits(bits) == np.float16(number)


@pytest.mark.parametrize(
    ("format", "number", "bits"),
    [
        (floats.BFLOAT, 1.00390625, 0x3F80),
        (floats.BFLOAT, -0.0, 0x8000),
        (floats.EXTENDED, -2, 0xC000_8000_0000_0000_0000),
        (floats.EXTENDED, float("inf"), 0x7FFF_8000_0000_0000_0000),
        (floats.QUAD, Fraction(1, 3), int("3FFD" + "5" * 28, 16)),
    ],
)
def test_formats_that_numpy_lacks(format, number, bits):
    assert format.to_bits(number) == bits
    assert float(format.from_bits(bits)) == pytest.approx(float(number), rel=2**-7)


@pytest.mark.parametrize("format", [floats.HALF, floats.BFLOAT, floats.SINGLE])
def test_an_array_is_rounded_once_as_a_single_number_is(format):
    """Doubles next to ties, which a detour through a wider format would move onto them."""
    scalar = Float("f", format, format.width // 8)
    steps = np.random.default_rng(0).integers(0, 1 << 7, 200) + 0.5
    ties = 1 + np.ldexp(steps, -format.layout.fraction_bits)
    values = np.concatenate([ties, np.nextafter(ties, 0), -np.nextafter(ties, 2)])
    stored = scalar.store(values)
    assert stored.tobytes() == b"".join(map(scalar.encode, values.tolist()))
    assert scalar.load(stored).tolist() == [scalar.decode(x.tobytes()) for x in stored]
    with pytest.raises(ValueError, match="1e\\+300 is out of range"):
        scalar.store(np.array([np.inf, 1e300]))


def apply_routine(name, values, source, target, result_dtype, through=None):
    """Our routine on each value, first extended to `through` if that is given."""
    widen = f"fpext {source} %x to {through}" if through else f"freeze {source} %x"
    body = f"""
      %in = load ptr, ptr %s0
      %out = load ptr, ptr %s1
      br label %loop
    loop:
      %i = phi i64 [0, %start], [%next, %loop]
      %from = getelementptr {source}, ptr %in, i64 %i
      %to = getelementptr {target}, ptr %out, i64 %i
      %x = load {source}, ptr %from
      %wide = {widen}
      %y = call {target} @{name}({through or source} %wide)
      store {target} %y, ptr %to
      %next = add i64 %i, 1
      %more = icmp ult i64 %next, {len(values)}
      br i1 %more, label %loop, label %done
    done:"""
    library = Library(
        object_code(routines.definition(name, host_target()) + entry(2, body), HOST, 0)
    )
    results = np.zeros(len(values), result_dtype)
    convert = library.function(signature("(memref<?xi8>, memref<?xi8>) -> ()"))
    convert(values.view(np.uint8), results.view(np.uint8))
    return results


@pytest.mark.parametrize(
    ("mode", "through"),
    [("sf", None), ("df", "double"), ("xf", "x86_fp80"), ("tf", "fp128")],
)
def test_narrowing_to_half(mode, through):
    values = near_halves()
    got = apply_routine(
        f"__trunc{mode}hf2", values, "float", "half", np.float16, through
    )
    with np.errstate(over="ignore"):
        np.testing.assert_array_equal(got, values.astype(np.float16))
    np.testing.assert_array_equal(np.signbit(got), np.signbit(values))


def test_narrowing_to_bfloat():
    upper = np.arange(1 << 16, dtype=np.uint32) << 16
    bits = (upper[:, None] | np.uint32([0, 0x7FFF, 0x8000, 0x8001])).ravel()
    got = apply_routine("__truncsfbf2", bits, "float", "bfloat", np.uint16)
    nan = np.isnan(bits.view(np.float32))
    assert np.array_equal(got[~nan], ((bits + 0x7FFF + (bits >> 16 & 1)) >> 16)[~nan])
    assert np.all(got[nan] & 0x7FFF > 0x7F80)


def test_widening_from_half():
    got = apply_routine("__extendhfsf2", EVERY_HALF, "half", "float", np.float32)
    np.testing.assert_array_equal(got, EVERY_HALF.astype(np.float32))

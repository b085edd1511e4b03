from fractions import Fraction

import numpy as np
import pytest

from odsgen.compiler.execution import floats
from odsgen.compiler.execution.scalars import Float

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

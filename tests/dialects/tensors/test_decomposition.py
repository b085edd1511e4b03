"""The passes on tensors, against NumPy."""

from pathlib import Path

import numpy as np
import pytest

from odsgen.dialects.pipeline import compile

A = np.arange(-17, 18, dtype=np.float32).reshape(5, 7)


@pytest.fixture(scope="module")
def kernel():
    return compile((Path(__file__).parent / "fixtures/decomposed.mlir").read_text())


def test_packing_with_padding_and_a_dynamic_tile(kernel):
    padded = np.pad(A, [(0, 1), (0, 2)], constant_values=99)
    tiles = padded.reshape(3, 2, 3, 3).transpose(2, 0, 3, 1).copy()
    assert (kernel.pack(A, 0 * tiles, 3, 99.0) == tiles).all()
    assert (kernel.unpack(tiles, 0 * A, 3) == A).all()


def test_an_order_that_is_not_its_own_inverse(kernel):
    cube = np.arange(24, dtype=np.float32).reshape(2, 3, 4)
    tiles, back = kernel.rotate(cube)
    assert (tiles == cube.reshape(2, 3, 2, 2).transpose(1, 2, 0, 3)).all()
    assert (back == cube).all()


def test_softmax(kernel):
    expected = np.exp(A) / np.exp(A).sum(0)
    np.testing.assert_allclose(kernel.softmax(A + 500, 0 * A), expected, rtol=1e-5)


def test_arithmetic(kernel):
    b = A[::-1].copy()
    for first, chosen in ((True, np.where(b > A, abs(A), b)), (False, A)):
        found = kernel.arithmetic(A, b, first)
        assert (found == chosen * chosen + chosen).all()

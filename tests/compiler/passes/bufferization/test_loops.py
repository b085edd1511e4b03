"""How much a loop allocates: in all, and at once."""

from pathlib import Path

import numpy as np
import pytest

from odsgen.dialects.pipeline import compile
from tests.support.commands import pipeline

TEXT = (Path(__file__).parent / "fixtures/loops.mlir").read_text()
N = 30
ROW = np.arange(N) * 3


@pytest.fixture(scope="module")
def kernel(heap):
    return compile(TEXT, level=0)


def test_an_update_under_a_condition_copies_only_the_argument(kernel, heap):
    expected = ROW.tolist()
    for at in range(1, N):
        expected[at] += expected[at - 1] * (expected[at] % 2)
    assert kernel.running(ROW, N).tolist() == expected
    assert heap.check() == (1, 1)


def test_so_does_one_in_blocks(kernel, heap):
    assert kernel.counted(ROW, N).tolist() == list(range(N))
    assert heap.check() == (1, 1)


def test_a_choice_that_is_only_read_is_no_copy(kernel, heap):
    expected = [0] + [ROW[(at - 1) // 2 * 2] for at in range(1, N)]
    assert kernel.chosen(ROW, N).tolist() == expected
    assert heap.check() == (1, 1)


def test_tiles_of_tiles_are_updated_in_place(kernel, heap):
    table = np.arange(4 * N).reshape(N, 4)
    assert (kernel.tiled(table, N) == table**2).all()
    assert heap.check() == (1, 1)


def test_a_new_tensor_in_each_turn_is_freed_in_a_later_one(kernel, heap):
    old = new = ROW
    for _ in range(N):
        old, new = new, old[::-1] + new
    assert (kernel.fibonacci(ROW, N) == new).all()
    assert heap.check() == (N + 1, 3)


def test_stock_mlir_reads_the_result():
    text = pipeline(
        "odsgen opt --one-shot-bufferize=bufferize-function-boundaries"
        " --buffer-deallocation-pipeline | mlir-opt",
        TEXT,
    )
    assert "tensor<" not in text
    tiled = text.split("func.func")[4]
    assert "@tiled" in tiled and tiled.count("memref.copy") == 1

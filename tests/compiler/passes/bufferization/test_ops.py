"""Each op on tensors against NumPy. The heap is checked after each test."""

from pathlib import Path

import numpy as np
import pytest

from odsgen.dialects.pipeline import compile

A = np.arange(12, dtype=np.float32).reshape(3, 4)


@pytest.fixture(scope="module")
def kernel(heap):
    return compile((Path(__file__).parent / "fixtures/ops.mlir").read_text(), level=0)


@pytest.fixture(autouse=True)
def nothing_leaks(heap):
    yield
    heap.check()


def same(found, *expected):
    assert [np.asarray(x).tolist() for x in found] == [
        np.asarray(x).tolist() for x in expected
    ]


def test_making_tensors(kernel):
    table = np.subtract.outer(range(2), range(3))
    same(kernel.made(5, 2), np.full((2, 2), 5), [[5, 2], [2, 2]], table, [])


def test_pad_and_concat(kernel):
    padded = np.pad(A, [(1, 2), (2, 0)], constant_values=9)
    same(kernel.grown(A, 2), padded, np.hstack([A, A[:, 1:2], A]))


def test_reshapes_of_a_slice_with_gaps(kernel):
    box, bits = A[:, 1:3], A[:, 2].copy().view(np.uint32)
    same(kernel.reshaped(A, [2, 1, 3]), box.ravel(), box.reshape(2, 1, 3), bits, 3)


def test_gather_and_scatter(kernel):
    found = kernel.scattered(A, [[2], [0]], [[0], [1]])
    same(found, A.T[[2, 0], :, None], A[[2, 0, 2]])


def test_constants_are_never_written(kernel):
    for at, changed in enumerate([[0, 6], [5, 1]]):
        found = kernel.constants(at)
        same(found, [True, False, True], 1 + 2j, changed, [5, 6], [-3] * 2000)
        for array in found:
            array[...] = 0


def test_constants_with_no_elements_or_an_encoding(kernel):
    same(kernel.odd_constants(), [], [1, 2])


def test_vector_ops_on_slices_with_steps(kernel):
    expected = A.copy()
    expected[0, :2] = A[[2, 0], 1]
    expected[[2, 0, 1], 3] = A[2, 1], -1, -1
    same([kernel.vectors(A, 2)], expected)


def test_the_border_with_memrefs(kernel):
    given, out, own = A.copy()
    found = kernel.border(given, out, own)
    same((*found, given, out, own), A[0], [7] * 4, 7, [7, 1, 2, 3], 2 * A[0], [7] * 4)
    assert not np.shares_memory(found[1], own)


def test_the_users_own_memory_is_left_alone(kernel):
    same(kernel.own_memory(A[1], True), A[1], 8)
    same(kernel.own_memory(A[1], False), A[1], 4)


def test_a_buffer_outlasts_the_use_of_its_address(kernel):
    assert kernel.by_address([21]) == 42


def test_clone_and_dealloc(kernel):
    for keep in True, False:
        assert kernel.by_hand(A[1, :2], keep) == (5, keep)


def test_recursion_through_a_function_value(kernel):
    same([kernel.doubled(A[1], n) for n in (0, 5)], A[1], 32 * A[1])


def test_the_caller_owns_each_result(kernel):
    for shape in (), (3,), (2, 0), (2, 1, 3):
        given = np.full(shape, 4, np.int16)
        first, second = kernel.twins(given)
        first += 1
        assert first.shape == shape
        same((given, first, second), np.full(shape, 4), given + 1, given)


def test_switch_and_parallel_reduction(kernel):
    same([kernel.summed([1, 2], 3, case) for case in (0, 1)], [-2, -4], [4, 8])

"""Views, reshapes and unranked memrefs, against NumPy."""

import json
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from odsgen.dialects.pipeline import Target, compile
from tests.support.commands import odsgen

FILE = Path(__file__).parent / "fixtures/views.mlir"
CUBE = np.arange(120, dtype=np.int32).reshape(4, 5, 6)


@pytest.fixture(scope="module", params=[(0, 64), (2, 32)], ids=str)
def kernel(request):
    level, bits = request.param
    target = Target("host", settings={"index_bits": bits})
    kernel = compile(FILE.read_text(), target, level=level)
    kernel.word = np.dtype(f"int{bits}")
    return kernel


def assert_views(found, expected):
    assert_array_equal(found, expected, strict=True)
    assert np.shares_memory(found, expected)


def test_dimensions_are_split_joined_and_permuted(kernel):
    for rows in (CUBE[0], CUBE[::-1, 2, ::-1], CUBE[:, :4, 0].T):
        half = rows.shape[1] // 2
        assert_views(kernel.expand(rows, 2, half), rows.reshape(-1, 2, half))
    # A dimension of size 1 has a stride that means nothing.
    for cube in (CUBE[::2], CUBE[:, :, ::2], CUBE[:, :, 1:2], CUBE[:, 3:4, ::-1]):
        assert_views(kernel.collapse(cube), cube.reshape(len(cube), -1))
        assert_views(kernel.transpose(cube), cube.transpose(2, 0, 1))
    assert_views(kernel.through_rank_0(CUBE[1, :1, :1]), CUBE[1:2, :1, :1])
    assert_views(kernel.reshape(CUBE[1], np.int16([3, 2, 5])), CUBE[1].reshape(3, 2, 5))


def test_bytes_are_viewed_as_other_elements(kernel):
    data = np.arange(20, dtype=np.int8)
    assert_views(kernel.view(data, 4, 3), data[4:16].view(np.int16).reshape(3, 2))


def test_realloc_keeps_the_elements(kernel):
    for count in (0, 1, 5, 1000):
        found = kernel.count(count)
        assert found.tolist() == list(range(count))
        assert not count or found.ctypes.data % 128 == 0


def test_loops_do_not_use_up_the_stack(kernel):
    assert kernel.scoped(1000, 100_000) == 300_000
    assert kernel.ranks(CUBE, 1_000_000) == 3_000_000
    assert kernel.earlier(CUBE[0, 1]).tolist() == [6]


def test_a_memref_may_hold_memrefs(kernel):
    first, second = kernel.nested(CUBE[0], CUBE[1].T)
    assert_views(first, CUBE[1].T)
    assert_views(second, CUBE[0])


def test_unranked_memrefs_of_any_rank_and_strides(kernel):
    random = np.random.default_rng(7)
    for rank in [0, 1, 2, 3, 4, 5] * 5:
        shape = random.integers(0 if random.random() < 0.2 else 1, 4, rank)
        whole = random.integers(99, size=2 * shape, dtype=np.int32)
        steps = [slice(None, None, n) for n in random.choice([-2, 2], rank)]
        source = np.asarray(whole)[*steps, ...]
        target = np.zeros(shape[::-1], np.int32).T
        kernel.copy_unranked(source, target)
        assert_array_equal(target, source)
        assert [kernel.measure(source, at) for at in range(rank)] == [
            (rank, size) for size in shape
        ]


@pytest.mark.parametrize("shape", [[12], [3, 1, 2, 2]])
def test_unranked_results(kernel, shape):
    rows = CUBE[:, 1, ::-2]
    new, same = kernel.clone(rows, np.array(shape, kernel.word))
    assert_array_equal(new, rows.reshape(shape), strict=True)
    assert new.flags.writeable
    assert_views(same, rows)


@pytest.mark.parametrize("target", ["aarch64", "riscv64_v", "i686"])
def test_under_qemu(target):
    rows = CUBE[0, :2].tolist()
    arguments = ["--arg", json.dumps(rows), "--arg", "[3, 2, 2]"]
    done = odsgen(
        "run", FILE, "--target", target, "--entry", "clone", *arguments, "-O0"
    )
    assert done.status == 0, done.messages
    assert json.loads(done.output) == {
        "results": [np.reshape(rows, (3, 2, 2)).tolist(), rows],
        "buffers": [rows, [3, 2, 2]],
    }

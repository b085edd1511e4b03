import json
import re
from pathlib import Path

import numpy as np
import pytest

from odsgen.dialects.pipeline import Error, Target, compile
from tests.support.commands import odsgen, pipeline

FILE = Path(__file__).parent / "fixtures/buffers.mlir"
GRID = np.arange(35, dtype=np.float32).reshape(7, 5)
STOCK = "mlir-opt --expand-strided-metadata --lower-affine --convert-scf-to-cf --convert-to-llvm --reconcile-unrealized-casts"


@pytest.fixture(scope="module", params=[(0, 64), (2, 64), (2, 32)], ids=str)
def kernel(request):
    level, bits = request.param
    target = Target("host", settings={"index_bits": bits})
    kernel = compile(FILE.read_text(), target, level=level)
    kernel.word = np.dtype(f"int{bits}")
    return kernel


def test_a_strided_view_is_copied_to_aligned_memory(kernel):
    found = kernel.odd_rows(GRID, 3)
    np.testing.assert_array_equal(found, GRID[1::2, 3])
    assert found.ctypes.data % 256 == 0
    assert kernel.odd_rows(GRID[:1], 0).shape == (0,)


def test_a_returned_view_shares_its_argument(kernel):
    whole = np.arange(20, dtype=np.int16).reshape(5, 4)
    found = kernel.view_of_view(whole, 2)
    np.testing.assert_array_equal(found, whole[2:4, ::-1][1, 1:3])
    assert np.shares_memory(found, whole)
    np.testing.assert_array_equal(kernel.transposed(GRID), GRID.T)


def test_copies_between_any_strides(kernel):
    random = np.random.default_rng(4)

    def view(whole, shape, order, steps):
        sliced = whole.transpose(order)[tuple(slice(None, None, n) for n in steps)]
        return sliced[tuple(map(slice, shape))]

    for _ in range(40):
        shape = random.integers(0, 4, 3)
        source, target = random.integers(-99, 99, (2, 9, 9, 9), np.int8)
        expected = target.copy()
        ways = [
            (shape, random.permutation(3), random.choice([-3, -1, 1, 2], 3))
            for _ in "ab"
        ]
        view(expected, *ways[1])[...] = view(source, *ways[0])
        kernel.copy_any(view(source, *ways[0]), view(target, *ways[1]))
        np.testing.assert_array_equal(target, expected)


def test_copies_without_gaps_heed_the_offset(kernel):
    rows = np.arange(6, dtype=kernel.word).reshape(3, 2)
    kernel.copy_row(rows)
    assert rows.tolist() == [[4, 5], [2, 3], [4, 5]]


def test_a_dimension_may_be_chosen_at_run_time(kernel):
    array = np.empty((2, 3, 5), np.float32)
    assert [kernel.size(array, at) for at in range(3)] == [2, 3, 5]


def test_vectors_in_memory_need_only_the_alignment_of_their_lanes(kernel):
    whole = np.arange(40, dtype=np.float32)
    rows, cell = whole[1:25].reshape(3, 8), whole[27:35]
    kernel.swap_lanes(rows, cell)
    assert (rows[1].tolist(), cell.tolist()) == ([*range(27, 35)], [*range(9, 17)])


def test_globals_keep_their_values_and_are_not_freed(kernel):
    square, first, table = kernel.count(1, 1)
    assert (square, table.tolist()) == (16, [[0, 1, 4], [9, 16, 25]])
    assert not table.flags.writeable
    del table
    assert kernel.count(0, 2)[:2] == (4, first + 1)


def test_alignments_hold(kernel):
    assert {kernel.misalignments(n) for n in range(1, 9)} == {(0, 0, 0)}


def test_a_buffer_may_be_in_another_address_space(kernel):
    assert kernel.in_another_space(1 << 40) == 1 << 40


def run(target, entry, *arguments, options=()):
    given = [word for each in arguments for word in ("--arg", json.dumps(each))]
    done = odsgen("run", FILE, "--target", target, "--entry", entry, *given, *options)
    assert done.status == 0, done.messages
    return json.loads(done.output)["results"]


@pytest.mark.parametrize("target", ["aarch64", "riscv64_v", "i686"])
def test_the_heap_and_globals_under_qemu(target):
    assert run(target, "odd_rows", GRID.tolist(), 3) == [GRID[1::2, 3].tolist()]
    assert run(target, "count", 1, 2) == [25, 41, [[0, 1, 4], [9, 16, 25]]]


def test_freed_memory_is_used_again_under_qemu():
    assert run("i686", "churn", 40, options=["-O0"]) == [sum(range(40)) % 256]


def test_an_index_wider_than_a_pointer():
    wide = ["--set", "index_bits=64", "-O0"]
    assert run("i686", "odd_rows", GRID.tolist(), 0, options=wide) == [[5, 15, 25]]


@pytest.mark.parametrize("form", ["", "--mlir-print-op-generic"])
def test_what_stock_mlir_lowers_runs_here(form):
    caller = """
      func.func @total() -> (i32, index) {
        %c1 = arith.constant 1 : index
        %c2 = arith.constant 2 : index
        %m = memref.alloc() {alignment = 64} : memref<3x2xindex>
        %r:3 = call @count(%c1, %c2) : (index, index) -> (i32, index, memref<2x3xi32>)
        memref.store %r#1, %m[%c2, %c1] : memref<3x2xindex>
        call @copy_row(%m) : (memref<3x2xindex>) -> ()
        %c0 = arith.constant 0 : index
        %moved = memref.load %m[%c0, %c1] : memref<3x2xindex>
        return %r#0, %moved : i32, index
      }
      func.func @sum() -> i32 {
        %a, %b = call @total() : () -> (i32, index)
        %c = arith.index_cast %b : index to i32
        %sum = arith.addi %a, %c : i32
        return %sum : i32
      }"""
    text = re.sub(r".*Stock MLIR cannot lower.*", "", FILE.read_text())
    lowered = pipeline(f"{STOCK} {form}", text + caller)
    # Only the kernels that are not called here need stock's run-time library.
    lowered = lowered.replace("memrefCopy", "abort")
    ran = pipeline("odsgen run - --entry sum", lowered)
    assert json.loads(ran)["results"] == [25 + 41]


def test_a_linear_map_is_a_strided_layout():
    text = """
      !view = memref<2x3xf32, affine_map<(i, j)[s] -> (2 * (j + 1) + i * 15 + s)>>
      func.func @at(%m: !view, %i: index, %j: index) -> f32 {
        %value = memref.load %m[%i, %j] : !view
        return %value : f32
      }"""
    at, view = compile(text).at, GRID[1::3, ::2]
    assert [[at(view, i, j) for j in range(3)] for i in range(2)] == view.tolist()
    with pytest.raises(ValueError, match="stride along axis 1"):
        at(GRID[1::3, :3], 0, 0)
    with pytest.raises(Error, match="has no LLVM type"):
        compile(text.replace("i * 15", "i mod 2"))

import json
from pathlib import Path

import numpy as np
import pytest

from tests.support.commands import odsgen


@pytest.mark.parametrize(
    ("target", "vscale"), [("aarch64_sve", 1), ("aarch64_sve", 4), ("riscv64_v", 2)]
)
def test_scalable_vectors_against_numpy(target, vscale):
    lanes, n = 4 * vscale, 4 * vscale - 1
    a, b = both = np.random.default_rng(vscale).integers(0, 99999, (2, lanes), np.int32)
    out = np.zeros((13, lanes), np.int32)
    arguments = [f"--arg={value}" for value in (both.tolist(), out.tolist(), n)]
    options = ["--target", target, "--vscale", vscale, "--entry", "rows"]
    outcome = odsgen(
        "run",
        Path(__file__).parents[2] / "filecheck/dialects/vector/scalable.mlir",
        *options,
        *arguments,
    )
    assert outcome.status == 0, outcome.messages

    out[0:2] = both.T.reshape(2, lanes)
    out[2:4] = both.reshape(lanes, 2).T
    out[4, :n] = a[:n]
    out[6], out[7] = a, -1
    out[8] = [*a[:0:-1], b[n]]
    out[10, :0:-1] = b[:n]
    out[11] = [b[0], b[1], b[n], b[3], *a[4:]]
    out[12] = np.uint16([int(half).bit_count() for half in a.view("u2")]).view("i4")
    assert json.loads(outcome.output) == {
        "results": [b[n], a.sum() + b[n], b.max(), b.sum()],
        "buffers": [both.tolist(), out.tolist()],
    }


COMPOSITE = """
!m = memref<6x10xi32>
!v = vector<2x[4]xi32>
func.func @f(%m: !m, %n: index) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %p = arith.constant -1 : i32
  %zeros = arith.constant dense<0> : vector<2xi32>
  %mask = vector.create_mask %c2, %n : vector<2x[4]xi1>
  %tall = vector.transfer_read %m[%c0, %c2], %p : !m, vector<20x[4]xi32>
  %left = vector.transfer_read %m[%c0, %c0], %p : !m, vector<2x20xi32>
  %columns = vector.transfer_read %m[%c0, %c2], %p {permutation_map = affine_map<(i, j) -> (j, i)>} : !m, !v
  %product = vector.contract {iterator_types = ["parallel", "parallel", "reduction"], indexing_maps = [
      affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>, affine_map<(i, j, k) -> (i, j)>]}
    %left, %tall, %columns : vector<2x20xi32>, vector<20x[4]xi32> into !v
  %running:2 = vector.scan <add>, %product, %zeros {inclusive = true, reduction_dim = 1} : !v, vector<2xi32>
  %sums = vector.mask %mask { vector.multi_reduction <add>, %product, %zeros [1] : !v to vector<2xi32> }
    : vector<2x[4]xi1> -> vector<2xi32>
  vector.transfer_write %running#0, %m[%c0, %c0], %mask : !v, !m
  vector.print %sums : vector<2xi32>
  vector.print %columns : !v
  return
}"""


@pytest.mark.parametrize(("target", "vscale"), [("aarch64_sve", 1), ("riscv64_v", 4)])
def test_transfers_accumulations_and_prints(target, vscale):
    m, lanes, n = np.arange(60).reshape(6, 10), 4 * vscale, 3 * vscale - 2
    options = ["--target", target, "--vscale", vscale, "--entry", "f"]
    outcome = odsgen(
        "run", "-", *options, f"--arg={m.tolist()}", f"--arg={n}", input=COMPOSITE
    )
    padded = np.pad(m, (0, 20), constant_values=-1)
    columns = padded[:lanes, 2:4].T
    product = padded[:2, :20] @ padded[:20, 2 : 2 + lanes] + columns
    m[:2, :n] = product.cumsum(1)[:, :n]
    printed = f"{product[:, :n].sum(1).tolist()}\n{columns.tolist()}\n"
    assert outcome.messages == printed.replace("[", "( ").replace("]", " )")
    assert json.loads(outcome.output)["buffers"] == [m.tolist()]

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

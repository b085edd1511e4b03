import json
import re
from pathlib import Path

import numpy as np
import pytest

from tests.support.commands import odsgen, pipeline

EXAMPLES = Path(__file__).parents[2] / "examples"
AXPY, MATMUL = EXAMPLES / "axpy_scalable.mlir", EXAMPLES / "matmul_int8_neon.mlir"


def buffers_after(path, options, *arguments):
    values = [f"--arg={np.asarray(value).tolist()}" for value in arguments]
    outcome = odsgen("run", path, *options.split(), *values)
    assert outcome.status == 0, outcome.messages
    return json.loads(outcome.output)["buffers"]


@pytest.mark.parametrize(("rows", "depth", "columns"), [(5, 37, 19), (2, 3, 8)])
def test_matmul(rows, depth, columns):
    rng = np.random.default_rng(rows)
    a = rng.integers(-128, 128, (rows, depth))
    b = rng.integers(-128, 128, (depth, columns))
    a[0], b[:, 0] = -128, -128
    c = np.ones((rows, columns), int)
    found = buffers_after(MATMUL, "--target aarch64 --entry matmul", a, b, c)
    np.testing.assert_array_equal(found[2], a @ b)


@pytest.mark.parametrize(
    ("target", "vscale", "length"),
    [
        ("aarch64_sve", 1, 37),
        ("aarch64_sve", 2, 16),
        ("aarch64_sve", 16, 37),
        ("riscv64_v", 2, 37),
        ("riscv64_v", 8, 0),
        ("riscv64_v", 8, 71),
    ],
)
def test_axpy(target, vscale, length):
    x, y = np.random.default_rng(length).integers(-999, 999, (2, length)) / 8
    options = f"--target {target} --vscale {vscale} --entry axpy"
    assert buffers_after(AXPY, options, 2.5, x, y) == [list(x), list(2.5 * x + y)]


@pytest.mark.parametrize(
    ("path", "target", "instruction"),
    [
        (MATMUL, "aarch64", r"smull\s+v\d+\.8h"),
        (AXPY, "aarch64_sve", r"(fmla|fmad)\s+z\d+\.s"),
        (AXPY, "riscv64_v", r"vfm(acc|add)\.v"),
    ],
)
def test_the_vector_unit_does_the_work(path, target, instruction):
    assembly = odsgen("compile", path, "--target", target, "--emit", "asm").output
    assert re.search(instruction, assembly)


@pytest.mark.parametrize(("path", "last"), [(AXPY, [12, 14, 16]), (MATMUL, [[11]])])
def test_the_commands_in_the_comments(path, last, monkeypatch):
    monkeypatch.chdir(EXAMPLES)
    run, compile = re.findall(r"^//   (odsgen .*)", path.read_text(), re.MULTILINE)
    assert json.loads(pipeline(run))["buffers"][-1] == last
    assert ".globl" in pipeline(compile)

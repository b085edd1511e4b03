"""Kernels' throughput on this CPU, beside the same IR through stock MLIR and LLVM.

    python -m benchmarks.throughput

Both objects are linked and called in the same way, so only their code differs.
"""

from __future__ import annotations

import ctypes
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from odsgen.compiler.backend.machine import host_machine
from odsgen.compiler.backend.tools import find_tool
from odsgen.dialects.pipeline import compile

KERNELS = Path(__file__).with_name("kernels.mlir")
GOAL = 0.95
ROUNDS = 301
FLOPS_IN_A_ROUND = 2**25
LENGTH, SIDE = 2**15, 128

Array = np.ndarray[Any, Any]


class Case(NamedTuple):
    shapes: Sequence[tuple[int, ...]]
    flops: int
    expected: Callable[[Array, Array, Array], Array]
    """The last array after one call."""


CASES = {
    "dot": Case([(LENGTH,), (LENGTH,), ()], 2 * LENGTH, lambda x, y, _: x @ y),
    "axpy": Case([(), (LENGTH,), (LENGTH,)], 2 * LENGTH, lambda a, x, y: a * x + y),
    "matmul": Case([(SIDE, SIDE)] * 3, 2 * SIDE**3, lambda a, b, c: a @ b + c),
}


def stock_object(text: str) -> bytes:
    machine = [f"-mtriple={host_machine().triple}", "-mcpu=native"]
    lowering = ["--convert-scf-to-cf", "--convert-vector-to-llvm", "--convert-to-llvm"]
    data = text.encode()
    for name, *options in (
        ["mlir-opt", "--canonicalize", *lowering, "--reconcile-unrealized-casts"],
        ["mlir-translate", "--mlir-to-llvmir"],
        ["opt", "-O2", *machine],
        ["llc", "-O2", *machine, "-relocation-model=pic", "-filetype=obj"],
    ):
        data = subprocess.check_output([find_tool(name), *options], input=data)
    return data


def load(code: bytes) -> ctypes.CDLL:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "k.o").write_bytes(code)
        subprocess.run(["cc", "-shared", "k.o", "-o", "k.so"], cwd=folder, check=True)
        return ctypes.CDLL(f"{folder}/k.so")


def bound(function: Any, arrays: Sequence[Array]) -> Callable[[], None]:
    fields: list[int] = []
    for array in arrays:
        strides = [stride // array.itemsize for stride in array.strides]
        fields += [array.ctypes.data, array.ctypes.data, 0, *array.shape, *strides]
    arguments = list(map(ctypes.c_ssize_t, fields))
    function.restype = None
    return lambda: function(*arguments)


def flops_a_second(call: Callable[[], None], flops: int) -> float:
    calls = FLOPS_IN_A_ROUND // flops
    start = time.thread_time()
    for _ in range(calls):
        call()
    return calls * flops / (time.thread_time() - start)


def measure(functions: Sequence[Any], case: Case) -> tuple[float, float, float]:
    """Our rate, stock's, and their ratio: each the median over rounds that run both."""
    rng = np.random.default_rng(0)
    arrays = [np.array(rng.integers(1, 4, shape), np.float32) for shape in case.shapes]
    calls = [bound(function, arrays) for function in functions]
    for call in calls:
        expected = case.expected(*arrays)
        call()
        np.testing.assert_array_equal(arrays[-1], expected)
    rounds = []
    for number in range(ROUNDS):
        turn = 1 if number % 2 else -1
        rounds.append([flops_a_second(c, case.flops) for c in calls[::turn]][::turn])
    ours, stock = map(statistics.median, zip(*rounds, strict=True))
    return ours, stock, statistics.median(a / b for a, b in rounds)


def main() -> int:
    text = KERNELS.read_text(encoding="utf-8")
    libraries = load(compile(text).object_code), load(stock_object(text))
    print(f"{host_machine().cpu}, GFLOP/s")
    print(f"{'kernel':<14}{'odsgen':>8}{'stock':>8}{'ratio':>8}")
    ratios = []
    for base, case in CASES.items():
        for name in (base, f"{base}_vector"):
            ours, stock, ratio = measure([each[name] for each in libraries], case)
            print(f"{name:<14}{ours / 1e9:8.1f}{stock / 1e9:8.1f}{ratio:8.2f}")
            ratios.append(ratio)
    return int(min(ratios) < GOAL)


if __name__ == "__main__":
    sys.exit(main())

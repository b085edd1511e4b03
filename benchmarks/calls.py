"""What one call from Python costs, beside ctypes' call of the same machine code.

python -m benchmarks.calls
"""

from __future__ import annotations

import ctypes
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from time import process_time
from timeit import Timer

import numpy as np

from odsgen.dialects.pipeline import BarePointers, Target, compile

CALLS, ROUNDS = 20_000, 15

KERNELS = """
func.func @nothing() { return }

func.func @add(%a: i64, %b: i64) -> i64 {
  %sum = arith.addi %a, %b : i64
  return %sum : i64
}

func.func @first_product(%x: memref<8xf32>, %y: memref<8xf32>) -> f32 {
  %c0 = arith.constant 0 : index
  %a = memref.load %x[%c0] : memref<8xf32>
  %b = memref.load %y[%c0] : memref<8xf32>
  %product = arith.mulf %a, %b : f32
  return %product : f32
}
"""


def shared_library(code: bytes) -> ctypes.CDLL:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "kernels.o").write_bytes(code)
        link = ["cc", "-shared", "-o", "kernels.so", "kernels.o"]
        subprocess.run(link, cwd=folder, check=True)
        return ctypes.CDLL(f"{folder}/kernels.so")


def microseconds(*calls: Callable[[], object]) -> list[float]:
    """Of the processor's time, the best of several rounds that take the calls in turn."""
    timers = [Timer(call, timer=process_time) for call in calls]
    rounds = [[timer.timeit(CALLS) for timer in timers] for _ in range(ROUNDS)]
    return [1e6 * min(times) / CALLS for times in zip(*rounds, strict=True)]


def main() -> None:
    target = Target("host")
    kernel = compile(KERNELS, target)
    # ctypes gets bare pointers, which is the least that it can be asked to pass.
    library = shared_library(
        compile(KERNELS, target, memrefs=BarePointers()).object_code
    )
    nothing, add = library["nothing"], library["add"]
    checked, unchecked = library["first_product"], library["first_product"]
    nothing.restype, add.restype = None, ctypes.c_int64
    add.argtypes = [ctypes.c_int64] * 2
    checked.restype = unchecked.restype = ctypes.c_float
    checked.argtypes = [np.ctypeslib.ndpointer(np.float32, 1, (8,), "C")] * 2
    unchecked.argtypes = [ctypes.c_void_p] * 2
    x, y = np.full(8, 3, np.float32), np.full(8, 5, np.float32)
    our_nothing, our_add, our_product = kernel.nothing, kernel.add, kernel.first_product
    cases: dict[str, tuple[Callable[[], object], Callable[[], object]]] = {
        "no arguments": (lambda: our_nothing(), lambda: nothing()),
        "two integers": (lambda: our_add(2, 3), lambda: add(2, 3)),
        "two arrays; ctypes checks by ndpointer": (
            lambda: our_product(x, y),
            lambda: checked(x, y),
        ),
        "two arrays; ctypes checks nothing": (
            lambda: our_product(x, y),
            lambda: unchecked(x.ctypes.data, y.ctypes.data),
        ),
    }
    print(f"{target.get('cpu')}; best of {ROUNDS} rounds of {CALLS} calls")
    print(f"{'':40}odsgen us  ctypes us  ratio")
    for title, (ours, theirs) in cases.items():
        assert ours() == theirs(), title
        own, peer = microseconds(ours, theirs)
        print(f"{title:40}{own:9.2f}{peer:11.2f}{own / peer:7.2f}")


if __name__ == "__main__":
    main()

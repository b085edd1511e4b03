"""What `--tile-loops` gains on a large transpose, on this computer.

python -m benchmarks.tiling
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from time import thread_time

import numpy as np

from odsgen.compiler.ir.context import Context
from odsgen.compiler.ir.parsing.module_parser import parse_module
from odsgen.compiler.passes.environment import PassEnvironment
from odsgen.compiler.passes.pipelines import require_step
from odsgen.dialects.pipeline import Target, compile
from odsgen.generator.runtime.support.diagnostics import Source

SIDES = (2000, 4096, 6000)
ROUNDS = 7

TRANSPOSE = """
func.func @transpose(%from: memref<?x?xf32>, %to: memref<?x?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = memref.dim %to, %c0 : memref<?x?xf32>
  %columns = memref.dim %to, %c1 : memref<?x?xf32>
  scf.for %i = %c0 to %rows step %c1 {
    scf.for %j = %c0 to %columns step %c1 {
      %x = memref.load %from[%j, %i] : memref<?x?xf32>
      memref.store %x, %to[%i, %j] : memref<?x?xf32>
    }
  }
  return
}
"""


def seconds(work: Callable[[], object]) -> float:
    start = thread_time()
    work()
    return thread_time() - start


def main() -> None:
    target, context = Target("host"), Context()
    module = parse_module(Source("transpose", TRANSPOSE), context)
    require_step("tile-loops", context).run(module, PassEnvironment(target, context))
    ways = [
        compile(TRANSPOSE, target).transpose,
        compile(module, target).transpose,
        lambda source, result: np.copyto(result, source.T),
    ]
    print(
        f"{target.get('cpu')}, L1 of {target.get('cache', 'L1')} bytes; least CPU time of {ROUNDS} runs"
    )
    print("f32 side  plain ms  tiled ms  NumPy ms  plain/tiled  NumPy/tiled")
    for side in SIDES:
        source = np.random.default_rng(0).random((side, side), np.float32)
        result = np.empty_like(source)
        for way in ways:
            result.fill(0)
            way(source, result)
            assert np.array_equal(result, source.T)
        rounds = [
            [seconds(partial(way, source, result)) for way in ways]
            for _ in range(ROUNDS)
        ]
        plain, tiled, numpy = 1000 * np.min(rounds, axis=0)
        print(
            f"{side:>8}{plain:>10.1f}{tiled:>10.1f}{numpy:>10.1f}{plain / tiled:>13.2f}{numpy / tiled:>13.2f}"
        )


if __name__ == "__main__":
    main()

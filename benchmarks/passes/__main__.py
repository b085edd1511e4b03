"""Prints the table of docs/performance.md."""

from __future__ import annotations

import gc
import sys
from collections.abc import Callable
from pathlib import Path
from statistics import mean
from time import process_time
from typing import Any

from benchmarks.passes import inputs
from benchmarks.processes import ROOT
from odsgen.dialects.pipeline import parse, run_passes
from odsgen.generator.api import load

SMALL = 100
ROWS: list[tuple[str, Callable[[int], str]]] = [
    ("inline", inputs.chain),
    ("inline", inputs.many_calls),
    ("symbol-dce", inputs.chain),
    ("sccp", inputs.chain),
    ("sccp", inputs.long_loop),
    ("sccp", inputs.deep_nest),
    ("loop-invariant-code-motion", inputs.long_loop),
    ("loop-invariant-code-motion", inputs.deep_nest),
    ("convert-scf-to-cf", inputs.loops_in_a_row),
    ("convert-scf-to-cf", inputs.deep_nest),
    ("convert-arith-to-llvm", inputs.long_block),
    ("convert-vector-to-llvm", inputs.long_block),
    ("finalize-memref-to-llvm", inputs.long_block),
    ("convert-func-to-llvm", inputs.chain),
    ("convert-cf-to-llvm", inputs.chain),
    ("canonicalize", inputs.common_factors),
    ("widen", inputs.loops_in_a_row),
    ("poly-to-arith", inputs.sums),
    ("poly-to-arith", inputs.sums_in_loops),
    ("poly-to-arith", inputs.sums_in_blocks),
    ("poly-to-arith", inputs.polynomial_calls),
    ("toy-to-loops", inputs.array_calls),
    ("toy-to-loops", inputs.shaped_arrays),
    ("infer-shapes", inputs.unshaped_arrays),
    ("lower-toy", inputs.unshaped_arrays),
    ("convert-linalg-to-loops", inputs.matmuls),
    ("linalg-generalize-named-ops", inputs.matmuls),
    ("convert-elementwise-to-linalg", inputs.tensor_sums),
    ("linalg-decompose", inputs.softmaxes),
    ("lower-tensors", inputs.tensor_tiles),
    ("lower-tensors", inputs.tensors_in_blocks),
    ("lower-tensors", inputs.tensor_choices),
    ("func.func(cse,canonicalize)", inputs.many_functions),
    ("xdsl-licm", inputs.loops_in_a_row),
]


def seconds(pipeline: str, text: str, dialects: list[Any]) -> float:
    module = parse(text, dialects=dialects)
    gc.collect()
    start = process_time()
    run_passes(module, pipeline, dialects=dialects)
    return process_time() - start


def main(wanted: str = "") -> None:
    dialects = [load(ROOT / f"examples/{name}/{name}.ods") for name in ("poly", "toy")]
    dialects.append(load(Path(__file__).with_name("widening.ods")))
    print("| Pass | Input | Large input, s | Ratio to a tenth |\n|---|---|---|---|")
    for pipeline, make in ROWS:
        if wanted not in (title := f"`{pipeline}` | `{make.__name__}`"):
            continue
        # The first run pays for the imports.
        seconds(pipeline, make(2), dialects)
        # Both sizes take as long and surround one moment, so a slow spell hits both alike.
        sizes = *[SMALL] * 5, 10 * SMALL, *[SMALL] * 5
        times = [seconds(pipeline, make(size), dialects) for size in sizes]
        large, small = times.pop(5), mean(times)
        print(f"| {title} | {large:.2f} | {large / small:.1f} |", flush=True)


main(*sys.argv[1:])

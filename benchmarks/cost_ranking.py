"""How well the `vector` model ranks straight-line kernels, against llvm-mca.

    python -m benchmarks.cost_ranking

The kernels are seeded random expressions. Counting their ops is shown beside the model,
and a second set has one length throughout, so that counting cannot rank it at all.
"""

from __future__ import annotations

import random
import re
import subprocess
import sys
from collections.abc import Sequence

import numpy as np

from odsgen.compiler.backend.tools import find_tool
from odsgen.compiler.ir.context import Context
from odsgen.compiler.ir.parsing.module_parser import parse_module
from odsgen.compiler.passes.costs.report import report_costs
from odsgen.compiler.passes.environment import PassEnvironment
from odsgen.dialects.pipeline import Target, compile
from odsgen.generator.runtime.support.diagnostics import Source

KERNELS = 60
GOAL = 0.8
CPUS = [
    ("x86_64", "skylake"),
    ("x86_64", "znver4"),
    ("aarch64", "cortex-a57"),
    ("aarch64", "neoverse-v1"),
]

# Each op is listed as often as it is to be drawn.
_OPS = {
    "i": "addi addi addi subi subi muli muli andi ori xori shli shrsi maxsi minui",
    "f": "addf addf addf subf subf mulf mulf mulf maxnumf divf",
}
_ARGUMENTS = 4


def kernel(rng: random.Random, length: int) -> str:
    """Each value is used, and no op has the same one twice, so little folds away."""
    element = rng.choice(["i8", "i16", "i32", "i64", "f32", "f64"])
    bits = rng.choice([0, 128, 128, 256, 512])
    type = f"vector<{bits // int(element[1:])}x{element}>" if bits else element
    values = [f"%a{n}" for n in range(_ARGUMENTS)]
    lines = [f"func.func @f({', '.join(f'{v}: {type}' for v in values)}) -> {type} {{"]
    for n in range(length):
        name = rng.choice(_OPS[element[0]].split())
        other = rng.choice(values[-8:-1])
        lines.append(f"  %v{n} = arith.{name} {values[-1]}, {other} : {type}")
        values.append(f"%v{n}")
    return "\n".join([*lines, f"  return {values[-1]} : {type}", "}"])


def estimate(text: str, target: Target) -> float:
    context = Context()
    module = parse_module(Source("kernel", text), context)
    report = report_costs(module, PassEnvironment(target, context), "vector")
    assert not report.lacking
    return report.total


def simulate(text: str, target: Target) -> tuple[float, float]:
    """The reciprocal throughput, and the cycles of 100 runs that may wait for each other."""
    assert target._machine is not None
    assembly = re.sub(r"(?m)^\s*retq?$", "", compile(text, target).assembly)
    options = [f"-mtriple={target._machine.triple}", f"-mcpu={target._machine.cpu}"]
    command = [find_tool("llvm-mca"), *options, "--all-views=false", "--summary-view"]
    printed = subprocess.run(
        command, input=assembly + "\nnop\n", text=True, capture_output=True, check=True
    ).stdout
    figures = dict(re.findall(r"(?m)^([\w ]+): +([\d.]+)$", printed))
    return float(figures["Block RThroughput"]), float(figures["Total Cycles"])


def spearman(one: Sequence[float], other: Sequence[float]) -> float:
    def ranks(values: Sequence[float]) -> np.ndarray:
        ordered = np.sort(values)
        return np.searchsorted(ordered, values) + np.searchsorted(
            ordered, values, "right"
        )

    return float(np.corrcoef(ranks(one), ranks(other))[0, 1])


def main() -> int:
    rng = random.Random(0)
    lengths = [rng.randint(4, 40) for _ in range(KERNELS)]
    varied = [kernel(rng, length) for length in lengths]
    equal = [kernel(rng, 16) for _ in range(KERNELS)]
    print(f"Spearman's rank correlation with llvm-mca, over {KERNELS} kernels")
    print("CPU           throughput  total cycles  counting ops  one length")
    worst = 1.0
    for name, cpu in CPUS:
        target = Target(name, cpu=cpu)
        ours = [estimate(text, target) for text in varied]
        throughput, cycles = zip(
            *(simulate(text, target) for text in varied), strict=True
        )
        row = [
            spearman(ours, throughput),
            spearman(ours, cycles),
            spearman(lengths, throughput),
            spearman(
                [estimate(text, target) for text in equal],
                [simulate(text, target)[0] for text in equal],
            ),
        ]
        print(
            f"{cpu:<12}{row[0]:>12.2f}{row[1]:>14.2f}{row[2]:>14.2f}{row[3]:>12.2f}",
            flush=True,
        )
        worst = min(worst, row[0])
    return int(worst < GOAL)


if __name__ == "__main__":
    sys.exit(main())

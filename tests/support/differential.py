"""Runs random programs through odsgen and through stock MLIR, and compares the results.

python -m tests.support.differential FIRST_SEED COUNT
"""

import gc
import platform
import sys
from collections import Counter

from odsgen.dialects.pipeline import Target, compile
from odsgen.generator.runtime.support.diagnostics import Error
from tests.support.random_programs import program, same
from tests.support.stock import run_stock

BATCH = 50
EQUAL, DIFFERENT = "equal", "different"
NO_ORACLE = "stock MLIR fails on it"
BACK_END = "stock LLVM goes wrong too, once it compiles for this CPU"


def run_ours(programs, level, target="host"):
    """Each program's arrays after the call. Its own arrays are left as they are."""
    kernel = compile(
        "\n".join(each.text for each in programs), Target(target), level=level
    )
    results = [[array.copy() for array in each.arrays] for each in programs]
    for each, arrays in zip(programs, results, strict=True):
        kernel[each.name](*arrays)
    return results


def _each(run, programs):
    """The results, or for a program that cannot be compiled, its fault."""
    try:
        return run(programs)
    except (Error, RuntimeError) as found:
        if len(programs) == 1:
            return [found]
    half = len(programs) // 2
    return _each(run, programs[:half]) + _each(run, programs[half:])


def _agree(found, expected):
    return not isinstance(found, Exception) and same(found, expected)


def _verdict(each, level, ours, theirs):
    if isinstance(theirs, RuntimeError):
        return str(ours) if isinstance(ours, Error) else NO_ORACLE
    if _agree(ours, theirs):
        return EQUAL
    # It is LLVM's fault only if stock shares it, and we are right on the baseline CPU.
    (native,) = _each(lambda some: run_stock(some, level > 0, "native"), [each])
    (baseline,) = _each(lambda some: run_ours(some, level, platform.machine()), [each])
    if not _agree(native, theirs) and _agree(baseline, theirs):
        return BACK_END
    return str(ours) if isinstance(ours, Error) else DIFFERENT


def verdicts(seeds, level):
    """By seed, against unoptimised stock code for the architecture's baseline CPU."""
    programs = list(map(program, seeds))
    ours = _each(lambda some: run_ours(some, level), programs)
    outcomes = zip(seeds, programs, ours, _each(run_stock, programs), strict=True)
    return {seed: _verdict(each, level, *both) for seed, each, *both in outcomes}


def main(first, count):
    """Goes through the optimisation levels in turn, one for each batch."""
    # Nearly all that a batch makes lives to its end, so collect only then.
    gc.disable()
    totals = Counter()
    for start in range(first, first + count, BATCH):
        level = start // BATCH % 4
        found = verdicts(range(start, min(start + BATCH, first + count)), level)
        for seed, verdict in found.items():
            if verdict != EQUAL:
                print(f"seed {seed} at -O{level}: {verdict}")
        totals.update(found.values())
        print(f"{totals[EQUAL]} of {totals.total()} are equal", flush=True)
        gc.collect()
    return totals[EQUAL] + totals[NO_ORACLE] + totals[BACK_END] < count


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))

"""Runs random programs through odsgen and through stock MLIR, and compares the results.

python -m tests.support.differential FIRST_SEED COUNT
"""

import gc
import sys
from collections import Counter

from odsgen.dialects.pipeline import compile
from odsgen.generator.runtime.diagnostics import Error
from tests.support.random_programs import program, same
from tests.support.stock import run_stock

BATCH = 50
EQUAL, DIFFERENT, NO_ORACLE = "equal", "different", "stock MLIR fails on it"


def run_ours(programs, level):
    """Each program's arrays after the call. Its own arrays are left as they are."""
    kernel = compile("\n".join(each.text for each in programs), level=level)
    results = [[array.copy() for array in each.arrays] for each in programs]
    for each, arrays in zip(programs, results, strict=True):
        kernel[each.name](*arrays)
    return results


def _each(run, programs, fault):
    """The results, or for a program that cannot be compiled, its fault."""
    try:
        return run(programs)
    except fault as found:
        if len(programs) == 1:
            return [found]
    half = len(programs) // 2
    return _each(run, programs[:half], fault) + _each(run, programs[half:], fault)


def _verdict(ours, theirs):
    if isinstance(ours, Error):
        return str(ours)
    if isinstance(theirs, RuntimeError):
        return NO_ORACLE
    return EQUAL if same(ours, theirs) else DIFFERENT


def verdicts(seeds, level):
    """By seed, against unoptimised stock code."""
    programs = list(map(program, seeds))
    ours = _each(lambda some: run_ours(some, level), programs, Error)
    theirs = _each(run_stock, programs, RuntimeError)
    return dict(zip(seeds, map(_verdict, ours, theirs), strict=True))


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
    return totals[EQUAL] + totals[NO_ORACLE] < count


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))

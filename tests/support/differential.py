"""Runs random programs through odsgen and through stock MLIR, and compares the results.

python -m tests.support.differential FIRST_SEED COUNT
"""

import gc
import platform
import sys
from collections import Counter
from functools import partial
from itertools import groupby

import pytest

from odsgen.compiler.modules import context_of
from odsgen.compiler.passes.environment import PassEnvironment
from odsgen.compiler.program import Program
from odsgen.dialects.pipeline import Kernel, Target, parse, run_passes
from odsgen.generator.runtime.support.diagnostics import Error
from tests.support.heap import Heap
from tests.support.random_programs import program, same
from tests.support.random_programs.pipelines import pipeline
from tests.support.stock import descriptors, run_stock

BATCH = 100
"""So many programs go through stock MLIR at once."""
GROUP = 10
"""So many share a module, a pipeline and an optimisation level in odsgen."""
_LEVELS = [0, 0, 2, 0, 1, 0, 2, 0, 3, 0]
EQUAL, DIFFERENT = "equal", "different"
HEAP = "memory is leaked, freed twice or written out of place"
NO_ORACLE = "stock MLIR fails on it"
SECOND_WAY = "stock MLIR fails or differs on it, but agrees by its second pipeline"
BACK_END = "stock LLVM goes wrong too, once it compiles for this CPU"
STOCK_FAULTS = {NO_ORACLE, SECOND_WAY, BACK_END}


def run_ours(programs, level, target="host", passes=""):
    """Each program's arrays after the call, or HEAP. Its own are left as they are."""
    module, target = parse("\n".join(each.text for each in programs)), Target(target)
    if passes:
        run_passes(module, passes, target=target)
    # As `compile` does, but for its copy of the module.
    env = PassEnvironment(target.for_module(module), context_of(None))
    kernel = Kernel(Program(module, env, level, [each.name for each in programs]))
    with pytest.MonkeyPatch.context() as monkeypatch:
        heap = Heap(monkeypatch)
        is_llvm = "convert-func-to-llvm" in passes
        return [_call(kernel[p.name], p.arrays, heap, is_llvm) for p in programs]


def _call(function, arrays, heap, is_llvm):
    arrays = [array.copy() for array in arrays]
    function(*(descriptors(arrays) if is_llvm else arrays))
    try:
        heap.check()
    except AssertionError:
        return RuntimeError(HEAP)
    return arrays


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


def _verdict(each, level, passes, ours, theirs):
    fault = str(ours) if isinstance(ours, Exception) else None
    if not isinstance(theirs, RuntimeError) and _agree(ours, theirs):
        return EQUAL
    if not fault and _agree(*_each(partial(run_stock, second_way=True), [each]), ours):
        return SECOND_WAY
    if isinstance(theirs, RuntimeError):
        return fault or NO_ORACLE
    # It is LLVM's fault only if stock shares it, and we are right on the baseline CPU.
    on_baseline = partial(
        run_ours, level=level, target=platform.machine(), passes=passes
    )
    if _agree(*_each(on_baseline, [each]), theirs):
        on_host = partial(run_stock, optimize=level > 0, cpu="native")
        if not _agree(*_each(on_host, [each]), theirs):
            return BACK_END
    return fault or DIFFERENT


def options(seed):
    """The optimisation level and the pipeline that a program is compiled with."""
    return _LEVELS[seed // GROUP % len(_LEVELS)], pipeline(seed // GROUP)


def verdicts(seeds):
    """By seed, against unoptimised stock code for the architecture's baseline CPU."""
    programs = {seed: program(seed) for seed in seeds}
    theirs = dict(zip(seeds, _each(run_stock, list(programs.values())), strict=True))
    found = {}
    for (level, passes), (*group,) in groupby(seeds, options):
        run = partial(run_ours, level=level, passes=passes)
        results = _each(run, [programs[seed] for seed in group])
        for seed, ours in zip(group, results, strict=True):
            found[seed] = _verdict(programs[seed], level, passes, ours, theirs[seed])
    return found


def main(first, count):
    # Nearly all that a batch makes lives to its end, so collect only then.
    gc.disable()
    totals = Counter()
    for start in range(first, first + count, BATCH):
        found = verdicts(range(start, min(start + BATCH, first + count)))
        for seed, verdict in found.items():
            if verdict != EQUAL:
                level, passes = options(seed)
                print(f"seed {seed} at -O{level}, after `{passes}`: {verdict}")
        totals.update(found.values())
        print(f"{totals[EQUAL]} of {totals.total()} are equal", flush=True)
        gc.collect()
    return sum(totals[each] for each in (EQUAL, *STOCK_FAULTS)) < count


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))

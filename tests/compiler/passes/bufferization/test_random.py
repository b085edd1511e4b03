"""Random programs against NumPy, on a heap that counts and poisons."""

import os

import numpy as np
import pytest

from odsgen.dialects.pipeline import compile, parse, run_passes
from tests.support.aliasing_programs import Program

SEEDS = range(*map(int, os.environ.get("ODSGEN_ALIASING_SEEDS", "0,6").split(",")))
# Deallocation must also hold after passes that know nothing of it.
PIPELINES = [
    "one-shot-bufferize,buffer-deallocation-pipeline",
    "scf-forall-to-for,convert-scf-to-cf,lower-tensors",
    "one-shot-bufferize,inline,cse,canonicalize,buffer-deallocation-pipeline",
]


@pytest.mark.parametrize("seed", SEEDS)
def test_values_and_heap(seed, heap):
    program = Program(seed)
    module = parse(program.text)
    run_passes(module, PIPELINES[seed % len(PIPELINES)])
    kernel = compile(module, level=0)
    for x in map(np.int32, range(8)):
        a, b = np.arange(8, dtype=np.int32) * 7 + x, np.arange(8, dtype=np.int32) ** 2
        given = a.copy(), b.copy()
        with np.errstate(over="ignore"):
            expected = [each.tolist() for each in program.expected(a, b, x)]
        found = [np.asarray(each).tolist() for each in kernel.f(*given, x)]
        heap.check()
        assert (found, kernel.seen()) == (expected, program.seen), program.text
        assert np.array_equal(given, (a, b))

"""Seeded random pipelines, any of which must keep a program's results."""

import random

_ANYWHERE = ["inline", "symbol-dce", "sccp", "loop-invariant-code-motion"]
_ANYWHERE += ["canonicalize", "cse"]
_EARLY = ["lower-affine", "scf-forall-to-for", "scf-for-to-while", "convert-scf-to-cf"]
_EARLY += ["linalg-generalize-named-ops", "convert-elementwise-to-linalg"]
_EARLY += ["lower-vector-mask", "lower-vector-accumulations"]
_TO_BRANCHES = ["lower-vector-mask", "lower-affine", "one-shot-bufferize"]
_TO_BRANCHES += ["buffer-deallocation-pipeline", "convert-linalg-to-loops"]
_TO_BRANCHES += ["lower-vector-accumulations", "convert-vector-to-scf"]
_TO_BRANCHES += ["expand-strided-metadata", "convert-scf-to-cf"]
_DIALECTS = ["arith", "math", "vector", "memref", "cf", "func"]


def pipeline(seed):
    """It stops at any stage, and leaves the rest to `compile`."""
    rng = random.Random(f"pipeline {seed}")
    stage = rng.choice([0] * 3 + [1] * 6 + [2, 2, 3])
    if not stage:
        return ""
    lowering = rng.sample(_EARLY, rng.randint(0, 2))
    if "convert-scf-to-cf" in lowering:
        # An affine op's region cannot hold branches.
        lowering.insert(0, "lower-affine")
    if stage > 1:
        lowering += _TO_BRANCHES[: rng.randint(3, 9) if stage == 2 else None]
    if stage > 2:
        some = rng.sample(_DIALECTS, rng.randint(2, len(_DIALECTS)))
        lowering += [f"convert-{dialect}-to-llvm" for dialect in some]
    for name in rng.sample(_ANYWHERE, rng.randint(2, 5)):
        lowering.insert(rng.randint(0, len(lowering)), name)
    return ",".join(lowering)

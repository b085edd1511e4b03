"""Seeded random MLIR programs whose results are fully defined, where `index` is 64 bits."""

import random
from typing import NamedTuple

import numpy as np

from tests.support.random_programs import arithmetic, control, memory, vectors
from tests.support.random_programs.function import Function, Module

_RECIPES = arithmetic.RECIPES | memory.RECIPES | vectors.RECIPES | control.RECIPES


class Program(NamedTuple):
    """A function that takes the arrays, and leaves all its results in them.

    It may write to its globals, so call it once each time that it is loaded.
    """

    name: str
    text: str
    arrays: list[np.ndarray]


def program(seed):
    """The programs of different seeds can share a module."""
    rng = random.Random(seed)
    module = Module(f"program{seed}", rng, _RECIPES)
    main = Function(module, is_public=True)
    size = rng.randint(40, 70)
    with main.scope():
        while module.ops + main.ops_owed() < size:
            main.grow(1)
    text = "\n".join([*module.definitions, main.text(module.name), ""])
    return Program(module.name, text, main.arrays())


def same(a, b):
    """Whether two arrays, or lists of them, have equal bits. Any NaN equals any other."""
    if not isinstance(a, np.ndarray):
        return len(a) == len(b) and all(map(same, a, b))
    if (a.dtype, a.shape) != (b.dtype, b.shape):
        return False
    bits = f"u{a.itemsize}"
    return bool(np.all((a.view(bits) == b.view(bits)) | (np.isnan(a) & np.isnan(b))))

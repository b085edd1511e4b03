"""Seeded random MLIR programs whose results are fully defined, where `index` is 64 bits."""

import random
from typing import NamedTuple

import numpy as np

from tests.support.random_programs import (
    affine,
    arithmetic,
    control,
    linalg,
    memory,
    tensors,
    transfers,
    vectors,
)
from tests.support.random_programs.function import Function, Module

# A program draws on a few groups of recipes, so that even a small one combines them.
# Each theme has its rate of tensors, its usual number of ops, and its groups' weights.
_THEMES = [
    (0, 18, {arithmetic: 3, memory: 1, vectors: 2, control: 1}),
    (0, 12, {arithmetic: 2, memory: 1, control: 3}),
    (0, 9, {arithmetic: 1, memory: 1, affine: 4, control: 1}),
    (0, 6, {memory: 2, vectors: 2, transfers: 4, linalg: 3}),
    (0.8, 6, {tensors: 4, control: 2}),
    (0.8, 5, {tensors: 4, linalg: 4, transfers: 2, control: 1, affine: 0.5}),
]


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
    tensor_rate, size, groups = rng.choice(_THEMES)
    size *= rng.choice([0.5] * 6 + [1] * 13 + [3])
    recipes = {
        recipe: share * weight / sum(group.RECIPES.values())
        for group, share in groups.items()
        for recipe, weight in group.RECIPES.items()
    }
    module = Module(f"program{seed}", rng, recipes, tensor_rate)
    main = Function(module, is_public=True)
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

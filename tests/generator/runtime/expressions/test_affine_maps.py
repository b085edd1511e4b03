"""The functions on affine maps, against Python's own arithmetic."""

import random

import pytest

from odsgen.generator.runtime import ods

_PYTHON = {"floordiv": "//", "mod": "%"}


def expression(chance, depth):
    if not depth:
        return chance.choice(["i", "j", "n", "3"])
    operator = chance.choice(["+", "-", "*", "floordiv", "mod"])
    right = expression(chance, depth - 1) if operator in "+-" else chance.randint(1, 5)
    return f"({expression(chance, depth - 1)} {operator} {right})"


def in_python(text, i, j, n):
    for word, mark in _PYTHON.items():
        text = text.replace(word, mark)
    return eval(text, {"i": i, "j": j, "n": n})


@pytest.mark.parametrize("seed", range(20))
def test_composing_and_evaluating(seed):
    chance = random.Random(seed)
    outer, *inner = (expression(chance, 3) for _ in range(4))
    point = [chance.randint(-20, 20) for _ in range(3)]
    parts = [ods.affine_map(f"(i, j)[n] -> ({text})") for text in inner]
    both = ods.compose(ods.affine_map(f"(i, j)[n] -> ({outer})"), ods.map_of(2, parts))
    between = [in_python(text, *point) for text in inner]
    assert ods.evaluate(both, point) == (in_python(outer, *between),)


def test_an_expression_comes_apart():
    (whole,) = ods.expressions(ods.affine_map("(i)[n] -> (i ceildiv 4 + n)"))
    left, right = ods.sides(whole)
    parts = whole, left, *ods.sides(left), right
    names = ["+", "ceildiv", "dim", "constant", "symbol"]
    assert [ods.operator_of(part) for part in parts] == names


@pytest.mark.parametrize(
    "attempt",
    [
        lambda: ods.affine_map("(i) -> (j)"),
        lambda: ods.projection(2, [2]),
        lambda: ods.evaluate(ods.projection(2, [0]), [1]),
        lambda: ods.map_of(1, [ods.projection(2, [0])]),
        lambda: ods.num_dims(ods.integer(8)),
    ],
)
def test_what_has_no_value(attempt):
    with pytest.raises(ValueError):
        attempt()

"""Random webs of casts, beside stock MLIR."""

import random

import pytest

from tests.support.commands import odsgen, tool

TYPES = ["i8", "i16", "f32"]


def web(seed, has_cycles):
    """Casts of one or two values, mostly each of all that one earlier cast gave."""
    chance = random.Random(seed)
    groups = [
        [(f"%v{n}_{k}", chance.choice(TYPES)) for k in range(chance.choice([1, 1, 2]))]
        for n in range(14)
    ]

    def listed(values):
        return (", ".join(column) for column in zip(*values, strict=True))

    lines = []
    for n, results in enumerate(groups):
        names, types = listed(results)
        if n < 2:
            lines.append(f'{names} = "t.give"() : () -> ({types})')
            continue
        sources = groups if has_cycles else groups[max(0, n - 3) : n]
        operands = chance.choice(sources)
        if chance.random() < 0.25:
            operands = [chance.choice(chance.choice(sources)) for _ in range(2)]
        given, old = listed(operands)
        lines.append(
            f"{names} = builtin.unrealized_conversion_cast {given} : {old} to {types}"
        )
    names, types = listed([value for group in groups[-3:] for value in group])
    return "\n".join([*lines, f'"t.use"({names}) : ({types}) -> ()'])


@pytest.mark.parametrize("has_cycles", [False, True])
def test_stock_mlir_finds_nothing_more_to_fold(has_cycles):
    text = "\n// -----\n".join(web(seed, has_cycles) for seed in range(150))
    options = (
        "--reconcile-unrealized-casts --split-input-file --allow-unregistered-dialect"
    )
    ours = odsgen("opt", "-", *options.split(), input=text).output
    # What a cycle folds to is arbitrary, so there stock MLIR only verifies.
    theirs = tool("mlir-opt", *options.split()[has_cycles:], input=ours).output
    assert 0 < theirs.count("cast") == ours.count("cast") < text.count("cast")

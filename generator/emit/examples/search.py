"""Finds a small program that uses an op and verifies, by trying what its signature allows."""

from __future__ import annotations

import math
from random import Random

from odsgen.generator.emit.examples.ops import ExampleOps
from odsgen.generator.emit.examples.program import Program
from odsgen.generator.model.definitions import Intrinsic, Op

_ATTEMPTS = 400
_MOST_CHANGES = 3
_SEEDS = [*[None] * 200, *range(800)]


def example_of(ops: ExampleOps, op: Op, raw: Intrinsic | None = None) -> str:
    """Empty where none is found.

    It starts from the plainest choices. It keeps each change of a few that breaks no more
    conditions, and in the end takes back those that were not needed.
    """
    random = Random(0)
    with ops.evaluator.meter.definition(op.span):
        best = Program(ops, op, raw, {})
        for attempt in range(_ATTEMPTS):
            is_hopeless = attempt > _ATTEMPTS / 5 and math.isinf(best.faults)
            if not best.faults or not best.choices.names or is_hopeless:
                break
            count = random.randint(1, _MOST_CHANGES)
            names = random.choices(best.choices.names, k=count)
            changes = {name: random.choice(_SEEDS) for name in names}
            other = Program(ops, op, raw, {**best.choices.seeds, **changes})
            best = min(other, best, key=lambda program: program.faults)
        for name in () if best.faults else list(best.choices.seeds):
            plainer = Program(ops, op, raw, {**best.choices.seeds, name: None})
            best = best if plainer.faults else plainer
    return "" if best.faults else best.text()

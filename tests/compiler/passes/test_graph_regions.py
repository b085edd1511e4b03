"""Random circuits with feedback give the same signals after the passes as before."""

from functools import cache
from pathlib import Path
from random import Random

import pytest

from odsgen.dialects.pipeline import parse, run_passes, to_text
from odsgen.generator.api import load

GRAPH = Path(__file__).parents[2] / "filecheck" / "language" / "graph.ods"


def circuit(random, size):
    """Only a delay closes a cycle. The lines are in no order."""
    lines = ["%v0 = arith.constant 0 : i32", "%v1 = arith.constant 3 : i32"]
    for at in range(2, size):
        a, b = (f"%v{random.randrange(max(at - 4, 0), at)}" for _ in "ab")
        ops = [
            f"g.delay %v{random.randrange(size)}",
            f"g.invert {a}",
            f"g.shift {a} by {random.randrange(3)}",
            f"arith.{random.choice(['addi', 'subi', 'xori'])} {a}, {b} : i32",
        ]
        lines.append(f"%v{at} = {random.choice(ops)}")
    lines.append(f"g.probe %v{random.randrange(size)}, %v{size - 1}")
    random.shuffle(lines)
    return "g.net {\n" + "\n".join(lines) + "\n}"


def signals(module):
    @cache
    def at(value, time):
        op = value.owner
        if op.name == "g.delay":
            return at(op.x, time - 1) if time else 1
        a, b, *_ = [at(operand, time) for operand in op.operands] + [0, 0]
        return {
            "arith.constant": lambda: op.value.value.data,
            "g.invert": lambda: ~a,
            "g.shift": lambda: a + op.by,
            "arith.addi": lambda: a + b,
            "arith.subi": lambda: a - b,
            "arith.xori": lambda: a ^ b,
        }[op.name]() % 2**32

    (probe,) = (op for op in module.walk() if op.name == "g.probe")
    return [[at(value, time) for value in probe.x] for time in range(8)]


@pytest.mark.parametrize("passes", ["canonicalize,cse", "cse,sccp,canonicalize"])
def test_a_circuit_keeps_its_signals(passes):
    dialects, random, removed = [load(GRAPH)], Random(passes), 0
    for _ in range(20):
        module = parse(circuit(random, 24), dialects=dialects)
        before, size = signals(module), len(list(module.walk()))
        run_passes(module, passes, dialects=dialects)
        module = parse(to_text(module), dialects=dialects)
        assert signals(module) == before, to_text(module)
        removed += size - len(list(module.walk()))
    assert removed > 100

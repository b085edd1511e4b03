"""Random, well-defined programs give the same bits here as through stock MLIR and LLVM."""

import re

import pytest

from tests.support import differential
from tests.support.differential import BACK_END, BATCH, DIFFERENT, EQUAL, verdicts
from tests.support.random_programs import program


@pytest.mark.parametrize("level", range(4))
def test_equal_to_stock(level):
    seeds = range(level * BATCH, (level + 1) * BATCH)
    others = {s: v for s, v in verdicts(seeds, level).items() if v != EQUAL}
    # Which faults of LLVM's show depends on the CPU, but they are rare on any.
    assert set(others.values()) <= {BACK_END}, others
    assert len(others) <= 2, others


def test_a_wrong_op_shows(monkeypatch):
    def run_wrongly(programs, *options, run=differential.run_ours):
        wrong = [
            each._replace(text=re.sub(r"arith\.(addi|xori)", "arith.subi", each.text))
            for each in programs
        ]
        return run(wrong, *options)

    monkeypatch.setattr(differential, "run_ours", run_wrongly)
    seeds = [seed for seed in range(40) if "arith.xori" in program(seed).text][:5]
    assert DIFFERENT in verdicts(seeds, 0).values()

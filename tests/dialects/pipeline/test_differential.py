"""Random, well-defined programs give the same bits here as through stock MLIR and LLVM."""

import re

import pytest

from tests.support import differential
from tests.support.differential import BATCH, DIFFERENT, EQUAL, verdicts
from tests.support.random_programs import program


@pytest.mark.parametrize("level", range(4))
def test_equal_to_stock(level):
    seeds = range(level * BATCH, (level + 1) * BATCH)
    assert verdicts(seeds, level) == dict.fromkeys(seeds, EQUAL)


def test_a_wrong_op_shows(monkeypatch):
    def run_wrongly(programs, level, run=differential.run_ours):
        wrong = [
            each._replace(text=re.sub(r"arith\.(addi|xori)", "arith.subi", each.text))
            for each in programs
        ]
        return run(wrong, level)

    monkeypatch.setattr(differential, "run_ours", run_wrongly)
    seeds = [seed for seed in range(40) if "arith.xori" in program(seed).text][:5]
    assert DIFFERENT in verdicts(seeds, 0).values()

"""Random, well-defined programs give the same bits here as through stock MLIR and LLVM."""

import re

import pytest

from tests.support import differential
from tests.support.differential import (
    BATCH,
    DIFFERENT,
    EQUAL,
    HEAP,
    STOCK_FAULTS,
    verdicts,
)
from tests.support.random_programs import program


@pytest.mark.parametrize("first", range(0, 2 * BATCH, BATCH))
def test_equal_to_stock(first):
    found = verdicts(range(first, first + BATCH))
    others = {seed: verdict for seed, verdict in found.items() if verdict != EQUAL}
    # Which faults of LLVM's show depends on the CPU, but they are rare on any.
    assert set(others.values()) <= STOCK_FAULTS, others
    assert len(others) <= 3, others


@pytest.mark.parametrize(
    ("right", "wrong", "verdict"),
    [
        (r"arith\.xori", "arith.ori", DIFFERENT),
        (r"linalg\.(add|mul|max|min) ", "linalg.sub ", DIFFERENT),
        (r" floordiv ", " ceildiv ", DIFFERENT),
        (r"memref\.dealloc .*", "", HEAP),
        (r"memref\.dealloc .*", r"\g<0>\n\g<0>", HEAP),
    ],
)
def test_a_fault_shows(monkeypatch, right, wrong, verdict):
    def run_wrongly(programs, run=differential.run_ours, **options):
        spoilt = [p._replace(text=re.sub(right, wrong, p.text)) for p in programs]
        return run(spoilt, **options)

    monkeypatch.setattr(differential, "run_ours", run_wrongly)
    monkeypatch.setattr(differential, "options", lambda seed: (0, ""))
    seeds = [seed for seed in range(300) if re.search(right, program(seed).text)]
    assert verdict in verdicts(seeds[:4]).values()

"""The meanings of SVE and RISC-V. `benchmarks.meanings` compares them all."""

from random import Random

import pytest

from benchmarks.meanings import with_meanings
from odsgen.compiler.proofs.instructions import (
    compare_with_instruction,
    compare_with_instructions,
)
from odsgen.generator.api import load


@pytest.mark.parametrize(
    ("globs", "count"), [("arm_sve.*", 10), ("riscv.v[mnsw]* riscv.s[hm]*", 5)]
)
def test_a_sample_gives_the_bits_of_its_instructions(globs, count):
    ops = with_meanings(*globs.split())
    # qemu 7.2 lacks Zvbb.
    ops = Random(0).sample([op for op in ops if "vwsll" not in op.name], count)
    findings = compare_with_instructions(ops, [], spread=0)
    assert {op.name: f for op, f in findings.items() if f.verdict != "tested"} == {}


@pytest.mark.parametrize("count", [2, 8])
def test_a_meaning_that_holds_at_one_length_is_refuted(tmp_path, count):
    (path := tmp_path / f"fixed{count}.ods").write_text(f"""
    dialect fixed{count}
    op lanes() -> i64 {{
      is Pure
      requires aarch64.sve
      intrinsic "llvm.aarch64.sve.cntd"(const(31, i32))
      means let _ = vector.vscale() in const({count})
    }}
    use vector""")
    dialect = load(path)
    finding = compare_with_instruction(dialect.LanesOp, [dialect.DIALECT])
    assert finding.verdict == "refuted"

"""The meanings of AArch64's fixed-width ops and of WebAssembly's."""

import json
import zlib
from random import Random

import numpy as np
import pytest

from benchmarks.meanings import with_meanings
from odsgen.compiler.proofs.instructions import compare_with_instructions
from odsgen.dialects.pipeline import Target, compile, parse, run_passes, to_text
from odsgen.generator.api import load
from tests.support.commands import odsgen


def function(op, operands, result, attributes=""):
    names = [f"%a{n}" for n in range(len(operands))]
    parameters = ", ".join(map(": ".join, zip(names, operands, strict=True)))
    return f"""
    func.func @f({parameters}) -> {result} {{
      %r = {op} {", ".join(names)} {attributes} : ({", ".join(operands)}) -> {result}
      return %r : {result}
    }}"""


@pytest.mark.parametrize(
    ("globs", "count"),
    [
        ("arm_neon.bf* arm_neon.fr* arm_neon.fm* arm_neon.vcmla*", 4),
        ("arm_neon.tb* arm_neon.*dot arm_neon.*mmla arm_neon.pmul*", 4),
        ("aarch64.*", 8),
        ("wasm.[abdnqt]* wasm.swizzle wasm.relaxed.*", 8),
    ],
)
def test_a_sample_gives_the_bits_of_its_instructions_on_x86(globs, count):
    ops = Random(0).sample(with_meanings(*globs.split()), count)
    found = compare_with_instructions(ops, [], spread=0, emulated_on=Target("x86_64"))
    assert {op.name: f for op, f in found.items() if f.verdict != "tested"} == {}


def test_webassembly_really_runs(tmp_path):
    path = tmp_path / "mine.ods"
    path.write_text("""
    dialect mine
    use formulas
    op average(a: vector<16xi8>, b: vector<16xi8>) -> vector<16xi8> {
      is Pure
      means formulas.halving_add(a, b, false)
      requires wasm.simd128
      intrinsic "llvm.wasm.avgr.unsigned"
    }""")
    mine = load(path)
    [found] = compare_with_instructions([mine.AverageOp], [mine.DIALECT]).values()
    assert found.verdict == "refuted" and "another result" in found.reason


@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize(
    ("op", "exact"), [("saddv", sum), ("smaxv", max), ("sminv", min)]
)
def test_a_narrow_signed_reduction_keeps_its_sign(op, exact, level):
    lanes = list(range(-8, 0))
    text = function(f"arm_neon.{op}", ["vector<8xi8>"], "i32")
    options = "--entry", "f", "--target", "aarch64", level, "--arg", lanes
    outcome = odsgen("run", "-", *options, input=text)
    assert json.loads(outcome.output)["results"] == [exact(lanes)]


@pytest.mark.parametrize(
    ("op", "bits", "dtype", "tables", "segment"),
    [
        ("vluti2.laneq", 2, np.int8, 1, 3),
        ("vluti2.laneq", 2, np.int16, 1, 5),
        ("vluti4q.laneq", 4, np.int8, 1, 1),
        ("vluti4q.laneq.x2", 4, np.int16, 2, 2),
    ],
)
def test_packed_look_ups_against_numpy(op, bits, dtype, tables, segment):
    """Few versions of qemu have them."""
    random = np.random.default_rng(0)
    table = random.integers(256, size=(tables, 16), dtype=np.uint8).view(dtype)
    packed = random.integers(256, size=16, dtype=np.uint8)
    picks = np.unpackbits(packed, bitorder="little").reshape(-1, bits)
    picks = (picks @ (1 << np.arange(bits))).reshape(-1, table.shape[1])
    type = f"vector<{table.shape[1]}xi{8 * table.itemsize}>"
    operands = [type] * tables + ["vector<16xi8>"]
    text = function(f"arm_neon.{op}", operands, type, f"{{imm = {segment} : i32}}")
    found = compile(text, Target("x86_64"), emulate=True).f(*table, packed.view("i1"))
    assert list(found) == list(table.ravel()[picks[segment]])


def test_a_crc_of_constants_folds_to_zlibs():
    module = parse(f"""
    func.func @f() -> i32 {{
      %ones = arith.constant -1 : i32
      %data = arith.constant {int.from_bytes(b"12345678", "little")} : i64
      %state = aarch64.crc32x %ones, %data : (i32, i64) -> i32
      %crc = arith.xori %state, %ones : i32
      return %crc : i32
    }}""")
    run_passes(module, "canonicalize")
    expected = np.uint32(zlib.crc32(b"12345678")).view(np.int32)
    assert f"arith.constant {expected} : i32" in to_text(module)

"""A seeded sample of the catalogue's meanings. `benchmarks.meanings` compares them all."""

from random import Random

import numpy as np
import pytest

from benchmarks.meanings import with_meanings
from odsgen.compiler.proofs.instructions import compare_with_instructions
from odsgen.dialects.pipeline import Target, compile


@pytest.mark.parametrize(
    ("globs", "count", "emulated_on"),
    [
        ("x86.mmx.* x86.sse.* x86.sse2.* x86.ssse3.* x86.sse4[12].*", 20, "aarch64"),
        ("x86.avx.* x86.avx2.p* x86.bmi.* x86.fma.*", 12, "aarch64"),
        ("arm_neon.[su][aqrhm]*", 8, "x86_64"),
        ("intr.[a-r]* intr.u[amc]* intr.vector.reduce.* intr.vp.[su]*", 10, None),
    ],
)
def test_a_sample_gives_the_bits_of_its_instructions(globs, count, emulated_on):
    ops = Random(0).sample(with_meanings(*globs.split()), count)
    target = emulated_on and Target(emulated_on)
    findings = compare_with_instructions(ops, [], spread=0, emulated_on=target)
    assert {op.name: f for op, f in findings.items() if f.verdict != "tested"} == {}


def test_the_dot_products_of_vnni_against_numpy():
    """Few machines have them all, and qemu has none."""
    ops = with_meanings("x86.avx2.vpdp*.128", "x86.avx512.vpdp*.128")
    assert len(ops) == 16
    stems = [op.name.split(".")[2].removeprefix("vpdp") for op in ops]
    text = ""
    for op, stem in zip(ops, stems, strict=True):
        sums, factors = (
            "vector<4xi32>",
            {"b": "vector<16xi8>", "w": "vector<8xi16>"}[stem[0]],
        )
        text += f"""
        func.func @{stem}(%a: {sums}, %b: {factors}, %c: {factors}) -> {sums} {{
          %r = {op.name} %a, %b, %c : ({sums}, {factors}, {factors}) -> {sums}
          return %r : {sums}
        }}"""
    kernel = compile(text, Target("host", features=["-avx"]), emulate=True)
    random = np.random.default_rng(0)

    def drawn(size):
        return random.choice(np.uint8([0, 1, 77, 127, 128, 255, 255]), 16).view(
            f"i{size}"
        )

    def read(lanes, sign):
        return lanes.view(f"{'i' if sign == 's' else 'u'}{lanes.itemsize}").astype(
            np.int64
        )

    for stem in stems * 100:
        size, sign = " bw".index(stem[0]), "u" if stem[1:3] == "uu" else "s"
        a, b, c = drawn(4), drawn(size), drawn(size)
        exact = read(a, sign) + (read(b, stem[1]) * read(c, stem[2])).reshape(
            4, -1
        ).sum(1)
        limits = np.iinfo(np.uint32 if sign == "u" else np.int32)
        exact = exact.clip(limits.min, limits.max) if stem.endswith("ds") else exact
        assert list(kernel[stem](a, b, c)) == list(exact.astype(np.int32)), stem

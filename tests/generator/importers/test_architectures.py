from functools import cache
from pathlib import Path

import pytest

from odsgen.generator.importers.architectures import TRIPLES, import_architecture
from odsgen.generator.runtime.support.diagnostics import Error
from odsgen.generator.runtime.support.files import read_source
from odsgen.generator.syntax.parser import parse_file

FOLDER = Path(__file__).parents[3] / "defs" / "imported"


@cache
def table(architecture, kind):
    file, faults = parse_file(
        read_source(FOLDER / architecture / f"{architecture}_{kind}.ods")
    )
    assert faults == []
    (item,) = file.items
    assert (item.keyword, item.name.text) == (kind, architecture)
    return {e.key.text: [text.value for text in e.value.items] for e in item.entries}


def closure(architecture, names):
    direct = table(architecture, "features")
    found, pending = set(), list(names)
    while pending:
        if (name := pending.pop()) not in found:
            found.add(name)
            pending += direct[name]
    return found


@pytest.mark.parametrize(
    ("architecture", "feature", "needs", "does_not_need"),
    [
        ("x86", "avx2", "avx sse4.2 ssse3 sse2", "fma avx512f 32bit-mode 64bit-mode"),
        ("x86", "avx512bw", "avx512f avx2", "avx512vl"),
        ("x86", "popcnt", "", "sse sse2 x87"),
        ("aarch64", "sve2", "sve fullfp16", "sme"),
        ("aarch64", "dotprod", "neon", "sve"),
        ("aarch64", "crc", "", "neon fp-armv8"),
        ("arm", "neon", "vfp3", "vfp4"),
        ("riscv", "v", "zve64d zvl128b d f", "zvl256b 64bit"),
        ("amdgcn", "dpp", "", "wavefrontsize32 wavefrontsize64"),
        ("amdgcn", "gfx9", "wavefrontsize64", "wavefrontsize32"),
        ("loongarch", "lasx", "lsx d", "64bit"),
        ("powerpc", "vsx", "altivec", "power8-vector"),
        ("mips", "mips64r2", "mips64 mips32r2 mips4", "mips64r6"),
    ],
)
def test_what_a_feature_needs(architecture, feature, needs, does_not_need):
    found = closure(architecture, [feature])
    assert found >= set(needs.split())
    assert not found & set(does_not_need.split())


@pytest.mark.parametrize(
    ("architecture", "cpu", "has", "lacks"),
    [
        ("x86", "haswell", "avx2 fma bmi2 64bit", "avx512f 32bit-mode 64bit-mode"),
        ("x86", "x86-64-v4", "avx512f avx512bw avx512vl", "avx512vnni"),
        ("x86", "i686", "cmov", "sse sse2"),
        ("aarch64", "generic", "neon", "dotprod sve"),
        ("aarch64", "neoverse-v1", "sve dotprod i8mm", "sve2"),
        ("aarch64", "grace", "sve2", "sme"),
        ("arm", "cortex-m4", "dsp thumb2", "neon"),
        ("riscv", "sifive-x280", "v zvl512b 64bit", "zvl1024b"),
        ("nvptx", "sm_80", "sm_80 sm_70 ptx70", "sm_90 ptx71"),
        ("nvptx", "sm_100a", "sm_100 sm_90 ptx86", "sm_90a sm_100f"),
        ("amdgcn", "gfx90a", "mai-insts wavefrontsize64", "wavefrontsize32"),
        ("wasm", "mvp", "", "simd128 sign-ext"),
        ("systemz", "z13", "vector", "vector-enhancements-1"),
    ],
)
def test_what_a_cpu_has(architecture, cpu, has, lacks):
    found = closure(architecture, table(architecture, "cpus")[cpu])
    assert found >= set(has.split())
    assert not found & set(lacks.split())


@pytest.mark.parametrize("architecture", TRIPLES)
def test_rows_are_sorted_and_hold_nothing_that_is_implied(architecture):
    direct = table(architecture, "features")
    for rows in direct, table(architecture, "cpus"):
        assert rows and list(rows) == sorted(rows)
        for names in rows.values():
            below = [other for name in names for other in direct[name]]
            assert not closure(architecture, below) & set(names)


def test_importing_again_gives_the_committed_files():
    files = import_architecture("loongarch", lambda name: f"{name}-22")
    assert sorted(files) == [
        "loongarch/loongarch_cpus.ods",
        "loongarch/loongarch_features.ods",
    ]
    for name, text in files.items():
        assert text == (FOLDER / name).read_text()


def test_a_tool_that_cannot_run_is_named(tmp_path):
    with pytest.raises(Error, match="llc: error: cannot run it"):
        import_architecture("bpf", lambda name: str(tmp_path / name))

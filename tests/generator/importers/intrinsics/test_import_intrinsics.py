"""The importer, on the installed LLVM."""

import random
import re
from collections import defaultdict

import pytest

from odsgen.generator.api import load
from odsgen.generator.check import check
from odsgen.generator.importers.intrinsics import importer, records, survey
from odsgen.generator.importers.intrinsics.clang_checks import accepted_constants
from odsgen.generator.importers.intrinsics.features import DEFS
from odsgen.generator.importers.intrinsics.hints import family_of
from odsgen.generator.project.ownership import write_import
from odsgen.generator.runtime.registry.catalogue import built_in_entries
from odsgen.generator.runtime.support.diagnostics import Source
from odsgen.generator.syntax.layout import lay_out
from tests.support.commands import odsgen

CHOSEN = [
    "llvm.aarch64.neon.smax",
    "llvm.aarch64.sve.asrd",
    "llvm.x86.avx512.vpdpbusd.256",
    "llvm.x86.avx512.add.ps.512",
    "llvm.riscv.vmulh",
    "llvm.nvvm.activemask",
    "llvm.loongarch.lsx.vmaxi.b",
]


@pytest.fixture
def importing(known, tmp_path, monkeypatch):
    """Runs the command with a cache of its own, and without another dump of the records."""
    monkeypatch.setattr(records, "read_intrinsics", lambda *_: known)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return lambda *names: odsgen(
        "import-intrinsics", *names, "-j1", "-o", tmp_path / "a"
    )


def texts(folder):
    return {path.name: path.read_text() for path in folder.glob("*.ods")}


def refuses_to_compile(*_):
    raise AssertionError("the back end was asked again")


def fails(modules, *_):
    return [None] * len(modules)


def test_what_is_found_and_that_it_is_found_again(importing, known, llvm, tmp_path):
    assert re.search("8 intrinsics .*: 8 shown to compile", importing(*CHOSEN).messages)
    files = texts(tmp_path / "a")
    said = {name[:-4]: " ".join(text.split()) for name, text in files.items()}
    assert "[T: vectors(i8 | i16 | i32, bits = 64 | 128)]" in said["arm_neon"]
    assert "imm: i32 in 1..T.elem.bits" in said["arm_sve"]
    assert "requires aarch64.sme or aarch64.sve " in said["arm_sve"]
    assert "x86.avx512vl and x86.avx512vnni or x86.avxvnni" in said["x86"]
    assert "imm: i32 in 4 | 8..11" in said["x86"]
    assert "(T.elem != i64 or riscv.v)" in said["riscv"]
    assert "Convergent" in said["nvvm"]
    assert "nvptx.ptx62" in said["nvvm"]
    assert "imm: i32 in -16..15" in said["loongarch"]
    assert all(lay_out(Source(name, text)) == text for name, text in files.items())
    assert odsgen("check", tmp_path / "a").status == 0

    (cache,) = (tmp_path / "cache" / "odsgen").glob("intrinsics-*")
    chosen = importer.select(known, CHOSEN)
    findings = survey.survey(chosen, llvm, refuses_to_compile, cache, 1, int)
    again, _ = importer.write_dialects(findings, [], tmp_path / "b")
    assert {path.name: text for path, text in again.items()} == files


def test_a_new_import_requires_what_the_shipped_ops_do(importing, tmp_path):
    names = [
        "riscv.sm3p0",
        "x86.xsaves64",
        "nvvm.shfl.up.f32p",
        "amdgcn.mfma.i32.32x32x8i8",
    ]
    assert importing(*names).status == 0
    ops = [op for module in check([tmp_path / "a"], []).modules for op in module.ops]
    shipped = {entry.name: entry.needs for entry in built_in_entries()}
    assert {op.name: op.needs for op in ops} == {name: shipped[name] for name in names}


def test_a_split_import_has_the_same_ops_and_replaces_the_single_file(
    importing, tmp_path
):
    def ops():
        (module,) = check([tmp_path / "a"], []).modules
        return {op.name: op.needs for op in module.ops}

    names = ["x86.aesni.aesenc", "x86.sse41", "x86.sse3.hadd.pd"]
    assert importing(*names).status == 0
    whole = ops()
    assert importing(*names, "--split").status == 0
    assert not texts(tmp_path / "a")
    files = texts(tmp_path / "a" / "x86")
    assert sorted(files) == ["base.ods", "common.ods", "sse41.ods"]
    assert files["sse41.ods"].count("\nop ") == 16
    assert ops() == whole


def test_each_family_that_is_not_shipped_is_asked_too(importing):
    names = "arm.qadd hexagon.A2.add mips.addv.b ppc.altivec.vmaxsw s390.vaccb"
    assert (
        "5 shown to compile"
        in importing(*(f"llvm.{n}" for n in names.split())).messages
    )


def test_a_correction_survives_and_a_stale_file_does_not(importing, tmp_path):
    folder = tmp_path / "a"
    folder.mkdir()
    mine = 'dialect x86\r\nop rdtsc() -> i64 { intrinsic "llvm.x86.rdtsc" }'
    (folder / "mine.ods").write_bytes(b"\xef\xbb\xbf" + mine.encode())
    stale = f"{importer.HEADER}\ndialect x86\nop old()\n"
    write_import(folder, {folder / "x86_2.ods": stale.encode()})
    assert importing("llvm.x86.rdtsc", "x86.rdpmc").status == 0
    assert sorted(texts(folder)) == ["mine.ods", "x86.ods"]
    (module,) = check([folder], []).modules
    assert sorted(op.name for op in module.ops) == ["x86.rdpmc", "x86.rdtsc"]


def test_a_file_of_the_users_is_not_overwritten(importing, tmp_path):
    (tmp_path / "a").mkdir()
    (tmp_path / "a" / "intr.ods").write_text("dialect mine\n")
    outcome = importing("llvm.fshl")
    assert outcome.status == 1
    assert "intr.ods: error: the import would overwrite" in outcome.messages
    assert texts(tmp_path / "a") == {"intr.ods": "dialect mine\n"}


def test_every_unknown_prefix_is_named(importing, tmp_path):
    outcome = importing("llvm.arch64.neon", "llvm.x86.sse9")
    assert outcome.status == 1
    assert "`llvm.aarch64.neon`" in outcome.messages
    assert "no intrinsic starts with `llvm.x86.sse9`" in outcome.messages
    assert not (tmp_path / "a").exists()


def test_few_are_left_out_and_the_shipped_families_lack_no_other(known):
    left_out = [found for found in known if isinstance(found, records.LeftOut)]
    assert len(known) > 16_000
    assert len(left_out) <= 250
    shipped = {name for entry in built_in_entries() for name in entry.intrinsics}
    for found in known:
        if found.target in ("", "aarch64", "x86", "riscv", "nvvm", "amdgcn", "wasm"):
            if isinstance(found, records.Intrinsic):
                assert f"llvm.{found.name}" in shipped
            else:
                dialect = family_of(found.name, found.target).dialect
                listed = (DEFS / "imported" / dialect / "common.ods").read_text()
                assert f"llvm.{found.name}" in listed


def test_every_family_imports_even_if_nothing_compiles(known, llvm, tmp_path):
    by_target = defaultdict(list)
    for found in known:
        if isinstance(found, records.Intrinsic):
            by_target[found.target].append(found)
    choose = random.Random(5).sample
    chosen = [found for group in by_target.values() for found in choose(group, 8)]
    findings = survey.survey(chosen, llvm, fails, None, 1, int)
    assert not any(finding.proven for finding in findings)
    for path, text in importer.write_dialects(findings, [], tmp_path)[0].items():
        path.write_text(text)
    ops = [op for module in check([tmp_path], []).modules for op in module.ops]
    assert len(ops) == len(chosen)
    assert all(op.has("Unproven") for op in ops)
    assert load(tmp_path / "xcore.ods").DIALECT.name == "xcore"


def test_clang_tells_ranges_and_lists_and_keeps_quiet_on_whole_bytes(known, llvm):
    names = ["x86.sha1rnds4", "x86.avx2.gather.d.d", "x86.sse41.dpps"]
    chosen = [found for found in known if found.name in names]
    assert accepted_constants(llvm.libclang, ["--target=x86_64"], chosen) == {
        "x86.sha1rnds4": {2: (range(4),)},
        "x86.avx2.gather.d.d": {4: (range(1, 3), range(4, 5), range(8, 9))},
    }

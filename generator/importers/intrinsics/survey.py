"""Gathers what clang knows of each intrinsic, and has child processes find the rest."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from odsgen.generator.importers.intrinsics import clang_tables, riscv_vectors
from odsgen.generator.importers.intrinsics.analysis import Analysis
from odsgen.generator.importers.intrinsics.clang_checks import accepted_constants
from odsgen.generator.importers.intrinsics.features import Alternatives, Features
from odsgen.generator.importers.intrinsics.findings import Finding, Subject
from odsgen.generator.importers.intrinsics.hints import Family, Mode
from odsgen.generator.importers.intrinsics.prober import Probe, Prober
from odsgen.generator.importers.intrinsics.records import Intrinsic
from odsgen.generator.importers.intrinsics.requirements import Search
from odsgen.generator.runtime.support.workers import in_workers

_BATCH = 24


class Installation(NamedTuple):
    tblgen: str
    include: Path
    libclang: Path

    @staticmethod
    def of(tblgen: str) -> Installation:
        root = Path(tblgen).resolve().parents[1]
        return Installation(tblgen, root / "include", root / "lib" / "libclang.so")

    @property
    def clang_tables(self) -> Path:
        return self.include / "clang" / "Basic"


class _Batch(NamedTuple):
    subjects: Sequence[Subject]
    modes: Mapping[Mode, Features]
    """Each with all the features that may be on in it."""


def survey(
    intrinsics: Sequence[Intrinsic],
    llvm: Installation,
    probe: Probe,
    cache: Path | None,
    jobs: int,
    advance: Callable[[int], None],
) -> list[Finding]:
    batches = list(_batches(intrinsics, llvm))
    findings: list[Finding] = []
    for found in in_workers(partial(_analyze, probe, cache), batches, jobs):
        findings += found
        advance(len(found))
    return findings


def _analyze(probe: Probe, cache: Path | None, batch: _Batch) -> list[Finding]:
    search, findings = Search(batch.modes), []
    for subject in batch.subjects:
        prober = Prober(subject.intrinsic, probe, cache)
        findings.append(Analysis(subject, prober, search).finding())
        prober.save()
    return findings


def _batches(intrinsics: Sequence[Intrinsic], llvm: Installation) -> Iterator[_Batch]:
    by_prefix = defaultdict(list)
    for intrinsic in intrinsics:
        by_prefix[intrinsic.family.prefix].append(intrinsic)
    for _, members in sorted(by_prefix.items()):
        family = members[0].family
        subjects = _with_checked_ranges(subjects_of(members, llvm), family, llvm)
        modes = _modes(family, _builtins(family, llvm))
        for start in range(0, len(subjects), _BATCH):
            yield _Batch(subjects[start : start + _BATCH], modes)


def _modes(
    family: Family, builtins: Mapping[str, Alternatives]
) -> dict[Mode, Features]:
    lattice = family.lattice
    named = {name for needs in builtins.values() for choice in needs for name in choice}
    pool = lattice.closure(
        {*filter(None, map(lattice.named, named)), *lattice.matching(family.features)}
    )
    markers = [mode.marker for mode in family.modes]
    return {
        mode: lattice.without(pool, [*mode.without, *markers]) for mode in family.modes
    }


def _builtins(family: Family, llvm: Installation) -> dict[str, Alternatives]:
    tables = (
        clang_tables.builtin_features(llvm.clang_tables, t) for t in family.builtins
    )
    return {name: needs for table in tables for name, needs in table.items()}


def subjects_of(intrinsics: Sequence[Intrinsic], llvm: Installation) -> list[Subject]:
    """What clang's tables say of some intrinsics of one family."""
    family = intrinsics[0].family
    builtins = _builtins(family, llvm)
    tables, architecture = llvm.clang_tables, family.architecture
    scalable = clang_tables.scalable_uses(tables) if architecture == "aarch64" else {}
    vectors = riscv_vectors.vector_builtins(tables) if architecture == "riscv" else {}
    subjects = []
    for intrinsic in intrinsics:
        # A generated table leaves out the start of a name, such as `__builtin_ia32_`.
        builtin = intrinsic.builtin or f"__builtin_{intrinsic.record}"
        names = (builtin, intrinsic.builtin.split("_", 4)[-1])
        uses = [clang_tables.Use(builtins[n]) for n in names if n in builtins][:1]
        overloads = riscv_vectors.vector_overloads(
            intrinsic, vectors.get(intrinsic.record, []), family.lattice
        )
        uses += scalable.get(intrinsic.record, [])
        subjects.append(Subject(intrinsic, uses, {}, overloads))
    return subjects


def _with_checked_ranges(
    subjects: Sequence[Subject], family: Family, llvm: Installation
) -> list[Subject]:
    intrinsics = [subject.intrinsic for subject in subjects]
    checked = [i for i in intrinsics if i.builtin and not i.slots and family.scan]
    options = [f"--target={mode.triple}" for mode in family.modes[:1]]
    constants = accepted_constants(
        llvm.libclang, [*options, *family.clang_options], checked if options else []
    )
    return [s._replace(ranges=constants.get(s.intrinsic.name, {})) for s in subjects]

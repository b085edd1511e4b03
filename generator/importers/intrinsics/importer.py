"""The import from end to end: choose intrinsics, analyze them, and write their dialects."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from odsgen.generator.importers.intrinsics.definitions import define
from odsgen.generator.importers.intrinsics.features import DEFS
from odsgen.generator.importers.intrinsics.findings import Finding
from odsgen.generator.importers.intrinsics.hints import family_of
from odsgen.generator.importers.intrinsics.records import Intrinsic, LeftOut
from odsgen.generator.importers.intrinsics.writer import HEADER, dialect_files
from odsgen.generator.runtime.support.diagnostics import (
    Diagnostic,
    Error,
    did_you_mean,
    error,
)
from odsgen.generator.runtime.support.files import read_source
from odsgen.generator.syntax.parser import parse_file

GENERIC = "generic"


def select(
    known: Sequence[Intrinsic | LeftOut], prefixes: Iterable[str]
) -> list[Intrinsic | LeftOut]:
    """Those whose names start with the whole words of a prefix."""
    chosen, faults = set(), []
    for prefix in prefixes:
        start = f"{prefix.rstrip('.*')}.".removeprefix("llvm.")
        matches = {
            found.name
            for found in known
            if f"{found.name}.".startswith(start)
            or (start == f"{GENERIC}." and not found.target)
        }
        if not matches:
            words = start.count(".")
            starts = {".".join(found.name.split(".")[:words]) for found in known}
            near = did_you_mean(f"llvm.{start[:-1]}", [f"llvm.{s}" for s in starts])
            faults.append(Diagnostic(f"no intrinsic starts with `{prefix}`{near}"))
        chosen |= matches
    if faults:
        raise Error(*faults)
    return [found for found in known if found.name in chosen]


def is_imported(path: Path) -> bool:
    return path.is_file() and read_source(path).text.startswith(HEADER)


def write_dialects(
    findings: Sequence[Finding],
    left_out: Sequence[LeftOut],
    folder: Path,
    split: bool = False,
) -> tuple[dict[Path, str], list[Path]]:
    """The files for `folder`, and those of an earlier import that they supersede."""
    families = {f.intrinsic.family.dialect: f.intrinsic.family for f in findings}
    missing = defaultdict(list)
    for lost in left_out:
        family = family_of(lost.name, lost.target)
        missing[family.dialect].append(lost)
        families[family.dialect] = family

    files, superseded = {}, []
    for dialect, family in families.items():
        by_hand = hand_written(dialect, folder)
        own = [f for f in findings if f.intrinsic.family.dialect == dialect]
        ops = [op for found in own for op in define(found) if op.name not in by_hand]
        ops.sort(key=lambda op: op.name)
        for name, text in dialect_files(family, ops, missing[dialect], split).items():
            if (folder / name).exists() and not is_imported(folder / name):
                message = "the import would overwrite this file; give it another name"
                raise error(message, str(folder / name))
            files[folder / name] = text
        for pattern in (f"{dialect}.ods", f"{dialect}_[0-9]*.ods", f"{dialect}/*.ods"):
            earlier = filter(is_imported, folder.glob(pattern))
            superseded += [path for path in earlier if path not in files]
    return files, superseded


def hand_written(dialect: str, folder: Path) -> set[str]:
    """The dialect's ops that a person has defined, under the folder or beside it.

    For a built-in dialect they may stand anywhere in `defs/`.
    """
    folder = DEFS if folder.resolve().is_relative_to(DEFS.resolve()) else folder
    names, faults = set(), []
    for path in (*folder.rglob("*.ods"), *folder.resolve().parent.glob("*.ods")):
        try:
            source = read_source(path)
        except Error:
            continue  # The folder above may hold anything, such as a spreadsheet.
        declares = re.search(rf"(?m)^\s*dialect\s+{dialect}\b", source.text)
        if declares and not source.text.startswith(HEADER):
            file, found = parse_file(source)
            names |= {item.name.text for item in file.items if item.keyword == "op"}
            faults += found
    if faults:
        raise Error(*faults)
    return names

"""Imports the dialects of another project's checkout, and measures what came across."""

from __future__ import annotations

import re
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from benchmarks.import_td.audit import silent_changes
from benchmarks.import_td.project_tests import outcome, samples
from odsgen.compiler.backend.tools import find_tool
from odsgen.compiler.ir.context import Context
from odsgen.generator.check import check
from odsgen.generator.importers.tablegen.importer import Imported, import_dialect
from odsgen.generator.importers.tablegen.records import Records, dump_records
from odsgen.generator.loading import load_library
from odsgen.generator.runtime.support.diagnostics import Error
from odsgen.generator.runtime.support.files import read_source

COLUMNS = (
    *("Dialects", "Ops", "Imported", "With syntax", "Format kept", "Directives"),
    *(
        "Silent changes",
        "Test ops",
        "Generic",
        "Print the same",
        "Respelled",
        "Need a directive",
    ),
    "Refused",
)
_DEFINES_OP = re.compile(r"^defm? +\w+\s*:\s*\w*Op\w*<", re.MULTILINE)
_INCLUDE = re.compile(r'^include "(?:.*/)?(.*)"', re.MULTILINE)


class Measured(NamedTuple):
    counts: list[int]
    """As `COLUMNS` lists them."""
    unreadable: list[str]
    """The files that the installed TableGen, or its MLIR, cannot read."""
    details: list[str]


def op_files(checkout: Path) -> Iterator[Path]:
    """In each folder, the outermost of the files that define ops or include those."""
    for folder in sorted({file.parent for file in checkout.rglob("*.td")}):
        texts = {
            f.name: f.read_text(errors="replace")
            for f in folder.glob("*.td*")
            if f.is_file()
        }
        texts = {
            name: text
            for name, text in texts.items()
            if not re.search(r"\bPat(tern)?<", text)
        }
        included = {name: set(_INCLUDE.findall(text)) for name, text in texts.items()}
        found = {name for name, text in texts.items() if _DEFINES_OP.search(text)}
        found |= {name for name in texts if included[name] & found}
        inner = set().union(*(included[name] for name in found))
        if "test" not in folder.relative_to(checkout).parts:
            yield from (folder / name for name in sorted(found - inner))


def measure(checkout: Path, parts: Sequence[str], keep: Path | None) -> Measured:
    """`keep` is a folder for the `.ods` files."""
    dumps: dict[str, tuple[Path, Records]] = {}
    unreadable = []
    for file in op_files(checkout):
        if any(part in str(file) for part in parts):
            include = [f for f in file.parents if f.is_relative_to(checkout)]
            try:
                records = dump_records(
                    [read_source(file)], include, find_tool("llvm-tblgen")
                )
            except Error as fault:
                unreadable.append(f"{file}: {fault.diagnostics[0].message}")
                continue
            if ops := records.instances("Op"):
                own = [op for op in ops if op.position[0] in records.main_files]
                dumps.setdefault((own or ops)[-1]["opDialect"]["name"], (file, records))
    with tempfile.TemporaryDirectory() as scratch:
        folder = keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        done: dict[str, Imported] = {}
        for name in dumps:
            _import(name, dumps, done, folder, ())
        counts, details = _compared(checkout, done, folder)
    return Measured(counts, unreadable, details)


def _import(
    name: str,
    dumps: dict[str, tuple[Path, Records]],
    done: dict[str, Imported],
    folder: Path,
    users: tuple[str, ...],
) -> None:
    """After the dialects that it uses, as the summary of an import advises."""
    if name in done or name in users:
        return
    file, records = dumps[name]
    imported = import_dialect(records, name, file.name, [folder])
    if wanted := [used for used in imported.missing if used in dumps]:
        for used in wanted:
            _import(used, dumps, done, folder, (*users, name))
        imported = import_dialect(records, name, file.name, [folder])
    (folder / f"{name}.ods").write_text(imported.text)
    done[name] = imported


def _compared(
    checkout: Path, done: dict[str, Imported], folder: Path
) -> tuple[list[int], list[str]]:
    library = check([folder / f"{name}.ods" for name in done])
    modules = [module for module in library.modules if module.name in done]
    loaded = load_library(library)
    context = Context([loaded[m].DIALECT for m in modules], allow_unregistered=True)
    details = [line for m in modules for line in silent_changes(done[m.name], m)]
    items = [item for imported in done.values() for item in imported.items]
    ops = [item for item in items if item.record.isa("Op")]
    spelled = [
        op
        for op in ops
        if op.record["assemblyFormat"] or op.record["hasCustomAssemblyFormat"]
    ]
    counts = [
        len(done),
        len(ops),
        sum(bool(op.head) for op in ops),
        len(spelled),
        sum(bool(op.head) and "format generic" not in op.clauses for op in spelled),
        sum(item.head.startswith("directive") for item in items),
        len(details),
    ]
    outcomes: Counter[str] = Counter()
    for texts in samples(checkout, {op.title for op in ops}).values():
        for text in texts:
            kind, said = outcome(context, text)
            outcomes[kind] += 1
            details += [f"{kind}: {text}\n  {said}"] * (
                kind in ("respelled", "refused")
            )
    kinds = ("generic", "same", "respelled", "directive", "refused")
    return [*counts, outcomes.total(), *(outcomes[kind] for kind in kinds)], details

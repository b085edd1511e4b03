"""Imports one of MLIR's own dialects, and compares what we print with `mlir-opt`."""

from __future__ import annotations

import os
import re
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from benchmarks.import_td.audit import silent_changes
from benchmarks.import_td.instances import Instances
from odsgen.compiler.backend.tools import find_tool
from odsgen.compiler.ir.context import Context
from odsgen.compiler.ir.parsing.module_parser import parse_module
from odsgen.compiler.ir.printing.printer import print_module
from odsgen.compiler.ir.verify import verify
from odsgen.generator.check import check
from odsgen.generator.importers.tablegen.importer import import_dialect
from odsgen.generator.importers.tablegen.items import Item
from odsgen.generator.importers.tablegen.op_formats import GENERIC
from odsgen.generator.importers.tablegen.records import dump_records
from odsgen.generator.loading import load_library
from odsgen.generator.model.library import Library
from odsgen.generator.runtime.registry.dialect import Dialect
from odsgen.generator.runtime.support.diagnostics import Error, Source
from odsgen.generator.runtime.support.files import read_source

_NAME = re.compile(r"@(case\d+)")
_TRIES_A_ROUND = 15
_ROUNDS = 8
_ENOUGH = 4
_MOST_COMPARED = 8


class Verdict(NamedTuple):
    op: str
    is_imported: bool
    is_declarative: bool
    """Whether it has an `assemblyFormat` with no `custom` directive."""
    keeps_format: bool
    instances: int
    """How many were compared, all of which `mlir-opt` accepts."""
    difference: str | None


def headers() -> Path:
    return Path(find_tool("llvm-tblgen")).resolve().parents[1] / "include"


def op_files() -> list[Path]:
    """Each `.td` file from which the installed MLIR generated op classes."""
    found = set()
    for header in (headers() / "mlir").rglob("*.h.inc"):
        if "GET_OP_CLASSES" in (text := header.read_text()):
            found.add(header.with_name(re.findall(r"From: (\S+)", text)[0]))
    return sorted(found)


def compare(file: Path) -> list[Verdict]:
    records = dump_records([read_source(file)], [], find_tool("llvm-tblgen"))
    if not records.instances("Op"):
        return []
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        imported = import_dialect(records, None, file.name, [])
        for name in imported.missing:  # As the summary of the import advises.
            used = import_dialect(records, name, file.name, [folder])
            (folder / f"{name}.ods").write_text(used.text)
        if imported.missing:
            imported = import_dialect(records, None, file.name, [folder])
        (folder / "imported.ods").write_text(imported.text)
        library = check([folder / "imported.ods"])
        context, dialects = _load(library)
    ops = [item for item in imported.items if item.record.isa("Op")]
    wanted = [item.title for item in ops if item.head and _is_declarative(item)]
    accepted = _accepted_instances(context, dialects, wanted)
    for line in silent_changes(imported, library.modules[0]):
        print(f"silent change: {line}")
    verdicts = []
    for item in ops:
        pairs = accepted.get(item.title, [])[:_MOST_COMPARED]
        differences = (_difference(context, *pair) for pair in pairs)
        found = next(filter(None, differences), None)
        verdicts.append(
            Verdict(
                item.title,
                bool(item.head),
                _is_declarative(item),
                _is_declarative(item) and _has_whole_format(item),
                len(pairs),
                found,
            )
        )
    return verdicts


def _is_declarative(op: Item) -> bool:
    format = op.record["assemblyFormat"]
    return bool(format) and not re.search(r"\bcustom\s*<", format)


def _has_whole_format(op: Item) -> bool:
    return GENERIC not in op.clauses and "InferredType" not in "".join(op.clauses)


def _load(library: Library) -> tuple[Context, list[Dialect]]:
    """A context, and the file's dialect with those that it uses."""
    dialects = [load_library(library)[library.modules[0]].DIALECT]
    dialects += dialects[0].used
    return Context(reversed(dialects), allow_unregistered=True), dialects


def _accepted_instances(
    context: Context, dialects: list[Dialect], ops: list[str]
) -> dict[str, list[tuple[str, str]]]:
    """For each op, programs in the generic form, each with what `mlir-opt` prints."""
    instances = Instances(context, [a for found in dialects for a in found.attributes])
    accepted: dict[str, list[tuple[str, str]]] = {op: [] for op in ops}
    seen: set[str] = set()
    for round in range(_ROUNDS):
        batches: dict[str, list[str]] = {}
        for op in ops:
            definition = dialects[0].op_class(op)._definition
            for seed in range(round * _TRIES_A_ROUND, (round + 1) * _TRIES_A_ROUND):
                program = instances.program(definition, "NAME", seed)
                if program and program not in seen:
                    name = f"case{len(seen)}"
                    batches.setdefault(op, []).append(program.replace("NAME", name, 1))
                    seen.add(program)
        printed, crashers = _stock(batches)
        for op, programs in batches.items():
            names = ((_NAME.findall(program)[0], program) for program in programs)
            accepted[op] += (
                (text, printed[name]) for name, text in names if name in printed
            )
        ops = [op for op in ops if len(accepted[op]) < _ENOUGH and op not in crashers]
    return accepted


def _stock(batches: Mapping[str, Sequence[str]]) -> tuple[dict[str, str], set[str]]:
    """What `mlir-opt` prints for those that it accepts, and the ops that crash it."""
    programs = [program for batch in batches.values() for program in batch]
    if (printed := _run_stock(programs)) is not None:
        return printed, set()
    if len(batches) == 1:
        singly = (_run_stock([program]) or {} for program in programs)
        return {k: v for found in singly for k, v in found.items()}, set(batches)
    pairs, half = list(batches.items()), len(batches) // 2
    first, second = _stock(dict(pairs[:half])), _stock(dict(pairs[half:]))
    return first[0] | second[0], first[1] | second[1]


def _run_stock(programs: Sequence[str]) -> dict[str, str] | None:
    """None where a verifier crashes on what it does not expect."""
    options = [
        "--split-input-file",
        "--allow-unregistered-dialect",
        "--mlir-print-local-scope",
    ]
    done = subprocess.run(
        [find_tool("mlir-opt"), *options, "--mlir-disable-threading"],
        input="// -----\n".join(programs),
        capture_output=True,
        text=True,
        errors="replace",
        env={**os.environ, "LLVM_DISABLE_SYMBOLIZATION": "1"},
    )
    chunks = done.stdout.split("// -----\n")
    printed = {found[1]: chunk for chunk in chunks if (found := _NAME.search(chunk))}
    return None if done.returncode < 0 else printed


def _difference(context: Context, program: str, printed: str) -> str | None:
    """We must print the same from the generic form, and from that print itself."""
    for text in (program, printed):
        try:
            module = parse_module(Source("input", text), context)
            verify(module)
            ours = print_module(module)
        except Error as fault:
            return str(fault)
        pairs = zip(_lines(printed), _lines(ours), strict=False)
        if unequal := next((pair for pair in pairs if pair[0] != pair[1]), None):
            return "stock: {}\n ours: {}".format(*unequal)
    return None


def _lines(text: str) -> list[str]:
    """Without the names that C++ gives to results, and the comments on blocks."""
    numbers: dict[str, int] = {}
    text = re.sub(
        r"(%[\w$.-]+)(:\d+|(, %[\w$.-]+)+) = ", r"\1 = ", re.sub(r" *//.*", "", text)
    )
    text = re.sub(
        r"%[\w$.-]+", lambda v: f"%{numbers.setdefault(v[0], len(numbers))}", text
    )
    return [*text.strip().splitlines(), "(the end)"]

"""Imports one of MLIR's own dialects, and compares what we print with `mlir-opt`."""

from __future__ import annotations

import re
import subprocess
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from xdsl.context import Context

from benchmarks.import_td.instances import Instances
from odsgen.dialects.pipeline.backend import find_tool
from odsgen.dialects.pipeline.ir.parser import parse_module
from odsgen.dialects.pipeline.ir.printer import print_module
from odsgen.dialects.pipeline.ir.verify import verify
from odsgen.generator.importers.tablegen.importer import import_dialect
from odsgen.generator.importers.tablegen.items import Item, foreign_directives
from odsgen.generator.importers.tablegen.records import dump_records
from odsgen.generator.runtime.diagnostics import Error, Source
from odsgen.generator.runtime.files import read_source

_TRIES_A_ROUND = 15
_ROUNDS = 8
_ENOUGH = 4
_MOST_COMPARED = 8


class Verdict(NamedTuple):
    op: str
    is_imported: bool
    is_declarative: bool
    """Whether it has an `assemblyFormat` with no `custom` directive."""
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
    imported = import_dialect(records, None, file.name, [])
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "imported.ods").write_text(imported.text)
        context, dialect = _load(Path(folder, "imported.ods"))
    ops = [item for item in imported.items if item.record.isa("Op")]
    wanted = [item.title for item in ops if item.head and _is_declarative(item)]
    accepted = _accepted_instances(context, dialect, wanted)
    verdicts = []
    for item in ops:
        pairs = accepted.get(item.title, [])[:_MOST_COMPARED]
        differences = (_difference(context, *pair) for pair in pairs)
        found = next(filter(None, differences), None)
        verdicts.append(
            Verdict(
                item.title, bool(item.head), _is_declarative(item), len(pairs), found
            )
        )
    return verdicts


def _is_declarative(op: Item) -> bool:
    format = op.record["assemblyFormat"]
    return bool(format) and not foreign_directives(format)


def _load(file: Path):
    from xdsl.dialects.builtin import Builtin

    from odsgen.generator.api import load

    dialect = load(file).DIALECT
    context = Context(allow_unregistered=True)
    context.load_dialect(Builtin) if dialect.name != "builtin" else None
    return context, dialect


def _accepted_instances(
    context: Context, dialect, ops: list[str]
) -> dict[str, list[tuple[str, str]]]:
    """For each op, programs in the generic form, each with what `mlir-opt` prints."""
    instances = Instances(context, list(dialect.attributes))
    accepted: dict[str, list[tuple[str, str]]] = {op: [] for op in ops}
    seen: set[str] = set()
    for round in range(_ROUNDS):
        programs, owners = {}, {}
        for op in (op for op in ops if len(accepted[op]) < _ENOUGH):
            definition = dialect.op_class(op)._definition
            for seed in range(round * _TRIES_A_ROUND, (round + 1) * _TRIES_A_ROUND):
                program = instances.program(definition, "NAME", seed)
                if program and program not in seen:
                    seen.add(program)
                    name = f"case{len(programs)}"
                    programs[name], owners[name] = program.replace("NAME", name, 1), op
        for name, printed in _stock(programs).items():
            accepted[owners[name]].append((programs[name], printed))
    return accepted


def _stock(programs: Mapping[str, str]) -> dict[str, str]:
    """What `mlir-opt` prints for those that it accepts."""
    options = [
        "--split-input-file",
        "--allow-unregistered-dialect",
        "--mlir-print-local-scope",
    ]
    done = subprocess.run(
        [find_tool("mlir-opt"), *options, "--mlir-disable-threading"],
        input="// -----\n".join(programs.values()),
        capture_output=True,
        text=True,
        errors="replace",
        env={"LLVM_DISABLE_SYMBOLIZATION": "1"},
    )
    if done.returncode < 0:  # Some verifiers crash on what they do not expect.
        pairs = list(programs.items())
        halves = [pairs[: len(pairs) // 2], pairs[len(pairs) // 2 :]] * (len(pairs) > 1)
        return {k: v for half in halves for k, v in _stock(dict(half)).items()}
    chunks = done.stdout.split("// -----\n")
    return {found[1]: c for c in chunks if (found := re.search(r"@(case\d+)", c))}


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

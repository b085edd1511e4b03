"""`odsgen explain`"""

from __future__ import annotations

import json
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from odsgen.cli.known_ops import KnownOps, runs_on
from odsgen.cli.options import defs_option, example, include_option, output_option
from odsgen.cli.streams import tell, write_output
from odsgen.cli.target_options import TargetOptions, target_options
from odsgen.generator.runtime.registry.catalogue import Entry
from odsgen.generator.runtime.support.diagnostics import (
    Error,
    Note,
    did_you_mean,
    error,
)

if TYPE_CHECKING:
    from odsgen.generator.emit.docs.reference import OpFacts

_MOST_NAMED = 8


@click.command(
    epilog=example(
        "odsgen explain arm_neon.smull",
        "odsgen explain llvm.aarch64.neon.smull --json",
        "odsgen explain toy.add --defs toy.ods",
    )
)
@click.argument("name", metavar="DIALECT.OP")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@defs_option
@include_option
@target_options
@output_option
def command(
    name: str,
    as_json: bool,
    defs: tuple[Path, ...],
    include: tuple[Path, ...],
    target_options: TargetOptions,
    output: str,
) -> None:
    """Describe an op: its types, features, effects and lowering, with an example.

    The name may also be a raw op's, or an LLVM intrinsic's. With a target, it also says
    whether the op runs there.
    """
    known = KnownOps(defs, include)
    if not _named(name, known.entries):
        known.add_installed(lambda dialect: dialect == name.partition(".")[0])
    entry = _find(name, known.entries)
    target = known.target(target_options)
    facts = _facts(name, entry, known)
    runs = target and runs_on(target)(entry)
    if as_json:
        from attrs import asdict

        extra = {"target": target.name, "runs": runs} if target else {}
        write_output(json.dumps(asdict(facts) | extra, indent=2) + "\n", output)
    else:
        from odsgen.generator.emit.docs.explanation import explanation

        verb = "can" if runs else "cannot"
        verdict = f"{target.name} {verb} run it" if target else ""
        write_output(explanation(facts, verdict), output)


def _facts(name: str, entry: Entry, known: KnownOps) -> OpFacts:
    from odsgen.generator.check.selection import check_ops
    from odsgen.generator.emit.docs.reference import Reference

    library = known.library_of(entry.name) or check_ops([entry.name])
    if not (op := library.op_named(entry.name)):
        raise error(f"{entry.name} has no definition any more; run `odsgen generate`")
    raw = next((each for each in op.intrinsics if each.raw_name == name), None)
    return Reference(library, runs_externs=True).facts(op, raw)


def _named(name: str, entries: Sequence[Entry]) -> list[Entry]:
    found = [entry for entry in entries if entry.name == name]
    found = found or [entry for entry in entries if name in entry.raw_names]
    called = [entry for entry in entries if entry.intrinsics]
    found = found or [entry for entry in called if name == entry.usual_raw_name]
    return found or [entry for entry in called if name in entry.intrinsics]


def _find(name: str, entries: Sequence[Entry]) -> Entry:
    if not (found := _named(name, entries)):
        raise _unknown(name, entries)
    # An op of the llvm dialect is the lowest form, so another is more use.
    first, *others = sorted(found, key=lambda entry: entry.name.startswith("llvm."))
    if others:
        tell(f"also of {name}: {', '.join(entry.name for entry in others)}")
    return first


def _unknown(name: str, entries: Sequence[Entry]) -> Error:
    names = [each for entry in entries for each in (entry.name, *entry.intrinsics)]
    dialect, _, rest = name.partition(".")
    siblings = [other for other in names if other.startswith(f"{dialect}.")]
    if not rest and siblings:
        advice = f"`odsgen list '{dialect}.*'` names its ops"
        return error(f"`{dialect}` is a dialect; {advice}")
    ending = f".{name.rpartition('.')[2]}"
    alike = [entry.name for entry in entries if entry.name.endswith(ending)]
    hint = did_you_mean(name, siblings or alike or names)
    listed = ", ".join(alike[:_MOST_NAMED])
    notes = [Note(f"ops that end the same way: {listed}")] if alike else []
    if rest and not siblings:
        advice = "a dialect of your own must be installed, or needs `--defs FILE.ods`"
        notes.append(Note(advice))
    return error(f"unknown op `{name}`{hint}", None, *notes)

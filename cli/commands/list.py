"""`odsgen list`"""

from __future__ import annotations

import fnmatch
import json
import re
from pathlib import Path

import click

from odsgen.cli.known_ops import KnownOps, runs_on
from odsgen.cli.options import defs_option, example, include_option, output_option
from odsgen.cli.streams import tell, write_output
from odsgen.cli.target_options import TargetOptions, target_options
from odsgen.generator.runtime.support.diagnostics import plural


@click.command(
    epilog=example(
        "odsgen list 'x86.*pmadd*' --target x86_64_v3",
        "odsgen list 'llvm.aarch64.neon.*' --json",
        "odsgen list 'toy.*' --defs toy.ods",
    )
)
@click.argument("pattern", default="*")
@click.option(
    "--json",
    "as_json",
    is_flag=True,
    help="Print a list of objects, with each op's intrinsics and features.",
)
@click.option(
    "--unproven",
    is_flag=True,
    help="With a target, also list the ops that are not known to compile.",
)
@defs_option
@include_option
@target_options
@output_option
def command(
    pattern: str,
    as_json: bool,
    unproven: bool,
    defs: tuple[Path, ...],
    include: tuple[Path, ...],
    target_options: TargetOptions,
    output: str,
) -> None:
    """List the ops whose name or intrinsic matches a glob, one per line.

    With a target, only those that compile for it.
    """
    known = KnownOps(defs, include)
    start = re.split(r"[*?[.]", pattern)[0]
    known.add_installed(lambda dialect: dialect.startswith(start))
    matches = re.compile(fnmatch.translate(pattern)).match
    found = named = [
        entry
        for entry in known.entries
        if matches(entry.name) or any(map(matches, entry.intrinsics))
    ]
    if target := known.target(target_options):
        found = list(filter(runs_on(target), named))
        if not unproven and (count := sum(entry.is_unproven for entry in found)):
            found = [entry for entry in found if not entry.is_unproven]
            tell(
                f"left out {plural(count, 'op')} not known to compile; --unproven names them too"
            )
        elif named and not found:
            tell(f"{target.name} can run none of {plural(len(named), 'matching op')}")
    if not named:
        hint = "" if "*" in pattern else f"; to search, write '*{pattern}*'"
        tell(f"no op matches '{pattern}'{hint}")
    if as_json:
        objects = (
            {"name": e.name, "intrinsics": e.intrinsics, "features": e.needs}
            for e in found
        )
        write_output("[" + ",\n ".join(map(json.dumps, objects)) + "]\n", output)
    else:
        write_output("".join(f"{entry.name}\n" for entry in found), output)

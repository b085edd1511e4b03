"""`odsgen generate`"""

from __future__ import annotations

from pathlib import Path

import click

from odsgen.cli.options import example, include_option
from odsgen.cli.streams import tell, write_output
from odsgen.generator.runtime.support.diagnostics import plural, warn

_PATH = click.Path(path_type=Path, readable=False)
_MOST_FILES_NAMED = 6


@click.command(
    epilog=example(
        "odsgen generate",
        "odsgen generate toy.ods -o out --emit python,docs",
        "odsgen generate --check",
    )
)
@click.argument("paths", metavar="[PATH]...", nargs=-1, type=_PATH)
@click.option(
    "-o",
    "--output",
    metavar="DIR",
    type=_PATH,
    help="The output folder, or - to print. [default: the project's, or this one]",
)
@click.option(
    "--emit",
    metavar="KINDS",
    multiple=True,
    help="Any of python, docs, tablegen and irdl, with commas. [default: python]",
)
@include_option
@click.option(
    "--check",
    is_flag=True,
    help="Write nothing; fail on a stale, missing or orphaned file.",
)
@click.option(
    "--depfile",
    metavar="FILE",
    type=_PATH,
    help="List the files that were read, for Make, Ninja or CMake.",
)
def command(
    paths: tuple[Path, ...],
    output: Path | None,
    emit: tuple[str, ...],
    include: tuple[Path, ...],
    check: bool,
    depfile: Path | None,
) -> None:
    """Write Python, reference pages, TableGen or IRDL from .ods files.

    A PATH is a file, a folder of them, or - for standard input. With none,
    [tool.odsgen] in pyproject.toml says what to do. Only the files that change are
    written, and a run that fails changes nothing.
    """
    from odsgen.generator.project.step import render, run_step
    from odsgen.generator.settings import choose_settings, kind_fault

    kinds = [kind.strip() for listed in emit for kind in listed.split(",")]
    if fault := next(filter(None, map(kind_fault, kinds)), None):
        raise click.BadParameter(fault, param_hint="--emit")
    printing = output == Path("-")
    if check + printing + (depfile is not None) > 1:
        raise click.UsageError("choose one of --check, --depfile and `-o -`")

    settings = choose_settings(paths, Path() if printing else output, kinds, include)
    if printing:
        run, contents = render(settings, splits=False)
        warn(run.warnings)
        write_output(b"".join(contents.values()))
        return
    outcome = run_step(settings, check, depfile)
    if not outcome.outputs:
        tell("warning: these definitions give no output; is `dialect NAME` missing?")
    if len(outcome.written) > _MOST_FILES_NAMED:
        tell(f"wrote {plural(len(outcome.written), 'file')}")
    elif outcome.written:
        tell(f"wrote {', '.join(map(str, outcome.written))}")
    for file in outcome.removed:
        tell(f"removed {file}, which no definition gives any more")

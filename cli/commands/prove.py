"""`odsgen prove`"""

from __future__ import annotations

import json
from pathlib import Path

import click

from odsgen.cli.options import example, include_option, jobs_option
from odsgen.cli.streams import report, write_output
from odsgen.generator.runtime.support.diagnostics import Error


@click.command(epilog=example("odsgen prove toy.ods", "odsgen prove --json"))
@click.argument("paths", metavar="[PATH]...", nargs=-1, type=click.Path(path_type=Path))
@include_option
@click.option(
    "--json", "as_json", is_flag=True, help="Print the counts and verdicts as one line."
)
@click.option(
    "--only",
    metavar="GLOB",
    default="*",
    help="Take only the rules of that name, or those for ops of that name.",
)
@click.option(
    "--no-instructions",
    is_flag=True,
    help="Do not compare meanings with real instructions.",
)
@click.option("--no-cache", is_flag=True, help="Neither read nor store verdicts.")
@jobs_option
def command(
    paths: tuple[Path, ...],
    include: tuple[Path, ...],
    as_json: bool,
    only: str,
    no_instructions: bool,
    no_cache: bool,
    jobs: int,
) -> None:
    """Prove that rules keep what ops mean, and test meanings against instructions.

    A PATH is a file, a folder of them, or - for standard input. With none,
    [tool.odsgen] in pyproject.toml names the sources. Each rule is proven, tested,
    refuted or unknown. It is an error if any is refuted.
    """
    from odsgen.cli.proving import jobs as proving
    from odsgen.cli.proving.report import Report
    from odsgen.cli.proving.sources import read_sources
    from odsgen.generator.settings import choose_settings

    settings = choose_settings(paths, None, (), include)
    sources = read_sources(settings.sources, settings.include)
    tasks = proving.tasks_of(sources, only, not no_instructions)
    found = Report(sources, proving.settle(sources, tasks, jobs, not no_cache))
    report(found.remarks())
    write_output((json.dumps(found.data()) if as_json else found.summary()) + "\n")
    if errors := found.errors():
        raise Error(*errors)

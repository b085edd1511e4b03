"""What the commands' options and help have in common."""

from __future__ import annotations

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

Command = Callable[..., Any]

output_option = click.option(
    "-o",
    "--output",
    metavar="FILE",
    default="-",
    help="Write the result here, not to standard output.",
)

include_option = click.option(
    "-I",
    "--include",
    metavar="DIR",
    multiple=True,
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="A folder in which `use` looks for definitions. May be repeated.",
)

defs_option = click.option(
    "--defs",
    metavar="FILE.ods",
    multiple=True,
    type=click.Path(path_type=Path, readable=False),
    help="Load a dialect or a target, with no generate step. May be repeated.",
)

jobs_option = click.option(
    "-j",
    "--jobs",
    metavar="N",
    type=click.IntRange(min=1),
    default=os.cpu_count() or 1,
    help="Work in N processes; by default one for each core.",
)


def with_options(command: Command, *options: Callable[[Command], Command]) -> Command:
    """Applies decorators that `--help` then lists in this order."""
    for option in reversed(options):
        command = option(command)
    return command


def example(*lines: str) -> str:
    """The `epilog` of a command's help. Click leaves these lines as they are."""
    title = "Example:" if len(lines) == 1 else "Examples:"
    return "\n  ".join([f"\b\n{title}", *lines])

"""`odsgen new`"""

from __future__ import annotations

import shlex
from pathlib import Path

import click

from odsgen.cli.options import example
from odsgen.cli.streams import tell


@click.command(epilog=example("odsgen new toy"))
@click.argument("folder", metavar="NAME", type=click.Path(path_type=Path))
def command(folder: Path) -> None:
    """Create a package with one dialect, its test and the build step.

    NAME is a new or empty folder. Its last part names the package and the dialect.
    """
    from odsgen.generator.project.scaffold import create_package

    name = create_package(folder)
    tell(f"created {folder}. Edit {folder / 'defs' / name}.ods, then:")
    tell(f"  cd {shlex.quote(str(folder))} && odsgen generate && python -m pytest")

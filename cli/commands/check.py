"""`odsgen check`"""

from __future__ import annotations

from pathlib import Path

import click

from odsgen.cli.options import example, include_option
from odsgen.cli.streams import tell
from odsgen.generator.runtime.support.diagnostics import warn


@click.command(epilog=example("odsgen check defs", "odsgen check toy.ods --backend"))
@click.argument(
    "paths", metavar="PATH...", nargs=-1, required=True, type=click.Path(path_type=Path)
)
@include_option
@click.option(
    "--backend",
    is_flag=True,
    help="Also compile every overload with LLVM, with only its `requires` on.",
)
def command(paths: tuple[Path, ...], include: tuple[Path, ...], backend: bool) -> None:
    """Check .ods files and report every error, writing nothing.

    A PATH is a file, a folder of them, or - for standard input.
    """
    from odsgen.generator.check import check

    library = check(paths, include)
    warn(library.warnings)
    if backend:
        from odsgen.cli.backend_check import check_backend

        tell(check_backend(library))

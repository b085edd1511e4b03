"""`odsgen lsp`"""

from __future__ import annotations

import os
import signal
from pathlib import Path

import click

from odsgen.cli.group import TRACEBACK
from odsgen.cli.options import example, include_option


@click.command(epilog=example("odsgen lsp", "odsgen lsp -I third_party/defs"))
@include_option
@click.option("--stdio", is_flag=True, hidden=True, expose_value=False)
def command(include: tuple[Path, ...]) -> None:
    """Run the language server, on standard input and output.

    It gives diagnostics, hover, go to definition, completion, an outline and formatting
    for .ods files, in the Language Server Protocol. It runs no extern and writes no file.
    """
    import logging

    from odsgen.cli.lsp.server import serve

    def without_traceback(record: logging.LogRecord) -> bool:
        if record.exc_info and not os.environ.get(TRACEBACK):
            record.msg, record.args = f"{record.getMessage()}: {record.exc_info[1]}", ()
            record.exc_info = None
        return True

    handler = logging.StreamHandler()
    handler.addFilter(without_traceback)
    logging.basicConfig(level=logging.ERROR, format="%(message)s", handlers=[handler])
    # There is nothing to save, and Python's own handler would wait for more input.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    if not serve(include):
        raise click.exceptions.Exit(1)

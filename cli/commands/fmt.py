"""`odsgen fmt`"""

from __future__ import annotations

import os
from pathlib import Path

import click

from odsgen.cli.options import example
from odsgen.cli.streams import read_input, tell, write_output
from odsgen.generator.runtime.support.diagnostics import Diagnostic, Error, Source, Span
from odsgen.generator.runtime.support.files import (
    ods_files,
    refuse_read_only,
    write_files,
)


@click.command(epilog=example("odsgen fmt defs", "odsgen fmt --check toy.ods"))
@click.argument("paths", metavar="PATH...", nargs=-1, required=True)
@click.option("--check", is_flag=True, help="Write nothing; fail if a file differs.")
@click.option("-o", "--output", metavar="FILE", help="Write here, not in place.")
def command(paths: tuple[str, ...], check: bool, output: str | None) -> None:
    """Format .ods files in the standard style, keeping comments.

    A PATH is a file, a folder of them, or - for standard input. If any file has a
    syntax error, none is changed.
    """
    from odsgen.generator.syntax.layout import lay_out

    files = dict.fromkeys(file for path in paths for file in ods_files(Path(path)))
    if Path("-") in files and output is None and not check:
        output = "-"
    if output is not None and (check or len(files) != 1):
        raise click.UsageError("-o and - take one input, and -o takes no --check")

    faults: list[Diagnostic] = []
    changed: dict[Path, bytes] = {}
    for file in files:
        try:
            source = read_input(file)
            text = lay_out(source)
            if text != source.text and output is None and not check:
                refuse_read_only(file)
        except Error as fault:
            faults += fault.diagnostics
            continue
        if output is not None:
            kept = _saved_like(file, text) if output != "-" else text
            write_output(kept, output, updates=source.name, suffix=".ods")
        elif text != source.text:
            if check:
                faults.append(_first_difference(source, text))
            changed[file] = _saved_like(file, text)
    if faults:
        raise Error(*faults)
    write_files(changed, keep_links=True)
    for file in changed:
        tell(f"laid out {file}")


def _first_difference(source: Source, text: str) -> Diagnostic:
    at = len(os.path.commonprefix([source.text, text]))  # noqa: RUF071
    message = "the layout differs from here on; run `odsgen fmt`"
    return Diagnostic(message, Span(source, at, at + 1))


def _saved_like(file: Path, text: str) -> bytes:
    """Keeps the file's CRLF line ends, so that a diff shows only what was laid out."""
    if file.is_file() and b"\r\n" in file.read_bytes():
        text = text.replace("\n", "\r\n")
    return text.encode()

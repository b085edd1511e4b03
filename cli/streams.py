"""How a command reads its input, writes its result and prints its messages."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import click

from odsgen.generator.runtime.support.diagnostics import Diagnostic, Source, error
from odsgen.generator.runtime.support.files import read_source, read_stream, write_files

STANDARD_INPUT = "<stdin>"


def read_input(path: str | os.PathLike[str]) -> Source:
    """The text of a file, or of standard input for `-`."""
    if os.fspath(path) == "-":
        return read_stream(STANDARD_INPUT, sys.stdin.buffer)
    return read_source(path)


def write_output(
    result: str | bytes,
    path: str | os.PathLike[str] = "-",
    *,
    updates: str | None = None,
    suffix: str = "",
) -> None:
    """Writes a file whole or not at all, or standard output for `-`.

    It replaces no source but the input named `updates`, or another file with `suffix`.
    """
    if isinstance(result, str):
        result = result.encode("utf-8", "surrogateescape")
    if os.fspath(path).endswith(os.sep):
        raise error("this names a folder, and the result is one file", str(path))
    if os.fspath(path) not in ("-", "/dev/stdout"):
        from odsgen.generator.project.ownership import refuse_source

        refuse_source(Path(path), updates, suffix)
        write_files({Path(path): result}, keep_links=updates is not None)
        return
    try:
        sys.stdout.flush()
        rest = memoryview(result)
        while rest:  # An unbuffered stream may take only a part.
            rest = rest[sys.stdout.buffer.write(rest) :]
        sys.stdout.buffer.flush()
    except BrokenPipeError:
        raise
    except OSError as fault:
        raise error(f"cannot write to standard output: {fault.strerror}") from None


def report(diagnostics: Iterable[Diagnostic]) -> None:
    """Prints to standard error. A command itself raises `Error`, or calls `warn`."""
    refused = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
    colour = sys.stderr.isatty() and not refused
    for diagnostic in diagnostics:
        tell(diagnostic.render(colour))


def tell(message: str) -> None:
    """Prints a line to standard error. The work goes on if nobody reads it."""
    with suppress(BrokenPipeError):
        print(message, file=sys.stderr, flush=True)


@contextmanager
def progress(label: str, total: int) -> Iterator[Callable[[int], None]]:
    """Gives a function that moves a bar on. Only a terminal shows it."""
    hidden = not sys.stderr.isatty()
    with click.progressbar(
        length=total, label=label, show_pos=True, file=sys.stderr, hidden=hidden
    ) as bar:
        yield bar.update

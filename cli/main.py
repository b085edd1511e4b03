"""The process around a command: how it starts, and how it ends."""

from __future__ import annotations

import gc
import io
import os
import sys

_INTERRUPTED = 130


def main() -> None:
    # Imports and IR make many objects and few dead cycles. At its usual pace, the
    # collector would walk them again and again.
    gc.set_threshold(500_000, 20, 20)
    _prepare_streams()
    try:
        from odsgen.cli.group import odsgen
        from odsgen.generator.runtime.support.process import own_process

        own_process()
        odsgen.main(prog_name="odsgen")
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)
    finally:
        _drop_unwritable_output()
        gc.freeze()  # Spares the collection at exit.


def _prepare_streams() -> None:
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")


def _drop_unwritable_output() -> None:
    """Keeps Python from complaining, as it exits, of a closed pipe or a full disk."""
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())

"""Reads users' files as they really save them, and writes ours whole or not at all."""

from __future__ import annotations

import os
import shutil
import signal
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import BinaryIO

import webencodings

from odsgen.generator.runtime.support.diagnostics import (
    Error,
    Note,
    Source,
    Span,
    error,
)
from odsgen.generator.runtime.support.environment import using
from odsgen.generator.runtime.support.limits import MAX_FILE_BYTES

# The name of each file that the command has read, by its device and inode.
_INPUTS: ContextVar[dict[tuple[int, int], str]] = ContextVar("inputs")


def noting_inputs() -> AbstractContextManager[None]:
    return using(_INPUTS, {})


def note_input(name: str | os.PathLike[str], stream: BinaryIO | None = None) -> None:
    """Keeps the command's result from being written over this file."""
    with suppress(OSError):
        status = os.stat(name if stream is None else stream.fileno())
        _INPUTS.get({}).setdefault((status.st_dev, status.st_ino), os.fspath(name))


def input_named(path: Path) -> str | None:
    """The name by which the command has read this file, through whatever link."""
    status = os.stat(os.path.realpath(path))
    return _INPUTS.get({}).get((status.st_dev, status.st_ino))


def read_source(path: str | os.PathLike[str]) -> Source:
    try:
        with open(path, "rb") as file:
            return read_stream(os.fspath(path), file)
    except OSError as fault:
        raise error(f"cannot read it: {fault.strerror}", os.fspath(path)) from None


def read_stream(name: str, stream: BinaryIO) -> Source:
    """In chunks, because a pipe or a device may never end."""
    note_input(name, stream)
    data = bytearray()
    while chunk := stream.read(1 << 20):
        data += chunk
        if len(data) > MAX_FILE_BYTES:
            raise error(f"a file may have {MAX_FILE_BYTES >> 20} MiB, no more", name)
    try:  # UTF-8, unless a byte-order mark says UTF-16.
        text, _ = webencodings.decode(bytes(data), "utf-8", "strict")
    except UnicodeDecodeError as fault:
        readable = fault.object[: fault.start].decode(fault.encoding)
        raise _not_text(text_source(name, readable + "\ufffd"), -1) from None
    return text_source(name, text)


def text_source(name: str, text: str) -> Source:
    """A source with plain line ends and no byte-order mark."""
    plain = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    source = Source(name, plain)
    if (at := plain.find("\0")) >= 0:
        raise _not_text(source, at)
    return source


def _not_text(source: Source, at: int) -> Error:
    at %= len(source.text)
    return error(
        "this is not UTF-8 text; save the file as UTF-8",
        Span(source, at, at + 1),
        Note(
            "UTF-16 needs a byte-order mark; a spreadsheet or other binary file cannot be read"
        ),
    )


def ods_files(path: Path) -> list[Path]:
    """The path itself, or the `.ods` files under a folder that are not hidden."""
    if not path.is_dir():
        return [path]
    found: list[Path] = []
    for folder, folders, names in os.walk(path, onerror=_refuse_folder):
        folders[:] = [name for name in folders if not name.startswith(".")]
        visible = (name for name in names if not name.startswith("."))
        found += (Path(folder, name) for name in visible if name[-4:].lower() == ".ods")
    return sorted(found)


def _refuse_folder(fault: OSError) -> None:
    """To pass it over would make orphans of what its definitions gave."""
    raise error(f"cannot read it: {fault.strerror}", str(fault.filename))


def refuse_read_only(path: Path) -> None:
    """A rename would replace it all the same, and so would the superuser."""
    real = os.path.realpath(path)
    if os.path.isfile(real) and not (
        os.stat(real).st_mode & 0o222 and os.access(real, os.W_OK)
    ):
        raise error("cannot write it: the file is read-only", str(path))


def write_files(contents: Mapping[Path, bytes], keep_links: bool = False) -> None:
    """Write every file, or none: all are staged before the first is replaced.

    With `keep_links`, a file that a rename would part from its hard links or its owner
    is overwritten in place, once staging has shown that there is room.
    """
    # A device or a pipe, such as /dev/null, must not be replaced, and may block.
    devices = [path for path in contents if _is_special(path)]
    for path in devices:
        with _blamed_on(path):
            path.write_bytes(contents[path])
    with _uninterrupted(), ExitStack() as cleanup:
        staged: list[tuple[Path, Path, Path]] = []
        for path in (path for path in contents if path not in devices):
            with _blamed_on(path):
                real = Path(os.path.realpath(path))
                real.parent.mkdir(parents=True, exist_ok=True)
                temporary = real.with_name(f".odsgen-{os.urandom(8).hex()}.tmp")
                with temporary.open("xb") as file:
                    cleanup.callback(temporary.unlink, missing_ok=True)
                    if real.exists():
                        _copy_rights(real, temporary)
                    file.write(contents[path])
                os.utime(temporary)
                staged.append((path, temporary, real))
        for path, temporary, real in staged:
            with _blamed_on(path):
                if keep_links and real.exists() and not _stands_for(temporary, real):
                    temporary.unlink()
                    with real.open("r+b") as file:
                        file.write(contents[path])
                        file.truncate()
                else:
                    temporary.replace(real)


def _copy_rights(old: Path, new: Path) -> None:
    """The owner and the group where that is allowed, the mode, and any access list."""
    status = old.stat()
    for owner in (status.st_uid, -1) if hasattr(os, "chown") else ():
        with suppress(OSError):
            os.chown(new, owner, status.st_gid)
            break
    shutil.copystat(old, new)


def _stands_for(new: Path, old: Path) -> bool:
    a, b = new.stat(), old.stat()
    return (a.st_uid, a.st_gid, a.st_nlink) == (b.st_uid, b.st_gid, b.st_nlink)


def _is_special(path: Path) -> bool:
    return os.path.exists(path) and not os.path.isfile(path)


@contextmanager
def _blamed_on(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as fault:
        raise error(f"cannot write it: {fault.strerror}", str(path)) from None


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Holds back an interrupt, which would leave staged files, or some new and some old."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    held = {signal.SIGINT, signal.SIGTERM, signal.SIGHUP}
    before = signal.pthread_sigmask(signal.SIG_BLOCK, held)
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)

"""Remembers a run, so that the next can see from digests that nothing has changed."""

from __future__ import annotations

import hashlib
import json
import os
import sys
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from odsgen.generator.cache import cache_folder
from odsgen.generator.project.ownership import saved_bytes
from odsgen.generator.runtime.support.diagnostics import (
    Diagnostic,
    Error,
    Note,
    Place,
    Source,
    Span,
)
from odsgen.generator.runtime.support.files import note_input, ods_files, write_files
from odsgen.generator.settings import Settings

# A file's time comes from a clock that may lag by one tick of the kernel.
_TICK_NS = 10_000_000
_MOST_MEMOS = 500


class Run(NamedTuple):
    inputs: Sequence[Path]
    outputs: Sequence[Path]
    warnings: Sequence[Diagnostic]


class Memo:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._started = time.time_ns()
        folder = cache_folder()
        key = _digest([os.getcwd(), repr(settings), sys.version])
        self._file = folder and folder / "runs" / key
        self.contents: dict[Path, bytes] = {}
        """What each output of the recalled run holds."""

    def companion(self) -> Path | None:
        """A file in the cache, for an output that has no other place."""
        return self._file and self._file.with_suffix(".output")

    def recall(self) -> Run | None:
        """The last run, if its inputs, its outputs and odsgen are all as they were."""
        if self._file is None:
            return None
        try:
            seal, text = self._file.read_text().split("\n")
            inputs, outputs, warnings = json.loads(text)
            inputs, outputs = [*map(Path, inputs)], [*map(Path, outputs)]
            saved = {file: saved_bytes(file) for file in outputs}
            if seal != self._seal(text, inputs, saved.values()):
                return None
        except (OSError, ValueError, TypeError):
            return None
        self.contents = {file: data or b"" for file, data in saved.items()}
        for file in inputs:
            note_input(file)
        return Run(inputs, outputs, [_read_warning(*fields) for fields in warnings])

    def keep(self, run: Run, contents: Mapping[Path, bytes]) -> None:
        if self._file is None:
            return
        paths = [[*map(str, run.inputs)], [*map(str, run.outputs)]]
        text = json.dumps([*paths, [*map(_written_warning, run.warnings)]])
        with suppress(OSError, Error):
            seal = self._seal(text, run.inputs, map(contents.get, run.outputs))
            if self._were_still(run.inputs):
                write_files({self._file: f"{seal}\n{text}".encode()})
                _forget_oldest(self._file.parent)

    def _were_still(self, inputs: Sequence[Path]) -> bool:
        """False if an input was saved or added during the run, and perhaps missed."""
        if not all(map(Path.is_file, inputs)):
            return False  # A pipe cannot be read again.
        newest = max((file.stat().st_ctime_ns for file in inputs), default=0)
        read = {*map(os.path.realpath, inputs)}
        return newest < self._started - _TICK_NS and read.issuperset(
            map(os.path.realpath, self._sources())
        )

    def _sources(self) -> list[Path]:
        return [file for path in self._settings.sources for file in ods_files(path)]

    def _seal(
        self, text: str, inputs: Sequence[Path], outputs: Iterable[bytes | None]
    ) -> str:
        # A new file may hide the one that a `use` found last time.
        searched = sorted({*(file.parent for file in inputs), *self._settings.include})
        listed = [sorted(folder.glob("*.ods")) for folder in searched]
        contents = map(saved_bytes, inputs)
        return _digest(
            [text, *_version(), self._sources(), listed, *contents, *outputs]
        )


def _digest(parts: Iterable[object]) -> str:
    digest = hashlib.sha256()
    for part in parts:
        data = part if isinstance(part, bytes) else ascii(part).encode()
        digest.update(b"%d:" % len(data))
        digest.update(data)
    return digest.hexdigest()


def _version() -> Iterator[object]:
    """Changes with any file of the generator, so it holds between releases too."""
    files = [spec.origin for spec in map(find_spec, ("black", "xdsl")) if spec]
    for folder, folders, names in os.walk(Path(__file__).parent.parent):
        folders[:] = sorted(name for name in folders if name != "__pycache__")
        files += (os.path.join(folder, name) for name in sorted(names))
    for file in filter(None, files):
        status = os.stat(file)
        yield file, status.st_size, status.st_mtime_ns


def _forget_oldest(folder: Path) -> None:
    if len(memos := list(folder.iterdir())) > _MOST_MEMOS:
        for memo in sorted(memos, key=os.path.getmtime)[: _MOST_MEMOS // 2]:
            memo.unlink()


def _written_warning(warning: Diagnostic) -> list[Any]:
    notes = [[note.message, _written_place(note.place)] for note in warning.notes]
    return [warning.message, _written_place(warning.place), notes, warning.severity]


def _read_warning(message: str, place: Any, notes: Any, severity: str) -> Diagnostic:
    notes = tuple(Note(text, _read_place(at)) for text, at in notes)
    return Diagnostic(message, _read_place(place), notes, severity)


def _written_place(place: Place) -> Any:
    """A span keeps its first line alone, which is all that a message shows."""
    if not isinstance(place, Span):
        return place
    source, start, end = place
    first, last = source.text.rfind("\n", 0, start) + 1, source.text.find("\n", start)
    line = source.text[first : None if last < 0 else last]
    return [source.name, line, place.line, start - first, end - first]


def _read_place(place: Any) -> Place:
    if isinstance(place, list):
        return Span(Source(*place[:3]), *place[3:])
    return None if place is None else str(place)

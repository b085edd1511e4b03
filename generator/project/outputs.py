"""Finds what a step no longer gives, in an output folder that others may share."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from pathlib import Path

from odsgen.generator.project.ownership import Record, Step, marked_sources
from odsgen.generator.runtime.support.files import ods_files
from odsgen.generator.settings import Settings

_KIND_BY_SUFFIX = {
    ".py": "python",
    ".md": "docs",
    ".mlir": "irdl",
    **dict.fromkeys([".td", ".h", ".cpp", ".txt", ".cmake"], "tablegen"),
}
# Nothing tells whether two runs that read a pipe are the same step.
_PIPED = ("-",)


class OutputFolder:
    """One folder as a run would leave it. Nothing is written or removed here."""

    def __init__(
        self, path: Path, settings: Settings, contents: Mapping[Path, bytes]
    ) -> None:
        self.record = Record(path)
        self.contents = contents
        self._settings = settings
        self._real = Path(os.path.realpath(path))
        self._sources = {Path(os.path.realpath(source)) for source in settings.sources}
        self._kinds = {kind for kind, at in settings.outputs.items() if at == path}
        self._step = self._this_step()
        self._earlier = [step for step in self.record.steps if self._continues(step)]
        self._others = {
            step: files
            for step, files in self.record.steps.items()
            if step not in self._earlier and any(map(Path.exists, self._paths(step)))
        }

    def _this_step(self) -> Step:
        """Its `pyproject.toml`, or else its sources, as seen from the folder."""
        if not all(path.is_file() or path.is_dir() for path in self._sources):
            return _PIPED
        paths = [self._settings.project] if self._settings.project else self._sources
        names = (os.path.relpath(os.path.realpath(path), self._real) for path in paths)
        return tuple(sorted(Path(name).as_posix() for name in names))

    def _paths(self, step: Step) -> list[Path]:
        return [Path(os.path.normpath(self._real / name)) for name in step]

    def _continues(self, step: Step) -> bool:
        """Whether this is that step, or has all its sources but those that are gone."""
        if step == self._step:
            return step != _PIPED
        paths = self._paths(step)
        if all(self._sources.isdisjoint([path, *path.parents]) for path in paths):
            return False
        present = filter(Path.exists, paths)
        return _real_files(present) <= self._source_files

    @cached_property
    def _source_files(self) -> set[str]:
        return _real_files(self._sources)

    @cached_property
    def _ours(self) -> set[Path]:
        return {file for step in self._earlier for file in self.record.steps[step]}

    @cached_property
    def _theirs(self) -> set[Path]:
        return {file for files in self._others.values() for file in files}

    def orphans(self) -> Iterator[tuple[Path, bool]]:
        """Each generated file that no step gives, and whether it may be removed."""
        folders = {self.record.folder, *(file.parent for file in self.contents)}
        found = {f for folder in filter(Path.is_dir, folders) for f in folder.iterdir()}
        for file in sorted((found | self._ours) - self._theirs - self.contents.keys()):
            if not self._is_emitted(file) or (sources := marked_sources(file)) is None:
                continue
            # A link, or a file system that ignores case, gives an output a second name.
            if any(f.exists() and f.samefile(file) for f in self.contents):
                continue
            if file in self._ours:
                yield file, self.record.wrote(file)
            elif self._settings.project or sources.isdisjoint(self._nearby):
                yield file, False

    def taken_from_others(self) -> list[Path]:
        """The outputs that hold what another step made of other sources."""
        return [
            file
            for file in sorted(self._theirs & self.contents.keys())
            if (sources := marked_sources(file))
            and sources.isdisjoint(marked_sources(file, self.contents[file]) or ())
        ]

    def updated_record(self) -> dict[Path, bytes]:
        other_kinds = {file for file in self._ours if not self._is_emitted(file)}
        for step, files in self.record.steps.items():
            if step in self._earlier:
                files.clear()
            elif step not in self._others:
                files.difference_update(self.contents)
        self.record.add(self._step, self.contents)
        self.record.steps[self._step] |= other_kinds
        return self.record.changed()

    def _is_emitted(self, file: Path) -> bool:
        return _KIND_BY_SUFFIX.get(file.suffix) in self._kinds

    @cached_property
    def _nearby(self) -> set[str]:
        """The names of `.ods` files that a step with no record may have."""
        sources, include = self._settings.sources, self._settings.include
        beside = (f for path in sources for f in path.parent.glob("*.ods"))
        below = (f for folder in (Path(), *include) for f in ods_files(folder))
        named = {file.name for path in sources for file in ods_files(path)}
        return {file.name for file in (*beside, *below)} - named


def _real_files(sources: Iterable[Path]) -> set[str]:
    return {os.path.realpath(file) for path in sources for file in ods_files(path)}


def output_folders(
    settings: Settings, contents: Mapping[Path, bytes]
) -> list[OutputFolder]:
    """Where one lies within another, a file belongs to the inner."""
    folders, rest = [], dict(contents)
    for path in sorted({*settings.outputs.values()}, key=lambda p: (-len(p.parts), p)):
        own = {file: rest.pop(file) for file in [*rest] if path in file.parents}
        folders.append(OutputFolder(path, settings, own))
    return folders


@contextmanager
def locked(folders: Mapping[str, Path]) -> Iterator[None]:
    """Makes other runs wait for these folders. Locks die with their process."""
    with ExitStack() as stack:
        if sys.platform != "win32":
            import fcntl

            for folder in sorted({*map(os.path.realpath, folders.values())}):
                # Some file systems have no locks. Each file is still written whole.
                with suppress(OSError):
                    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
                    stack.callback(os.close, descriptor)
                    fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield

"""Tells Make, Ninja and CMake which files a run has read."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from pathlib import Path

from odsgen.generator.project.memo import Run
from odsgen.generator.project.outputs import marked_sources
from odsgen.generator.project.settings import Settings
from odsgen.generator.runtime.files import ods_files


def depfile_text(settings: Settings, run: Run, contents: Mapping[Path, bytes]) -> bytes:
    """`contents` holds the outputs that may not be saved yet."""
    # Ninja refuses a target that its build file does not declare, so the modules of
    # the files that the sources only `use` are left out.
    named = {file.name for path in settings.sources for file in ods_files(path)}
    own = [
        file
        for file in run.outputs
        if named.intersection(marked_sources(file, contents.get(file)) or ())
    ]
    targets = own or run.outputs or settings.outputs.values()
    project = [settings.project] if settings.project else []
    needs = [*map(_escaped, [*run.inputs, *project, *_watched_folders(settings)])]
    rule = " \\\n  ".join([" ".join(map(_escaped, targets)) + ":", *needs])
    # With a rule of its own, a file that is later deleted does not stop Make.
    return os.fsencode("\n".join([rule, *(f"{need}:" for need in needs), ""]))


def _watched_folders(settings: Settings) -> list[Path]:
    """Those whose time shows a new source. One that holds the output always changes."""
    outputs = [folder.resolve() for folder in settings.outputs.values()]
    folders = {
        folder
        for path in filter(Path.is_dir, settings.sources)
        for folder in (path, *(file.parent for file in ods_files(path)))
    }
    return sorted(
        folder
        for folder in folders
        if not any(output.is_relative_to(folder.resolve()) for output in outputs)
    )


def _escaped(path: Path) -> str:
    return re.sub(r"([ #]|:(?!/))", r"\\\1", path.as_posix()).replace("$", "$$")

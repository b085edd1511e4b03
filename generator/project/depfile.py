"""Tells Make, Ninja and CMake which files a run has read."""

from __future__ import annotations

import hashlib
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from odsgen.generator.cache import cache_folder
from odsgen.generator.project.memo import Run
from odsgen.generator.project.ownership import marked_sources
from odsgen.generator.runtime.support.diagnostics import error
from odsgen.generator.runtime.support.files import ods_files
from odsgen.generator.settings import Settings

_NEXT = " \\\n  "
# The paths that all three tools read alike, once `_escaped`.
_PORTABLE = re.compile(r"([A-Z]:/)?[\w /.+,@!{}\x80-\U0010ffff-]+")
_NO_TARGET = re.compile(r"[\0-\x1f]|\\(?!\w)")
# Make removes one escape from `;` as it reads the line, and another as it expands it.
_FOR_MAKE = str.maketrans({"=": "$(strip =)", "%": r"\%", ";": r"\\\;"})


def depfile_text(settings: Settings, run: Run, contents: Mapping[Path, bytes]) -> bytes:
    # Ninja refuses a target that its build file does not declare, so the modules of
    # the files that the sources only `use` are left out, and so are a large dialect's parts.
    named = {file.name for path in settings.sources for file in ods_files(path)}
    own = [
        file
        for file in run.outputs
        if named.intersection(marked_sources(file, contents[file]) or ())
        and not file.match("_*_parts/*.py")
    ]
    targets = " ".join(map(_target, own or run.outputs or settings.outputs.values()))
    project = [settings.project] if settings.project else []
    needs = [*map(_prerequisite, [*run.inputs, *project, *_watched_folders(settings)])]
    rule = _NEXT.join([f"{targets}:", *needs])
    # With a rule of its own, a file that is later deleted does not stop Make.
    return os.fsencode("\n".join([rule, *(f"{need}:" for need in needs), ""]))


def is_depfile(text: bytes) -> bool:
    """Whether it has the rules of `depfile_text` and no more, as no Makefile has."""
    rule, *rest = os.fsdecode(text).replace(_NEXT, "\0").split("\n")
    targets, *needs = rule.split("\0")
    return targets.endswith(":") and rest == [*(f"{need}:" for need in needs), ""]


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


def _target(path: Path) -> str:
    """With `deps = gcc`, Ninja does not read the targets, so Make's spelling serves."""
    if odd := _NO_TARGET.search(path.as_posix()):
        message = f"a depfile cannot name this output, as Make cannot read {odd[0]!r}"
        raise error(f"{message} there; choose another folder", str(path))
    # CMake rewrites the file for its build tool, and knows none of Make's own escapes.
    around = (Path.cwd(), *Path.cwd().parents, *path.absolute().parents)
    by_cmake = any(os.path.exists(folder / "CMakeCache.txt") for folder in around)
    return _escaped(path).translate({} if by_cmake else _FOR_MAKE)


def _prerequisite(path: Path) -> str:
    """No escape of `;`, `=` or `*` suits every tool, but each follows a link."""
    if _PORTABLE.fullmatch(path.as_posix()):
        return _escaped(path)
    cache = cache_folder()
    if cache and _PORTABLE.fullmatch(cache.absolute().as_posix()):
        name = hashlib.sha256(os.fsencode(path.absolute())).hexdigest()[:32]
        link = cache.absolute() / "links" / name
        with suppress(OSError):
            link.parent.mkdir(exist_ok=True)
            link.symlink_to(path.absolute())
        if link.is_symlink():
            return _escaped(link)
    raise error(
        "a depfile cannot name this path, nor can odsgen link to it from its cache; "
        "rename it, or set XDG_CACHE_HOME to a writable folder with a plain name",
        str(path),
    )


def _escaped(path: Path) -> str:
    rest = path.as_posix().removeprefix(path.drive)
    return path.drive + re.sub(r"[ #:]", r"\\\g<0>", rest).replace("$", "$$")

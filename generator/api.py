"""The generator, for Python programs."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path
from types import ModuleType

from odsgen.generator.project.step import run_step
from odsgen.generator.runtime.support.diagnostics import Error, warn
from odsgen.generator.settings import choose_settings

__all__ = ["Error", "generate", "load"]

_Path = str | os.PathLike[str]


def generate(
    paths: _Path | Iterable[_Path] = (),
    output: _Path | None = None,
    *,
    emit: str | Iterable[str] = (),
    include: _Path | Iterable[_Path] = (),
    check: bool = False,
) -> list[Path]:
    """Does what `odsgen generate` does, and returns every output file.

    Raises `Error` with all that is wrong. A warning goes through `warnings`.
    """
    kinds = emit.split(",") if isinstance(emit, str) else list(emit)
    folder = None if output is None else Path(output)
    settings = choose_settings(_paths(paths), folder, kinds, _paths(include))
    return run_step(settings, check).outputs


def load(path: _Path, *, include: _Path | Iterable[_Path] = ()) -> ModuleType:
    """The module that `generate` would write for that file, made in memory.

    Raises `Error` with all that is wrong. A warning goes through `warnings`.
    """
    from odsgen.generator.check import check
    from odsgen.generator.loading import load_library

    library = check([Path(path)], _paths(include))
    warn(library.warnings)
    return load_library(library)[library.modules[0]]


def _paths(given: _Path | Iterable[_Path]) -> list[Path]:
    return [*map(Path, [given] if isinstance(given, str | os.PathLike) else given)]

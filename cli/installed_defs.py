"""Finds the `.ods` files of the dialects that are installed as packages, and runs no code."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from importlib.metadata import entry_points
from importlib.util import find_spec
from pathlib import Path

from odsgen.generator.project.settings import Settings, read_settings
from odsgen.generator.runtime.support.diagnostics import Error


def installed_definitions() -> Iterator[tuple[str, Settings | None]]:
    """Each dialect's name, with what it was generated from, where that is at hand."""
    for entry in entry_points(group="odsgen.dialects"):
        top, *inner = entry.module.split(".")
        spec = find_spec(top)
        folders = map(Path, (spec and spec.submodule_search_locations) or ())
        found = (_sources(folder, folder.joinpath(*inner[:-1])) for folder in folders)
        yield entry.name, next(filter(None, found), None)


def _sources(package: Path, generated: Path) -> Settings | None:
    """An editable install has its project around it. A wheel may hold the files."""
    for folder in package.parents:
        with suppress(Error):
            settings = read_settings(folder / "pyproject.toml")
            if generated.resolve() in (f.resolve() for f in settings.outputs.values()):
                return settings
    return Settings((package,), {}) if any(package.rglob("*.ods")) else None

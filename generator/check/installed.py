"""Finds the `.ods` files of the dialects that other packages have installed."""

from __future__ import annotations

from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from odsgen.generator.runtime.support.diagnostics import Error, Place, error
from odsgen.generator.settings import Settings, read_settings


class Installed(NamedTuple):
    """It runs none of the package's code."""

    name: str
    module: str
    """The generated one."""

    @property
    def package(self) -> str:
        """That of its generated modules."""
        return self.module.rpartition(".")[0]

    def settings(self, place: Place = None) -> Settings:
        """An editable install has its project around it. A wheel may hold the files."""
        top, *inner = self.package.split(".")
        spec = find_spec(top) if top else None
        for package in map(Path, (spec and spec.submodule_search_locations) or ()):
            generated = package.joinpath(*inner).resolve()
            for folder in package.parents:
                with suppress(Error):
                    found = read_settings(folder / "pyproject.toml")
                    if generated in (each.resolve() for each in found.outputs.values()):
                        return found
            if any(package.rglob("*.ods")):
                return Settings((package,), {})
        message = f"the package of `{self.name}` holds no .ods files"
        raise error(f"{message}; name them with --defs or -I", place)


def installed() -> dict[str, Installed]:
    from importlib.metadata import entry_points

    entries = entry_points(group="odsgen.dialects")
    return {entry.name: Installed(entry.name, entry.module) for entry in entries}

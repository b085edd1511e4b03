"""The ops that `list` and `explain` know: the built-in ones, the installed ones, and those of `--defs`."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from odsgen.cli.target_options import TargetOptions
from odsgen.generator.runtime.registry.catalogue import Entry, built_in_entries
from odsgen.generator.runtime.support.diagnostics import Diagnostic, Error, error, warn

if TYPE_CHECKING:
    from odsgen.compiler.target import Target
    from odsgen.generator.model.library import Library
    from odsgen.generator.project.settings import Settings


class KnownOps:
    def __init__(self, defs: Sequence[Path], include: Sequence[Path]) -> None:
        """A dialect of `defs` hides the built-in one of its name."""
        self.entries = built_in_entries()
        self._libraries: list[Library] = []
        self._given: Library | None = None
        if defs:
            from odsgen.generator.check import check

            self._given = check(defs, include)
            warn(self._given.warnings)
            dialects = {m.name for m in self._given.modules if m.is_dialect}
            self._add(self._given, dialects)

    def _add(self, library: Library, dialects: set[str]) -> None:
        from odsgen.generator.emit.python.index import catalogue

        self._libraries.append(library)
        modules = [module for module in library.modules if module.name in dialects]
        kept = [e for e in self.entries if e.name.partition(".")[0] not in dialects]
        self.entries = sorted(kept + catalogue(op for m in modules for op in m.ops))

    def add_installed(self, is_wanted: Callable[[str], bool]) -> None:
        """Those of new names. It tells of a wanted one that cannot be read."""
        for name, settings in _installed_definitions():
            if any(entry.name.startswith(f"{name}.") for entry in self.entries):
                continue
            try:
                self._add(_checked(settings), {name})
            except Error as fault:
                cause = fault.diagnostics[0]
                message = f"the installed dialect `{name}` is left out: {cause.message}"
                if is_wanted(name):
                    warn([Diagnostic(message, cause.place, severity="warning")])

    def library_of(self, op: str) -> Library | None:
        """None for a built-in op."""
        return next((each for each in self._libraries if each.op_named(op)), None)

    def target(self, options: TargetOptions) -> Target | None:
        """None where no option names one."""
        if options == TargetOptions():
            return None
        dialects = []
        if self._given and any(module.targets for module in self._given.modules):
            from odsgen.generator.loading import load_library

            dialects = [found.DIALECT for found in load_library(self._given).values()]
        return options.resolve(dialects=dialects)


def _checked(settings: Settings | None) -> Library:
    from odsgen.generator.check import check

    if settings is None:
        raise error("its package holds no .ods files; name them with --defs")
    return check(settings.sources, settings.include)


def runs_on(target: Target) -> Callable[[Entry], bool]:
    """Thousands of ops share a few requirements, so each is decided once."""
    decided: dict[object, bool] = {}

    def runs(entry: Entry) -> bool:
        if entry.needs not in decided:
            decided[entry.needs] = any(all(map(target.has, c)) for c in entry.needs)
        return decided[entry.needs]

    return runs


def _installed_definitions() -> Iterator[tuple[str, Settings | None]]:
    """Each dialect's name, with its sources where they are at hand. It runs no code."""
    from importlib.metadata import entry_points

    for entry in entry_points(group="odsgen.dialects"):
        top, *inner = entry.module.split(".")
        spec = find_spec(top)
        folders = map(Path, (spec and spec.submodule_search_locations) or ())
        found = (_sources(folder, folder.joinpath(*inner[:-1])) for folder in folders)
        yield entry.name, next(filter(None, found), None)


def _sources(package: Path, generated: Path) -> Settings | None:
    """An editable install has its project around it. A wheel may hold the files."""
    from odsgen.generator.project.settings import Settings, read_settings

    for folder in package.parents:
        with suppress(Error):
            settings = read_settings(folder / "pyproject.toml")
            if generated.resolve() in (f.resolve() for f in settings.outputs.values()):
                return settings
    return Settings((package,), {}) if any(package.rglob("*.ods")) else None

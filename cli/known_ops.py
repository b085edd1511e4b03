"""The ops that `list` and `explain` know: the built-in ones, the installed ones, and those of `--defs`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from odsgen.cli.target_options import TargetOptions
from odsgen.generator.runtime.registry.catalogue import Entry, built_in_entries
from odsgen.generator.runtime.support.diagnostics import Diagnostic, Error, warn

if TYPE_CHECKING:
    from odsgen.compiler.target import Target
    from odsgen.generator.model.library import Library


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
        from odsgen.generator.check import check
        from odsgen.generator.check.installed import installed

        for name, found in installed().items():
            if any(entry.name.startswith(f"{name}.") for entry in self.entries):
                continue
            try:
                settings = found.settings()
                self._add(check(settings.sources, settings.include), {name})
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


def runs_on(target: Target) -> Callable[[Entry], bool]:
    """Thousands of ops share a few requirements, so each is decided once."""
    decided: dict[object, bool] = {}

    def runs(entry: Entry) -> bool:
        if entry.needs not in decided:
            decided[entry.needs] = any(all(map(target.has, c)) for c in entry.needs)
        return decided[entry.needs]

    return runs

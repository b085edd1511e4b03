"""The ops that `list` and `explain` know: the built-in ones, and those of `--defs`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from odsgen.generator.cli.streams import report
from odsgen.generator.cli.target_options import TargetOptions
from odsgen.generator.runtime.catalogue import Entry, built_in_entries

if TYPE_CHECKING:
    from odsgen.dialects.pipeline.target import Target
    from odsgen.generator.model.library import Library


class KnownOps:
    def __init__(self, defs: Sequence[Path], include: Sequence[Path]) -> None:
        """A user's dialect hides the built-in one of its name."""
        self.entries = built_in_entries()
        self.library: Library | None = None
        if defs:
            from odsgen.generator.check import check
            from odsgen.generator.emit.index import catalogue

            self.library = check(defs, include)
            report(self.library.warnings)
            dialects = [module for module in self.library.modules if module.is_dialect]
            hidden = tuple(f"{module.name}." for module in dialects)
            self.entries = [e for e in self.entries if not e.name.startswith(hidden)]
            self.entries += catalogue(op for module in dialects for op in module.ops)
            self.entries.sort()

    def target(self, options: TargetOptions) -> Target | None:
        """None where no option names one."""
        if options == TargetOptions():
            return None
        dialects = []
        if self.library and any(module.targets for module in self.library.modules):
            from odsgen.generator.loading import load_library

            dialects = [found.DIALECT for found in load_library(self.library).values()]
        return options.resolve(dialects=dialects)


def runs_on(target: Target) -> Callable[[Entry], bool]:
    """Thousands of ops share a few requirements, so each is decided once."""
    decided: dict[object, bool] = {}

    def runs(entry: Entry) -> bool:
        if entry.needs not in decided:
            decided[entry.needs] = any(all(map(target.has, c)) for c in entry.needs)
        return decided[entry.needs]

    return runs

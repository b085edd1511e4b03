"""A hatchling hook that generates during the build: `[tool.hatch.build.hooks.odsgen]`."""

from __future__ import annotations

import glob
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from hatchling.plugin import hookimpl

from odsgen.generator.project.settings import read_settings
from odsgen.generator.project.step import run_step
from odsgen.generator.runtime.support.diagnostics import Diagnostic, Error


class _Hook(BuildHookInterface):  # type: ignore[type-arg]
    PLUGIN_NAME = "odsgen"

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        try:
            settings = read_settings(Path(os.path.relpath(self.root), "pyproject.toml"))
            outputs = run_step(settings, self._report).outputs
        except Error as fault:
            raise SystemExit(str(fault)) from None
        # Without this, hatchling leaves out what Git ignores.
        inside = (Path(os.path.relpath(file, self.root)) for file in outputs)
        build_data["artifacts"] += (f"/{glob.escape(f.as_posix())}" for f in inside)

    def _report(self, diagnostics: Iterable[Diagnostic]) -> None:
        for diagnostic in diagnostics:
            self.app.display_warning(diagnostic.render())


@hookimpl
def hatch_register_build_hook() -> type[_Hook]:
    return _Hook

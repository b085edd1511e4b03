"""A hatchling hook that generates during the build: `[tool.hatch.build.hooks.odsgen]`."""

from __future__ import annotations

import glob
import os
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from hatchling.plugin import hookimpl

from odsgen.generator.project.step import run_step
from odsgen.generator.runtime.support.diagnostics import ON_WARNING, Error
from odsgen.generator.runtime.support.environment import using
from odsgen.generator.settings import read_settings


class _Hook(BuildHookInterface):  # type: ignore[type-arg]
    PLUGIN_NAME = "odsgen"

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        try:
            settings = read_settings(Path(os.path.relpath(self.root), "pyproject.toml"))
            with using(ON_WARNING, lambda w: self.app.display_warning(w.render())):
                outputs = run_step(settings).outputs
        except Error as fault:
            raise SystemExit(str(fault)) from None
        # Without this, hatchling leaves out what Git ignores.
        inside = (Path(os.path.relpath(file, self.root)) for file in outputs)
        build_data["artifacts"] += (f"/{glob.escape(f.as_posix())}" for f in inside)


@hookimpl
def hatch_register_build_hook() -> type[_Hook]:
    return _Hook

"""Runs the generated code of `.ods` files in memory, with no generate step."""

from __future__ import annotations

import linecache
from collections.abc import Sequence
from functools import partial
from types import CodeType, ModuleType
from typing import TYPE_CHECKING

from odsgen.generator.runtime.support.modules import SIBLINGS

if TYPE_CHECKING:
    from odsgen.generator.model.library import Library, Module

# A module's import path, its text and its code. Plain, so that `marshal` can store it.
Compiled = tuple[str, str, CodeType]


def compile_library(library: Library) -> list[Compiled]:
    """Every module that the library would generate."""
    from odsgen.generator.emit.python.module import whole_module
    from odsgen.generator.emit.python.names import module_path

    compiled = []
    for module in library.modules:
        text = whole_module(library, module, None)
        # Not a file's name, lest a traceback show lines of some other text.
        code = compile(text, f"<odsgen {module.files[0]}>", "exec")
        compiled.append((module_path(module.home), text, code))
    return compiled


def run_modules(compiled: Sequence[Compiled]) -> list[ModuleType]:
    """One that another needs while it is still being run is run first."""
    loaded: dict[str, ModuleType] = {}

    def load(path: str, text: str, code: CodeType) -> ModuleType:
        if path not in loaded:
            title = code.co_filename
            linecache.cache[title] = len(text), None, text.splitlines(True), title
            loaded[path] = made = ModuleType(path.rpartition(".")[2])
            vars(made)[SIBLINGS] = siblings
            exec(code, vars(made))
        return loaded[path]

    siblings = {each[0]: partial(load, *each) for each in compiled}
    return [load(*each) for each in compiled]


def load_library(library: Library) -> dict[Module, ModuleType]:
    modules = run_modules(compile_library(library))
    return dict(zip(library.modules, modules, strict=True))

"""Runs the generated code of `.ods` files in memory, with no generate step."""

from __future__ import annotations

import linecache
from functools import partial
from types import ModuleType

from odsgen.generator.emit.python import module_name, module_path, python_module
from odsgen.generator.model.library import Library, Module
from odsgen.generator.runtime.dialect import SIBLINGS


def load_library(library: Library) -> dict[Module, ModuleType]:
    """Every module that the library would generate. Each runs when first needed."""
    loaded: dict[str, ModuleType] = {}

    def load(module: Module) -> ModuleType:
        name = module_name(module.home)
        path = module_path(module.home)
        if path not in loaded:
            text = python_module(library, module, None)
            # Not a file's name, lest a traceback show lines of some other text.
            title = f"<odsgen {module.files[0]}>"
            linecache.cache[title] = len(text), None, text.splitlines(True), title
            loaded[path] = made = ModuleType(name)
            vars(made)[SIBLINGS] = siblings
            exec(compile(text, title, "exec"), vars(made))
        return loaded[path]

    siblings = {module_path(m.home): partial(load, m) for m in library.modules}
    return {module: load(module) for module in library.modules}

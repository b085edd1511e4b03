"""Imports one generated module for another.

A bare name is a built-in dialect or library, and `:toy.generated.toy` an installed one. A path
after a dot is relative, and works wherever the user's modules are: in a package, in a plain
folder, or in memory.
"""

from __future__ import annotations

import importlib
import importlib.util
import sys
import threading
from collections.abc import Mapping
from pathlib import Path
from types import ModuleType
from typing import Any

from odsgen.generator.runtime.support.diagnostics import error

BUILT_IN_PACKAGE = "odsgen.generated"
# Where `load` puts a loader for each module that it makes, by its path.
SIBLINGS = "__odsgen_siblings__"
# Lest one thread see a module that another has only begun to run.
_IMPORTING = threading.RLock()


def import_built_in(name: str) -> ModuleType:
    libraries = importlib.import_module(f"{BUILT_IN_PACKAGE}._index").LIBRARIES
    return importlib.import_module(f"{BUILT_IN_PACKAGE}.{libraries.get(name, name)}")


def import_generated(path: str, importer: Mapping[str, Any]) -> ModuleType:
    """`importer` is the namespace of the module that names the other."""
    if path in importer.get(SIBLINGS, ()):
        loaded: ModuleType = importer[SIBLINGS][path]()
        return loaded
    if path.startswith(":"):
        try:
            return importlib.import_module(path[1:])
        except ImportError as fault:
            user = importer["__name__"]
            raise error(
                f"{user} uses {path[1:]}, which is not installed: {fault}"
            ) from fault
    name, package = path.lstrip("."), importer.get("__package__")
    if (level := len(path) - len(name)) == 0:
        return import_built_in(name)
    if package and level <= len(package.split(".")):
        return importlib.import_module(path, package)
    folder = Path(importer["__file__"]).absolute().parents[level - 1]
    with _IMPORTING:
        return _import_file(name, folder / f"{name.replace('.', '/')}.py")


def _import_file(name: str, file: Path) -> ModuleType:
    """Under its name, unless some other module has that."""
    for key in (name, str(file)):
        if getattr(sys.modules.get(key), "__file__", None) == str(file):
            return sys.modules[key]
    spec = importlib.util.spec_from_file_location(name, file)
    assert spec is not None
    assert spec.loader is not None
    key = str(file) if name in sys.modules else name
    module = sys.modules[key] = importlib.util.module_from_spec(spec)
    # The file is found by its folder, which need not be on the Python path.
    module.__package__ = ""
    try:
        spec.loader.exec_module(module)
    except BaseException:
        del sys.modules[key]
        raise
    return module

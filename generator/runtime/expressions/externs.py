"""Python that a definition names: imported when first used, and blamed when it fails."""

from __future__ import annotations

import importlib
import os
import sys
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cached_property, reduce
from types import ModuleType
from typing import Any

from xdsl.ir import Operation
from xdsl.utils.exceptions import ParseError, VerifyException

from odsgen.generator.runtime.ir.locations import place_of
from odsgen.generator.runtime.support.diagnostics import Diagnostic, Error, Note, Place
from odsgen.generator.runtime.support.environment import Unknown
from odsgen.generator.runtime.support.modules import SIBLINGS

# Of each module that was imported from beside an `.ods` file.
_FOLDER_OF: dict[str, str] = {}
# `sys.path` and `sys.modules` serve one folder at a time.
_IMPORTING = threading.RLock()


class ExternFault(Error):
    """Its place is the extern's declaration."""

    def noting(self, message: str, place: Place) -> Error:
        note = Note(message, place)
        return Error(*(d._replace(notes=(*d.notes, note)) for d in self.diagnostics))


def blame_on(op: Operation, fault: Error, doing: str) -> Error:
    """An extern's fault, with the op that it was called for. Any other as it is."""
    if not isinstance(fault, ExternFault):
        return fault
    return fault.noting(f"while {doing} this {op.name}", place_of(op))


class Extern:
    def __init__(
        self,
        name: str,
        path: str,
        place: str,
        module: Mapping[str, Any],
        folder: str | None = None,
        returns: type | tuple[type, ...] = object,
    ) -> None:
        """`folder` holds the `.ods` file, and is relative to the generated `module`."""
        self.name = name
        self._path = path
        self.is_built_in = path.startswith("odsgen.")
        self._place = place
        self._returns = returns
        self._owner = module
        here = os.path.dirname(os.path.abspath(module.get("__file__", "")))
        self._folder = (
            None if folder is None else os.path.realpath(os.path.join(here, folder))
        )
        if folder and not os.path.isdir(os.path.join(here, folder)):
            # A wheel has the definitions beside the folder of the generated code.
            self._folder = os.path.join(os.path.dirname(here), folder.lstrip("./"))

    @property
    def unwritten(self) -> str | None:
        """What to tell the user of a directive that is declared as `= "TODO"`."""
        if ":" in self._path:
            return None
        return (
            f"the directive `{self.name}` is not written yet: write its parser and printer"
            f' in Python, and put "module:Class" for the "TODO" at {self._place}'
        )

    @cached_property
    def target(self) -> Any:
        module, _, attribute = self._path.partition(":")
        try:
            found = _import(module, self._folder, self._owner)
            return reduce(getattr, attribute.split("."), found)
        except (Exception, SystemExit) as fault:
            raise self.blame(f"cannot be loaded from {self._path}", fault) from fault

    def __call__(self, *arguments: Any) -> Any:
        result = self.guarded(self.target, *arguments)
        if not isinstance(result, self._returns):
            raise self.blame(
                f"returned {result!r}, which its declaration does not allow"
            )
        return result

    def guarded(self, function: Callable[..., Any], *arguments: Any) -> Any:
        try:
            return function(*arguments)
        except (Error, ParseError, Unknown, VerifyException):
            raise
        except (Exception, SystemExit) as fault:
            raise self.blame("failed", fault) from fault

    def blame(self, what: str, fault: BaseException | None = None) -> Error:
        notes, frame = [], fault and fault.__traceback__
        while frame:
            file, names = frame.tb_frame.f_code.co_filename, frame.tb_frame.f_globals
            # The user's own line says more than one of a library that it called.
            is_library = str(names.get("__name__")).startswith(("odsgen.", "xdsl."))
            if names is not globals() and not file.startswith("<"):
                if self.is_built_in or not is_library:
                    notes = [Note("raised here", f"{file}:{frame.tb_lineno}:1")]
            frame = frame.tb_next
        cause = f": {type(fault).__name__}: {fault}" if fault else ""
        message = f"the extern `{self.name}` {what}{cause}"
        return ExternFault(Diagnostic(message, self._place, tuple(notes)))


def _import(module: str, folder: str | None, owner: Any) -> ModuleType:
    """From the Python path, or else from the folder. `owner` is the generated namespace."""
    if folder is None:
        return importlib.import_module(module)
    with _IMPORTING:
        if SIBLINGS not in owner:
            return _import_beside(module, folder)
        from odsgen.generator.runtime.support.in_memory import importable

        kept: dict[str, ModuleType] = owner.setdefault("__odsgen_externs__", {})
        if module not in kept:
            before = set(sys.modules)
            with importable(owner[SIBLINGS]) as used:
                kept[module] = _import_beside(module, folder)
            # They hold this load's classes, so another load must import them anew.
            for name in sys.modules.keys() - before if used else ():
                if name == module or _is_in(folder, name):
                    kept[name] = sys.modules.pop(name)
        return kept[module]


def _import_beside(module: str, folder: str) -> ModuleType:
    # Two dialects may each have a `support.py` beside them.
    for name, origin in list(_FOLDER_OF.items()):
        if origin != folder and _is_in(folder, name):
            del _FOLDER_OF[name]
            sys.modules.pop(name, None)
    with suppress(ModuleNotFoundError):
        return importlib.import_module(module)
    before = set(sys.modules)
    sys.path.append(folder)
    try:
        importlib.invalidate_caches()
        return importlib.import_module(module)
    finally:
        # By identity: the program may have the same folder on its path.
        sys.path[:] = [entry for entry in sys.path if entry is not folder]
        added = sys.modules.keys() - before
        _FOLDER_OF.update((name, folder) for name in added if _is_in(folder, name))


def _is_in(folder: str, module: str) -> bool:
    top = os.path.join(folder, module.partition(".")[0])
    return os.path.isdir(top) or os.path.isfile(f"{top}.py")

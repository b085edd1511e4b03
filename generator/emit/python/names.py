"""How one generated module spells what is defined in it, or in another."""

from __future__ import annotations

import os
import re
from pathlib import Path

from odsgen.generator.emit.python.parts import Part, mirrored_path
from odsgen.generator.model.definitions import Enum, Parametric
from odsgen.generator.model.library import Library
from odsgen.generator.model.python import Python, string
from odsgen.generator.model.sorts import Home, Ref, Sort
from odsgen.generator.runtime.support.diagnostics import Span
from odsgen.generator.runtime.support.modules import BUILT_IN_PACKAGE
from odsgen.generator.runtime.support.python_names import global_name

_DIALECT_NAME = re.compile(r"[!#](\w+)\.")
# With `_` before it, each of these could be a name that the templates define.
_TAKEN = re.compile(
    r"type|typing|.*_types|(def|define|extern|directive|table|use)_.*|[A-Z].*"
)
_PYTHON_TYPES = {
    "int": "int",
    "float": "float",
    "bool": "bool",
    "string": "str",
    "type": "ods.Attribute",
    "attribute": "ods.Attribute",
    "value": "ods.SSAValue",
    "op": "ods.Operation",
    "region": "ods.Region",
    "block": "ods.Block",
}


def module_path(home: Home) -> str:
    """How generated code names a module: see `import_generated`."""
    if home.package:
        return f":{home.package}.{global_name(home.name)}"
    return "." * (not home.is_builtin) + global_name(home.name)


def case_strings(enum: Enum) -> list[str]:
    """The code of each string that stands for a case."""
    names = [case.name for case in enum.cases]
    if enum.is_flags and all(case.value for case in enum.cases):
        names.append("none")
    return [*map(string, dict.fromkeys(names))]


class Names(Python):
    """It notes what the module must import, so the module's head is written last."""

    def __init__(self, library: Library, part: Part, folder: Path | None) -> None:
        """`folder` is the output's, and None for code that is only run."""
        super().__init__(self._refer)
        self._library = library
        self._home = part.module.home
        self._own = {name for names in part.names for name in names.split()}
        self._folder = folder and folder.joinpath(*part.path.split(".")[:-1])
        self._type_modules: dict[str, str] = {}
        self.uses: dict[str, None] = {}
        self.aliases: dict[str, str] = {}
        self.has_literals = self.spells_cases = False

    def _is_own(self, ref: Ref) -> bool:
        return ref.name in self._own and ref.home == self._home

    def _refer(self, ref: Ref) -> str:
        return ref.name if self._is_own(ref) else f"{self._alias(ref.home)}.{ref.name}"

    def dialect(self, home: Home) -> str:
        return "DIALECT" if home == self._home else f"{self._alias(home)}.DIALECT"

    def _alias(self, home: Home) -> str:
        if (path := module_path(home)) not in self.aliases:
            name = path.rpartition(".")[2]
            alias = f"_use_{name}" if _TAKEN.fullmatch(name) else f"_{name}"
            self.aliases[path] = alias + "_" * (alias in self.aliases.values())
            self._use(home)
        return self.aliases[path]

    def _use(self, home: Home) -> None:
        if home != self._home:
            self.uses[module_path(home)] = None

    def use_dialects_in(self, text: str) -> None:
        """So that the types and attributes that the text spells can be read."""
        for name in _DIALECT_NAME.findall(text):
            if name in self._library.homes and name != self._home.name:
                self._use(self._library.homes[name])

    def literal(self, text: str) -> str:
        self.has_literals = True
        self.use_dialects_in(text)
        return super().literal(text)

    def place(self, span: Span) -> str:
        """Stored code names no folder, so that it is the same on every machine."""
        return string(os.path.basename(str(span)) if self._folder else str(span))

    def folder_of(self, span: Span) -> str:
        """Of an `.ods` file, as seen from the generated module."""
        folder = os.path.abspath(os.path.dirname(span.source.name))
        if self._folder:
            folder = Path(os.path.relpath(folder, self._folder)).as_posix()
        return string(folder)

    def annotation(self, sort: Sort, is_input: bool = False) -> str:
        """A builder takes any sequence for a list, and a case's spelling for the case."""
        if sort.name == "list" and sort.item:
            item = self.annotation(sort.item, is_input)
            return f"ods.Sequence[{item}]" if is_input else f"tuple[{item}, ...]"
        found = self._library.definitions.get(sort.about) if sort.about else None
        if isinstance(found, Enum):
            return self._enum_annotation(found, is_input)
        if isinstance(found, Parametric) and sort.name == "attribute":
            if (prefix := self._type_prefix(found)) is not None:
                return prefix + found.ref.name
        return _PYTHON_TYPES.get(sort.name, "ods.Anything")

    def _enum_annotation(self, enum: Enum, is_input: bool) -> str:
        if (prefix := self._type_prefix(enum)) is not None:
            name = enum.ref.name
            return prefix + name + f" | {prefix}_{name}Name" * is_input
        if not is_input:
            return "ods.Anything"
        self.spells_cases = True
        base = "ods.Flags" if enum.is_flags else "ods.Enum"
        return f"{base} | _typing.Literal[{', '.join(case_strings(enum))}]"

    def _type_prefix(self, found: Enum | Parametric) -> str | None:
        """None for another dialect of the user's: no one import finds it in a package and outside."""
        home = found.ref.home
        if self._is_own(found.ref):
            return ""
        if home.is_builtin:
            path = mirrored_path(found.span.source.name)
            statement = f"import {BUILT_IN_PACKAGE}.{path}"
        elif home == self._home:
            path, statement = "common", "from . import common"
        else:
            return None
        alias = f"_{path.rpartition('.')[2]}_types"
        while self._type_modules.setdefault(alias, statement) != statement:
            alias += "_"
        return f"{alias}."

    @property
    def type_imports(self) -> list[str]:
        return sorted(
            f"{text} as {alias}" for alias, text in self._type_modules.items()
        )

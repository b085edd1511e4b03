"""Writes a module as Python."""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from pathlib import Path

from odsgen.generator.emit.python import layout
from odsgen.generator.emit.python.classes import Classes, Method
from odsgen.generator.emit.python.specs import Definitions
from odsgen.generator.emit.rendering import header, render
from odsgen.generator.model import python_fields
from odsgen.generator.model.library import Function, Library, Module
from odsgen.generator.model.python import (
    Python,
    call,
    listing,
    local_name,
    mapping,
    string,
)
from odsgen.generator.model.sorts import Home, Ref
from odsgen.generator.runtime.support.diagnostics import Span
from odsgen.generator.runtime.support.python_names import global_name

BUILTIN_PACKAGE = "odsgen.generated"

_DIALECT_NAME = re.compile(r"[!#](\w+)\.")
_TAKEN = re.compile(r"own|type|(def|extern|directive)_.*")
_RETURNS = {
    "int": ["int"],
    "float": ["int", "float"],
    "bool": ["bool"],
    "string": ["str"],
    "type": ["ods.Attribute"],
    "attribute": ["ods.Attribute"],
    "value": ["ods.SSAValue", "ods.Constant"],
    "list": ["tuple", "list"],
}


def module_name(home: Home) -> str:
    return global_name(home.name)


def module_path(home: Home) -> str:
    """How a generated module imports it."""
    return f"{BUILTIN_PACKAGE if home.is_builtin else ''}.{module_name(home)}"


class _Writer(Python):
    def __init__(self, library: Library, module: Module, folder: Path | None) -> None:
        super().__init__(self._refer)
        self._library = library
        self._module = module
        self._folder = folder
        self._line: Callable[..., str] = layout.statement if folder else _one_line
        self._definitions = Definitions(self, self._place)
        self._ops = {op.ref for op in module.ops}
        self._ops |= {i.raw for op in module.ops for i in op.intrinsics if i.raw}
        self._uses: dict[Home, str] = {}

    def _refer(self, ref: Ref) -> str:
        if ref.home == self._module.home and ref not in self._ops:
            return ref.name
        return f"{self._use(ref.home)}.{ref.name}"

    def _use(self, home: Home) -> str:
        if home not in self._uses:
            name = "_own" if home == self._module.home else f"_{module_name(home)}"
            if home != self._module.home and _TAKEN.fullmatch(name[1:]):
                name = f"_use{name}"
            self._uses[home] = name + "_" * (name in self._uses.values())
        return self._uses[home]

    def literal(self, text: str) -> str:
        self._use_dialects_in(text)
        return super().literal(text)

    def _use_dialects_in(self, text: str) -> None:
        for name in _DIALECT_NAME.findall(text):
            home = self._library.homes.get(name)
            if home and name != self._module.name:
                self._use(home)

    def _place(self, span: Span) -> str:
        """Stored code names no folder, so that it is the same on every machine."""
        return string(os.path.basename(str(span)) if self._folder else str(span))

    def text(self) -> str:
        module = self._module
        writer = Classes(module, self, self._definitions, self._line)
        classes = writer.before_ops()
        tables = writer.shared_tables()
        for op in module.ops:
            for table in filter(None, (op.table, op.llvm_table)):
                self._use_dialects_in(str(table.rows))
            classes += writer.of_op(op)
        functions = [self._def(f) for f in module.functions if f.keyword == "def"]
        externs = [self._extern(f) for f in module.functions if f.path]
        dialect = self._line(f"DIALECT: ods.Dialect = {self._dialect()}")
        title = f"The {'dialect' if module.is_dialect else 'library'} {module.name}."
        return render(
            "module.py.jinja",
            header=header(module.files),
            doc=layout.docstring(module.doc or title, 0),
            bindings=[*map(self._binding, self._uses), *externs],
            functions=[*functions, *tables],
            classes=classes,
            builders=[self._line(f"{op.builder} = {op.ref.name}") for op in module.ops],
            dialect=dialect,
        )

    def _binding(self, home: Home) -> str:
        path = [] if home == self._module.home else [string(module_path(home))]
        return self._line(f"{self._uses[home]} = {call('ods.use', 'globals()', *path)}")

    def _extern(self, function: Function) -> str:
        assert function.path is not None
        folder = os.path.abspath(os.path.dirname(function.span.source.name))
        if self._folder:
            folder = Path(os.path.relpath(folder, self._folder)).as_posix()
        kinds = _RETURNS.get(function.result.name, [])
        kinds = kinds + ["ods.NoneType"] * (function.may_decline and bool(kinds))
        made = call(
            "ods.Extern",
            *map(string, (function.name, function.path)),
            self._place(function.span),
            "globals()",
            folder=None if function.path.startswith("odsgen.") else string(folder),
            returns=f"({', '.join(kinds)})" if len(kinds) > 1 else "".join(kinds),
        )
        return self._line(f"{function.ref.name} = {made}")

    def _def(self, function: Function) -> Method:
        assert function.body is not None
        names = [f"{local_name(p.name)}: ods.Anything" for p in function.parameters]
        return Method(
            layout.function_head(function.ref.name, names, "ods.Anything", 0),
            self._line(f"return {self.code(function.body)}", 1),
            doc=function.doc and layout.docstring(function.doc, 1),
        )

    def _dialect(self) -> str:
        module, definitions = self._module, self._definitions
        by_root: dict[str, list[str]] = {}
        for rule in module.rules:
            assert rule.pattern is not None
            root = string(rule.pattern.value.name)
            by_root.setdefault(root, []).append(definitions.rule(rule))
        type_rules = (python_fields.type_rule_code(self, r) for r in module.type_rules)
        tables = {
            string(facts.title): mapping(
                {string(name): string(",".join(names)) for name, names in facts.rows}
            )
            or "{}"
            for facts in module.facts
        }
        return call(
            "ods.Dialect",
            string(module.name),
            "globals()",
            rules=mapping({k: _lazy(listing(v)) for k, v in by_root.items()}),
            type_rules=_lazy(listing(type_rules)),
            extensions=_lazy(listing(map(definitions.extension, module.extensions))),
            targets=_lazy(listing(map(definitions.target, module.targets))),
            constants=listing(
                string(o.name) for o in module.ops if o.has("ConstantLike")
            ),
            tables=mapping(tables),
        )


def _lazy(code: str) -> str:
    return code and f"lambda: {code}"


def _one_line(code: str, depth: int = 0) -> str:
    return "    " * depth + code


def python_module(library: Library, module: Module, folder: Path | None) -> str:
    """Without a folder it is only to be run, so its long lines are not broken."""
    return _Writer(library, module, folder).text()


def emit_python(library: Library, folder: Path) -> dict[str, str]:
    return {
        f"{module_name(module.home)}.py": python_module(library, module, folder)
        for module in library.modules
    }

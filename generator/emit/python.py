"""Writes a module as Python."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Hashable, Iterator
from pathlib import Path
from typing import NamedTuple

from attrs import evolve

from odsgen.generator.emit import layout, python_sharing, python_types
from odsgen.generator.emit.python_ops import Definitions
from odsgen.generator.emit.rendering import header, render
from odsgen.generator.model import python_fields
from odsgen.generator.model.definitions import Enum, Op, Parametric
from odsgen.generator.model.library import Function, Interface, Library, Module
from odsgen.generator.model.python import (
    Python,
    call,
    listing,
    local_name,
    mapping,
    plain,
    string,
)
from odsgen.generator.model.sorts import Home, Ref
from odsgen.generator.runtime.diagnostics import Span
from odsgen.generator.runtime.names import case_name, field_name, global_name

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


class Method(NamedTuple):
    head: str
    body: str
    decorator: str = ""
    doc: str = ""


class Class(NamedTuple):
    """Each of its parts is laid out already."""

    head: str
    doc: str
    fields: list[str]
    methods: list[Method]
    decorator: str = ""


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
        self._short = python_sharing.short_ops(module.ops)
        self._shared: dict[Hashable, str] = {}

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
        classes = [*map(self._enum, module.enums)]
        classes += [
            _class(trait.ref.name, "Trait", trait.doc or "A trait.")
            for trait in module.traits
            if not trait.is_in_runtime
        ]
        classes += map(self._interface, module.interfaces)
        classes += map(self._parametric, module.parametrics)
        tables = self._shared_tables()
        classes += [found for op in module.ops for found in self._op(op)]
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

    def _enum(self, enum: Enum) -> Class:
        lines = []
        for case in enum.cases:
            lines.append(self._line(f"{case_name(case.name)} = {plain(case.value)}", 1))
            lines += [layout.docstring(" ".join(case.doc.split()), 1)] * bool(case.doc)
        base = "Flags" if enum.is_flags else "Enum"
        found = _class(
            enum.ref.name, base, enum.doc or f"The cases of {enum.ref.name}."
        )
        decorator = self._line(f"@{python_fields.storage_code(enum)}")
        return found._replace(fields=lines, decorator=decorator)

    def _interface(self, interface: Interface) -> Class:
        home, lines, methods = self._module.home, [], []
        for question in interface.questions:
            name = field_name(question.name)
            result = f"{python_types.annotation(question.result, home)} | None"
            if question.keyword == "property":
                lines.append(f"    {name}: {result}")
                continue
            given = {local_name(p.name): p.sort for p in question.parameters}
            names = [
                f"{k}: {python_types.annotation(v, home)}" for k, v in given.items()
            ]
            head = layout.function_head(name, ["self", *names], result, 1)
            body = self._line(f"return {call('self._ask', string(name), *given)}", 2)
            methods.append(
                Method(
                    head, body, doc=question.doc and layout.docstring(question.doc, 2)
                )
            )
        found = _class(
            interface.ref.name, "Interface", interface.doc or "An interface."
        )
        return found._replace(fields=lines, methods=methods)

    def _parametric(self, parametric: Parametric) -> Class:
        home, attrs = self._module.home, parametric.parameters
        given = [python_types.attr_parameter(attr, home) for attr in attrs]
        base, sigil = ("Type", "!") if parametric.is_type else ("Attribute", "#")
        doc = parametric.doc or f"`{sigil}{parametric.name}`"
        define = python_fields.parametric_code(self, parametric)
        return _class(parametric.ref.name, f"Dialect{base}", doc)._replace(
            fields=self._fields(
                parametric.name, python_types.attr_accessors(attrs, home)
            ),
            methods=[
                self._initializer(given, []),
                self._define("AttributeSpec", define),
            ],
        )

    def _op(self, op: Op) -> Iterator[Class]:
        for table in filter(None, (op.table, op.llvm_table)):
            self._use_dialects_in(str(table.rows))
        if op.name in self._short:
            yield from self._short_op(op)
            return
        base = "GenericOp" if op.format.is_generic else "Op"
        yield _class(op.ref.name, base, op.doc or f"`{op.name}`")._replace(
            fields=self._fields(op.name, python_types.op_accessors(op)),
            methods=[
                self._initializer(*python_types.op_parameters(op)),
                self._define("Spec", self._definitions.op(op)),
            ],
        )
        for raw in op.intrinsics:
            if raw.raw and raw.raw_name:
                lines = [
                    f"name = {string(raw.raw_name)}",
                    f"_native = {op.ref.name}",
                    f"_intrinsic = {self._definitions.intrinsic(raw)}",
                ]
                base = "GenericRawOp" if raw.raw_is_generic else "RawOp"
                found = _class(raw.raw.name, base, "")
                yield found._replace(fields=[self._line(line, 1) for line in lines])

    def _shared_tables(self) -> list[Method]:
        short = (op for op in self._module.ops if op.name in self._short)
        functions = []
        for table, op in python_sharing.repeated_tables(short).items():
            name = f"_table_{op.builder}"
            code = self._definitions.share_table(table, f"{name}()")
            head = layout.function_head(name, [], "ods.Anything", 0)
            functions.append(Method(head, self._line(f"return {code}", 1)))
        return functions

    def _short_op(self, op: Op) -> Iterator[Class]:
        """The op, after those of its two base classes that no earlier op has brought."""
        (raw,), stem = op.intrinsics, op.ref.name.removesuffix("Op")
        accessors = [self._line(line, 1) for line in python_types.op_accessors(op)]
        builder = self._initializer(*python_types.op_parameters(op))
        spec = self._definitions.op(evolve(op, lowerings=()))
        arguments = self.optional_formula(raw.arguments)
        layers = {
            f"_{stem}Fields": (accessors, [builder]),
            f"_{stem}Spec": (
                [self._line(f"_arguments = staticmethod({arguments})", 1)]
                * bool(arguments),
                [self._define("Spec", spec)],
            ),
        }
        base = "ods.IntrinsicOp"
        for name, (fields, methods) in layers.items():
            if (key := (base, *fields, *methods)) not in self._shared:
                self._shared[key] = name
                yield Class(layout.class_head(name, base), "", fields, methods)
            base = self._shared[key]
        doc = op.doc and layout.docstring(op.doc, 1)
        fields = self._fields(op.name, [f"_intrinsic = {string(raw.name)}"])
        yield Class(layout.class_head(op.ref.name, base), doc, fields, [])

    def _fields(self, name: str, accessors: list[str]) -> list[str]:
        return [self._line(line, 1) for line in (f"name = {string(name)}", *accessors)]

    def _initializer(
        self,
        positional: list[python_types.Parameter],
        named: list[python_types.Parameter],
    ) -> Method:
        parameters = python_types.spell_parameters(positional, named)
        passed = (f"{each.name}={each.name}" for each in (*positional, *named))
        head = layout.function_head("__init__", parameters, "None", 1)
        return Method(head, self._line(call("self._build", *passed), 2))

    def _define(self, result: str, code: str) -> Method:
        head = f"    def _define() -> ods.{result}:"
        return Method(head, self._line(f"return {code}", 2), "    @staticmethod")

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


def _class(name: str, base: str, doc: str) -> Class:
    return Class(
        layout.class_head(name, f"ods.{base}"), doc and layout.docstring(doc, 1), [], []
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

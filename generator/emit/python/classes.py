"""The classes of a generated Python module."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from typing import NamedTuple

from attrs import evolve

from odsgen.generator.emit.python import layout, sharing, signatures
from odsgen.generator.emit.python.specs import Definitions
from odsgen.generator.model import python_fields
from odsgen.generator.model.definitions import Enum, Op, Parametric
from odsgen.generator.model.library import Interface, Module
from odsgen.generator.model.python import (
    Python,
    call,
    local_name,
    plain,
    string,
)
from odsgen.generator.runtime.support.python_names import case_name, field_name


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


class Classes:
    def __init__(
        self,
        module: Module,
        python: Python,
        definitions: Definitions,
        line: Callable[..., str],
    ) -> None:
        """`line` lays out a statement at a depth."""
        self._module = module
        self._python = python
        self._definitions = definitions
        self._line = line
        self._short = sharing.short_ops(module.ops)
        self._shared: dict[Hashable, str] = {}

    def before_ops(self) -> list[Class]:
        module = self._module
        return [
            *map(self._enum, module.enums),
            *(
                _class(trait.ref.name, "Trait", trait.doc or "A trait.")
                for trait in module.traits
                if not trait.is_in_runtime
            ),
            *map(self._interface, module.interfaces),
            *map(self._parametric, module.parametrics),
        ]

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
            result = f"{signatures.annotation(question.result, home)} | None"
            if question.keyword == "property":
                lines.append(f"    {name}: {result}")
                continue
            given = {local_name(p.name): p.sort for p in question.parameters}
            names = [f"{k}: {signatures.annotation(v, home)}" for k, v in given.items()]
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
        given = [signatures.attr_parameter(attr, home) for attr in attrs]
        base, sigil = ("Type", "!") if parametric.is_type else ("Attribute", "#")
        doc = parametric.doc or f"`{sigil}{parametric.name}`"
        define = python_fields.parametric_code(self._python, parametric)
        return _class(parametric.ref.name, f"Dialect{base}", doc)._replace(
            fields=self._fields(
                parametric.name, signatures.attr_accessors(attrs, home)
            ),
            methods=[
                self._initializer(given, []),
                self._define("AttributeSpec", define),
            ],
        )

    def of_op(self, op: Op) -> Iterator[Class]:
        if op.name in self._short:
            yield from self._short_op(op)
            return
        base = "GenericOp" if op.format.is_generic else "Op"
        yield _class(op.ref.name, base, op.doc or f"`{op.name}`")._replace(
            fields=self._fields(op.name, signatures.op_accessors(op)),
            methods=[
                self._initializer(*signatures.op_parameters(op)),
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

    def shared_tables(self) -> list[Method]:
        short = (op for op in self._module.ops if op.name in self._short)
        functions = []
        for table, op in sharing.repeated_tables(short).items():
            name = f"_table_{op.builder}"
            code = self._definitions.share_table(table, f"{name}()")
            head = layout.function_head(name, [], "ods.Anything", 0)
            functions.append(Method(head, self._line(f"return {code}", 1)))
        return functions

    def _short_op(self, op: Op) -> Iterator[Class]:
        """The op, after those of its two base classes that no earlier op has brought."""
        (raw,), stem = op.intrinsics, op.ref.name.removesuffix("Op")
        accessors = [self._line(line, 1) for line in signatures.op_accessors(op)]
        builder = self._initializer(*signatures.op_parameters(op))
        spec = self._definitions.op(evolve(op, lowerings=()))
        arguments = self._python.optional_formula(raw.arguments)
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
        positional: list[signatures.Parameter],
        named: list[signatures.Parameter],
    ) -> Method:
        parameters = signatures.spell_parameters(positional, named)
        passed = (f"{each.name}={each.name}" for each in (*positional, *named))
        head = layout.function_head("__init__", parameters, "None", 1)
        return Method(head, self._line(call("self._build", *passed), 2))

    def _define(self, result: str, code: str) -> Method:
        head = f"    def _define() -> ods.{result}:"
        return Method(head, self._line(f"return {code}", 2), "    @staticmethod")


def _class(name: str, base: str, doc: str) -> Class:
    return Class(
        layout.class_head(name, f"ods.{base}"), doc and layout.docstring(doc, 1), [], []
    )

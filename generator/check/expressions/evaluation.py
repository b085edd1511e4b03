"""Runs expressions while checking, by the translation that generated code gets too.

Unless asked to, it runs no extern of a user: what needs one raises `Unknown`.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, partial
from types import SimpleNamespace
from typing import Any, NoReturn, Protocol

from xdsl.ir import Attribute, Data, TypeAttribute
from xdsl.utils.exceptions import VerifyException

from odsgen.generator.check.expressions.metering import Meter, MeteredPython
from odsgen.generator.model import python_fields
from odsgen.generator.model.definitions import Attr, Enum, Format, Parametric
from odsgen.generator.model.expressions import Expr, InterfaceRef
from odsgen.generator.model.library import (
    Extension,
    Function,
    Interface,
    TraitDefinition,
)
from odsgen.generator.model.python import kind_code, local_name
from odsgen.generator.model.sorts import Ref
from odsgen.generator.runtime import ods
from odsgen.generator.runtime.ir.xdsl_internals import seek
from odsgen.generator.runtime.ops.overloads import read_table
from odsgen.generator.runtime.support.diagnostics import Error, Place, error
from odsgen.generator.runtime.support.environment import UNDEFINED, Unknown
from odsgen.generator.runtime.support.python_names import field_name
from odsgen.generator.runtime.types.type_functions import scalar_named
from odsgen.generator.runtime.types.type_parser import parse_literal

_OUR_PYTHON = "odsgen.generator.runtime."
_BRACKETS = re.compile(r'->|"(?:\\.|[^"\\])*"|[<>]')


class _Unparsed(Data[str]):
    """Stands for a type whose syntax only a user's Python knows."""

    @classmethod
    def parse_parameter(cls, parser: Any) -> str:
        start, text, depth = parser.pos, parser.lexer.input.content, 0
        for match in _BRACKETS.finditer(text, start) if text[start:][:1] == "<" else ():
            depth += (match[0] == "<") - (match[0] == ">")
            if not depth:
                seek(parser, match.end())
                return str(text[start : match.end()])
        return ""

    def print_parameter(self, printer: Any) -> None:
        printer.print_string(self.data)

    def __getattr__(self, name: str) -> NoReturn:
        raise AttributeError(name) if name[0] == "_" else Unknown(name)


def _unknown(*arguments: Any, **keywords: Any) -> NoReturn:
    raise Unknown("it needs Python, which `check` never runs")


class Definitions(Protocol):
    """Where the evaluator finds what an expression names."""

    def evaluable(self, ref: Ref) -> object:
        """The definition; None for an op."""

    def extensions(self, interface: Ref) -> Iterable[Extension]: ...

    def parametrics(self, name: str) -> Iterable[Ref]:
        """The type and the attribute that the IR calls by that name."""


class Evaluator:
    def __init__(self, definitions: Definitions, runs_externs: bool = False) -> None:
        self._definitions = definitions
        self._runs_externs = runs_externs
        self.python = MeteredPython(self._refer)
        self.meter = Meter()
        self._numbers: dict[Ref, int] = {}
        self._refs: list[Ref] = []
        self._values: dict[str, Any] = {}
        self._literals: dict[str, Any] = {}
        self._spellings: dict[Attribute, str] = {}
        self._namespace = {
            "ods": ods,
            "_meter": self.meter,
            "_type": self.literal,
            "_get": cache(self._get),
            "DIALECT": SimpleNamespace(table=partial(read_table, self.literal)),
        }

    def run(self, code: str) -> Any:
        if code not in self._values:
            self._values[code] = eval(code, self._namespace)
        return self._values[code]

    def value(
        self, expr: Expr, place: Place, fields: Mapping[str, Any] | None = None
    ) -> Any:
        """Raises `Unknown` where it needs what is not there yet."""
        try:
            if not fields:
                return self.run(self.python.code(expr))
            return self.run(self.python.formula(expr))(scope_of(fields))
        except (*UNDEFINED, VerifyException) as fault:
            raise _no_value(fault, place, fields or {}) from None
        except Unknown as fault:
            if any(type(part) is InterfaceRef for part in expr.walk()):
                raise _no_value(fault, place, fields or {}) from None
            raise

    def values(
        self, expr: Expr, place: Place, rows: Sequence[Mapping[str, Any]]
    ) -> list[Any]:
        """For each row. Rows that agree on what it names share the work."""
        formula, names = self.run(self.python.formula(expr)), sorted(expr.fields)
        known: dict[tuple[int, ...], Any] = {}
        found = []
        for row in rows:
            if (key := tuple([id(row[name]) for name in names])) not in known:
                try:
                    known[key] = formula(scope_of(row))
                except (*UNDEFINED, VerifyException) as fault:
                    raise _no_value(fault, place, row if names else {}) from None
            found.append(known[key])
        return found

    def attribute(self, attr: Attr) -> Any:
        """The runtime's declaration of it."""
        return self.run(python_fields.attr_code(self.python, attr))

    def literal(self, text: str) -> Any:
        if text not in self._literals:
            self._literals[text] = scalar_named(text) or parse_literal(text, self._find)
        return self._literals[text]

    def spell(self, value: Attribute) -> str:
        if value not in self._spellings:
            self._spellings[value] = text = str(value)
            self._literals.setdefault(text, value)
        return self._spellings[value]

    def object_of(self, ref: Ref) -> Any:
        """The class or the function that generated code would have for it."""
        return self.run(self._refer(ref))

    def _refer(self, ref: Ref) -> str:
        if ref not in self._numbers:
            self._numbers[ref] = len(self._refs)
            self._refs.append(ref)
        return f"_get({self._numbers[ref]})"

    def _get(self, number: int) -> Any:
        return self._make(self._definitions.evaluable(self._refs[number]))

    def _find(self, name: str) -> Iterator[type[Attribute]]:
        return map(self.object_of, self._definitions.parametrics(name))

    def _make(self, definition: Any) -> Any:
        if isinstance(definition, Function) and definition.body:
            names = ", ".join(local_name(p.name) for p in definition.parameters)
            return self.run(f"lambda {names}: {self.python.code(definition.body)}")
        if isinstance(definition, Function) and self._may_run(definition):
            name, path, span = definition.name, definition.path or "", definition.span
            folder = os.path.abspath(os.path.dirname(span.source.name))
            return ods.Extern(name, path, str(span), {}, folder)
        if isinstance(definition, Enum):
            base: Any = ods.Flags if definition.is_flags else ods.Enum
            cases = {
                definition.members[case.name]: case.value for case in definition.cases
            }
            stored = self.run(python_fields.storage_code(definition))
            return stored(base(definition.ref.name, cases))
        if isinstance(definition, Interface) and definition.subject != "op":
            return self._interface(definition)
        if isinstance(definition, Parametric):
            return self._class(definition)
        return ods.Trait if isinstance(definition, TraitDefinition) else _unknown

    def _interface(self, interface: Interface) -> Any:
        @cache
        def extended() -> list[Any]:
            """Only when a type is tested, since an `extend` may name the interface's set."""
            return list(map(self._model, self._definitions.extensions(interface.ref)))

        body = {"_models": staticmethod(extended)}
        return type(interface.ref.name, (ods.AttributeInterface,), body)

    def _model(self, extension: Extension) -> tuple[Any, Any]:
        assert extension.among is not None
        answers = python_fields.answers_code(self.python, extension.implementation)
        return self.run(kind_code(self.python, extension.among)), self.run(answers)

    def _may_run(self, function: Any) -> bool:
        is_ours = function.ref.home.is_builtin and function.path.startswith(_OUR_PYTHON)
        return bool(is_ours) or self._runs_externs

    def can_spell(self, format: Format) -> bool:
        """Whether it may run all the custom directives of the format."""
        found = (self._definitions.evaluable(ref) for _, ref in format.directives)
        return all(map(self._may_run, found))

    def _class(self, parametric: Parametric) -> type:
        body: dict[str, Any] = {"name": parametric.name}
        if not self.can_spell(parametric.format):
            bases = (_Unparsed, TypeAttribute) if parametric.is_type else (_Unparsed,)
            return type(parametric.ref.name, bases, body)
        code = python_fields.parametric_code(self.python, parametric)
        body["_define"] = staticmethod(lambda: self.run(code))
        body["__init__"] = ods.DialectAttribute._build
        base = ods.TypedAttribute if parametric.has("Typed") else ods.DialectAttribute
        base = ods.DialectType if parametric.is_type else base
        return type(parametric.ref.name, (base,), body)


def _no_value(fault: Exception, place: Place, fields: Mapping[str, Any]) -> Error:
    given = ", ".join(f"{name} = {value}" for name, value in fields.items())
    where = f" for {given}" if given else ""
    return error(f"this has no value{where}: {fault}", place)


def scope_of(fields: Mapping[str, Any]) -> Any:
    return SimpleNamespace(**{field_name(k): value for k, value in fields.items()})

"""Runs expressions while checking, by the translation that generated code gets too.

No extern of a user is ever run: what needs one raises `Unknown`.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, NoReturn

from xdsl.ir import Attribute, Data, TypeAttribute
from xdsl.utils.exceptions import VerifyException

from odsgen.generator.model import python_fields
from odsgen.generator.model.definitions import Enum, Parametric
from odsgen.generator.model.expressions import Expr
from odsgen.generator.model.library import Function, TraitDefinition
from odsgen.generator.model.python import Python, local_name
from odsgen.generator.model.sorts import Ref
from odsgen.generator.runtime import v1 as ods
from odsgen.generator.runtime.diagnostics import Place, error
from odsgen.generator.runtime.environment import UNDEFINED, Unknown
from odsgen.generator.runtime.names import case_name, field_name
from odsgen.generator.runtime.type_functions import scalar_named
from odsgen.generator.runtime.type_parser import parse_literal

if TYPE_CHECKING:
    from odsgen.generator.check.checker import Checker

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
                parser._resume_from(match.end())
                return str(text[start : match.end()])
        return ""

    def print_parameter(self, printer: Any) -> None:
        printer.print_string(self.data)

    def __getattr__(self, name: str) -> NoReturn:
        raise AttributeError(name) if name[0] == "_" else Unknown(name)


def _unknown(*arguments: Any, **keywords: Any) -> NoReturn:
    raise Unknown("it needs Python, which `check` never runs")


class Evaluator:
    def __init__(self, checker: Checker) -> None:
        self._checker = checker
        self.python = Python(self._refer)
        self._numbers: dict[Ref, int] = {}
        self._objects: dict[int, Any] = {}
        self._values: dict[str, Any] = {}
        self._literals: dict[str, Any] = {}
        self._spellings: dict[Attribute, str] = {}
        self._namespace = {"ods": ods, "_type": self.literal, "_get": self._get}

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
            given = ", ".join(f"{k} = {v}" for k, v in (fields or {}).items())
            where = f" for {given}" if given else ""
            raise error(f"this has no value{where}: {fault}", place) from None

    def literal(self, text: str) -> Any:
        if text not in self._literals:
            self._literals[text] = scalar_named(text) or parse_literal(text, self._find)
        return self._literals[text]

    def spell(self, value: Attribute) -> str:
        if value not in self._spellings:
            self._spellings[value] = text = str(value)
            self._literals.setdefault(text, value)
        return self._spellings[value]

    def _refer(self, ref: Ref) -> str:
        return f"_get({self._numbers.setdefault(ref, len(self._numbers))})"

    def _get(self, number: int) -> Any:
        if number not in self._objects:
            ref = list(self._numbers)[number]
            is_op = self._checker.declared[ref].keyword == "op"
            found = None if is_op else self._checker.definition(ref)
            self._objects[number] = self._make(found)
        return self._objects[number]

    def _find(self, name: str) -> Iterator[type[Attribute]]:
        dialect, _, rest = name.partition(".")
        namespace = self._checker.sources.named(dialect)
        for table in ("type", "name") if namespace else ():
            declared = namespace and namespace.tables[table].get(rest)
            if declared and declared.keyword in ("type", "attr"):
                yield self.run(self._refer(self._checker.ref(declared)))

    def _make(self, definition: Any) -> Any:
        if isinstance(definition, Function) and definition.body:
            names = ", ".join(local_name(p.name) for p in definition.parameters)
            return self.run(f"lambda {names}: {self.python.code(definition.body)}")
        if isinstance(definition, Function) and self._is_ours(definition):
            return ods.Extern(definition.name, definition.path or "", "", {})
        if isinstance(definition, Enum):
            base: Any = ods.Flags if definition.is_flags else ods.Enum
            cases = {case_name(case.name): case.value for case in definition.cases}
            stored = self.run(python_fields.storage_code(definition))
            return stored(base(definition.ref.name, cases))
        if isinstance(definition, Parametric):
            return self._class(definition)
        return ods.Trait if isinstance(definition, TraitDefinition) else _unknown

    def _is_ours(self, function: Function) -> bool:
        is_builtin = function.ref.home.is_builtin
        return is_builtin and (function.path or "").startswith(_OUR_PYTHON)

    def _class(self, parametric: Parametric) -> type:
        body: dict[str, Any] = {"name": parametric.name}
        directives = (ref for _, ref in parametric.format.directives)
        if not all(self._is_ours(self._checker.definition(r)) for r in directives):
            bases = (_Unparsed, TypeAttribute) if parametric.is_type else (_Unparsed,)
            return type(parametric.ref.name, bases, body)
        code = python_fields.parametric_code(self.python, parametric)
        body["_define"] = staticmethod(lambda: self.run(code))
        body["__init__"] = ods.DialectAttribute._build
        base = ods.DialectType if parametric.is_type else ods.DialectAttribute
        return type(parametric.ref.name, (base,), body)


def scope_of(fields: Mapping[str, Any]) -> Any:
    return SimpleNamespace(**{field_name(k): value for k, value in fields.items()})

"""Translates expressions to C++. Each has the type `ods::Val`, and `op` is its scope."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from odsgen.generator.check.expressions.functions import BUILTINS
from odsgen.generator.emit.tablegen import cpp_externs
from odsgen.generator.emit.tablegen.dialect import Dialect
from odsgen.generator.emit.tablegen.spelling import boolean, braces, cpp_string
from odsgen.generator.model.definitions import Enum, Op, Parametric
from odsgen.generator.model.expressions import Expr
from odsgen.generator.model.library import Function
from odsgen.generator.model.sorts import Ref
from odsgen.generator.runtime.support.diagnostics import Span

SUPPORT = Path(__file__).with_name("support")

_RENAMED = {
    "signed": "as_signed",
    "unsigned": "as_unsigned",
    "union": "one_of",
    "Constant": "constant",
}
_PARAMETERS = {each.python: list(each.parameters) for each in BUILTINS.values()}
_PATTERNS = {"Const": "constant", "Of": "of"}


@cache
def support_functions() -> dict[str, bool]:
    """Those that the support library declares, with whether each takes one list."""
    text = (SUPPORT / "Functions.h").read_text()
    found = re.findall(r"^Val (\w+)\((const List &)?", text, re.MULTILINE)
    return {name: bool(takes_list) for name, takes_list in found}


def cpp_name(builtin: str) -> str:
    return _RENAMED.get(builtin, builtin)


def interface_name(ref: Ref) -> str:
    return cpp_string(f"{ref.home.name}.{ref.name}")


def local(name: str) -> str:
    return "v_" + re.sub(r"[^A-Za-z0-9_]", lambda match: f"_{ord(match[0])}", name)


def value_list(items: Iterable[str]) -> str:
    return f"ods::List{braces(items)}"


def case_value(enum: Enum, name: str | None) -> int:
    return next((case.value for case in enum.cases if case.name == name), 0)


class Cpp:
    if TYPE_CHECKING:

        def op(self, op: Op) -> str: ...
        def enum(self, enum: Enum) -> str: ...

    def __init__(self, dialect: Dialect) -> None:
        self.dialect = dialect
        self.place: Span | None = None
        """The definition at hand, for warnings."""

    def code(self, expr: Expr) -> str:
        found: str = getattr(self, f"_{expr.form}")(expr)
        return found

    def formula(self, expr: Expr | None) -> str:
        if expr is None:
            return "nullptr"
        code = self.code(expr)
        scope = "op" if re.search(r"\bop\b", code) else ""
        return f"[](ods::Scope &{scope}) -> ods::Val {{ return {code}; }}"

    def _lost(self, what: str) -> str:
        self.dialect.warn(
            f"{what} has no C++ form, so a rule that needs it does not apply,"
            " and a check that needs it is left out",
            self.place,
        )
        return f"ods::unknown({cpp_string(f'{what} has no C++ form')})"

    def _lambda(self, name: str, body: Expr, capture: str = "&") -> str:
        head = f"[{capture}](const ods::Val &{local(name)})"
        mutable = " mutable" if capture == "=" else ""
        return f"{head}{mutable} -> ods::Val {{ return {self.code(body)}; }}"

    def _fields(self, expr: Expr) -> str:
        pairs = ((cpp_string(k), self.code(v)) for k, v in expr.named.items())
        return f"ods::Fields{braces(map(braces, pairs))}"

    def _constant(self, expr: Expr) -> str:
        value = expr.value
        if isinstance(value, bool):
            return f"ods::Val({boolean(value)})"
        if isinstance(value, int):
            is_small = abs(value) < 1 << 31
            return f"ods::Val({value})" if is_small else f'ods::literal("{value}")'
        if isinstance(value, float) and math.isinf(value):
            return f'({"-" * (value < 0)}fn::known("INFINITY"))'
        if isinstance(value, str):
            size = len(value.encode("utf-8", "surrogatepass"))
            whole = f"llvm::StringRef({cpp_string(value)}, {size})"
            return f"ods::Val({whole if chr(0) in value else cpp_string(value)})"
        return "ods::Val()" if value is None else f"ods::Val({value!r})"

    def _literal(self, expr: Expr) -> str:
        self.dialect.need_those_in(expr.value)
        return f"ods::literal({cpp_string(expr.value)})"

    def _known(self, expr: Expr) -> str:
        return f"fn::known({cpp_string(expr.value)})"

    def _field(self, expr: Expr) -> str:
        return f"op[{cpp_string(expr.value)}]"

    def _local(self, expr: Expr) -> str:
        return local(expr.value)

    def _scope(self, expr: Expr) -> str:
        return "op"

    def _global(self, expr: Expr) -> str:
        return f"ods::Val({interface_name(expr.value)})"

    def _case(self, expr: Expr) -> str:
        enum = self.dialect.definition(expr.value[0])
        value = case_value(enum, expr.value[1]) % (1 << 64)
        return f"ods::Val::caseOf({self.enum(enum)}, {value}u)"

    def _part(self, expr: Expr) -> str:
        owner = expr.arguments[0]
        about = owner.sort.about
        if owner.sort.name != "value" and about and not self._is_at_hand(about):
            return self._lost(f"the parameter `{expr.value}` of {about.name}")
        return f"fn::member({self.code(owner)}, {cpp_string(expr.value)})"

    def _is_at_hand(self, ref: Ref) -> bool:
        """Whether C++ can make and take apart that type or attribute."""
        found = self.dialect.definition(ref)
        homes = {module.home for module in self.dialect.library.modules}
        return ref.home in homes or (found.is_type and found.name.startswith("llvm."))

    def _builtin(self, expr: Expr) -> str:
        name, arguments = cpp_name(expr.value), expr.arguments
        if name == "operation":
            return "op.self()"
        if name == "native_only":
            return """(op.info->isRaw ? ods::unknown("it is a raw op") : ods::Val())"""
        if name == "immediate":
            return f"ods::immediate(op, {cpp_string(arguments[1].value)})"
        if name in ("all_true", "any_true") and arguments[0].form == "for":
            loop = arguments[0]
            if len(loop.arguments) == 2:
                items, test = loop.arguments
                parts = self.code(items), self._lambda(loop.value, test)
                return f"fn::search({boolean(name == 'any_true')}, {', '.join(parts)})"
        if name == "target_value" and [a.value for a in arguments] != ["index_bits"]:
            return self._lost(f"`target.{'.'.join(a.value for a in arguments)}`")
        if name == "is_met":
            message = "stock MLIR has no target, so every feature counts as present"
            self.dialect.warn(message, self.place)
        if name not in support_functions():
            return self._lost(f"the function `{name}`")
        codes = list(map(self.code, arguments[: len(arguments) - len(expr.keywords)]))
        named = expr.named
        for key in _PARAMETERS[expr.value][len(codes) :] if named else ():
            codes.append(self.code(named[key]) if key in named else "{}")
        joined = value_list(codes) if support_functions()[name] else ", ".join(codes)
        return f"fn::{name}({joined})"

    def _call(self, expr: Expr) -> str:
        callee = self.dialect.definition(expr.value)
        if isinstance(callee, Parametric):
            name = ("!" if callee.is_type else "#") + callee.name
            if not self._is_at_hand(callee.ref):
                return self._lost(f"making a {name}")
            self.dialect.need(name)
            return f"ods::construct({cpp_string(name)}, {self._fields(expr)})"
        return f"{self._function(callee)}({', '.join(map(self.code, expr.arguments))})"

    def _function(self, function: Function) -> str:
        def body() -> list[str]:
            if function.body is None:
                return cpp_externs.call_extern(self, function)
            code = self.code(function.body)
            return [f"return ods::call([&]() -> ods::Val {{ return {code}; }});"]

        names = (f"const ods::Val &{local(p.name)}" for p in function.parameters)
        head = f"ods::Val @({', '.join(names)})"
        return self.dialect.static(function.ref, f"call_{function.name}", head, body)

    def _build(self, expr: Expr) -> str:
        self.dialect.need(expr.value.name)
        return f"ods::build({self.op(expr.value)}, {self._fields(expr)})"

    def _operator(self, expr: Expr) -> str:
        spelling, codes = expr.value, list(map(self.code, expr.arguments))
        if spelling == "not":
            return f"ods::Val(!{codes[0]})"
        if len(codes) == 1:
            return f"(-{codes[0]})"
        spelling = {"and": "&&", "or": "||"}.get(spelling, spelling)
        is_test = spelling not in ("+", "-", "*", "/", "%", "|")
        return f"{'ods::Val' * is_test}({codes[0]} {spelling} {codes[1]})"

    def _index(self, expr: Expr) -> str:
        name = "at" if expr.arguments[0].sort.name != "map" else "member"
        return f"fn::{name}({', '.join(map(self.code, expr.arguments))})"

    def _if(self, expr: Expr) -> str:
        condition, then, otherwise = map(self.code, expr.arguments)
        return f"({condition} ? {then} : {otherwise})"

    def _let(self, expr: Expr) -> str:
        value, body = expr.arguments
        return f"{self._lambda(expr.value, body)}({self.code(value)})"

    def _for(self, expr: Expr) -> str:
        items, *bodies = expr.arguments
        lambdas = (self._lambda(expr.value, body) for body in bodies)
        return f"fn::each({self.code(items)}, {', '.join(lambdas)})"

    def _where(self, expr: Expr) -> str:
        """The set outlives the call that makes it, so its test keeps copies."""
        among, test, _ = expr.arguments
        return f"fn::where({self.code(among)}, {self._lambda(expr.value, test, '=')})"

    def _list(self, expr: Expr) -> str:
        if all(item.form != "spread" for item in expr.arguments):
            return f"ods::Val({value_list(map(self.code, expr.arguments))})"
        lists = (
            (
                self.code(item.arguments[0])
                if item.form == "spread"
                else f"ods::Val({value_list([self.code(item)])})"
            )
            for item in expr.arguments
        )
        return f"fn::concatenated({value_list(lists)})"

    def _map(self, expr: Expr) -> str:
        return self._lost("a map")

    def pattern(self, expr: Expr) -> str:
        """The left side of a rule. It has the type `ods::Pattern`."""
        arguments = expr.arguments
        if expr.form == "bind":
            return f"ods::match::bind({cpp_string(expr.value)})"
        if expr.form == "match":
            pairs = ((cpp_string(k), self.pattern(v)) for k, v in expr.named.items())
            parts = f"ods::match::Parts{braces(map(braces, pairs))}"
            return f"ods::match::op({self.op(expr.value)}, {parts})"
        if expr.value == "Equals":
            return f"ods::match::equals({self.code(arguments[0])})"
        if expr.value == "Items":
            rest = [self.pattern(a.arguments[0]) for a in arguments if _is_rest(a)]
            first = braces(self.pattern(a) for a in arguments if not _is_rest(a))
            return f"ods::match::items({', '.join([first, *rest])})"
        codes = [self.pattern(arguments[0]), *map(self.code, arguments[1:])]
        return f"ods::match::{_PATTERNS[expr.value]}({', '.join(codes)})"


def _is_rest(pattern: Expr) -> bool:
    return (pattern.form, pattern.value) == ("builtin", "Rest")

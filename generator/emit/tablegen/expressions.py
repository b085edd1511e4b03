"""Translates expressions to C++. Each has the type `ods::Val`, and `op` is its scope."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, assert_never

from odsgen.generator.emit.tablegen import support_library as support
from odsgen.generator.emit.tablegen.cpp_externs import declare_extern, owned_type
from odsgen.generator.emit.tablegen.dialect import Dialect
from odsgen.generator.emit.tablegen.spelling import boolean, braces, cpp_string
from odsgen.generator.model import expressions as ex
from odsgen.generator.model import patterns as pat
from odsgen.generator.model.definitions import Enum, Kind, Op, Parametric
from odsgen.generator.model.expressions import Expr
from odsgen.generator.model.library import Function
from odsgen.generator.model.sorts import Ref
from odsgen.generator.runtime.support.diagnostics import Span


def interface_name(ref: Ref) -> str:
    return cpp_string(f"{ref.home.name}.{ref.name}")


def local(name: str) -> str:
    return "v_" + re.sub(r"[^A-Za-z0-9_]", lambda match: f"_{ord(match[0])}", name)


def value_list(items: Iterable[str]) -> str:
    return f"ods::List{braces(items)}"


class Cpp:
    if TYPE_CHECKING:

        def op(self, op: Op) -> str: ...
        def enum(self, enum: Enum) -> str: ...
        def kind(self, kind: Kind) -> str: ...

    def __init__(self, dialect: Dialect) -> None:
        self.dialect = dialect
        self.place: Span | None = None
        """The definition at hand, for warnings."""

    def code(self, expr: Expr) -> str:
        code = self.code
        match expr:
            case ex.Constant(value):
                return _constant(value)
            case ex.Literal(text):
                self.dialect.need_those_in(text)
                return f"ods::literal({cpp_string(text)})"
            case ex.Known(name):
                return f"fn::known({cpp_string(name)})"
            case ex.Field(name):
                return f"op[{cpp_string(name)}]"
            case ex.Local(name):
                return local(name)
            case ex.OpScope():
                return "op"
            case ex.InterfaceRef(ref):
                return f"ods::Val({self.asked(ref)})"
            case ex.EnumCase(ref, member):
                enum = self.dialect.definition(ref)
                number = next((c.value for c in enum.cases if c.name == member), 0)
                return f"ods::Val::caseOf({self.enum(enum)}, {number % (1 << 64)}u)"
            case ex.TargetValue(key):
                if key != ("index_bits",):
                    return self._lost(f"`target.{'.'.join(key)}`")
                return f"fn::target_value({value_list(map(_constant, key))})"
            case ex.Part(owner, name):
                about = owner.sort.about
                if owner.sort.name != "value" and about and not self._is_at_hand(about):
                    return self._lost(f"the parameter `{name}` of {about.name}")
                return f"fn::member({code(owner)}, {cpp_string(name)})"
            case ex.Member(owner, name):
                return f"fn::member({code(owner)}, {_constant(name)})"
            case ex.Lookup(_, ops):
                codes = *map(code, expr.children), *map(_constant, ops)
                return f"fn::lookup({value_list(codes)})"
            case ex.Builtin():
                return self._builtin(expr)
            case ex.Call(ref, arguments):
                callee = self._function(self.dialect.definition(ref))
                return self._in_order(
                    arguments, lambda given: f"{callee}({', '.join(given)})"
                )
            case ex.Construct():
                return self._construct(expr)
            case ex.Build(ref, name, parts):
                self.dialect.need(name)
                op = self.op(self.dialect.library.built[ref])
                return f"ods::build({op}, {self._fields(parts)})"
            case ex.Unary(operator, operand):
                return f"{'ods::Val(!' if operator == 'not' else '(-'}{code(operand)})"
            case ex.Binary(operator, left, right):
                spelling = {"and": "&&", "or": "||"}.get(operator, operator)
                is_test = spelling not in ("+", "-", "*", "/", "%", "|")
                if operator == "+":
                    return self._in_order(
                        (left, right), lambda given: f"({' + '.join(given)})"
                    )
                return f"{'ods::Val' * is_test}({code(left)} {spelling} {code(right)})"
            case ex.Index(owner, index):
                name = "member" if owner.sort.name == "map" else "at"
                return f"fn::{name}({code(owner)}, {code(index)})"
            case ex.If(condition, then, otherwise):
                return f"({code(condition)} ? {code(then)} : {code(otherwise)})"
            case ex.Let(name, bound, body):
                return f"{self._lambda(name, body)}({code(bound)})"
            case ex.Do():
                return self._do(expr)
            case ex.For(name, items, body, test):
                lambdas = (self._lambda(name, each) for each in (body, test) if each)
                return f"fn::each({code(items)}, {', '.join(lambdas)})"
            case ex.Where(name, among, condition, text):
                # The set outlives the call that makes it, so its test keeps copies.
                holds = self._lambda(name, condition, "=")
                return f"fn::where({code(among)}, {holds}, ods::List(1, {_constant(text)}))"
            case ex.List():
                return self._list(expr)
            case ex.Spread(items):
                return code(items)
            case ex.KindValue():
                return self._missing("a kind as a value")
            case ex.Map():
                return self._missing("a map")
            case _:
                assert_never(expr)

    def formula(self, expr: Expr | None) -> str:
        if expr is None:
            return "nullptr"
        code = self.code(expr)
        scope = "op" if re.search(r"\bop\b", code) else ""
        return f"[](ods::Scope &{scope}) -> ods::Val {{ return {code}; }}"

    def asked(self, interface: Ref) -> str:
        """Its name, for an interface that may be asked of any op."""
        if interface.home.is_builtin and not support.is_known_upstream(interface):
            message = f"in C++ only your own ops have {interface.name}, and none of stock MLIR's"
            self.dialect.warn(message, self.place)
        return interface_name(interface)

    def _lost(self, what: str) -> str:
        self.dialect.warn(
            f"{what} has no C++ form, so a rule that needs it does not apply,"
            " and a check that needs it is left out",
            self.place,
        )
        return f"ods::unknown({cpp_string(f'{what} has no C++ form')})"

    def _missing(self, what: str) -> str:
        message = f"{what} has no C++ form, so to need it is an error in a plug-in"
        self.dialect.warn(message, self.place)
        return f"ods::missing({cpp_string(f'needs {what}, which has no C++ form')})"

    def _lambda(self, name: str, body: Expr, capture: str = "&") -> str:
        head = f"[{capture}](const ods::Val &{local(name)})"
        mutable = " mutable" if capture == "=" else ""
        return f"{head}{mutable} -> ods::Val {{ return {self.code(body)}; }}"

    def _do(self, expr: ex.Do) -> str:
        self.dialect.need("cf")  # Its branch joins blocks.
        parameters = []
        for each in expr.parameters:
            stated = self.code(expr.types.get(each.name, ex.UNKNOWN))
            fields = cpp_string(each.name), boolean(each.sort.item), stated
            parameters.append(f"ods::Val({value_list(fields)})")
        names = (expr.itself or "_", *(each.name for each in expr.parameters))
        given = "".join(
            f"const ods::Val &{local(name)} = given.asList()[{at}]; "
            for at, name in enumerate(names)
            if name != "_"
        )
        # It may outlive the call that makes it, so it keeps copies.
        body = f"[=](const ods::Val &given) mutable -> ods::Val {{ {given}return {self.code(expr.body)}; }}"
        return f"fn::lambda({value_list(parameters)}, {body})"

    def _in_order(
        self, operands: Sequence[Expr], apply: Callable[[list[str]], str]
    ) -> str:
        """C++ evaluates arguments in any order, but ops must be built in the order written."""
        codes = list(map(self.code, operands))
        if sum(map(self._builds, operands)) < 2:
            return apply(codes)
        applied = apply([f"ordered[{at}]" for at in range(len(codes))])
        return f"[&](const ods::List &ordered) {{ return {applied}; }}({value_list(codes)})"

    def _builds(self, expr: Expr) -> bool:
        """Whether it may: whatever builds an op gives values."""
        return any(
            isinstance(part, ex.Build | ex.Call | ex.Builtin)
            and part.sort.element.name in ("value", "op", "any")
            for part in expr.walk()
        )

    def _fields(self, named: Mapping[str, Expr]) -> str:
        pairs = ((cpp_string(k), self.code(v)) for k, v in named.items())
        return f"ods::Fields{braces(map(braces, pairs))}"

    def _is_at_hand(self, ref: Ref) -> bool:
        """Whether C++ can make and take apart that type or attribute."""
        found = self.dialect.definition(ref)
        homes = {module.home for module in self.dialect.library.modules}
        return ref.home in homes or (found.is_type and found.name.startswith("llvm."))

    def _builtin(self, expr: ex.Builtin) -> str:
        match expr:
            case ex.Builtin("operation"):
                return "op.self()"
            case ex.Builtin("native_only"):
                return '(op.info->isRaw ? ods::unknown("it is a raw op") : ods::Val())'
            case ex.Builtin("immediate", (_, ex.Constant(str(attribute)))):
                return f"ods::immediate(op, {cpp_string(attribute)})"
            case ex.Builtin("all_true" | "any_true", [ex.For(name, items, test, None)]):
                parts = self.code(items), self._lambda(name, test)
                return f"fn::search({boolean(expr.name == 'any_true')}, {', '.join(parts)})"
            case ex.Builtin("is_kind" | "as_kind", (attribute, ex.KindValue(kind))):
                return f"ods::{expr.name[:2]}Kind({self.code(attribute)}, {self.kind(kind)})"
            case ex.Builtin("inline"):
                self.dialect.need("cf")
            case ex.Builtin("is_met"):
                message = "stock MLIR has no target, so every feature counts as present"
                self.dialect.warn(message, self.place)
        if not support.has_body(expr.name):
            return self._missing(f"the function `{support.spelled(expr.name)}`")
        name, (unnamed, named) = support.cpp_name(expr.name), expr.split_arguments()
        if support.takes_list(expr.name):
            return f"fn::{name}({value_list(map(self.code, unnamed))})"
        parameters = support.signatures()[expr.name].parameters if named else ()
        rest = (named.get(key, ex.UNKNOWN) for key in list(parameters)[len(unnamed) :])
        return self._in_order(
            [*unnamed, *rest], lambda given: f"fn::{name}({', '.join(given)})"
        )

    def _construct(self, expr: ex.Construct) -> str:
        made: Parametric = self.dialect.definition(expr.ref)
        name = ("!" if made.is_type else "#") + made.name
        if not self._is_at_hand(made.ref):
            return self._lost(f"making a {name}")
        self.dialect.need(name)
        return f"ods::construct({cpp_string(name)}, {self._fields(expr.parameters)})"

    def _function(self, function: Function) -> str:
        def body() -> list[str]:
            if function.body is None:
                return self._call_extern(function)
            code = self.code(function.body)
            return [f"return ods::call([&]() -> ods::Val {{ return {code}; }});"]

        names = (f"const ods::Val &{local(p.name)}" for p in function.parameters)
        head = f"ods::Val @({', '.join(names)})"
        return self.dialect.static(function.ref, f"call_{function.name}", head, body)

    def _call_extern(self, extern: Function) -> list[str]:
        lines = [
            f"auto given{at} = ods::as<{owned_type(self.dialect, p.sort)}>({local(p.name)});"
            for at, p in enumerate(extern.parameters)
        ]
        given = ", ".join(f"given{at}" for at in range(len(lines)))
        call = f"{declare_extern(self.dialect, extern)}({given})"
        result, sort = f"::odsgen::toVal({call})", extern.result
        if sort.name == "enum" and sort.about:
            result = f"fn::as_case({self.enum(self.dialect.definition(sort.about))}, {result})"
        return [*lines, f"return ods::faulted() ? ods::Val() : {result};"]

    def _list(self, expr: ex.List) -> str:
        if not any(isinstance(item, ex.Spread) for item in expr.items):
            return f"ods::Val({value_list(map(self.code, expr.items))})"
        lists = (
            item if isinstance(item, ex.Spread) else ex.List((item,), sort=expr.sort)
            for item in expr.items
        )
        return f"fn::concatenated({value_list(map(self.code, lists))})"

    def pattern(self, pattern: pat.Pattern) -> str:
        """The left side of a rule. It has the type `ods::Pattern`."""
        match pattern:
            case pat.Bind(name):
                return f"ods::match::bind({cpp_string(name)})"
            case pat.Match(op, parts):
                pairs = ((cpp_string(k), self.pattern(v)) for k, v in parts.items())
                named = f"ods::match::Parts{braces(map(braces, pairs))}"
                return f"ods::match::op({self.op(op)}, {named})"
            case pat.Equals(value):
                return f"ods::match::equals({self.code(value)})"
            case pat.Const(inner):
                return f"ods::match::constant({self.pattern(inner)})"
            case pat.Typed(inner, allowed):
                return f"ods::match::of({self.pattern(inner)}, {self.code(allowed)})"
            case pat.Items(first, rest):
                last = f", {self.pattern(rest)}" if rest else ""
                return f"ods::match::items({braces(map(self.pattern, first))}{last})"
            case _:
                assert_never(pattern)


def _constant(value: bool | float | str | None) -> str:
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

"""Translates expressions to Python. The checker runs the result, and the emitter writes it.

The code is on one line, and spelled as black spells it. It calls the runtime `ods`, and
the scope of the op at hand `op`.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from typing import assert_never

from odsgen.generator.model import expressions as ex
from odsgen.generator.model import patterns as pat
from odsgen.generator.model.definitions import Kind
from odsgen.generator.model.expressions import Expr
from odsgen.generator.model.sorts import Ref
from odsgen.generator.runtime.support.python_names import field_name

_CONDITIONAL, _NEGATION, _COMPARISON, _UNARY, _ATOM = 0, 3, 4, 8, 9
_LEVELS = {"or": 1, "and": 2, "|": 5, "+": 6, "-": 6, "*": 7, "/": 7, "%": 7}
_ESCAPES = {"\\": "\\\\", "\n": "\\n", "\t": "\\t"}
_TAKES_GENERATOR = ("all_true", "any_true", "total")


def escape(text: str) -> str:
    """With backslashes, and whatever does not print, spelled out."""
    if text.isprintable() and "\\" not in text:
        return text
    return "".join(
        _ESCAPES.get(letter)
        or (letter if letter.isprintable() else ascii(letter)[1:-1])
        for letter in text
    )


@lru_cache(maxsize=4096)
def string(text: str) -> str:
    quote = "'" if text.count('"') > text.count("'") else '"'
    return quote + escape(text).replace(quote, f"\\{quote}") + quote


def plain(value: object) -> str:
    """A number, a bool, a string or None."""
    if isinstance(value, str):
        return string(value)
    if isinstance(value, float):
        return re.sub(r"e\+", "e", repr(value))
    if isinstance(value, int) and value.bit_length() > 256:
        return hex(value).upper().replace("X", "x")
    return repr(value)


def call(callee: str, *arguments: str, **keywords: str | None) -> str:
    """A keyword whose value is None or empty is left out."""
    named = (f"{key}={value}" for key, value in keywords.items() if value)
    return f"{callee}({', '.join((*arguments, *named))})"


def listing(items: Iterable[str]) -> str:
    """Empty where there are no items, so that `call` leaves it out."""
    joined = ", ".join(items)
    return joined and f"[{joined}]"


def mapping(items: Mapping[str, str]) -> str:
    joined = ", ".join(f"{key}: {value}" for key, value in items.items())
    return joined and f"{{{joined}}}"


def row(items: Iterable[str]) -> str:
    cells = list(items)
    return f"({', '.join(cells)}{',' if len(cells) == 1 else ''})"


def local_name(name: str) -> str:
    return "op_" if name == "op" else field_name(name)


class Python:
    def __init__(self, refer: Callable[[Ref], str]) -> None:
        """`refer` gives the code for a definition, which may be in another module."""
        self.refer = refer

    def code(self, expr: Expr) -> str:
        return self._at(expr, _CONDITIONAL)

    def formula(self, expr: Expr, *parameters: str) -> str:
        names = ", ".join(("op", *map(local_name, parameters)))
        return f"lambda {names}: {self.code(expr)}"

    def optional_formula(self, expr: Expr | None) -> str | None:
        return self.formula(expr) if expr else None

    def literal(self, text: str) -> str:
        return f"_type({string(text)})"

    def pattern(self, pattern: pat.Pattern) -> str:
        match pattern:
            case pat.Bind(name):
                return string("_" if name == "_" else field_name(name))
            case pat.Match(op, parts):
                named = (f"{field_name(k)}={self.pattern(v)}" for k, v in parts.items())
                return call("ods.Match", self.refer(op.ref), *named)
            case pat.Equals(value):
                return call("ods.Equals", self.code(value))
            case pat.Const(inner):
                return call("ods.Const", self.pattern(inner))
            case pat.Typed(inner, allowed):
                return call("ods.Of", self.pattern(inner), self.code(allowed))
            case pat.Items(first, rest):
                last = [call("ods.Rest", self.pattern(rest))] if rest else []
                return call("ods.Items", *map(self.pattern, first), *last)
            case _:
                assert_never(pattern)

    def _at(self, expr: Expr, level: int) -> str:
        """In parentheses, unless it binds at least that tightly."""
        text = self._bare(expr)
        if isinstance(expr, ex.Binary):
            own = _LEVELS.get(expr.operator, _COMPARISON)
        elif isinstance(expr, ex.If):
            own = _CONDITIONAL
        elif isinstance(expr, ex.Unary) and expr.operator == "not":
            own = _NEGATION
        else:
            own = _UNARY if text[0] in "-0123456789" else _ATOM
        return text if own >= level else f"({text})"

    def _bare(self, expr: Expr) -> str:
        code = self.code
        match expr:
            case ex.Constant():
                return plain(expr.value)
            case ex.Literal():
                return self.literal(expr.text)
            case ex.Field():
                return f"op.{field_name(expr.name)}"
            case ex.Builtin():
                return self._builtin(expr)
            case ex.Known(name):
                return f"ods.{name}"
            case ex.Local(name):
                return local_name(name)
            case ex.OpScope():
                return "op"
            case ex.InterfaceRef(ref):
                return self.refer(ref)
            case ex.EnumCase(enum, _, member):
                return self.refer(enum) + (f".{member}" if member else "(0)")
            case ex.KindValue(kind):
                return kind_code(self, kind)
            case ex.TargetValue(key):
                return self._invoke("ods.target_value", *map(string, key))
            case ex.Part(owner, name):
                return f"{self._at(owner, _ATOM)}.{field_name(name)}"
            case ex.Member(owner, name):
                return self._invoke("ods.member", code(owner), string(name))
            case ex.Lookup(_, ops):
                operands = map(code, expr.children)
                return self._invoke("ods.lookup", *operands, *map(string, ops))
            case ex.Call(ref, arguments):
                return self._invoke(self.refer(ref), *map(code, arguments))
            case ex.Construct(ref, parameters):
                return self._invoke(self.refer(ref), *self._keywords(parameters))
            case ex.Build(ref, _, parts):
                return call("ods.build", self.refer(ref), *self._keywords(parts))
            case ex.Unary("not", operand):
                return f"not {self._at(operand, _NEGATION)}"
            case ex.Unary(operator, operand):
                return f"{operator}{self._at(operand, _UNARY)}"
            case ex.Binary(operator, left, right):
                level = _LEVELS.get(operator, _COMPARISON)
                first = self._at(left, level + (level == _COMPARISON))
                return f"{first} {operator} {self._at(right, level + 1)}"
            case ex.Index(owner, index):
                return f"{self._at(owner, _ATOM)}[{code(index)}]"
            case ex.If():
                test, then, otherwise = (self._at(part, 1) for part in expr.children)
                return f"{then} if {test} else {otherwise}"
            case ex.Let(name, bound, body):
                return self._invoke("ods.let", code(bound), self._lambda(name, body))
            case ex.Do():
                return self._do(expr)
            case ex.For():
                return f"tuple({self._generator(expr)})"
            case ex.Where(name, among, condition, text):
                test = self._lambda(name, condition)
                return call("ods.where", code(among), test, string(text))
            case ex.List(items):
                return row(map(code, items))
            case ex.Spread(spread):
                return f"*{self._at(spread, _ATOM)}"
            case ex.Map(entries):
                return mapping({string(k): code(v) for k, v in entries.items()}) or "{}"
            case _:
                assert_never(expr)

    def _builtin(self, expr: ex.Builtin) -> str:
        callee, invoke = f"ods.{expr.name}", self._invoke
        if expr.arguments and isinstance(loop := expr.arguments[0], ex.For):
            if expr.name in _TAKES_GENERATOR:
                return call(callee, self._generator(loop))
            invoke = call
        unnamed, named = expr.split_arguments()
        return invoke(callee, *map(self.code, unnamed), *self._keywords(named))

    def _keywords(self, named: Mapping[str, Expr]) -> list[str]:
        return [f"{field_name(key)}={self.code(value)}" for key, value in named.items()]

    def _lambda(self, name: str, body: Expr) -> str:
        return f"lambda {local_name(name)}: {self.code(body)}"

    def _do(self, expr: ex.Do) -> str:
        # Each `_` needs a name of its own.
        names = ", ".join(
            f"_{at}" if p.name == "_" else local_name(p.name)
            for at, p in enumerate(expr.parameters)
        )
        stated = (expr.types.get(p.name) for p in expr.parameters if expr.types)
        types = (self.code(type) if type else "None" for type in stated)
        run = f"lambda{names and ' '}{names}: {self.code(expr.body)}"
        made = call("ods.Do", run, string(expr.names), *types)
        if expr.itself is None:
            return made
        return call("ods.recursive", f"lambda {local_name(expr.itself)}: {made}")

    def _generator(self, loop: ex.For) -> str:
        test = f" if {self._at(loop.condition, 1)}" if loop.condition else ""
        name, item = local_name(loop.name), self.code(loop.body)
        if any(isinstance(part, ex.Do) for part in loop.body.walk()):
            # A `do` runs later, when Python's own variable has moved on.
            item = call("ods.let", name, f"lambda {name}: {item}")
        return f"{item} for {name} in {self._items(loop.items)}{test}"

    # All work that can grow without bound goes through these two, which `check` meters.

    def _invoke(self, callee: str, *arguments: str) -> str:
        return call(callee, *arguments)

    def _items(self, expr: Expr) -> str:
        return self._at(expr, 1)


def kind_code(python: Python, kind: Kind) -> str:
    if kind.item:
        item = kind_code(python, kind.item)
        name = "Several" if kind.form == "several" else "Array"
        return call(f"ods.{name}", item, dense="False" if kind.form == "list" else None)
    if kind.choices:
        return call("ods.OneOf", *(kind_code(python, each) for each in kind.choices))
    if kind.form in ("number", "type"):
        name = "ods.Number" if kind.form == "number" else "ods.OfType"
        return call(name, *([python.code(kind.value)] if kind.value else []))
    if kind.form in ("named", "interface") and kind.value:
        name = "ods.Named" if kind.form == "named" else "ods.Implementing"
        return call(name, python.code(kind.value))
    if kind.form in ("enum", "dialect"):
        assert kind.sort.about is not None
        owner = python.refer(kind.sort.about)
        is_enum = kind.form == "enum"
        return f"ods.kind_of({owner})" if is_enum else f"ods.OfDialect(lambda: {owner})"
    return f"ods.{kind.form}"

"""Translates expressions to Python. The checker runs the result, and the emitter writes it.

The code is on one line, and spelled as black spells it. It calls the runtime `ods`, and
the scope of the op at hand `op`.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache

from odsgen.generator.model.expressions import Expr
from odsgen.generator.model.sorts import Ref
from odsgen.generator.runtime.support.python_names import case_name, field_name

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

    def _at(self, expr: Expr, level: int) -> str:
        """In parentheses, unless it binds at least that tightly."""
        if expr.form == "operator":
            text, own = self._operator(expr)
        elif expr.form == "if":
            condition, then, otherwise = (self._at(e, 1) for e in expr.arguments)
            text, own = f"{then} if {condition} else {otherwise}", _CONDITIONAL
        else:
            text = getattr(self, f"_{expr.form}")(expr)
            own = _UNARY if text[0] in "-0123456789" else _ATOM
        return text if own >= level else f"({text})"

    def _operator(self, expr: Expr) -> tuple[str, int]:
        spelling = expr.value
        if len(expr.arguments) == 1:
            level = _NEGATION if spelling == "not" else _UNARY
            gap = " " if spelling == "not" else ""
            return f"{spelling}{gap}{self._at(expr.arguments[0], level)}", level
        level = _LEVELS.get(spelling, _COMPARISON)
        left = self._at(expr.arguments[0], level + (level == _COMPARISON))
        return f"{left} {spelling} {self._at(expr.arguments[1], level + 1)}", level

    def _arguments(self, expr: Expr) -> list[str]:
        codes = list(map(self.code, expr.arguments))
        first = len(codes) - len(expr.keywords)
        for at, name in enumerate(expr.keywords, first):
            codes[at] = f"{field_name(name)}={codes[at]}"
        return codes

    def _constant(self, expr: Expr) -> str:
        return plain(expr.value)

    def _literal(self, expr: Expr) -> str:
        return self.literal(expr.value)

    def _known(self, expr: Expr) -> str:
        return f"ods.{expr.value}"

    def _field(self, expr: Expr) -> str:
        return f"op.{field_name(expr.value)}"

    def _local(self, expr: Expr) -> str:
        return local_name(expr.value)

    def _scope(self, expr: Expr) -> str:
        return "op"

    def _global(self, expr: Expr) -> str:
        return self.refer(expr.value)

    def _case(self, expr: Expr) -> str:
        enum, name = expr.value
        member = "(0)" if name is None else f".{case_name(name)}"
        return self.refer(enum) + member

    def _part(self, expr: Expr) -> str:
        return f"{self._at(expr.arguments[0], _ATOM)}.{field_name(expr.value)}"

    def _builtin(self, expr: Expr) -> str:
        if expr.value in _TAKES_GENERATOR and expr.arguments[0].form == "for":
            return call(f"ods.{expr.value}", self._generator(expr.arguments[0]))
        return call(f"ods.{expr.value}", *self._arguments(expr))

    def _call(self, expr: Expr) -> str:
        return call(self.refer(expr.value), *self._arguments(expr))

    def _build(self, expr: Expr) -> str:
        return call("ods.build", self.refer(expr.value.ref), *self._arguments(expr))

    def _match(self, expr: Expr) -> str:
        return call("ods.Match", self.refer(expr.value.ref), *self._arguments(expr))

    def _bind(self, expr: Expr) -> str:
        return string("_" if expr.value == "_" else field_name(expr.value))

    def _index(self, expr: Expr) -> str:
        owner, index = expr.arguments
        return f"{self._at(owner, _ATOM)}[{self.code(index)}]"

    def _let(self, expr: Expr) -> str:
        value, body = map(self.code, expr.arguments)
        return call("ods.let", value, f"lambda {local_name(expr.value)}: {body}")

    def _generator(self, expr: Expr) -> str:
        items, item, *conditions = expr.arguments
        tests = "".join(f" if {self._at(test, 1)}" for test in conditions)
        name = local_name(expr.value)
        return f"{self.code(item)} for {name} in {self._items(items)}{tests}"

    def _items(self, expr: Expr) -> str:
        return self._at(expr, 1)

    def _for(self, expr: Expr) -> str:
        return f"tuple({self._generator(expr)})"

    def _where(self, expr: Expr) -> str:
        among, test, text = map(self.code, expr.arguments)
        return call(
            "ods.where", among, f"lambda {local_name(expr.value)}: {test}", text
        )

    def _list(self, expr: Expr) -> str:
        return row(map(self.code, expr.arguments))

    def _spread(self, expr: Expr) -> str:
        return f"*{self._at(expr.arguments[0], _ATOM)}"

    def _map(self, expr: Expr) -> str:
        pairs = {string(key): self.code(value) for key, value in expr.named.items()}
        return mapping(pairs) or "{}"

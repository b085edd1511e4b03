"""Expressions, with every name resolved and every sort known."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from attrs import evolve, field, frozen

from odsgen.generator.model import sorts
from odsgen.generator.model.sorts import Sort
from odsgen.generator.runtime.support.diagnostics import Span


@frozen
class Expr:
    """One node. Its form says what `value` and `arguments` are:

    | form | value | arguments |
    |---|---|---|
    | constant | a number, a bool, a string or None | |
    | literal | a type or an attribute, in MLIR's spelling | |
    | known | the name of a constant of the runtime | |
    | field | the name of a part of the op, or of what a pattern bound | |
    | local | the name of a parameter, or of what `let` or `for` bound | |
    | scope | | none: it stands for the op at hand |
    | global | the `Ref` of a class | |
    | case | an enum's `Ref`, and the name of a case | |
    | part | the name of a parameter of a type or an attribute, or `type` | its owner |
    | builtin | the name of a function of the runtime | its arguments |
    | call | the `Ref` of a `def`, `alias`, `extern`, type or attribute | its arguments |
    | build | an `Op` | its parts, each with a keyword |
    | operator | its spelling | one or two |
    | index | | the list, and the index |
    | if | | the condition, and both branches |
    | let | the name | its value, and the body |
    | for | the name | the list, the item, and perhaps a condition |
    | where | the name | a set, a condition on its members, and the text of the whole |
    | list | | the items |
    | spread | | a list whose items join the list around it |
    | map | | the values, each with a keyword |
    | match | an `Op` | a pattern for each part that it names, with a keyword |
    | bind | the name that a pattern binds, or `_` | |
    """

    form: str
    sort: Sort
    value: Any = None
    arguments: tuple[Expr, ...] = ()
    keywords: tuple[str, ...] = ()
    """The names of the last arguments."""
    span: Span | None = field(default=None, eq=False)

    def at(self, span: Span) -> Expr:
        """The same, remembering how it was written."""
        return evolve(self, span=span)

    def walk(self) -> Iterator[Expr]:
        pending = [self]
        while pending:
            yield (expr := pending.pop())
            pending += expr.arguments

    @property
    def fields(self) -> set[str]:
        return {expr.value for expr in self.walk() if expr.form == "field"}

    @property
    def named(self) -> dict[str, Expr]:
        first = len(self.arguments) - len(self.keywords)
        return dict(zip(self.keywords, self.arguments[first:], strict=True))


_SORTS = {bool: sorts.BOOL, int: sorts.INT, float: sorts.FLOAT, str: sorts.STRING}


def constant(value: bool | float | str | None) -> Expr:
    return Expr("constant", _SORTS.get(type(value), sorts.ANY), value)


def builtin(name: str, sort: Sort, *arguments: Expr) -> Expr:
    return Expr("builtin", sort, name, arguments)


def operator(spelling: str, sort: Sort, *arguments: Expr) -> Expr:
    return Expr("operator", sort, spelling, arguments)


SCOPE = Expr("scope", sorts.ANY)
OPERATION = builtin("operation", sorts.OP, SCOPE)
# Stands for what had a mistake, so that the rest of its definition is still checked.
UNKNOWN = constant(None)

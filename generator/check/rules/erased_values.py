"""Finds where what replaces an op would use a value that goes away with it."""

from __future__ import annotations

from collections.abc import Collection, Mapping

from odsgen.generator.model import expressions as ex
from odsgen.generator.model import sorts
from odsgen.generator.model.expressions import Expr

_OF_A_LIST = ("as_list", "take", "drop", "backwards", "repeat")


def own_value_in(
    expr: Expr, results: Collection[str], bound: Mapping[str, str | None] = {}
) -> str | None:
    """How it is written. Only operands of new ops, and results, count: not their types."""
    parts: tuple[Expr, ...] = ()
    match expr:
        case ex.Field(name) if name in results:
            return name
        case ex.Local(name):
            return bound.get(name)
        case ex.Let(name, source, body) | ex.For(name, source, body):
            inner = {**bound, name: own_value_in(source, results, bound)}
            return own_value_in(body, results, inner)
        case ex.Do(parameters, _, body):
            inner = {**bound, **dict.fromkeys(p.name for p in parameters)}
            return own_value_in(body, results, inner)
        case ex.Builtin("inline" | "one_value" | "values_of", arguments):
            parts = arguments
        case ex.OPERATION:
            return "self"
        case ex.Builtin("results", (ex.OPERATION,)):
            return "results"
        case ex.Member(ex.OPERATION, name) if name in results:
            return f"self.{name}"
        case ex.Builtin("arguments" | "yielded", (ex.Field(name, sort=sorts.REGION),)):
            return f"{name}.{expr.name}"
        case ex.Builtin(name, arguments) if name in _OF_A_LIST:
            parts = arguments[:1]
        case ex.Index(owner):
            parts = (owner,)
        case ex.If(_, then, otherwise):
            parts = then, otherwise
        case ex.Build() | ex.List() | ex.Spread() | ex.Binary("+"):
            parts = expr.children
    return next(filter(None, (own_value_in(p, results, bound) for p in parts)), None)

"""Finds where what replaces an op would use a value that goes away with it."""

from __future__ import annotations

from collections.abc import Collection, Mapping

from odsgen.generator.model.expressions import OPERATION, Expr

_OF_A_LIST = ("as_list", "take", "drop", "backwards", "repeat")


def own_value_in(
    expr: Expr, results: Collection[str], bound: Mapping[str, str | None] = {}
) -> str | None:
    """How it is written. Only operands of new ops, and results, count: not their types."""
    form, value, parts = expr.form, expr.value, expr.arguments
    if form == "field":
        return value if value in results else None
    if form == "local":
        return bound.get(value)
    if form in ("let", "for"):
        inner = {**bound, value: own_value_in(parts[0], results, bound)}
        return own_value_in(parts[1], results, inner)
    if form == "builtin" and value not in _OF_A_LIST:
        return _of_the_op(expr, results)
    if form == "if":
        parts = parts[1:]
    elif form in ("builtin", "index"):
        parts = parts[:1]
    elif form not in ("build", "list", "spread") and (form, value) != ("operator", "+"):
        return None
    return next(filter(None, (own_value_in(p, results, bound) for p in parts)), None)


def _of_the_op(expr: Expr, results: Collection[str]) -> str | None:
    if expr == OPERATION:
        return "self"
    owner = expr.arguments[0] if expr.arguments else expr
    if expr.value == "results" and owner == OPERATION:
        return "results"
    if expr.value == "member" and owner == OPERATION:
        name = expr.arguments[1].value
        return f"self.{name}" if name in results else None
    if expr.value in ("arguments", "yielded") and owner.sort.name == "region":
        return f"{owner.value}.{expr.value}" if owner.form == "field" else None
    return None

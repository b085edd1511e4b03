"""Tries a rule on each overload of its root, to find one that fires on none."""

from __future__ import annotations

from collections.abc import Iterator
from operator import ne
from typing import Any

from odsgen.generator.check.checker import Checker
from odsgen.generator.model import expressions as ex
from odsgen.generator.model import patterns as pat
from odsgen.generator.model.definitions import Op, Rule, Slot
from odsgen.generator.model.expressions import Expr
from odsgen.generator.runtime.expressions.scope import Typed
from odsgen.generator.runtime.support.diagnostics import Error, error

_MOST_ROWS = 256


def require_an_overload(checker: Checker, pattern: pat.Match, rule: Rule) -> None:
    op = pattern.op
    operands = {slot.name: slot for slot in op.operands if not slot.arity}
    names = {slot.name: slot for slot in op.results if not slot.arity}
    for name, part in pattern.parts.items():
        part = part.pattern if isinstance(part, pat.Typed) else part
        if name in operands and isinstance(part, pat.Bind):
            names[part.name] = operands[name]
    kept = rule.replacement.name if isinstance(rule.replacement, ex.Field) else ""
    result = op.results[0] if len(op.results) == 1 and rule.stage != "convert" else None
    if kept in names and result and _differ(op, names[kept], result):
        message = f"`{kept}` never has the type of the result"
        raise error(f"this can never fire: {message}", rule.span)
    if rule.guard and not any(_may_hold(checker, op, rule.guard, names)):
        message = f"its condition is false for every overload of {op.name}"
        raise error(f"this can never fire: {message}", rule.guard.span)


def _differ(op: Op, one: Slot, other: Slot) -> bool:
    if op.table and {one.name, other.name} <= set(op.table.columns):
        return all(map(ne, op.table.column(one.name), op.table.column(other.name)))
    return any(
        isinstance(derived.type, ex.Builtin)
        and derived.type.name in ("widen", "narrow")
        and derived.type.arguments == (plain.type,)
        for derived, plain in ((one, other), (other, one))
    )


def _may_hold(
    checker: Checker, op: Op, guard: Expr, names: dict[str, Slot]
) -> Iterator[bool]:
    """For each overload. A guard that needs more than types may always hold."""
    table = op.table
    uses = sum(isinstance(e, ex.Field) and e.name in names for e in guard.walk())
    types = sum(
        isinstance(e, ex.Part) and isinstance(e.owner, ex.Field) and e.name == "type"
        for e in guard.walk()
    )
    is_exact = not op.has("Unrollable") and not op.has("Dual") and uses == types
    if not table or not is_exact or len(table.rows) > _MOST_ROWS:
        yield True
        return
    generics = {generic.name for generic in op.generics if generic.is_finite}
    columns = {name: name for name in generics}
    columns |= {k: slot.name for k, slot in names.items() if slot.name in table.columns}
    # The width of `index` is the target's.
    has_index = "index" in str(table.rows)
    if has_index or not guard.fields <= columns.keys() or checker.inputs(guard):
        yield True
        return
    for row in table.rows:
        fields: dict[str, Any] = {}
        for name, column in columns.items():
            cell = row[table.columns.index(column)]
            cell = checker.evaluator.literal(cell) if isinstance(cell, str) else cell
            fields[name] = Typed(cell) if name in names else cell
        try:
            yield bool(checker.evaluator.value(guard, None, fields))
        except Error:
            yield False

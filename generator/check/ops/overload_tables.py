"""Expands an op's finite generics into its overload table."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain, compress
from typing import Any, NamedTuple

from odsgen.generator.check.checker import Checker
from odsgen.generator.model.definitions import Slot, Table
from odsgen.generator.model.expressions import Expr, InterfaceRef
from odsgen.generator.runtime.expressions.functions import Choices
from odsgen.generator.runtime.support.diagnostics import Span, error
from odsgen.generator.runtime.support.limits import MAX_OVERLOADS
from odsgen.generator.runtime.types.type_sets import TypeSet

Row = dict[str, Any]


class Rows(NamedTuple):
    """Choices of the finite generics so far. Equal keys mean equal rows."""

    key: tuple[Any, ...] = ()
    names: tuple[str, ...] = ()
    rows: Sequence[Row] = ({},)

    def decide(self, checker: Checker, expr: Expr) -> bool:
        """Whether a row is all that the expression needs."""
        if not expr.fields <= set(self.names) or checker.inputs(expr):
            return False
        # Another file may yet give a type the interface.
        return not any(type(part) is InterfaceRef for part in checker.reached(expr))


def _step(checker: Checker, rows: Rows, *what: str | Expr) -> tuple[Any, ...]:
    # Thousands of ops share a few signatures, so each step is taken once.
    code = checker.evaluator.python.code
    return rows.key + tuple(p if isinstance(p, str) else code(p) for p in what)


def extend(
    checker: Checker, rows: Rows, name: str, bound: Expr, span: Span
) -> Rows | None:
    """With a column for one more generic. None where its set is open."""
    if not rows.decide(checker, bound):
        return None
    key = _step(checker, rows, name, bound)
    found = checker.once(key, lambda: _extended(checker, rows, name, bound, span))
    return Rows(key, (*rows.names, name), found) if found else None


def _extended(
    checker: Checker, rows: Rows, name: str, bound: Expr, span: Span
) -> list[Row] | None:
    found: list[Row] = []
    values = checker.evaluator.values(bound, span, rows.rows)
    for row, value in zip(rows.rows, values, strict=True):
        members = value.members if isinstance(value, TypeSet) else [value]
        if members is None:
            return None
        for member in value if isinstance(value, Choices) else members:
            found.append({**row, name: member})
            if len(found) > MAX_OVERLOADS:
                raise error(f"an op may have {MAX_OVERLOADS} overloads, no more", span)
    if not found:
        raise error(f"this set is empty, so no type can be `{name}`", span)
    return found


def keep(checker: Checker, rows: Rows, condition: Expr, span: Span) -> Rows:
    key = _step(checker, rows, "if", condition)
    values = checker.evaluator.values
    holds = checker.once(key, lambda: values(condition, span, rows.rows))
    if not any(holds):
        outcome = "holds for no overload" if rows.names else "never holds"
        raise error(f"this {outcome}, so the op can never be used", span)
    return Rows(key, rows.names, list(compress(rows.rows, holds)))


def tabulate(checker: Checker, rows: Rows, slots: Sequence[Slot]) -> Table | None:
    """With a column for each slot whose one type follows from the finite generics."""
    decided = [slot for slot in slots if rows.decide(checker, slot.type)]
    key = _step(checker, rows, "of", *chain(*((s.name, s.type) for s in decided)))
    return checker.once(key, lambda: _table(checker, rows, decided))


def _table(checker: Checker, rows: Rows, slots: Sequence[Slot]) -> Table | None:
    evaluator = checker.evaluator
    columns = {name: [row[name] for row in rows.rows] for name in rows.names}
    for slot in slots:
        varies = bool(slot.type.fields)
        choices = rows.rows if varies else [{}]
        cells = evaluator.values(slot.type, slot.type_span, choices)
        for cell in {id(cell): cell for cell in cells}.values():
            members = cell.members if isinstance(cell, TypeSet) else [cell]
            if members == ():
                raise error("this set is empty", slot.type_span)
        if varies and not any(isinstance(cell, TypeSet | tuple) for cell in cells):
            columns[slot.name] = cells
    if not rows.names:
        return None
    # To hash a type is slow, and a table has the same few over and over.
    distinct = {id(cell): cell for cells in columns.values() for cell in cells}
    texts = {
        k: c if isinstance(c, int) else evaluator.spell(c) for k, c in distinct.items()
    }
    spelled = [[texts[id(cell)] for cell in cells] for cells in columns.values()]
    return Table(tuple(columns), tuple(zip(*spelled, strict=True)))

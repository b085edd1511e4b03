"""What an expression comes to use, through the `def`s that it calls."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal

from odsgen.generator.check.checker import Checker
from odsgen.generator.model import expressions as ex
from odsgen.generator.model.definitions import Op
from odsgen.generator.model.expressions import Expr

Input = Literal["target", "extern", "op", "build"]

# Most expressions are one of these, and need no walk.
_PLAIN = (ex.Literal, ex.Constant, ex.Known, ex.Field)


def reached(checker: Checker, expr: Expr) -> Iterator[Expr]:
    pending, seen = [expr], set()
    while pending:
        for found in pending.pop().walk():
            yield found
            if isinstance(found, ex.Call) and found.ref not in seen:
                seen.add(found.ref)
                if checker.declared[found.ref].keyword == "def":
                    pending.append(checker.definition(found.ref).body)


def inputs(checker: Checker, expr: Expr) -> frozenset[Input]:
    """What it needs besides its fields."""
    if isinstance(expr, _PLAIN):
        return frozenset()
    # All uses of an alias are one object. It is kept, so that its id stays its own.
    if (key := ("inputs", id(expr))) not in checker.memo:
        checker.memo[key] = expr, frozenset(_inputs(checker, expr))
    found: frozenset[Input] = checker.memo[key][1]
    return found


def _inputs(checker: Checker, expr: Expr) -> Iterator[Input]:
    for part in reached(checker, expr):
        match part:
            case ex.TargetValue() | ex.Builtin("is_met" | "lowered"):
                yield "target"
            case ex.Call(ref) if checker.declared[ref].keyword == "extern":
                yield "extern"
            case ex.OpScope():
                yield "op"
            case ex.Build():
                yield "build"


def is_closed(checker: Checker, expr: Expr) -> bool:
    """Whether it can be evaluated as it stands."""
    if isinstance(expr, _PLAIN):
        return not isinstance(expr, ex.Field)
    return not expr.fields and not inputs(checker, expr)


def built_ops(checker: Checker, expr: Expr) -> list[Op]:
    parts = reached(checker, expr)
    return [checker.built[part.ref] for part in parts if isinstance(part, ex.Build)]

"""What an expression comes to use, through the `def`s that it calls."""

from __future__ import annotations

from collections.abc import Iterator

from odsgen.generator.check.checker import Checker
from odsgen.generator.model.definitions import Op
from odsgen.generator.model.expressions import Expr

_OF_THE_TARGET = ("target_value", "is_met", "lowered")


def reached(checker: Checker, expr: Expr) -> Iterator[Expr]:
    pending, seen = [expr], set()
    while pending:
        for found in pending.pop().walk():
            yield found
            if found.form == "call" and found.value not in seen:
                seen.add(found.value)
                if checker.declared[found.value].keyword == "def":
                    pending.append(checker.definition(found.value).body)


def inputs(checker: Checker, expr: Expr) -> set[str]:
    """Some of `target`, `extern`, `op` and `build`. Without any, its fields decide it."""
    found = set()
    for part in reached(checker, expr):
        if part.form == "builtin" and part.value in _OF_THE_TARGET:
            found.add("target")
        elif part.form == "call" and checker.declared[part.value].keyword == "extern":
            found.add("extern")
        elif part.form in ("scope", "build"):
            found.add("op" if part.form == "scope" else "build")
    return found


def is_closed(checker: Checker, expr: Expr) -> bool:
    """Whether it can be evaluated as it stands."""
    if expr.form in ("literal", "constant", "known"):
        return True
    return not expr.fields and not inputs(checker, expr)


def built_ops(checker: Checker, expr: Expr) -> list[Op]:
    return [part.value for part in reached(checker, expr) if part.form == "build"]

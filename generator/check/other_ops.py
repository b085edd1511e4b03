"""What an op's `verify` asks of another op. A part that is not there would let it pass."""

from __future__ import annotations

from odsgen.generator.check.checker import Checker
from odsgen.generator.check.signatures import part_names
from odsgen.generator.model.definitions import Op
from odsgen.generator.model.expressions import OPERATION, Expr
from odsgen.generator.runtime.diagnostics import did_you_mean


def require_parts(checker: Checker, op: Op) -> None:
    """Not with the op's head, for the other op's head may need this one's."""
    for check in (*op.checks, *op.target_checks):
        for expr in check.condition.walk():
            if (expr.form, expr.value) == ("builtin", "member") and expr.span:
                owner, name = expr.arguments
                titles = _candidates(op, owner)
                others = list(filter(None, map(checker.sources.op, titles)))
                if not others or len(others) < len(titles):
                    continue
                parts = set().union(*(part_names(checker.head(o)) for o in others))
                if name.value not in parts:
                    hint = did_you_mean(name.value, parts)
                    message = f"{' or '.join(titles)} has no `{name.value}`{hint}"
                    checker.report(message, expr.span)


def _candidates(op: Op, owner: Expr) -> list[str]:
    """The names of the ops that it can be; none where it can be any."""
    if (owner.form, owner.value) == ("builtin", "lookup"):
        return [name.value for name in owner.arguments[2:]]
    if (owner.value, owner.arguments) == ("parent", (OPERATION,)):
        return [name for trait in op.traits for name in trait.arguments]
    return []

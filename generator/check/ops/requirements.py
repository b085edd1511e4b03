"""`requires`: the features that an op asks of a target."""

from __future__ import annotations

from odsgen.generator.check.checker import Checker
from odsgen.generator.check.expressions.source_text import written
from odsgen.generator.check.names.resolution import Env
from odsgen.generator.check.ops.clauses import Body
from odsgen.generator.check.ops.overload_tables import Rows
from odsgen.generator.model import expressions as ex
from odsgen.generator.model import sorts
from odsgen.generator.model.expressions import Expr, builtin
from odsgen.generator.runtime.ops.requirements import Needs, all_of, any_of, as_needs
from odsgen.generator.runtime.support.diagnostics import Span, error


def check_requires(env: Env, body: Body, rows: Rows) -> tuple[Expr | None, str, Needs]:
    """All the op's clauses as one, their text, and the least that some overload needs."""
    parts, texts, needs = [], [], as_needs(True)
    for clause, file in body["requires"]:
        with env.checker:
            value = clause.values[0]
            inner = env._replace(file=file, prefers_features=True)
            parts.append(inner.check(value, sorts.NEEDS, "what an op requires"))
            texts.append(written(value.span))
            found = builtin("all_of", sorts.NEEDS, *parts) if parts[1:] else parts[0]
            needs = _least(env.checker, found, value.span, rows)
    if not parts:
        return None, "", needs
    if len(texts) > 1:
        texts = [f"({text})" if " or " in text else text for text in texts]
    return found, " and ".join(texts), needs


def _least(checker: Checker, found: Expr, span: Span, rows: Rows) -> Needs:
    if isinstance(found, ex.Constant):
        return _at_best(found)
    if "target" in checker.inputs(found):
        message = (
            "`requires` joins features with `and` and `or`, and puts `not` before a"
            " single one; use `verify` for this"
        )
        raise error(message, span)
    if not rows.decide(checker, found):
        return _at_best(found)
    key = "requires", rows.key, checker.evaluator.python.code(found)
    return checker.once(key, lambda: _of_some_row(checker, found, span, rows))


def _of_some_row(checker: Checker, found: Expr, span: Span, rows: Rows) -> Needs:
    values = checker.evaluator.values(found, span, rows.rows)
    each = dict.fromkeys(map(as_needs, values))
    for needs in each:
        possible = [c for c in needs if len({f.partition(".")[0] for f in c}) < 2]
        if needs and not possible:
            message = f"no target has {' and '.join(needs[0])}; did you mean `or`?"
            raise error(message, span)
    return any_of(*each)


def _at_best(found: Expr) -> Needs:
    """As if every test that the types do not decide came out well."""
    match found:
        case ex.Constant(str() | bool() as value):
            return as_needs(value)
        case ex.If(_, then, otherwise):
            return any_of(_at_best(then), _at_best(otherwise))
        case ex.Builtin("all_of", parts):
            return all_of(*map(_at_best, parts))
        case ex.Builtin("any_of", parts):
            return any_of(*map(_at_best, parts))
    return as_needs(True)

"""What rules and other ops need to know of an op: its signature, traits and checks."""

from __future__ import annotations

from odsgen.generator.check.checker import Checker
from odsgen.generator.check.names.resolution import Env
from odsgen.generator.check.ops import overload_tables
from odsgen.generator.check.ops.clauses import (
    Body,
    blames_its_user,
    check_verify,
    clauses_of,
)
from odsgen.generator.check.ops.generics import Bound
from odsgen.generator.check.ops.inference import determined
from odsgen.generator.check.ops.python_names import builder_of
from odsgen.generator.check.ops.requirements import check_requires
from odsgen.generator.check.ops.signatures import Signature
from odsgen.generator.check.ops.traits import EFFECTS, check_op_traits
from odsgen.generator.check.sources import Declared
from odsgen.generator.check.types.attributes import (
    UNKNOWN_KIND,
    verify_attr,
)
from odsgen.generator.check.types.parametrics import require_dialect
from odsgen.generator.model.definitions import Check, Effect, Op
from odsgen.generator.runtime.support.diagnostics import error, plural
from odsgen.generator.syntax import tree


@blames_its_user
def check_head(checker: Checker, declared: Declared) -> Op:
    """Also of a family that no op uses. Leaves the op's clauses in the checker's memo."""
    before = checker.failures
    is_op = declared.keyword == "op"
    if is_op:
        require_dialect(checker, declared)
    family, bounds = _family(checker, declared)
    clauses = clauses_of(checker, family)
    if family is not declared:
        clauses += clauses_of(checker, declared)
    body = checker.memo[declared] = Body(checker, clauses)
    outer = Env(checker, family.file, op=declared)
    signature = Signature(outer, family.item, bounds, body)
    # Without its types, what follows from them cannot be judged.
    checker.failures += any(bound.is_open and not bound.declared for bound in bounds)
    env = signature.env
    checks, target_checks, rows = _checks(signature, body, checker.failures == before)
    table = None
    if checker.failures == before:
        with checker:
            slots = (*signature.operands, *signature.results)
            table = overload_tables.tabulate(checker, rows, slots)
    for attr, (param, _) in zip(signature.attributes, signature.params, strict=True):
        if (attr.default or attr.allowed) and attr.kind is not UNKNOWN_KIND:
            with checker:
                verify_attr(env, attr, param, rows.rows)
    op = Op(
        declared.full_name,
        checker.ref(declared),
        builder_of(declared),
        declared.item.doc or family.item.doc,
        declared.item.name.span,
        signature.generics,
        table,
        signature.operands,
        signature.attributes,
        signature.results,
        signature.regions,
        signature.successors,
        tuple(body.traits),
        _effects(signature, body),
        checks,
        target_checks,
        *check_requires(env, body, rows),
    )
    if checker.failures == before:
        _require_binders(checker, op)
    check_op_traits(checker, op, body, checker.failures == before)
    return op


def _family(checker: Checker, declared: Declared) -> tuple[Declared, list[Bound]]:
    """The item that has the signature, and its generics."""
    value = declared.item.value
    family = declared
    given = value.indices if isinstance(value, tree.Index) else ()
    if value is not None:
        name = value.owner if isinstance(value, tree.Index) else value
        family = Env(checker, declared.file).need(name, "family")
        checker.memo["used", family] = True
    generics = family.item.generics
    is_alone = declared.keyword == "family"
    bounds = [Bound(g.name, g.bound, is_open=is_alone) for g in generics]
    if value is not None:
        are_rest_bounded = all(bound.declared for bound in bounds[len(given) :])
        if len(given) > len(bounds) or not are_rest_bounded:
            count = plural(len(bounds), "set")
            message = f"`{family.name}` takes {count} of types in `[...]`"
            raise error(message, value.span)
        for at, expr in enumerate(given):
            bounds[at] = bounds[at]._replace(given=(expr, declared.file))
    return family, bounds


def _checks(
    signature: Signature, body: Body, is_sound: bool
) -> tuple[tuple[Check, ...], tuple[Check, ...], overload_tables.Rows]:
    """Those for the verifier, those that need a target, and the rows that the rest keep."""
    checker, rows = signature.env.checker, signature.rows
    checks, target_checks = list(signature.checks), []
    for written in body["verify"]:
        with checker:
            check = check_verify(signature.env, written)
            if is_sound and rows.decide(checker, check.condition):
                span = written.clause.values[0].span
                rows = overload_tables.keep(checker, rows, check.condition, span)
            elif "target" in checker.inputs(check.condition):
                target_checks.append(check)
            else:
                checks.append(check)
    return tuple(checks), tuple(target_checks), rows


def _require_binders(checker: Checker, op: Op) -> None:
    bound = {slot.generic for slot in op.slots}
    bound.update(attr.generic for attr in op.attributes)
    loose = [generic for generic in op.generics if generic.name not in bound]
    if loose and op.table:
        given = bound.union(slot.name for slot in op.slots)
        bound.update(determined(op.table, frozenset(filter(None, given))))
    for generic in loose:
        if generic.name not in bound:
            message = (
                f"nothing says which type `{generic.name}` is;"
                " make it the type of an operand or a result"
            )
            checker.report(message, generic.span)


def _effects(signature: Signature, body: Body) -> tuple[Effect, ...]:
    env, found = signature.env, []
    names = [slot.name for slot in (*signature.operands, *signature.results)]
    for verb in EFFECTS:
        for clause, file in body[verb]:
            with env.checker:
                guard = env.at(file).guard(clause.guard)
                if guard and "target" in env.checker.inputs(guard):
                    raise error("an effect cannot depend on the target", guard.span)
                for value in clause.values:
                    name = value.span.text
                    if name not in names and name != "memory":
                        hint = env.checker.hint(name, [*names, "memory"])
                        what = "is no operand or result, nor `memory`"
                        raise error(f"`{name}` {what}{hint}", value.span)
                    found.append(Effect(verb, name if name in names else None, guard))
    return tuple(found)

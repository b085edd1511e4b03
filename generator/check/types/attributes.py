"""An attribute of an op, or a parameter: its kind, its range and its default."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence

from attrs import evolve
from xdsl.dialects.builtin import IntegerType
from xdsl.utils.exceptions import VerifyException

from odsgen.generator.check.expressions.evaluation import scope_of
from odsgen.generator.check.names.resolution import Env
from odsgen.generator.check.types.kinds import check_kind, require_item
from odsgen.generator.model import expressions as ex
from odsgen.generator.model import sorts
from odsgen.generator.model.definitions import Attr, Kind
from odsgen.generator.model.expressions import Expr, builtin
from odsgen.generator.model.sorts import Sort
from odsgen.generator.runtime.expressions.functions import Choices
from odsgen.generator.runtime.support.diagnostics import error
from odsgen.generator.runtime.support.environment import UNDEFINED, Unknown
from odsgen.generator.syntax import tree

UNKNOWN_KIND = Kind("ATTRIBUTE", sorts.ANY, "")


def declare_attr(env: Env, param: tree.Param) -> Attr:
    """All but its range and its default, which may name its neighbours."""
    kind = UNKNOWN_KIND
    with env.checker:
        kind = check_kind(env, param.kind)
        if param.arity == "...":
            require_item(env, kind, param.kind)
    if param.arity == "...":
        kind = Kind("several", sorts.list_of(kind.sort), f"{kind.text}...", item=kind)
    generic = kind.text if kind.form == "TYPED" and kind.text in env.names else None
    (name, span), is_optional = param.name, param.arity == "?"
    return Attr(name, kind, span, param.doc, is_optional, generic=generic)


def finish_attr(env: Env, attr: Attr, param: tree.Param) -> Attr:
    if written := param.range:
        with env.checker:
            allowed = _range(env, written, attr.kind.sort.element)
            attr = evolve(attr, allowed=allowed.at(written.span))
    if written := param.default:
        with env.checker:
            attr = evolve(attr, default=_default(env, attr, written).at(written.span))
    return attr


def _range(env: Env, expr: tree.Expr, sort: Sort) -> Expr:
    found = env.infer(expr, sort)
    item = found.sort.element
    if not sorts.fits(sort, sorts.CHOICES):
        raise error(f"{sort} has no range; use `verify`", expr.span)
    is_list = isinstance(found, ex.List)
    for each in [part.sort for part in found.children] if is_list else [item]:
        if each.name != "choices" and not sorts.fits(each, sort):
            raise error(f"each choice must be {sort}, not {each}", expr.span)
    if "target" in env.checker.inputs(found):
        raise error("a range cannot depend on the target; use `verify`", expr.span)
    if found.sort.name in ("choices", "list"):
        return found
    return builtin("either", Sort("choices", item), found)


def _default(env: Env, attr: Attr, expr: tree.Expr) -> Expr:
    if attr.kind.form == "UNIT" or attr.generic:
        raise error(f"`{attr.kind.text}` cannot have a default", expr.span)
    fixed = env._replace(names={}) if attr.kind.form == "enum" else env
    what = f"the default of `{attr.name}`"
    return fixed.constant(
        expr, attr.kind.given_as, "a default must be a constant", what
    )


def verify_attr(
    env: Env, attr: Attr, param: tree.Param, rows: Sequence[Mapping[str, object]]
) -> None:
    """That the default is a value of the kind, and that each overload has a range."""
    evaluator = env.checker.evaluator
    place = (param.default or param.range or param.name).span
    try:
        made = evaluator.attribute(attr)
        if made.default is not None and not made.kind.holds(made.default):
            raise ValueError
        if attr.default and attr.kind.sort == sorts.FLOAT:
            stored, written = made.read(None), evaluator.value(attr.default, place)
            if math.isinf(stored) != math.isinf(written):
                raise OverflowError
    except Unknown:
        return
    except (VerifyException, *UNDEFINED):
        raise error(f"the default is not a value of {attr.kind.text}", place) from None
    if not attr.allowed or not param.range or env.checker.inputs(attr.allowed):
        return
    fields = attr.allowed.fields
    if not fields <= set(rows[0]):
        return
    rows = rows if fields else [{}]
    ranges = evaluator.values(attr.allowed, param.range.span, rows)
    for row, allowed in zip(rows, ranges, strict=True):
        if not allowed or not _can_hold(made.kind, allowed):
            given = "".join(f" for {name} = {row[name]}" for name in sorted(fields))
            fault = f"has no value of {attr.kind.text}" if allowed else "is empty"
            raise error(f"this range {fault}{given}", param.range.span)
        try:
            made.check_range("", None, scope_of(row))
        except VerifyException as fault:
            message = f"the default is out of range: it{fault}"
            raise error(message, place) from None


def _can_hold(kind: object, allowed: object) -> bool:
    stored = getattr(kind, "type", None)
    if not isinstance(stored, IntegerType) or not isinstance(allowed, Choices):
        return True
    least, beyond = stored.value_range()
    return any(low < beyond and high >= least for low, high in allowed.ranges)

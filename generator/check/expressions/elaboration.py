"""Resolves the names in an expression, and finds its sort."""

from __future__ import annotations

from collections.abc import Callable
from itertools import chain
from typing import Any

from odsgen.generator.check.expressions import calls, members, operators, source_text
from odsgen.generator.check.expressions.arguments import as_values
from odsgen.generator.check.expressions.lambdas import check_do
from odsgen.generator.check.expressions.literals import check_literal
from odsgen.generator.check.names.resolution import Env, as_test
from odsgen.generator.check.sources import Declared, builtin_files
from odsgen.generator.check.targets import features
from odsgen.generator.check.types.kinds import subject_of
from odsgen.generator.model import expressions as ex
from odsgen.generator.model import sorts
from odsgen.generator.model.definitions import Enum
from odsgen.generator.model.expressions import OPERATION, Expr, builtin, constant
from odsgen.generator.model.sorts import Ref, Sort
from odsgen.generator.runtime.support.diagnostics import Span, error
from odsgen.generator.runtime.types.type_functions import scalar_named
from odsgen.generator.runtime.types.type_sets import OPEN_SETS
from odsgen.generator.syntax import tree

DEEPEST = 48

_KNOWN: dict[str, Expr] = {
    "true": constant(True),
    "false": constant(False),
    "dynamic": ex.Known("DYNAMIC", sort=sorts.INT),
    "infinity": ex.Known("INFINITY", sort=sorts.FLOAT),
    **{name: ex.Known(name, sort=sorts.SET) for name in OPEN_SETS},
}
_OF_THE_OP = {
    "self": OPERATION,
    "parent": builtin("parent", sorts.OP, OPERATION),
    "operands": builtin("operands", sorts.VALUES, OPERATION),
    "results": builtin("results", sorts.VALUES, OPERATION),
}
_COMMON_TYPES = ("i1", "i8", "i16", "i32", "i64", "f16", "f32", "f64", "bf16", "index")
KNOWN_NAMES = (*_KNOWN, *_OF_THE_OP, *_COMMON_TYPES, "target")


def check_expression(env: Env, expr: tree.Expr, hint: Sort) -> Expr:
    kind = type(expr)
    if kind not in _LEAVES:
        if env.depth > DEEPEST:
            raise error(f"an expression may nest {DEEPEST} deep, no more", expr.span)
        env = env._replace(depth=env.depth + 1)
    found = _CHECKS[kind](env, expr, hint)
    if kind in _NOTED and env.file.namespace.is_emitted:
        env.checker.noted.append((env, expr, found))
    return found


def _name(env: Env, name: tree.Name, hint: Sort) -> Expr:
    text = name.text
    local = env.names.get(text)
    # In `index: index`, the second is the type.
    wants_type = hint.name in ("type", "set")
    if local and not (wants_type and not sorts.fits(local.sort, sorts.SET)):
        return local
    if text in env.properties:
        return ex.TargetValue((text,), sort=sorts.ANY)
    if hint.name == "enum" and hint.about and (found := _case(env, hint.about, text)):
        return found
    if scalar_named(text):
        return ex.Literal(text, sort=sorts.TYPE)
    if (declared := env.find(text)) and declared.keyword == "alias":
        return _item(env, declared, name.span)
    if text in _KNOWN or local:
        return _KNOWN.get(text) or env.names[text]
    if env.has_op and text in _OF_THE_OP:
        return _OF_THE_OP[text]
    if text in features.architectures():
        return features.feature(env.checker, text, name.span)
    if declared := declared or env.find(text, "op"):
        return _item(env, declared, name.span)
    if declared := env.find(text, "type"):
        raise error(f"this type is written `!{declared.full_name}`", name.span)
    others = chain(env.names, env.properties, _KNOWN, _COMMON_TYPES)
    if hint.name == "enum" and hint.about:
        raise _no_case(env, hint.about, name)
    noun = "type" if wants_type else "name"
    raise env.unknown(noun, text, name.span, ["alias"], others)


def _item(env: Env, declared: Declared, span: Span) -> Expr:
    if declared.keyword == "interface" and subject_of(declared.item) == "type":
        interface = ex.InterfaceRef(env.checker.ref(declared), sort=sorts.ANY)
        return builtin("implementers", sorts.SET, interface)
    if declared.keyword != "alias":
        is_called = declared.keyword in ("op", "def", "extern")
        hint = f"; call it, as `{span.text}(...)`" if is_called else ""
        raise error(f"the {declared.keyword} `{span.text}` is no value{hint}", span)
    body: Expr = env.checker.head(declared, span).body
    if isinstance(body, ex.KindValue):
        raise error(f"`{span.text}` is a kind of attribute, and no value", span)
    return body


def _case_names(env: Env, ref: Ref) -> dict[str, None]:
    names = (case.name for case in env.checker.definition(ref).cases)
    return env.checker.once(("cases", ref), lambda: dict.fromkeys(names))


def _case(env: Env, ref: Ref, name: str) -> Expr | None:
    enum: Enum = env.checker.definition(ref)
    if name in _case_names(env, ref):
        return ex.EnumCase(ref, name, enum.members[name], sort=Sort("enum", about=ref))
    is_empty = enum.is_flags and name == "none"
    return ex.EnumCase(ref, None, sort=Sort("enum", about=ref)) if is_empty else None


def _no_case(env: Env, ref: Ref, name: tree.Name) -> Exception:
    names = _case_names(env, ref)
    hint = env.checker.hint(name.text, names) or source_text.it_has(names)
    return error(f"{ref.name} has no case `{name.text}`{hint}", name.span)


def _member(env: Env, expr: tree.Member, hint: Sort) -> Expr:
    text = tree.dotted(expr)
    if text and text.partition(".")[0] not in env.names:
        if found := _qualified(env, expr, text):
            return found
    return members.check_member(env, env.infer(expr.owner), expr.name)


def _qualified(env: Env, expr: tree.Member, text: str) -> Expr | None:
    """A dotted name that is not a member of some value."""
    head, *rest = _steps(expr)
    if head == "target" or head in env.properties:
        steps = rest if head == "target" else [head, *rest]
        return ex.TargetValue(tuple(steps), sort=sorts.ANY, span=expr.span)
    is_feature = head in features.architectures()
    if is_feature and env.prefers_features and not env.find(text):
        return features.feature(env.checker, text, expr.span)
    if declared := env.find(text):
        return _item(env, declared, expr.span)
    owner = env.find(tree.dotted(expr.owner) or "")
    if owner and owner.keyword in ("enum", "flags"):
        ref = env.checker.ref(owner)
        if not (case := _case(env, ref, expr.name.text)):
            raise _no_case(env, ref, expr.name)
        return case
    if owner or len(rest) > 1:
        return None
    if is_feature:
        return features.feature(env.checker, text, expr.span)
    if scalar_named(head) and members.is_type_member(expr.name.text):
        return None
    if declared := env.find(text, "op"):
        return _item(env, declared, expr.span)
    if env.prefers_features and not env.module(head):
        return features.feature(env.checker, text, expr.span)
    if env.module(head) or head in builtin_files():
        raise env.unknown("name", text, expr.span, ["alias", "enum", "flags"])
    return None


def _steps(expr: tree.Expr) -> list[str]:
    if isinstance(expr, tree.Member):
        return [*_steps(expr.owner), expr.name.text]
    return [tree.dotted(expr) or ""]


def item_sort(sort: Sort, span: Span) -> Sort:
    if sort.name not in ("list", "choices", "any"):
        raise error(f"this must be a list or a range, but it is {sort}", span)
    return sort.item or sorts.ANY


def _index(env: Env, expr: tree.Index, hint: Sort) -> Expr:
    owner = as_values(env.infer(expr.owner), sorts.VALUES)
    if len(expr.indices) != 1:
        raise error("a list takes one index", expr.span)
    if owner.sort.name not in ("list", "map", "any"):
        raise error(f"this must be a list, but it is {owner.sort}", expr.owner.span)
    wanted = sorts.INT if owner.sort.name == "list" else sorts.ANY
    index = env.check(expr.indices[0], wanted, "an index")
    return ex.Index(owner, index, sort=owner.sort.item or sorts.ANY)


def _conditional(env: Env, expr: tree.Conditional, hint: Sort) -> Expr:
    condition = env.check(expr.condition, sorts.BOOL, "a condition")
    then = env.infer(expr.then, hint)
    other = env.infer(expr.otherwise, then.sort if hint is sorts.ANY else hint)
    sort = sorts.common(then.sort, other.sort)
    if "needs" in (then.sort.name, other.sort.name) and sort == sorts.ANY:
        sort = sorts.NEEDS
    if sort is None and {then.sort.name, other.sort.name} & {"value", "op", "choices"}:
        sort = sorts.ANY
    if sort is None:
        message = f"one branch is {then.sort}, and the other {other.sort}"
        raise error(message, expr.span)
    return ex.If(condition, then, other, sort=sort)


def _let(env: Env, expr: tree.Let, hint: Sort) -> Expr:
    name, written = expr.name.text, expr.value
    if isinstance(written, tree.Do):
        value: Expr = check_do(env, written, expr.name)
    else:
        value = env.infer(written)
    body = env.local(expr.name, value.sort).infer(expr.body, hint)
    return ex.Let(name, value, body, sort=body.sort)


def _each(env: Env, expr: tree.Each, hint: Sort) -> Expr:
    name, items = expr.name.text, as_values(env.infer(expr.items), sorts.VALUES)
    if items.sort.name == "value":
        items = builtin("as_list", sorts.VALUES, items)
    inner = env.local(expr.name, item_sort(items.sort, expr.items.span))
    item = inner.infer(expr.value, hint.item or sorts.ANY)
    return ex.For(name, items, item, sort=sorts.list_of(item.sort))


def _list(env: Env, expr: tree.List, hint: Sort) -> Expr:
    items = tuple(env.infer(item, hint.item or sorts.ANY) for item in expr.items)
    sort = items[0].sort if items else sorts.ANY
    for item in items:
        sort = sorts.common(sort, item.sort) or sorts.ANY
    items = tuple(map(as_test, items)) if sort == sorts.ANY else items
    return ex.List(items, sort=sorts.list_of(sort))


def _map(env: Env, expr: tree.Map, hint: Sort) -> Expr:
    values: dict[str, Expr] = {}
    for key, value in expr.fields:
        if key.text in values:
            raise error(f"`{key.text}` is given twice", key.span)
        values[key.text] = env.infer(value)
    return ex.Map(values, sort=sorts.MAP)


_LEAVES = (tree.Name, tree.Number, tree.Text, tree.Mlir)
_NOTED = (tree.Member, tree.Index, tree.Call, tree.Binary, tree.Map)
_CHECKS: dict[type, Callable[[Env, Any, Sort], Expr]] = {
    tree.Name: _name,
    tree.Number: lambda env, number, hint: constant(number.value),
    tree.Text: lambda env, text, hint: constant(text.value),
    tree.Mlir: lambda env, literal, hint: check_literal(env, literal),
    tree.Member: _member,
    tree.Index: _index,
    tree.Call: calls.check_call,
    tree.Unary: operators.check_unary,
    tree.Binary: operators.check_binary,
    tree.Conditional: _conditional,
    tree.Let: _let,
    tree.Do: lambda env, do, hint: check_do(env, do),
    tree.Each: _each,
    tree.List: _list,
    tree.Map: _map,
}

"""`alias`, `def`, `extern`, `directive` and `interface`."""

from __future__ import annotations

import re
from collections.abc import Sequence

from attrs import evolve

from odsgen.generator.check.checker import Checker
from odsgen.generator.check.expressions import source_text
from odsgen.generator.check.expressions.arguments import as_values
from odsgen.generator.check.expressions.lambdas import require_values
from odsgen.generator.check.names.duplicates import Distinct
from odsgen.generator.check.names.resolution import Env, coerce
from odsgen.generator.check.sources import Declared
from odsgen.generator.check.types.kinds import check_kind, check_sort, names_kind
from odsgen.generator.model import expressions as ex
from odsgen.generator.model import sorts
from odsgen.generator.model.expressions import OPERATION, Expr, builtin
from odsgen.generator.model.library import Function, Parameter
from odsgen.generator.model.python import local_name
from odsgen.generator.model.sorts import Ref
from odsgen.generator.runtime.support.diagnostics import Span, error
from odsgen.generator.runtime.types.type_functions import scalar_named
from odsgen.generator.syntax import tree

LARGEST_ALIAS = 20_000
DEEPEST_ALIAS = 64
_PYTHON_PATH = re.compile(r"[^\W\d][\w.]*:[^\W\d][\w.]*")


def check_alias(checker: Checker, declared: Declared) -> Function:
    item = declared.item
    assert item.value is not None
    if scalar_named(declared.name):
        raise error(f"`{declared.name}` is a type already", item.name.span)
    env = Env(checker, declared.file)
    if names_kind(env, item.value):
        body: Expr = ex.KindValue(check_kind(env, item.value), sort=sorts.ANY)
    else:
        body = env.infer(item.value)
    if any(count == LARGEST_ALIAS for count, _ in enumerate(body.walk())):
        message = f"an alias may expand to {LARGEST_ALIAS} terms, no more"
        raise error(message, item.name.span)
    if _depth(body) > DEEPEST_ALIAS:
        message = f"an alias may nest {DEEPEST_ALIAS} deep with those in it, no more"
        raise error(message, item.name.span)
    if body.sort.name != "needs" and checker.is_closed(body):
        checker.evaluator.value(body, item.value.span)
    ref, span = checker.ref(declared), item.name.span
    found = Function("alias", declared.name, ref, item.doc, span, (), body.sort, body)
    return evolve(found, text=source_text.written(item.value.span))


def _depth(expr: Expr) -> int:
    """The terms of `a + b + c` are all one level down."""
    match expr:
        case ex.Binary(operator, ex.Binary(inner) as left, right) if inner == operator:
            return max(_depth(left), _depth(right) + 1)
    return max((_depth(part) + 1 for part in expr.children), default=0)


def check_function_head(checker: Checker, declared: Declared) -> Function:
    item = declared.item
    function = check_signature(Env(checker, declared.file), item, checker.ref(declared))
    if item.keyword == "def":
        return function
    assert isinstance(item.value, tree.Text)
    is_unwritten = (item.keyword, item.value.value) == ("directive", "TODO")
    if not is_unwritten and not _PYTHON_PATH.fullmatch(item.value.value):
        message = 'expected "module:name", which says where Python has it'
        raise error(message, item.value.span)
    return evolve(function, path=item.value.value)


def check_def(checker: Checker, declared: Declared) -> Function:
    function: Function = checker.head(declared)
    sort = function.result
    builds = sort.element.name in ("value", "op")
    env = Env(checker, declared.file, builds=builds)
    assert declared.item.value is not None
    body = check_body(env, function, declared.item.value)
    if _always_calls(body, function.ref):
        message = f"`{function.name}` always calls itself, so it never ends"
        raise error(message, declared.item.value.span)
    return evolve(
        function, body=body, text=source_text.written(declared.item.value.span)
    )


def _always_calls(expr: Expr, ref: Ref) -> bool:
    match expr:
        case ex.Call(callee) if callee == ref:
            return True
        case ex.Do():
            return False
        case (
            ex.If(first)
            | ex.For(_, first)
            | ex.Where(_, first)
            | ex.Binary("and" | "or", first)
        ):
            return _always_calls(first, ref)
    return any(_always_calls(part, ref) for part in expr.children)


def check_body(env: Env, function: Function, expr: tree.Expr) -> Expr:
    """Also of an answer, which may be the bare name of an extern."""
    names = {p.name: ex.Local(p.name, sort=p.sort) for p in function.parameters}
    env = env.binding(names)
    found = bare_call(env, expr)
    what = f"`{function.name}`"
    if found and not sorts.fits(found.sort, function.result):
        raise error(f"{what} must be {function.result}, not {found.sort}", expr.span)
    if not found:
        found = env.infer(expr, function.result)
        if (
            function.result == sorts.VALUES
            and env.builds
            and found.sort != sorts.VALUES
        ):
            require_values(found, expr, what)
            found = builtin("values_of", sorts.VALUES, found)
        found = coerce(
            as_values(found, function.result), function.result, expr.span, what
        )
    if function.keyword != "def" and function.result.element != sorts.REGION:
        env.require_no_ops(found, expr.span, "an answer")
    return found


def bare_call(env: Env, expr: tree.Expr) -> Expr | None:
    """The name of a function, as a call. It gets the op, the rewriter, and parts by name."""
    text = tree.dotted(expr)
    is_free = (
        text
        and (env.has_op or "self" in env.names)
        and text.partition(".")[0] not in env.names
    )
    declared = env.find(text) if text and is_free else None
    if not declared or declared.keyword not in ("extern", "def"):
        return None
    function: Function = env.checker.head(declared, expr.span)
    values = tuple(_supply(env, function, p, expr.span) for p in function.parameters)
    return ex.Call(function.ref, values, sort=function.result, span=expr.span)


def _supply(env: Env, function: Function, parameter: Parameter, span: Span) -> Expr:
    found = env.names.get(parameter.name)
    if found and sorts.fits(found.sort, parameter.sort):
        return found
    if parameter.sort == sorts.OP:
        return OPERATION
    if parameter.sort == sorts.REWRITER and env.builds:
        return builtin("rewriter", sorts.REWRITER)
    if parameter.default:
        return parameter.default
    message = (
        f"`{function.name}` takes `{parameter.name}`, {parameter.sort},"
        " and there is no such thing here; call it with its arguments"
    )
    raise error(message, span)


def check_signature(env: Env, item: tree.Item, ref: Ref) -> Function:
    params = (*item.signature.params, *item.signature.attributes)
    result = sorts.ANY
    if len(item.results) > 1:
        raise error("a function has one result; use a list", item.results[1].name.span)
    for param in item.results:
        with env.checker:
            result = check_sort(env, param.kind, param.arity)
    head = item.keyword, item.name.text, ref, item.doc, item.name.span
    may_decline = any(param.arity == "?" for param in item.results)
    return Function(*head, _parameters(env, params), result, may_decline=may_decline)


def _parameters(env: Env, params: Sequence[tree.Param]) -> tuple[Parameter, ...]:
    names, found = Distinct(env.checker, local_name), []
    for param in params:
        names.add(param.name)
        sort, default = sorts.ANY, None
        with env.checker:
            env.require_unhidden(param.name)
            if param.range:
                raise error("only an attribute can have a range", param.range.span)
            sort = check_sort(env, param.kind, param.arity)
            default = param.default and env.check(param.default, sort, "the default")
        found.append(Parameter(param.name.text, sort, default))
    return tuple(found)

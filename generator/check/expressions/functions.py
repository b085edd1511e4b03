"""Calls of the runtime's functions, and of `def`s and externs."""

from __future__ import annotations

from odsgen.generator.check.expressions.arguments import (
    check_argument,
    match_arguments,
    plain,
)
from odsgen.generator.check.names.resolution import Env
from odsgen.generator.model import expressions as ex
from odsgen.generator.model import sorts
from odsgen.generator.model.expressions import Expr, builtin, constant, negation
from odsgen.generator.model.functions import FUNCTIONS, signature
from odsgen.generator.model.library import Function
from odsgen.generator.model.sorts import Sort
from odsgen.generator.runtime.support.diagnostics import error
from odsgen.generator.syntax import tree


def call_builtin(env: Env, name: str, call: tree.Call) -> Expr:
    function = signature(FUNCTIONS[name])
    names = list(function.parameters)
    required = names[: function.required]
    given = match_arguments(name, call.arguments, names, required, call.span)
    values: list[Expr] = []
    for key, argument in given.items():
        wanted = function.parameters[key]
        if wanted is sorts.ENUM and values:
            wanted = values[0].sort
        values.append(
            check_argument(env, plain(argument), wanted, f"`{key}` of `{name}`")
        )
    in_order = list(given) == names[: len(given)] and not call.arguments[-1].name
    keywords = () if in_order else tuple(given)[function.required :]
    first = values[0].sort
    sort = function.result_for({k: v.sort for k, v in zip(given, values, strict=True)})
    if name == "present" and (there := presence_test(values[0])):
        return there
    if fault := _misuse(env, name, [value.sort for value in values]):
        raise error(fault, call.span)
    if name == "len" and first.name == "choices":
        values[0] = builtin("as_list", sorts.LIST, values[0])
    if name == "const" and first.name in ("value", "type", "set"):
        raise error(f"a constant cannot be {first}", call.arguments[0].value.span)
    return ex.Builtin(function.python, tuple(values), keywords=keywords, sort=sort)


def presence_test(part: Expr) -> Expr | None:
    """Of the parts that are false, empty or without a value where they are absent."""
    if part.sort is sorts.UNIT:
        return part
    match part:
        case ex.Builtin("defining_op", (value,)):
            name = builtin("defining_name", sorts.STRING, value)
            return ex.Binary("!=", name, constant(""), sort=sorts.BOOL)
        case ex.Builtin("value_of", (value,)):
            return builtin("is_constant", sorts.BOOL, value)
    if part.sort.name == "region":
        return negation(builtin("is_empty", sorts.BOOL, part))
    if part.sort.item and part.sort.item.name in ("value", "region", "block"):
        length = builtin("length", sorts.INT, part)
        return ex.Binary(">", length, constant(0), sort=sorts.BOOL)
    return None


def _misuse(env: Env, name: str, given: list[Sort]) -> str | None:
    """What the sorts of its parameters are too coarse to say."""
    first = given[0]
    if name == "len" and first.name == "set":
        return "`len` takes a list, not a set of types"
    if name == "types" and first.element.name not in ("value", "any"):
        return f"`types` takes values, not {first}"
    enum = first.about
    if name == "has" and enum and not env.checker.definition(enum).is_flags:
        return f"`has` is for flags; compare {first} with `==`"
    if name in ("contains", "count", "index_of"):
        item = {"set": sorts.TYPE, "string": first, "map": sorts.STRING}.get(first.name)
        if first.name not in ("list", "choices", "any") and not item:
            return f"`{name}` looks in a list or a range, not in {first}"
        if first.item and first.item.name in ("set", "choices"):
            return f"each item is {first.item}; join them with `|`, not in a list"
        if not sorts.common(item := item or first.item or sorts.ANY, given[1]):
            return f"{item} never equals {given[1]}"
    return None


def call_function(env: Env, function: Function, call: tree.Call) -> ex.Call:
    """A rule has no name for its rewriter, so a call in it leaves that out."""
    is_named = any(each.sort == sorts.REWRITER for each in env.names.values())
    supplied = sorts.REWRITER if env.builds and not is_named else None
    written = [p for p in function.parameters if p.sort != supplied]
    names = [parameter.name for parameter in written]
    required = [p.name for p in written if p.default is None]
    given = match_arguments(function.name, call.arguments, names, required, call.span)
    values = []
    for parameter in function.parameters:
        if parameter.name in given:
            what = f"`{parameter.name}` of `{function.name}`"
            values.append(
                check_argument(env, plain(given[parameter.name]), parameter.sort, what)
            )
        elif parameter.sort == supplied:
            values.append(builtin("rewriter", sorts.REWRITER))
        elif parameter.default:
            values.append(parameter.default)
    return ex.Call(function.ref, tuple(values), sort=function.result, span=call.span)

"""Matches the arguments of a call to the parameters of what is called."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from odsgen.generator.check.names.resolution import Env, coerce
from odsgen.generator.model import sorts
from odsgen.generator.model.expressions import Expr, builtin
from odsgen.generator.model.sorts import Sort
from odsgen.generator.runtime.support.diagnostics import (
    Span,
    did_you_mean,
    error,
    plural,
)
from odsgen.generator.syntax import tree


def match_arguments(
    callee: str,
    arguments: Sequence[tree.Argument],
    names: Sequence[str],
    required: Collection[str],
    span: Span,
    positional: int | None = None,
) -> dict[str, tree.Argument]:
    """In the order of `names`. Only the first `positional` of them need no name."""
    found: dict[str, tree.Argument] = {}
    most = len(names) if positional is None else positional
    for at, argument in enumerate(arguments):
        if argument.name:
            name, place = argument.name
        elif at and arguments[at - 1].name:
            raise error("this needs a name, as the one before has", argument.value.span)
        elif at < most:
            name, place = names[at], argument.value.span
        else:
            count = sum(not other.name for other in arguments)
            message = f"`{callee}` takes {plural(most, 'argument')}, not {count}"
            raise error(message, argument.value.span)
        if name not in names:
            hint = did_you_mean(name, names) or f"; it has {', '.join(names) or 'none'}"
            raise error(f"`{callee}` has no `{name}`{hint}", place)
        if name in found:
            raise error(f"`{name}` is given twice", place)
        found[name] = argument
    if missing := [name for name in names if name in required and name not in found]:
        raise error(f"`{callee}` also needs `{'`, `'.join(missing)}`", span)
    return {name: found[name] for name in names if name in found}


def plain(argument: tree.Argument) -> tree.Expr:
    """Its value, where neither a type test nor `...` has a meaning."""
    if argument.test:
        raise error("only a pattern can test a type with `:`", argument.test.span)
    if argument.spread:
        raise error("`...` is for an op's variadic operand", argument.value.span)
    return argument.value


def check_argument(env: Env, written: tree.Expr, wanted: Sort, what: str) -> Expr:
    found = as_values(env.infer(written, wanted), wanted)
    return coerce(found, wanted, written.span, what)


def as_values(found: Expr, wanted: Sort) -> Expr:
    """Where values are wanted, an op stands for its results, however many it has."""
    is_several = found.sort.name == "op" or found.sort is sorts.YIELDED
    if wanted.name == "value" and is_several:
        return builtin("one_value", sorts.VALUE, found)
    is_nested = found.sort.item and found.sort.item.name == "op"
    if wanted == sorts.VALUES and (found.sort.name == "op" or is_nested):
        return builtin("values_of", sorts.YIELDED, found)
    return found

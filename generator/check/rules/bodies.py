"""The regions and the successors of an op that a rule builds."""

from __future__ import annotations

from collections.abc import Mapping

from odsgen.generator.check.names.resolution import Env, coerce
from odsgen.generator.model import expressions as ex
from odsgen.generator.model import sorts
from odsgen.generator.model.definitions import Op, Region, Slot, Successor
from odsgen.generator.model.expressions import Expr
from odsgen.generator.runtime.support.diagnostics import Span, error, plural
from odsgen.generator.syntax import tree


def body_parts(op: Op) -> list[Region | Successor]:
    return [*op.regions, *op.successors]


def name_bodies(op: Op, call: tree.Call) -> tree.Call:
    """Gives each unnamed `do` the name of the next region, or else successor."""
    named = {argument.name.text for argument in call.arguments if argument.name}
    free = [part for part in body_parts(op) if part.name not in named]
    bodies = [a for a in call.arguments if not a.name and isinstance(a.value, tree.Do)]
    arguments = [a for a in call.arguments if not any(a is body for body in bodies)]
    for part in free:
        if not bodies:
            break
        value = bodies.pop(0).value
        if part.arity == "...":
            value = tree.List((value, *(body.value for body in bodies)), value.span)
            bodies = []
        name = tree.Name(part.name, value.span)
        arguments.append(tree.Argument(name, value, None, False))
    if bodies:
        regions = plural(len(op.regions), "region")
        raise error(
            f"this `do` is one too many: {op.name} has {regions}", bodies[0].value.span
        )
    return call._replace(arguments=tuple(arguments))


def check_body(
    env: Env, part: Region | Successor, written: tree.Expr, what: str
) -> Expr:
    found = env.infer(written)
    is_block = isinstance(part, Successor) and found.sort.element != sorts.REGION
    one = sorts.BLOCK if is_block else sorts.REGION
    wanted = sorts.list_of(one) if found.sort.name == "list" else one
    return coerce(found, wanted, written.span, what)


def require_fitting_bodies(op: Op, parts: Mapping[str, Expr], span: Span) -> None:
    """That each `do` takes and gives as many values as it must, where that can be counted."""
    for successor in op.successors:
        for do in lambdas_in(parts.get(successor.name)) if not successor.arity else ():
            passed = [_length(op, name, parts) for name in successor.operands or ()]
            _require_arguments(do, passed, f"`{successor.name}` of {op.name}")
    counts: dict[str, int] = {}
    for region in op.regions:
        what = f"the region `{region.name}` of {op.name}"
        for do in lambdas_in(parts.get(region.name)):
            slots = region.arguments
            if slots is not None:
                _require_arguments(do, [_size(op, s, parts) for s in slots], what)
            _require_types(do, slots, what)
            if not (region.ends or op.has("NoTerminator")) and count_values(do.body):
                message = f"{what} has no `ends`, so this must end in a terminator"
                raise error(message, do.span)
            mirrored, found = yields_like(op, region), count_values(do.body)
            if mirrored is None or found is None:
                continue
            wanted = _length(op, mirrored, parts)
            wanted = counts.setdefault(mirrored, found) if wanted is None else wanted
            if found != wanted:
                message = f"{what} must yield {plural(wanted, 'value')}, not {found}"
                raise error(message, do.span)
    for region in op.regions:
        like = yields_like(op, region) or ""
        if region.arity == "?" and region.name not in parts and counts.get(like):
            message = f"`{op.name}` yields values, so it also needs `{region.name}`"
            raise error(message, span)


def lambdas_in(given: Expr | None) -> list[ex.Do]:
    items = given.items if isinstance(given, ex.List) else (given,)
    return [item for item in items if isinstance(item, ex.Do)]


def _require_arguments(do: ex.Do, sizes: list[int | None], what: str) -> None:
    fixed = sum(not parameter.sort.item for parameter in do.parameters)
    least, is_open = sum(filter(None, sizes)), fixed < len(do.parameters)
    if (fixed < least and not is_open) or (fixed > least and None not in sizes):
        count = "at least " * (None in sizes) + plural(least, "argument")
        raise error(f"{what} has {count}, but this names {fixed}", do.span)


def _require_types(do: ex.Do, slots: tuple[Slot, ...] | None, what: str) -> None:
    is_open = [slot.type.sort.name == "set" for slot in slots or ()]
    for at, parameter in enumerate(do.parameters):
        is_declared = slots is not None and not any(is_open[at : at + 1] or is_open)
        if not is_declared and parameter.name not in do.types:
            name = parameter.name
            message = f"{what} leaves the type of `{name}` open; write `{name}: TYPE`"
            raise error(message, do.span)


def typed_like(type: Expr) -> str | None:
    """The `x` of `types(x)`."""
    match type:
        case ex.Builtin("types_of", (ex.Field(name),)):
            return name
    return None


def yields_like(op: Op, region: Region) -> str | None:
    """The `x` of the op's `verify types(region.yielded) == types(x)`."""
    for check in op.checks:
        test = check.condition
        if isinstance(test, ex.Binary) and test.operator == "or":
            test = test.right if test.left.fields == {region.name} else test
        match test:
            case ex.Binary(
                "==",
                ex.Builtin("types_of", (ex.Builtin("yielded", (ex.Field(name),)),)),
                other,
            ) if (
                name == region.name
            ):
                return typed_like(other)
    return None


def _size(op: Op, slot: Slot, parts: Mapping[str, Expr]) -> int | None:
    if not slot.arity:
        return 1
    other = typed_like(slot.type)
    return None if other is None else _length(op, other, parts)


def _length(op: Op, name: str, parts: Mapping[str, Expr]) -> int | None:
    """How many values an operand or a result of the new op has."""
    if any(slot.name == name for slot in op.operands):
        return count_values(parts[name]) if name in parts else 0
    if isinstance(given := parts.get(name), ex.List):
        return len(given.items)
    slot = next((slot for slot in op.results if slot.name == name), None)
    return _size(op, slot, parts) if slot and not given else None


def count_values(expr: Expr) -> int | None:
    match expr:
        case ex.Let(body=body):
            return count_values(body)
        case ex.List(items):
            counts = list(map(count_values, items))
            return None if None in counts else sum(filter(None, counts))
    return 1 if expr.sort.name == "value" else None

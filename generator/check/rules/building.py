"""An op in the right side of a rule."""

from __future__ import annotations

from odsgen.generator.check.expressions.arguments import (
    as_values,
    check_argument,
    match_arguments,
    plain,
)
from odsgen.generator.check.names.resolution import Env, coerce
from odsgen.generator.check.ops.inference import unknown_slots
from odsgen.generator.check.rules.bodies import (
    body_parts,
    check_body,
    name_bodies,
    require_fitting_bodies,
)
from odsgen.generator.check.sources import Declared
from odsgen.generator.model import expressions as ex
from odsgen.generator.model import sorts
from odsgen.generator.model.definitions import Attr, Op, Slot
from odsgen.generator.model.expressions import Expr, builtin
from odsgen.generator.model.sorts import Sort
from odsgen.generator.runtime.support.diagnostics import error
from odsgen.generator.syntax import tree


def split_arguments(
    op: Op, call: tree.Call, others: list[str], required: list[str]
) -> dict[str, list[tree.Argument]]:
    """By part. A last operand that is variadic takes all the unnamed ones that are left."""
    names = [slot.name for slot in op.operands]
    arguments = list(call.arguments)
    extra: list[tree.Argument] = []
    gathers = bool(op.operands) and op.operands[-1].arity == "..."
    if gathers:
        unnamed = next((at for at, a in enumerate(arguments) if a.name), len(arguments))
        extra = arguments[len(names) : unnamed]
        del arguments[len(names) : unnamed]
    most = len(names) + (0 if gathers else len(op.attributes))
    names += [attr.name for attr in op.attributes] + others
    required = [slot.name for slot in op.operands if not slot.arity] + required
    given = match_arguments(op.name, arguments, names, required, call.span, most)
    parts = {name: [argument] for name, argument in given.items()}
    if extra:
        parts[op.operands[-1].name] += extra
    return parts


def check_build(env: Env, declared: Declared, call: tree.Call) -> Expr:
    if not env.builds:
        message = "an op can be made only by `lower`, `rewrite` and `convert`"
        raise error(message, call.callee.span)
    op: Op = env.checker.head(declared, call.callee.span)
    call = name_bodies(op, call)
    bodies = {part.name: part for part in body_parts(op)}
    others = [slot.name for slot in op.results] + list(bodies)
    required = [attr.name for attr in op.attributes if attr.is_required]
    required += [name for name, part in bodies.items() if not part.arity]
    operands = {slot.name: slot for slot in op.operands}
    attrs = {attr.name: attr for attr in op.attributes}
    parts: dict[str, Expr] = {}
    arguments = split_arguments(op, call, others, required)
    # Ops with effects are built in the order in which they are written.
    for name, given in sorted(
        arguments.items(), key=lambda a: a[1][0].value.span.start
    ):
        what = f"`{name}` of {op.name}"
        if name in operands:
            parts[name] = _operand(env, operands[name], given, what)
        elif name in attrs:
            parts[name] = _attribute(env, attrs[name], plain(given[0]), what)
        elif name in bodies:
            parts[name] = check_body(env, bodies[name], plain(given[0]), what)
        else:
            found = env.infer(plain(given[0]), sorts.TYPE)
            wanted = sorts.TYPES if found.sort.name == "list" else sorts.TYPE
            parts[name] = coerce(found, wanted, given[0].value.span, what)
    require_fitting_bodies(op, parts, call.span)
    _require_types(op, parts, call)
    is_single = len(op.results) == 1 and not op.results[0].arity
    sort = Sort("value", about=op.results[0].type.sort.about) if is_single else sorts.OP
    env.checker.built[op.ref] = op
    return ex.Build(op.ref, op.name, parts, needs=op.needs, sort=sort, span=call.span)


def _operand(env: Env, slot: Slot, given: list[tree.Argument], what: str) -> Expr:
    if slot.arity != "...":
        return check_argument(env, plain(given[0]), sorts.VALUE, what)
    items = []
    for argument in given:
        found = env.infer(plain(argument._replace(spread=False)))
        found = as_values(found, sorts.VALUES)
        if slot.sizes and len(given) == 1:
            return coerce(found, sorts.list_of(sorts.VALUES), argument.value.span, what)
        if argument.spread or found.sort.name == "list":
            if found.sort.name == "value":
                found = builtin("as_list", sorts.VALUES, found)
            coerce(found, sorts.VALUES, argument.value.span, what)
            found = ex.Spread(found, sort=sorts.VALUES)
        else:
            coerce(found, sorts.VALUE, argument.value.span, what)
        items.append(found)
    if len(items) == 1 and isinstance(items[0], ex.Spread):
        return items[0].items
    return ex.List(tuple(items), sort=sorts.VALUES)


def _attribute(env: Env, attr: Attr, value: tree.Expr, what: str) -> Expr:
    wanted = attr.kind.given_as
    given = env.infer(value, wanted)
    found = coerce(given, sorts.of_any_enum(wanted), value.span, what)
    theirs = found.sort.about
    if wanted.name == "enum" and theirs and wanted.about and theirs != wanted.about:
        ours = {case.name for case in env.checker.definition(wanted.about).cases}
        cases = {case.name for case in env.checker.definition(theirs).cases}
        if isinstance(found, ex.EnumCase):
            cases = {found.name} if found.name else ours
        if cases.isdisjoint(ours):
            raise error(f"{wanted.about.name} has no case of this name", value.span)
    return found


def is_untyped_constant(expr: Expr) -> bool:
    is_constant = isinstance(expr, ex.Builtin) and expr.name == "Constant"
    return is_constant and len(expr.children) == 1


def _require_types(op: Op, parts: dict[str, Expr], call: tree.Call) -> None:
    absent = [slot.name for slot in op.slots if slot.arity]
    if len(op.results) == 1 and any(region.ends for region in op.regions):
        absent.append(op.results[0].name)  # It follows from what is yielded.
    known = {name for name, part in parts.items() if not is_untyped_constant(part)}
    for name in unknown_slots(op, known):
        if name in parts:
            hint = "write `const(value, type)`"
        elif name not in absent:
            hint = f"give it as `{name} = TYPE`"
        else:
            continue
        message = f"the type of `{name}` of {op.name} cannot be inferred; {hint}"
        raise error(message, call.span)

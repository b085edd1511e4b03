"""`do`, and `inline`, which calls one."""

from __future__ import annotations

from odsgen.generator.check.expressions.arguments import plain
from odsgen.generator.check.names.resolution import Env, coerce
from odsgen.generator.model import expressions as ex
from odsgen.generator.model import sorts
from odsgen.generator.model.expressions import Expr, builtin
from odsgen.generator.runtime.support.diagnostics import error, plural
from odsgen.generator.syntax import tree

_YIELDS = ("value", "op", "any")


def check_do(env: Env, do: tree.Do, itself: tree.Name | None = None) -> ex.Do:
    """`itself` is the name that a `let` gives it, by which it may loop."""
    inner = env._replace(builds=True)
    if itself and itself.text not in env.names:
        inner = inner.local(itself, sorts.REGION)
    else:
        itself = None
    parameters: list[ex.Local] = []
    types = {}
    for given in do.parameters:
        name = given.value
        if given.name or not isinstance(name, tree.Name):
            raise error("expected the name of a block argument", name.span)
        is_taken = any(name.text == other.name for other in parameters)
        if is_taken and (name.text != "_" or given.test or "_" in types):
            raise error(f"`{name.text}` is given twice", name.span)
        if given.test:
            wanted = sorts.TYPES if given.spread else sorts.TYPE
            types[name.text] = env.check(given.test, wanted, "its type")
        sort = sorts.VALUES if given.spread else sorts.VALUE
        parameters.append(ex.Local(name.text, sort=sort))
        inner = inner.local(name, sort)
    body = inner.infer(do.body)
    require_values(body, do.body, "what a `do` gives")
    names = {part.name for part in body.walk() if isinstance(part, ex.Local)}
    own = itself.text if itself and itself.text in names else None
    return ex.Do(tuple(parameters), types, body, own, sort=sorts.REGION, span=do.span)


def require_values(found: Expr, written: tree.Expr, what: str) -> None:
    """Values and ops, in lists or not."""
    sort = found.sort
    while sort.name == "list":
        sort = sort.element
    if isinstance(found, ex.List | ex.If):
        for part in found.items if isinstance(found, ex.List) else found.children[1:]:
            require_values(part, written, what)
    elif sort.name not in _YIELDS:
        coerce(found, sorts.VALUE, written.span, what)


def check_inline(env: Env, call: tree.Call) -> Expr:
    if not env.builds:
        message = "a region can be inlined only by `lower`, `rewrite` and `convert`"
        raise error(message, call.callee.span)
    if not call.arguments or any(argument.name for argument in call.arguments):
        raise error("write `inline(region, values...)`", call.span)
    first, *rest = (plain(given._replace(spread=False)) for given in call.arguments)
    body = env.check(first, sorts.REGION, "what is inlined")
    arguments = [env.infer(written) for written in rest]
    for found, written in zip(arguments, rest, strict=True):
        require_values(found, written, "an argument of a region")
    wanted = _argument_count(env, body)
    if wanted not in (None, len(rest)) and all(
        a.sort.name == "value" for a in arguments
    ):
        message = f"this region has {plural(wanted or 0, 'argument')}, not {len(rest)}"
        raise error(message, call.span)
    return builtin("inline", sorts.YIELDED, body, *arguments).at(call.span)


def _argument_count(env: Env, body: Expr) -> int | None:
    """Of a region of the op at hand, where it is fixed."""
    match body:
        case ex.Field(name) | ex.Member(ex.OPERATION, name) if env.op:
            for region in env.checker.draft(env.op, "head").regions:
                slots = region.arguments
                if region.name == name and slots is not None:
                    return None if any(slot.arity for slot in slots) else len(slots)
    return None

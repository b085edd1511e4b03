"""What `x.name` asks of a type, a value, a region or an op."""

from __future__ import annotations

from functools import partial
from itertools import chain

from odsgen.generator.check.checker import Checker
from odsgen.generator.check.expressions import source_text
from odsgen.generator.check.names.resolution import Env
from odsgen.generator.check.names.vocabulary import PARAMETRICS, declared_parts
from odsgen.generator.check.sources import Namespace
from odsgen.generator.model import expressions as ex
from odsgen.generator.model import functions, sorts
from odsgen.generator.model.definitions import Attr, Parametric
from odsgen.generator.model.expressions import OPERATION, Expr, builtin
from odsgen.generator.model.sorts import Sort
from odsgen.generator.runtime.support.diagnostics import Place, error
from odsgen.generator.syntax import tree

MEMBER_NAMES = ("type", *functions.MEMBERS)


def is_type_member(name: str) -> bool:
    return name in functions.members("type")


def members_of(sort: Sort) -> dict[str, Sort]:
    """Those that everything of the sort has."""
    found = {name: of.result for name, of in functions.members(sort.name).items()}
    if sort.name in ("value", "attribute"):
        found["type"] = Sort("type", about=sort.about if sort.name == "value" else None)
    elif sort.item and sort.item.name in ("value", "any"):
        found["type"] = sorts.TYPES
    # An attribute may be a type.
    return members_of(sorts.TYPE) | found if sort == sorts.ATTRIBUTE else found


def check_member(env: Env, owner: Expr, name: tree.Name) -> Expr:
    sort, text = owner.sort, name.text
    parameters = parameters_of(env.checker, sort, name.span)
    if text in parameters:
        return ex.Part(owner, text, sort=parameters[text].kind.sort)
    members = functions.members(sort.name)
    if text == "name" and isinstance(owner, ex.Builtin) and owner.name == "defining_op":
        return builtin("defining_name", sorts.STRING, *owner.arguments)
    if text in members:
        return builtin(members[text].python, members[text].result, owner)
    if text == "type" and sort.name in ("value", "attribute"):
        about = sort.about if sort.name == "value" else None
        return ex.Part(owner, text, sort=Sort("type", about=about))
    if text == "type" and sort.item and sort.item.name == "value":
        return builtin("types_of", sorts.TYPES, owner)
    if owner == OPERATION and env.parts is not None and text not in env.parts:
        hint = env.checker.hint(text, chain(env.parts, members))
        raise error(f"this op has no `{text}`{hint}", name.span)
    is_open = sort.name in ("type", "attribute") and not sort.about
    if sort.name in ("any", "map", "op") or (is_open and _is_parameter(env, text)):
        return ex.Member(owner, text, sort=sorts.ANY, span=name.span)
    known = [*members, *parameters, *(["type"] if sort.name == "value" else [])]
    hint = env.checker.hint(text, known)
    if sort.name == "value" and is_type_member(text):
        hint = f"; its type has, as `.type.{text}`"
    elif known and not hint:
        hint = source_text.it_has(known)
    raise error(f"{sort} has no `{text}`{hint}", name.span)


def parameters_of(checker: Checker, sort: Sort, place: Place = None) -> dict[str, Attr]:
    if sort.name not in ("type", "attribute") or not sort.about:
        return {}
    parametric: Parametric = checker.head(checker.declared[sort.about], place)
    return {attr.name: attr for attr in parametric.parameters}


def _is_parameter(env: Env, name: str) -> bool:
    """Whether some type or attribute that the file can see has a parameter of that name."""
    modules = [env.file.namespace, *map(env.module, env.file.uses)]
    return any(
        name in env.checker.once(("parameters", module), partial(_parameters, module))
        for module in filter(None, modules)
    )


def _parameters(module: Namespace) -> set[str]:
    types = (d for d in module.items if d.keyword in PARAMETRICS)
    return {name for declared in types for name in declared_parts(declared)}

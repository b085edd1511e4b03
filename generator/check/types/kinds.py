"""The kinds of attributes, and the sorts of functions' parameters."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Literal

from attrs import evolve

from odsgen.generator.check.expressions.arguments import plain
from odsgen.generator.check.expressions.literals import parametric_named
from odsgen.generator.check.names.resolution import Env, coerce
from odsgen.generator.check.sources import Declared
from odsgen.generator.model import expressions as ex
from odsgen.generator.model import sorts
from odsgen.generator.model.definitions import Enum, Kind, KindForm
from odsgen.generator.model.expressions import constant
from odsgen.generator.model.sorts import Sort
from odsgen.generator.runtime.support.diagnostics import error
from odsgen.generator.runtime.types import type_sets
from odsgen.generator.runtime.types.type_functions import INDEX, scalar_named
from odsgen.generator.syntax import tree

_PLAIN = {
    kind.text: kind
    for kind in [
        Kind("BOOL", sorts.BOOL, "bool"),
        Kind("UNIT", sorts.UNIT, "unit"),
        Kind("STRING", sorts.STRING, "string"),
        Kind("SYMBOL", sorts.STRING, "symbol"),
        Kind("SYMBOL_NAME", sorts.STRING, "symbol_name"),
        Kind("FLAT_SYMBOL", sorts.STRING, "flat_symbol"),
        Kind("AFFINE_MAP", sorts.ATTRIBUTE, "affine_map"),
        Kind("AFFINE_SET", sorts.ATTRIBUTE, "affine_set"),
        Kind("ANY_INTEGER", sorts.ATTRIBUTE, "any_integer"),
        Kind("ANY_FLOAT", sorts.ATTRIBUTE, "any_float"),
        Kind("TYPED", sorts.ATTRIBUTE, "typed"),
        Kind("DIMS", sorts.INTS, "dims"),
        Kind("DICTIONARY", sorts.ATTRIBUTE, "dictionary"),
        Kind("ELEMENTS", sorts.ATTRIBUTE, "elements"),
        Kind("ATTRIBUTE", sorts.ATTRIBUTE, "Attribute"),
        Kind("type", sorts.TYPE, "Type"),
    ]
}
_ONLY_SORTS = {
    "int": sorts.INT,
    "float": sorts.FLOAT,
    "any": sorts.ANY,
    "TypeSet": sorts.SET,
    "Value": sorts.VALUE,
    "Op": sorts.OP,
    "Region": sorts.REGION,
    "Block": sorts.BLOCK,
    "Rewriter": sorts.REWRITER,
}
_FULL_NAME = re.compile(r"[A-Za-z_][\w$]*\.[\w$.]+", re.ASCII)
_CALLED = ("array", "symbol", "Type", "Attribute")
KIND_NAMES = (*_PLAIN, *_ONLY_SORTS, "array", "list")


def check_kind(env: Env, expr: tree.Expr) -> Kind:
    """`env.names` holds the generics, and nothing else."""
    text, name = expr.span.text, tree.dotted(expr)
    if len(terms := _terms(expr)) > 1 and _is_union(env, terms):
        choices = tuple(_choice(env, term) for term in terms)
        return Kind("union", sorts.ATTRIBUTE, text, choices=choices)
    if isinstance(expr, tree.Call) and len(expr.arguments) == 1:
        callee, inner = tree.dotted(expr.callee), plain(expr.arguments[0])
        if callee in ("array", "list"):
            item = check_kind(env, inner)
            require_item(env, item, inner)
            form: KindForm = "array" if callee == "array" else "list"
            return Kind(form, sorts.list_of(item.sort), text, item=item)
        if callee == "symbol":
            raise error("only a plain `symbol` can stand here; use `verify`", expr.span)
        if callee == "Type":
            return _of_type(env, inner, text)
        if callee == "Attribute":
            full_name = inner.value if isinstance(inner, tree.Text) else ""
            if not _FULL_NAME.fullmatch(full_name):
                raise error('write the name in full, as "dialect.name"', inner.span)
            return Kind("named", sorts.ATTRIBUTE, text, constant(full_name))
    if name and name in env.names:
        coerce(env.names[name], sorts.TYPE, expr.span, "the kind of an attribute")
        return Kind("TYPED", sorts.ATTRIBUTE, text)
    declared = env.find(name) if name else None
    if isinstance(expr, tree.Mlir) and text[0] == "#" and "<" not in text:
        declared = parametric_named(env, "#", text[1:], expr.span)
    if declared and declared.keyword in ("enum", "flags", "attr"):
        is_attr, ref = declared.keyword == "attr", env.checker.ref(declared)
        sort = Sort("attribute" if is_attr else "enum", about=ref)
        return Kind("dialect" if is_attr else "enum", sort, text)
    if declared and _is_of_attributes(declared):
        interface = ex.InterfaceRef(env.checker.ref(declared), sort=sorts.ANY)
        return Kind("interface", sorts.ATTRIBUTE, text, interface)
    if declared and declared.keyword == "alias" and is_only_for_attributes(env, expr):
        kind: Kind = env.checker.head(declared, expr.span).body.kind
        return evolve(kind, text=text)
    if name in _PLAIN:
        return _PLAIN[name]
    if name in ("int", "float"):
        raise error(f"the IR needs a width: write `{name[0]}64` or another", expr.span)
    if name and not (declared or scalar_named(name) or name in type_sets.OPEN_SETS):
        if "." not in name or env.module(name.partition(".")[0]):
            others = [*_PLAIN, *env.names, "i32", "i64", "f32", "f64"]
            keywords = ["enum", "flags", "attr", "alias"]
            raise env.unknown("kind of attribute", name, expr.span, keywords, others)
    return _number_or_type(env, expr)


def subject_of(interface: tree.Item) -> Literal["op", "type", "attribute"]:
    """What has the interface: "op", or by its first parameter "type" or "attribute"."""
    match [(p.name.text, p.kind.span.text) for p in interface.signature.params[:1]]:
        case [("self", "Type")]:
            return "type"
        case [("self", "Attribute")]:
            return "attribute"
    return "op"


def _is_of_attributes(declared: Declared) -> bool:
    return declared.keyword == "interface" and subject_of(declared.item) == "attribute"


def _terms(expr: tree.Expr) -> list[tree.Expr]:
    """Of `a | b | c`."""
    terms = []
    while isinstance(expr, tree.Binary) and expr.operator == "|":
        terms.append(expr.right)
        expr = expr.left
    return [expr, *reversed(terms)]


def _is_union(env: Env, terms: Sequence[tree.Expr]) -> bool:
    """Whether they are kinds. `!d.a | !d.b` is rather a set, and holds one of its types."""
    are_numbers = all(scalar_named(term.span.text) for term in terms)
    return are_numbers or any(is_only_for_attributes(env, term) for term in terms)


def _choice(env: Env, term: tree.Expr) -> Kind:
    if tree.dotted(term) in env.names:
        message = f"a union cannot bind `{term.span.text}`; use `typed`, and a `verify`"
        raise error(message, term.span)
    return check_kind(env, term)


def require_item(env: Env, item: Kind, expr: tree.Expr) -> None:
    if item.form == "UNIT":
        raise error("a list cannot hold `unit`; use `bool`", expr.span)
    if item.text in env.names:
        message = f"a list cannot bind `{item.text}`; use `typed`, and a `verify`"
        raise error(message, expr.span)
    if item.form == "enum" and item.sort.about:
        enum: Enum = env.checker.definition(item.sort.about)
        is_bare = not enum.is_attribute and "," in (enum.separator or "")
        if enum.is_flags and is_bare:
            message = "commas part the items of a list, so they cannot also join flags"
            raise error(message, expr.span)


def _number_or_type(env: Env, expr: tree.Expr) -> Kind:
    kind = _of_type(env, expr, expr.span.text)
    assert kind.value is not None
    if kind.value.sort.name == "set":
        return kind
    found = env.checker.evaluator.value(kind.value, expr.span)
    if found in type_sets.Float:
        return Kind("number", sorts.FLOAT, kind.text, kind.value)
    if found == INDEX or found.name == "integer_type":
        return Kind("number", sorts.INT, kind.text, kind.value)
    message = f"no kind of attribute is called {found}; `Type({found})` holds that type"
    raise error(message, expr.span)


def _of_type(env: Env, expr: tree.Expr, text: str) -> Kind:
    what = "the kind of an attribute"
    allowed = env.constant(expr, sorts.SET, f"{what} cannot vary; use `verify`", what)
    return Kind("type", Sort("type", about=allowed.sort.about), text, allowed)


def check_sort(env: Env, expr: tree.Expr, arity: str = "") -> Sort:
    """Of a parameter or the result of a function."""
    name = tree.dotted(expr)
    if name in _ONLY_SORTS:
        sort = _ONLY_SORTS[name]
    elif isinstance(expr, tree.Call) and tree.dotted(expr.callee) in ("array", "list"):
        if len(expr.arguments) != 1:
            raise error("this takes the kind of its items", expr.span)
        sort = sorts.list_of(check_sort(env, plain(expr.arguments[0])))
    elif name and not (env.find(name) or scalar_named(name) or name in _PLAIN):
        if name not in type_sets.OPEN_SETS:
            others = [*_ONLY_SORTS, *_PLAIN]
            raise env.unknown("kind", name, expr.span, ["enum", "attr"], others)
        sort = sorts.TYPE
    else:
        sort = check_kind(env._replace(names={}), expr).sort
    sort = sorts.BOOL if sort is sorts.UNIT else sort
    return sorts.with_arity(sort, arity)


def is_only_for_attributes(env: Env, expr: tree.Expr) -> bool:
    """Whether it is a kind that cannot be meant as the type of a value."""
    if isinstance(expr, tree.Call):
        callee = tree.dotted(expr.callee) or ""
        if callee == "list" and len(expr.arguments) == 1:
            return _is_union(env, [expr.arguments[0].value])
        return callee in _CALLED and not env.find(callee)
    if (name := tree.dotted(expr)) is None:
        return isinstance(expr, tree.Mlir) and expr.text[0] == "#"
    if name.partition(".")[0] in env.names:
        return False
    if (declared := env.find(name)) is None:
        return name in _PLAIN
    if declared.keyword == "alias":
        return isinstance(env.checker.head(declared, expr.span).body, ex.KindValue)
    return declared.keyword in ("enum", "flags", "attr") or _is_of_attributes(declared)


def names_kind(env: Env, value: tree.Expr) -> bool:
    """Whether an alias's value is a kind. There `#d.a` is an attribute, and `i8 | i16` a set."""
    terms = (term for term in _terms(value) if not isinstance(term, tree.Mlir))
    return any(is_only_for_attributes(env, term) for term in terms)

"""The kinds of attributes, and the sorts of functions' parameters."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping, Sequence
from typing import Literal

from attrs import evolve
from xdsl.dialects.builtin import IntegerType
from xdsl.utils.exceptions import VerifyException

from odsgen.generator.check.expressions.arguments import plain
from odsgen.generator.check.expressions.evaluation import scope_of
from odsgen.generator.check.expressions.literals import parametric_named
from odsgen.generator.check.names.resolution import Env, coerce
from odsgen.generator.check.sources import Declared
from odsgen.generator.model import expressions as ex
from odsgen.generator.model import sorts
from odsgen.generator.model.definitions import Attr, Enum, Kind, KindForm
from odsgen.generator.model.expressions import Expr, builtin, constant
from odsgen.generator.model.sorts import Sort
from odsgen.generator.runtime.expressions.functions import Choices
from odsgen.generator.runtime.support.diagnostics import error
from odsgen.generator.runtime.support.environment import UNDEFINED, Unknown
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
KIND_NAMES = (*_PLAIN, *_ONLY_SORTS, "array", "list")
UNKNOWN_KIND = Kind("ATTRIBUTE", sorts.ANY, "")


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
            _require_item(env, item, inner)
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
    if declared and is_kind_alias(env, declared):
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


def is_kind_alias(env: Env, declared: Declared) -> bool:
    """Whether it is an alias of a kind of attribute, such as `i64 | string`."""
    value = declared.item.value if declared.keyword == "alias" else None
    inner = env.at(declared.file)._replace(names={})
    terms = [t for t in _terms(value) if not isinstance(t, tree.Mlir)] if value else []
    return any(_is_plainly_a_kind(inner, term) for term in terms)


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


def _require_item(env: Env, item: Kind, expr: tree.Expr) -> None:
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


def declare_attr(env: Env, param: tree.Param) -> Attr:
    """All but its range and its default, which may name its neighbours."""
    kind = UNKNOWN_KIND
    with env.checker:
        kind = check_kind(env, param.kind)
        if param.arity == "...":
            _require_item(env, kind, param.kind)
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


def is_only_for_attributes(env: Env, expr: tree.Expr) -> bool:
    """Whether it is a kind that cannot be meant as the type of a value."""
    if (name := tree.dotted(expr) or "").partition(".")[0] in env.names:
        return False
    if (declared := env.find(name)) and is_kind_alias(env, declared):
        return True
    return _is_plainly_a_kind(env, expr)


def _is_plainly_a_kind(env: Env, expr: tree.Expr) -> bool:
    if isinstance(expr, tree.Call):
        callee = tree.dotted(expr.callee) or ""
        if callee == "list" and len(expr.arguments) == 1:
            item = expr.arguments[0].value
            return bool(scalar_named(item.span.text)) or _is_plainly_a_kind(env, item)
        return callee in ("array", "symbol", "Type", "Attribute") and not env.find(
            callee
        )
    if (name := tree.dotted(expr)) is None:
        return isinstance(expr, tree.Mlir) and expr.text[0] == "#"
    if declared := env.find(name):
        is_defined = declared.keyword in ("enum", "flags", "attr")
        return is_defined or _is_of_attributes(declared)
    return name in _PLAIN and name not in env.names

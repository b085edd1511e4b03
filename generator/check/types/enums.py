"""`enum` and `flags`."""

from __future__ import annotations

import re
from typing import Any

from odsgen.generator.check.checker import Checker
from odsgen.generator.check.expressions.arguments import match_arguments, plain
from odsgen.generator.check.names.duplicates import Distinct
from odsgen.generator.check.names.resolution import Env
from odsgen.generator.check.sources import Declared
from odsgen.generator.model import sorts
from odsgen.generator.model.definitions import Case, Enum
from odsgen.generator.model.expressions import Expr, constant
from odsgen.generator.model.sorts import Sort
from odsgen.generator.runtime.expressions.functions import Choices
from odsgen.generator.runtime.support.diagnostics import Note, error
from odsgen.generator.runtime.types.type_functions import scalar_named
from odsgen.generator.syntax import tree

_OPTIONS = {
    "separator": ("separator", sorts.STRING),
    "quoted": ("is_quoted", sorts.BOOL),
}


def check_enum(checker: Checker, declared: Declared) -> Enum:
    item, env = declared.item, Env(checker, declared.file)
    is_flags = item.keyword == "flags"
    storage, options = _storage(env, item.value)
    integer: Any = scalar_named(storage) or scalar_named("i64")
    width, (least, beyond) = integer.bitwidth, integer.value_range()
    names = Distinct(checker)
    cases: list[Case] = []
    earlier: dict[str, Expr] = {}
    owners: dict[int, tree.Name] = {}
    following = 1 if is_flags else 0
    lowest = highest = 0
    for case in item.cases:
        with checker:
            names.add(case.name)
            value = following
            if case.value:
                value = _value(env.binding(earlier), case.value, is_flags)
            place = (case.value or case.name).span
            if not (0 if is_flags else least) <= value < beyond:
                room = f"{width} bits" if storage[0] in "i#" else storage
                raise error(f"{value} does not fit in {room}", place)
            low, high = min(value, lowest), max(value, highest)
            if low < 0 and high >> width - 1:
                raise error(f"with a negative case, all must fit in si{width}", place)
            if (owner := owners.setdefault(value, case.name)) is not case.name:
                note = Note(f"`{owner.text}` has it too", owner.span)
                raise error(f"two cases have the value {value}", place, note)
            cases.append(Case(case.name.text, value, case.doc))
            earlier[case.name.text] = constant(value)
            lowest, highest = low, high
            following = 1 << highest.bit_length() if is_flags else value + 1
    ref, span = checker.ref(declared), item.name.span
    return Enum(ref, is_flags, item.doc, span, tuple(cases), storage, **options)


def _constant(env: Env, expr: tree.Expr, sort: Sort) -> Any:
    found = env.constant(expr, sort, "this must be a constant")
    return env.checker.evaluator.value(found, expr.span)


def _value(env: Env, expr: tree.Expr, is_flags: bool) -> int:
    found = _constant(env, expr, sorts.CHOICES if is_flags else sorts.INT)
    total = 0
    for part in found if isinstance(found, Choices) else [found]:
        if not isinstance(part, int):
            raise error("the value of a case must be an integer", expr.span)
        total |= part
    return total


def _format(env: Env, expr: tree.Expr) -> str:
    text: str = _constant(env, expr, sorts.STRING)
    literals = r"(\s*`(|[ :,=<>(){}\[\]]|[A-Za-z_]\w*)`)*\s*"
    if not re.fullmatch(rf"{literals}\$value{literals}", text, re.ASCII):
        raise error("an enum's format is `$value`, with literals around it", expr.span)
    if re.search(r"\w`\s*``\s*(\$|`\w)|(\$value|\w`)\s*``\s*`\w", text):
        raise error("`` here would print two words as one", expr.span)
    marks = "".join(re.findall(r"[][<>(){}]", text))
    while pair := re.search(r"<>|\(\)|\[]|{}", marks):
        marks = marks.replace(pair[0], "")
    if marks:
        raise error(f"the `{marks[0]}` of this format has no partner", expr.span)
    return text


def _storage(env: Env, expr: tree.Expr | None) -> tuple[str, dict[str, Any]]:
    if expr is None:
        return "i32", {}
    options: dict[str, Any] = {}
    callee = tree.dotted(expr.callee) if isinstance(expr, tree.Call) else None
    if isinstance(expr, tree.Call) and callee in ("attr", "integer"):
        names = ["storage", "separator", "quoted", *["format"] * (callee == "attr")]
        given = match_arguments(callee, expr.arguments, names, names[:1], expr.span)
        for name, (field, sort) in _OPTIONS.items():
            if name in given:
                options[field] = _constant(env, plain(given[name]), sort)
        if options.get("separator", ",").strip(" ") not in (",", "|"):
            message = "the separator is a comma or a bar"
            raise error(message, given["separator"].value.span)
        if "format" in given:
            options["format"] = _format(env, plain(given["format"]))
        expr = plain(given["storage"])
    if callee == "attr":
        name = _constant(env, expr, sorts.STRING)
        if not re.fullmatch(r"[A-Za-z_][\w.]*", name, re.ASCII):
            raise error(f"`{name}` cannot be the name of an attribute", expr.span)
        if not env.file.namespace.is_dialect:
            raise error("only a dialect can have an attribute", expr.span)
        return f"#{env.file.namespace.home.name}.{name}", options
    if not re.fullmatch(r"[su]?i[1-9]\d{0,2}", expr.span.text):
        message = 'an enum is stored as an integer type, or as `attr("name")`'
        raise error(message, expr.span)
    return expr.span.text, options

"""`type` and `attr`."""

from __future__ import annotations

import re

from attrs import evolve

from odsgen.generator.check.checker import Checker
from odsgen.generator.check.expressions.literals import interpolate
from odsgen.generator.check.formats.first_sets import misnamed
from odsgen.generator.check.formats.parameter_formats import check_parameter_format
from odsgen.generator.check.names.duplicates import Distinct
from odsgen.generator.check.names.resolution import Env
from odsgen.generator.check.ops.clauses import Body, check_verify, clauses_of
from odsgen.generator.check.ops.interfaces import implementations, with_instance
from odsgen.generator.check.ops.traits import check_parametric_traits
from odsgen.generator.check.sources import Declared
from odsgen.generator.check.types.attributes import (
    declare_attr,
    finish_attr,
    verify_attr,
)
from odsgen.generator.model import expressions as ex
from odsgen.generator.model.definitions import Parametric
from odsgen.generator.model.expressions import Expr
from odsgen.generator.model.sorts import Sort, SortName
from odsgen.generator.runtime.support.diagnostics import error
from odsgen.generator.runtime.support.python_names import field_name


def require_dialect(checker: Checker, declared: Declared) -> None:
    """For an op, a type or an attribute, whose name the IR must be able to spell."""
    span = declared.item.name.span
    if not declared.file.namespace.is_dialect:
        message = "a library cannot define this; start the file with `dialect NAME`"
        checker.report(message, span)
    elif declared.keyword == "op":
        if not (
            re.fullmatch(r'[^ "\\]+', name := declared.name) and name.isprintable()
        ):
            message = "an op's name is printable text without a space, `\"` or `\\`"
            checker.report(message, span)
    elif fault := misnamed(declared.name):
        checker.report(fault, span)


def check_parameters(checker: Checker, declared: Declared) -> Parametric:
    """Apart from the rest, so that a type's `verify` can ask about its own kind."""
    item, env = declared.item, Env(checker, declared.file)
    require_dialect(checker, declared)
    params = (*item.signature.params, *item.signature.attributes)
    names = Distinct(checker, field_name)
    params = tuple(param for param in params if names.add(param.name))
    attrs = [declare_attr(env, param) for param in params]
    env = env.binding({a.name: ex.Field(a.name, sort=a.kind.sort) for a in attrs})
    for at, param in enumerate(params):
        attrs[at] = finish_attr(env, attrs[at], param)
        if attrs[at].default or attrs[at].allowed:
            with checker:
                verify_attr(env, attrs[at], param, [{}])
    name, ref = declared.full_name, checker.ref(declared)
    is_type = item.keyword == "type"
    return Parametric(name, ref, is_type, item.doc, item.name.span, tuple(attrs))


def check_parametric(checker: Checker, declared: Declared) -> Parametric:
    head: Parametric = checker.draft(declared, "head")
    names = {a.name: ex.Field(a.name, sort=a.kind.sort) for a in head.parameters}
    env = Env(checker, declared.file, names)
    body = Body(checker, clauses_of(checker, declared))
    if head.is_type:
        body.allow_only(("verify", "format", "implements", "llvm"), "a type")
    else:
        body.allow_only(("verify", "format", "implements"), "an attribute")
    check_parametric_traits(checker, head, body)
    checks, format = [], head.format
    llvm: Expr | None = None
    for written in body["verify"]:
        with checker:
            checks.append(check := check_verify(env, written))
            if "target" in checker.inputs(check.condition):
                message = "a type or an attribute is verified without a target"
                raise error(message, written.clause.values[0].span)
    for clause, file in reversed(body["llvm"]):
        with checker:
            assert clause.text is not None
            text = interpolate(env.at(file), clause.text)
            guard = env.guard(clause.guard)
            if guard and llvm is None:
                message = "the last `llvm` of a type takes no `if`"
                raise error(message, clause.keyword.span)
            llvm = ex.If(guard, text, llvm, sort=text.sort) if guard and llvm else text
    found = evolve(head, traits=tuple(body.traits), checks=tuple(checks), llvm=llvm)
    with checker:
        format = check_parameter_format(env, found, body["format"][-1:])
    subject: SortName = "type" if head.is_type else "attribute"
    inner = with_instance(env, Sort(subject, about=head.ref))
    implements = implementations(inner, body, declared.item.body, subject)
    return evolve(found, format=format, implements=implements)

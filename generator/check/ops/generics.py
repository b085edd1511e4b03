"""An op's generics: their bounds, and the rows that the finite ones give."""

from __future__ import annotations

from typing import NamedTuple

from attrs import evolve

from odsgen.generator.check.names.resolution import Env, coerce
from odsgen.generator.check.ops import overload_tables
from odsgen.generator.check.rules.type_flow import common_types
from odsgen.generator.check.sources import File
from odsgen.generator.model import expressions as ex
from odsgen.generator.model import sorts
from odsgen.generator.model.definitions import Check, Generic
from odsgen.generator.model.expressions import UNKNOWN, Expr, builtin, constant
from odsgen.generator.model.sorts import Sort
from odsgen.generator.runtime.support.diagnostics import error
from odsgen.generator.runtime.types.type_sets import as_set
from odsgen.generator.syntax import tree


class Bound(NamedTuple):
    """What a generic ranges over: as its family says, or as the op's `[...]` narrows it."""

    name: tree.Name
    declared: tree.Expr | None
    given: tuple[tree.Expr, File] | None = None
    is_open: bool = False
    """Whether only an op will say what it is, as in a family that is checked alone."""


def generic_field(generic: Generic) -> ex.Field:
    bound = generic.bound.sort
    sort = Sort("type", about=bound.about)
    if generic.bound is UNKNOWN:
        sort = sorts.ANY
    elif bound.name in ("choices", "int"):
        sort = sorts.INT
    return ex.Field(generic.name, sort=sort)


class Generics:
    """Each can name those before it."""

    def __init__(self, env: Env) -> None:
        self._checker = env.checker
        self.env = env
        self.rows = overload_tables.Rows()
        self.checks: list[Check] = []
        """What a bound says that only a `verify` clause can enforce."""

    def add(self, bound: Bound) -> Generic:
        name = bound.name
        generic = Generic(name.text, ex.ANY_TYPE, "Any", False, name.span)
        with self._checker:
            generic = self._bounded(generic, bound)
        self.env = self.env.binding({name.text: generic_field(generic)})
        return generic

    def _bounded(self, generic: Generic, bound: Bound) -> Generic:
        expr, file = bound.given or (bound.declared, self.env.file)
        if expr is None:
            return evolve(generic, bound=UNKNOWN) if bound.is_open else generic
        name, found = generic.name, self.env.at(file).infer(expr, sorts.SET)
        if found.sort.element.name != "int" or found.sort.name == "list":
            coerce(found, sorts.SET, expr.span, f"the bound of `{name}`")
        rows = overload_tables.extend(self._checker, self.rows, name, found, expr.span)
        self.rows = rows or self.rows
        if not rows and not self._checker.is_closed(found):
            self._require(name, found, expr)
            found = ex.Known("Any", sort=Sort("set", about=found.sort.about))
        generic = Generic(name, found, expr.span.text, bool(rows), generic.span)
        family = bound.declared
        if bound.given and family and family.span.text != expr.span.text:
            self._within_family(generic, family, expr)
        return generic

    def _require(self, name: str, allowed: Expr, expr: tree.Expr) -> None:
        field = ex.Field(name, sort=sorts.TYPE)
        words = constant(f"`{name}` must be {expr.span.text}, not ")
        test = builtin("isa", sorts.BOOL, field, allowed)
        message = builtin("text", sorts.STRING, words, field)
        self.checks.append(Check(test, message, f"isa({name}, {expr.span.text})"))

    def _within_family(
        self, generic: Generic, family: tree.Expr, given: tree.Expr
    ) -> None:
        checker, name = self._checker, generic.name
        allowed = self.env.infer(family, sorts.SET)
        only = f"the family allows only {family.span.text}"
        if generic.is_finite and self.rows.decide(checker, allowed):
            is_single = allowed.sort.name in ("type", "int")
            for row in self.rows.rows:
                members = checker.evaluator.value(allowed, family.span, row)
                if members != row[name] and (is_single or row[name] not in members):
                    raise error(f"{only}, not {row[name]}", given.span)
            return
        self._require(name, allowed, family)
        bounds = allowed, generic.bound
        if all(map(checker.is_closed, bounds)):
            sets = (checker.evaluator.value(each, given.span) for each in bounds)
            if common_types(*map(as_set, sets)) is None:
                raise error(f"{only}, not {given.span.text}", given.span)

"""An op's generics: their bounds, and the rows that the finite ones give."""

from __future__ import annotations

from typing import NamedTuple

from attrs import evolve

from odsgen.generator.check.expressions import dependencies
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
        if (found.sort.item or found.sort).name != "int" or found.sort.name == "list":
            coerce(found, sorts.SET, expr.span, f"the bound of `{name}`")
        rows = overload_tables.extend(self._checker, self.rows, name, found, expr.span)
        self.rows = rows or self.rows
        if not rows and not dependencies.is_closed(self._checker, found):
            self._require(name, found, expr)
            found = ex.Known("Any", sort=Sort("set", about=found.sort.about))
        if (
            bound.given
            and bound.declared
            and bound.declared.span.text != expr.span.text
        ):
            self._within_family(name, found, bound.declared, expr, bool(rows))
        return Generic(name, found, expr.span.text, bool(rows), generic.span)

    def _require(self, name: str, allowed: Expr, expr: tree.Expr) -> None:
        field = ex.Field(name, sort=sorts.TYPE)
        words = constant(f"`{name}` must be {expr.span.text}, not ")
        test = builtin("isa", sorts.BOOL, field, allowed)
        message = builtin("text", sorts.STRING, words, field)
        self.checks.append(Check(test, message, f"isa({name}, {expr.span.text})"))

    def _within_family(
        self,
        name: str,
        bound: Expr,
        declared: tree.Expr,
        given: tree.Expr,
        is_finite: bool,
    ) -> None:
        allowed = self.env.infer(declared, sorts.SET)
        if not is_finite or not self.rows.decide(self._checker, allowed):
            self._require(name, allowed, declared)
            self._require_overlap(allowed, bound, declared, given)
            return
        for row in self.rows.rows:
            members = self._checker.evaluator.value(allowed, declared.span, row)
            if members != row[name] and (
                allowed.sort.name in ("type", "int") or row[name] not in members
            ):
                message = (
                    f"the family allows only {declared.span.text}, not {row[name]}"
                )
                raise error(message, given.span)

    def _require_overlap(
        self, allowed: Expr, bound: Expr, declared: tree.Expr, given: tree.Expr
    ) -> None:
        if all(
            dependencies.is_closed(self._checker, each) for each in (allowed, bound)
        ):
            sets = (
                self._checker.evaluator.value(e, given.span) for e in (allowed, bound)
            )
            if common_types(*map(as_set, sets)) is None:
                only = f"only {declared.span.text}, not {given.span.text}"
                raise error(f"the family allows {only}", given.span)

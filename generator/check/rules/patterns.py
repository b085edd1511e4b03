"""The left side of a rule."""

from __future__ import annotations

import math
from contextlib import suppress

from attrs import evolve
from xdsl.utils.exceptions import VerifyException

from odsgen.generator.check.expressions.arguments import plain
from odsgen.generator.check.names.duplicates import Distinct
from odsgen.generator.check.names.resolution import Env
from odsgen.generator.check.rules.building import split_arguments
from odsgen.generator.model import expressions as ex
from odsgen.generator.model import patterns as pat
from odsgen.generator.model import sorts
from odsgen.generator.model.definitions import Attr, Op, Slot
from odsgen.generator.model.expressions import Expr, constant
from odsgen.generator.model.sorts import Sort
from odsgen.generator.runtime.support.diagnostics import error
from odsgen.generator.runtime.support.python_names import field_name
from odsgen.generator.runtime.support.spelling import is_near
from odsgen.generator.runtime.types.type_functions import scalar_named
from odsgen.generator.runtime.types.type_sets import OPEN_SETS
from odsgen.generator.syntax import tree

_DEEPEST = 32
_NUMBERS = ("true", "false", "dynamic", "infinity")
_SCALARS = ("i8", "i16", "i32", "i64", "f16", "f32", "f64")
_CONSTANTS = {*_NUMBERS, *OPEN_SETS, *_SCALARS, "none"}


class Patterns:
    def __init__(self, env: Env) -> None:
        self._env = env
        self._names = Distinct(env.checker, field_name)
        self._first: dict[str, tree.Name] = {}
        self.bindings: dict[str, Expr] = {}

    def op(self, expr: tree.Expr, depth: int = 0) -> pat.Match:
        if not isinstance(expr, tree.Call):
            message = "expected an op with its operands, as in `add(a, b)`"
            raise error(message, expr.span)
        if depth > _DEEPEST:
            raise error(f"a pattern may nest {_DEEPEST} ops, no more", expr.span)
        declared = self._env.need(expr.callee, "op")
        op: Op = self._env.checker.head(declared, expr.callee.span)
        slots = {slot.name: slot for slot in op.slots}
        attrs = {attr.name: attr for attr in op.attributes}
        others = {part.name: (sorts.REGION, part.arity) for part in op.regions}
        others |= {part.name: (sorts.BLOCK, part.arity) for part in op.successors}
        given = split_arguments(op, expr, [*(s.name for s in op.results), *others], [])
        for attr in op.attributes:
            if attr.is_required and attr.name not in given:
                message = (
                    f"this can never match: `{attr.name}` is left out, and has no default;"
                    f" write `{attr.name} = _` to take any"
                )
                raise error(message, expr.span)
        parts: dict[str, pat.Pattern] = {}
        for name, arguments in given.items():
            if name in slots:
                parts[name] = self._slot(slots[name], arguments, depth)
            elif name in attrs:
                parts[name] = self._attribute(attrs[name], arguments[0])
            else:
                sort, arity = others[name]
                sort = sorts.with_arity(sort, arity)
                parts[name] = self._bind(plain(arguments[0]), sort)
        return pat.Match(op, parts, span=expr.span)

    def _bind(self, expr: tree.Expr, sort: Sort) -> pat.Bind:
        if not isinstance(expr, tree.Name):
            raise error("expected a name to bind, or `_`", expr.span)
        if expr.text in _CONSTANTS:
            message = f"this binds the name `{expr.text}`, and so matches anything"
            self._env.checker.warn(message, expr.span)
        name = expr.text
        if name != "_" and self._names.add(self._first.setdefault(name, expr)):
            earlier = self.bindings.setdefault(name, ex.Field(name, sort=sort))
            if not sorts.common(earlier.sort, sort):
                message = f"`{name}` is {earlier.sort} already, so cannot be {sort}"
                raise error(message, expr.span)
        return pat.Bind(name, span=expr.span)

    def _slot(self, slot: Slot, given: list[tree.Argument], depth: int) -> pat.Pattern:
        first, sort = given[0], Sort("value", about=slot.type.sort.about)
        if slot.arity != "...":
            if first.spread:
                raise error(f"`{slot.name}` is not variadic", first.value.span)
            return self._value(first, sort, depth)
        if len(given) == 1 and isinstance(first.value, tree.List):
            given = [tree.Argument(None, e, None, False) for e in first.value.items]
        elif len(given) == 1 and (first.spread or first.name):
            return self._all(first, sort)
        items, rest = [], None
        for argument in given:
            if not argument.spread:
                items.append(self._value(argument, sort, depth))
            elif argument is given[-1]:
                rest = self._all(argument, sort)
            else:
                raise error("only the last item takes the rest", argument.value.span)
        return pat.Items(tuple(items), rest)

    def _all(self, argument: tree.Argument, item: Sort) -> pat.Pattern:
        return self._tested(self._bind(argument.value, sorts.list_of(item)), argument)

    def _value(self, argument: tree.Argument, sort: Sort, depth: int) -> pat.Pattern:
        expr = argument.value
        if isinstance(expr, tree.Call) and tree.dotted(expr.callee) == "const":
            if len(expr.arguments) == 1 and not expr.arguments[0].name:
                inner = self._constant(plain(expr.arguments[0]), sorts.ANY)
                return self._tested(pat.Const(inner), argument)
        if isinstance(expr, tree.Call):
            found = self.op(expr, depth + 1)
            if not found.op.results:
                message = f"this can never match: {found.op.name} has no result"
                raise error(message, expr.span)
            names = [slot.name for slot in found.op.results]
            if len(names) > 1 and set(names).isdisjoint(found.parts):
                message = (
                    f"this matches any result of {found.op.name}; to choose one, bind it"
                    f" as `{names[0]} = x` and compare that with the operand in an `if`"
                )
                self._env.checker.warn(message, expr.span)
            return self._tested(found, argument)
        if isinstance(expr, tree.Number):
            raise error(f"write `const({expr.span.text})`", expr.span)
        if argument.test and not sort.about:
            sort = Sort("value", about=self._env.infer(argument.test).sort.about)
        return self._tested(self._bind(expr, sort), argument)

    def _tested(self, pattern: pat.Pattern, argument: tree.Argument) -> pat.Pattern:
        if argument.test is None:
            return pattern
        allowed = self._closed(argument.test, sorts.SET)
        return pat.Typed(pattern, allowed, span=argument.test.span)

    def _closed(self, expr: tree.Expr, sort: Sort) -> Expr:
        fault = "a pattern holds only constants; use `if` for this"
        return self._env.constant(expr, sort, fault)

    def _constant(self, expr: tree.Expr, sort: Sort) -> pat.Pattern:
        name = expr.text if isinstance(expr, tree.Name) else None
        item = self._env.find(name) if name else None
        is_known = name in _NUMBERS or (item and item.keyword == "alias")
        if name and not is_known and not (sort.name == "type" and scalar_named(name)):
            return self._bind(expr, sort)
        found = self._closed(expr, sort)
        if found.sort.name in ("choices", "set"):
            raise error("a pattern holds one constant; use `if` for several", expr.span)
        return pat.Equals(found, span=expr.span)

    def _attribute(self, attr: Attr, argument: tree.Argument) -> pat.Pattern:
        sort, expr = attr.kind.sort, argument.value
        if sort.name == "enum" and sort.about and isinstance(expr, tree.Name):
            enum = self._env.checker.definition(sort.about)
            cases, owner = [case.name for case in enum.cases], sort.about.name
            binds = f"this binds the name `{expr.text}`, and matches every case"
            if expr.text in cases:
                message = f"{binds}; the case is `{owner}.{expr.text}`"
                self._env.checker.warn(message, expr.span)
            elif near := [case for case in cases if is_near(expr.text, case)]:
                message = f"{binds}; did you mean `{owner}.{near[0]}`?"
                self._env.checker.warn(message, expr.span)
        if argument.test and sort.name not in ("type", "attribute"):
            raise error(f"{sort} has no type to test", argument.test.span)
        plain(argument._replace(test=None))
        found = self._constant(expr, sort)
        if isinstance(found, pat.Equals) and attr.kind.form == "number":
            found = evolve(found, value=self._as_stored(attr, found.value))
        return self._tested(found, argument)

    def _as_stored(self, attr: Attr, number: Expr) -> Expr:
        """An `i8` holds 255 as -1, and an `f32` does not hold 0.1."""
        evaluator = self._env.checker.evaluator
        made, value = evaluator.attribute(attr), evaluator.value(number, None)
        with suppress(VerifyException):
            stored = made.read(made.store("", value))
            if stored != value and math.isfinite(stored):
                return constant(stored)
        return number

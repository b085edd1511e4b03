"""Follows the types that values can have through a rule, to find one that cannot fire."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from itertools import takewhile
from typing import NamedTuple

from xdsl.utils.exceptions import VerifyException

from odsgen.generator.check.checker import Checker
from odsgen.generator.check.expressions.evaluation import scope_of
from odsgen.generator.check.rules.bodies import (
    count_values,
    lambdas_in,
    typed_like,
    yields_like,
)
from odsgen.generator.check.rules.building import is_untyped_constant
from odsgen.generator.model import expressions as ex
from odsgen.generator.model import patterns as pat
from odsgen.generator.model.definitions import Attr, Op, Region, Slot
from odsgen.generator.model.expressions import Expr
from odsgen.generator.runtime.support.diagnostics import Span, error
from odsgen.generator.runtime.support.environment import UNDEFINED
from odsgen.generator.runtime.types import type_sets
from odsgen.generator.runtime.types.type_functions import INDEX
from odsgen.generator.runtime.types.type_sets import OPEN_SETS, TypeSet

_APART = {"Int", "Signed", "Unsigned", "Float", "Complex", "Function"}
_APART |= {"Vector", "MemRef", "Tensor"}
_INTEGERS = type_sets.like(type_sets.union(type_sets.Int, INDEX))
_NOT_INTEGERS = TypeSet("a float", lambda type: type not in _INTEGERS)


class Possible(NamedTuple):
    types: TypeSet = type_sets.Any
    tie: object = None
    """Values with equal ties have equal types."""

    def is_within(self, other: TypeSet) -> bool:
        if self.types.members is not None:
            return all(member in other for member in self.types.members)
        return other is type_sets.Any or str(other) == str(self.types)

    def is_always(self, other: Possible) -> bool:
        members = self.types.members or ()
        is_single = len(members) == 1 and members == other.types.members
        return is_single or (self.tie is not None and self.tie == other.tie)


def common_types(left: TypeSet, right: TypeSet) -> TypeSet | None:
    """No fewer types than the two have in common; None where they surely have none."""
    for one, other in (left, right), (right, left):
        if one.members is not None:
            common = [member for member in one.members if member in other]
            return type_sets.finite(common) if common else None
    names = {str(left), str(right)}
    if names == {"Int", str(_NOT_INTEGERS)}:
        return None
    if len(names) == 2 and all(name in _APART or _is_family(name) for name in names):
        return None
    return right if str(left) in OPEN_SETS and right is not type_sets.Any else left


def may_be_of_a_dialect(checker: Checker, op: Op, slot: Slot) -> bool:
    """Whether its type may be, or end in, a name such as `!llvm.ptr`."""
    types = Typing(checker, lowers=False).of_slot(op, slot, {}).types
    if types.members is not None:
        return any(re.search(r"![\w.$]+$", str(member)) for member in types.members)
    return bool(re.search(r"(^|\| )(!|Any\b|LLVMType|Function|where)", str(types)))


def _is_family(name: str) -> bool:
    return name[0] == "!" and " " not in name


def _tied(op: Op, slot: Slot, ties: dict[str, Possible], found: Possible) -> Possible:
    if any(generic.name == slot.generic for generic in op.generics):
        found = ties[slot.generic or ""] = found._replace(tie=found.tie or object())
    return found


def _narrow(
    found: Possible, other: Possible, what: str, span: Span | None, advice: str = ""
) -> Possible:
    types = common_types(found.types, other.types)
    if types is None:
        message = f"this can never fire: {what} must be {other.types}, but it is {found.types}"
        raise error(message + advice, span)
    return Possible(types, found.tie or other.tie)


class Typing:
    def __init__(self, checker: Checker, lowers: bool) -> None:
        """`lowers` says that builtin types turn into LLVM's on the way."""
        self._checker = checker
        self._lowers = lowers
        self._span: Span | None = None
        self._converted: Callable[[Possible], Possible] = lambda found: found
        self.values: dict[str, Possible] = {}
        self._locals: dict[str, Possible] | None = None
        """Inside a `do`."""
        self.is_certain = True
        """Whether the replacement always verifies."""

    def convert(self, converted: Callable[[Possible], Possible]) -> None:
        """From here on, values and ops have the types that a pass gives them."""
        self._converted, self.is_certain = converted, False
        self.values = {name: converted(was) for name, was in self.values.items()}

    def of_slot(self, op: Op, slot: Slot, ties: dict[str, Possible]) -> Possible:
        if slot.generic in ties and not (op.has("Unrollable") or op.has("Dual")):
            return ties[slot.generic]
        return self._converted(self._declared(op, slot))

    def _declared(self, op: Op, slot: Slot) -> Possible:
        evaluator, found = self._checker.evaluator, slot.type
        if op.has("Unrollable") or op.has("Dual"):
            return Possible()
        if op.table and slot.name in op.table.columns:
            cells = map(evaluator.literal, op.table.column(slot.name))
            return Possible(type_sets.finite(cells))
        found = next((g.bound for g in op.generics if g.name == slot.generic), found)
        if found.sort.name not in ("set", "type") or not self._checker.is_closed(found):
            return Possible()
        return Possible(type_sets.as_set(evaluator.value(found, slot.span)))

    def own(self, op: Op) -> list[Possible]:
        """For a clause, which sees its op's operands. Gives the op's results."""
        ties: dict[str, Possible] = {}
        for slot in op.operands:
            found = self.of_slot(op, slot, ties)
            self.values[slot.name] = _tied(op, slot, ties, found)
        return [self.of_slot(op, slot, ties) for slot in op.results]

    def match(
        self, pattern: pat.Match, result: Possible | None = None
    ) -> list[Possible]:
        op = pattern.op
        ties: dict[str, Possible] = {}
        if result and len(op.results) == 1:
            own = self.of_slot(op, op.results[0], ties)
            own = _narrow(own, result, f"the result of {op.name}", pattern.span)
            _tied(op, op.results[0], ties, own)
        parts = pattern.parts
        for slot in op.operands:
            found = _tied(op, slot, ties, self.of_slot(op, slot, ties))
            if slot.name in parts and slot.arity != "...":
                _tied(op, slot, ties, self._matched(parts[slot.name], found))
        for attr in op.attributes:
            if isinstance(part := parts.get(attr.name), pat.Equals):
                self._require_value(op, attr, part.value, part.span)
        return [self.of_slot(op, slot, ties) for slot in op.results]

    def _matched(self, pattern: pat.Pattern, found: Possible) -> Possible:
        match pattern:
            case pat.Match():
                self.match(pattern, found)
            case pat.Bind(name) if name != "_":
                earlier = self.values.get(name, found)
                found = _narrow(earlier, found, f"`{name}`", pattern.span)
                self.values[name] = found
            case pat.Typed(inner, allowed):
                test = self._checker.evaluator.value(allowed, pattern.span)
                tested = Possible(type_sets.as_set(test), found.tie)
                found = _narrow(tested, found, "this operand", pattern.span)
                return self._matched(inner, found)
        return found

    def _require_value(
        self, op: Op, attr: Attr, value: Expr, span: Span | None
    ) -> None:
        evaluator = self._checker.evaluator
        if not self._checker.is_closed(value) or attr.kind.form != "number":
            return
        made = evaluator.attribute(attr)
        try:
            stored = made.store(op.name, evaluator.value(value, span))
            if attr.allowed and self._checker.is_closed(attr.allowed):
                made.check_range(op.name, stored, scope_of({}))
        except (VerifyException, *UNDEFINED) as fault:
            raise error(f"this can never fire: {fault}", span) from None

    def of(self, expr: Expr) -> Possible:
        if isinstance(expr, ex.Field) and expr.sort.name == "value":
            return self.values.get(expr.name, Possible())
        if isinstance(expr, ex.Build):
            return self._built(expr)
        self.is_certain = False
        if self._locals is not None and isinstance(expr, ex.Local):
            return self._locals.get(expr.name, Possible())
        if self._locals is not None and isinstance(expr, ex.Let):
            bound = self.of(expr.bound)
            return self._within({expr.name: bound}, [expr.body])[0]
        value = expr.children[0] if is_untyped_constant(expr) else expr
        if value.sort.name == "float":
            return self._converted(Possible(_NOT_INTEGERS))
        match expr:
            case ex.Builtin("Constant", (number, ex.Literal(text))):
                type = self._checker.evaluator.literal(text)
                if number.sort.name == "float" and type in _INTEGERS:
                    raise error(f"a float is no constant of {type}", self._span)
                return self._converted(Possible(type_sets.finite([type])))
        if not isinstance(expr, ex.If | ex.Let | ex.For | ex.Where | ex.Do):
            for part in expr.children:
                self.of(part)
        return Possible()

    def _within(
        self, names: dict[str, Possible], exprs: Sequence[Expr]
    ) -> list[Possible]:
        outer, self._locals = self._locals, (self._locals or {}) | names
        try:
            return list(map(self.of, exprs))
        finally:
            self._locals = outer

    def _region(
        self,
        op: Op,
        region: Region,
        built: ex.Build,
        ties: dict[str, Possible],
        yields: dict[str | None, list[Possible]],
    ) -> None:
        """`yields` has the types that earlier regions gave, by the part that they are like."""

        def each(operand: str | None) -> list[Possible] | None:
            given = built.parts.get(operand or "")
            is_counted = isinstance(given, ex.List) and count_values(given) is not None
            return list(map(self.of, given.children)) if given and is_counted else None

        for do in lambdas_in(built.parts.get(region.name)):
            types: list[Possible] = []
            for slot in region.arguments or ():
                if not slot.arity:
                    types.append(self.of_slot(op, slot, ties))
                elif (found := each(typed_like(slot.type))) is not None:
                    types += found
                else:
                    break
            names = {p.name: Possible() for p in do.parameters}
            fixed = takewhile(lambda p: p.sort.name == "value", do.parameters)
            names |= zip((p.name for p in fixed), types, strict=False)
            items = do.body.items if isinstance(do.body, ex.List) else (do.body,)
            yielded, like = self._within(names, items), yields_like(op, region)
            if like and count_values(do.body) == len(items):
                wanted = yields.setdefault(like, each(like) or yielded)
                what = f"what the region `{region.name}` of {op.name} yields"
                for one, other in zip(yielded, wanted, strict=False):
                    _narrow(one, other, what, do.span)

    def _built(self, expr: ex.Build) -> Possible:
        op = self._checker.built[expr.ref]
        parts, ties = expr.parts, dict[str, Possible]()
        is_cast = self._lowers or op.name.startswith("llvm.")
        if is_cast or op.checks or op.requires or op.target_checks or op.attributes:
            self.is_certain = False
        for slot in op.operands:
            found = self.of(parts[slot.name]) if slot.name in parts else None
            if found and not is_cast:
                wanted = self.of_slot(op, slot, ties)
                if slot.generic in ties or slot.type.fields - {slot.generic}:
                    self.is_certain &= found.is_always(wanted)
                else:
                    self.is_certain &= found.is_within(wanted.types)
                what = f"`{slot.name}` of {op.name}"
                _tied(op, slot, ties, _narrow(found, wanted, what, expr.span))
        for attr in op.attributes:
            if attr.name in parts:
                self._require_value(op, attr, parts[attr.name], expr.span)
        yields: dict[str | None, list[Possible]] = {}
        for region in () if is_cast else op.regions:
            self.is_certain = False
            self._region(op, region, expr, ties, yields)
        self.is_certain &= not op.successors or not any(map(lambdas_in, parts.values()))
        is_single = len(op.results) == 1 and not is_cast
        if not is_single:
            return Possible()
        (result,) = op.results
        yielded = yields.get(typed_like(result.type) or result.name, [])
        return yielded[0] if len(yielded) == 1 else self.of_slot(op, result, ties)

    def replace(
        self, results: list[Possible], replacement: Expr, span: Span, stage: str = ""
    ) -> None:
        self._span = span
        found = self.of(replacement)
        if len(results) == 1 and not self._lowers:
            crosses = stage == "lower" and "!" in f"{found.types}{results[0].types}"
            advice = "; a `convert` rule for the op sees converted types" * crosses
            _narrow(found, results[0], "the replacement", span, advice)
        self.is_certain &= len(results) == 1 and found.is_always(results[0])

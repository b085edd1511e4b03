"""What the type rules of a pass do to the values that its other rules name."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from attrs import evolve

from odsgen.generator.check.checker import Checker
from odsgen.generator.check.expressions.members import parameters_of
from odsgen.generator.check.rules.type_flow import Possible, Typing, common_types
from odsgen.generator.model import expressions as ex
from odsgen.generator.model import sorts
from odsgen.generator.model.definitions import Op, Slot
from odsgen.generator.model.expressions import Expr, builtin
from odsgen.generator.model.library import TypeRule
from odsgen.generator.model.sorts import Sort
from odsgen.generator.runtime.support.diagnostics import Span, error, plural
from odsgen.generator.runtime.types.type_functions import scalar_named
from odsgen.generator.runtime.types.type_sets import as_set, finite, has_own_types


class Converted:
    def __init__(
        self, checker: Checker, rules: Sequence[TypeRule], is_whole: bool
    ) -> None:
        """Unless `is_whole`, some rule has a mistake, so a type may become anything."""
        self.changes_types = bool(rules) or not is_whole
        self.roots: set[str] = set()
        """The ops that the pass has had a rule for so far."""
        self._checker = checker
        self._is_whole = is_whole
        self._rules = [
            (as_set(checker.evaluator.value(rule.source, None)), rule)
            for rule in rules
            if not rule.is_attribute
        ]

    def of_slot(self, op: Op, slot: Slot) -> Possible:
        return Typing(self._checker, lowers=True).of_slot(op, slot, {})

    def _rules_for(self, value: Possible) -> list[TypeRule]:
        return [r for types, r in self._rules if common_types(types, value.types)]

    def _is_sure(self, value: Possible) -> bool:
        return any(value.is_within(types) and not r.guard for types, r in self._rules)

    def types(self, value: Possible) -> Possible:
        """What it can be in the pass. Only scalars are followed: others change with their parts."""
        rules, members = self._rules_for(value), value.types.members or ()
        if not self._is_whole or not all(
            scalar_named(str(t)) for t in members if not rules
        ):
            return Possible()
        if not rules:
            return value
        made = rules[0].replacement
        if len(rules) == 1 and self._is_sure(value) and isinstance(made, ex.Literal):
            if (type := scalar_named(made.text)) and not self._rules_for(
                found := Possible(finite([type]))
            ):
                return found
        return Possible()

    def count(self, value: Possible) -> int | None:
        """How many values it becomes, where that is known."""
        counts = {self._count(rule.replacement) for rule in self._rules_for(value)}
        counts.update(() if self._is_sure(value) else (1,))
        return counts.pop() if len(counts) == 1 and self._is_whole else None

    def _count(self, made: Expr) -> int | None:
        """What a rule makes is converted again, so may be split in turn."""
        if isinstance(made, ex.List):
            counts = [self._count(item) for item in made.items]
            return None if None in counts else len(counts)
        split = [t for t, rule in self._rules if rule.replacement.sort.name != "type"]
        if made.sort.name != "type":
            return None
        if isinstance(made, ex.Literal):
            type = self._checker.evaluator.literal(made.text)
            return None if any(type in types for types in split) else 1
        return (
            None if any(made.sort.about or not has_own_types(t) for t in split) else 1
        )

    def sort(self, original: Sort, value: Possible) -> Sort:
        """Of an operand, as a `convert` sees it. Several values may yet stand for one."""
        made = {rule.replacement.sort.about for rule in self._rules_for(value)}
        if original.name == "list":
            return sorts.VALUES if made else original
        is_list = any(r.replacement.sort.name != "type" for r in self._rules_for(value))
        if is_list or self.count(value) != 1:
            return sorts.ANY
        if not made:
            return original
        is_known = len(made) == 1 and self._is_sure(value)
        return Sort("value", about=made.pop() if is_known else None)

    def require_right_use(
        self,
        exprs: Sequence[Expr | None],
        operands: Mapping[str, tuple[Sort, Possible]],
        span: Span,
    ) -> None:
        """Of operands that are sure to be converted, each with what it was."""
        sure = {name: was for name, was in operands.items() if self._is_sure(was[1])}
        for part in (part for expr in exprs if expr for part in expr.walk()):
            if fault := self._misuse(part, sure):
                raise error(fault, part.span or span)

    def _misuse(self, part: Expr, sure: Mapping[str, tuple[Sort, Possible]]) -> str:
        def size(name: str) -> str:
            count = self.count(sure[name][1])
            return f"`{name}` is {plural(count or 0, 'value')} in this pass"

        counts = {name: self.count(was) for name, (_, was) in sure.items()}
        match part:
            case ex.Index(ex.Field(name), ex.Constant(int(at))):
                if (count := counts.get(name)) is not None and at >= count:
                    return size(name)
            case ex.Member(ex.Part(ex.Field(name)) | ex.Member(ex.Field(name)), member):
                if name in sure and member in self._lost_parameters(*sure[name]):
                    return f"`{name}` has the converted type; for the original, go through `self`"
            case ex.Build(ref, _, parts):
                op = self._checker.built[ref]
                for slot in (slot for slot in op.operands if slot.arity != "..."):
                    given = parts.get(slot.name)
                    name = given.name if isinstance(given, ex.Field) else ""
                    is_split = counts.get(name) not in (None, 1)
                    if is_split and not common_types(
                        self.of_slot(op, slot).types, sure[name][1].types
                    ):
                        return f"{size(name)}, but `{slot.name}` of {op.name} is one"
        return ""

    def _lost_parameters(self, sort: Sort, value: Possible) -> Collection[str]:
        if any(rule.replacement.sort.about for rule in self._rules_for(value)):
            return ()
        return parameters_of(self._checker, Sort("type", about=sort.about))


def for_externs(checker: Checker, part: Any) -> Any:
    """On the way to LLVM, an op casts its operands as it needs. An extern gets them cast."""
    if type(part) is tuple:
        return tuple(for_externs(checker, each) for each in part)
    if isinstance(part, dict):
        return {name: for_externs(checker, each) for name, each in part.items()}
    if not isinstance(part, Expr) or "extern" not in checker.inputs(part):
        return part
    new = {k: for_externs(checker, getattr(part, k)) for k in part.__match_args__}
    if isinstance(part, ex.Call) and checker.declared[part.ref].keyword == "extern":
        new["arguments"] = tuple(map(_lowered, new["arguments"]))
    return evolve(part, **new)


def _lowered(argument: Expr) -> Expr:
    is_value = argument.sort.element.name == "value"
    return builtin("lowered", argument.sort, argument) if is_value else argument

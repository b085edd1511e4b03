"""What the type rules of a pass do to the values that its other rules name."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeVar, cast

from attrs import evolve

from odsgen.generator.check.checker import Checker
from odsgen.generator.check.rules.type_flow import Possible, common_types
from odsgen.generator.model import expressions as ex
from odsgen.generator.model import sorts
from odsgen.generator.model.expressions import Expr, builtin
from odsgen.generator.model.library import TypeRule
from odsgen.generator.model.sorts import Sort
from odsgen.generator.runtime.types.type_sets import as_set

_T = TypeVar("_T")


class Converted:
    def __init__(
        self, checker: Checker, rules: Sequence[TypeRule], is_whole: bool
    ) -> None:
        """Unless `is_whole`, some rule has a mistake, so a type may become anything."""
        self.changes_types = bool(rules) or not is_whole
        self._is_whole = is_whole
        self._rules = [
            (as_set(checker.evaluator.value(rule.source, None)), rule)
            for rule in rules
            if not rule.is_attribute
        ]

    def _rules_for(self, value: Possible) -> list[TypeRule]:
        return [r for types, r in self._rules if common_types(types, value.types)]

    def count(self, value: Possible) -> int | None:
        """How many values it becomes, where that is known."""
        counts = {self._count(rule.replacement) for rule in self._rules_for(value)}
        if not any(value.is_within(t) and not r.guard for t, r in self._rules):
            counts.add(1)
        return counts.pop() if len(counts) == 1 and self._is_whole else None

    def _count(self, made: ex.Expr) -> int | None:
        """A type of a dialect's may be converted again, and so may any if several are made."""
        if isinstance(made, ex.List):
            counts = [self._count(item) for item in made.items]
            return None if None in counts else len(counts)
        if made.sort.name != "type":
            return None
        splitting = [t for t, r in self._rules if r.replacement.sort.name != "type"]
        is_plain = not made.sort.about and isinstance(made, ex.Literal)
        if is_plain and all(
            made.text != str(m) for t in splitting for m in t.members or ()
        ):
            return 1 if all(t.members or t.family for t in splitting) else None
        return None if splitting else 1

    def sort(self, original: Sort, value: Possible) -> Sort:
        """Of an operand, as a `convert` sees it."""
        if original.name == "list":
            return sorts.VALUES if self._rules_for(value) else original
        if self.count(value) != 1:
            return sorts.ANY
        made = {rule.replacement.sort.about for rule in self._rules_for(value)}
        if not made:
            return original
        return Sort("value", about=made.pop() if len(made) == 1 else None)


def for_externs(checker: Checker, part: _T) -> _T:
    """On the way to LLVM, an op casts its operands as it needs. An extern gets them cast."""
    if isinstance(part, tuple):
        return cast(_T, tuple(for_externs(checker, each) for each in part))
    if isinstance(part, dict):
        return cast(_T, {k: for_externs(checker, each) for k, each in part.items()})
    if not isinstance(part, Expr) or "extern" not in checker.inputs(part):
        return part
    names = part.__match_args__
    new = {name: for_externs(checker, getattr(part, name)) for name in names}
    if isinstance(part, ex.Call) and checker.declared[part.ref].keyword == "extern":
        new["arguments"] = tuple(
            (
                builtin("lowered", each.sort, each)
                if each.sort.element.name == "value"
                else each
            )
            for each in new["arguments"]
        )
    return cast(_T, evolve(part, **new))

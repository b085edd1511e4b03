"""Picks out, among the rules for one root op, the few that can match a given op."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from typing import Any

from xdsl.ir import Operation, OpResult
from xdsl.utils.exceptions import VerifyException

from odsgen.generator.runtime.expressions import constants
from odsgen.generator.runtime.ops.definition import Definition
from odsgen.generator.runtime.rewriting.patterns import Const, Equals, Match, untyped
from odsgen.generator.runtime.rewriting.rules import Rule
from odsgen.generator.runtime.rewriting.tracing import TRACED
from odsgen.generator.runtime.support.environment import UNDEFINED, Unknown

# So few are quicker to try than to look up.
_FEW = 4

# An op, and the part of it to go on by. Either operand of a commutative op will do.
_Step = tuple[Definition, tuple[str, ...]]
# The steps from the root, and what to ask of the last part: its `value`, the name of
# the `op` that defines it, or the number that it is a `constant` of.
Question = tuple[tuple[_Step, ...], str]
_Numbered = tuple[int, Rule, dict[Question, Hashable]]


def _demands(
    pattern: Match, path: tuple[_Step, ...] = ()
) -> Iterator[tuple[Question, Hashable]]:
    for name, part in pattern.fields.items():
        names = tuple(pattern.swappable) if name in pattern.swappable else (name,)
        steps = (*path, (pattern.definition, names))
        if isinstance(part := untyped(part), Match):
            yield (steps, "op"), part.name
            yield from _demands(part, steps)
        elif isinstance(part, Equals) and isinstance(part.value, Hashable):
            yield (steps, "value"), part.value
        elif isinstance(part, Const) and isinstance(part.value, Equals):
            if isinstance(part.value.value, int | float):
                yield (steps, "constant"), part.value.value


def _answers(found: Any, steps: Sequence[_Step], what: str) -> Iterator[Hashable]:
    """An integer constant has two: its signed reading and its unsigned one."""
    with suppress(Unknown, VerifyException, *UNDEFINED):
        if steps:
            definition, names = steps[0]
            found = found.op if isinstance(found, OpResult) else found
            if getattr(found, "name", None) == definition.name:
                parts = definition.parts(found)
                for name in names:
                    yield from _answers(
                        definition.readers[name](parts), steps[1:], what
                    )
        elif what == "constant" and isinstance(found := constants.value_of(found), int):
            yield from {constants.signed(found), constants.unsigned(found)}
        else:
            yield from {found.op.name if what == "op" else found}


class _Node:
    """Rules divided by what they demand in answer to one question."""

    def __init__(self, rules: Sequence[_Numbered]) -> None:
        self._rules = rules
        self._question: Question | None = None
        distinct = Counter(q for q, _ in {d for *_, ds in rules for d in ds.items()})
        if len(rules) <= _FEW or not distinct:
            return
        self._question = question = distinct.most_common(1)[0][0]
        groups: dict[Hashable, list[_Numbered]] = {}
        others = []
        for number, rule, demands in rules:
            rest = {q: answer for q, answer in demands.items() if q != question}
            if question in demands:
                groups.setdefault(demands[question], []).append((number, rule, rest))
            else:
                others.append((number, rule, rest))
        self._by_answer = {answer: _Node(group) for answer, group in groups.items()}
        self._others = _Node(others)

    def candidates(self, op: Operation) -> Iterator[_Numbered]:
        if self._question is None:
            yield from self._rules
            return
        for answer in set(_answers(op, *self._question)):
            if answer in self._by_answer:
                yield from self._by_answer[answer].candidates(op)
        yield from self._others.candidates(op)


class RuleIndex:
    def __init__(self, rules: Sequence[Rule]) -> None:
        self._rules = rules
        self._tree = len(rules) > _FEW and _Node(
            [
                (number, rule, dict(_demands(rule.pattern)) if rule.pattern else {})
                for number, rule in enumerate(rules)
            ]
        )

    def candidates(self, op: Operation) -> Sequence[Rule]:
        """In their order. Each must still be matched."""
        # A trace tells why each rule does not match.
        if not self._tree or TRACED.get():
            return self._rules
        found = sorted(self._tree.candidates(op), key=lambda each: each[0])
        return [rule for _, rule, _ in found]

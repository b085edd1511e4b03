"""Applies a pass's rules, and lets all other ops follow."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from xdsl.ir import Operation

from odsgen.compiler.passes.environment import PassEnvironment
from odsgen.compiler.passes.greedy import Outcome, apply_greedily
from odsgen.compiler.passes.rule_passes import leftovers
from odsgen.compiler.passes.rule_passes.converter import PassConverter
from odsgen.compiler.passes.rule_passes.following import Following
from odsgen.compiler.passes.rule_passes.rewriter import (
    PassRewriter,
    on_converted_operands,
)
from odsgen.generator.runtime.expressions.scope import Scope, operation
from odsgen.generator.runtime.ir.locations import place_of
from odsgen.generator.runtime.ir.walk import op_name, reverse_post_order, walk
from odsgen.generator.runtime.ops.definition import definition_of
from odsgen.generator.runtime.ops.memory_effects import PURE, effects_of
from odsgen.generator.runtime.registry.passes import Pass
from odsgen.generator.runtime.rewriting.patterns import Search
from odsgen.generator.runtime.rewriting.rewriter import Rewriter, rewriter
from odsgen.generator.runtime.rewriting.rule_index import RuleIndex
from odsgen.generator.runtime.rewriting.rules import Rule, attempt
from odsgen.generator.runtime.support.diagnostics import Diagnostic, Error, Note, error
from odsgen.generator.runtime.types import type_sets

_MOST_ROUNDS = 100


def apply_pass(found: Pass, root: Operation, env: PassEnvironment) -> None:
    """To all that the op holds."""
    run = _Run(found, root, env)
    with run.converter.in_force():
        run.rewrite()
        for _ in range(_MOST_ROUNDS):
            if run.convert() and run.rewrite():
                continue
            leftovers.require_no_ops(found, root, run.reasons)
            if not (run.follow() and run.rewrite()):
                break
        else:
            message = (
                f"the rewrites and the conversions of {found.name} undo each other"
            )
            raise error(
                message, place_of(root), Note("it is defined here", found.place)
            )
    leftovers.require_no_types(found, root, run.converter.declined)


class _Run:
    def __init__(self, found: Pass, root: Operation, env: PassEnvironment) -> None:
        self._pass = found
        self._root = root
        self._env = env
        self.converter = PassConverter(env.target, found.type_rules())
        self._indexes: dict[tuple[str, str], RuleIndex | None] = {}
        self._refusals: dict[tuple[Operation, object], str] = {}
        """By the op, and the place of the rule."""

    def _index(self, stage: str, op: Operation) -> RuleIndex | None:
        if (stage, op.name) not in self._indexes:
            rules = [r for r in self._pass.rules_for(op) if r.stage == stage]
            if stage == "convert" and self.converter.rules:
                rules = list(map(on_converted_operands, rules))
                if _is_parametric(op) and not leftovers.is_promised(self._pass, op):
                    rules.append(_REPEAT)
            self._indexes[stage, op.name] = RuleIndex(rules) if rules else None
        return self._indexes[stage, op.name]

    def _first_to_fire(self, stage: str, op: Operation, builder: Rewriter) -> Outcome:
        index = self._index(stage, op)
        for rule in index.candidates(op) if index else ():
            builder.refusal = ""
            if (values := attempt(rule, builder)) is not None:
                return rule, values
            self._refusals[op, rule.place] = builder.refusal
        return None

    def _rewriter(self, op: Operation) -> PassRewriter:
        constant = self._env.context.default_constant
        return PassRewriter(op, constant, self.converter, self._pass.lowers)

    def rewrite(self) -> bool:
        ops = [op for op in walk(self._root)[1:] if self._index("rewrite", op)]
        return apply_greedily(ops, self._env, partial(self._first_to_fire, "rewrite"))

    def convert(self) -> bool:
        def step(op: Operation, builder: Rewriter) -> Outcome:
            outcome = self._first_to_fire("convert", op, builder)
            # So that the new ops, too, are visited users first.
            builder.created.reverse()
            return outcome

        ops = [op for op in _users_first(self._root) if self._index("convert", op)]
        return apply_greedily(ops, self._env, step, self._rewriter)

    def follow(self) -> bool:
        if not self.converter.rules:
            return False
        following = Following(self.converter)
        following.run(self._root)
        faults = []
        for op, why in following.faults.items():
            cause = following.changed.get(op)
            what = f"the conversion of {cause}" if cause else "its types"
            message = f"{op_name(op)} cannot follow {what}: {why}"
            notes = tuple(self.reasons(op, is_intact=False))
            faults.append(Diagnostic(message, place_of(op), notes))
        if faults:
            raise Error(*dict.fromkeys(faults))
        return bool(following.changed)

    def reasons(self, op: Operation, is_intact: bool = True) -> Iterator[Note]:
        """Why each rule for the op has declined."""
        if not (rules := self._pass.rules_for(op)):
            yield Note(f"{self._pass.name} has no rule for it", self._pass.place)
        for rule in rules:
            why: object = self._refusals.get((op, rule.place))
            if not why and rule.pattern and is_intact:
                with (search := Search()):
                    rule.pattern.match(op, search)
                why = search.mismatch
            if not why and not is_intact:
                why = "its pattern or its guard does not hold"
            why = why or ("its guard is false" if rule.guard else "it gave nothing")
            yield Note(f"{rule.name} declined: {why}", rule.place)


def _users_first(root: Operation) -> list[Operation]:
    """Each op comes before those that it holds, and those that define its operands.

    So a pattern that looks at either finds them as they were.
    """
    found, pending = [], [root]
    while pending:
        found.append(op := pending.pop())
        for region in op.regions:
            blocks = dict.fromkeys((*reverse_post_order(region), *region.blocks))
            pending += (inner for block in blocks for inner in block.ops)
    return found[1:]


def _is_parametric(op: Operation) -> bool:
    """Whether its one result has a type that it knows nothing of, and takes from operands."""
    definition = definition_of(op)
    if not definition or op.regions or len(definition.spec.results) != 1:
        return False
    spec = definition.spec
    generic = spec.results[0].type
    is_open = isinstance(generic, str) and spec.generics.get(generic) is type_sets.Any
    return is_open and any(slot.type == generic for slot in spec.operands)


def _repeat(scope: Scope) -> Sequence[Any] | None:
    """Such an op, a choice for instance, does to each part what it does to the whole."""
    op, builder = operation(scope), rewriter()
    assert isinstance(builder, PassRewriter)
    whole = op.result_types[0] if len(op.results) == 1 else None
    if not whole or len(builder.converter.parts(whole)) == 1 or effects_of(op) != PURE:
        return None
    split = {v: builder.converted(v) for v in op.operands if v.type == whole}
    return [
        builder.insert(
            op.create(
                operands=[split[v][at] if v in split else v for v in op.operands],
                result_types=[type],
                properties=dict(op.properties),
                attributes=dict(op.attributes),
            )
        )
        for at, type in enumerate(builder.converter.parts(whole))
    ]


_REPEAT = Rule("convert", _repeat, name="the repetition for each part")

"""The greedy pattern driver: applies rules until none fires."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from xdsl.ir import Operation, OpResult, SSAValue

from odsgen.compiler.ir.cycles import behind_cuts, cycles_cut
from odsgen.compiler.passes.dead_code import is_dead
from odsgen.compiler.passes.environment import PassEnvironment
from odsgen.compiler.target import no_target
from odsgen.generated import prelude
from odsgen.generator.runtime.expressions.constants import is_constant
from odsgen.generator.runtime.ir.walk import erase, replace_uses
from odsgen.generator.runtime.ir.xdsl_internals import operands_of, set_name
from odsgen.generator.runtime.ops.definition import Replacement
from odsgen.generator.runtime.rewriting import tracing
from odsgen.generator.runtime.rewriting.rewriter import Rewriter
from odsgen.generator.runtime.rewriting.rule_history import (
    LONGEST_CHAIN,
    Origin,
    after,
    endless,
)
from odsgen.generator.runtime.support.environment import using
from odsgen.generator.runtime.targets.description import TARGET

STEPS_FOR_EACH_OP = 100
_STEPS_ANYWAY = 20_000

Outcome = tuple[Replacement, Sequence[SSAValue]] | None


def apply_greedily(
    ops: Sequence[Operation],
    env: PassEnvironment,
    step: Callable[[Operation, Rewriter], Outcome],
    new_rewriter: Callable[[Operation], Rewriter] | None = None,
) -> bool:
    """Visits the ops in order, and those that a change touches. Says if any rule fired."""
    pending = list(reversed(ops))
    waiting = set(pending)
    origins: dict[Operation, Origin] = {}
    steps_left = most_steps = _STEPS_ANYWAY + STEPS_FOR_EACH_OP * len(pending)
    constant = env.context.default_constant
    target = None if env.target is no_target() else env.target
    with using(TARGET, target), cycles_cut(ops):
        while pending:
            waiting.discard(op := pending.pop())
            if op.parent is None or isinstance(op.parent_op(), prelude.Masking):
                continue
            rewriter = new_rewriter(op) if new_rewriter else Rewriter(op, constant)
            if (outcome := step(op, rewriter)) is None:
                continue
            # In a graph region, an op may use its own result.
            if any(behind_cuts(value).owner is op for value in outcome[1]):
                rewriter.abandon()
                continue
            earlier = origins.pop(op, None)
            origin = after(earlier, outcome[0])
            steps_left -= 1
            if origin.depth > LONGEST_CHAIN or not steps_left:
                raise endless(op, origin)
            users = [use.operation for result in op.results for use in result.uses]
            tracing.fired(outcome[0], op)
            users += _replace(op, outcome[1], rewriter)
            origins.update(dict.fromkeys(rewriter.created, origin))
            for touched in (*users, *reversed([*rewriter.created, *rewriter.moved])):
                if touched not in waiting:
                    waiting.add(touched)
                    pending.append(touched)
    return steps_left < most_steps


def _replace(
    op: Operation, values: Sequence[SSAValue], rewriter: Rewriter
) -> list[Operation]:
    """Gives the ops that are left as a value's only user, which a rule may wait for."""
    created = rewriter.created
    for old, new in zip(op.results, values, strict=True):
        replace_uses(old, new)
        if new.name_hint is None and new.owner in created and not is_constant(new):
            set_name(new, old.name_hint)
    rewriter.commit()
    # What only this op used goes at once, so that no later rule is spent on it.
    doomed = [op]
    released: list[SSAValue] = []
    while doomed:
        last = doomed.pop()
        if last.parent is not None and (last is op or is_dead(last)):
            doomed += [v.op for v in operands_of(last) if isinstance(v, OpResult)]
            released += operands_of(last)
            erase(last)
    return [use.operation for v in released if v.has_one_use() for use in v.uses]

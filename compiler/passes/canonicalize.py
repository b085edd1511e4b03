"""`--canonicalize` and `--select`: apply rules until none fires."""

from __future__ import annotations

from xdsl.ir import Block, Operation

from odsgen.compiler.lowering.streaming import neon_guard
from odsgen.compiler.passes.dead_code import remove_dead_code
from odsgen.compiler.passes.environment import PassEnvironment
from odsgen.compiler.passes.greedy import Outcome, apply_greedily
from odsgen.generated import prelude
from odsgen.generator.runtime.expressions.constants import Constant, is_constant
from odsgen.generator.runtime.expressions.scope import Scope, operation
from odsgen.generator.runtime.ir import casts
from odsgen.generator.runtime.ir.walk import detach, erase, replace_uses, walk
from odsgen.generator.runtime.ops.interfaces import bound
from odsgen.generator.runtime.ops.memory_effects import PURE, effects_of
from odsgen.generator.runtime.ops.structural_traits import traits_of
from odsgen.generator.runtime.rewriting import folding, tracing
from odsgen.generator.runtime.rewriting.conversion import can_lower
from odsgen.generator.runtime.rewriting.rewriter import Rewriter
from odsgen.generator.runtime.rewriting.rules import Rule, attempt

_BY_CASTS = Rule("fold", lambda op: None, name="the folding of casts")


def _only_value(scope: Scope) -> Constant | None:
    result = operation(scope).results[0]
    low, high = (bound(result, prelude.Bounded, end) for end in ("min", "max"))
    return Constant(low) if low == high and not is_constant(result) else None


_BY_BOUNDS = Rule("fold", _only_value, name="the folding of bounded ops")


def canonicalize(module: Operation, env: PassEnvironment) -> None:
    # Rules on `index` are shown to hold only at these widths.
    is_odd_index = env.target.get("index_bits") not in (32, 64)

    def step(op: Operation, rewriter: Rewriter) -> Outcome:
        if op.name == casts.CAST:
            found = casts.uncast(tuple(op.operands), op.result_types)
            return (_BY_CASTS, found) if found else None
        if is_odd_index and folding.uses_index(op):
            return None
        if isinstance(op, prelude.Bounded) and effects_of(op) == PURE:
            if (values := attempt(_BY_BOUNDS, rewriter)) is not None:
                return _BY_BOUNDS, values
        if traits_of(type(op)).commutative:
            folding.move_constants_right(op)
        rules = env.context.rules("rewrite", op)
        return folding.simplify(op, rules, rewriter, env.meanings_for)

    casts.reconcile(module)
    remove_dead_code(module)
    apply_greedily(walk(module)[1:], env, step)
    remove_dead_code(module)
    gather_constants(module)


def select(module: Operation, env: PassEnvironment) -> None:
    allows = neon_guard(env.target)

    def step(op: Operation, rewriter: Rewriter) -> Outcome:
        choices: list[tuple[Rule | None, float | None]] = []
        for rule in env.context.rules("select", op):
            if (found := attempt(rule, rewriter)) is not None:
                made = rewriter.created
                if allows(op, made) and all(can_lower(n, env.target) for n in made):
                    if env.estimator is None:
                        return rule, found
                    change = env.estimator.change(op, rewriter.created, found)
                    choices.append((rule, change))
                else:
                    tracing.declined(rule, op, "the target lacks what it needs")
                rewriter.abandon()
        if not choices or env.estimator is None:
            return None
        # Leaving the op as it is comes last, so a rule that costs the same is taken.
        best, _ = env.estimator.cheapest([*choices, (None, 0)])
        for other, _ in choices:
            if other and other is not best:
                tracing.declined(other, op, "another choice costs no more")
        found = best and attempt(best, rewriter)
        return None if best is None or found is None else (best, found)

    apply_greedily(walk(module)[1:], env, step)


def gather_constants(module: Operation) -> None:
    """As MLIR does: one op for each constant, at the start of its function."""
    known: dict[tuple[object, ...], Operation] = {}
    last: dict[Block, Operation] = {}
    for op in walk(module):
        is_candidate = len(op.results) == 1 and is_constant(op.results[0])
        if not is_candidate or op.attributes or not (entry := _entry_block(op)):
            continue
        key = (entry, op.name, op.results[0].type, *op.properties.items())
        if (first := known.setdefault(key, op)) is not op:
            replace_uses(op.results[0], first.results[0])
            erase(op)
            continue
        detach(op)
        if entry in last:
            entry.insert_op_after(op, last[entry])
        elif entry.first_op:
            entry.insert_op_before(op, entry.first_op)
        else:
            entry.add_op(op)
        last[entry] = op


def _entry_block(op: Operation) -> Block | None:
    """Of the nearest region that is isolated, or whose op we know nothing of."""
    region = op.parent_region()
    while region and region.parent:
        traits = traits_of(type(region.parent))
        if traits.isolated or not traits.registered:
            break
        region = region.parent_region()
    return region.first_block if region else None

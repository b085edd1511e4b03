"""The provider behind the `vector` model's default."""

from __future__ import annotations

from xdsl.ir import Operation
from xdsl.traits import ConstantLike, IsTerminator

from odsgen.compiler.ir.context import Context
from odsgen.compiler.passes.costs.estimates import ESTIMATOR, CostEstimator
from odsgen.compiler.passes.costs.instructions import instruction_cost, instruction_of
from odsgen.compiler.passes.costs.tables import cost_table
from odsgen.compiler.passes.environment import PassEnvironment
from odsgen.compiler.target import Target
from odsgen.generator.runtime.ir import casts
from odsgen.generator.runtime.registry.dialect import IMPORTED
from odsgen.generator.runtime.rewriting.conversion import unmet
from odsgen.generator.runtime.support.environment import Unknown, need
from odsgen.generator.runtime.targets.description import TARGET

_BRANCH = 1


def llvm_cost(op: Operation) -> float:
    """Raises Unknown where LLVM has no cost for it."""
    target = need(TARGET)
    cost = _cost(op, target) if isinstance(target, Target) else None
    if cost is None:
        raise Unknown(f"LLVM has no cost for {op.name}")
    return cost


def _cost(op: Operation, target: Target) -> float | None:
    if target._architecture is None or op.name == "builtin.unregistered":
        return None
    if op.name == casts.CAST:
        return 0
    if op.has_trait(IsTerminator):
        return _BRANCH if len(op.successors) > 1 else 0
    if op.name == "builtin.module" or op.get_attr_or_prop("sym_name") is not None:
        return 0
    if op.has_trait(ConstantLike) or op.name == "func.constant":
        return 0
    if op.regions:
        return _BRANCH
    if op.get_attr_or_prop("callee") is not None:
        return _BRANCH + len(op.operands)
    if (name := instruction_of(op)) is None:
        estimator = ESTIMATOR.get()
        if estimator is None or estimator.converter.target is not target:
            env = PassEnvironment(target, Context(IMPORTED.values()))
            estimator = CostEstimator(env.converter, env.context)
        return estimator.of_lowering(op)
    table = cost_table(target._architecture, target.get("cpu"), target._features)
    if table is None or unmet(op, target):
        return None
    return instruction_cost(op, name, table, target)

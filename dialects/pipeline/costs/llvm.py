"""The provider behind the `vector` model's default."""

from __future__ import annotations

from xdsl.ir import Operation

from odsgen.dialects.pipeline.costs.instructions import instruction_cost, instruction_of
from odsgen.dialects.pipeline.costs.tables import cost_table
from odsgen.dialects.pipeline.target import Target
from odsgen.generator.runtime.environment import TARGET, Unknown, need


def llvm_cost(op: Operation) -> float:
    """Raises Unknown where LLVM has no cost for it."""
    target = need(TARGET)
    if not isinstance(target, Target) or target._architecture is None:
        raise Unknown("the target has no machine")
    table = cost_table(target._architecture, target.get("cpu"), target._features)
    name = instruction_of(op)
    cost = table and name and instruction_cost(op, name, table, target)
    if not isinstance(cost, int | float):
        raise Unknown(f"LLVM has no cost for {op.name}")
    return cost

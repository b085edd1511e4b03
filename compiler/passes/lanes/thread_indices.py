"""Finds what is computed from a thread's index, and yet may be the same in all lanes.

A kernel finds its subgroup by rounding the index down, in any of many ways. So the ops that
take only indices and constants are folded for each lane of the first subgroup.
"""

from __future__ import annotations

from collections.abc import Sequence

from xdsl.ir import Operation, SSAValue

from odsgen.compiler.passes.environment import PassEnvironment
from odsgen.compiler.passes.sccp.constants import Constants, Fact
from odsgen.generated import prelude
from odsgen.generator.runtime.ir.walk import walk
from odsgen.generator.runtime.rewriting.rewriter import Rewriter

# Without a target, the least that a GPU has.
_FEWEST_LANES = 8


def alike_in_a_subgroup(module: Operation, env: PassEnvironment) -> set[SSAValue]:
    stated = env.target.get("subgroup_size") if "subgroup_size" in env.target else 1
    lanes = range(stated if stated > 1 else _FEWEST_LANES)
    constants = Constants(env)
    known: dict[SSAValue, Sequence[Fact]] = {}

    def number(op: Operation, value: int) -> Fact:
        rewriter = Rewriter(op, env.context.default_constant)
        fact = constants.fact(rewriter.constant(value, op.results[0].type))
        rewriter.abandon()
        return fact

    def fold(op: Operation, lane: int) -> Fact:
        return constants.fold(
            op, {v: known[v][lane] if v in known else None for v in op.operands}
        )[0]

    for op in walk(module):
        if len(op.results) != 1 or op.regions:
            continue
        if isinstance(op, prelude.ThreadIndex):
            if (step := prelude.ThreadIndex(op).step) is not None:
                known[op.results[0]] = [number(op, lane * step) for lane in lanes]
        elif not known.keys().isdisjoint(op.operands):
            if None not in (facts := [fold(op, lane) for lane in lanes]):
                known[op.results[0]] = facts
    return {value for value, facts in known.items() if len(set(facts)) == 1}

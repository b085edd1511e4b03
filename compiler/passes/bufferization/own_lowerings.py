"""The first step of `--one-shot-bufferize`: applies the lowerings that take tensors.

They would otherwise be tried on the way to LLVM, when the tensors are gone.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from xdsl.ir import Operation

from odsgen.compiler.ir.context import Context
from odsgen.compiler.ir.edges import region_edges
from odsgen.compiler.lowering.legality import pass_for
from odsgen.compiler.passes.bufferization.accesses import tensors
from odsgen.compiler.passes.bufferization.buffers import takes_buffers
from odsgen.compiler.passes.environment import PassEnvironment
from odsgen.compiler.passes.greedy import Outcome, apply_greedily
from odsgen.generated import bufferization, linalg, prelude
from odsgen.generator.runtime.ir.walk import walk
from odsgen.generator.runtime.ops.definition import definition_of
from odsgen.generator.runtime.ops.traits import Elementwise
from odsgen.generator.runtime.rewriting.rewriter import Rewriter
from odsgen.generator.runtime.rewriting.rules import Rule, attempt
from odsgen.generator.runtime.support.diagnostics import Error


def lower_on_tensors(module: Operation, env: PassEnvironment) -> None:
    def step(op: Operation, rewriter: Rewriter) -> Outcome:
        for rule in _rules(op, env.context):
            try:
                if (values := attempt(rule, rewriter)) is not None:
                    return rule, values
            except Error:
                # An extern may be written for memrefs alone.
                rewriter.abandon()
                if not takes_buffers(op):
                    raise
        return None

    apply_greedily([op for op in walk(module) if _rules(op, env.context)], env, step)


def _rules(op: Operation, context: Context) -> Sequence[Rule]:
    definition = definition_of(op)
    if not definition or not tensors((*op.operands, *op.results)):
        return ()
    understood = bufferization.Bufferizable, linalg.Structured, prelude.Call
    if isinstance(op, understood) or op.has_trait(Elementwise):
        return ()
    clauses = [rule for rule in definition.spec.lowerings if isinstance(rule, Rule)]
    dialect: Any = definition.dialect
    if not dialect.is_built_in:
        return clauses
    # Of the built-in ops, only these hide what becomes of a tensor.
    if not op.regions or region_edges(op) is not None:
        return ()
    found = pass_for(op, context)
    return found.rules_for(op) if found else clauses

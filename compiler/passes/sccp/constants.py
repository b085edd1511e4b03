"""Constants that stand in for operands while an op is folded or questioned."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence

from xdsl.ir import Block, Operation, OpResult, SSAValue

from odsgen.compiler.ir.operands import substituted
from odsgen.compiler.passes.environment import PassEnvironment
from odsgen.generator.runtime.expressions.constants import is_constant
from odsgen.generator.runtime.rewriting import folding
from odsgen.generator.runtime.rewriting.rewriter import Rewriter

# What is known of a value: a stand-in for its constant, or None if it may vary.
Fact = OpResult | None


class Constants:
    def __init__(self, env: PassEnvironment) -> None:
        self._env = env
        self._block = Block()
        self._known: dict[Hashable, OpResult] = {}

    def fact(self, value: SSAValue) -> Fact:
        if not isinstance(value, OpResult) or not is_constant(value):
            return None
        key = value.op.name, value.type, *value.op.properties.items()
        if key not in self._known:
            self._block.add_op(copy := value.op.clone(clone_name_hints=False))
            self._known[key] = copy.results[0]
        return self._known[key]

    def fold(self, op: Operation, facts: Mapping[Hashable, Fact]) -> Sequence[Fact]:
        """What is known of its results, given what is known of its operands."""
        if len(op.results) == 1 and (own := self.fact(op.results[0])):
            return [own]
        # Folds on `index` are shown to hold only at these widths.
        if self._env.target.get("index_bits") not in (32, 64) and folding.uses_index(
            op
        ):
            return [None] * len(op.results)
        rewriter = Rewriter(op, self._env.context.default_constant)
        with substituted(op, [facts[value] or value for value in op.operands]):
            outcome = folding.simplify(op, (), rewriter, self._env.meanings_for)
        found = list(map(self.fact, outcome[1] if outcome else op.results))
        rewriter.abandon()
        return found

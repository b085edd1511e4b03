"""What every pass is given beside the module, which differs for an inner module."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from xdsl.ir import Attribute, Operation

from odsgen.compiler.ir.context import Context
from odsgen.compiler.target import Target, no_target
from odsgen.compiler.target.module_attributes import inner_modules
from odsgen.generator.runtime.registry.dialect import Dialect
from odsgen.generator.runtime.rewriting.conversion import can_lower
from odsgen.generator.runtime.support.diagnostics import Diagnostic, Error

if TYPE_CHECKING:
    from odsgen.compiler.lowering.conventions import (
        LLVMTypeConverter,
        MemRefPassing,
        ResultPassing,
    )
    from odsgen.compiler.passes.costs.estimates import CostEstimator

TypeRules = Sequence[Callable[[Attribute], Attribute | None]]


class PassEnvironment:
    def __init__(
        self,
        target: Target,
        context: Context,
        memrefs: MemRefPassing | None = None,
        results: ResultPassing | None = None,
        type_rules: TypeRules = (),
    ) -> None:
        self.target = target
        self.context = context
        self._memrefs = memrefs
        self._results = results
        self._type_rules = type_rules
        self.casts_left: list[Operation] | None = None
        """Those to blame, once all is converted to LLVM. From then on, none may be left."""
        self.symbols_around: dict[Operation, dict[str, Operation]] = {}
        """Of the ops that a nested pipeline is running within."""
        self._inner: dict[Operation, PassEnvironment] = {}

    def for_target(self, target: Target) -> PassEnvironment:
        return PassEnvironment(
            target, self.context, self._memrefs, self._results, self._type_rules
        )

    def of_inner(self, module: Operation) -> PassEnvironment:
        """For a module within this one, whose attributes say more of the target."""
        if module not in self._inner:
            self._inner[module] = self.for_target(self.target._for_inner(module))
        return self._inner[module]

    def meanings_for(self, op: Operation) -> Sequence[Dialect] | None:
        """Where to look for the op's meaning, unless folding would hide a missing feature."""
        is_allowed = self.context.emulates or self.target is no_target()
        return (
            self.context.dialects if is_allowed or can_lower(op, self.target) else None
        )

    @cached_property
    def estimator(self) -> CostEstimator | None:
        """What choices are made by. With no target, the first choice is always taken."""
        if self.target is no_target():
            return None
        from odsgen.compiler.passes.costs.estimates import CostEstimator

        return CostEstimator(self.converter, self.context)

    @cached_property
    def converter(self) -> LLVMTypeConverter:
        from odsgen.compiler.lowering.conventions import LLVMTypeConverter

        rules = [*self._type_rules, *(r.__call__ for r in self.context.type_rules())]
        return LLVMTypeConverter(self.target, rules, self._memrefs, self._results)


def run_on_each_target(
    work: Callable[[Operation, PassEnvironment], None],
    module: Operation,
    env: PassEnvironment,
) -> None:
    """No call of `work` sees the body of an inner module that has a target of its own."""
    parts = inner_modules(module)
    environments = {module: env}
    for part in parts:
        around = next(environments[op] for op in _ancestors(part) if op in environments)
        environments[part] = around.of_inner(part)
    bodies = {part: list(part.regions[0].blocks) for part in parts}
    for part, blocks in bodies.items():
        for block in blocks:
            part.regions[0].detach_block(block)
    faults: list[Diagnostic] = []
    # Outermost first, so a body is put back only when all around it is done.
    for part, own in environments.items():
        if part in bodies:
            part.regions[0].add_block(bodies[part])
        try:
            work(part, own)
        except Error as fault:
            faults += fault.diagnostics
    if faults:
        raise Error(*dict.fromkeys(faults))


def _ancestors(op: Operation) -> Iterator[Operation]:
    while parent := op.parent_op():
        yield (op := parent)

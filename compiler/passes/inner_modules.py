"""Gives a module within a module the target that its own attributes describe."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from xdsl.ir import Operation

from odsgen.compiler.passes.environment import PassEnvironment
from odsgen.compiler.target.module_attributes import inner_modules
from odsgen.generator.runtime.support.diagnostics import Diagnostic, Error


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

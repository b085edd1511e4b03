"""The passes that lower: to raw ops, to the `llvm` dialect, and to no casts."""

from __future__ import annotations

from collections.abc import Sequence

from xdsl.dialects.builtin import ModuleOp, UnrankedMemRefType
from xdsl.ir import Operation

from odsgen.compiler.ir.edges import edges
from odsgen.compiler.lowering.intrinsic_calls import call_intrinsics
from odsgen.compiler.lowering.legality import (
    conversion_of_dialect,
    conversion_to_llvm,
    conversion_to_raw,
)
from odsgen.compiler.lowering.row_loops import loop_over_rows
from odsgen.compiler.lowering.streaming import mark_streaming
from odsgen.compiler.passes.environment import PassEnvironment
from odsgen.compiler.passes.lanes.queries import is_gpu, simulates_lanes
from odsgen.compiler.target.attach import attach_machine, detach_machine, layout_holds
from odsgen.generator.runtime.expressions.functions import join
from odsgen.generator.runtime.ir import casts
from odsgen.generator.runtime.ir.locations import place_of
from odsgen.generator.runtime.ir.walk import block_arguments, erase, walk
from odsgen.generator.runtime.ops.definition import Replacement
from odsgen.generator.runtime.rewriting.conversion import Conversion, unmet
from odsgen.generator.runtime.rewriting.rewriter import Rewriter
from odsgen.generator.runtime.support.diagnostics import Diagnostic, Error


def _run(conversion: Conversion, module: Operation, env: PassEnvironment) -> None:
    def cheapest_first(
        op: Operation, clauses: Sequence[Replacement]
    ) -> Sequence[Replacement]:
        return env.estimator.in_order(op, clauses) if env.estimator else clauses

    conversion._replace(in_order=cheapest_first).run(module)


def lower_to_raw(module: Operation, env: PassEnvironment) -> None:
    given = set(walk(module))
    _run(conversion_to_raw(env.converter, env.context), module, env)
    for op in reversed(walk(module)):
        if op.name == casts.CAST and op not in given and not op.results[0].first_use:
            erase(op)


def convert_to_llvm(module: Operation, env: PassEnvironment) -> None:
    layout_holds(module, env.target)
    detach_machine(module)
    ops = walk(module)
    given = {op for op in ops if op.name == casts.CAST}
    if any(isinstance(t, UnrankedMemRefType) for op in ops for t in op.operand_types):
        from odsgen.compiler.lowering.unranked import copy_passed_descriptors

        copy_passed_descriptors(ops)
    # A GPU keeps its stack in an address space of its own.
    if not simulates_lanes(env.target) and not is_gpu(env.target):
        loop_over_rows(module, env)
    _run(conversion_to_llvm(env.converter, env.context), module, env)
    left = casts.reconcile(module)
    # The conversion's own casts remain only because of the input's, if any do.
    env.casts_left = [cast for cast in left if cast in given] or left
    _require_support(module, env)
    mark_streaming(module, env.target)


def convert_to_stock_llvm(module: Operation, env: PassEnvironment) -> None:
    """What `compile --emit mlir` does, but for the passes that come first."""
    convert_to_llvm(module, env)
    if env.target._machine is not None:
        from odsgen.compiler.lowering.abi import conform_to_abi

        conform_to_abi(module, env.target)
    prepare_for_stock(module, env)


def convert_dialect_to_llvm(name: str, module: Operation, env: PassEnvironment) -> None:
    """Casts stay wherever one of its ops met another dialect's."""
    layout_holds(module, env.target)
    ops = walk(module)
    _run(conversion_of_dialect(name, env.converter, env.context, set(ops)), module, env)
    whole = conversion_to_llvm(env.converter, env.context)
    left = [op for op in walk(module)[1:] if not whole.is_legal(op)]
    if not left and module.name == ModuleOp.name:
        convert_to_stock_llvm(module, env)
        return
    for op in left:
        _cast_for_successors(op)
    casts.reconcile(module)
    call_intrinsics(module, env)


def _cast_for_successors(branch: Operation) -> None:
    """A block's arguments may be converted before every branch to it is."""
    wanted = {
        value: argument.type
        for block, values in (edges(branch) if branch.successors else ())
        for value, argument in zip(values, block.args, strict=False)
    }
    if wanted:
        cast = Rewriter(branch, None).cast
        branch.operands = [cast(v, wanted.get(v, v.type)) for v in branch.operands]


def prepare_for_stock(module: Operation, env: PassEnvironment) -> None:
    call_intrinsics(module, env)
    attach_machine(module, env.target)


def _require_support(module: Operation, env: PassEnvironment) -> None:
    """For the ops that were LLVM's from the start, which no lowering has looked at."""
    faults, converter = [], env.converter
    for op in walk(module):
        lacking = unmet(op, env.target)
        values = () if op.name == casts.CAST else (*op.results, *block_arguments(op))
        for value in values:
            if not lacking and converter.convert(value.type) is None:
                lacking = f"the target {env.target.name} has no type {value.type}"
        if lacking:
            faults.append(Diagnostic(lacking, place_of(op)))
    if faults:
        raise Error(*dict.fromkeys(faults))


def reconcile_casts(module: Operation, env: PassEnvironment) -> None:
    if env.casts_left is None:
        casts.reconcile(module)
    elif env.casts_left and (left := casts.reconcile(module)):
        causes = [cast for cast in env.casts_left if cast.parent] or left
        raise Error(*dict.fromkeys(map(_leftover, causes)))


def _leftover(cast: Operation) -> Diagnostic:
    change = f"({join(cast.operand_types)}) to ({join(cast.result_types)})"
    message = f"this leaves a cast from {change}, which nothing undoes and LLVM lacks"
    return Diagnostic(message, place_of(cast))

"""The passes that lower: to raw ops, to the `llvm` dialect, and to no casts."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation

from odsgen.compiler.lowering.intrinsic_calls import call_intrinsics
from odsgen.compiler.lowering.streaming import mark_streaming
from odsgen.compiler.lowering.tall import loop_over_rows
from odsgen.compiler.lowering.unrolling import UNROLL, require_few_rows
from odsgen.compiler.passes.environment import PassEnvironment
from odsgen.compiler.passes.lanes import is_gpu, simulates_lanes
from odsgen.compiler.target.attach import attach_machine, detach_machine, layout_holds
from odsgen.generator.runtime.expressions.functions import join
from odsgen.generator.runtime.ir import casts
from odsgen.generator.runtime.ir.locations import place_of
from odsgen.generator.runtime.ir.walk import erase, walk
from odsgen.generator.runtime.ops.definition import Spec
from odsgen.generator.runtime.rewriting.conversion import Conversion, is_unrolled, unmet
from odsgen.generator.runtime.rewriting.rules import Lowering, Retype
from odsgen.generator.runtime.support.diagnostics import Diagnostic, Error
from odsgen.generator.runtime.types.type_sets import LLVMType

_NOTHING = Spec()


def _spec(op: Operation) -> Spec:
    definition = getattr(op, "_definition", None)
    return definition.spec if definition else _NOTHING


def _is_written_as_it_is(op: Operation) -> bool:
    """Whether it has a form in LLVM IR, and LLVM's types."""
    spec = _spec(op)
    if spec.is_raw or (op.name.startswith("llvm.") and spec is not _NOTHING):
        return not spec.lowerings
    return bool(spec.intrinsics or spec.instructions) and all(
        value.type in LLVMType for value in (*op.operands, *op.results)
    )


def _conversion(
    env: PassEnvironment, is_legal: Callable[[Operation], bool], use_rules: bool
) -> Conversion:
    def rules_for(op: Operation) -> Iterator[Lowering]:
        require_few_rows(op)
        if is_unrolled(op):
            yield UNROLL
        if use_rules:
            yield from env.context.rules("convert", op)

    def in_order(op: Operation, clauses: Sequence[Lowering]) -> Sequence[Lowering]:
        return env.estimates.in_order(op, clauses) if env.estimates else clauses

    constant = env.context.default_constant
    return Conversion(env.converter, is_legal, rules_for, constant, {}, in_order)


def lower_to_raw(module: Operation, env: PassEnvironment) -> None:
    def is_legal(op: Operation) -> bool:
        has_raw_op = any(isinstance(way, Retype) for way in _spec(op).lowerings)
        return not has_raw_op or _is_written_as_it_is(op)

    theirs = set(walk(module))
    _conversion(env, is_legal, use_rules=False).run(module)
    for op in reversed(walk(module)):
        if op.name == casts.CAST and op not in theirs and not op.results[0].first_use:
            erase(op)


def conversion_to_llvm(env: PassEnvironment) -> Conversion:
    """Raw ops stay, for they know their own intrinsics."""

    def is_legal(op: Operation) -> bool:
        return op.name in (casts.CAST, ModuleOp.name) or _is_written_as_it_is(op)

    return _conversion(env, is_legal, use_rules=True)


def convert_to_llvm(module: Operation, env: PassEnvironment) -> None:
    layout_holds(module, env.target)
    detach_machine(module)
    theirs = {op for op in walk(module) if op.name == casts.CAST}
    # A GPU keeps its stack in an address space of its own.
    if not simulates_lanes(env.target) and not is_gpu(env.target):
        loop_over_rows(module, env.converter)
    conversion_to_llvm(env).run(module)
    left = casts.reconcile(module)
    # Ours are left only because of theirs, where there are any.
    env.casts_left = [cast for cast in left if cast in theirs] or left
    _require_support(module, env)
    mark_streaming(module, env.target)


def convert_to_stock_llvm(module: Operation, env: PassEnvironment) -> None:
    convert_to_llvm(module, env)
    prepare_for_stock(module, env)


def prepare_for_stock(module: Operation, env: PassEnvironment) -> None:
    call_intrinsics(module, env)
    attach_machine(module, env.target)


def _require_support(module: Operation, env: PassEnvironment) -> None:
    """For the ops that were LLVM's from the start, which no lowering has looked at."""
    faults, converter = [], env.converter
    for op in walk(module):
        lacking = unmet(op, env.target)
        arguments = [a for region in op.regions for b in region.blocks for a in b.args]
        for value in (*op.results, *arguments) if op.name != casts.CAST else ():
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

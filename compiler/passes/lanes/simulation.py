"""Prepares lane code to be run in lockstep on the CPU."""

from __future__ import annotations

from collections.abc import Collection

from xdsl.ir import Block, Operation, Region
from xdsl.traits import MemoryEffectKind, get_effects

from odsgen.compiler.passes.environment import PassEnvironment
from odsgen.compiler.passes.lanes.calls import Calls, has_body
from odsgen.compiler.passes.lanes.checks import notes
from odsgen.compiler.passes.lanes.fragments import BlockAccess
from odsgen.compiler.passes.lanes.queries import may_vary
from odsgen.compiler.passes.lanes.uniformity import Uniformity
from odsgen.generated import arith, func, llvm, lockstep, scf, xegpu
from odsgen.generator.runtime.ir.locations import place_of
from odsgen.generator.runtime.ir.walk import detach, walk
from odsgen.generator.runtime.ops.structural_traits import traits_of
from odsgen.generator.runtime.rewriting.rewriter import Rewriter
from odsgen.generator.runtime.support.diagnostics import error

MOST_LANES = 64
_ONCE = (MemoryEffectKind.ALLOC, MemoryEffectKind.FREE)


def prepare(
    module: Operation, env: PassEnvironment, entries: Collection[str]
) -> set[str]:
    """Gives the functions to run in lockstep: all, or where no lane differs, none."""
    ops = walk(module)
    uniformity = Uniformity(module) if may_vary(ops) else None
    stores = (BlockAccess(op) for op in ops if isinstance(op, xegpu.StoreNdOp))
    if uniformity is None or (
        not any(frame.varying for frame in uniformity.frames)
        and all(store.is_whole for store in stores)
    ):
        return set()
    if not 1 <= env.target.get("subgroup_size") <= MOST_LANES:
        message = f"a simulated subgroup has 1 to {MOST_LANES} lanes"
        raise error(message, env.target._place_of("subgroup_size"))
    calls = Calls(module)
    for op in ops:
        if calls.is_indirect(op):
            message = "a call through a pointer cannot be simulated in lane form"
            raise error(message, place_of(op))
        owner = getattr(op.parent_op(), "sym_name", None)
        if isinstance(op, func.ReturnOp) and owner in entries:
            _require_one_result(op, uniformity)
        values = (*op.operands, *op.results)
        if _is_for_the_subgroup(op, calls) and not any(map(uniformity.varies, values)):
            _do_once(op, env)
    return {
        op.sym_name
        for op in module.regions[0].ops
        if isinstance(op, func.FuncOp | llvm.FuncOp) and has_body(op)
    }


def _require_one_result(op: Operation, uniformity: Uniformity) -> None:
    outermost = uniformity.frames[0]
    for value in op.operands:
        if reason := outermost.varying.get(value) or outermost.divergence(op):
            message = "each lane would return its own value to a caller that takes one; store it instead"
            raise error(message, place_of(op), *notes(op, reason))


def _is_for_the_subgroup(op: Operation, calls: Calls) -> bool:
    """Whether doing it once for each lane would differ from doing it once."""
    traits = traits_of(type(op))
    is_structure = op.regions or traits.terminator or traits.symbol
    if is_structure or traits.convergent or calls.callees(op):
        return False
    effects = get_effects(op)
    return effects is None or any(effect.kind in _ONCE for effect in effects)


def _do_once(op: Operation, env: PassEnvironment) -> None:
    """The first lane does it, and the others get its results."""
    lowered = [env.converter.convert(type) for type in op.result_types]
    if None in lowered:
        return
    rewriter = Rewriter(op, arith.ConstantOp)

    users = [list(result.uses) for result in op.results]
    first = rewriter.value(lockstep.FirstOp)
    lane = rewriter.value(lockstep.LaneOp)
    is_first = rewriter.value(arith.CmpiOp, lane, first, predicate="eq")
    blocks = Block(), Block()
    regions = {"thenRegion": Region(blocks[0]), "elseRegion": Region(blocks[1])}
    choice = rewriter.build(scf.IfOp, is_first, results_=lowered, **regions)
    for uses, old, new in zip(users, op.results, choice.results, strict=True):
        shared = rewriter.cast(rewriter.value(lockstep.ReadOp, new, first), old.type)
        for use in uses:
            use.operation.operands[use.index] = shared
    blocks[0].add_op(detach(op))
    rewriter.move_to(blocks[0])
    results = list(map(rewriter.cast, op.results, choice.result_types))
    rewriter.build(scf.YieldOp, results)
    rewriter.move_to(blocks[1])
    results = [rewriter.value(llvm.MlirPoisonOp, result=type) for type in lowered]
    rewriter.build(scf.YieldOp, results)

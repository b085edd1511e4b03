"""Wraps a nest in loops over its tiles."""

from __future__ import annotations

from collections.abc import Sequence

from xdsl.ir import Block, Operation, SSAValue

from odsgen.compiler.ir.affine_scopes import has_affine_operands
from odsgen.compiler.ir.operands import substituted
from odsgen.compiler.lowering.legality import pass_for
from odsgen.compiler.passes.environment import PassEnvironment
from odsgen.compiler.passes.rule_passes import apply_pass
from odsgen.compiler.passes.tiling import nests
from odsgen.compiler.passes.tiling.accesses import Access, accesses_in
from odsgen.compiler.passes.tiling.building import Builder
from odsgen.compiler.passes.tiling.dependences import may_tile
from odsgen.compiler.passes.tiling.nests import Loop
from odsgen.compiler.passes.tiling.overlap import all_apart, may_alias_pairs
from odsgen.compiler.passes.tiling.scaling import scale_op, vscales
from odsgen.compiler.passes.tiling.sizes import tile_sizes, vector_lanes
from odsgen.compiler.target import Target
from odsgen.generated import prelude
from odsgen.generator.runtime.ir.walk import detach, erase, walk
from odsgen.generator.runtime.ops.structural_traits import holds_convergent
from odsgen.generator.runtime.support.environment import INDEX_BITS, using
from odsgen.generator.runtime.types.type_functions import INDEX


def tile_loops(module: Operation, env: PassEnvironment) -> None:
    """Tiles the outermost band of each nest that it can."""
    done: set[Operation] = set()
    with using(INDEX_BITS, env.target.get("index_bits")):
        for op in walk(module):
            if op in done or (outer := nests.as_loop(op)) is None:
                continue
            bands = list(nests.bands(nests.deepest_nest(outer)))
            inside = walk(op) if bands else ()
            if any(_tile(band, env) for band in bands):
                done.update(inside)


def _tile(nest: Sequence[Loop], env: PassEnvironment) -> bool:
    target = env.target
    if holds_convergent(nest[0].op):
        return False
    accesses = accesses_in(nest)
    if accesses is None or (pairs := may_alias_pairs(accesses)) is None:
        return False
    subscripts = (each for access in accesses for each in access.subscripts or ())
    scales = any(loop.scalable for loop in nest) or any(s.scalable for s in subscripts)
    if not may_tile(nest, accesses, vscales(target) if scales else [1]):
        return False
    if (sizes := tile_sizes(nest, accesses, target)) is None:
        return False
    tiled = [n for n, loop in enumerate(nest) if sizes[n] != loop.trips()]
    if not tiled:
        return False
    # Tiles that are one iteration long in all but their last loop keep the old order.
    guarded = range(tiled[-1]) if pairs else range(0)
    tiled = sorted({*guarded, *tiled})
    if not all(_has_headroom(nest[n], sizes[n], nest, accesses, target) for n in tiled):
        return False

    outer = nest[0].op
    bounds = [value for loop in nest for value in loop.op.operands]
    builder = Builder(env.context, outer)
    for op in nests.to_hoist(bounds, outer) or ():
        assert outer.parent is not None
        outer.parent.insert_op_before(detach(op), outer)
    apart = all_apart(builder, pairs) if guarded else None
    steps = {}
    for n in tiled:
        lanes = vector_lanes(accesses, target) if n == len(nest) - 1 else None
        steps[n] = _step(builder, nest[n], sizes[n], lanes, env)
        if apart is not None and n in guarded:
            steps[n] = builder.arith("select", apart, steps[n], nest[n].given_step)
    ranges = {n: _tile_loop(builder, nest[n], outer, steps[n]) for n in tiled}
    for n in reversed(tiled):
        _set_range(builder, nest[n], *ranges[n])
    _lower_affine_ops(ranges[tiled[0]][0].owner.parent_op(), env)
    return True


def _lower_affine_ops(outermost: Operation | None, env: PassEnvironment) -> None:
    """The counters of the new loops are no dimensions to them."""
    assert outermost is not None
    op = next(filter(has_affine_operands, walk(outermost)), None)
    if found := op and pass_for(op, env.context):
        apply_pass(found, outermost, env)


def _step(
    builder: Builder, loop: Loop, size: int, lanes: int | None, env: PassEnvironment
) -> SSAValue:
    """With scalable vectors, the innermost side is a whole number of registers."""
    granule = 1 if loop.scalable else lanes
    if granule is None or size % granule:
        return builder.value(size * loop.step)
    if loop.scalable:
        (vscale,) = nests.as_sum(loop.given_step, {}).terms
    elif (scale := scale_op(env.context, env.target)) is not None:
        vscale = builder.insert(scale.create(result_types=[INDEX])).results[0]
    else:
        return builder.value(size * loop.step)
    registers = builder.arith("divui", size // granule, vscale)
    granules = builder.arith("muli", builder.arith("maxui", registers, 1), vscale)
    return builder.arith("muli", granules, granule * loop.step)


def _tile_loop(
    builder: Builder, loop: Loop, outer: Operation, step: SSAValue
) -> tuple[SSAValue, SSAValue]:
    """Puts the loop over its tiles around `outer`. Gives where a tile starts and ends."""
    low, high = loop.low, loop.high
    start = (
        builder.at(outer).loop_around(outer, [low, high, step]).regions[0].block.args[0]
    )
    if loop.variable.name_hint:
        start.name_hint = f"{loop.variable.name_hint}_tile"
    inside = builder.at(outer)
    end = inside.arith("addi", start, step)
    extent, length = loop.extent, nests.constant(step)
    if extent is None or length is None or extent % length:
        end = inside.arith("minsi", end, high)
    return start, end


def _set_range(builder: Builder, loop: Loop, start: SSAValue, end: SSAValue) -> None:
    """A loop whose bounds are not operands of their own gives way to a standard one."""
    probes = Block(arg_types=loop.op.operand_types).args
    with substituted(loop.op, probes):
        low, high, step = nests.bounds_of(loop.op)
    if low in probes and high in probes and len({low, high, step}) == 3:
        loop.op.operands[probes.index(low)] = start
        loop.op.operands[probes.index(high)] = end
    else:
        builder.at(loop.op).loop_for(loop.op, [start, end, loop.given_step])
        erase(loop.op)


def _has_headroom(
    loop: Loop,
    size: int,
    nest: Sequence[Loop],
    accesses: Sequence[Access],
    target: Target,
) -> bool:
    """Whether one more tile past the upper bound still fits in `index`."""
    limit: int = 1 << target.get("index_bits") - 1
    reach = size * loop.step * max(vscales(target))
    low, high = loop.low, loop.high
    if (bound := nests.constant(high)) is not None:
        return bound + reach < limit and reach < limit
    # No buffer comes that near to filling half of the address space. A subscript such as
    # `i - low` bounds only how far the variable goes from its start.
    start, variables = nests.constant(low), {each.variable for each in nest}
    starts_low = start is not None and start < limit >> 6
    always = [a for a in accesses if a.op.parent_op() is nest[-1].op]
    is_subscript = any(
        loop.variable in terms and (starts_low or terms.keys() <= variables)
        for terms in (s.sum.terms for a in always for s in a.subscripts or ())
    )
    is_dimension = isinstance(high, SSAValue) and isinstance(
        high.owner, prelude.ShapedDim
    )
    return reach < limit >> 6 and (is_subscript or is_dimension)

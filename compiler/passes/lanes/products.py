"""Lowers the matrix product for the CPU."""

from __future__ import annotations

from collections.abc import Sequence

from xdsl.dialects.builtin import f32
from xdsl.ir import Attribute, SSAValue

from odsgen.compiler.lowering.unrolling import join_rows
from odsgen.compiler.passes.lanes import fragments, routines
from odsgen.compiler.passes.lanes.blocks import (
    flattened,
    require_cpu,
    reshaped,
    simulated_lanes,
)
from odsgen.generated import llvm, lockstep, xegpu
from odsgen.generator.runtime.rewriting.conversion import ConversionRewriter
from odsgen.generator.runtime.support.diagnostics import error
from odsgen.generator.runtime.types import type_functions as types
from odsgen.generator.runtime.types import type_sets


def dpas(op: xegpu.DpasOp, rewriter: ConversionRewriter) -> list[SSAValue]:
    result, element = op.result.type, types.elem(op.result.type)
    require_cpu(rewriter, factor := types.elem(op.lhs.type))
    is_mixed = (factor in type_sets.Float) != (element in type_sets.Float)
    if is_mixed or types.bits(factor) > types.bits(element):
        raise error(f"products of {factor} cannot be summed in {element}")
    if types.rank(result) == 2:
        (rows, columns), depth = types.shape(result), types.shape(op.lhs.type)[1]
        places = fragments.places(fragments.matrix(types.shape(op.rhs.type)))
        order = [row * columns + column for row, column in places]
        lhs = flattened(rewriter, op.lhs)
        rhs = _sorted(rewriter, flattened(rewriter, op.rhs), order)
    else:
        rows, depth, columns = types.lanes(result), types.lanes(op.rhs.type), 1
        lhs, rhs = _gathered(rewriter, op.lhs, (rows, depth)), op.rhs
    # The hardware sums narrow elements in 32 bits, and narrows only the total.
    summed = f32 if element in type_sets.Float else types.integer(32)
    if types.bits(element) > 32:
        summed = rewriter.converter.lowered(element)
    if op.acc is None:
        acc = rewriter.constant(0, types.vector(rows * columns, summed))
    else:
        acc = _resized(rewriter, flattened(rewriter, op.acc), element, summed)
    operands = [
        _resized(rewriter, value, types.elem(given.type), summed)
        for value, given in ((lhs, op.lhs), (rhs, op.rhs))
    ]
    text = routines.multiply(rows, depth, columns, summed)
    (total,) = routines.call_routine(rewriter, text, [*operands, acc])
    narrow = _resized(rewriter, total, summed, element)
    flat = rewriter.cast(narrow, types.with_elem(total.type, element))
    return [reshaped(rewriter, flat, result)]


def _resized(
    rewriter: ConversionRewriter, value: SSAValue, element: Attribute, to: Attribute
) -> SSAValue:
    """Signless integers are read as signed."""
    if types.bits(element) == types.bits(to):
        return rewriter.lowered(value)
    is_float, res = element in type_sets.Float, types.with_elem(value.type, to)
    if types.bits(to) < types.bits(element):
        narrow = llvm.FptruncOp if is_float else llvm.TruncOp
        return rewriter.value(narrow, value, res=res)
    extend = llvm.ZextOp if element in type_sets.Unsigned else llvm.SextOp
    return rewriter.value(llvm.FpextOp if is_float else extend, value, res=res)


def _sorted(
    rewriter: ConversionRewriter, flat: SSAValue, ranks: Sequence[int]
) -> SSAValue:
    """With each element at the place that `ranks` has for it."""
    mask = sorted(range(len(ranks)), key=ranks.__getitem__)
    if mask == sorted(mask):
        return flat
    return rewriter.value(llvm.ShufflevectorOp, flat, flat, mask=mask)


def _gathered(
    rewriter: ConversionRewriter, fragment: SSAValue, shape: tuple[int, int]
) -> SSAValue:
    """The whole matrix, row by row, from the fragments of all the lanes."""
    lanes, element = simulated_lanes(rewriter), types.elem(fragment.type)
    fragment_map = fragments.matrix_fragment_map(shape, types.bits(element), lanes)
    own = rewriter.value(llvm.FreezeOp, fragment)
    rows = [rewriter.value(lockstep.ReadOp, own, lane) for lane in range(lanes)]
    stacked = types.vector([lanes, len(fragment_map[0])], element)
    whole = rewriter.cast(join_rows(rewriter, rows, stacked), stacked)
    order = [at for share in fragment_map for at in share]
    return _sorted(rewriter, flattened(rewriter, whole), order)

"""Lowers descriptors, and block loads and stores, for the CPU."""

from __future__ import annotations

from collections.abc import Sequence

from xdsl.dialects.builtin import DYNAMIC_INDEX, MemRefType
from xdsl.ir import Attribute, SSAValue

from odsgen.compiler.lowering.descriptors import (
    Number,
    as_value,
    field_of,
    first_address,
    struct_of,
)
from odsgen.compiler.passes.lanes import fragments, routines
from odsgen.compiler.passes.lanes.queries import is_gpu, simulates_lanes
from odsgen.dialects.llvm.syntax import FROM_OPERAND
from odsgen.generated import gpu, llvm, memref, vector, xegpu
from odsgen.generator.runtime.rewriting.conversion import ConversionRewriter
from odsgen.generator.runtime.support.diagnostics import Note, error
from odsgen.generator.runtime.types import type_functions as types

_TOP, _LEFT, _FIELDS = 1, 4, 7


def require_cpu(rewriter: ConversionRewriter, element: Attribute) -> None:
    target = rewriter.converter.target
    if is_gpu(target):
        raise error(
            f"{rewriter.root.name} is for Intel's GPUs, and {target.name} is another"
        )
    if types.bits(element) not in (8, 16, 32, 64):
        raise error(
            f"blocks of {element} cannot be simulated; their elements must be whole bytes"
        )


def simulated_lanes(rewriter: ConversionRewriter) -> int:
    target = rewriter.converter.target
    if not simulates_lanes(target):
        raise error(
            f"{rewriter.root.name} is in lane form, and the target {target.name} has no lanes",
            None,
            Note("`--target xe` simulates them on this CPU"),
        )
    return int(target.get("subgroup_size"))


def _mixed(known: Sequence[int] | None, operands: Sequence[SSAValue]) -> list[Number]:
    """Each operand in the place of a dynamic number."""
    given = iter(operands)
    return [next(given) if n == DYNAMIC_INDEX else n for n in known or ()]


def create(op: xegpu.CreateNdTdescOp, rewriter: ConversionRewriter) -> list[SSAValue]:
    descriptor = op.TensorDesc.type
    assert isinstance(descriptor, xegpu.TensorDescType)
    require_cpu(rewriter, descriptor.elem)
    source, rank = op.source, len(descriptor.shape)
    sizes = _mixed(op.const_shape, op.shape)
    strides = _mixed(op.const_strides, op.strides)
    if isinstance(source.type, MemRefType):
        base = first_address(source)
        if base.type != llvm.PtrType():
            base = rewriter.value(llvm.AddrspacecastOp, base, res=llvm.PtrType())
        if not sizes:
            parts = rewriter.build(memref.ExtractStridedMetadataOp, source)
            sizes, strides = [*parts.sizes], [*parts.strides]
    else:
        base = rewriter.value(llvm.InttoptrOp, source, res=llvm.PtrType())
    offsets = _mixed(op.const_offsets or [0] * len(sizes), op.offsets)
    dimensions = list(zip(offsets, sizes, strides, strict=True))
    for offset, _, stride in dimensions[:-rank]:
        base = rewriter.value(
            llvm.GetelementptrOp,
            base,
            [rewriter.value(llvm.MulOp, as_value(rewriter, offset), stride)],
            rawConstantIndices=[FROM_OPERAND],
            elem_type=rewriter.converter.lowered(descriptor.elem),
            res=base.type,
        )
    rows, columns = [(0, 1, 0), *dimensions[-rank:]][-2:]
    return [struct_of(rewriter, descriptor, [base, *rows, *columns])]


def _moved(
    op: xegpu.LoadNdOp | xegpu.StoreNdOp | xegpu.UpdateNdOffsetOp,
    rewriter: ConversionRewriter,
) -> list[SSAValue]:
    """The fields of the op's descriptor, with the op's own offsets added."""
    struct = rewriter.lowered(op.TensorDesc)
    fields = [field_of(rewriter, struct, (at,)) for at in range(_FIELDS)]
    offsets = _mixed(op.const_offsets, op.offsets)
    for at, offset in zip((_LEFT, _TOP), reversed(offsets), strict=False):
        fields[at] = rewriter.value(llvm.AddOp, fields[at], offset)
    return fields


def update(op: xegpu.UpdateNdOffsetOp, rewriter: ConversionRewriter) -> list[SSAValue]:
    return [struct_of(rewriter, op.result.type, _moved(op, rewriter))]


def reshaped(rewriter: ConversionRewriter, value: SSAValue, to: Attribute) -> SSAValue:
    if value.type == to:
        return value
    return rewriter.value(vector.ShapeCastOp, value, result=to)


def flattened(rewriter: ConversionRewriter, value: SSAValue) -> SSAValue:
    flat = types.vector(types.lanes(value.type), types.elem(value.type))
    return reshaped(rewriter, value, flat)


def _move(
    op: xegpu.LoadNdOp | xegpu.StoreNdOp,
    rewriter: ConversionRewriter,
    *stored: SSAValue,
) -> Sequence[SSAValue]:
    block, lowered = fragments.BlockAccess(op), rewriter.converter.lowered
    element = types.elem(op.value.type)
    require_cpu(rewriter, element)
    if block.is_whole:
        distribution, lane = fragments.LaneLayout([], block.whole), as_value(
            rewriter, 0
        )
    else:
        try:
            distribution = block.distribution(simulated_lanes(rewriter))
        except ValueError as fault:
            raise error(f"{op.name}: {fault}") from None
        lane = rewriter.value(gpu.LaneIdOp)
    count = types.lanes(op.value.type)
    text = routines.move(
        distribution, count, lowered(element), lowered(types.INDEX), bool(stored)
    )
    fields = _moved(op, rewriter)
    return routines.call_routine(rewriter, text, [*fields, lane, *stored])


def load(op: xegpu.LoadNdOp, rewriter: ConversionRewriter) -> list[SSAValue]:
    (flat,) = _move(op, rewriter)
    own = rewriter.cast(flat, types.with_elem(flat.type, types.elem(op.value.type)))
    return [reshaped(rewriter, own, op.value.type)]


def store(op: xegpu.StoreNdOp, rewriter: ConversionRewriter) -> list[SSAValue]:
    return list(_move(op, rewriter, flattened(rewriter, op.value)))

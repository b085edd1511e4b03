"""Lowers descriptors, and block loads and stores, for the CPU."""

from __future__ import annotations

from collections.abc import Sequence

from xdsl.dialects.builtin import MemRefType
from xdsl.ir import Attribute, SSAValue

from odsgen.compiler.lowering.descriptors import (
    Arithmetic,
    Descriptor,
    Number,
    advanced,
    field_of,
    struct_of,
    with_operands,
)
from odsgen.compiler.passes.lanes import fragments, routines
from odsgen.compiler.passes.lanes.queries import is_gpu, simulates_lanes
from odsgen.generated import gpu, llvm, vector, xegpu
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


def create(op: xegpu.CreateNdTdescOp, rewriter: ConversionRewriter) -> list[SSAValue]:
    descriptor = op.TensorDesc.type
    assert isinstance(descriptor, xegpu.TensorDescType)
    require_cpu(rewriter, descriptor.elem)
    numbers, source = Arithmetic(rewriter), op.source
    sizes = with_operands(op.const_shape or (), op.shape)
    strides = with_operands(op.const_strides or (), op.strides)
    if isinstance(source.type, MemRefType):
        memref = Descriptor(rewriter, source)
        base, start = memref.aligned(), memref.offset()
        if types.space(source.type):
            base = rewriter.value(llvm.AddrspacecastOp, base, res=llvm.PtrType())
        if not sizes:
            sizes, strides = memref.sizes(), memref.strides()
    else:
        base, start = rewriter.value(llvm.InttoptrOp, source, res=llvm.PtrType()), 0
    offsets = with_operands(op.const_offsets or [0] * len(sizes), op.offsets)
    rank = len(descriptor.shape)
    start = numbers.add(start, numbers.dot(offsets[:-rank], strides[:-rank]))
    dimensions = list(zip(offsets, sizes, strides, strict=True))
    rows, columns = [(0, 1, 0), *dimensions[-rank:]][-2:]
    base = advanced(rewriter, base, start, rewriter.converter.lowered(descriptor.elem))
    return [struct_of(rewriter, descriptor, [base, *rows, *columns])]


def _moved(
    op: xegpu.LoadNdOp | xegpu.StoreNdOp | xegpu.UpdateNdOffsetOp,
    rewriter: ConversionRewriter,
) -> list[Number]:
    """The fields of the op's descriptor, with the op's own offsets added."""
    struct = rewriter.lowered(op.TensorDesc)
    fields: list[Number] = [field_of(rewriter, struct, (at,)) for at in range(_FIELDS)]
    offsets = with_operands(op.const_offsets or (), op.offsets)
    for at, offset in zip((_LEFT, _TOP), reversed(offsets), strict=False):
        fields[at] = Arithmetic(rewriter).add(fields[at], offset)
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
    element, numbers = types.elem(op.value.type), Arithmetic(rewriter)
    require_cpu(rewriter, element)
    if block.is_whole:
        distribution, lane = fragments.LaneLayout([], block.whole), numbers.value(0)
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
    fields = map(numbers.value, _moved(op, rewriter))
    return routines.call_routine(rewriter, text, [*fields, lane, *stored])


def load(op: xegpu.LoadNdOp, rewriter: ConversionRewriter) -> list[SSAValue]:
    (flat,) = _move(op, rewriter)
    own = rewriter.cast(flat, types.with_elem(flat.type, types.elem(op.value.type)))
    return [reshaped(rewriter, own, op.value.type)]


def store(op: xegpu.StoreNdOp, rewriter: ConversionRewriter) -> list[SSAValue]:
    return list(_move(op, rewriter, flattened(rewriter, op.value)))

"""Lowers the ops that read a memref's layout, or give the same memory another one."""

from __future__ import annotations

from xdsl.dialects.builtin import MemRefType
from xdsl.ir import SSAValue

from odsgen.compiler.lowering.descriptors import (
    Arithmetic,
    Descriptor,
    Number,
    pack,
    with_operands,
)
from odsgen.dialects.memref import kept_dimensions
from odsgen.generated import llvm, memref
from odsgen.generator.runtime.expressions import constants
from odsgen.generator.runtime.rewriting.conversion import ConversionRewriter
from odsgen.generator.runtime.types import type_functions as types


def dim(op: memref.DimOp, rewriter: ConversionRewriter) -> SSAValue:
    source, value = Descriptor(rewriter, op.source), Arithmetic(rewriter).value
    rank, index = types.rank(source.type), rewriter.lowered(op.index)
    if constants.is_constant(index) and constants.value_of(index) in range(rank):
        return value(source.size(int(constants.value_of(index))))
    found = value(source.size(0))
    for at in range(1, rank):
        is_it = rewriter.value(llvm.IcmpOp, index, at, predicate="eq")
        found = rewriter.value(llvm.SelectOp, is_it, value(source.size(at)), found)
    return found


def _numbers(
    op: memref.SubviewOp | memref.ReinterpretCastOp,
) -> tuple[list[Number], list[Number], list[Number]]:
    return (
        with_operands(op.static_offsets, op.offsets),
        with_operands(op.static_sizes, op.sizes),
        with_operands(op.static_strides, op.strides),
    )


def subview(op: memref.SubviewOp, rewriter: ConversionRewriter) -> SSAValue:
    source, arithmetic = Descriptor(rewriter, op.source), Arithmetic(rewriter)
    (offsets, sizes, steps), strides = _numbers(op), source.strides()
    whole, type = op.source.type, op.result.type
    assert isinstance(whole, MemRefType)
    assert isinstance(type, MemRefType)
    kept = kept_dimensions(whole, type, op.static_sizes, op.static_strides)
    assert kept is not None
    fields = [
        *source.pointers(),
        arithmetic.add(source.offset(), arithmetic.dot(offsets, strides)),
        *(sizes[at] for at in kept),
        *(arithmetic.multiply(strides[at], steps[at]) for at in kept),
    ]
    return pack(rewriter, type, fields)


def reinterpret_cast(
    op: memref.ReinterpretCastOp, rewriter: ConversionRewriter
) -> SSAValue:
    source = Descriptor(rewriter, op.source)
    numbers = [number for part in _numbers(op) for number in part]
    return pack(rewriter, op.result.type, [*source.pointers(), *numbers])


def metadata(
    op: memref.ExtractStridedMetadataOp, rewriter: ConversionRewriter
) -> list[SSAValue]:
    source = Descriptor(rewriter, op.source)
    base = pack(rewriter, op.base_buffer.type, [*source.pointers(), 0])
    numbers = [source.offset(), *source.sizes(), *source.strides()]
    return [base, *map(Arithmetic(rewriter).value, numbers)]

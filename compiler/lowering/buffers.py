"""Lowers the ops that make, copy and free buffers."""

from __future__ import annotations

from xdsl.dialects.builtin import DYNAMIC_INDEX
from xdsl.ir import Attribute, SSAValue

from odsgen.compiler.lowering import libc
from odsgen.compiler.lowering.descriptors import (
    Arithmetic,
    Descriptor,
    advanced,
)
from odsgen.generated import llvm, memref, scf
from odsgen.generator.runtime.rewriting.conversion import ConversionRewriter
from odsgen.generator.runtime.types import type_functions as types

_POINTER = llvm.PtrType()


def byte_size(
    rewriter: ConversionRewriter, count: SSAValue, element: Attribute
) -> SSAValue:
    """As a `size_t`. LLVM knows the padding: it is how far that many are from null."""
    null = rewriter.value(llvm.MlirZeroOp, result=_POINTER)
    end = advanced(rewriter, null, count, element)
    return rewriter.value(llvm.PtrtointOp, end, res=libc.size_type(rewriter.converter))


def _has_no_gaps(type: Attribute) -> bool:
    """Whether the type shows that the elements follow each other in row-major order."""
    if types.has_identity_layout(type):
        return True
    expected = types.strides(types.memref(types.shape(type), types.elem(type)))
    dimensions = zip(types.shape(type), types.strides(type), expected, strict=True)
    return all(
        size == 1 or DYNAMIC_INDEX != got == want for size, got, want in dimensions
    )


def copy(op: memref.CopyOp, rewriter: ConversionRewriter) -> list[SSAValue]:
    source, target = Descriptor(rewriter, op.source), Descriptor(rewriter, op.target)
    arithmetic = Arithmetic(rewriter)
    if _has_no_gaps(source.type) and _has_no_gaps(target.type):
        count = arithmetic.value(arithmetic.product(source.sizes()))
        element = rewriter.converter.lowered(types.elem(source.type))
        size = byte_size(rewriter, count, element)
        ends = target.address(()), source.address(())
        rewriter.build(llvm.IntrMemmoveOp, *ends, size, isVolatile=False)
        return []
    zero, one, *sizes = (
        rewriter.cast(arithmetic.value(number), types.INDEX)
        for number in (0, 1, *source.sizes())
    )
    indices = []
    for size in sizes:
        body = rewriter.build(scf.ForOp, zero, size, one, ()).region.block
        indices.append(body.args[0])
        rewriter.move_to(body)
        rewriter.move_to(rewriter.build(scf.YieldOp, ()))
    value = rewriter.value(memref.LoadOp, op.source, indices)
    rewriter.build(memref.StoreOp, value, op.target, indices)
    return []

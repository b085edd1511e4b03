"""Lowers the ops that make and free buffers."""

from __future__ import annotations

from typing import Any, NamedTuple

from xdsl.dialects.builtin import DYNAMIC_INDEX
from xdsl.ir import Attribute, SSAValue
from xdsl.utils.exceptions import VerifyException

from odsgen.dialects.pipeline.lowering import libc
from odsgen.dialects.pipeline.lowering.descriptors import (
    Arithmetic,
    Descriptor,
    Number,
    advanced,
    pack,
)
from odsgen.generated import llvm
from odsgen.generator.runtime import type_functions as types
from odsgen.generator.runtime.conversion import Converting

_POINTER = llvm.PtrType()
_BYTE = types.integer(8)
_MALLOC_ALIGNS_TO = 8


class _Request(NamedTuple):
    element: Attribute
    sizes: list[Number]
    strides: list[Number]
    count: SSAValue


def _request(op: Any, rewriter: Converting) -> _Request:
    type, arithmetic = op.memref.type, Arithmetic(rewriter)
    rewriter.converter.lowered(type)
    if not types.has_identity_layout(type):
        raise VerifyException(
            f"{type} has a layout; allocate a plain memref, and take a view of it"
        )
    given = iter(op.dynamicSizes)
    sizes = [next(given) if n == DYNAMIC_INDEX else n for n in types.shape(type)]
    strides = arithmetic.row_major(sizes)
    count = arithmetic.value(arithmetic.product([*sizes[:1], *strides[:1]]))
    element = rewriter.converter.lowered(types.elem(type))
    return _Request(element, sizes, strides, count)


def byte_size(rewriter: Converting, count: SSAValue, element: Attribute) -> SSAValue:
    """As a `size_t`. LLVM knows the padding: it is how far that many are from null."""
    null = rewriter.value(llvm.MlirZeroOp, result=_POINTER)
    end = advanced(rewriter, null, count, element)
    return rewriter.value(llvm.PtrtointOp, end, res=libc.size_type(rewriter))


def _natural_alignment(element: Any) -> int:
    """What code from stock MLIR takes for granted: a vector's is its whole size."""
    if isinstance(element, llvm.ArrayType):
        return _natural_alignment(element.elem)
    if isinstance(element, llvm.StructType):
        return max(map(_natural_alignment, element.members), default=1)
    if isinstance(types.elem(element), llvm.PtrType):
        return 8 * types.lanes(element)
    bits = 128 if element == llvm.PpcFp128Type() else types.bits(element)
    return 1 << ((bits - 1) // 8).bit_length()


def alloc(op: Any, rewriter: Converting) -> SSAValue:
    request, type = _request(op, rewriter), op.memref.type
    size = byte_size(rewriter, request.count, request.element)
    alignment = max(op.alignment or 1, _natural_alignment(request.element))
    slack = alignment - 1 if alignment > _MALLOC_ALIGNS_TO else 0
    if slack:
        size = rewriter.value(llvm.AddOp, size, slack)
    allocated = aligned = libc.call(rewriter, "malloc", [size], _POINTER)
    if slack:
        word = rewriter.converter.lowered(types.INDEX)
        number = rewriter.value(llvm.PtrtointOp, allocated, res=word)
        gap = rewriter.value(llvm.AndOp, rewriter.value(llvm.SubOp, 0, number), slack)
        aligned = advanced(rewriter, allocated, gap, _BYTE)
    pointers = [_in_space(rewriter, p, types.space(type)) for p in (allocated, aligned)]
    return pack(rewriter, type, [*pointers, 0, *request.sizes, *request.strides])


def alloca(op: Any, rewriter: Converting) -> SSAValue:
    request, type = _request(op, rewriter), op.memref.type
    pointer = rewriter.value(
        llvm.AllocaOp,
        request.count,
        request.element,
        alignment=op.alignment,
        res=llvm.PtrType(types.space(type)),
    )
    return pack(rewriter, type, [pointer, pointer, 0, *request.sizes, *request.strides])


def dealloc(op: Any, rewriter: Converting) -> list[SSAValue]:
    pointer = Descriptor(rewriter, op.memref).allocated()
    libc.call(rewriter, "free", [_in_space(rewriter, pointer, 0)])
    return []


def _in_space(rewriter: Converting, pointer: SSAValue, space: int) -> SSAValue:
    wanted = llvm.PtrType(space)
    if pointer.type == wanted:
        return pointer
    return rewriter.value(llvm.AddrspacecastOp, pointer, res=wanted)

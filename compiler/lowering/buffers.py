"""Lowers the ops that make, copy and free buffers."""

from __future__ import annotations

from typing import NamedTuple

from xdsl.dialects.builtin import DYNAMIC_INDEX, MemRefType
from xdsl.ir import Attribute, SSAValue
from xdsl.traits import get_effects
from xdsl.utils.exceptions import VerifyException

from odsgen.compiler.lowering import libc
from odsgen.compiler.lowering.descriptors import (
    Arithmetic,
    Descriptor,
    Number,
    advanced,
    pack,
    with_operands,
)
from odsgen.compiler.target.machine_description import fact
from odsgen.generated import llvm, memref, scf
from odsgen.generator.runtime.rewriting.conversion import ConversionRewriter
from odsgen.generator.runtime.support.environment import need
from odsgen.generator.runtime.targets.description import TARGET
from odsgen.generator.runtime.types import type_functions as types

_POINTER = llvm.PtrType()


class _Request(NamedTuple):
    element: Attribute
    sizes: list[Number]
    strides: list[Number]
    length: SSAValue


def _request(
    op: memref.AllocOp | memref.AllocaOp, rewriter: ConversionRewriter
) -> _Request:
    type, arithmetic = op.memref.type, Arithmetic(rewriter)
    rewriter.converter.lowered(type)
    if not types.has_identity_layout(type):
        raise VerifyException(
            f"{type} has a layout; allocate a plain memref, and take a view of it"
        )
    sizes = with_operands(types.shape(type), op.dynamicSizes)
    strides = arithmetic.row_major(sizes)
    count = arithmetic.value(arithmetic.product([*sizes[:1], *strides[:1]]))
    element = rewriter.converter.lowered(types.elem(type))
    return _Request(element, sizes, strides, count)


def byte_size(
    rewriter: ConversionRewriter, count: SSAValue, element: Attribute
) -> SSAValue:
    """As a `size_t`. LLVM knows the padding: it is how far that many are from null."""
    null = rewriter.value(llvm.MlirZeroOp, result=_POINTER)
    end = advanced(rewriter, null, count, element)
    return rewriter.value(llvm.PtrtointOp, end, res=libc.size_type(rewriter))


def is_big_endian() -> bool:
    """A definition cannot ask for a key that the target may lack."""
    target = need(TARGET)
    return "endianness" in target and target.get("endianness") == "big"


def natural_alignment(element: Attribute) -> int:
    """What code from stock MLIR takes for granted: a vector's is its whole size."""
    if isinstance(element, llvm.ArrayType):
        return natural_alignment(element.elem)
    if isinstance(element, llvm.StructType):
        return max(map(natural_alignment, element.members), default=1)
    if isinstance(types.elem(element), llvm.PtrType):
        return 8 * types.lanes(element)
    bits = 128 if element == llvm.PpcFp128Type() else types.bits(element)
    return 1 << ((bits - 1) // 8).bit_length()


def alloc(op: memref.AllocOp, rewriter: ConversionRewriter) -> SSAValue:
    request, type = _request(op, rewriter), op.memref.type
    size = byte_size(rewriter, request.length, request.element)
    alignment = max(op.alignment or 1, natural_alignment(request.element))
    # One pointer is both the allocated and the aligned one, so a bare pointer can be freed.
    if alignment <= 2 * types.bits(size.type) // 8:
        memory = libc.call(rewriter, "malloc", [size], _POINTER)
    else:
        padded = rewriter.value(llvm.AddOp, size, alignment - 1)
        whole = rewriter.value(llvm.AndOp, padded, -alignment)
        wanted = rewriter.constant(alignment, size.type, llvm.DIALECT)
        memory = libc.call(rewriter, "aligned_alloc", [wanted, whole], _POINTER)
    pointer = _in_space(rewriter, memory, types.space(type))
    return pack(rewriter, type, [pointer, pointer, 0, *request.sizes, *request.strides])


def _does_not_escape(buffer: SSAValue) -> bool:
    """Whether it is only read and written, so that no use outlives the next allocation."""
    return all(
        any(effect.value is buffer for effect in get_effects(use.operation) or ())
        and not any(isinstance(type, MemRefType) for type in use.operation.result_types)
        for use in buffer.uses
    )


def on_stack(
    rewriter: ConversionRewriter,
    count: Number,
    element: Attribute,
    alignment: int | None = None,
    space: int = 0,
) -> SSAValue:
    own = llvm.PtrType(space or fact(rewriter.converter.target, "stack_address_space"))
    size = Arithmetic(rewriter).value(count)
    pointer = rewriter.value(llvm.AllocaOp, size, element, alignment=alignment, res=own)
    return _in_space(rewriter, pointer, space)


def alloca(op: memref.AllocaOp, rewriter: ConversionRewriter) -> SSAValue:
    region = op.parent_region()
    assert region is not None
    entry = region.blocks[0]
    if op.parent is not entry and not op.dynamicSizes and _does_not_escape(op.memref):
        # In a loop it would take more of the stack in each turn, and never become registers.
        rewriter.move_to(entry.last_op or entry)
    request, type = _request(op, rewriter), op.memref.type
    space = types.space(type)
    pointer = on_stack(rewriter, request.length, request.element, op.alignment, space)
    return pack(rewriter, type, [pointer, pointer, 0, *request.sizes, *request.strides])


def dealloc(op: memref.DeallocOp, rewriter: ConversionRewriter) -> list[SSAValue]:
    pointer = Descriptor(rewriter, op.memref).allocated()
    libc.call(rewriter, "free", [_in_space(rewriter, pointer, 0)])
    return []


def _in_space(rewriter: ConversionRewriter, pointer: SSAValue, space: int) -> SSAValue:
    wanted = llvm.PtrType(space)
    if pointer.type == wanted:
        return pointer
    return rewriter.value(llvm.AddrspacecastOp, pointer, res=wanted)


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

"""The stack and the C library's heap, for the lowerings in `defs/` and for calling conventions."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import nullcontext

from xdsl.dialects.builtin import MemRefType, UnrankedMemRefType
from xdsl.ir import Attribute, Operation, SSAValue
from xdsl.traits import get_effects

from odsgen.compiler.lowering import libc
from odsgen.compiler.lowering.descriptors import (
    Number,
    as_value,
    descriptor_bytes,
    field_of,
    lowering,
    struct_of,
)
from odsgen.compiler.target.machine_description import fact
from odsgen.dialects.memref import plain
from odsgen.generated import llvm, prelude
from odsgen.generator.runtime.types import type_functions as types

_POINTER = llvm.PtrType()


def call_c(
    name: str, arguments: Sequence[Number], results: Sequence[Attribute]
) -> list[SSAValue]:
    rewriter = lowering()
    values = [as_value(rewriter, each) for each in arguments]
    found = libc.call(rewriter, name, values, *results)
    return [found] if results else []


def size_type() -> Attribute:
    return libc.size_type(lowering().converter)


def is_big_endian() -> bool:
    """A definition cannot ask for a key that the target may lack."""
    target = lowering().converter.target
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


def stack_pointer() -> llvm.PtrType:
    return llvm.PtrType(fact(lowering().converter.target, "stack_address_space"))


def on_stack(
    count: Number,
    element: Attribute,
    is_reused: bool = False,
    alignment: int = 0,
    space: int = 0,
) -> SSAValue:
    rewriter = lowering()
    own = llvm.PtrType(space) if space else stack_pointer()
    root, element = rewriter.root, rewriter.converter.lowered(element)
    # Only in the entry block is it allocated once, and can it become registers.
    with rewriter.before(_at_entry(root)) if is_reused else nullcontext():
        size = as_value(rewriter, count)
        pointer = rewriter.value(
            llvm.AllocaOp, size, element, alignment=alignment or None, res=own
        )
    if own.address_space == space:
        return pointer
    return rewriter.value(llvm.AddrspacecastOp, pointer, res=llvm.PtrType(space))


def _at_entry(op: Operation) -> Operation:
    """An op of its region's first block that comes no later than it."""
    region = op.parent_region()
    assert region is not None
    entry = region.blocks[0]
    return op if op.parent is entry else entry.last_op or op


def does_not_escape(buffer: SSAValue) -> bool:
    return all(_only_accesses(use.operation, buffer) for use in buffer.uses)


def _only_accesses(op: Operation, buffer: SSAValue) -> bool:
    memrefs = MemRefType, UnrankedMemRefType
    return any(effect.value is buffer for effect in get_effects(op) or ()) and not any(
        isinstance(type, memrefs) for type in op.result_types
    )


def is_short_lived(unranked: SSAValue) -> bool:
    return all(
        _copies_descriptor(use.operation) or _only_accesses(use.operation, unranked)
        for use in unranked.uses
    )


def _copies_descriptor(op: Operation) -> bool:
    if isinstance(op, prelude.ViewLike):
        return isinstance(op.results[0].type, MemRefType)
    return isinstance(op, prelude.Call | prelude.ShapedDim)


def relocated(unranked: SSAValue, type: Attribute, to_heap: bool) -> SSAValue:
    """A returned unranked memref has its descriptor on the heap, and the caller frees that."""
    rewriter = lowering()
    rank, old = (field_of(rewriter, unranked, (at,)) for at in range(2))
    size = descriptor_bytes(rewriter, rewriter.converter, type, rank)
    if to_heap:
        (new,) = call_c("malloc", [size], [_POINTER])
    else:
        # A descriptor of rank 1 has room for one dimension, and for the head.
        new = on_stack(rewriter.value(llvm.AddOp, rank, 1), plain(type, [1]))
    rewriter.build(llvm.IntrMemcpyOp, new, old, size, isVolatile=False)
    if not to_heap:
        call_c("free", [old], [])
    return struct_of(rewriter, unranked.type, [rank, new])

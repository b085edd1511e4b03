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
from odsgen.generated import llvm, memref, prelude
from odsgen.generator.runtime.ir.casts import CAST
from odsgen.generator.runtime.ops.memory_effects import effects_of
from odsgen.generator.runtime.ops.traits import ReturnLike
from odsgen.generator.runtime.types import type_functions as types

_POINTER = llvm.PtrType()
# The greatest rank that the slot for an unknown one holds. It is NumPy's.
_SLOT_RANK = 64

PASSED_ON = "odsgen.passed_on"
"""On the op that makes an unranked memref, whose descriptor is copied by whoever gets it."""


def call_c(
    name: str, arguments: Sequence[Number], results: Sequence[Attribute]
) -> list[SSAValue]:
    rewriter = lowering()
    values = [as_value(rewriter, each) for each in arguments]
    found = libc.call(rewriter, name, values, next(iter(results), None))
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
    """Whether no use of its descriptor outlives the next run of the op that makes it."""
    if isinstance(unranked.owner, Operation) and PASSED_ON in unranked.owner.attributes:
        return True
    pending, seen = [unranked], set()
    while pending:
        for use in (value := pending.pop()).uses:
            if (op := use.operation) in seen or _is_done_with(op, value):
                continue
            # A choice among several is as young as each of them.
            if op.regions or op.next_op is None or op.name == CAST or effects_of(op):
                return False
            seen.add(op)
            pending += _unranked(op.results)
    return True


def _is_done_with(op: Operation, unranked: SSAValue) -> bool:
    copying = prelude.Call, memref.MemorySpaceCastOp, memref.ReshapeOp
    is_return = op.has_trait(ReturnLike) and isinstance(
        op.parent_op(), prelude.Callable
    )
    return isinstance(op, copying) or is_return or _only_accesses(op, unranked)


def _unranked(values: Sequence[SSAValue]) -> list[SSAValue]:
    return [value for value in values if isinstance(value.type, UnrankedMemRefType)]


def descriptor_room(type: Attribute, rank: SSAValue) -> SSAValue:
    rewriter = lowering()
    # A descriptor of rank 1 has room for one dimension, and for the head.
    rows, row = rewriter.value(llvm.AddOp, rank, 1), plain(type, [1])
    # A function's wrapper is built with no op of its own to ask.
    made = _unranked(rewriter.root.results)
    if not made or not all(map(is_short_lived, made)):
        return on_stack(rows, row)
    slot = on_stack(1, plain(type, [1] * _SLOT_RANK), is_reused=True)
    fits = rewriter.value(llvm.IcmpOp, rank, _SLOT_RANK, "ule")
    more = on_stack(rewriter.value(llvm.SelectOp, fits, 0, rows), row)
    return rewriter.value(llvm.SelectOp, fits, slot, more)


def relocated(unranked: SSAValue, type: Attribute, to_heap: bool) -> SSAValue:
    """A returned unranked memref has its descriptor on the heap, and the caller frees that."""
    rewriter = lowering()
    rank, old = (field_of(rewriter, unranked, (at,)) for at in range(2))
    size = descriptor_bytes(rewriter, rewriter.converter, type, rank)
    if to_heap:
        (new,) = call_c("malloc", [size], [_POINTER])
    else:
        new = descriptor_room(type, rank)
    rewriter.build(llvm.IntrMemcpyOp, new, old, size, isVolatile=False)
    if not to_heap:
        call_c("free", [old], [])
    return struct_of(rewriter, unranked.type, [rank, new])

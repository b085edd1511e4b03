"""A memref inside a function: two pointers, an offset, sizes and strides, in one struct."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NoReturn

from xdsl.dialects.builtin import DYNAMIC_INDEX, UnrankedMemRefType
from xdsl.ir import Attribute, OpResult, SSAValue
from xdsl.utils.exceptions import VerifyException

from odsgen.compiler.lowering import libc
from odsgen.dialects.llvm.syntax import FROM_OPERAND
from odsgen.dialects.memref import plain
from odsgen.generated import llvm
from odsgen.generator.runtime.expressions.constants import Constant
from odsgen.generator.runtime.rewriting.conversion import ConversionRewriter
from odsgen.generator.runtime.rewriting.rewriter import Rewriter
from odsgen.generator.runtime.rewriting.rewriter import rewriter as current_rewriter
from odsgen.generator.runtime.rewriting.type_converter import TypeConverter
from odsgen.generator.runtime.types import type_functions as types

Number = int | Constant | SSAValue
"""An `int` stands for a constant of `index`'s LLVM type."""

ALLOCATED, ALIGNED, OFFSET = (0,), (1,), (2,)
_SIZES, _STRIDES = 3, 4

MARK = 0xDEADBEEF
"""A global's allocated pointer, as in stock MLIR. It says not to free the memref."""


def positions(memref: Attribute) -> list[tuple[int, ...]]:
    """Of all the fields, in the order in which they are passed to a function."""
    if isinstance(memref, UnrankedMemRefType):
        return [(0,), (1,)]
    dimensions = range(types.rank(memref))
    arrays = [(part, at) for part in (_SIZES, _STRIDES) for at in dimensions]
    return [ALLOCATED, ALIGNED, OFFSET, *arrays]


def as_value(rewriter: ConversionRewriter, number: Number) -> SSAValue:
    if not isinstance(number, int | Constant):
        return rewriter.lowered(number)
    value, type = (number, None) if isinstance(number, int) else number
    lowered = rewriter.converter.lowered(type or types.INDEX)
    return rewriter.constant(value, lowered, llvm.DIALECT)


def pack(
    rewriter: ConversionRewriter, memref: Attribute, fields: Sequence[Number]
) -> SSAValue:
    """A descriptor of those fields, in the order of `positions`."""
    return filled(rewriter, memref, zip(positions(memref), fields, strict=True))


def filled(
    rewriter: ConversionRewriter,
    whole: Attribute,
    parts: Iterable[tuple[Sequence[int], Number]],
) -> SSAValue:
    """A struct or an array, with each part at its position."""
    found = rewriter.value(llvm.MlirPoisonOp, result=whole)
    for position, part in parts:
        value = as_value(rewriter, part)
        found = rewriter.value(llvm.InsertvalueOp, found, value, position=position)
    return found


def struct_of(
    rewriter: ConversionRewriter, whole: Attribute, members: Sequence[Number]
) -> SSAValue:
    return filled(rewriter, whole, (([at], each) for at, each in enumerate(members)))


def field_of(
    rewriter: ConversionRewriter, struct: SSAValue, position: tuple[int, ...]
) -> SSAValue:
    """What was put there, where that can be seen; else it is read out."""
    holder = struct
    while isinstance(holder, OpResult) and holder.op.name == llvm.InsertvalueOp.name:
        written = tuple(holder.op.properties["position"].get_values())  # type: ignore[attr-defined]
        if written == position:
            return holder.op.operands[1]
        if written == position[: len(written)]:
            break
        holder = holder.op.operands[0]
    return rewriter.value(llvm.ExtractvalueOp, struct, position=position)


def descriptor_bytes(
    rewriter: Rewriter, converter: TypeConverter, unranked: Attribute, rank: SSAValue
) -> SSAValue:
    """It is how far its end is from null. Sizes and strides follow each other as one array."""
    pointer = llvm.PtrType()
    end = rewriter.value(
        llvm.GetelementptrOp,
        rewriter.value(llvm.MlirZeroOp, result=pointer),
        [rewriter.value(llvm.AddOp, rank, rank)],
        rawConstantIndices=[0, _SIZES, FROM_OPERAND],
        elem_type=converter.lowered(plain(unranked, [1])),
        res=pointer,
    )
    return rewriter.value(llvm.PtrtointOp, end, res=libc.size_type(converter))


def lowering() -> ConversionRewriter:
    """For an extern, which is not given the rewriter."""
    rewriter = current_rewriter()
    if not isinstance(rewriter, ConversionRewriter):
        raise VerifyException("a memref has a descriptor only once it is lowered")
    return rewriter


def refuse(reason: str) -> NoReturn:
    raise VerifyException(reason)


def address_space(memref: Attribute) -> int:
    return lowering().converter.space(memref)


def packed(memref: Attribute, fields: Sequence[Number]) -> SSAValue:
    return pack(lowering(), memref, fields)


def field(struct: SSAValue, position: Sequence[int]) -> SSAValue:
    rewriter = lowering()
    return field_of(rewriter, rewriter.lowered(struct), tuple(position))


def first_address(buffer: SSAValue) -> SSAValue:
    rewriter, known = lowering(), types.offset(buffer.type)
    start = field(buffer, ALIGNED)
    if not known:
        return start
    offset = field(buffer, OFFSET) if known == DYNAMIC_INDEX else known
    return rewriter.value(
        llvm.GetelementptrOp,
        start,
        [as_value(rewriter, offset)],
        rawConstantIndices=[FROM_OPERAND],
        elem_type=rewriter.converter.lowered(types.elem(buffer.type)),
        res=start.type,
    )

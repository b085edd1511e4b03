"""A memref inside a function: two pointers, an offset, sizes and strides, in one struct."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import reduce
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


def with_operands(known: Sequence[int], operands: Sequence[SSAValue]) -> list[Number]:
    """Each operand in the place of a dynamic number."""
    given = iter(operands)
    return [next(given) if number == DYNAMIC_INDEX else number for number in known]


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


class Arithmetic:
    """On numbers. It makes no op where the answer is known."""

    def __init__(self, rewriter: ConversionRewriter, flags: str = "none") -> None:
        self._rewriter = rewriter
        self._flags = flags

    def value(self, number: Number) -> SSAValue:
        if not isinstance(number, int):
            return self._rewriter.lowered(number)
        bits = self._rewriter.converter.index_bits
        if not -(1 << bits - 1) <= number < 1 << bits - 1:
            raise VerifyException(f"{number} does not fit an index of {bits} bits")
        return self._rewriter.constant(number, types.integer(bits), llvm.DIALECT)

    def _build(
        self, op_class: type[llvm.AddOp | llvm.MulOp], left: Number, right: Number
    ) -> SSAValue:
        operands = self.value(left), self.value(right)
        return self._rewriter.value(op_class, *operands, overflowFlags=self._flags)

    def add(self, left: Number, right: Number) -> Number:
        if isinstance(left, int) and isinstance(right, int):
            return left + right
        if left == 0 or right == 0:
            return right if left == 0 else left
        return self._build(llvm.AddOp, left, right)

    def multiply(self, left: Number, right: Number) -> Number:
        if isinstance(left, int) and isinstance(right, int):
            return left * right
        if left == 1 or right == 0:
            return right
        if right == 1 or left == 0:
            return left
        return self._build(llvm.MulOp, left, right)

    def product(self, numbers: Iterable[Number]) -> Number:
        one: Number = 1
        return reduce(self.multiply, numbers, one)

    def dot(self, left: Iterable[Number], right: Iterable[Number]) -> Number:
        zero: Number = 0
        return reduce(self.add, map(self.multiply, left, right), zero)

    def row_major(self, sizes: Sequence[Number]) -> list[Number]:
        """The strides that leave no gaps."""
        strides: list[Number] = [1] if sizes else []
        for size in reversed(sizes[1:]):
            strides.insert(0, self.multiply(strides[0], size))
        return strides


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


class Descriptor:
    """Reads the fields of a memref. Those that its type says cost no op."""

    def __init__(self, rewriter: ConversionRewriter, memref: SSAValue) -> None:
        self.type = memref.type
        self._rewriter = rewriter
        self._struct = rewriter.lowered(memref)

    def _field(self, position: tuple[int, ...], known: int = DYNAMIC_INDEX) -> Number:
        if known != DYNAMIC_INDEX:
            return known
        return field_of(self._rewriter, self._struct, position)

    def allocated(self) -> SSAValue:
        return field_of(self._rewriter, self._struct, ALLOCATED)

    def aligned(self) -> SSAValue:
        return field_of(self._rewriter, self._struct, ALIGNED)

    def pointers(self) -> tuple[SSAValue, SSAValue]:
        return self.allocated(), self.aligned()

    def offset(self) -> Number:
        return self._field(OFFSET, types.offset(self.type))

    def size(self, at: int) -> Number:
        return self._field((_SIZES, at), types.shape(self.type)[at])

    def sizes(self) -> list[Number]:
        return [self.size(at) for at in range(types.rank(self.type))]

    def strides(self) -> list[Number]:
        known = enumerate(types.strides(self.type))
        return [self._field((_STRIDES, at), stride) for at, stride in known]

    def address(self, indices: Sequence[Number], in_bounds: bool = False) -> SSAValue:
        # A stride that the layout leaves open may be negative, as in NumPy's `a[::-1]`.
        layout = (types.offset(self.type), *types.strides(self.type))
        ascends = types.has_identity_layout(self.type) or min(layout) >= 0
        wrapping, bounds = "none", "none"
        if in_bounds:
            wrapping = "nsw, nuw" if ascends else "nsw"
            bounds = "inbounds|nuw" if ascends else "inbounds"
        arithmetic = Arithmetic(self._rewriter, wrapping)
        distance = arithmetic.dot(indices, self.strides() if indices else ())
        distance = arithmetic.add(self.offset(), distance)
        start = self.aligned()
        if distance == 0:
            return start
        element = self._rewriter.converter.lowered(types.elem(self.type))
        return advanced(self._rewriter, start, distance, element, bounds)


def advanced(
    rewriter: ConversionRewriter,
    pointer: SSAValue,
    distance: Number,
    element: Attribute,
    bounds: str = "none",
) -> SSAValue:
    return rewriter.value(
        llvm.GetelementptrOp,
        pointer,
        [Arithmetic(rewriter).value(distance)],
        rawConstantIndices=[FROM_OPERAND],
        elem_type=element,
        noWrapFlags=bounds,
        res=pointer.type,
    )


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

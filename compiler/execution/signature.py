"""A function's types as the user wrote them, and the slots that its entry point takes.

The entry point is `void(ptr slots)`: one pointer for each argument, then one for each
result, to memory that holds the value. So nothing here knows a calling convention.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from itertools import combinations
from typing import NamedTuple

from xdsl.dialects import builtin
from xdsl.ir import Attribute

from odsgen.compiler.execution import floats
from odsgen.compiler.execution.scalars import (
    Complex,
    Float,
    Integer,
    Pointer,
    Scalar,
    SmallFloat,
)
from odsgen.compiler.execution.shaped import Memref, Unranked, Vector
from odsgen.generated import llvm
from odsgen.generator.runtime.support.diagnostics import (
    Error,
    Note,
    Place,
    error,
    plural,
)
from odsgen.generator.runtime.types import type_functions as types

Slot = Scalar | Vector | Memref

# Room for any scalar's or descriptor's alignment.
SLOT_ALIGNMENT = 64
# Enough for a memref whose items are vectors of up to this many bytes.
BUFFER_ALIGNMENT = 4096


class Signature(NamedTuple):
    name: str
    arguments: tuple[Attribute, ...]
    results: tuple[Attribute, ...]
    index_bits: int = 64
    # The positions of the memrefs and pointers that the function may write through.
    written: frozenset[int] = frozenset()
    place: Place = None
    # By position, the bytes to which `llvm.align` says that a pointer is aligned.
    alignments: Mapping[int, int] = {}
    # The positions of the arguments with `llvm.noalias`.
    noalias: frozenset[int] = frozenset()
    # The positions, among the arguments and then the results, of the memrefs that were tensors.
    tensors: frozenset[int] = frozenset()
    # Whether a run reports each memref as an array, and not as lists.
    reports_arrays: bool = False

    def spelled(self, positions: Iterable[int]) -> str:
        """The types of those arguments and results."""
        every = (*self.arguments, *self.results)
        return ", ".join(
            str(every[at]).replace("memref", "tensor", at in self.tensors)
            for at in positions
        )

    def slots(self, pointer_size: int) -> list[Slot]:
        """The slots of the arguments, then of the results."""
        if self.index_bits not in (8, 16, 32, 64):
            raise error(
                f"cannot call @{self.name} with an index of {self.index_bits} bits; "
                "use 8, 16, 32 or 64",
                self.place,
            )
        slots = []
        for type in (*self.arguments, *self.results):
            slot = _slot(type, self.index_bits, pointer_size)
            if slot is None:
                raise error(
                    f"cannot call @{self.name}: no value from outside stands for {type}",
                    self.place,
                    Note(
                        "call it from a function that takes and returns only numbers, "
                        "pointers, vectors of a fixed size, tensors and strided memrefs"
                    ),
                )
            slots.append(slot)
        return slots

    def exclusive_pairs(self) -> list[tuple[int, int]]:
        """The positions of the memrefs and pointers that must not overlap."""
        pointing = builtin.MemRefType, builtin.UnrankedMemRefType, llvm.PtrType
        typed = enumerate(self.arguments)
        memrefs = [at for at, type in typed if isinstance(type, pointing)]
        return [
            pair
            for pair in combinations(memrefs, 2)
            if not self.noalias.isdisjoint(pair) and not self.written.isdisjoint(pair)
        ]

    def no_entry_point(self) -> Error:
        return error(f"the code has no entry point for @{self.name}", self.place)

    def wrong_count(self, given: int) -> str:
        types = (
            f" ({self.spelled(range(len(self.arguments)))})" if self.arguments else ""
        )
        takes = plural(len(self.arguments), "argument")
        return f"@{self.name} takes {takes}{types}, but got {given}"

    def wrong_argument(self, position: int, fault: object) -> str:
        type = self.spelled([position])
        return f"argument {position + 1} of @{self.name} ({type}): {fault}"


def entry_symbol(name: str) -> str:
    return f"odsgen.call.{name}"


def is_passable(type: Attribute) -> bool:
    """Whether a value of the type can go to a function from outside, and come back."""
    return _slot(type, 64, 8) is not None


def lay_out(slots: list[Slot], pointer_size: int) -> tuple[list[int], int]:
    """The offset of each slot in a block that starts with their pointers, and its size."""
    offsets = []
    end = max(len(slots), 1) * pointer_size
    for slot in slots:
        offsets.append(round_up(end, SLOT_ALIGNMENT))
        end = offsets[-1] + slot.size
    return offsets, round_up(end, SLOT_ALIGNMENT)


def round_up(number: int, multiple: int) -> int:
    return -(-number // multiple) * multiple


def _slot(type: Attribute, index_bits: int, pointer_size: int) -> Slot | None:
    if isinstance(type, builtin.IndexType):
        return Integer("index", index_bits, signed=True, unsigned=True)
    if isinstance(type, builtin.IntegerType) and type.width.data > 0:
        signed = type.signedness.data != builtin.Signedness.UNSIGNED
        unsigned = type.signedness.data != builtin.Signedness.SIGNED
        return Integer(str(type), type.width.data, signed, unsigned)
    if format := floats.FORMATS.get(type.name):
        padded = round_up(10, pointer_size) if format.width == 80 else format.width // 8
        return Float(str(type), format, padded)
    if isinstance(type, types.FLOATS) and types.bits(type) <= 8:
        return SmallFloat(type.name)
    if isinstance(type, builtin.VectorType) and not type.get_num_scalable_dims():
        element = _slot(type.element_type, index_bits, pointer_size)
        if isinstance(element, Scalar):
            return Vector(str(type), element, type.get_shape())
    if isinstance(type, builtin.ComplexType):
        part = _slot(type.element_type, index_bits, pointer_size)
        if isinstance(part, Float) and part.width <= 64:
            return Complex(str(type), part)
    if type == llvm.PtrType():
        return Pointer(str(type), pointer_size)
    if isinstance(type, builtin.MemRefType | builtin.UnrankedMemRefType):
        return _memref(type, index_bits, pointer_size)
    return None


def _memref(
    type: builtin.MemRefType | builtin.UnrankedMemRefType,
    index_bits: int,
    pointer_size: int,
) -> Slot | None:
    element = _slot(type.element_type, index_bits, pointer_size)
    lanes: tuple[int, ...] = ()
    if isinstance(element, Vector) and _is_dense_in_memory(element):
        lanes = element.shape
        element = element.element
    # LLVM pads wider integers to their alignment, not to a power of two.
    if not isinstance(element, Scalar) or element.size > 16:
        return None

    if isinstance(type, builtin.UnrankedMemRefType):
        return Unranked(
            str(type), element, lanes, (), (), None, index_bits, pointer_size
        )
    try:
        layout = types.offset(type), *types.strides(type)
    except ValueError:
        return None
    offset, *steps = (None if n == builtin.DYNAMIC_INDEX else n for n in layout)
    strides = None if types.has_identity_layout(type) else tuple(steps)
    sizes = tuple(None if size < 0 else size for size in type.get_shape())
    return Memref(
        str(type), element, lanes, sizes, strides, offset, index_bits, pointer_size
    )


def _is_dense_in_memory(vector: Vector) -> bool:
    """LLVM packs odd lanes by the bit, and pads a row to a power of two."""
    element = vector.element
    row = vector.shape[-1] if vector.shape else 1
    return element.width == 8 * element.size and row.bit_count() == 1

"""What the body of a nest reads and writes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from xdsl.dialects.builtin import MemRefType, VectorType
from xdsl.ir import Operation, OpResult, SSAValue
from xdsl.traits import EffectInstance, MemoryEffectKind

from odsgen.compiler.passes.tiling.nests import Loop, Sum, as_sum, defined_by, is_inside
from odsgen.generator.runtime.ir.walk import walk
from odsgen.generator.runtime.ops.memory_effects import own_effects
from odsgen.generator.runtime.types import type_functions as types

# Which operand is the memref, which its subscripts follow; and whether the op writes.
_SUBSCRIPTED = {
    "memref.load": (0, False),
    "memref.store": (1, True),
    "vector.load": (0, False),
    "vector.store": (1, True),
    "vector.maskedload": (0, False),
    "vector.maskedstore": (0, True),
}
# Each gives another view of its first operand's memory.
VIEWS = {
    f"memref.{name}"
    for name in """assume_alignment cast collapse_shape expand_shape reinterpret_cast
        reshape subview transpose view""".split()  # noqa: SIM905
}
ALLOCATIONS = ("memref.alloc", "memref.alloca")


class Subscript(NamedTuple):
    sum: Sum
    width: int = 1
    scalable: bool = False


class Access(NamedTuple):
    op: Operation
    memref: SSAValue
    """It is defined outside the nest."""
    writes: bool
    subscripts: Sequence[Subscript] | None
    """None where it may touch any element."""


def accesses_in(nest: Sequence[Loop]) -> list[Access] | None:
    """None if some op has an effect that is not understood."""
    outer = nest[0].op
    known: dict[SSAValue, Sum] = {}
    found = []
    for op in walk(nest[-1].op)[1:]:
        if (effects := own_effects(op)) is None:
            return None
        if not effects or op.name in ALLOCATIONS:
            continue
        touched = _subscripted(op, known) or _declared(op, effects)
        if not touched:
            return None
        for access in touched:
            memref = access.memref
            while is_inside(memref, outer) and defined_by(memref) in VIEWS:
                assert isinstance(memref, OpResult)
                memref = memref.op.operands[0]
                access = Access(op, memref, access.writes, None)
            if not is_inside(memref, outer):
                found.append(access)
            elif defined_by(memref) not in ALLOCATIONS:
                return None
    return found


def _subscripted(op: Operation, known: dict[SSAValue, Sum]) -> list[Access]:
    if op.name not in _SUBSCRIPTED:
        return []
    at, writes = _SUBSCRIPTED[op.name]
    memref = op.operands[at]
    rank = types.rank(memref.type)
    subscripts = [Subscript(as_sum(v, known)) for v in op.operands[at + 1 :][:rank]]
    moved = moved_value(op)
    assert moved is not None
    if isinstance(moved.type, VectorType) and moved.type != types.elem(memref.type):
        widths, scalable = types.shape(moved.type), types.scalable_dims(moved.type)
        for n in range(-min(rank, len(widths)), 0):
            subscripts[n] = Subscript(subscripts[n].sum, widths[n], bool(scalable[n]))
    return [Access(op, memref, writes, subscripts)]


def moved_value(op: Operation) -> SSAValue | None:
    """What a load gives, or a store takes."""
    if not any(isinstance(v.type, MemRefType) for v in op.operands) or op.regions:
        return None
    if op.results:
        return op.results[0]
    is_first = not isinstance(op.operands[0].type, MemRefType)
    return op.operands[0 if is_first else -1]


def _declared(op: Operation, effects: set[EffectInstance]) -> list[Access]:
    """From the op's own account of its effects, if each names a memref."""
    accesses = []
    for effect in effects:
        value = effect.value
        if not isinstance(value, SSAValue) or not isinstance(value.type, MemRefType):
            return []
        writes = effect.kind is not MemoryEffectKind.READ
        accesses.append(Access(op, value, writes, None))
    return accesses

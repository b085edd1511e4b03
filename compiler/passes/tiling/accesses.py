"""What the body of a nest reads and writes."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from xdsl.ir import Operation, OpResult, SSAValue
from xdsl.traits import EffectInstance, MemoryEffectKind

from odsgen.compiler.passes.tiling.nests import (
    Loop,
    Sum,
    as_sum,
    constant,
    indices_in,
    is_inside,
)
from odsgen.generated import prelude
from odsgen.generator.runtime.ir.walk import walk
from odsgen.generator.runtime.ops.memory_effects import own_effects
from odsgen.generator.runtime.types import type_functions as types
from odsgen.generator.runtime.types.type_sets import MemRef, Vector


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
        for effect in sorted(effects, key=partial(_order, op)):
            memref = effect.value
            if not isinstance(memref, SSAValue) or memref.type not in MemRef:
                return None
            if effect.kind is MemoryEffectKind.ALLOC and memref.owner is op:
                continue
            subscripts = _subscripts(op, memref, known)
            while is_inside(memref, outer) and (source := viewed(memref)):
                subscripts = subscripts and _in_source(memref, subscripts, known)
                memref = source
            if not is_inside(memref, outer):
                writes = effect.kind is not MemoryEffectKind.READ
                found.append(Access(op, memref, writes, subscripts))
            elif not is_allocated(memref):
                return None
    return found


def _order(op: Operation, effect: EffectInstance) -> tuple[list[bool], str]:
    """A set's own order would differ from run to run."""
    return [value is not effect.value for value in op.operands], effect.kind.name


def viewed(memref: SSAValue) -> SSAValue | None:
    """The memref that it is a view of, if it is one."""
    if not isinstance(memref, OpResult) or not isinstance(memref.op, prelude.ViewLike):
        return None
    return prelude.ViewLike(memref.op).source if memref.index == 0 else None


def is_allocated(memref: SSAValue) -> bool:
    effects = own_effects(memref.op) if isinstance(memref, OpResult) else None
    return EffectInstance(MemoryEffectKind.ALLOC, memref) in (effects or ())


def _subscripts(
    op: Operation, memref: SSAValue, known: dict[SSAValue, Sum]
) -> list[Subscript] | None:
    if not isinstance(op, prelude.MemoryAccess) or list(op.operands).count(memref) != 1:
        return None
    said = prelude.MemoryAccess(op)
    indices, sizes = indices_in(said.indices), said.sizes
    if said.base is not memref or indices is None or sizes is None:
        return None
    if len(indices) != types.rank(memref.type) or any(size < 0 for size in sizes):
        return None
    vectors = {t for t in (*op.operand_types, *op.result_types) if t in Vector}
    boxes = [
        zip(types.shape(type), types.scalable_dims(type), strict=True)
        for type in vectors - {types.elem(memref.type)}
    ]
    found = [Subscript(as_sum(index, known)) for index in indices]
    for box in [[(size, False) for size in sizes]] if sizes else map(list, boxes):
        for n in range(-min(len(found), len(box)), 0):
            sum, width, scalable = found[n]
            found[n] = Subscript(
                sum, max(width, box[n][0]), scalable or bool(box[n][1])
            )
    return found


def _in_source(
    view: SSAValue, subscripts: Sequence[Subscript], known: dict[SSAValue, Sum]
) -> list[Subscript] | None:
    assert isinstance(view, OpResult)
    said = prelude.ViewLike(view.op)
    offsets, strides, source = (
        indices_in(said.offsets),
        indices_in(said.strides),
        said.source,
    )
    if not offsets or strides is None or source is None or source.type not in MemRef:
        return None
    steps = list(map(constant, strides or [1] * len(offsets)))
    if not len(offsets) == len(steps) == len(subscripts) == types.rank(source.type):
        return None
    found = []
    for offset, step, each in zip(offsets, steps, subscripts, strict=True):
        if step is None or (step != 1 and (each.width != 1 or each.scalable)):
            return None
        found.append(
            each._replace(sum=as_sum(offset, known).plus(each.sum.times(step)))
        )
    return found


def moved_value(op: Operation) -> SSAValue | None:
    """What a load gives, or a store takes."""
    elements = [types.elem(type) for type in op.operand_types if type in MemRef]
    if not elements or op.regions:
        return None
    stored = (
        value
        for value in reversed(op.operands)
        if value.type not in MemRef
        and elements[0] in (value.type, types.elem(value.type))
    )
    return op.results[0] if op.results else next(stored, op.operands[-1])

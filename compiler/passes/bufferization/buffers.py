"""Builds the allocations, copies and globals that no op's own definition asks for."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from itertools import count
from typing import Any

from xdsl.dialects.builtin import (
    DenseIntOrFPElementsAttr,
    MemRefType,
    TensorType,
    UnrankedMemRefType,
)
from xdsl.ir import Attribute, Block, Operation, OpResult, Region, SSAValue
from xdsl.traits import MemoryEffectKind
from xdsl.utils.exceptions import VerifyException

from odsgen.compiler.passes.bufferization.marks import is_buffer, is_tensor, mark_owned
from odsgen.dialects.memref import plain
from odsgen.dialects.tensor import buffer_type
from odsgen.generated import bufferization, memref, prelude
from odsgen.generator.runtime.expressions.constants import constant_attribute
from odsgen.generator.runtime.ir import symbols
from odsgen.generator.runtime.ir.casts import CAST
from odsgen.generator.runtime.ir.walk import erase
from odsgen.generator.runtime.ops import verifier
from odsgen.generator.runtime.ops.definition import definition_of
from odsgen.generator.runtime.ops.memory_effects import own_effects
from odsgen.generator.runtime.rewriting.rewriter import Rewriter
from odsgen.generator.runtime.rewriting.rewriter import rewriter as current_rewriter
from odsgen.generator.runtime.types import type_functions as types


def _owned(op: Operation) -> SSAValue:
    mark_owned(op, op.results)
    return op.results[0]


def alike(buffer: Any, rewriter: Rewriter) -> SSAValue:
    """A new buffer of that shape, with the default layout and memory space."""
    if isinstance(buffer.type, UnrankedMemRefType):
        output = UnrankedMemRefType.from_type(buffer.type.element_type)
        return _owned(rewriter.build(bufferization.CloneOp, buffer, output=output))
    shape = buffer.type.get_shape()
    sizes = [
        rewriter.value(memref.DimOp, buffer, at) for at, n in enumerate(shape) if n < 0
    ]
    type = MemRefType(buffer.type.element_type, shape)
    return _owned(rewriter.build(memref.AllocOp, sizes, [], memref=type))


def copy(buffer: SSAValue, rewriter: Rewriter) -> SSAValue:
    is_blank = _is_blank(buffer)
    made = alike(buffer, rewriter)
    if isinstance(made.type, MemRefType) and not is_blank:
        rewriter.build(memref.CopyOp, buffer, made)
    return made


def _is_blank(buffer: SSAValue) -> bool:
    """Whether nothing has written it yet, as for an empty tensor."""
    users = (use.operation for use in buffer.uses)
    return isinstance(buffer.owner, memref.AllocOp) and all(
        (op.name == CAST and not is_buffer(op.result_types[0]))
        or isinstance(op, prelude.ShapedDim)
        for op in users
    )


def fit(buffer: SSAValue, type: Attribute, rewriter: Rewriter) -> SSAValue:
    """Its elements at a type of the same shape, whose layout is its own or the default."""
    return buffer if buffer.type == type else copy(buffer, rewriter)


def has_steps(buffer: SSAValue) -> bool:
    type = buffer.type
    return isinstance(type, MemRefType) and any(
        n != 1 for n in types.strides(type)[-1:]
    )


def can_hold(buffer: Any, tensor: Attribute) -> bool:
    if not isinstance(buffer, SSAValue) or not is_buffer(type := buffer.type):
        return False
    own = plain(type, types.shape(type)) if isinstance(type, MemRefType) else type
    return own == buffer_type(tensor, buffer)


def same_op(op: Operation, given: Mapping[int, SSAValue]) -> Any:
    """With buffers for the operands at those positions, no tensor result, and empty regions."""
    return op.create(
        operands=[given.get(at, value) for at, value in enumerate(op.operands)],
        result_types=[type for type in op.result_types if not is_tensor(type)],
        properties=dict(op.properties),
        attributes=dict(op.attributes),
        successors=op.successors,
        regions=[Region() for _ in op.regions],
    )


def takes_buffers(op: Operation) -> bool:
    """Whether it has a form on buffers, as far as that shows without its regions."""
    if isinstance(op, bufferization.Bufferizable):
        return True
    is_reader = not any(map(is_tensor, op.result_types))
    if not definition_of(op) or not (
        is_reader or isinstance(op, prelude.DestinationStyle)
    ):
        return False
    given = {
        at: Block(arg_types=[buffer_type(type)]).args[0]
        for at, type in enumerate(op.operand_types)
        if is_tensor(type)
    }
    made = same_op(op, given)
    try:
        verifier.verify(made._definition, made, with_regions=False)
    except VerifyException:
        return False
    finally:
        erase(made)
    return True


def mark_new(ops: Iterable[Operation], results: Sequence[Any]) -> None:
    """What the ops allocate on the heap is to be freed, as is a result that a call gives."""
    for op in ops:
        effects = own_effects(op) or ()
        new = {e.value for e in effects if e.kind is MemoryEffectKind.ALLOC}
        if isinstance(op, prelude.Call):
            new = {result for result in results if isinstance(result, OpResult)}
        if not op.has_trait(prelude.StackAllocation):
            mark_owned(op, [r for r in op.results if r in new and is_buffer(r.type)])


class Constants:
    """One global for all equal constants of a module."""

    def __init__(self) -> None:
        self._globals: dict[tuple[Operation, Attribute | None], memref.GlobalOp] = {}
        self._numbers = count()

    def buffer(self, constant: Operation) -> SSAValue:
        value, table = constant_attribute(constant.results[0]), symbols.table_of(
            constant
        )
        type, rewriter = buffer_type(constant.result_types[0]), current_rewriter()
        if isinstance(value, DenseIntOrFPElementsAttr):
            # Without its encoding.
            value = value.new(
                [TensorType(types.elem(type), types.shape(type)), value.data]
            )
        if (table, value) not in self._globals:
            taken = symbols.symbols_in(table)
            names = (f"__constant_{number}" for number in self._numbers)
            made = memref.GlobalOp(
                next(name for name in names if name not in taken),
                sym_visibility="private",
                type=type,
                initial_value=value,
                constant=True,
            )
            with rewriter.at_start(table.regions[0].block):
                self._globals[table, value] = rewriter.insert(made)
            symbols.remember(made)
        return rewriter.value(
            memref.GetGlobalOp, self._globals[table, value].sym_name, result=type
        )

"""Adds the entry point by which Python or `odsgen run` calls a function.

It is an ordinary caller, so it gets the function's calling convention by being lowered.
The slots that it reads and writes are described in `execution/signature.py`.
"""

from __future__ import annotations

from typing import Any, TypeVar

from xdsl.dialects.builtin import (
    FunctionType,
    IntegerAttr,
    IntegerType,
    MemRefType,
    VectorType,
)
from xdsl.ir import Attribute, Block, Operation, Region, SSAValue

from odsgen.compiler.execution.signature import Signature, entry_symbol
from odsgen.compiler.ir.argument_effects import written_arguments
from odsgen.compiler.lowering.conventions import LLVMTypeConverter
from odsgen.compiler.lowering.functions import BARE, own_machine
from odsgen.compiler.lowering.memref_globals import MARK
from odsgen.compiler.lowering.row_loops.buffers import is_tall
from odsgen.compiler.lowering.unrolling import positions, row_of
from odsgen.dialects.memref import same_space
from odsgen.generated import arith, func, llvm, memref, vector
from odsgen.generator.runtime.expressions.constants import make_attribute
from odsgen.generator.runtime.ir import casts, symbols
from odsgen.generator.runtime.ir.locations import place_of
from odsgen.generator.runtime.rewriting.type_converter import TypeConverter
from odsgen.generator.runtime.types import type_functions as types

_Op = TypeVar("_Op", bound=Operation)
_POINTER = llvm.PtrType()


def signature_of(
    function: Any, index_bits: int, known: dict[SSAValue, bool]
) -> Signature:
    type = function.function_type
    if isinstance(type, FunctionType):
        inputs, outputs = tuple(type.inputs), tuple(type.outputs)
    else:
        inputs, outputs = type.inputs, (type.result,) * (type.result != llvm.VoidType())
    written = written_arguments(function, known)
    alignments = {
        at: bytes.value.data
        for at, said in enumerate(function.arg_attrs or ())
        if isinstance(bytes := said.data.get("llvm.align"), IntegerAttr)
    }
    noalias = frozenset(
        at
        for at, said in enumerate(function.arg_attrs or ())
        if "llvm.noalias" in said.data
    )
    name, place = function.sym_name, place_of(function)
    return Signature(
        name, inputs, outputs, index_bits, written, place, alignments, noalias
    )


def add_entry(
    function: Operation, signature: Signature, converter: TypeConverter
) -> Operation:
    entry = _Entry(function, converter)
    slots = [
        entry.slot(at)
        for at in range(len(signature.arguments) + len(signature.results))
    ]
    arguments = [
        entry.load(*pair) for pair in zip(slots, signature.arguments, strict=False)
    ]
    name, results = signature.name, signature.results
    call: Operation
    if isinstance(function, llvm.FuncOp):
        result, own = next(iter(results), None), function.CConv
        call = llvm.CallOp(arguments, name, no_inline=True, CConv=own, result=result)
    else:
        call = func.CallOp(arguments, callee=name, no_inline=True, results_=results)
    for slot, value in zip(
        slots[len(arguments) :], entry.add(call).results, strict=True
    ):
        entry.store(slot, value)
        if isinstance(value.type, MemRefType) and _forgets_the_mark(
            function, converter
        ):
            entry.mark_globals(slot, value.type)
    entry.add(func.ReturnOp())
    type = types.function_type([_POINTER], [])
    made = func.FuncOp(entry_symbol(signature.name), type, body=Region(entry.block))
    made.attributes |= own_machine(function)
    made.location = function.location
    assert function.parent is not None
    function.parent.add_op(made)
    return made


def _forgets_the_mark(function: Operation, converter: TypeConverter) -> bool:
    """Whether a memref that it returns comes without its allocated pointer."""
    assert isinstance(converter, LLVMTypeConverter)
    return converter.memrefs.carries_results or BARE in function.attributes


def _stored(type: Attribute) -> Attribute:
    """An integer fills a whole number of bytes, and that a power of two."""
    element = types.elem(type)
    if not isinstance(element, IntegerType) or type.name.startswith("llvm."):
        return type
    return types.with_elem(
        type, types.integer(max(8, 1 << (element.bitwidth - 1).bit_length()))
    )


class _Entry:
    def __init__(self, function: Operation, converter: TypeConverter) -> None:
        self.block = Block(arg_types=[_POINTER])
        self._function = function
        self._converter = converter

    def add(self, op: _Op) -> _Op:
        op.location = self._function.location
        self.block.add_op(op)
        return op

    def _value(self, op: Operation) -> SSAValue:
        return self.add(op).results[0]

    def _cast(self, value: SSAValue, to: Attribute) -> SSAValue:
        return value if value.type == to else self._value(casts.new_cast([value], [to]))

    def _after(self, address: SSAValue, count: int, element: Attribute) -> SSAValue:
        return self._value(
            llvm.GetelementptrOp(
                address, (), rawConstantIndices=[count], elem_type=element, res=_POINTER
            )
        )

    def slot(self, at: int) -> SSAValue:
        return self._read(self._after(self.block.args[0], at, _POINTER), _POINTER)

    def _lanes(
        self, address: SSAValue, row: Attribute
    ) -> list[tuple[SSAValue, SSAValue]]:
        """The address and the number of each, where a vector packs what memory pads."""
        if not isinstance(row, VectorType) or row.element_type.name != "f80":
            return []
        word = types.integer(32)
        return [
            (
                self._after(address, at, row.element_type),
                self._value(llvm.MlirConstantOp(make_attribute(at, word), result=word)),
            )
            for at in range(types.lanes(row))
        ]

    def _read(self, address: SSAValue, type: Attribute) -> SSAValue:
        if lanes := self._lanes(address, type):
            row = self._value(llvm.MlirPoisonOp(result=type))
            for place, number in lanes:
                lane = self._read(place, types.elem(type))
                row = self._value(llvm.InsertelementOp(row, lane, number))
            return row
        value = self._value(llvm.LoadOp(address, alignment=1, res=_stored(type)))
        return (
            value if value.type == type else self._value(llvm.TruncOp(value, res=type))
        )

    def _write(self, address: SSAValue, value: SSAValue) -> None:
        if lanes := self._lanes(address, value.type):
            for place, number in lanes:
                self._write(place, self._value(llvm.ExtractelementOp(value, number)))
            return
        if _stored(value.type) != value.type:
            value = self._value(llvm.ZextOp(value, res=_stored(value.type)))
        self.add(llvm.StoreOp(value, address, alignment=1))

    def _rows(
        self, slot: SSAValue, type: Attribute
    ) -> list[tuple[SSAValue, tuple[int, ...]]]:
        if not isinstance(type, VectorType) or types.rank(type) < 2:
            return []
        row = _stored(self._converter.lowered(row_of(type)))
        return [
            (self._after(slot, at * types.lanes(row), types.elem(row)), position)
            for at, position in enumerate(positions(type))
        ]

    def _view(
        self, slot: SSAValue, type: Attribute
    ) -> tuple[SSAValue, list[SSAValue]] | None:
        """A memref and its origin, through which a tall vector is moved in a loop."""
        if (
            not is_tall(type, self._converter)
            or types.bits(self._converter.lowered(types.elem(type))) > 64
        ):
            return None
        view = MemRefType(types.elem(type), types.shape(type))
        unset = self._value(llvm.MlirPoisonOp(result=self._converter.lowered(view)))
        descriptor = self._value(llvm.InsertvalueOp(unset, slot, [1]))
        zero = self._value(arith.ConstantOp(make_attribute(0, types.INDEX)))
        return self._cast(descriptor, view), [zero] * types.rank(type)

    def load(self, slot: SSAValue, type: Attribute) -> SSAValue:
        if view := self._view(slot, type):
            return self._value(vector.LoadOp(*view, alignment=1, result=type))
        lowered, rows = self._converter.lowered(type), self._rows(slot, type)
        value = (
            self._value(llvm.MlirPoisonOp(result=lowered))
            if rows
            else self._read(slot, lowered)
        )
        for address, position in rows:
            row = self._read(address, self._converter.lowered(row_of(type)))
            value = self._value(llvm.InsertvalueOp(value, row, position))
        return self._cast(value, type)

    def store(self, slot: SSAValue, value: SSAValue) -> None:
        if view := self._view(slot, value.type):
            self.add(vector.StoreOp(value, *view, alignment=1))
            return
        rows = self._rows(slot, value.type)
        value = self._cast(value, self._converter.lowered(value.type))
        if not rows:
            self._write(slot, value)
        for address, position in rows:
            self._write(address, self._value(llvm.ExtractvalueOp(value, position)))

    def mark_globals(self, slot: SSAValue, type: MemRefType) -> None:
        """Where the descriptor in the slot is of a global, keep Python from freeing it."""
        pointer, word = llvm.PtrType(types.space(type)), types.integer(64)
        number = llvm.MlirConstantOp(make_attribute(MARK, word), result=word)
        mark = self._value(llvm.InttoptrOp(self._value(number), res=pointer))
        allocated = self._read(slot, pointer)
        for name, symbol in symbols.symbols_in(
            symbols.table_of(self._function)
        ).items():
            if not isinstance(symbol, memref.GlobalOp) or symbol.initial_value is None:
                continue
            if same_space(symbol.type, type):
                address = self._value(llvm.MlirAddressofOp(name, result=pointer))
                is_it = self._value(llvm.IcmpOp(allocated, address, "eq"))
                allocated = self._value(llvm.SelectOp(is_it, mark, allocated))
        self._write(slot, allocated)

"""Adds the entry point by which Python or `odsgen run` calls a function.

It is an ordinary caller, so it gets the function's calling convention by being lowered.
The slots that it reads and writes are described in `execution/signature.py`.
"""

from __future__ import annotations

from typing import Any

from xdsl.dialects.builtin import (
    FunctionType,
    IntegerAttr,
    IntegerType,
    MemRefType,
    UnrankedMemRefType,
    VectorType,
)
from xdsl.ir import Attribute, Block, Operation, Region, SSAValue

from odsgen.compiler.execution.shaped import MOST_DIMENSIONS
from odsgen.compiler.execution.signature import Signature, entry_symbol
from odsgen.compiler.ir.argument_effects import written_arguments
from odsgen.compiler.lowering.conventions import LLVMTypeConverter
from odsgen.compiler.lowering.descriptors import MARK, descriptor_bytes
from odsgen.compiler.lowering.functions import BARE, own_machine
from odsgen.compiler.lowering.row_loops.buffers import is_tall
from odsgen.compiler.lowering.unrolling import positions, row_of
from odsgen.compiler.passes.bufferization.marks import is_buffer, tensor_positions
from odsgen.generated import arith, func, llvm, memref, vector
from odsgen.generator.runtime.ir import symbols
from odsgen.generator.runtime.ir.locations import place_of
from odsgen.generator.runtime.rewriting.rewriter import Rewriter
from odsgen.generator.runtime.rewriting.type_converter import TypeConverter
from odsgen.generator.runtime.types import type_functions as types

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
    said = {at: own.data for at, own in enumerate(function.arg_attrs or ())}
    alignments = {
        at: bytes.value.data
        for at, own in said.items()
        if isinstance(bytes := own.get("llvm.align"), IntegerAttr)
    }
    noalias = frozenset(at for at, own in said.items() if "llvm.noalias" in own)
    name, place = function.sym_name, place_of(function)
    marked = tensor_positions(function.arg_attrs) | {
        len(inputs) + at for at in tensor_positions(function.res_attrs)
    }
    # An `llvm.func` keeps the marks, on the fields of what were memrefs.
    tensors = frozenset(at for at in marked if is_buffer((*inputs, *outputs)[at]))
    return Signature(
        name,
        inputs,
        outputs,
        index_bits,
        written - tensors,
        place,
        alignments,
        noalias,
        tensors,
    )


def add_entry(
    function: Operation, signature: Signature, converter: LLVMTypeConverter
) -> None:
    entry = _Entry(function, converter)
    name, results = signature.name, signature.results
    count = len(signature.arguments)
    slots = list(map(entry.slot, range(count + len(results))))
    arguments = list(map(entry.load, slots, signature.arguments))
    call: Operation
    if isinstance(function, llvm.FuncOp):
        result, own = next(iter(results), None), function.CConv
        call = llvm.CallOp(arguments, name, no_inline=True, CConv=own, result=result)
    else:
        call = func.CallOp(arguments, callee=name, no_inline=True, results_=results)
    # With a bare pointer, a returned memref comes without its allocated pointer.
    is_bare = converter.memrefs.carries_results or BARE in function.attributes
    for slot, value in zip(slots[count:], entry.insert(call).results, strict=True):
        entry.store(slot, value)
        if is_bare and isinstance(value.type, MemRefType):
            entry.mark_globals(slot, value.type)
    entry.insert(func.ReturnOp())
    type = types.function_type([_POINTER], [])
    made = func.FuncOp(entry_symbol(signature.name), type, body=Region(entry.block))
    made.attributes |= own_machine(function)
    made.location = function.location
    assert function.parent is not None
    function.parent.add_op(made)


def _stored(type: Attribute) -> Attribute:
    """An integer fills a whole number of bytes, and that a power of two."""
    element = types.elem(type)
    if not isinstance(element, IntegerType) or type.name.startswith("llvm."):
        return type
    width = max(8, 1 << (element.bitwidth - 1).bit_length())
    return types.with_elem(type, types.integer(width))


class _Entry(Rewriter):
    """Builds the entry point's body."""

    def __init__(self, function: Operation, converter: TypeConverter) -> None:
        super().__init__(function, llvm.MlirConstantOp)
        self.block = Block(arg_types=[_POINTER])
        self.move_to(self.block)
        self._converter = converter

    def _after(self, address: SSAValue, count: int, element: Attribute) -> SSAValue:
        return self.value(
            llvm.GetelementptrOp,
            address,
            (),
            rawConstantIndices=[count],
            elem_type=element,
            res=_POINTER,
        )

    def slot(self, at: int) -> SSAValue:
        return self._read(self._after(self.block.args[0], at, _POINTER), _POINTER)

    def _lanes(
        self, address: SSAValue, row: Attribute
    ) -> list[tuple[SSAValue, SSAValue]]:
        """The address and the number of each, where a vector packs what memory pads."""
        if not isinstance(row, VectorType) or row.element_type.name != "f80":
            return []
        word, lane = types.integer(32), row.element_type
        return [
            (self._after(address, at, lane), self.constant(at, word, llvm.DIALECT))
            for at in range(types.lanes(row))
        ]

    def _read(self, address: SSAValue, type: Attribute) -> SSAValue:
        if lanes := self._lanes(address, type):
            row = self.value(llvm.MlirPoisonOp, result=type)
            for place, number in lanes:
                lane = self._read(place, types.elem(type))
                row = self.value(llvm.InsertelementOp, row, lane, number)
            return row
        value = self.value(llvm.LoadOp, address, alignment=1, res=_stored(type))
        if value.type == type:
            return value
        return self.value(llvm.TruncOp, value, res=type)

    def _write(self, address: SSAValue, value: SSAValue) -> None:
        if lanes := self._lanes(address, value.type):
            for place, number in lanes:
                self._write(place, self.value(llvm.ExtractelementOp, value, number))
            return
        if _stored(value.type) != value.type:
            value = self.value(llvm.ZextOp, value, res=_stored(value.type))
        self.build(llvm.StoreOp, value, address, alignment=1)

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
        lowered, element = self._converter.lowered, types.elem(type)
        if not is_tall(type, self._converter) or types.bits(lowered(element)) > 64:
            return None
        view = MemRefType(element, types.shape(type))
        unset = self.value(llvm.MlirPoisonOp, result=lowered(view))
        descriptor = self.value(llvm.InsertvalueOp, unset, slot, [1])
        zero = self.constant(0, types.INDEX, arith.DIALECT)
        return self.cast(descriptor, view), [zero] * types.rank(type)

    def _rank_place(self, slot: SSAValue) -> SSAValue:
        """Of an unranked memref: after the room for its descriptor."""
        pointer_bits = self._converter.target.get("pointer_bits")
        words = 1 + 2 * MOST_DIMENSIONS
        bits = 2 * pointer_bits + words * self._converter.index_bits
        return self._after(slot, bits // 8, types.integer(8))

    def _load_unranked(self, slot: SSAValue, type: Attribute) -> SSAValue:
        rank = self._read(self._rank_place(slot), self._converter.lowered(types.INDEX))
        value = self.value(llvm.MlirPoisonOp, result=self._converter.lowered(type))
        for at, field in enumerate([rank, slot]):
            value = self.value(llvm.InsertvalueOp, value, field, [at])
        return self.cast(value, type)

    def _store_unranked(self, slot: SSAValue, value: SSAValue) -> None:
        pair = self.cast(value, self._converter.lowered(value.type))
        rank, source = (self.value(llvm.ExtractvalueOp, pair, [at]) for at in (0, 1))
        self._write(self._rank_place(slot), rank)
        most = self.constant(MOST_DIMENSIONS, rank.type, llvm.DIALECT)
        fitting = self.value(llvm.IntrUminOp, rank, most)
        size = descriptor_bytes(self, self._converter, value.type, fitting)
        self.build(llvm.IntrMemcpyOp, slot, source, size, isVolatile=False)

    def load(self, slot: SSAValue, type: Attribute) -> SSAValue:
        if isinstance(type, UnrankedMemRefType):
            return self._load_unranked(slot, type)
        if view := self._view(slot, type):
            return self.value(vector.LoadOp, *view, alignment=1, result=type)
        lowered, rows = self._converter.lowered(type), self._rows(slot, type)
        if not rows:
            return self.cast(self._read(slot, lowered), type)
        value = self.value(llvm.MlirPoisonOp, result=lowered)
        for address, position in rows:
            row = self._read(address, self._converter.lowered(row_of(type)))
            value = self.value(llvm.InsertvalueOp, value, row, position)
        return self.cast(value, type)

    def store(self, slot: SSAValue, value: SSAValue) -> None:
        if isinstance(value.type, UnrankedMemRefType):
            self._store_unranked(slot, value)
            return
        if view := self._view(slot, value.type):
            self.build(vector.StoreOp, value, *view, alignment=1)
            return
        rows = self._rows(slot, value.type)
        value = self.cast(value, self._converter.lowered(value.type))
        if not rows:
            self._write(slot, value)
        for address, position in rows:
            self._write(address, self.value(llvm.ExtractvalueOp, value, position))

    def mark_globals(self, slot: SSAValue, type: MemRefType) -> None:
        """Where the descriptor in the slot is of a global, keep Python from freeing it."""
        pointer = llvm.PtrType(self._converter.space(type))
        number = self.constant(MARK, types.integer(64), llvm.DIALECT)
        mark = self.value(llvm.InttoptrOp, number, res=pointer)
        allocated = self._read(slot, pointer)
        for name, symbol in symbols.symbols_in(symbols.table_of(self.root)).items():
            if not isinstance(symbol, memref.GlobalOp) or symbol.initial_value is None:
                continue
            lowered: Any = self._converter.convert(symbol.type)
            if lowered and lowered.members[0] == pointer:
                address = self.value(llvm.MlirAddressofOp, name, result=pointer)
                is_it = self.value(llvm.IcmpOp, allocated, address, "eq")
                allocated = self.value(llvm.SelectOp, is_it, mark, allocated)
        self._write(slot, allocated)

"""Where the tall vectors of one function are, and the loops that go through their rows."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from xdsl.dialects.builtin import VectorType
from xdsl.ir import Attribute, Block, Operation, OpResult, Region, SSAValue

from odsgen.compiler.lowering.memory import natural_alignment
from odsgen.compiler.lowering.unrolling import MOST_ROWS, row_of
from odsgen.dialects.llvm.syntax import FROM_OPERAND
from odsgen.generated import arith, func, llvm, scf
from odsgen.generator.runtime.ir.locations import place_of
from odsgen.generator.runtime.ir.walk import erase, replace_uses
from odsgen.generator.runtime.rewriting.rewriter import Rewriter
from odsgen.generator.runtime.rewriting.type_converter import TypeConverter
from odsgen.generator.runtime.support.diagnostics import error
from odsgen.generator.runtime.types import type_functions as types

# No machine has registers for so many, so nothing is gained by unrolling more.
MOST_UNROLLED_ROWS = 128
MOST_UNROLLED_BYTES = 4096
# A thread has 8 MiB of stack by default, and a function may call others.
MOST_STACK_BYTES = 2 << 20
POINTER = llvm.PtrType()
Rows = Callable[[Rewriter, SSAValue], SSAValue]
"""Builds the row of a vector that has the given number."""


def height(vector: Attribute) -> int:
    return math.prod(types.shape(vector)[:-1])


def is_tall(type: Attribute, converter: TypeConverter) -> bool:
    if not isinstance(type, VectorType) or not 1 < height(type) <= MOST_ROWS:
        return False
    if types.scalable(type) or converter.convert(type) is None:
        return False
    size = height(type) * natural_alignment(converter.lowered(row_of(type)))
    return height(type) > MOST_UNROLLED_ROWS or size > MOST_UNROLLED_BYTES


def before(op: Operation) -> Rewriter:
    return Rewriter(op, arith.ConstantOp)


@contextmanager
def each_row(op: Operation, vector: Attribute) -> Iterator[tuple[Rewriter, SSAValue]]:
    """Builds the body of a loop before the op, given the row's number."""
    at, body = before(op), Block(arg_types=[types.INDEX])
    bounds = [at.constant(n, types.INDEX) for n in (0, height(vector), 1)]
    at.insert(scf.ForOp.create(operands=bounds, regions=[Region(body)]))
    at.move_to(body)
    yield at, body.args[0]
    at.insert(scf.YieldOp.create())


class Buffers:
    """An op that was turned into a loop stays until `finish`, for the users that were not."""

    def __init__(self, function: func.FuncOp, converter: TypeConverter) -> None:
        self.converter = converter
        self.function = function
        self._stack_bytes = 0
        self._addresses: dict[SSAValue, SSAValue] = {}
        self._recomputed: dict[SSAValue, Rows] = {}
        self._replaced: list[Operation] = []
        self._uses_left: dict[SSAValue, int] = {}
        """Of each value that is used only in its own block."""
        self._free: dict[tuple[Block | None, Attribute], list[SSAValue]] = {}

    def is_tall(self, value: SSAValue) -> bool:
        return is_tall(value.type, self.converter)

    def holds(self, value: SSAValue) -> bool:
        return value in self._addresses or value in self._recomputed

    def new(self, vector: Attribute, user: Operation) -> SSAValue:
        # LLVM pads a row to its alignment.
        self._stack_bytes += height(vector) * natural_alignment(self._row(vector))
        if self._stack_bytes > MOST_STACK_BYTES:
            raise error(
                f"the vectors of this function need more than {MOST_STACK_BYTES >> 20} MiB"
                " of stack memory; process them in parts",
                place_of(user),
            )
        first: Any = self.function.regions[0].blocks[0].first_op
        at = before(first)
        count = at.constant(height(vector), types.integer(32))
        return at.value(llvm.AllocaOp, count, elem_type=self._row(vector), res=POINTER)

    def take(self, vector: Attribute, user: Operation) -> SSAValue:
        """A buffer that is free from that op on."""
        free = self._free.get((user.parent, vector))
        return free.pop() if free else self.new(vector, user)

    def release(self, address: SSAValue, vector: Attribute, user: Operation) -> None:
        self._free.setdefault((user.parent, vector), []).append(address)

    def release_operands(self, op: Operation) -> None:
        for value in op.operands:
            if value in self._uses_left:
                self._uses_left[value] -= 1
                if not self._uses_left[value]:
                    self.release(self._addresses[value], value.type, op)

    def inherit(self, value: SSAValue, user: Operation) -> SSAValue:
        """A buffer with that value, for its user to change."""
        if self._uses_left.get(value) == 1:
            del self._uses_left[value]
            return self._addresses[value]
        return self.copy(value, self.take(value.type, user), user)

    def define(self, value: OpResult, address: SSAValue) -> None:
        self._addresses[value] = address
        if all(use.operation.parent is value.op.parent for use in value.uses):
            self._uses_left[value] = sum(1 for _ in value.uses)

    def recompute(self, value: SSAValue, rows: Rows) -> None:
        """For a value that is cheaper to make again than to keep."""
        self._recomputed[value] = rows

    def replace(self, op: Operation) -> None:
        self._replaced.append(op)

    def fill(self, value: OpResult, rows: Rows) -> None:
        address = self.take(value.type, value.op)
        self.define(value, self._write(rows, value.type, address, value.op))

    def copy(self, value: SSAValue, address: SSAValue, user: Operation) -> SSAValue:
        return self._write(self.rows(value), value.type, address, user)

    def _write(
        self, rows: Rows, type: Attribute, address: SSAValue, op: Operation
    ) -> SSAValue:
        with each_row(op, type) as (at, number):
            self.store(at, rows(at, number), address, number)
        return address

    def rows(self, value: SSAValue) -> Rows:
        if types.rank(value.type) < 2 or not isinstance(value.type, VectorType):
            return lambda at, number: value
        if value in self._recomputed:
            return self._recomputed[value]
        if value not in self._addresses:
            self._spill(value)
        return self.rows_at(self._addresses[value], value.type)

    def rows_at(self, address: SSAValue, vector: Attribute) -> Rows:
        def load(at: Rewriter, number: SSAValue) -> SSAValue:
            row = self._row(vector)
            found = at.value(llvm.LoadOp, self._step(at, address, number, row), res=row)
            return at.cast(found, row_of(vector))

        return load

    def store(
        self, at: Rewriter, row: SSAValue, address: SSAValue, number: SSAValue
    ) -> None:
        row = at.cast(row, self.converter.lowered(row.type))
        at.build(llvm.StoreOp, row, self._step(at, address, number, row.type))

    def finish(self) -> None:
        for op in reversed(self._replaced):
            for value in op.results:
                if value.first_use and value in self._addresses:
                    at, whole = before(op), self.converter.lowered(value.type)
                    loaded = at.value(llvm.LoadOp, self._addresses[value], res=whole)
                    replace_uses(value, at.cast(loaded, value.type))
            if not any(value.first_use for value in op.results):
                erase(op)

    def _spill(self, value: SSAValue) -> None:
        owner: Any = value.owner
        blamed = owner if isinstance(value, OpResult) else owner.parent_op()
        self._addresses[value] = address = self.new(value.type, blamed)
        at = before(owner.next_op if isinstance(value, OpResult) else owner.first_op)
        if isinstance(owner, Block) and address.owner.parent is owner:
            at.move_to(getattr(address.owner, "next_op"))  # noqa: B009
        whole = self.converter.lowered(value.type)
        at.build(llvm.StoreOp, at.cast(value, whole), address)

    def _row(self, vector: Attribute) -> Attribute:
        return self.converter.lowered(row_of(vector))

    def _step(
        self, at: Rewriter, address: SSAValue, number: SSAValue, row: Attribute
    ) -> SSAValue:
        return at.value(
            llvm.GetelementptrOp,
            address,
            [at.cast(number, self.converter.lowered(number.type))],
            rawConstantIndices=[FROM_OPERAND],
            elem_type=row,
            res=POINTER,
        )

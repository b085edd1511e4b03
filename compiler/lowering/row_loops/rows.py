"""The loop that each op on a tall vector becomes."""

from __future__ import annotations

import math
from collections.abc import Sequence

from xdsl.dialects.builtin import DYNAMIC_INDEX, DenseIntOrFPElementsAttr, VectorType
from xdsl.ir import Attribute, Operation, SSAValue

from odsgen.compiler.lowering.row_loops.buffers import (
    POINTER,
    Buffers,
    Rows,
    before,
    each_row,
)
from odsgen.compiler.lowering.row_loops.flow import unused_name
from odsgen.compiler.lowering.unrolling import on_rows, row_of
from odsgen.generated import arith, llvm, vector
from odsgen.generator.runtime.attributes import dense
from odsgen.generator.runtime.attributes.dense import is_splat
from odsgen.generator.runtime.ir.walk import replace_uses
from odsgen.generator.runtime.rewriting.conversion import is_unrolled
from odsgen.generator.runtime.rewriting.rewriter import Rewriter
from odsgen.generator.runtime.types import type_functions as types

_ACCESSES = (vector.LoadOp, vector.StoreOp, vector.MaskedloadOp, vector.MaskedstoreOp)
_ROWWISE = (vector.GatherOp, vector.ScatterOp, vector.BitcastOp)


def rewrite(op: Operation, buffers: Buffers) -> None:
    tall = next(filter(buffers.is_tall, (*op.results, *op.operands)), None)
    if tall is None or op.regions:
        return
    if isinstance(op, _ACCESSES):
        if isinstance(types.elem(op.base.type), VectorType):
            return
        _each_row(op, tall.type, buffers)
    elif is_unrolled(op) or isinstance(op, _ROWWISE):
        if not all(map(buffers.is_tall, op.results)):
            return
        _each_row(op, tall.type, buffers)
    elif isinstance(op, arith.ConstantOp):
        if not isinstance(op.value, DenseIntOrFPElementsAttr):
            return
        buffers.recompute(op.result, _constant(op, op.value, buffers))
    elif isinstance(op, vector.BroadcastOp):
        _broadcast(op, buffers)
    elif isinstance(op, vector.ShapeCastOp):
        if row_of(op.source.type) != row_of(op.result.type):
            return
        buffers.fill(op.result, buffers.rows(op.source))
    elif isinstance(op, vector.TransposeOp):
        if op.permutation[-1] != len(op.permutation) - 1:
            return
        buffers.fill(op.result, _transposed(op, buffers.rows(op.operands[0])))
    elif isinstance(op, vector.CreateMaskOp | vector.ConstantMaskOp):
        buffers.recompute(tall, _mask(op))
    elif isinstance(op, vector.ExtractOp) and _picks_a_row(op, op.source, buffers):
        _extract(op, buffers)
    elif isinstance(op, vector.InsertOp) and _picks_a_row(op, op.dest, buffers):
        _insert(op, buffers)
    else:
        return
    buffers.replace(op)


def _position(at: Rewriter, number: SSAValue, type: Attribute) -> list[SSAValue]:
    leading, position = types.shape(type)[:-1], []
    for d, size in enumerate(leading):
        quotient = at.value(arith.DivuiOp, number, math.prod(leading[d + 1 :]))
        position.append(at.value(arith.RemuiOp, quotient, size))
    return position


def _number(at: Rewriter, position: Sequence[SSAValue], type: Attribute) -> SSAValue:
    """Of a row. A position outside the vector is taken for its last, to stay in the buffer."""
    number = at.constant(0, types.INDEX)
    for index, size in zip(position, types.shape(type)[:-1], strict=True):
        within = at.value(arith.MinuiOp, index, size - 1)
        number = at.value(arith.AddiOp, at.value(arith.MuliOp, number, size), within)
    return number


def _each_row(op: Operation, type: Attribute, buffers: Buffers) -> None:
    sources = list(map(buffers.rows, op.operands))
    addresses = [buffers.take(result.type, op) for result in op.results]
    with each_row(op, type) as (at, number):
        operands = [rows(at, number) for rows in sources]
        if isinstance(op, _ACCESSES):
            last = list(op.operands).index(op.base) + len(op.indices)
            for d, step in enumerate(reversed(_position(at, number, type)), 1):
                operands[last - d] = at.value(arith.AddiOp, operands[last - d], step)
        made = at.insert(on_rows(op, operands))
        if isinstance(made, _ACCESSES):
            # More than an element's alignment is promised only of the first row.
            element = buffers.converter.lowered(types.elem(type))
            if 8 * (made.alignment or 0) > types.bits(element):
                del made.properties["alignment"]
        for row, address in zip(made.results, addresses, strict=True):
            buffers.store(at, row, address, number)
    for result, address in zip(op.results, addresses, strict=True):
        buffers.define(result, address)


def _constant(
    op: arith.ConstantOp, value: DenseIntOrFPElementsAttr, buffers: Buffers
) -> Rows:
    type, row = op.result.type, row_of(op.result.type)
    if is_splat(value):
        lane = dense.dense_numbers(value)[0]
        return lambda at, number: at.constant(lane, row)
    function, whole = buffers.function, buffers.converter.lowered(type)
    name = unused_name(function, "constant")
    before(function).build(llvm.MlirGlobalOp, name, whole, "private", True, value)
    address = before(op).value(llvm.MlirAddressofOp, name, result=POINTER)
    return buffers.rows_at(address, type)


def _broadcast(op: vector.BroadcastOp, buffers: Buffers) -> None:
    source, type = op.source.type, op.vector.type
    rows = buffers.rows(op.source)
    has_rows = isinstance(source, VectorType) and types.rank(source) > 1

    def stretched(at: Rewriter, number: SSAValue) -> SSAValue:
        if has_rows:
            position = _position(at, number, type)[1 - types.rank(source) :]
            number = _number(at, position, source)
        return at.value(vector.BroadcastOp, rows(at, number), vector=row_of(type))

    (buffers.fill if has_rows else buffers.recompute)(op.vector, stretched)


def _transposed(op: vector.TransposeOp, rows: Rows) -> Rows:
    def row(at: Rewriter, number: SSAValue) -> SSAValue:
        position = _position(at, number, op.result.type)
        old = [position[op.permutation.index(d)] for d in range(len(position))]
        return rows(at, _number(at, old, op.operands[0].type))

    return row


def _mask(op: vector.CreateMaskOp | vector.ConstantMaskOp) -> Rows:
    def row(at: Rewriter, number: SSAValue) -> SSAValue:
        *bounds, lanes = (
            [at.constant(n, types.INDEX) for n in op.mask_dim_sizes]
            if isinstance(op, vector.ConstantMaskOp)
            else op.operands
        )
        position = _position(at, number, op.result.type)
        for index, bound in zip(position, bounds, strict=True):
            is_set = at.value(arith.CmpiOp, index, bound, predicate="slt")
            lanes = at.value(arith.SelectOp, is_set, lanes, 0)
        return at.value(vector.CreateMaskOp, [lanes], result=row_of(op.result.type))

    return row


def _picks_a_row(
    op: vector.ExtractOp | vector.InsertOp, whole: SSAValue, buffers: Buffers
) -> bool:
    reaches_a_row = len(op.static_position) >= types.rank(whole.type) - 1
    return reaches_a_row and buffers.holds(whole)


def _row_and_lane(
    at: Rewriter, op: vector.ExtractOp | vector.InsertOp, type: Attribute
) -> tuple[SSAValue, list[SSAValue]]:
    given, depth = iter(op.dynamic_position), types.rank(type) - 1
    position = [
        next(given) if n == DYNAMIC_INDEX else at.constant(n, types.INDEX)
        for n in op.static_position
    ]
    return _number(at, position[:depth], type), position[depth:]


def _extract(op: vector.ExtractOp, buffers: Buffers) -> None:
    at = before(op)
    number, lane = _row_and_lane(at, op, op.source.type)
    found = buffers.rows(op.source)(at, number)
    if lane:
        found = at.value(vector.ExtractOp, found, lane, static_position=[DYNAMIC_INDEX])
    replace_uses(op.result, found)


def _insert(op: vector.InsertOp, buffers: Buffers) -> None:
    address, at, row = buffers.inherit(op.dest, op), before(op), op.valueToStore
    number, lane = _row_and_lane(at, op, op.dest.type)
    if lane:
        old = buffers.rows_at(address, op.dest.type)(at, number)
        row = at.value(vector.InsertOp, row, old, lane, static_position=[DYNAMIC_INDEX])
    buffers.store(at, row, address, number)
    buffers.define(op.result, address)

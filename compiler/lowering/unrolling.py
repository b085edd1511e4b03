"""Lowers an op on n-D vectors to one op for each row. LLVM has arrays of 1-D vectors."""

from __future__ import annotations

import math
from itertools import product

from xdsl.dialects.builtin import VectorType
from xdsl.ir import Attribute, Operation, SSAValue

from odsgen.compiler.lowering.descriptors import filled
from odsgen.generated import llvm
from odsgen.generator.runtime.ir.xdsl_internals import operands_of
from odsgen.generator.runtime.ops.signature import row_type
from odsgen.generator.runtime.rewriting.conversion import ConversionRewriter
from odsgen.generator.runtime.rewriting.rewriter import rewriter as current_rewriter
from odsgen.generator.runtime.rewriting.rules import Rule
from odsgen.generator.runtime.support.diagnostics import error
from odsgen.generator.runtime.types import type_functions as types

MOST_ROWS = 4096
Position = tuple[int, ...]


def _leading(vector: Attribute) -> tuple[int, ...]:
    leading = types.shape(vector)[:-1]
    if math.prod(leading) > MOST_ROWS:
        raise error(f"{vector} would unroll into more than {MOST_ROWS} rows")
    return leading


def require_few_rows(op: Operation) -> None:
    """Nearly every lowering of an n-D vector goes through its rows."""
    for value in (*op.results, *operands_of(op)):
        if isinstance(value.type, VectorType) and len(value.type.shape.data) > 1:
            _leading(value.type)


def positions(vector: Attribute) -> list[Position]:
    """Of the rows, in order. A vector of one dimension or none is its own only row."""
    return list(product(*map(range, _leading(vector))))


def row_of(type: Attribute) -> Attribute:
    is_0d = isinstance(type, VectorType) and not type.get_shape()
    return types.vector(1, types.elem(type)) if is_0d else row_type(type)


def take_row(
    rewriter: ConversionRewriter, value: SSAValue, position: Position
) -> SSAValue:
    """With its builtin type. What is not a vector is the same in every row."""
    if not isinstance(value.type, VectorType):
        return value
    row = rewriter.lowered(value)
    if position:
        row = rewriter.value(llvm.ExtractvalueOp, row, position=position)
    return rewriter.cast(row, row_of(value.type))


def on_rows(op: Operation, operands: list[SSAValue]) -> Operation:
    """A copy of the op that takes those rows, and gives one row of each result."""
    return op.create(
        operands=operands,
        result_types=list(map(row_of, op.result_types)),
        properties=dict(op.properties),
        attributes=dict(op.attributes),
    )


def join_rows(
    rewriter: ConversionRewriter, rows: list[SSAValue], whole: Attribute
) -> SSAValue:
    """The vector of LLVM's type with those rows."""
    if types.rank(whole) < 2:
        return rewriter.lowered(rows[0])
    return filled(rewriter, whole, zip(positions(whole), rows, strict=True))


def _unroll(scope: object) -> list[SSAValue] | None:
    rewriter = current_rewriter()
    assert isinstance(rewriter, ConversionRewriter)
    op = rewriter.root
    if op.regions or not all(isinstance(t, VectorType) for t in op.result_types):
        return None
    values = (*op.results, *op.operands)
    vector = next(value.type for value in values if isinstance(value.type, VectorType))
    rewriter.converter.lowered(vector)
    copies = []
    for position in positions(vector):
        rows = [take_row(rewriter, value, position) for value in op.operands]
        copies.append(rewriter.insert(on_rows(op, rows)))
    return [
        join_rows(rewriter, [copy.results[at] for copy in copies], type)
        for at, type in enumerate(op.result_types)
    ]


UNROLL = Rule("unroll", _unroll, name="unrolling")

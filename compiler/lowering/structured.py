"""The externs of linalg's passes, which copy ops whatever they are."""

from __future__ import annotations

from collections.abc import Sequence

from xdsl.ir import Operation, Region, SSAValue

from odsgen.generated.linalg import IndexOp
from odsgen.generator.runtime.rewriting.rewriter import rewriter
from odsgen.generator.runtime.types.type_functions import elem


def inline_at(
    body: Region, elements: Sequence[SSAValue], indices: Sequence[SSAValue]
) -> tuple[SSAValue, ...]:
    values: dict[SSAValue, SSAValue] = dict(zip(body.block.args, elements, strict=True))
    *ops, end = body.block.ops
    for op in ops:
        if isinstance(op, IndexOp):
            values[op.result] = indices[op.dim]
        else:
            rewriter().insert(op.clone(values)).location = op.location
    return tuple(values.get(value, value) for value in end.operands)


def on_elements(op: Operation, elements: Sequence[SSAValue]) -> tuple[SSAValue, ...]:
    scalar = op.create(
        operands=elements,
        result_types=[elem(type) for type in op.result_types],
        properties=dict(op.properties),
        attributes=dict(op.attributes),
    )
    scalar.verify()
    return tuple(rewriter().insert(scalar).results)

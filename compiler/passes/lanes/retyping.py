"""Gives the vectors that are dealt out the types of their fragments."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any, cast

from xdsl.dialects.builtin import DYNAMIC_INDEX, DenseIntOrFPElementsAttr, FunctionType
from xdsl.ir import Attribute, Operation, SSAValue

from odsgen.compiler.passes.lanes import fragments
from odsgen.compiler.passes.lanes.fragments import FragmentMap
from odsgen.generated import arith, func, gpu, vector, xegpu
from odsgen.generator.runtime.attributes import dense
from odsgen.generator.runtime.expressions.constants import make_attribute
from odsgen.generator.runtime.ir.walk import block_arguments, erase, replace_uses
from odsgen.generator.runtime.ir.xdsl_internals import set_type
from odsgen.generator.runtime.rewriting.rewriter import Rewriter
from odsgen.generator.runtime.types import type_functions as types


def returns_of(function: Operation) -> list[func.ReturnOp]:
    ends = (block.last_op for block in function.regions[0].blocks)
    return [op for op in ends if isinstance(op, func.ReturnOp)]


def retype_as_fragments(
    ops: Sequence[Operation], fragment_maps: dict[SSAValue, FragmentMap], lanes: int
) -> None:
    for op in ops:
        if isinstance(op, xegpu.LoadNdOp) and op.value in fragment_maps:
            op.packed = fragments.BlockAccess(op).wants_packing
        if isinstance(op, xegpu.DpasOp) and op.result in fragment_maps:
            op.layout_a = op.layout_b = op.layout_cd = None
        # Stock MLIR refuses lane form on a descriptor that has a layout, so the op keeps it.
        if isinstance(op, xegpu.LoadNdOp | xegpu.StoreNdOp):
            layout = getattr(op.TensorDesc.type, "layout") or op.layout  # noqa: B009
            op.layout = layout if fragments.BlockAccess(op).is_native(lanes) else None
    for op in ops:
        for value in (*op.results, *block_arguments(op)):
            set_type(value, _in_lane_form(value, fragment_maps.get(value)))
    for op in ops:
        if isinstance(op, arith.ConstantOp) and op.result in fragment_maps:
            _distribute_constant(op, fragment_maps[op.result])
        elif isinstance(op, func.FuncOp):
            declared: Any = _without_layout(op.function_type)
            entry, ends = op.body.first_block, returns_of(op)
            inputs = entry.arg_types if entry else declared.inputs
            outputs = ends[0].operand_types if ends else declared.outputs
            op.function_type = types.function_type(inputs, outputs)


def _in_lane_form(value: SSAValue, fragment_map: FragmentMap | None) -> Attribute:
    if fragment_map is None:
        return _without_layout(value.type)
    return types.vector(len(fragment_map[0]), types.elem(value.type))


def _without_layout(type: Attribute) -> Attribute:
    if isinstance(type, FunctionType):
        inputs = list(map(_without_layout, type.inputs))
        return types.function_type(inputs, list(map(_without_layout, type.outputs)))
    if isinstance(type, xegpu.TensorDescType):
        return xegpu.TensorDescType(type.shape, type.elem, type.encoding)
    return type


def _distribute_constant(op: arith.ConstantOp, fragment_map: FragmentMap) -> None:
    numbers = dense.dense_numbers(cast("DenseIntOrFPElementsAttr", op.value))
    rows = [[numbers[at] for at in share] for share in fragment_map]
    fragment = op.result.type
    if all(repr(row) == repr(rows[0]) for row in rows):
        op.value = make_attribute(rows[0], fragment)
        return
    rewriter = Rewriter(op, arith.ConstantOp)
    lane = rewriter.value(gpu.LaneIdOp)
    column = types.vector(len(rows), types.elem(fragment))
    extract = partial(rewriter.value, vector.ExtractOp, static_position=[DYNAMIC_INDEX])
    columns = zip(*rows, strict=True)
    elements = [extract(rewriter.constant(each, column), [lane]) for each in columns]
    own = rewriter.value(vector.FromElementsOp, elements, dest=fragment)
    replace_uses(op.result, own)
    erase(op)

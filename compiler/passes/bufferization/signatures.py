"""Puts memrefs with the default layout for the tensors in the types of functions."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from xdsl.dialects.builtin import ArrayAttr, DictionaryAttr, FunctionType, UnitAttr
from xdsl.ir import Attribute, Operation

from odsgen.compiler.passes.bufferization.marks import TENSOR, is_tensor
from odsgen.dialects.tensor import buffer_type
from odsgen.generated import prelude
from odsgen.generator.runtime.ir.walk import block_arguments
from odsgen.generator.runtime.ir.xdsl_internals import set_type
from odsgen.generator.runtime.ops.definition import definition_of


def on_buffers(type: Attribute) -> Attribute:
    if isinstance(type, FunctionType):
        inputs, outputs = (
            list(map(on_buffers, each)) for each in (type.inputs, type.outputs)
        )
        return FunctionType.from_lists(inputs, outputs)
    return buffer_type(type) if is_tensor(type) else type


def convert_function_types(op: Operation) -> None:
    for value in (*op.results, *block_arguments(op)):
        if isinstance(value.type, FunctionType):
            set_type(value, on_buffers(value.type))
    if not isinstance(op, prelude.Callable) or not definition_of(op):
        return
    for name, type in list(op.properties.items()):
        if isinstance(type, FunctionType):
            op.properties[name] = on_buffers(type)
            _mark(op, "arg_attrs", type.inputs)
            _mark(op, "res_attrs", type.outputs)


def _mark(function: Any, name: str, types: Iterable[Attribute]) -> None:
    marks = [{TENSOR: UnitAttr()} if is_tensor(type) else {} for type in types]
    if any(marks) and name in function._definition.properties:
        old = function.properties.get(name) or [DictionaryAttr({})] * len(marks)
        function.properties[name] = ArrayAttr(
            DictionaryAttr({**own.data, **mark})
            for own, mark in zip(old, marks, strict=True)
        )

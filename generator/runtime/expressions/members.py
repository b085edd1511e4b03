"""`x.name`, where only the value of `x` can tell what the name means."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from xdsl.ir import (
    Attribute,
    Block,
    BlockArgument,
    Operation,
    OpResult,
    Region,
    SSAValue,
)

from odsgen.generator.runtime.expressions import constants, scope
from odsgen.generator.runtime.expressions.functions import types_of
from odsgen.generator.runtime.ir.walk import op_name
from odsgen.generator.runtime.support.environment import Unknown
from odsgen.generator.runtime.support.python_names import field_name
from odsgen.generator.runtime.types import type_functions as types


def defining_op(value: SSAValue) -> Operation:
    if not isinstance(value, OpResult):
        raise Unknown("no op defines a block's argument")
    return value.op


def defining_name(value: SSAValue) -> str:
    """`value.op.name`. It is empty for a block's argument, so that comparing it decides."""
    return "" if isinstance(value, BlockArgument) else op_name(defining_op(value))


def operands(op: Operation) -> tuple[SSAValue, ...]:
    return tuple(op.operands)


def results(op: Operation) -> tuple[SSAValue, ...]:
    return op.results


_OF_TYPES = (
    *("elem", "bits", "rank", "shape", "lanes", "scalable", "scalable_dims"),
    *("strides", "offset", "space", "inputs", "outputs"),
)
_READERS: list[tuple[Any, Mapping[str, Callable[[Any], Any]]]] = [
    (Attribute, {name: getattr(types, name) for name in _OF_TYPES}),
    (SSAValue, {"value": constants.value_of, "op": defining_op}),
    (Region, {"yielded": scope.yielded, "is_empty": scope.is_empty}),
    (Region | Block, {"arguments": scope.arguments}),
    (Operation, {"operands": operands, "results": results}),
    (Operation, {"name": op_name, "parent": scope.parent}),
    (tuple, {"type": types_of}),
]


def member(owner: Any, name: str) -> Any:
    if isinstance(owner, Mapping):
        return owner[name]
    if hasattr(owner, "_fields") and field_name(name) in getattr(owner, "__dict__", ()):
        return getattr(owner, field_name(name))
    if name == "type" and isinstance(owner, scope.Typed | constants.Constant):
        return owner.type
    for kind, readers in _READERS:
        if name in readers and isinstance(owner, kind):
            return readers[name](owner)
    if isinstance(owner, Operation):
        return scope.field(owner, name)
    if name != "type":
        raise AttributeError(f"{owner} has no `{name}`")
    return owner.type

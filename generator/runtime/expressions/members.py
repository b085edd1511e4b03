"""The members of values, regions and ops, and `x.name` for an `x` of any sort."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from xdsl.ir import Block, BlockArgument, Operation, OpResult, Region, SSAValue

from odsgen.generator.runtime.expressions import constants, scope
from odsgen.generator.runtime.expressions.functions import types_of
from odsgen.generator.runtime.ir import walk
from odsgen.generator.runtime.support.environment import Unknown
from odsgen.generator.runtime.support.language import MEMBERS, member_of
from odsgen.generator.runtime.support.python_names import field_name

value_of = member_of(SSAValue, "value")(constants.value_of)
arguments = member_of(Region | Block)(scope.arguments)
yielded = member_of(Region)(scope.yielded)
blocks = member_of(Region)(scope.blocks)
is_empty = member_of(Region)(scope.is_empty)
op_name = member_of(Operation, "name")(walk.op_name)
parent = member_of(Operation)(scope.parent)


@member_of(SSAValue, "op")
def defining_op(value: SSAValue) -> Operation:
    if not isinstance(value, OpResult):
        raise Unknown("no op defines a block's argument")
    return value.op


def defining_name(value: SSAValue) -> str:
    """`value.op.name`. It is empty for a block's argument, so that comparing it decides."""
    return "" if isinstance(value, BlockArgument) else op_name(defining_op(value))


@member_of(Operation)
def operands(op: Operation) -> tuple[SSAValue, ...]:
    return tuple(op.operands)


@member_of(Operation)
def results(op: Operation) -> tuple[SSAValue, ...]:
    return op.results


def member(owner: Any, name: str) -> Any:
    if isinstance(owner, Mapping):
        return owner[name]
    if hasattr(owner, "_fields") and field_name(name) in getattr(owner, "__dict__", ()):
        return getattr(owner, field_name(name))
    if name == "type" and isinstance(owner, scope.Typed | constants.Constant):
        return owner.type
    if name == "type" and isinstance(owner, tuple):
        return types_of(owner)
    if (declared := MEMBERS.get(name)) and isinstance(owner, declared.owner):
        return declared.run(owner)
    if isinstance(owner, Operation):
        return scope.field(owner, name)
    if name != "type":
        raise AttributeError(f"{owner} has no `{name}`")
    return owner.type

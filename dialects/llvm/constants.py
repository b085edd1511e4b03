"""Whether an attribute can be a constant of an LLVM type."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from xdsl.dialects.builtin import (
    ArrayAttr,
    BytesAttr,
    FloatAttr,
    IntegerAttr,
    IntegerType,
    StringAttr,
    VectorType,
)
from xdsl.ir import Attribute

from odsgen.generator.runtime.attributes import dense
from odsgen.generator.runtime.attributes.verbatim import Elements
from odsgen.generator.runtime.types import type_functions as types
from odsgen.generator.runtime.types import type_sets

ARRAY, STRUCT = "llvm.array", "llvm.struct"
FILLERS = {
    "llvm.zero": "zeroinitializer",
    "llvm.undef": "undef",
    "llvm.poison": "poison",
}
_BYTE = IntegerType(8)


def members_of(type: Any) -> Sequence[Attribute]:
    return [type.elem] * type.size if type.name == ARRAY else type.members


def fits(value: Any, type: Any) -> bool:
    if isinstance(value, IntegerAttr | FloatAttr):
        return _can_be(value.type, type)
    if isinstance(value, StringAttr | BytesAttr):
        data = value.data.encode() if isinstance(value, StringAttr) else value.data
        return type.name == ARRAY and (type.size, type.elem) == (len(data), _BYTE)
    if isinstance(value, ArrayAttr) and type.name in (ARRAY, STRUCT):
        size = type.size if type.name == ARRAY else len(type.members)
        return size == len(value) and all(
            each.name in FILLERS or fits(each, member)
            for each, member in zip(value, members_of(type), strict=True)
        )
    if isinstance(value, Elements) and dense.is_numeric(value.type.element_type):
        given, parts = dense.scalar_of(value.type.element_type)
        count, scalar, is_scalable = scalars_of(type)
        is_whole = types.lanes(value.type) * parts == count
        is_whole = is_whole and (not is_scalable or dense.is_splat(value))
        return is_whole and _can_be(given, scalar)
    return False


def scalars_of(type: Any) -> tuple[int, Attribute, bool]:
    """How many there are, their type, and whether vscale multiplies them."""
    if type.name == ARRAY:
        size, inner = type.size, type.elem
    elif type.name == STRUCT and len(set(type.members)) == 1:
        size, inner = len(type.members), type.members[0]
    elif isinstance(type, VectorType):
        return types.lanes(type), type.element_type, types.scalable(type)
    else:
        return 1, type, False
    count, scalar, is_scalable = scalars_of(inner)
    return size * count, scalar, is_scalable


def _can_be(given: Any, scalar: Attribute) -> bool:
    """An integer takes any width, and a float can also be the integer of its bits."""
    if given not in type_sets.Float:
        return isinstance(scalar, IntegerType)
    if isinstance(scalar, IntegerType):
        return scalar.bitwidth == types.bits(given)
    return given == scalar or scalar.name == "llvm.ppc_fp128"

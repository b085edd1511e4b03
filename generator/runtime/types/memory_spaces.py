"""A memref's memory space, which is any attribute, as expressions see it."""

from __future__ import annotations

import enum
from typing import Any

from xdsl.dialects.builtin import IntegerAttr, NoneAttr, StringAttr
from xdsl.ir import Attribute

from odsgen.generator.runtime.attributes.dense import unverified
from odsgen.generator.runtime.support.language import AnyType, function, member_of
from odsgen.generator.runtime.types.builtin_types import checked_type


def as_attribute(value: Any) -> Attribute:
    """Also of a number, a string or an enum's case."""
    if isinstance(value, enum.Enum):
        stored: Attribute = vars(type(value))["_kind"].store(value)
        return stored
    if isinstance(value, int):
        return IntegerAttr(int(value), 64)
    if not isinstance(value, str | Attribute):
        raise ValueError(f"{value} is not an attribute")
    return StringAttr(value) if isinstance(value, str) else value


def as_case(attribute: Attribute) -> Any:
    """The case, if it is an enum's attribute, and else itself."""
    case = getattr(attribute, "data", None)
    return case if isinstance(case, enum.Enum) else attribute


@member_of(Attribute)
def memory_space(of: Any) -> Any:
    """A number, a string, an enum's case or an attribute; 0 for the default."""
    found = of.memory_space
    if isinstance(found, IntegerAttr | NoneAttr):
        return found.value.data if isinstance(found, IntegerAttr) else 0
    return found.data if isinstance(found, StringAttr) else as_case(found)


@function(example="with_space(memref<4xf32>, 3) == memref<4xf32, 3>")
def with_space(of: AnyType, space: Any) -> Attribute:
    """The same memref in another memory space: a number, a string, a case or an attribute."""
    if not hasattr(of, "memory_space") or "." in of.name:
        raise ValueError(f"{of} is not a memref")
    return checked_type(unverified(type(of), *of.parameters[:-1], as_attribute(space)))

"""The types and attributes that an op has, and those that lie within them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from xdsl.dialects.builtin import ArrayAttr, DictionaryAttr, IntegerType
from xdsl.ir import (
    Attribute,
    BuiltinAttribute,
    Operation,
    ParametrizedAttribute,
    TypeAttribute,
)

from odsgen.generator.runtime.ir.walk import block_arguments


def mentioned(op: Operation) -> Iterator[Attribute]:
    """The types of the values that it defines, and its attributes."""
    values = (*op.results, *block_arguments(op)) if op.regions else op.results
    yield from (value.type for value in values)
    yield from op.properties.values()
    yield from op.attributes.values()


def children(attribute: Attribute) -> Sequence[Attribute]:
    """The type of a number is no part of it: an `alignment = 8 : i64` stays as it is."""
    if isinstance(attribute, ArrayAttr):
        return attribute.data
    if isinstance(attribute, DictionaryAttr):
        return tuple(attribute.data.values())
    is_constant = isinstance(attribute, BuiltinAttribute) and not isinstance(
        attribute, TypeAttribute
    )
    if is_constant or isinstance(attribute, IntegerType):
        return ()
    return attribute.parameters if isinstance(attribute, ParametrizedAttribute) else ()


def within(attributes: Iterable[Attribute]) -> Iterator[Attribute]:
    """Those, and all the types and attributes in them."""
    pending = list(attributes)[::-1]
    while pending:
        yield (found := pending.pop())
        pending += children(found)


def dialect_of(name: str) -> str:
    """Of an op, a type or an attribute."""
    return name.partition(".")[0] if "." in name else "builtin"

"""Which symbols an op refers to, anywhere in its attributes and types."""

from __future__ import annotations

import re
from collections.abc import Iterator

from xdsl.dialects.builtin import (
    ArrayAttr,
    DictionaryAttr,
    SymbolRefAttr,
    UnregisteredAttr,
)
from xdsl.ir import Attribute, Operation, ParametrizedAttribute

from odsgen.generator.runtime.attributes.verbatim import Verbatim
from odsgen.generator.runtime.fields.kinds import SYMBOL
from odsgen.generator.runtime.ir.symbols import resolve
from odsgen.generator.runtime.ir.walk import block_arguments

_NAME = r'(?:[\w$.-]+|"[^"]*")'
_REFERENCE = re.compile(rf"@({_NAME}(?:::@{_NAME})*)")


def visibility(symbol: Operation) -> str:
    return getattr(symbol.get_attr_or_prop("sym_visibility"), "data", "public")


class SymbolUses:
    """Reads each distinct attribute once."""

    def __init__(self) -> None:
        self._known: dict[int, tuple[Attribute, list[str]]] = {}

    def names(self, op: Operation) -> Iterator[str]:
        """Those of the op itself, and not of the ops in it."""
        values = (*op.results, *block_arguments(op))
        attributes = (*op.properties.values(), *op.attributes.values())
        for attribute in (*attributes, *(value.type for value in values)):
            if id(attribute) not in self._known:
                self._known[id(attribute)] = attribute, list(_names_in(attribute))
            yield from self._known[id(attribute)][1]

    def symbols(self, op: Operation) -> Iterator[Operation]:
        """Once for each reference, with the tables that a nested one goes through."""
        for name in self.names(op):
            yield from resolve(op, name)


def _names_in(outermost: Attribute) -> Iterator[str]:
    pending: list[object] = [outermost]
    while pending:
        match attribute := pending.pop():
            case SymbolRefAttr():
                yield SYMBOL.read(attribute)
            case Verbatim() | UnregisteredAttr():
                for name in _REFERENCE.findall(str(attribute)):
                    yield name.replace('"', "")
            case ArrayAttr():
                pending += attribute.data
            case DictionaryAttr():
                pending += attribute.data.values()
            case ParametrizedAttribute():
                pending += attribute.parameters

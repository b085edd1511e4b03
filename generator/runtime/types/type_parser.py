"""Parses one type or attribute that a definition spells in MLIR's syntax."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from typing import Any

from xdsl.context import Context
from xdsl.ir import Attribute, TypeAttribute

from odsgen.generator.runtime.types import type_functions as types
from odsgen.generator.runtime.types.builtin_types import checked_type

Finder = Callable[[str], Iterable[type[Attribute]]]

_PLAIN_VECTOR = re.compile(r"vector<(?:([0-9]+)|\[([0-9]+)\])x(\w+)>")


class _Context(Context):
    find: Finder

    def get_optional_type(self, name: str) -> Any:
        return next((c for c in self.find(name) if issubclass(c, TypeAttribute)), None)

    def get_optional_attr(self, name: str) -> Any:
        return next(
            (c for c in self.find(name) if not issubclass(c, TypeAttribute)), None
        )


def parse_literal(text: str, find: Finder) -> Attribute:
    """`find` gives the classes of a dialect's type or attribute of some name."""
    # Most are plain vectors, and need neither xDSL's parser nor its import.
    match = _PLAIN_VECTOR.fullmatch(text)
    if match and (element := types.scalar_named(match[3])):
        return types.vector(int(match[1] or match[2]), element, match[1] is None)
    from xdsl.parser import Parser

    class Checking(Parser):
        def parse_optional_type(self) -> TypeAttribute | None:
            found = super().parse_optional_type()
            return None if found is None else checked_type(found)

    context = _Context()
    context.find = find
    parser = Checking(context, text)
    found = parser.parse_attribute()
    if parser.pos < len(text):
        parser.raise_error("expected the end of the type")
    return found

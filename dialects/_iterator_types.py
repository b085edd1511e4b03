"""The `iterator_types` of `linalg.generic` and `vector.contract`, which are written as strings."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from xdsl.dialects.builtin import ArrayAttr, StringAttr

if TYPE_CHECKING:
    from xdsl.parser import Parser

_ITERATORS = ("parallel", "reduction")


def pop_iterator_types(
    parser: Parser, entries: dict[str, Any], start: int
) -> list[str]:
    listed = entries.pop("iterator_types", None)
    if not isinstance(listed, ArrayAttr):
        parser.raise_error("expected a dictionary with `iterator_types`", start)
    for each in listed:
        if not isinstance(each, StringAttr) or each.data not in _ITERATORS:
            message = f'an iterator is "parallel" or "reduction", not {each}'
            parser.raise_error(message, start)
    return [each.data for each in listed]

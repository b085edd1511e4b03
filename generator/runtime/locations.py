"""Ties ops and block arguments to the text that they came from."""

from __future__ import annotations

from functools import lru_cache

from xdsl.dialects.builtin import (
    ArrayAttr,
    CallSiteLoc,
    FileLineColLoc,
    FusedLoc,
    IntAttr,
    NameLoc,
    StringAttr,
)
from xdsl.ir import Attribute, BlockArgument, Operation

from odsgen.generator.runtime.diagnostics import Place, Span

_number = lru_cache(maxsize=256)(IntAttr)
_file_name = lru_cache(maxsize=16)(StringAttr)


def location_of(span: Span) -> FileLineColLoc:
    """An ordinary location, which also remembers the text for excerpts."""
    line, column = span.source.position(span.start)
    # Every op gets one, and xDSL's constructors cost several times what this does.
    line_number = object.__new__(IntAttr)
    object.__setattr__(line_number, "data", line)
    location = object.__new__(FileLineColLoc)
    object.__setattr__(location, "filename", _file_name(span.source.name))
    object.__setattr__(location, "line", line_number)
    object.__setattr__(location, "column", _number(column))
    object.__setattr__(location, "_span", span)
    return location


def place_of(item: Operation | BlockArgument) -> Place:
    """Where the item came from, or failing that the nearest op around it."""
    current: Operation | BlockArgument | None = item
    while current is not None:
        if (place := _place_in(current.location)) is not None:
            return place
        inside = current.block if isinstance(current, BlockArgument) else current
        current = inside.parent_op()
    return None


def _place_in(outermost: Attribute) -> Place:
    pending = [outermost]
    while pending:
        match location := pending.pop():
            case FileLineColLoc(filename=file, line=line, column=column):
                span: Span | None = getattr(location, "_span", None)
                return span or f"{file.data}:{line.data}:{column.data}"
            case NameLoc():
                pending.append(location.location)
            case CallSiteLoc():
                pending += (location.caller, location.callee)
            case FusedLoc(locations=ArrayAttr(data=parts)):
                pending += reversed(parts)
    return None

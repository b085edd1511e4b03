"""Ties ops and block arguments to the text that they came from."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from typing import cast

from xdsl.dialects.builtin import (
    UNKNOWN_LOC,
    ArrayAttr,
    CallSiteLoc,
    FileLineColLoc,
    FusedLoc,
    IntAttr,
    LocationAttr,
    NameLoc,
    StringAttr,
)
from xdsl.ir import Attribute, BlockArgument, Operation

from odsgen.generator.runtime.support.diagnostics import Note, Place, Span, Traced

MAX_LOCATION_DEPTH = 1000
_MOST_CALLERS = 10

_number = lru_cache(maxsize=256)(IntAttr)
_file_name = lru_cache(maxsize=16)(StringAttr)


def file_location(file: str, line: int, column: int, end: str = "") -> FileLineColLoc:
    """xDSL has no ranges, so one is its start, which remembers its `end`."""
    # Every op gets one, and xDSL's constructors cost several times what this does.
    line_number = object.__new__(IntAttr)
    object.__setattr__(line_number, "data", line)
    location = object.__new__(FileLineColLoc)
    object.__setattr__(location, "filename", _file_name(file))
    object.__setattr__(location, "line", line_number)
    object.__setattr__(location, "column", _number(column))
    if end:
        object.__setattr__(location, "_end", end)
    return location


def position_text(location: FileLineColLoc) -> str:
    end = getattr(location, "_end", "")
    return f"{location.line.data}:{location.column.data}{end and f' to {end}'}"


def location_of(span: Span) -> FileLineColLoc:
    """An ordinary location, which also remembers the text for excerpts."""
    location = file_location(span.source.name, *span.source.position(span.start))
    object.__setattr__(location, "_span", span)
    return location


def written_at(location: LocationAttr, span: Span) -> LocationAttr:
    """A front end's location, for the op or argument whose text is at `span`."""
    own = object.__new__(type(location))
    vars(own).update(vars(location), _written_at=span)
    return own


def called_from(callee: LocationAttr, caller: LocationAttr) -> LocationAttr:
    """For an inlined op. A long chain of calls loses some of its links."""
    if isinstance(caller, CallSiteLoc) and _calls(caller) >= _MOST_CALLERS:
        return called_from(callee, cast(LocationAttr, caller.caller))
    if caller is UNKNOWN_LOC or _calls(callee) >= _MOST_CALLERS:
        return callee
    location = CallSiteLoc(callee, caller)
    object.__setattr__(location, "_calls", _calls(callee) + _calls(caller) + 1)
    span = getattr(callee, "_written_at", None) or getattr(callee, "_span", None)
    return written_at(location, span) if span else location


def _calls(location: Attribute) -> int:
    return getattr(location, "_calls", 0)


def locate_new_op(op: Operation, location: LocationAttr) -> None:
    """Fills in an unknown location: the op's, and its regions' and successors' arguments'."""
    if op.location is UNKNOWN_LOC:
        op.location = location
    blocks = [block for region in op.regions for block in region.blocks]
    for block in (*blocks, *op.successors):
        for argument in block.args:
            if argument.location is UNKNOWN_LOC:
                argument.location = op.location


def place_of(item: Operation | BlockArgument) -> Place:
    """Where the item came from, or failing that the nearest op around it."""
    current: Operation | BlockArgument | None = item
    while current is not None:
        location = current.location
        if span := getattr(location, "_written_at", None):
            return Traced.of(span, _position_in(location), _trace(location))
        if place := getattr(location, "_span", None) or _position_in(location):
            return place
        inside = current.block if isinstance(current, BlockArgument) else current
        current = inside.parent_op()
    return None


def _parts(outermost: Attribute) -> Iterator[Attribute]:
    """The location and those in it, each once, a callee before its callers."""
    pending, seen = [outermost], set()
    while pending:
        if id(location := pending.pop()) not in seen:
            seen.add(id(location))
            yield location
            match location:
                case NameLoc():
                    pending.append(location.location)
                case CallSiteLoc():
                    pending += (location.caller, location.callee)
                case FusedLoc(locations=ArrayAttr(data=parts)):
                    pending += reversed(parts)


def _position_in(location: Attribute) -> str | None:
    for part in _parts(location):
        if isinstance(part, FileLineColLoc):
            return f"{part.filename.data}:{part.line.data}:{part.column.data}"
    return None


def _trace(location: Attribute) -> tuple[Note, ...]:
    """What else a front end's location says: the op's name there, and its callers."""
    notes = []
    if isinstance(location, NameLoc):
        notes.append(Note(f"the front end calls it {location.desc}"))
        location = location.location
    while isinstance(location, CallSiteLoc) and len(notes) < _MOST_CALLERS:
        location = location.caller
        if position := _position_in(location):
            notes.append(Note("called from", position))
    return tuple(notes)

"""Places in source text, and the messages that point at them."""

from __future__ import annotations

import re
import warnings
from bisect import bisect_right
from collections.abc import Callable, Iterable
from contextvars import ContextVar
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

_WIDEST_EXCERPT = 160


class Source:
    """The text of one input, with the name that messages call it by."""

    def __init__(self, name: str, text: str, first_line: int = 1) -> None:
        self.name = name
        self.text = text
        self.first_line = first_line

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer("\n", self.text))]

    def position(self, offset: int) -> tuple[int, int]:
        """The line and the column of an offset, both counted from one."""
        row = bisect_right(self._line_starts, offset) - 1
        return row + self.first_line, offset - self._line_starts[row] + 1


class Span(NamedTuple):
    """A stretch of a source, by offsets."""

    source: Source
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end]

    @property
    def line(self) -> int:
        return self.source.position(self.start)[0]

    def to(self, last: Span) -> Span:
        return Span(self.source, self.start, last.end)

    def __str__(self) -> str:
        line, column = self.source.position(self.start)
        return f"{self.source.name}:{line}:{column}"

    def excerpt(self) -> tuple[str, str]:
        """The span's first line, and a marker to print beneath it."""
        text = self.source.text
        first = text.rfind("\n", 0, self.start) + 1
        last = text.find("\n", self.start)
        last = len(text) if last < 0 else last
        if last - first > _WIDEST_EXCERPT:
            first = max(first, self.start - _WIDEST_EXCERPT // 2)
            last = min(last, first + _WIDEST_EXCERPT)
        indent = re.sub(r"[^\t]", " ", text[first : self.start])
        marker = "^" + "~" * (min(self.end, last) - self.start - 1)
        return re.sub(r"[\0-\x08\x0b-\x1f\x7f]", "?", text[first:last]), indent + marker


class Traced(Span):
    """IR text whose `loc(...)` says where a front end made it. Messages name that first."""

    origin: str | None
    trace: tuple[Note, ...]

    @staticmethod
    def of(span: Span, origin: str | None, trace: tuple[Note, ...]) -> Traced:
        traced = Traced(*span)
        traced.origin, traced.trace = origin, trace
        return traced

    def __str__(self) -> str:
        return self.origin or super().__str__()


# A place whose source text is not at hand is a string: "FILE" or "FILE:LINE:COLUMN".
Place = Span | str | None


class Note(NamedTuple):
    """More about a diagnostic, here or at a related place."""

    message: str
    place: Place = None


class Diagnostic(NamedTuple):
    """What is wrong, and where."""

    message: str
    place: Place = None
    notes: tuple[Note, ...] = ()
    severity: str = "error"

    def render(self, colour: bool = False) -> str:
        parts = [_render(self.severity, self.message, self.place, colour)]
        parts += [_render("note", *note, colour) for note in self.notes]
        return "\n".join(parts)


_COLOURS = {"error": "1;31", "warning": "1;35", "note": "1;36", "marker": "1;32"}


def _render(severity: str, message: str, place: Place, colour: bool) -> str:
    def paint(text: str, role: str) -> str:
        return f"\x1b[{_COLOURS[role]}m{text}\x1b[0m" if colour else text

    if isinstance(place, Traced):
        text = Span(*place)
        notes = [*place.trace, *[Note("in this IR", text)] * bool(place.origin)]
        first = _render(severity, message, place.origin or text, colour)
        return "\n".join([first, *(_render("note", *note, colour) for note in notes)])
    prefix = "" if place is None else f"{place}: "
    head, *rest = message.split("\n")
    lines = [f"{prefix}{paint(severity + ':', severity)} {head}"]
    if isinstance(place, Span):
        line, marker = place.excerpt()
        lines += [f"  {line}", f"  {paint(marker, 'marker')}"]
    return "\n".join(lines + rest)


class Error(Exception):
    """A fault in the user's input. `diagnostics` holds every one that was found."""

    def __init__(self, *diagnostics: Diagnostic) -> None:
        super().__init__(*diagnostics)
        self.diagnostics = diagnostics

    def __str__(self) -> str:
        return "\n".join(diagnostic.render() for diagnostic in self.diagnostics)


def _warn_in_python(warning: Diagnostic) -> None:
    """Attributed to the line of the user's program that called into odsgen."""
    from inspect import currentframe
    from traceback import walk_stack

    modules = (f.f_globals.get("__name__", "") for f, _ in walk_stack(currentframe()))
    ours = takewhile(lambda module: module.startswith("odsgen."), modules)
    warnings.warn(warning.render(), stacklevel=len(list(ours)) + 1)


ON_WARNING: ContextVar[Callable[[Diagnostic], None]] = ContextVar(
    "on_warning", default=_warn_in_python
)


def warn(diagnostics: Iterable[Diagnostic]) -> None:
    """A command prints each once, and in Python they are `UserWarning`s."""
    for diagnostic in diagnostics:
        ON_WARNING.get()(diagnostic)


def error(message: str, place: Place = None, *notes: Note) -> Error:
    """An `Error` of one diagnostic."""
    return Error(Diagnostic(message, place, notes))


def did_you_mean(name: str, candidates: Iterable[str]) -> str:
    """A clause to end a message with, or "" where no candidate is near."""
    from difflib import get_close_matches

    by_folded = {other.lower(): other for other in sorted(candidates) if other != name}
    near = get_close_matches(name.lower(), by_folded, n=8, cutoff=0.6)
    # difflib counts a swap of two letters as no nearer than a wrong letter.
    near.sort(key=lambda other: sorted(other) != sorted(name.lower()))
    return f"; did you mean `{by_folded[near[0]]}`?" if near else ""


def plural(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"

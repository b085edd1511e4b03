"""`--split-input-file` and `--verify-diagnostics`, as `mlir-opt` has them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from odsgen.generator.runtime.support.diagnostics import (
    Diagnostic,
    Place,
    Source,
    Span,
    warn,
)

_SEPARATOR = re.compile(r"^[ \t]*// -----.*\n?", re.MULTILINE)
_EXPECTATION = re.compile(
    r"expected-(?P<severity>error|warning|note|remark)(?P<regex>-re)? *"
    r"(?:@(?P<where>[+-]\d{1,9}|above|below|unknown) *)?\{\{(?P<text>.*)\}\}\s*$"
)


def split(source: Source) -> list[Source]:
    """The stretches between `// -----` lines, each with its true line numbers."""
    parts = []
    line = source.first_line
    for text in _SEPARATOR.split(source.text):
        parts.append(Source(source.name, text, line))
        line += text.count("\n") + 1
    return parts


@dataclass
class _Expectation:
    severity: str
    text: str
    pattern: re.Pattern[str]
    place: Span
    met: bool = False


def mismatches(source: Source, diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
    """An error for each error not expected, and each expectation not met."""
    faults: list[Diagnostic] = []
    # The line of a diagnostic with no place in this source is None.
    expected: dict[int | None, list[_Expectation]] = {}
    for line, comment, place in _comments(source):
        try:
            pattern = _pattern(comment["text"], is_regex=bool(comment["regex"]))
        except re.error as fault:
            faults.append(Diagnostic(f"invalid regex: {fault.msg}", place))
        else:
            expectation = _Expectation(
                comment["severity"], comment["text"], pattern, place
            )
            expected.setdefault(line, []).append(expectation)

    def meet(severity: str, message: str, place: Place) -> bool:
        matching = [
            each
            for each in expected.get(_line_of(place, source), ())
            if each.severity == severity and each.pattern.search(message)
        ]
        if matching:
            min(matching, key=lambda each: each.met).met = True
        return bool(matching)

    for message, at, notes, severity in diagnostics:
        is_met = meet(severity, message, at)
        if not is_met and severity == "warning":
            warn([Diagnostic(message, at, notes, severity)])
        elif not is_met:
            faults.append(Diagnostic(f"unexpected {severity}: {message}", at, notes))
        for note in notes:
            meet("note", note.message, note.place or at)
    unmet = [each for group in expected.values() for each in group if not each.met]
    for each in sorted(unmet, key=lambda each: each.place.start):
        message = f'expected {each.severity} "{each.text}" was not produced'
        faults.append(Diagnostic(message, each.place))
    return faults


def _comments(source: Source) -> Iterator[tuple[int | None, re.Match[str], Span]]:
    """Each expectation, with the line that it is about and its own place."""
    # `@above` and `@below` pass over the lines that hold other expectations.
    above = source.first_line - 1
    waiting: list[tuple[re.Match[str], Span]] = []
    offset = 0
    for line, text in enumerate(source.text.split("\n"), source.first_line):
        if comment := _EXPECTATION.search(text):
            place = Span(source, offset + comment.start(), offset + comment.end())
            match comment["where"]:
                case "below":
                    waiting.append((comment, place))
                case "above":
                    yield above, comment, place
                case "unknown":
                    yield None, comment, place
                case distance:
                    yield line + int(distance or 0), comment, place
        else:
            yield from ((line, *each) for each in waiting)
            above, waiting = line, []
        offset += len(text) + 1
    yield from ((line + 1, *each) for each in waiting)


def _pattern(text: str, is_regex: bool) -> re.Pattern[str]:
    pieces = re.split(r"\{\{(.*?\}*)\}\}", text) if is_regex else [text]
    if is_regex and "{{" in pieces[-1]:
        raise re.error("found start of regex with no end '}}'")
    parts = [f"(?:{p})" if at % 2 else re.escape(p) for at, p in enumerate(pieces)]
    return re.compile("".join(parts), re.DOTALL)


def _line_of(place: Place, source: Source) -> int | None:
    if isinstance(place, Span):
        place = Span(*place)  # Not the front end's line, where no comment can stand.
    position = re.fullmatch(rf"{re.escape(source.name)}:(\d+):\d+", str(place))
    return int(position[1]) if position else None

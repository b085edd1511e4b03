"""Turns whatever xDSL raises about its input into diagnostics."""

from __future__ import annotations

import re

from xdsl.utils.exceptions import DiagnosticException, ParseError

from odsgen.generator.runtime.support.diagnostics import (
    Error,
    Place,
    Source,
    Span,
    error,
)

_EXPECTED_LAST = re.compile(r"^((?!expected)[a-z, -]+) expected\b")


def placed(fault: Exception, place: Place, subject: str) -> Error:
    """The fault as an `Error`, at `place` unless it knows a place of its own."""
    if isinstance(fault, Error):
        first, *rest = fault.diagnostics
        if first.place is not None:
            return fault
        return Error(first._replace(place=place), *rest)
    if isinstance(fault, DiagnosticException):
        return error(str(fault), place)
    if isinstance(fault, UnicodeDecodeError):
        return error(f"{subject} holds a name that is not UTF-8", place)
    if isinstance(fault, RecursionError):
        return error(f"{subject} is nested too deeply", place)
    return error(f"{subject} is malformed{reason(fault)}", place)


def reason(fault: Exception) -> str:
    """A clause for an exception that was not written with a user in mind."""
    first_line = str(fault).partition("\n")[0]
    return f": {first_line}" if first_line else ""


def syntax_error(fault: ParseError, source: Source, reached: int | None) -> Error:
    """xDSL's complaint in MLIR's manner. `reached` is where parsing stopped."""
    message = re.sub(r"^[A-Z][a-z]+ ", lambda word: word[0].lower(), fault.msg)
    message = re.sub(r"(?<=[\w'`])[.!]$", "", message)
    message = _EXPECTED_LAST.sub(r"expected \1", message)
    start, end = fault.span.start, fault.span.end
    missing = start == reached and message.startswith("expected")
    if missing and (cut := _cut_short(source.text, start)):
        start = end = cut
    return error(message, Span(source, start, end))


def _cut_short(text: str, token: int) -> int | None:
    """The end of the last line of code, if the token is the first after it.

    As in MLIR, what is missing belongs there, not at the start of the next op.
    """
    end = text.rfind("\n", 0, token)
    if text[end + 1 : token].strip():
        return None
    while end > 0:
        start = text.rfind("\n", 0, end) + 1
        if code := text[start:end].partition("//")[0].rstrip():
            return start + len(code)
        end = start - 1
    return None

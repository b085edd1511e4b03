"""Reads a JSON file, keeping the place of each member."""

from __future__ import annotations

import json
import re
from typing import Any

from odsgen.compiler.target.data import Field, Fields
from odsgen.generator.runtime.support.diagnostics import Source, Span, error
from odsgen.generator.runtime.support.limits import MAX_REGION_DEPTH

_DEEPEST = 2 * MAX_REGION_DEPTH
_separators = re.compile(r"[\s,:]*")
_HALF_A_CHARACTER = re.compile("[\ud800-\udfff]")
_DECODER = json.JSONDecoder()

_ADVICE = (
    (r",\s*[\]}]|[\]}]", "JSON allows no comma before a closing bracket"),
    (r"//|/\*|#", "JSON has no comments"),
    ("['\u2018\u201c]", 'JSON strings are in plain double quotes, "like this"'),
    (r"(?<=0)[xX]", "JSON numbers are decimal"),
)


def read_config(source: Source) -> Fields:
    # Python's parser finds the faults, but does not tell where each value stands.
    try:
        json.loads(source.text)
    except json.JSONDecodeError as fault:
        place = Span(source, fault.pos, fault.pos + 1)
        raise error(f"this is not JSON: {_cause(fault)}", place) from None
    except (RecursionError, ValueError) as fault:
        deep = isinstance(fault, RecursionError)
        cause = "it nests too deeply" if deep else "a number is too long"
        raise error(f"cannot read this JSON: {cause}", Span(source, 0, 1)) from None
    value, start, _ = _value(source, 0, 0)
    if not isinstance(value, Fields):
        message = "a target's configuration is a JSON object, between { and }"
        raise error(message, Span(source, start, start + 1))
    return value


def _cause(fault: json.JSONDecodeError) -> str:
    if not fault.doc.strip():
        return "the file is empty"
    after_comma = fault.doc[: fault.pos + 1].rstrip("]}").rstrip().endswith(",")
    for pattern, advice in _ADVICE if after_comma else _ADVICE[1:]:
        if re.compile(pattern).match(fault.doc, fault.pos):
            return advice
    return fault.msg[0].lower() + fault.msg[1:].removesuffix(" at")


def _skip(source: Source, at: int) -> int:
    found = _separators.match(source.text, at)
    return found.end() if found else at


def _value(source: Source, at: int, depth: int) -> tuple[Any, int, int]:
    """The value after an offset of valid JSON, with where it starts and ends."""
    text, start = source.text, _skip(source, at)
    if text[start] not in "{[":
        value, end = _DECODER.raw_decode(text, start)
        if isinstance(value, str) and _HALF_A_CHARACTER.search(value):
            message = "this string escapes only half of a surrogate pair"
            raise error(message, Span(source, start, end))
        return value, start, end
    if depth == _DEEPEST:
        message = f"JSON nests more than {_DEEPEST} deep"
        raise error(message, Span(source, start, start + 1))
    items, at = [], start + 1
    while text[at := _skip(source, at)] not in "}]":
        item, first, at = _value(source, at, depth + 1)
        if text[start] == "{":
            value, _, at = _value(source, at, depth + 1)
            item = Field(item, value, Span(source, first, at))
        items.append(item)
    return Fields(items) if text[start] == "{" else tuple(items), start, at + 1

"""The text of a part of a definition, as messages and pages quote it."""

from __future__ import annotations

from collections.abc import Collection

from odsgen.generator.runtime.support.diagnostics import Span


def written(span: Span) -> str:
    """On one line, and with the parentheses that a span leaves out at its ends."""
    text, depth, lowest = " ".join(span.text.split()), 0, 0
    for letter in text:
        depth += (letter == "(") - (letter == ")")
        lowest = min(lowest, depth)
    return "(" * -lowest + text + ")" * (depth - lowest)


def it_has(names: Collection[str]) -> str:
    """A clause to end a message with, unless they are too many to read."""
    return f"; it has {', '.join(names) or 'none'}" if len(names) <= 40 else ""

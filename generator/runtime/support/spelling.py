"""Whether a name is probably a slip for a known one, and so deserves a warning."""

from __future__ import annotations

import re

SHORT, _LONG = 5, 10


def is_near(name: str, known: str) -> bool:
    """The same but for case and punctuation, or for one slip; two in a long name."""
    # `L1` and `L3`, or `size_x` and `size_y`, are siblings.
    numbered = r"\d+|(?<=_)[a-z]$"
    if re.sub(numbered, "#", name) == re.sub(numbered, "#", known):
        return False
    one, other = (re.sub(r"[\W_]", "", text.lower()) for text in (name, known))
    if len(other) < SHORT:
        return sorted(one) == sorted(other) or one == other + "s"
    if re.findall(r"\d+", one) != re.findall(r"\d+", other):
        return False
    return _within_edits(one, other, 1 if len(other) < _LONG else 2)


def _within_edits(one: str, other: str, edits: int) -> bool:
    if one == other or not edits or abs(len(one) - len(other)) > edits:
        return one == other
    while one[:1] == other[:1]:
        one, other = one[1:], other[1:]
    rests = [(one[1:], other), (one, other[1:]), (one[1:], other[1:])]
    if one[:2] == other[1::-1]:
        rests.append((one[2:], other[2:]))
    return any(_within_edits(*rest, edits - 1) for rest in rests)

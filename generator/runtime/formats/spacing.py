"""Finds where a format asks for no space, but two tokens would be read as one."""

from __future__ import annotations

import re

# The end of what was printed, a NUL, and the next character.
_JOINED = re.compile(
    r"""[%^!\#@][\w$.-]+ \0 [\w$.-]
    | [!\#][\w$.-]+ \0 <
    | (?<![\w$.]) (?:[A-Za-z_][\w$.]* | 0x\w+) \0 [\w$.]
    | \d \0 [\d.]""",
    re.VERBOSE | re.ASCII,
)
# The parser cuts a literal `x` off what follows, as in `4xi32`. But `0xf32` is a number.
_HEXADECIMAL = re.compile(r"(?<![\d.])0x\0[0-9A-Fa-f]")
_REACH = 8


def would_join(pieces: list[str], at: int, first: int) -> bool:
    """Whether piece `at` joins the one before. The format's text starts at `first`."""
    head = next(filter(None, pieces[at : at + _REACH]), " ")[0]
    if head in " \n()[]{},>":
        return False
    if head == "<" and not any(pieces[first : min(at, first + _REACH)]):
        return False  # It opens the parameters of the name before it.
    before = [piece[-200:] for piece in pieces[max(at - _REACH, 0) : at] if piece]
    if not before or before[-1][-1] in " ([{<":
        return False
    pattern = _HEXADECIMAL if before[-1] in ("x", " x") else _JOINED
    return bool(pattern.search(f"{''.join(before)}\0{head}"))

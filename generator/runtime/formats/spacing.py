"""Puts in a space where a format asks for none, but two tokens would be read as one."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from xdsl.printer import Printer

    from odsgen.generator.runtime.formats.elements import Element, State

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


def print_apart(elements: Iterable[Element], printer: Printer, state: State) -> None:
    """Only our own printers can look back at their text."""
    pieces: list[str] = getattr(printer, "_pieces", [])
    if state.first_piece is None:
        state.first_piece = len(pieces)
    for element in elements:
        at = len(pieces)
        element.print(printer, state)
        if not element.lead and len(pieces) > at:
            if _would_join(pieces, at, state.first_piece):
                pieces.insert(at, " ")


def _would_join(pieces: list[str], at: int, first: int) -> bool:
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

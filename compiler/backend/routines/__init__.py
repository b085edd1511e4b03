"""The routines that LLVM calls for what a CPU lacks, so that code needs no compiler-rt or libgcc.

`definition` writes one as LLVM IR, from its name. `integers` has division and multiplication, and
`floats` has conversions and arithmetic, for every format, on integers alone. The back end loads
this package only if its output has a name that may be a routine's.
"""

from __future__ import annotations

import re
from collections.abc import Callable

from odsgen.compiler.backend.routines import floats, integers

_FLOAT, _INTEGER = "([hbsdxt]f)", "([sdt]i)"
_WRITERS: dict[str, Callable[..., str]] = {
    rf"(?:trunc|extend){_FLOAT}{_FLOAT}2": floats.convert,
    rf"float(un)?{_INTEGER}{_FLOAT}": floats.from_integer,
    rf"fix(?:uns)?{_FLOAT}{_INTEGER}": floats.to_integer,
    rf"(add|sub|mul|div){_FLOAT}3": floats.arithmetic,
    rf"(eq|ne|lt|le|gt|ge|unord){_FLOAT}2": floats.compare,
    rf"powi{_FLOAT}2": floats.power,
    rf"(u?)(div|mod){_INTEGER}3": integers.divide,
    rf"mul{_INTEGER}3": integers.multiply,
    rf"(ashl|ashr|lshr){_INTEGER}3": integers.shift,
}


def definition(name: str) -> str | None:
    """The IR that defines the routine, and helpers whose names start with its own."""
    for pattern, write in _WRITERS.items():
        if match := re.fullmatch(f"__{pattern}", name):
            return write(name, *match.groups())
    return None

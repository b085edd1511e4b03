"""Keeps LLVM 22's x86 back end from a wrong store.

With AVX-512 it merges a truncation into a masked store. If it then finds that just one lane is
set, it stores that element at its old width. The optimiser makes truncations, constant masks and
masked stores of its own, so this works on its output.
"""

from __future__ import annotations

import re
from itertools import count

STORES = ("llvm.masked.store.", "llvm.vp.store.")
# The optimiser prints one instruction on each line.
_STORE = re.compile(
    r"^(?P<call>  (?:\w+ )?call void @llvm\.(?:masked|vp)\.store\.\S+\()"
    r"<(?P<lanes>\d+) x i(?P<bits>8|16|32)>"
    r' [a-z ]*(?P<value>%(?:"[^"]*"|[-\w$.]+))',
    re.MULTILINE,
)


def guard_masked_stores(ir: str) -> str:
    """Hides from each masked store of narrow integers how its value was made."""
    numbers = count()

    def hide_value(store: re.Match[str]) -> str:
        # A fence costs no instruction, but takes only floats.
        new, lanes, bits = (
            f"%odsgen.guard{next(numbers)}",
            int(store["lanes"]),
            int(store["bits"]),
        )
        words = -(-lanes * bits // 32)
        narrow, wide = (f"<{n} x i{bits}>" for n in (lanes, words * 32 // bits))
        floats = f"<{words} x float>"
        return (
            f"  {new}.wide = {_resized(narrow, store['value'], lanes, words * 32 // bits)}\n"
            f"  {new}.floats = bitcast {wide} {new}.wide to {floats}\n"
            f"  {new}.fenced = call {floats} @llvm.arithmetic.fence({floats} {new}.floats)\n"
            f"  {new}.back = bitcast {floats} {new}.fenced to {wide}\n"
            f"  {new} = {_resized(wide, f'{new}.back', lanes, lanes)}\n"
            f"{store['call']}{narrow} {new}"
        )

    return _STORE.sub(hide_value, ir)


def _resized(type: str, value: str, kept: int, lanes: int) -> str:
    picks = ", ".join(f"i32 {at if at < kept else 'poison'}" for at in range(lanes))
    return f"shufflevector {type} {value}, {type} poison, <{lanes} x i32> <{picks}>"

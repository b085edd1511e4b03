"""Keeps LLVM 22's x86 back end from a wrong store.

With AVX-512 it merges a truncation into a masked store. If it then finds that just one lane is
set, it stores that element at its old width. The optimiser makes truncations, constant masks and
masked stores of its own, so this works on its output.
"""

from __future__ import annotations

from typing import Any

_STORES = ("llvm.masked.store.", "llvm.vp.store.")


def guarded_store(intrinsic: Any) -> str | None:
    """For a masked store of narrow integers, one that hides how its value was made."""
    if not intrinsic.name.startswith(_STORES):
        return None
    narrow, *others = (argument.type for argument in intrinsic.arguments)
    element, lanes = next(narrow.elements), narrow.element_count
    if str(element) not in ("i8", "i16", "i32") or narrow.type_kind.name != "vector":
        return None
    # A fence costs no instruction, but takes only floats.
    words = -(-lanes * element.type_width // 32)
    padded = words * 32 // element.type_width
    wide, floats = f"<{padded} x {element}>", f"<{words} x float>"
    rest = ", ".join(f"{type} %a{n}" for n, type in enumerate(others, 1))
    return f"""
  %wide = {_resized(narrow, "%a0", lanes, padded)}
  %floats = bitcast {wide} %wide to {floats}
  %fenced = call {floats} @llvm.arithmetic.fence({floats} %floats)
  %back = bitcast {floats} %fenced to {wide}
  %value = {_resized(wide, "%back", lanes, lanes)}
  call void @{intrinsic.name}({narrow} %value, {rest})
  ret void"""


def _resized(type: str, value: str, kept: int, lanes: int) -> str:
    picks = ", ".join(f"i32 {at if at < kept else 'poison'}" for at in range(lanes))
    return f"shufflevector {type} {value}, {type} poison, <{lanes} x i32> <{picks}>"

"""Which narrow integers C expects to find widened in their registers.

A function only ever promises this, for what it returns and for what it passes to C. It
never relies on it, because code from stock MLIR widens nothing.
"""

from __future__ import annotations

from collections.abc import Collection

from xdsl.dialects.builtin import IntegerType, Signedness, UnitAttr
from xdsl.ir import Attribute

from odsgen.dialects.pipeline.target.machine_description import machine_of
from odsgen.generator.runtime.targets import Description

_SIGNED, _UNSIGNED = "llvm.signext", "llvm.zeroext"
_ALWAYS_BY_SIGN = ("riscv", "loongarch", "mips")
_BY_TYPE = ("powerpc", "systemz")


def widening(
    type: Attribute, target: Description, said: Collection[str], is_result: bool
) -> dict[str, Attribute]:
    """The attribute that says so, unless `said` has one already."""
    if not isinstance(type, IntegerType) or _SIGNED in said or _UNSIGNED in said:
        return {}
    if not (machine := machine_of(target)):
        return {}
    own = _UNSIGNED if type.signedness.data is Signedness.UNSIGNED else _SIGNED
    if type.bitwidth == 1:
        return {_UNSIGNED: UnitAttr()}
    if type.bitwidth in (8, 16):
        is_left = target.has("aarch64") or (target.has("x86") and is_result)
        return {} if is_left and "-apple-" not in machine.triple else {own: UnitAttr()}
    if type.bitwidth == 32 and target.get("pointer_bits") == 64:
        if any(map(target.has, _ALWAYS_BY_SIGN)):
            return {_SIGNED: UnitAttr()}
        if any(map(target.has, _BY_TYPE)):
            return {own: UnitAttr()}
    return {}

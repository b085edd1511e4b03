"""Compiler-support routines that we write in LLVM IR, for where no library has them.

Compile them at level 0: an optimiser would turn some back into calls to themselves.
"""

from __future__ import annotations

import re

from odsgen.compiler.execution import floats
from odsgen.compiler.execution.floats import FloatFormat
from odsgen.compiler.target import Target
from odsgen.compiler.target.machine_description import fact

# GCC's names for types, which the routines' names are made of.
FLOAT_MODES = {
    "hf": floats.HALF,
    "bf": floats.BFLOAT,
    "sf": floats.SINGLE,
    "df": floats.DOUBLE,
    "xf": floats.EXTENDED,
    "tf": floats.QUAD,
}
INTEGER_MODES = {"si": "i32", "di": "i64", "ti": "i128"}

_DIVISIONS = {"div": "sdiv", "udiv": "udiv", "mod": "srem", "umod": "urem"}


def definition(name: str, target: Target) -> str | None:
    """The IR that defines the routine, if it is one of ours."""
    if match := re.fullmatch(r"__trunc([sdxt]f)([hb]f)2", name):
        result = FLOAT_MODES[match[2]]
        if fact(target, "half_in_integer_register"):
            result = result._replace(llvm="i16")
        return _narrow(name, FLOAT_MODES[match[1]], result)
    if match := re.fullmatch(r"__extend([hb]f)([sdxt]f)2", name):
        return _widen(name, FLOAT_MODES[match[1]], FLOAT_MODES[match[2]])
    if match := re.fullmatch(r"__(u?div|u?mod)([dt]i)3", name):
        return _divide(name, _DIVISIONS[match[1]], INTEGER_MODES[match[2]])
    return None


def _narrow(name: str, source: FloatFormat, target: FloatFormat) -> str:
    """Rounds to nearest, ties to even. A carry out of the fraction raises the exponent."""
    word = f"i{source.width}"
    one = 1 << source.layout.fraction_bits
    dropped = source.layout.fraction_bits - target.layout.fraction_bits
    infinity = target.layout.special_exponent << target.layout.fraction_bits
    return f"""
define {target.llvm} @{name}({source.llvm} %x) {{
  %bits = bitcast {source.llvm} %x to {word}
  %fraction = and {word} %bits, {one - 1}
  %top = lshr {word} %bits, {source.layout.exponent_shift}
  %exponent = and {word} %top, {source.layout.special_exponent}
  %normal = icmp ne {word} %exponent, 0
  %leading = select i1 %normal, {word} {one}, {word} 0
  %significand = or {word} %fraction, %leading
  %scale = select i1 %normal, {word} %exponent, {word} 1
  %above = sub {word} %scale, {source.layout.bias - target.layout.bias + 1}
  %subnormal = icmp slt {word} %above, 0
  %below = select i1 %subnormal, {word} %above, {word} 0
  %base = select i1 %subnormal, {word} 0, {word} %above

  %wanted = sub {word} {dropped}, %below
  %shift = call {word} @llvm.umin({word} %wanted, {word} {source.layout.fraction_bits + 2})
  %truncated = lshr {word} %significand, %shift
  %odd = and {word} %truncated, 1
  %unit = shl {word} 1, %shift
  %half = lshr {word} %unit, 1
  %nearly = add {word} %half, -1
  %nudge = add {word} %nearly, %odd
  %nudged = add {word} %significand, %nudge
  %rounded = lshr {word} %nudged, %shift
  %placed = shl {word} %base, {target.layout.fraction_bits}
  %sum = add {word} %placed, %rounded
  %number = call {word} @llvm.umin({word} %sum, {word} {infinity})

  %special = icmp eq {word} %exponent, {source.layout.special_exponent}
  %payload = select i1 %special, {word} %fraction, {word} 0
  %is_nan = icmp ne {word} %payload, 0
  %kept = lshr {word} %payload, {dropped}
  %nan = or {word} %kept, {infinity | 1 << target.layout.fraction_bits - 1}
  %magnitude = select i1 %is_nan, {word} %nan, {word} %number
  %negative = icmp slt {word} %bits, 0
  %sign = select i1 %negative, i16 -32768, i16 0
  %short = trunc {word} %magnitude to i16
  %signed = or i16 %short, %sign
  %result = bitcast i16 %signed to {target.llvm}
  ret {target.llvm} %result
}}
"""


def _widen(name: str, source: FloatFormat, target: FloatFormat) -> str:
    """Moves the fields into a float's, then corrects the bias by an exact product."""
    shift = floats.SINGLE.layout.fraction_bits - source.layout.fraction_bits
    correction = 2.0 ** (floats.SINGLE.layout.bias - source.layout.bias)
    conversion = "bitcast" if target == floats.SINGLE else "fpext"
    return f"""
define {target.llvm} @{name}({source.llvm} %x) {{
  %short = bitcast {source.llvm} %x to i16
  %bits = sext i16 %short to i32
  %magnitude = and i32 %bits, 32767
  %sign = and i32 %bits, -2147483648
  %moved = shl i32 %magnitude, {shift}
  %signed = or i32 %moved, %sign
  %special = icmp uge i32 %magnitude, {source.layout.special_exponent << source.layout.fraction_bits}
  %exponent = select i1 %special, i32 u0x7F800000, i32 0
  %whole = or i32 %signed, %exponent
  %unscaled = bitcast i32 %whole to float
  %single = fmul float %unscaled, {correction:.1f}
  %result = {conversion} float %single to {target.llvm}
  ret {target.llvm} %result
}}
"""


def _divide(name: str, instruction: str, word: str) -> str:
    """LLVM expands a division in line when it is wider than any that it has a routine for."""
    extend = "sext" if instruction.startswith("s") else "zext"
    return f"""
define {word} @{name}({word} %a, {word} %b) {{
  %by_zero = icmp eq {word} %b, 0
  br i1 %by_zero, label %trap, label %divide
trap:
  call void @llvm.trap()
  unreachable
divide:
  %wide_a = {extend} {word} %a to i192
  %wide_b = {extend} {word} %b to i192
  %wide = {instruction} i192 %wide_a, %wide_b
  %result = trunc i192 %wide to {word}
  ret {word} %result
}}
"""

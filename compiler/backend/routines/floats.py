"""Floating-point routines. They round to the nearest even, and raise no exception flags.

Each unpacks its operands, works out `%negative`, `%exponent`, `%significand`, `%nan` and
`%infinite`, and packs those. An exponent is that of the word's top bit. The lowest bit of a
significand is also set where any below it were lost.
"""

from __future__ import annotations

from typing import NamedTuple

from odsgen.compiler.backend.routines.integers import (
    WIDTHS,
    digit,
    function,
    negated_if,
)
from odsgen.generator.runtime.attributes.float_bits import LAYOUTS, Layout


class Format(NamedTuple):
    llvm: str
    layout: Layout
    bits: int
    width: int
    """Of a word that holds its significand, with bits to spare."""


FORMATS = {
    "hf": Format("half", LAYOUTS["f16"], 16, 32),
    "bf": Format("bfloat", LAYOUTS["bf16"], 16, 32),
    "sf": Format("float", LAYOUTS["f32"], 32, 32),
    "df": Format("double", LAYOUTS["f64"], 64, 64),
    "xf": Format("x86_fp80", LAYOUTS["f80"], 80, 128),
    "tf": Format("fp128", LAYOUTS["f128"], 128, 128),
}


def convert(name: str, source: str, target: str) -> str:
    given, wanted = FORMATS[source], FORMATS[target]
    width = max(given.width, wanted.width)
    body = f"""{_unpack("%a", given, width)}
  %negative = freeze i1 %a.negative
  %exponent = freeze i32 %a.exponent
  %significand = freeze i{width} %a.significand
  %nan = freeze i1 %a.nan
  %infinite = freeze i1 %a.infinite{_pack(wanted, width)}"""
    return function(name, wanted.llvm, f"{given.llvm} %a", body)


def from_integer(name: str, unsigned: str | None, source: str, target: str) -> str:
    bits, wanted = WIDTHS[source], FORMATS[target]
    width = max(bits, wanted.width)
    body = f"""
  %negative = icmp {"ult" if unsigned else "slt"} i{bits} %a, 0
  {negated_if("%size", "%negative", "%a", f"i{bits}")}
  %significand = {_resized("%size", bits, width)}
  %exponent = freeze i32 {width - 1}
  %nan = freeze i1 false
  %infinite = freeze i1 false{_pack(wanted, width)}"""
    return function(name, wanted.llvm, f"i{bits} %a", body)


def to_integer(name: str, source: str, target: str) -> str:
    """What is out of range is poison, so it may give anything."""
    given, bits = FORMATS[source], WIDTHS[target]
    width = max(bits, given.width)
    word = f"i{width}"
    body = f"""{_unpack("%a", given, width)}
  %places = sub i32 {width - 1}, %a.exponent
  %by = {_resized("%places", 32, width)}
  %moved = lshr {word} %a.significand, %by
  %in_range = icmp ult i32 %places, {width}
  %size = select i1 %in_range, {word} %moved, {word} 0
  {negated_if("%whole", "%a.negative", "%size", word)}
  %r = {_resized("%whole", width, bits)}
  ret i{bits} %r"""
    return function(name, f"i{bits}", f"{given.llvm} %a", body)


def arithmetic(name: str, kind: str, mode: str) -> str:
    format = FORMATS[mode]
    width, type = format.width, format.llvm
    steps = {"mul": _product, "div": _quotient}.get(kind, _sum)
    body = f"""
  %b = {"fneg" if kind == "sub" else "freeze"} {type} %given
  {_unpack("%a", format, width)}{_unpack("%b", format, width)}
  %opposite = xor i1 %a.negative, %b.negative{steps(width)}
  %any_nan = or i1 %a.nan, %b.nan
  %nan = or i1 %any_nan, %invalid{_pack(format, width)}"""
    return function(name, type, f"{type} %a, {type} %given", body)


def _sum(width: int) -> str:
    word = f"i{width}"
    return f"""
  %swap = icmp ult {word} %a.size, %b.size
  %major = select i1 %swap, {word} %b.significand, {word} %a.significand
  %minor = select i1 %swap, {word} %a.significand, {word} %b.significand
  %high = call i32 @llvm.smax(i32 %a.exponent, i32 %b.exponent)
  %low = call i32 @llvm.smin(i32 %a.exponent, i32 %b.exponent)
  %exponent = add i32 %high, 1
  %apart = sub i32 %exponent, %low
  %places = call i32 @llvm.umin(i32 %apart, i32 {width - 1})
  %by = {_resized("%places", 32, width)}
  %moved = lshr {word} %minor, %by
  %back = shl {word} %moved, %by
  %lost = icmp ne {word} %back, %minor
  %sticky = zext i1 %lost to {word}
  %aligned = or {word} %moved, %sticky
  {negated_if("%term", "%opposite", "%aligned", word)}
  %halved = lshr {word} %major, 1
  %significand = add {word} %halved, %term
  %cancels = icmp eq {word} %significand, 0
  %both = and i1 %a.negative, %b.negative
  %major.negative = select i1 %swap, i1 %b.negative, i1 %a.negative
  %negative = select i1 %cancels, i1 %both, i1 %major.negative
  %infinite = or i1 %a.infinite, %b.infinite
  %endless = and i1 %a.infinite, %b.infinite
  %invalid = and i1 %endless, %opposite"""


def _product(width: int) -> str:
    word, wide = f"i{width}", f"i{2 * width}"
    return f"""
  %a.wide = zext {word} %a.significand to {wide}
  %b.wide = zext {word} %b.significand to {wide}
  %whole = mul {wide} %a.wide, %b.wide
  %top = lshr {wide} %whole, {width}
  %high = trunc {wide} %top to {word}
  %low = trunc {wide} %whole to {word}
  %sticky = call {word} @llvm.umin({word} %low, {word} 1)
  %significand = or {word} %high, %sticky
  %powers = add i32 %a.exponent, %b.exponent
  %exponent = add i32 %powers, 1
  %negative = freeze i1 %opposite
  %infinite = or i1 %a.infinite, %b.infinite
  %vanishes = or i1 %a.zero, %b.zero
  %invalid = and i1 %infinite, %vanishes"""


def _quotient(width: int) -> str:
    word = f"i{width}"
    return f"""
  %halved = lshr {word} %a.significand, 1
  %divisor = or {word} %b.significand, {1 << width - 1}
  {digit("%upper", "%halved", "0", "%divisor", width)}
  {digit("%lower", "%upper.rest", "0", "%divisor", width)}
  %moved = shl {word} %upper, {width // 2}
  %whole = or {word} %moved, %lower
  %sticky = call {word} @llvm.umin({word} %lower.rest, {word} 1)
  %marked = or {word} %whole, %sticky
  %vanishes = or i1 %a.zero, %b.infinite
  %significand = select i1 %vanishes, {word} 0, {word} %marked
  %exponent = sub i32 %a.exponent, %b.exponent
  %negative = freeze i1 %opposite
  %infinite = or i1 %a.infinite, %b.zero
  %invalid = and i1 %infinite, %vanishes"""


def compare(name: str, kind: str, mode: str) -> str:
    """The result compares with 0 as the operands do with each other, and falsely for a NaN."""
    format = FORMATS[mode]
    width, word = format.width, f"i{format.width}"
    body = f"""{_unpack("%a", format, width)}{_unpack("%b", format, width)}
  {negated_if("%x", "%a.negative", "%a.size", word)}
  {negated_if("%y", "%b.negative", "%b.size", word)}
  %order = call i64 @llvm.scmp({word} %x, {word} %y)
  %nan = or i1 %a.nan, %b.nan
  %r = select i1 %nan, i64 {-1 if kind in ("gt", "ge") else 1}, i64 {0 if kind == "unord" else "%order"}
  ret i64 %r"""
    return function(name, "i64", f"{format.llvm} %a, {format.llvm} %b", body)


def power(name: str, mode: str) -> str:
    type = FORMATS[mode].llvm
    body = f"""
  %one = uitofp i1 true to {type}
  %size = call i32 @llvm.abs(i32 %n, i1 false)
  br label %loop
loop:
  %total = phi {type} [%one, %start], [%product, %loop]
  %factor = phi {type} [%a, %start], [%square, %loop]
  %rest = phi i32 [%size, %start], [%halved, %loop]
  %odd = trunc i32 %rest to i1
  %times = fmul {type} %total, %factor
  %product = select i1 %odd, {type} %times, {type} %total
  %square = fmul {type} %factor, %factor
  %halved = lshr i32 %rest, 1
  %more = icmp ne i32 %halved, 0
  br i1 %more, label %loop, label %end
end:
  %inverse = fdiv {type} %one, %product
  %negative = icmp slt i32 %n, 0
  %r = select i1 %negative, {type} %inverse, {type} %product
  ret {type} %r"""
    return function(name, type, f"{type} %a, i32 %n", body)


def _resized(value: str, old: int, new: int) -> str:
    cast = "zext" if old < new else "trunc" if old > new else "bitcast"
    return f"{cast} i{old} {value} to i{new}"


def _unpack(x: str, format: Format, width: int) -> str:
    """The significand's top bit is set, unless it is zero."""
    layout, word = format.layout, f"i{width}"
    one = 1 << layout.fraction_bits
    return f"""
  {x}.bits = bitcast {format.llvm} {x} to i{format.bits}
  {x}.negative = icmp slt i{format.bits} {x}.bits, 0
  {x}.word = {_resized(f"{x}.bits", format.bits, width)}
  {x}.size = and {word} {x}.word, {(1 << format.bits - 1) - 1}
  {x}.zero = icmp eq {word} {x}.size, 0
  {x}.infinite = icmp eq {word} {x}.size, {layout.join(0, layout.special_exponent, 0)}
  {x}.nan = icmp ugt {word} {x}.size, {layout.join(0, layout.special_exponent, 0)}
  {x}.above = lshr {word} {x}.size, {layout.exponent_shift}
  {x}.fraction = and {word} {x}.size, {one - 1}
  {x}.normal = icmp ne {word} {x}.above, 0
  {x}.leading = select i1 {x}.normal, {word} {one}, {word} 0
  {x}.steps = or {word} {x}.fraction, {x}.leading
  {x}.nonzero = or {word} {x}.steps, 1
  {x}.counted = call {word} @llvm.ctlz({word} {x}.nonzero, i1 true)
  {x}.zeros = select i1 {x}.normal, {word} {width - 1 - layout.fraction_bits}, {word} {x}.counted
  {x}.significand = shl {word} {x}.steps, {x}.zeros
  {x}.scale = call {word} @llvm.umax({word} {x}.above, {word} 1)
  {x}.moved = sub {word} {x}.scale, {x}.zeros
  {x}.biased = {_resized(f"{x}.moved", width, 32)}
  {x}.exponent = add i32 {x}.biased, {width - 1 - layout.fraction_bits - layout.bias}"""


def _pack(format: Format, width: int) -> str:
    """The leading bit adds one to the exponent, and so does a carry from rounding."""
    layout, word, places = format.layout, f"i{width}", format.layout.fraction_bits
    infinity = layout.special_exponent << places
    return f"""
  %r.nonzero = or {word} %significand, 1
  %r.zeros = call {word} @llvm.ctlz({word} %r.nonzero, i1 true)
  %r.full = shl {word} %significand, %r.zeros
  %r.count = {_resized("%r.zeros", width, 32)}
  %r.power = sub i32 %exponent, %r.count
  %r.above = add i32 %r.power, {layout.bias - 1}
  %r.below = call i32 @llvm.smin(i32 %r.above, i32 0)
  %r.places = sub i32 {width - 2 - places}, %r.below
  %r.by = {_resized("%r.places", 32, width)}
  %r.halves = lshr {word} %r.full, %r.by
  %r.back = shl {word} %r.halves, %r.by
  %r.lost = icmp ne {word} %r.back, %r.full
  %r.kept = lshr {word} %r.halves, 1
  %r.odd = trunc {word} %r.kept to i1
  %r.tie = trunc {word} %r.halves to i1
  %r.leans = or i1 %r.lost, %r.odd
  %r.up = and i1 %r.tie, %r.leans
  %r.carry = zext i1 %r.up to {word}
  %r.rounded = add {word} %r.kept, %r.carry
  %r.natural = sub i32 %r.above, %r.below
  %r.bounded = call i32 @llvm.umin(i32 %r.natural, i32 {layout.special_exponent})
  %r.base = {_resized("%r.bounded", 32, width)}
  %r.placed = shl {word} %r.base, {places}
  %r.sum = add {word} %r.placed, %r.rounded
  %r.limited = call {word} @llvm.umin({word} %r.sum, {word} {infinity})
  %r.tiny = icmp uge i32 %r.places, {width}
  %r.nothing = icmp eq {word} %significand, 0
  %r.zero = or i1 %r.tiny, %r.nothing
  %r.finite = select i1 %r.zero, {word} 0, {word} %r.limited
  %r.number = select i1 %infinite, {word} {infinity}, {word} %r.finite
  %r.payload = lshr {word} %r.full, {width - 1 - places}
  %r.quiet = or {word} %r.payload, {infinity | 1 << places - 1}
  %r.code = select i1 %nan, {word} %r.quiet, {word} %r.number
  %r.field = lshr {word} %r.code, {places}
  %r.fraction = and {word} %r.code, {(1 << places) - 1}
  %r.leading = call {word} @llvm.umin({word} %r.field, {word} {layout.leading_bits})
  %r.spread = shl {word} %r.field, {layout.leading_bits}
  %r.head = or {word} %r.spread, %r.leading
  %r.top = shl {word} %r.head, {places}
  %r.size = or {word} %r.top, %r.fraction
  %r.sign = select i1 %negative, {word} {1 << format.bits - 1}, {word} 0
  %r.word = or {word} %r.size, %r.sign
  %r.bits = {_resized("%r.word", width, format.bits)}
  %r = bitcast i{format.bits} %r.bits to {format.llvm}
  ret {format.llvm} %r"""

"""LLVM's own intrinsics, as its Language Reference defines them."""

import functools
import math

import numpy as np

from tests.dialects.intrinsics.execution import (
    Case,
    each,
    reversed_bits,
    signed,
    unsigned,
    wrap,
)


def intr(name, signature, reference, attributes=""):
    return Case(f"intr.{name}", signature, reference, attributes)


def same(type, count=2):
    return f"{', '.join([type] * count)} -> {type}"


def overflowing(name, type, function):
    def reference(a, b):
        exact, bits = function(a, b), int(type[1:])
        kept = wrap(exact, bits) if type[0] == "i" else exact % 2**bits
        return exact, kept != exact

    return intr(
        f"{name}.with.overflow", f"4x{type}, 4x{type} -> 4x{type}, 4xu1", reference
    )


DEFINED_AT_ZERO = "imm = false"

GENERIC = [
    intr("abs", same("8xi16", 1), abs, DEFINED_AT_ZERO),
    intr("smax", same("5xi32"), np.maximum),
    intr("smin", same("i64"), np.minimum),
    intr("umax", same("16xu8"), np.maximum),
    intr("umin", same("3xu16"), np.minimum),
    intr("sadd.sat", same("16xi8"), lambda a, b: signed(a + b, 8)),
    intr("uadd.sat", same("4xu32"), lambda a, b: unsigned(a + b, 32)),
    intr("ssub.sat", same("2xi64"), lambda a, b: signed(a - b, 64)),
    intr("usub.sat", same("8xu16"), lambda a, b: unsigned(a - b, 16)),
    intr("ushl.sat", "8xu8, 8xu8<8 -> 8xu8", lambda a, n: unsigned(a << n, 8)),
    intr("scmp", "8xi32, 8xi32 -> 8xi8", lambda a, b: np.sign(a - b)),
    intr("ctpop", same("4xu32", 1), each(int.bit_count)),
    intr(
        "ctlz", same("4xu16", 1), each(lambda a: 16 - a.bit_length()), DEFINED_AT_ZERO
    ),
    intr(
        "cttz",
        same("8xu8", 1),
        each(lambda a: (a & -a or 256).bit_length() - 1),
        DEFINED_AT_ZERO,
    ),
    intr(
        "bswap", same("u64", 1), each(lambda a: int.from_bytes(a.to_bytes(8), "little"))
    ),
    intr("bitreverse", same("4xu16", 1), each(lambda a: reversed_bits(a, 16))),
    intr("fshl", same("4xu32", 3), lambda a, b, n: (a << 32 | b) << n % 32 >> 32),
    intr("fshr", same("8xu8", 3), lambda a, b, n: (a << 8 | b) >> n % 8),
    intr("umul.fix", same("4xu16"), lambda a, b: a * b >> 4, "imm = 4 : i32"),
    overflowing("sadd", "i16", np.add),
    overflowing("usub", "u32", np.subtract),
    overflowing("smul", "i8", np.multiply),
    intr("fabs", same("4xf32", 1), abs),
    intr("floor", same("2xf64", 1), np.floor),
    intr("ceil", same("f32", 1), np.ceil),
    intr("trunc", same("8xf32", 1), np.trunc),
    intr("roundeven", same("8xf32", 1), np.rint),
    intr("copysign", same("4xf64"), np.copysign),
    intr("minnum", same("4xf32"), np.fmin),
    intr("maximum", same("4xf64"), np.maximum),
    intr("fma", same("4xf32", 3), lambda a, b, c: a * b + c),
    intr("ldexp", "f64, u32<9 -> f64", each(math.ldexp)),
    intr("fptosi.sat", "8xf32 -> 8xi8", lambda a: signed(np.trunc(a), 8)),
    intr("vector.reduce.add", "8xi32 -> i32", sum),
    intr("vector.reduce.umax", "16xu8 -> u8", max),
    intr(
        "vector.reduce.xor", "4xu64 -> u64", lambda a: functools.reduce(int.__xor__, a)
    ),
    intr("vector.reduce.fadd", "f32, 8xf32 -> f32", lambda start, a: start + sum(a)),
    intr("vector.reverse", same("8xi16", 1), np.flip),
    intr(
        "vector.interleave2",
        "4xi32, 4xi32 -> 8xi32",
        lambda a, b: np.stack([a, b], 1).ravel(),
    ),
    intr("vector.deinterleave2", "8xf32 -> 4xf32, 4xf32", lambda a: (a[::2], a[1::2])),
]

"""NEON, SVE and scalar AArch64, as the Arm Architecture Reference Manual defines them."""

import numpy as np

from tests.dialects.intrinsics.execution import (
    VSCALE,
    Case,
    carryless,
    crc,
    deposited,
    each,
    extracted,
    groups,
    reversed_bits,
    signed,
    unsigned,
)


def pairs(function):
    def reference(a, b):
        both = np.concatenate([a, b])
        return function(both[0::2], both[1::2])

    return reference


def shifted(x, by):
    return each(lambda x, n: x << n if n >= 0 else x >> -n)(x, by)


def away(x):
    return np.trunc(x + np.copysign(0.5, x))


def neon(name, signature, reference, imm=None):
    attributes = "" if imm is None else f"imm = {imm} : i32"
    return Case(f"arm_neon.{name}", signature, reference, attributes)


S8, S16, S32 = (f"{t}, {t} -> {t}" for t in ("16xi8", "8xi16", "4xi32"))
U8, U16, U32 = (signature.replace("i", "u") for signature in (S8, S16, S32))
F32, F64 = "4xf32, 4xf32 -> 4xf32", "2xf64, 2xf64 -> 2xf64"

NEON = [
    neon("sabd", S8, lambda a, b: abs(a - b)),
    neon("uabd", U16, lambda a, b: abs(a - b)),
    neon("fabd", F32, lambda a, b: abs(a - b)),
    neon("shadd", S16, lambda a, b: a + b >> 1),
    neon("uhadd", U32, lambda a, b: a + b >> 1),
    neon("srhadd", S32, lambda a, b: a + b + 1 >> 1),
    neon("urhadd", U8, lambda a, b: a + b + 1 >> 1),
    neon("shsub", S8, lambda a, b: a - b >> 1),
    neon("uhsub", U16, lambda a, b: a - b >> 1),
    neon("sqadd", S8, lambda a, b: signed(a + b, 8)),
    neon("sqadd", "i64, i64 -> i64", lambda a, b: signed(a + b, 64)),
    neon("uqadd", U16, lambda a, b: unsigned(a + b, 16)),
    neon("sqsub", S32, lambda a, b: signed(a - b, 32)),
    neon("uqsub", U8, lambda a, b: unsigned(a - b, 8)),
    neon("suqadd", "8xi16, 8xu16 -> 8xi16", lambda a, b: signed(a + b, 16)),
    neon("usqadd", "8xu16, 8xi16 -> 8xu16", lambda a, b: unsigned(a + b, 16)),
    neon("smax", S16, np.maximum),
    neon("smin", S32, np.minimum),
    neon("umax", U8, np.maximum),
    neon("umin", U32, np.minimum),
    neon("fmax", F32, np.maximum),
    neon("fmin", F64, np.minimum),
    neon("fmaxnm", F64, np.fmax),
    neon("fminnm", F32, np.fmin),
    neon("fmulx", F32, np.multiply),
    neon("frecps", F32, lambda a, b: 2 - a * b),
    neon("frsqrts", F64, lambda a, b: (3 - a * b) / 2),
    neon("addp", S16, pairs(np.add)),
    neon("faddp", F32, pairs(np.add)),
    neon("smaxp", S8, pairs(np.maximum)),
    neon("uminp", U16, pairs(np.minimum)),
    neon("sqdmulh", S16, lambda a, b: signed(2 * a * b >> 16, 16)),
    neon("sqrdmulh", S32, lambda a, b: signed(2 * a * b + 2**31 >> 32, 32)),
    neon("sqdmull", "4xi16, 4xi16 -> 4xi32", lambda a, b: signed(2 * a * b, 32)),
    neon("pmul", U8, each(carryless)),
    neon("pmull", "8xu8, 8xu8 -> 8xu16", each(carryless)),
    neon("raddhn", "4xu32, 4xu32 -> 4xu16", lambda a, b: a + b + 2**15 >> 16),
    neon("rsubhn", "8xu16, 8xu16 -> 8xu8", lambda a, b: a - b + 2**7 >> 8),
    neon("sshl", "16xi8, 16xi8 -> 16xi8", shifted),
    neon("ushl", "8xu16, 8xu16<16 -> 8xu16", shifted),
    neon("sqshl", "4xi32, 4xu32<9 -> 4xi32", lambda a, n: signed(a << n, 32)),
    neon("sqabs", "16xi8 -> 16xi8", lambda a: signed(abs(a), 8)),
    neon("sqneg", "8xi16 -> 8xi16", lambda a: signed(-a, 16)),
    neon("cls", "4xi32 -> 4xi32", each(lambda a: 31 - max(a, ~a).bit_length())),
    neon("sqxtn", "8xi16 -> 8xi8", lambda a: signed(a, 8)),
    neon("uqxtn", "4xu32 -> 4xu16", lambda a: unsigned(a, 16)),
    neon("sqxtun", "2xi64 -> 2xu32", lambda a: unsigned(a, 32)),
    neon("sqshrn", "4xi32 -> 4xi16", lambda a: signed(a >> 16, 16), 16),
    neon("uqshrn", "8xu16 -> 8xu8", lambda a: unsigned(a >> 7, 8), 7),
    neon("rshrn", "4xu32 -> 4xu16", lambda a: a + 1 >> 1, 1),
    neon("sqrshrun", "8xi16 -> 8xu8", lambda a: unsigned(a + 32 >> 6, 8), 6),
    neon("vsli", U16, lambda a, b: b << 5 | a & 31, 5),
    neon("vsri", U8, lambda a, b: b >> 3 | a & 0xE0, 3),
    neon("saddlp", "16xi8 -> 8xi16", lambda a: groups(a, 2)),
    neon("uaddlp", "4xu32 -> 2xu64", lambda a: groups(a, 2)),
    neon("saddlv", "8xi16 -> i32", sum),
    neon("uaddlv", "4xu32 -> u64", sum),
    neon("smaxv", "4xi32 -> i32", max),
    neon("uminv", "4xu32 -> u32", min),
    neon("faddv", "4xf32 -> f32", sum),
    neon("fmaxv", "4xf32 -> f32", max),
    neon("sdot", "4xi32, 16xi8, 16xi8 -> 4xi32", lambda s, a, b: s + groups(a * b, 4)),
    neon("udot", "2xu32, 8xu8, 8xu8 -> 2xu32", lambda s, a, b: s + groups(a * b, 4)),
    neon("fcvtas", "4xf32 -> 4xi32", away),
    neon("fcvtms", "2xf64 -> 2xi64", np.floor),
    neon("fcvtns", "4xf32 -> 4xi32", np.rint),
    neon("fcvtpu", "4xf32 -> 4xu32", lambda a: np.maximum(np.ceil(a), 0)),
    neon("vcvtfp2fxs", "4xf32 -> 4xi32", lambda a: a * 8, 3),
    neon(
        "tbl1",
        "16xu8, 8xu8<24 -> 8xu8",
        lambda table, at: [table[n] if n < 16 else 0 for n in at],
    ),
    Case(
        "aarch64.crc32w",
        "u32, u32 -> u32",
        each(lambda a, b: crc(a, b, 32, 0xEDB88320)),
    ),
    Case(
        "aarch64.crc32cx",
        "u32, u64 -> u32",
        each(lambda a, b: crc(a, b, 64, 0x82F63B78)),
    ),
]


def packed(elem):
    """A full vector of the element, and its predicate."""
    lanes = 128 // int(elem[1:])
    return f"[{lanes}]x{elem}", f"[{lanes}]xu1"


def sve(name, signature, reference, attributes=""):
    return Case(f"arm_sve.{name}", signature, reference, attributes)


def binary(name, elem, reference):
    vector, _ = packed(elem)
    return sve(name, f"{vector}, {vector} -> {vector}", reference)


def merging(name, elem, function):
    """Lanes that are off keep the first vector's value."""
    vector, mask = packed(elem)
    signature = f"{mask}, {vector}, {vector} -> {vector}"
    return sve(name, signature, lambda on, a, b: np.where(on, function(a, b), a))


def unary(name, elem, function):
    vector, mask = packed(elem)
    signature = f"{vector}, {mask}, {vector} -> {vector}"
    return sve(name, signature, lambda old, on, a: np.where(on, function(a), old))


def compare(name, elem, function):
    vector, mask = packed(elem)
    signature = f"{mask}, {vector}, {vector} -> {mask}"
    return sve(name, signature, lambda on, a, b: on & function(a, b))


def reduction(name, elem, result, function):
    vector, mask = packed(elem)
    signature = f"{mask}, {vector} -> {result}"
    return sve(name, signature, lambda on, a: function(a[on == 1]))


def interleaved(a, b):
    return np.stack([a, b], axis=1).ravel()


SVE = [
    merging("add", "i8", np.add),
    merging("sub", "i16", np.subtract),
    merging("subr", "i32", lambda a, b: b - a),
    merging("mul", "i64", np.multiply),
    merging("smulh", "i16", lambda a, b: a * b >> 16),
    merging("umulh", "u64", lambda a, b: a * b >> 64),
    merging("smax", "i8", np.maximum),
    merging("umin", "u32", np.minimum),
    merging("sabd", "i16", lambda a, b: abs(a - b)),
    merging("uabd", "u8", lambda a, b: abs(a - b)),
    merging("udiv", "u32", each(lambda a, b: a // b if b else 0)),
    merging("and", "u16", np.bitwise_and),
    merging("orr", "u32", np.bitwise_or),
    merging("eor", "u64", np.bitwise_xor),
    merging("bic", "u8", lambda a, b: a & ~b),
    merging("fadd", "f32", np.add),
    merging("fsubr", "f64", lambda a, b: b - a),
    merging("fmul", "f32", np.multiply),
    merging("fabd", "f64", lambda a, b: abs(a - b)),
    merging("fmaxnm", "f32", np.fmax),
    merging("shadd", "i8", lambda a, b: a + b >> 1),
    merging("urhadd", "u16", lambda a, b: a + b + 1 >> 1),
    unary("abs", "i16", abs),
    unary("neg", "i32", np.negative),
    unary("cnt", "u16", each(int.bit_count)),
    unary("clz", "u32", each(lambda a: 32 - a.bit_length())),
    unary("rbit", "u8", each(lambda a: reversed_bits(a, 8))),
    unary("uxtb", "u32", lambda a: a & 255),
    unary("frinta", "f32", away),
    unary("frintm", "f64", np.floor),
    compare("cmpgt", "i8", np.greater),
    compare("cmphs", "u16", np.greater_equal),
    compare("facgt", "f32", lambda a, b: abs(a) > abs(b)),
    reduction("saddv", "i8", "i64", sum),
    reduction("umaxv", "u16", "u16", lambda a: max(a, default=0)),
    reduction("eorv", "u8", "u8", np.bitwise_xor.reduce),
    reduction("faddv", "f32", "f32", sum),
    binary("sqadd.x", "i8", lambda a, b: signed(a + b, 8)),
    binary("uqsub.x", "u16", lambda a, b: unsigned(a - b, 16)),
    binary("sqdmulh", "i32", lambda a, b: signed(2 * a * b >> 32, 32)),
    binary("bext.x", "u32", each(extracted)),
    binary("bdep.x", "u16", each(deposited)),
    binary("zip1", "i16", lambda a, b: interleaved(a, b)[: len(a)]),
    binary("uzp2", "f32", lambda a, b: np.concatenate([a, b])[1::2]),
    binary("trn1", "i64", lambda a, b: interleaved(a[::2], b[::2])),
    sve("uunpklo", "[8]xu16 -> [4]xu32", lambda a: a[: len(a) // 2]),
    sve("sunpkhi", "[16]xi8 -> [8]xi16", lambda a: a[len(a) // 2 :]),
    sve("smullb", "[8]xi16, [8]xi16 -> [4]xi32", lambda a, b: (a * b)[::2]),
    sve("index", "i32, i32 -> [4]xi32", lambda a, b: a + b * np.arange(4 * VSCALE)),
    sve("whilelo", "u64=3, u64=8 -> [4]xu1", lambda a, b: a + np.arange(8) < b),
    sve("cntb", "-> i64", lambda: 16 * VSCALE, "imm = 31 : i32"),
    sve(
        "ext",
        "[8]xi16, [8]xi16 -> [8]xi16",
        lambda a, b: np.concatenate([a[3:], b[:3]]),
        "imm = 3 : i32",
    ),
    Case(
        "arm_sve.sdot",
        "[4]xi32, [16]xi8, [16]xi8 -> [4]xi32",
        lambda s, a, b: s + groups(a * b, 4),
        spelling="{operands} : {last} to {results}",
    ),
]

"""x86 up to AVX2 and BMI2, as Intel's Software Developer's Manual defines it."""

import numpy as np

from tests.dialects.intrinsics.execution import (
    Case,
    carryless,
    crc,
    deposited,
    each,
    extracted,
    groups,
    signed,
    unsigned,
)


def x86(name, signature, reference, imm=""):
    return Case(f"x86.{name}", signature, reference, imm and f"imm = {imm}")


def same(type):
    return f"{type}, {type} -> {type}"


def by_halves(function):
    """AVX2 treats each 128 bits on their own."""
    return lambda *vectors: np.concatenate(
        [function(*(np.split(v, 2)[half] for v in vectors)) for half in (0, 1)]
    )


def horizontal(function):
    def reference(a, b):
        both = np.concatenate([a, b])
        return function(both[0::2], both[1::2])

    return reference


def pack(saturate, bits):
    return lambda a, b: saturate(np.concatenate([a, b]), bits)


def shuffle(table, at):
    return [0 if n & 128 else table[n & 15] for n in at]


def signs(a):
    return sum(int(lane < 0) << n for n, lane in enumerate(a))


def alternate(a, b):
    return a + b * np.resize([-1, 1], len(a))


def average(a, b):
    return a + b + 1 >> 1


def multiply_add(a, b):
    return groups(a * b, 2)


X86 = [
    x86("sse.max.ps", same("4xf32"), np.maximum),
    x86("sse.min.ps", same("4xf32"), np.minimum),
    x86("sse.movmsk.ps", "4xf32 -> i32", signs),
    x86("sse.cvttss2si", "4xf32 -> i32", lambda a: np.trunc(a[0])),
    x86("sse.cmp.ps", same("4xf32"), lambda a, b: np.isnan(a + b), "3 : i8"),
    x86("sse2.max.pd", same("2xf64"), np.maximum),
    x86("sse2.cvtps2dq", "4xf32 -> 4xi32", np.rint),
    x86("sse2.cvtsd2si64", "2xf64 -> i64", lambda a: np.rint(a[0])),
    x86("sse2.pmadd.wd", "8xi16, 8xi16 -> 4xi32", multiply_add),
    x86("sse2.pmulh.w", same("8xi16"), lambda a, b: a * b >> 16),
    x86("sse2.pmulhu.w", same("8xu16"), lambda a, b: a * b >> 16),
    x86("sse2.pavg.b", same("16xu8"), average),
    x86("sse2.pavg.w", same("8xu16"), average),
    x86("sse2.psad.bw", "16xu8, 16xu8 -> 2xi64", lambda a, b: groups(abs(a - b), 8)),
    x86("sse2.packsswb.128", "8xi16, 8xi16 -> 16xi8", pack(signed, 8)),
    x86("sse2.packssdw.128", "4xi32, 4xi32 -> 8xi16", pack(signed, 16)),
    x86("sse2.packuswb.128", "8xi16, 8xi16 -> 16xu8", pack(unsigned, 8)),
    x86("sse2.pmovmskb.128", "16xi8 -> i32", signs),
    x86("sse2.pslli.w", "8xu16, u32=3 -> 8xu16", np.left_shift),
    x86("sse2.psrai.d", "4xi32, u32=40 -> 4xi32", np.right_shift),
    x86("sse2.psrli.q", "2xu64, u32=9 -> 2xu64", np.right_shift),
    x86("sse3.addsub.ps", same("4xf32"), alternate),
    x86("sse3.hadd.ps", same("4xf32"), horizontal(np.add)),
    x86("sse3.hsub.pd", same("2xf64"), horizontal(np.subtract)),
    x86("ssse3.phadd.w.128", same("8xi16"), horizontal(np.add)),
    x86("ssse3.phsub.d.128", same("4xi32"), horizontal(np.subtract)),
    x86(
        "ssse3.phadd.sw.128", same("8xi16"), horizontal(lambda a, b: signed(a + b, 16))
    ),
    x86("ssse3.pshuf.b.128", same("16xu8"), shuffle),
    x86("ssse3.psign.w.128", same("8xi16"), lambda a, b: a * np.sign(b)),
    x86("ssse3.pmul.hr.sw.128", same("8xi16"), lambda a, b: (a * b >> 14) + 1 >> 1),
    x86(
        "ssse3.pmadd.ub.sw.128",
        "16xu8, 16xi8 -> 8xi16",
        lambda a, b: signed(multiply_add(a, b), 16),
    ),
    x86("sse41.round.ps", "4xf32 -> 4xf32", np.ceil, "10 : i32"),
    x86("sse41.round.pd", "2xf64 -> 2xf64", np.rint, "8 : i32"),
    x86("sse41.packusdw", "4xi32, 4xi32 -> 8xu16", pack(unsigned, 16)),
    x86("sse41.dpps", same("4xf32"), lambda a, b: a @ b, "255 : i8"),
    x86("sse41.phminposuw", "8xu16 -> 8xu16", lambda a: [min(a), a.argmin(), *[0] * 6]),
    x86(
        "sse41.pblendvb",
        "16xi8, 16xi8, 16xi8 -> 16xi8",
        lambda a, b, mask: np.where(mask < 0, b, a),
    ),
    x86("sse41.ptestz", "2xu64, 2xu64 -> i32", lambda a, b: not any(a & b)),
    x86(
        "sse42.crc32.32.8",
        "u32, u8 -> u32",
        each(lambda a, b: crc(a, b, 8, 0x82F63B78)),
    ),
    x86("sse42.crc32.32.32", same("u32"), each(lambda a, b: crc(a, b, 32, 0x82F63B78))),
    x86(
        "pclmulqdq",
        same("2xu64"),
        lambda a, b: divmod(carryless(a[1], b[0]), 2**64)[::-1],
        "1 : i8",
    ),
    x86("avx.max.ps.256", same("8xf32"), np.maximum),
    x86("avx.addsub.pd.256", same("4xf64"), alternate),
    x86("avx.hadd.ps.256", same("8xf32"), by_halves(horizontal(np.add))),
    x86("avx.round.ps.256", "8xf32 -> 8xf32", np.trunc, "11 : i32"),
    x86("avx.cvtt.ps2dq.256", "8xf32 -> 8xi32", np.trunc),
    x86("avx.vpermilvar.ps", "4xf32, 4xu32 -> 4xf32", lambda a, at: a[list(at & 3)]),
    x86("avx2.pmadd.wd", "16xi16, 16xi16 -> 8xi32", multiply_add),
    x86("avx2.pavg.b", same("32xu8"), average),
    x86("avx2.packssdw", "8xi32, 8xi32 -> 16xi16", by_halves(pack(signed, 16))),
    x86("avx2.pshuf.b", same("32xu8"), by_halves(shuffle)),
    x86("avx2.permd", "8xi32, 8xu32 -> 8xi32", lambda a, at: a[list(at & 7)]),
    x86("avx2.psllv.d", "4xu32, 4xu32<40 -> 4xu32", np.left_shift),
    x86("avx2.psrav.d.256", "8xi32, 8xu32<40 -> 8xi32", np.right_shift),
    x86("avx2.psrlv.q", "2xu64, 2xu64<70 -> 2xu64", np.right_shift),
    x86("bmi.pext.64", same("u64"), each(extracted)),
    x86("bmi.pdep.32", same("u32"), each(deposited)),
    x86("bmi.bzhi.32", "u32, u32=11 -> u32", lambda a, n: a % 2**n),
    x86(
        "addcarry.64",
        "u8=1, u64, u64 -> u8, u64",
        lambda c, a, b: (a + b + c >> 64, a + b + c),
    ),
    x86(
        "subborrow.32",
        "u8=1, u32, u32 -> u8, u32",
        lambda c, a, b: (a < b + c, a - b - c),
    ),
]

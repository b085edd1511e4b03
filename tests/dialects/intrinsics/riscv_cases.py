"""RISC-V's V and bit-manipulation extensions, as their specifications define them."""

import numpy as np

from tests.dialects.intrinsics.execution import (
    VSCALE,
    Case,
    carryless,
    each,
    signed,
    unsigned,
)

# Two lanes are left to the tail, where a result keeps its first operand's value.
LANES = 4 * VSCALE
LENGTH = LANES - 2
NEAREST_UP = NEAREST_EVEN = "imm = 0 : i64"


def vector(name, result, operands, function, attributes=""):
    """An element with a `!` is a scalar operand."""
    types = [t[1:] if t[0] == "!" else f"[4]x{t}" for t in operands.split()]
    signature = f"[4]x{result}, {', '.join(types)}, u64={LENGTH} -> [4]x{result}"

    def reference(old, *rest):
        return np.where(np.arange(LANES) < LENGTH, function(*rest[:-1]), old)

    return Case(f"riscv.{name}", signature, reference, attributes)


def compare(name, elem, function):
    signature = f"[4]x{elem}, [4]x{elem}, u64={LANES} -> [4]xu1"
    return Case(f"riscv.{name}", signature, lambda a, b, _: function(a, b))


def reduction(name, elem, function):
    one = f"[{64 // int(elem[1:])}]x{elem}"
    return Case(
        f"riscv.{name}",
        f"{one}, [4]x{elem}, {one}, u64={LENGTH} -> {one}",
        lambda old, a, start, _: [function([start[0], *a[:LENGTH]]), *old[1:]],
    )


def scalar(name, signature, function):
    return Case(f"riscv.{name}", signature, each(function))


def whole_bytes(x):
    return int.from_bytes(bytes(255 * bool(byte) for byte in x.to_bytes(8)))


RISCV = [
    vector("vadd", "i8", "i8 i8", np.add),
    vector("vadd", "i32", "i32 !i32", np.add),
    vector("vsub", "i16", "i16 i16", np.subtract),
    vector("vrsub", "i64", "i64 !i64", lambda a, b: b - a),
    vector("vand", "u16", "u16 u16", np.bitwise_and),
    vector("vor", "u8", "u8 !u8", np.bitwise_or),
    vector("vxor", "u32", "u32 u32", np.bitwise_xor),
    vector("vsll", "u16", "u16 u16", lambda a, n: a << (n & 15)),
    vector("vsrl", "u32", "u32 !u64", lambda a, n: a >> (n & 31)),
    vector("vsra", "i8", "i8 u8", lambda a, n: a >> (n & 7)),
    vector("vmin", "i32", "i32 i32", np.minimum),
    vector("vmaxu", "u16", "u16 u16", np.maximum),
    vector("vmul", "i16", "i16 i16", np.multiply),
    vector("vmulh", "i64", "i64 i64", lambda a, b: a * b >> 64),
    vector("vmulhu", "u8", "u8 u8", lambda a, b: a * b >> 8),
    vector("vmulhsu", "i32", "i32 u32", lambda a, b: a * b >> 32),
    vector("vdivu", "u16", "u16 u16", each(lambda a, b: a // b if b else -1)),
    vector("vremu", "u32", "u32 u32", each(lambda a, b: a % b if b else a)),
    vector("vsadd", "i8", "i8 i8", lambda a, b: signed(a + b, 8)),
    vector("vsaddu", "u16", "u16 u16", lambda a, b: unsigned(a + b, 16)),
    vector("vssub", "i32", "i32 i32", lambda a, b: signed(a - b, 32)),
    vector("vssubu", "u8", "u8 u8", lambda a, b: unsigned(a - b, 8)),
    vector("vaadd", "i16", "i16 i16", lambda a, b: a + b + 1 >> 1, NEAREST_UP),
    vector("vasubu", "u8", "u8 u8", lambda a, b: a - b + 1 >> 1, NEAREST_UP),
    vector(
        "vsmul",
        "i16",
        "i16 i16",
        lambda a, b: signed(a * b + 2**14 >> 15, 16),
        NEAREST_UP,
    ),
    vector("vwadd", "i16", "i8 i8", np.add),
    vector("vwsubu", "u32", "u16 u16", np.subtract),
    vector("vwmul", "i64", "i32 i32", np.multiply),
    vector("vwmulsu", "i32", "i16 u16", np.multiply),
    vector("vnsrl", "u8", "u16 u8", lambda a, n: a >> (n & 15)),
    vector("vsext", "i32", "i8", np.positive),
    vector("vzext", "u64", "u16", np.positive),
    vector("vmerge", "i16", "i16 i16 u1", lambda a, b, on: np.where(on, b, a)),
    vector("vadc", "u8", "u8 u8 u1", lambda a, b, carry: a + b + carry),
    vector("vrgather.vv", "i32", "i32 u32<8", lambda a, at: a[list(at)]),
    vector("vslide1up", "i32", "i32 !i32", lambda a, x: [*x, *a[:-1]]),
    vector("vfadd", "f32", "f32 f32", np.add, NEAREST_EVEN),
    vector("vfrsub", "f64", "f64 !f64", lambda a, b: b - a, NEAREST_EVEN),
    vector("vfmul", "f32", "f32 !f32", np.multiply, NEAREST_EVEN),
    vector("vfmax", "f64", "f64 f64", np.fmax),
    vector("vfsgnj", "f32", "f32 f32", np.copysign),
    vector("vfwmul", "f64", "f32 f32", np.multiply, NEAREST_EVEN),
    vector("vfcvt.x.f.v", "i32", "f32", np.floor, "imm = 2 : i64"),
    compare("vmslt", "i8", np.less),
    compare("vmsleu", "u32", np.less_equal),
    compare("vmflt", "f32", np.less),
    reduction("vredsum", "i32", sum),
    reduction("vredmaxu", "u16", max),
    Case("riscv.vcpop", f"[4]xu1, u64={LENGTH} -> i64", lambda on, _: sum(on[:LENGTH])),
    Case(
        "riscv.vsetvlimax",
        "-> i64",
        lambda: 64 * VSCALE * 2 // 16,
        "imm = 1 : i64, imm2 = 1 : i64",
    ),
    scalar("orc.b", "u64 -> u64", whole_bytes),
    scalar("clmul", "u64, u64 -> u64", carryless),
    scalar("clmulh", "u64, u64 -> u64", lambda a, b: carryless(a, b) >> 64),
    scalar("clmulr", "u64, u64 -> u64", lambda a, b: carryless(a, b) >> 63),
]

import json
import math

import numpy as np
import pytest

from odsgen.compiler.backend.machine import Machine
from odsgen.compiler.execution import UndefinedSymbol
from odsgen.compiler.execution.exchange import as_json
from odsgen.generator.runtime.support.diagnostics import Error
from tests.compiler.execution.kernels import (
    HOST,
    I686,
    MACHINES,
    NEON,
    RISCV,
    SVE,
    descriptor,
    entry,
    run,
    signature,
)

everywhere = pytest.mark.parametrize("machine", MACHINES.values(), ids=MACHINES)

LLVM_TYPES = {
    "f16": "half",
    "bf16": "bfloat",
    "f32": "float",
    "f64": "double",
    "f80": "x86_fp80",
    "f128": "fp128",
}


def word(machine):
    return "i32" if machine == I686 else "i64"


def evaluate(machine, cases, level=2, vscale=None, declarations=""):
    """Run each (instruction on %a and %b, type, a, b, result type) in one kernel."""
    count = len(cases)
    body, types, arguments = [], [], []
    for n, (instruction, type, a, b, result) in enumerate(cases):
        llvm_type = LLVM_TYPES.get(type, type)
        body += [
            f"%a{n} = load {llvm_type}, ptr %s{2 * n}",
            f"%b{n} = load {llvm_type}, ptr %s{2 * n + 1}",
            f"%r{n} = " + instruction.replace("%a", f"%a{n}").replace("%b", f"%b{n}"),
            f"store {LLVM_TYPES.get(result, result)} %r{n}, ptr %s{2 * count + n}",
        ]
        types += [type, type]
        arguments += [a, b]
    results = ", ".join(case[-1] for case in cases)
    function = signature(f"({', '.join(types)}) -> ({results})")
    ir = declarations + entry(3 * count, "\n".join(body))
    return json.loads(as_json(run(ir, machine, level, function, arguments, vscale)))[
        "results"
    ]


BIG = 2**100 + 12345
F16 = np.float16
ARITHMETIC = {
    ("sdiv i64 %a, %b", "i64", -(2**62) - 1, 7, "i64"): -((2**62 + 1) // 7),
    ("urem i64 %a, %b", "i64", 2**64 - 1, 10**10, "i64"): (2**64 - 1) % 10**10,
    ("udiv i128 %a, %b", "i128", BIG, 2**70 + 1, "i128"): BIG // (2**70 + 1),
    ("srem i128 %a, %b", "i128", -BIG, 1000, "i128"): -(BIG % 1000),
    ("mul i128 %a, %b", "i128", BIG, -3, "i128"): -3 * BIG,
    ("ashr i128 %a, %b", "i128", -BIG, 70, "i128"): -BIG >> 70,
    ("sitofp i128 %a to double", "i128", -BIG, 0, "f64"): float(-BIG),
    ("fptosi float %a to i128", "f32", -(2.0**90), 0, "i128"): -(2**90),
    ("fdiv half %a, %b", "f16", 1, 3, "f16"): float(F16(1) / F16(3)),
    ("fptrunc double %a to half", "f64", 0.1, 0, "f16"): float(F16(0.1)),
    ("fpext half %a to fp128", "f16", -1.5, 0, "f128"): -1.5,
    ("fmul bfloat %a, %b", "bf16", 3, 87, "bf16"): 260,
    ("fptrunc double %a to bfloat", "f64", 257.0001, 0, "bf16"): 258,
    ("fdiv fp128 %a, %b", "f128", 1, 3, "f128"): 1 / 3,
    ("fsub fp128 %a, %b", "f128", BIG + 1, BIG, "f128"): 1,
    ("fcmp olt fp128 %a, %b", "f128", -1, 2, "i1"): True,
    ("fcmp oge fp128 %a, %b", "f128", -1, 2, "i1"): False,
    ("fptosi fp128 %a to i32", "f128", -7.9, 0, "i32"): -7,
    ("uitofp i64 %a to fp128", "i64", 2**63, 0, "f128"): 2.0**63,
    ("fptrunc fp128 %a to float", "f128", 0.1, 0, "f32"): float(np.float32(0.1)),
    ("frem double %a, %b", "f64", -7.5, 2, "f64"): -1.5,
    ("frem fp128 %a, %b", "f128", 7.5, 2, "f128"): 1.5,
    ("call float @llvm.sin(float %a)", "f32", 1, 0, "f32"): float(np.float32(math.sin(1))),
    ("call double @llvm.pow(double %a, double %b)", "f64", 2, 0.3, "f64"): 2**0.3,
    ("call fp128 @llvm.exp(fp128 %a)", "f128", 1, 0, "f128"): math.e,
    ("call double @llvm.powi(double 2.0, i32 %a)", "i32", -3, 0, "f64"): 0.125,
    ("call float @llvm.ldexp(float 3.0, i32 %a)", "i32", -1, 0, "f32"): 1.5,
    ("call i32 @llvm.lround(double %a)", "f64", -2.5, 0, "i32"): -3,
    ("call float @llvm.roundeven(float %a)", "f32", 2.5, 0, "f32"): 2,
    ("call i32 @abs(i32 %a) nobuiltin", "i32", -4, 0, "i32"): 4,
}  # fmt: skip


@everywhere
@pytest.mark.parametrize("level", [0, 2])
def test_arithmetic_that_needs_a_library(machine, level):
    results = evaluate(machine, ARITHMETIC, level, None, "declare i32 @abs(i32)\n")
    assert dict(zip(ARITHMETIC, results, strict=True)) == ARITHMETIC


def test_short_floats_without_sse():
    cases = [
        ("fmul bfloat %a, %b", "bf16", 3, 87, "bf16"),
        ("fadd half %a, %b", "f16", 2048, 3, "f16"),
    ]
    assert evaluate(I686._replace(cpu="i686"), cases) == [260, 2052]


def test_extended_precision_on_i686():
    cases = [
        ("fsub x86_fp80 %a, %b", "f80", 2**63 + 1, 2**63, "f80"),
        ("call x86_fp80 @llvm.exp(x86_fp80 %a)", "f80", 1, 0, "f80"),
    ]
    assert evaluate(I686, cases) == [1, math.e]


@everywhere
def test_a_function_with_outputs(machine):
    body = """
      %x = load double, ptr %s0
      %both = call {double, double} @llvm.sincos(double %x)
      store {double, double} %both, ptr %s1"""
    report = run(
        entry(2, body), machine, 2, signature("(f64) -> vector<2xf64>"), [2], None
    )
    assert report["results"] == [[math.sin(2), math.cos(2)]]


@everywhere
def test_buffers_and_the_heap(machine, capfd):
    index = word(machine)
    type = descriptor(1, index)
    declarations = f"""
      declare ptr @malloc({index})
      declare ptr @calloc({index}, {index})
      declare ptr @aligned_alloc({index}, {index})
      declare void @free(ptr)
      declare i32 @puts(ptr)
      @text = private constant [3 x i8] c"hi\\00"
    """
    body = f"""
      %d = load {type}, ptr %s0
      %data = extractvalue {type} %d, 1
      %n = extractvalue {type} %d, 3, 0
      %bytes = mul {index} %n, 2
      %dirty = call ptr @malloc({index} %bytes)
      call void @llvm.memset(ptr %dirty, i8 -1, {index} %bytes, i1 false)
      call void @free(ptr %dirty)
      %zeros = call ptr @calloc({index} %n, {index} 2)
      %copy = call ptr @aligned_alloc({index} 256, {index} %bytes)
      call void @llvm.memcpy(ptr %copy, ptr %data, {index} %bytes, i1 false)
      %second = getelementptr i16, ptr %data, i32 1
      %fewer = sub {index} %bytes, 2
      call void @llvm.memmove(ptr %second, ptr %data, {index} %fewer, i1 false)
      %r0 = insertvalue {type} %d, ptr %copy, 1
      store {type} %r0, ptr %s1
      %r1 = insertvalue {type} %d, ptr %zeros, 1
      store {type} %r1, ptr %s2
      %address = ptrtoint ptr %copy to i8
      store i8 %address, ptr %s3
      call i32 @puts(ptr @text)"""
    function = signature(
        "(memref<?xi16>) -> (memref<?xi16>, memref<?xi16>, i8)", int(index[1:])
    )
    values = [n % 30000 - 9 for n in range(150_000)]
    report = run(
        declarations + entry(4, body), machine, 0, function, [np.int16(values)], None
    )
    assert report["results"] == [values, [0] * len(values), 0]
    assert report["buffers"] == [values[:1] + values[:-1]]
    assert capfd.readouterr() == ("", "hi\n")


@pytest.mark.parametrize(
    ("type", "value", "integers"),
    [
        ("memref<2x?xi8>", [[1, 2, 3], [4, 5, 6]], [0, 2, 3, 3, 1]),
        (
            "memref<2x2xi8, strided<[?, -3], offset: 5>>",
            [[1, 2], [3, 4]],
            [5, 2, 2, 4, -3],
        ),
        ("memref<?x3xi1>", [], [0, 0, 3, 3, 1]),
        ("memref<1x2xvector<2xbf16>>", [[[1, 2], [3, 4]]], [0, 1, 2, 2, 1]),
    ],
)
def test_layouts(type, value, integers):
    body = """
      %at = getelementptr ptr, ptr %s0, i32 2
      %integers = load [5 x i64], ptr %at
      store [5 x i64] %integers, ptr %s1"""
    function = signature(f"({type}) -> vector<5xi64>")
    report = run(entry(2, body), I686, 0, function, [value], None)
    assert report == {"results": [integers], "buffers": [value]}


VSCALE = entry(3, """
  %n = load i64, ptr %s0
  %vscale = call i64 @llvm.vscale()
  %rest = urem i64 %n, %vscale
  store i64 %rest, ptr %s1
  %sum = call i32 @llvm.vector.reduce.add(<vscale x 4 x i32> splat (i32 1))
  store i32 %sum, ptr %s2""")  # fmt: skip
VSCALE_SIGNATURE = signature("(i64) -> (i64, i32)")


@pytest.mark.parametrize(
    ("machine", "vscale", "expected"),
    [
        (SVE, None, 1),
        (SVE, 3, 3),
        (SVE, 16, 16),
        (RISCV, None, 2),
        (RISCV, 16, 16),
        (RISCV.with_features("+zvl256b"), None, 4),
    ],
)
def test_the_vector_length(machine, vscale, expected):
    report = run(VSCALE, machine, 2, VSCALE_SIGNATURE, [1003], vscale)
    assert report["results"] == [1003 % expected, 4 * expected]


@pytest.mark.parametrize(
    ("machine", "vscale", "message"),
    [
        (SVE, 17, "cannot run at vscale 17"),
        (SVE, 0, "cannot run at vscale 0"),
        (RISCV, 1, "choose one of 2, 4, 8, 16"),
        (RISCV.with_features("+zvl2048b"), None, "no vectors as long"),
        (NEON, 1, "needs a target with scalable vectors"),
        (
            Machine("x86_64-unknown-linux-gnu"),
            1,
            "needs a target with scalable vectors",
        ),
        (Machine("nvptx64-nvidia-cuda"), None, "cannot run code for nvptx64"),
        (Machine("wasm32-unknown-unknown"), None, "cannot run code for wasm32"),
        (Machine("x86_64-unknown-linux-gnux32"), None, "cannot run code for x86_64"),
        (Machine("x86_64-pc-windows-msvc"), None, "cannot run code for x86_64"),
        (Machine("arm64-apple-macosx"), None, "cannot run code for arm64"),
    ],
)
def test_what_cannot_run(machine, vscale, message):
    with pytest.raises(Error, match=f"k.mlir:1:1: error: .*{message}"):
        run(VSCALE, machine, 2, VSCALE_SIGNATURE, [1], vscale)


def test_features_that_the_host_lacks_go_to_qemu(monkeypatch):
    monkeypatch.setattr(
        "odsgen.compiler.execution.running.missing_on_host", lambda _: ("avx512f",)
    )
    machine = Machine("x86_64-unknown-linux-gnu", "x86-64-v3", "")
    assert evaluate(machine, [("frem float %a, %b", "f32", 7, 4, "f32")]) == [3]
    rotate = 'call i32 asm "vprold $$1, %zmm0, %zmm0", "=r,~{xmm0}"()'
    with pytest.raises(Error, match="this CPU lacks avx512f, and under qemu"):
        evaluate(machine.with_features("+avx512f"), [(rotate, "i32", 0, 0, "i32")])


@everywhere
@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (
            "store volatile i8 0, ptr inttoptr (i32 8 to ptr)",
            "memory that is not its own",
        ),
        ("call void @abort()", "it aborted"),
        ("call void @llvm.trap()", "a trap"),
    ],
    ids=["store", "abort", "trap"],
)
def test_a_crash_is_reported(machine, fault, cause, tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    declarations = "declare void @abort()\ndeclare i32 @putchar(i32)\n"
    ir = declarations + entry(0, f"call i32 @putchar(i32 33)\n{fault}")
    with pytest.raises(
        Error, match=f"^k.mlir:1:1: error: @f crashed: .*{cause}"
    ) as crash:
        run(ir, machine, 0, signature("() -> ()"), [], None)
    assert str(crash.value).endswith("note: it printed\n  !")
    assert capfd.readouterr() == ("", "") and not list(tmp_path.iterdir())


@pytest.mark.parametrize("machine", [HOST, NEON], ids=["host", "aarch64"])
def test_an_undefined_symbol_is_named(machine):
    ir = "declare void @nowhere()\n" + entry(0, "call void @nowhere()")
    with pytest.raises(
        UndefinedSymbol, match=r"k\.mlir:1:1: error: @nowhere is not defined"
    ):
        run(ir, machine, 0, signature("() -> ()"), [], None)


def test_a_missing_qemu_is_named(monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(Error, match="apt install qemu-user"):
        run(entry(0, ""), NEON, 0, signature("() -> ()"), [], None)


def test_a_string_is_not_taken_for_a_call_of_vscale():
    text = "%a = call i64 @llvm.vscale()"
    ir = f'@text = constant [{len(text)} x i8] c"{text}"\n' + VSCALE
    assert run(ir, SVE, 0, VSCALE_SIGNATURE, [5], 3)["results"] == [2, 12]


# @inner takes ZA for itself, so it must save the caller's, which then restores it.
LAZY_SAVE = """
define void @inner() noinline "frame-pointer"="all" "aarch64_new_za" "aarch64_pstate_sm_body" {
  call void @llvm.aarch64.sme.zero(i32 255)
  ret void
}
define void @either() noinline "aarch64_pstate_sm_compatible" {
  call void @inner()
  ret void
}
define i32 @outer(i32 %x) noinline "aarch64_new_za" "aarch64_pstate_sm_body" {
  %one = insertelement <vscale x 4 x i32> poison, i32 %x, i32 0
  %row = shufflevector <vscale x 4 x i32> %one, <vscale x 4 x i32> poison, <vscale x 4 x i32> zeroinitializer
  call void @llvm.aarch64.sme.write.horiz(i32 3, i32 -1, <vscale x 4 x i1> splat (i1 true), <vscale x 4 x i32> %row)
  call void @either()
  %kept = call <vscale x 4 x i32> @llvm.aarch64.sme.read.horiz(<vscale x 4 x i32> zeroinitializer, <vscale x 4 x i1> splat (i1 true), i32 3, i32 -1)
  %sum = call i32 @llvm.vector.reduce.add(<vscale x 4 x i32> %kept)
  ret i32 %sum
}
""" + entry(
    2, "%x = load i32, ptr %s0\n%y = call i32 @outer(i32 %x)\nstore i32 %y, ptr %s1"
)


@pytest.mark.parametrize(("machine", "vscale"), [(NEON, 1), (SVE, 4)])
def test_za_outlasts_a_call_at_the_streaming_length(machine, vscale):
    machine, function = machine.with_features("+sme"), signature("(i32) -> i32")
    report = run(LAZY_SAVE, machine, 2, function, [7], vscale)
    assert report["results"] == [7 * 4 * vscale]

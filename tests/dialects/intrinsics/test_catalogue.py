"""The shipped ops say what the architecture manuals say."""

import re

import pytest

from odsgen.compiler.ir.context import Context
from odsgen.dialects import x86
from tests.support.commands import odsgen, pipeline, tool


def function(op, signature, attributes=""):
    """`signature` is such as `8xi8, i32 -> 8xi16`, where `8xi8` stands for a vector."""
    spelled = re.sub(r"(\[?\d+\]?x\w+)", r"vector<\1>", signature)
    operands, results = (re.findall(r"[^,\s]+", s) for s in spelled.split("->"))
    names = [f"%a{n}" for n in range(len(operands))]
    made = ", ".join(f"%r{n}" for n in range(len(results)))
    params = ", ".join(map(": ".join, zip(names, operands, strict=True)))
    gives = ", ".join(results)
    return (
        f"func.func @f({params}) -> ({gives}) {{\n"
        f"  {made and made + ' ='} {op} {', '.join(names)} {{{attributes}}}"
        f" : ({', '.join(operands)}) -> ({gives})\n"
        f"  return {made and f'{made} : {gives}'}\n}}\n"
    )


def verifies(*op):
    return odsgen("opt", "-", input=function(*op)).status == 0


def compiled(op, target, features="", emit="asm"):
    options = ["--target", target, *[f"--features={features}"] * bool(features)]
    return odsgen("compile", "-", "--emit", emit, *options, input=function(*op))


def binary(type):
    return f"{type}, {type} -> {type}"


@pytest.mark.parametrize(
    ("op", "has", "lacks"),
    [
        ("arm_neon.fmax", "4xf32 2xf64 f32 8xf16", "8xf32 3xf32 8xbf16"),
        ("arm_neon.smax", "8xi8 4xi32", "2xi64 1xi64 4xi8 [4]xi32"),
        ("arm_neon.fmaxnm", "f64 1xf64", "f128"),
        ("arm_neon.sqdmulh", "4xi16 i32", "16xi8 2xi64 i16"),
        ("arm_neon.pmul", "16xi8", "8xi16"),
        ("arm_sve.sqadd.x", "[16]xi8 [2]xi64", "[2]xi32 [32]xi8 16xi8"),
        ("riscv.clmul", "i32 i64", "i8 i128"),
        ("wasm.avgr.unsigned", "16xi8 8xi16", "4xi32"),
    ],
)
def test_just_the_overloads_of_the_architecture(op, has, lacks):
    tried = [*has.split(), *lacks.split()]
    assert [type for type in tried if verifies(op, binary(type))] == has.split()


@pytest.mark.parametrize(
    ("op", "signature", "kind", "first", "last"),
    [
        ("arm_neon.sqshrn", "8xi16 -> 8xi8", "i32", 1, 8),
        ("arm_neon.sqrshrun", "2xi64 -> 2xi32", "i32", 1, 32),
        ("arm_neon.vsli", binary("8xi16"), "i32", 0, 15),
        ("arm_neon.sqshlu", "16xi8 -> 16xi8", "i32", 0, 7),
        ("arm_neon.sqdmulh.laneq", "2xi32, 4xi32 -> 2xi32", "i32", 0, 3),
        ("arm_neon.ld2lane", "4xf32, 4xf32, !llvm.ptr -> 4xf32, 4xf32", "i64", 0, 3),
        ("arm_sve.asrd", "[2]xi1, [2]xi64 -> [2]xi64", "i32", 1, 64),
        ("arm_sve.fmul.lane", binary("[8]xf16"), "i32", 0, 7),
        ("arm_sve.ext", binary("[4]xi32"), "i32", 0, 63),
        ("aarch64.dmb", "->", "i32", 0, 15),
        ("x86.sse41.round.pd", "2xf64 -> 2xf64", "i32", 0, 15),
        ("x86.sha1rnds4", binary("4xi32"), "i8", 0, 3),
        ("x86.avx.cmp.ps.256", binary("8xf32"), "i8", 0, 31),
        ("riscv.sm4ed", binary("i32"), "i32", 0, 3),
        ("riscv.aes64ks1i", "i64 -> i64", "i32", 0, 10),
    ],
)
def test_an_immediates_range(op, signature, kind, first, last):
    tried = (first - 1, first, last, last + 1)
    taken = [n for n in tried if verifies(op, signature, f"imm = {n} : {kind}")]
    assert taken == [first, last]


PMADDWD = ("x86.avx2.pmadd.wd", "16xi16, 16xi16 -> 8xi32")
DOT = ("x86.avx512.vpdpbusd.256", "8xi32, 32xi8, 32xi8 -> 8xi32")
BSL = ("arm_sve.bsl", "[4]xi32, [4]xi32, [4]xi32 -> [4]xi32")
VADD = ("riscv.vadd", "[2]xi64, [2]xi64, i64, i64 -> [2]xi64")


@pytest.mark.parametrize(
    ("op", "target", "suffice", "instruction"),
    [
        (("arm_neon.fmax", binary("4xf16")), "aarch64", "+fullfp16", "fmax"),
        (("aarch64.rndr", "-> i64, i1"), "aarch64", "+rand", "RNDR"),
        (BSL, "aarch64_sve", "+sve2 +sme", "bsl"),
        (("arm_sme.zero.za64.vg1x2", "i32 ->"), "aarch64", "+sme2p1", "smstart"),
        (PMADDWD, "x86_64", "+avx2", "vpmaddwd"),
        (DOT, "x86_64_v4", "+avxvnni +avx512vnni", "vpdpbusd"),
        (("x86.sse.cmp.ps", binary("4xf32"), "imm = 8 : i8"), "x86_64", "+avx", "vcmp"),
        (("riscv.clmul", binary("i64")), "riscv64_v", "+zbc +zbkc", "clmul"),
        (("nvvm.activemask", "-> i32"), "nvptx64", "", "activemask"),
        (
            ("wasm.relaxed.min", binary("4xf32")),
            "wasm32",
            "+relaxed-simd",
            "relaxed_min",
        ),
    ],
)
def test_each_alternative_suffices_and_one_is_needed(op, target, suffice, instruction):
    for features in suffice.split(" "):
        assert instruction in compiled(op, target, features).output
    if suffice:
        assert re.search(r":2:\d+: error: .* requires", compiled(op, target).messages)


def test_a_requirement_follows_the_overload_and_the_word_size():
    assert compiled(("arm_neon.fmax", binary("4xf32")), "aarch64").status == 0
    assert "zve64x" in compiled(VADD, "riscv64_v", "-zve64x").messages
    wide = ("x86.addcarry.64", "i8, i64, i64 -> i8, i64")
    assert compiled(wide, "x86_64").status == 0
    assert "requires x86.64bit_mode" in compiled(wide, "i686").messages


def test_a_function_streams_only_where_it_must():
    assert (
        "aarch64_pstate_sm" not in compiled(BSL, "aarch64", "+sve2,+sme", "llvm").output
    )
    assert "arm_streaming" in compiled(BSL, "aarch64", "+sme", "mlir").output


def test_an_unproven_op_says_so_and_fails_with_a_diagnostic():
    op = ("x86.avx10.vaddbf16128", binary("8xbf16"))
    assert "not known to compile" in odsgen("explain", op[0]).output
    outcome = compiled(op, "x86_64", "+avx10.2")
    assert outcome.status == 1
    assert re.search(r":2:\d+: error", outcome.messages)


@pytest.mark.parametrize(
    ("op", "traits"),
    [
        ("nvvm.read.ptx.sreg.tid.x", "LaneVarying"),
        ("nvvm.read.ptx.sreg.laneid", "LaneVarying"),
        ("nvvm.read.ptx.sreg.ctaid.x", ""),
        ("nvvm.shfl.sync.idx.i32", "Convergent"),
        ("amdgcn.workitem.id.y", "LaneVarying"),
        ("amdgcn.mbcnt.lo", "LaneVarying"),
        ("amdgcn.workgroup.id.x", ""),
        ("amdgcn.s.barrier", "Convergent"),
    ],
)
def test_what_concerns_lanes(op, traits):
    has = {
        type(trait).__name__ for trait in Context().get_op(op)._definition.spec.traits
    }
    assert has & {"Convergent", "LaneVarying"} == set(traits.split())


@pytest.mark.parametrize(
    ("op", "target", "features"),
    [
        (("arm_neon.sqshlu", "4xi32 -> 4xi32", "imm = 3 : i32"), "aarch64", ""),
        (("arm_neon.ld1x2", "!llvm.ptr -> 4xf32, 4xf32"), "aarch64", ""),
        (
            ("arm_sve.ptrue.c8", '-> !llvm.target<"aarch64.svcount">'),
            "aarch64",
            "+sme2",
        ),
        (("intr.abs", "i32 -> i32", "imm = true"), "x86_64", ""),
        (("amdgcn.workitem.id.x", "-> i32"), "amdgcn", ""),
        (VADD, "riscv64_v", ""),
    ],
)
def test_stock_mlir_translates_what_is_lowered(op, target, features):
    lowered = compiled(op, target, features, "mlir").output
    translated = tool("mlir-translate", "--mlir-to-llvmir", input=lowered)
    assert f".{op[0].partition('.')[2]}" in translated.output, translated.messages


def test_a_seeded_sample_is_proven_again_in_both_directions():
    table = pipeline("odsgen prove-intrinsics --sample 100 --seed 1 -j 1")
    _, ops, proven, _, *evidence = table.splitlines()[-1].strip("| ").split(" | ")
    needed, by_clang, by_manual = map(int, evidence)
    assert int(ops) == 100
    assert needed > 60
    assert needed + by_clang + by_manual == int(proven)


@pytest.mark.parametrize(
    ("op", "options", "having", "lacking"),
    [
        ("amdgcn.mfma.i32.32x32x8i8", "amdgcn --cpu", "gfx908 gfx90a", "gfx906 gfx942"),
        ("amdgcn.mfma.f32.16x16x8.xf32", "amdgcn --cpu", "gfx942", "gfx90a gfx950"),
        ("amdgcn.s.wait.bvhcnt", "amdgcn --cpu", "gfx1200", "gfx1100 gfx1250"),
        ("amdgcn.wmma.f32.16x16x16.f16", "amdgcn --cpu", "", "gfx90a"),
        ("nvvm.shfl.up.i32", "nvptx64 --cpu", "sm_30 sm_75", "sm_20 sm_80"),
        ("nvvm.f2bf16.rn", "nvptx64 --cpu", "sm_80", "sm_75"),
        ("x86.xsaves64", "x86_64 --features", "+xsaves", "+xsave +xsavec"),
        ("riscv.sm3p0", "riscv64_v --features", "-zve32x,+zksh", "+zksed"),
    ],
)
def test_a_target_lists_the_ops_that_its_manual_gives_it(op, options, having, lacking):
    target, option = options.split()
    listing = [
        value
        for value in f"{having} {lacking}".split()
        if odsgen("list", op, "--target", target, f"{option}={value}").output
    ]
    assert listing == having.split()


def test_a_list_for_a_target_tells_of_the_unproven_ops():
    command = ("list", "amdgcn.readlane", "--target", "amdgcn")
    assert "left out 1 op not known to compile; --unproven" in odsgen(*command).messages
    assert odsgen(*command, "--unproven").output == "amdgcn.readlane\n"


def test_an_op_that_a_later_gpu_lost_is_refused_at_its_line():
    messages = compiled(("nvvm.vote.all", "i1 -> i1"), "nvptx64").messages
    assert re.search(r":2:\d+: error: .* requires .* and not nvptx.sm_70", messages)


@pytest.mark.parametrize(
    ("op", "signature", "attribute"),
    [
        ("cp.async.mbarrier.arrive", "!llvm.ptr ->", "noinc = true"),
        ("mbarrier.arrive", "!llvm.ptr -> i64", "scope = 1"),
        ("mbarrier.test.wait", "!llvm.ptr, i64 -> i1", "scope = 1"),
        ("prmt", "i32, i32, i32 -> i32", "mode = 1"),
    ],
)
def test_upstreams_choice_of_an_instruction_is_not_ignored(op, signature, attribute):
    assert compiled((f"nvvm.{op}", signature), "nvptx64").status == 0
    assert not verifies(f"nvvm.{op}", signature, attribute)


def test_an_unknown_op_gets_the_nearest_name():
    outcome = odsgen("opt", "-", input=function("x86.sse2.pmadd.w", "->"))
    assert "`x86.sse2.pmadd.wd`" in outcome.messages


def test_an_op_that_is_written_short_still_has_its_raw_op():
    native, raw = x86.sse2_pmadd_wd, x86.IntrSse2PmaddWdOp
    assert native is x86.Sse2PmaddWdOp
    assert raw is x86.DIALECT.op_class("x86.intr.sse2.pmadd.wd")
    assert {native.name, raw.name} <= set(x86.DIALECT.op_names)
    assert "IntrSse2PmaddWdOp" in dir(x86)
    assert x86.DIALECT.op_class("x86.intr.intr.sse2.pmadd.wd") is None
    text = function(native.name, "8xi16, 8xi16 -> 4xi32")
    assert raw.name in pipeline("odsgen opt - --lower-to-raw | odsgen opt -", text)

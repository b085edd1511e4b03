import re
import struct
import subprocess

import pytest

from odsgen.compiler.backend.codegen import (
    assembly,
    data_layout,
    object_code,
    optimized_ir,
    probe,
)
from odsgen.compiler.backend.failures import BackendFailure
from odsgen.compiler.backend.features import enabled_features, missing_on_host
from odsgen.compiler.backend.machine import Machine, host_machine
from odsgen.generator.runtime.support.diagnostics import Error

X86 = Machine("x86_64-unknown-linux-gnu", "x86-64-v3", "")
I686 = Machine("i686-unknown-linux-gnu", "pentium4", "")
NEON = Machine("aarch64-unknown-linux-gnu", "generic", "+neon")
RISCV = Machine("riscv64-unknown-linux-gnu", "generic-rv64", "+m,+d,+v")
NVPTX = Machine("nvptx64-nvidia-cuda", "sm_80", "")
AMDGCN = Machine("amdgcn-amd-amdhsa", "gfx90a", "")
WASM = Machine("wasm32-unknown-unknown", "generic", "")


def calling(callee: str) -> str:
    return (
        f"define i32 @f(i32 %x) {{\n %y = call i32 {callee}(i32 %x)\n ret i32 %y\n}}\n"
    )


POPCOUNT = calling("@llvm.ctpop")
SDOT = """
define <4 x i32> @f(<4 x i32> %a, <16 x i8> %b) {
  %r = call <4 x i32> @llvm.aarch64.neon.sdot(<4 x i32> %a, <16 x i8> %b, <16 x i8> %b)
  ret <4 x i32> %r
}"""
LOOP = """
define void @twice(ptr noalias %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %loop]
  %at = getelementptr float, ptr %p, i64 %i
  %x = load float, ptr %at
  %y = fadd float %x, %x
  store float %y, ptr %at
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}"""
PAIR = """
define void @pair(ptr %p) {
  %q = getelementptr double, ptr %p, i64 1
  %a = load double, ptr %p
  %b = load double, ptr %q
  %x = fmul double %a, %a
  %y = fmul double %b, %b
  store double %x, ptr %p
  store double %y, ptr %q
  ret void
}"""


@pytest.mark.parametrize(
    ("machine", "instruction", "magic"),
    [
        (X86, "popcnt", b"\x7fELF\x02"),
        (I686, "imull", b"\x7fELF\x01"),
        (NEON, "cnt", b"\x7fELF\x02"),
        (RISCV, "srli", b"\x7fELF\x02"),
        (AMDGCN, "v_bcnt", b"\x7fELF\x02"),
        (WASM, "i32.popcnt", b"\0asm"),
    ],
    ids=lambda value: getattr(value, "architecture", ""),
)
def test_every_architecture_compiles(machine, instruction, magic):
    assert instruction in assembly(POPCOUNT, machine, 2)
    assert object_code(POPCOUNT, machine, 0).startswith(magic)


def test_nvptx_has_assembly_but_no_object():
    assert "popc" in assembly(POPCOUNT, NVPTX, 2)
    assert "bfind" in assembly(calling('asm "bfind.u32 $0, $1;", "=r,r"'), NVPTX, 2)
    with pytest.raises(Error, match="--emit asm"):
        object_code(POPCOUNT, NVPTX, 2)


def test_the_layout_is_the_machines():
    assert "-p:32:32" in data_layout(I686)
    assert f'target datalayout = "{data_layout(I686)}"' in optimized_ir(
        POPCOUNT, I686, 0
    )


@pytest.mark.parametrize("level", range(4))
def test_vectorisers_start_at_level_two(level):
    optimized = optimized_ir(LOOP + PAIR, X86, level)
    assert ("<8 x float>" in optimized) == (level >= 2)
    assert ("<2 x double>" in optimized) == (level >= 2)


@pytest.mark.parametrize("ir", [POPCOUNT, calling('asm "addi $0, $1, 1", "=r,r"')])
def test_riscv_passes_doubles_in_registers(ir):
    (flags,) = struct.unpack_from("<I", object_code(ir, RISCV, 2), 48)
    assert flags & 6 == 4


def test_an_object_links_with_plain_cc(tmp_path):
    ir = "@g = global i32 41\ndefine i32 @main() {\n %x = load i32, ptr @g\n ret i32 %x\n}"
    (tmp_path / "main.o").write_bytes(object_code(ir, host_machine(), 2))
    subprocess.run(["cc", "-Wl,--fatal-warnings", "main.o"], cwd=tmp_path, check=True)
    assert subprocess.run([tmp_path / "a.out"]).returncode == 41


@pytest.mark.parametrize(
    ("ir", "machine", "complaint"),
    [
        (SDOT, NEON, "no instruction for .*(?i:sdot)"),
        (SDOT, X86, "no instruction for `llvm.aarch64.neon.sdot`"),
        (calling("@llvm.fabs"), X86, "intrinsic"),
        (calling("@llvm.ctpo"), X86, "unknown intrinsic 'llvm.ctpo'"),
        (calling("@llvm.ctpop.wide"), X86, "unknown intrinsic 'llvm.ctpop.wide'"),
        (
            calling("@llvm.ctpo") + "declare i32 @llvm.ctpo(i32)",
            X86,
            "unknown intrinsic",
        ),
        ("define i32 @f() {\n ret i64 0\n}", X86, "result type"),
        (POPCOUNT, X86._replace(cpu="pentium9"), "no CPU `pentium9`"),
        (POPCOUNT, X86._replace(features="+avx9"), "no feature `avx9`"),
        (POPCOUNT, Machine("vax-dec-vms"), "no back end for `vax-dec-vms`"),
    ],
    ids=lambda value: "",
)
def test_a_failure_is_short_and_silent(ir, machine, complaint, capfd):
    with pytest.raises(BackendFailure) as failure:
        object_code(ir, machine, 2)
    message = failure.value.message
    assert re.search(complaint, message)
    assert message.count("\n") <= 1 and "LLVM ERROR" not in message
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("name", ["llvm.ctpop", "llvm.ctpop.i32"])
def test_an_intrinsic_may_be_spelt_with_its_types(name):
    assert "popcnt" in assembly(calling(f"@{name}"), X86, 0)


@pytest.mark.parametrize("machine", [X86, I686, NEON, RISCV], ids=lambda m: m.triple)
def test_the_assembler_names_a_bad_mnemonic(machine):
    ir = calling('asm "frobnicate $0", "=r,0"')
    for build in (assembly, object_code):
        with pytest.raises(BackendFailure, match=r"mnemonic.*frobnicate"):
            build(ir, machine, 2)
    assert "frobnicate" in probe([ir], machine)[0].message


def test_the_hosts_assembler_needs_no_tool(monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert "nop" in assembly(calling('asm "nop", "=r,0"'), host_machine(), 2)


def test_probing_carries_on_after_an_abort():
    reverse = calling('asm "rbit ${0:w}, ${1:w}", "=r,r"')
    first, dot, again, last, inline = probe(
        [POPCOUNT, SDOT, SDOT, POPCOUNT, reverse], NEON
    )
    assert "cnt" in first and last == first and "rbit" in inline
    assert isinstance(dot, BackendFailure) and again.message == dot.message
    assert "sdot" in probe([SDOT], NEON.with_features("+dotprod"))[0]


def test_implied_features_count():
    assert enabled_features(NEON, ("sve", "neon")) == ("neon",)
    assert enabled_features(NEON._replace(cpu="neoverse-v1"), ("sve", "sve2")) == (
        "sve",
    )
    assert enabled_features(RISCV, ("zvl128b", "zvl256b")) == ("zvl128b",)


def test_the_host_has_what_the_baseline_needs():
    assert missing_on_host(Machine(host_machine().triple)) == ()


def test_a_probe_that_never_ends_is_a_failure(monkeypatch):
    monkeypatch.setattr("odsgen.compiler.backend.codegen._PROBE_SECONDS", 0.5)
    looping = """define <16 x i32> @f(<16 x i32> %a) {
      %r = call <16 x i32> @llvm.hexagon.V6.vaddw(<16 x i32> %a, <16 x i32> %a)
      ret <16 x i32> %r
    }"""
    too_old = Machine("hexagon", "hexagonv5", "+hvx-length64b,+hvxv60")
    failed, compiled = probe([looping, "define void @g() { ret void }"], too_old)
    assert isinstance(failed, BackendFailure)
    assert "jumpr" in compiled

"""A user's target gives the facts of an architecture that odsgen does not run by itself."""

import json
import math
import subprocess

import pytest

from odsgen.compiler.backend.tools import find_tool
from odsgen.compiler.target import Target
from odsgen.compiler.target.facts import FACTS, fact_faults
from odsgen.compiler.target.machine_description import declared_facts, fact
from odsgen.compiler.target.target import NOTHING
from odsgen.generator.runtime.support.diagnostics import Error
from odsgen.generator.runtime.targets.triples import back_ends
from tests.support.commands import odsgen, pipeline

LOONGARCH = """
target loong {
  triple = "loongarch64-unknown-linux-gnu"
  features += ["d", "-lsx"]
  architecture_facts = {
    emulator = {
      runs = ["loongarch64"],
      qemu = "loongarch64",
      cpu = "la464",
      system_call = "move $$a5, $$zero; syscall 0",
      constraints = "={r4},{r11},0,{r5},{r6},{r7},{r8},~{r9},~{r12},~{r13},~{r14},~{r15},~{r16}"
        + ",~{r17},~{r18},~{r19},~{r20}"
    },
    cpu_detection = {
      readers = "define internal i64 @odsgen.cpucfg(i32 %word) $attributes {"
        + " %bits = call i32 @llvm.loongarch.cpucfg(i32 %word)"
        + " %wide = zext i32 %bits to i64 ret i64 %wide }",
      registers = { "cpucfg 1" = { ual = 20 }, "cpucfg 2" = { frecipe = 25 } }
    }
  }
}
target aligned: loong { features += ["-ual"] }
target newest: loong { features += ["frecipe"] }
"""
POWER = {
    "triple": "powerpc64le-unknown-linux-gnu",
    "cpu": "pwr8",
    FACTS: {
        "emulator": {
            "runs": ["powerpc64le"],
            "qemu": "ppc64le",
            "cpu": "power9",
            "system_call": "li 8, 0; sc",
            "constraints": "={r3},{r0},0,{r4},{r5},{r6},{r7}"
            + ",~{r0},~{r4},~{r5},~{r6},~{r7},~{r8},~{r9},~{r10},~{r11},~{r12},~{cr0},~{ctr}",
            **{"read": 3, "write": 4, "mmap": 90, "exit": 1},
            "linker_symbols": [".TOC."],
        }
    },
}
KERNEL = """
func.func @f(%xs: memref<?xf64>, %n: i32) -> (f64, i32) {
  %c1 = arith.constant 1 : index
  %x = memref.load %xs[%c1] : memref<?xf64>
  %sine = math.sin %x : f64
  %square = arith.muli %n, %n : i32
  return %sine, %square : f64, i32
}"""
RUN = "odsgen run - --entry f --arg '[1, 2]' --arg -7"


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "loong.ods").write_text(LOONGARCH)
    (tmp_path / "power.json").write_text(json.dumps(POWER))


@pytest.mark.parametrize(
    "target", ["--defs loong.ods --target loong", "--config power.json"]
)
def test_another_architecture_runs(target):
    assert json.loads(pipeline(f"{RUN} {target}", KERNEL))["results"] == [
        math.sin(2),
        49,
    ]


def test_without_the_facts_it_does_not():
    printed = pipeline(f"not {RUN} --set triple={POWER['triple']} 2>&1", KERNEL)
    assert "what runs is Linux code for aarch64, i686, riscv64, x86_64" in printed


def test_another_architectures_cpu_chooses_a_version():
    """qemu's LA464 allows misaligned access, and is older than `frecipe`."""
    arguments = (
        "compile - --defs loong.ods --versions aligned,loong,newest --emit llvm -O0"
    )
    ir = pipeline(f"odsgen {arguments}", "llvm.func @f() { llvm.return }")
    start = """define void @_start() {
      call void @f()
      %version = load i32, ptr @odsgen.version
      call void asm sideeffect "syscall 0", "{r11},{r4}"(i64 93, i32 %version)
      unreachable
    }"""
    pipeline("llc -filetype=obj -o main.o", ir + start)
    pipeline("ld.lld -static main.o -o main")
    assert subprocess.run([find_tool("qemu-loongarch64"), "main"]).returncode == 1


def test_a_fact_changes_the_lowering():
    module = "func.func @f(%x: i32) -> i32 { return %x : i32 }"
    lower = "odsgen compile - --config power.json --emit llvm -O0"
    assert "define signext i32 @f" in pipeline(lower, module)
    with open("power.json", "w") as file:
        json.dump(POWER | {FACTS: {"i32_extension": "none"}}, file)
    assert "define i32 @f" in pipeline(lower, module)


def test_only_a_targets_own_facts_are_shown_and_stored():
    assert FACTS not in odsgen("target", "show", "--target", "x86_64").output
    stored = json.loads(str(Target(config=POWER)))
    assert stored[FACTS] == POWER[FACTS]
    assert fact(Target(config=stored), "emulator", "qemu") == "ppc64le"


def test_the_facts_travel_with_a_module():
    module = pipeline("odsgen opt - --config power.json --attach-target", KERNEL)
    assert json.loads(pipeline(RUN, module))["results"][1] == 49


def test_another_triple_sets_the_facts_aside():
    target = Target(config=POWER, settings={"triple": "aarch64-unknown-linux-gnu"})
    assert fact(target, "emulator", "qemu") == "aarch64"


@pytest.mark.parametrize(
    ("facts", "message"),
    [
        (3, "`architecture_facts` must be a map, not 3"),
        ({"emulater": {}}, "no fact `emulater`.*`emulator`"),
        ({"emulator": {"read": "3"}}, "emulator.read` must be an integer"),
        ({"emulator": {"vscales": ["1"]}}, "must be a list of integers"),
        ({"i32_extension": "zero"}, 'must be "none" or "sign" or "type"'),
        ({"cpu_detection": {"registers": {"r": {"a": [1]}}}}, "three integers"),
    ],
)
def test_a_wrong_fact_is_named(facts, message):
    with pytest.raises(Error, match=message):
        Target(config={FACTS: facts})


@pytest.mark.parametrize("name", back_ends())
def test_the_built_in_facts_are_declared_ones(name):
    target = Target(NOTHING, config={"triple": back_ends()[name].probe_triple})
    assert list(fact_faults(target, declared_facts(), ("architecture facts",))) == []

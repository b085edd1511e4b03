import ctypes
import subprocess
from itertools import permutations

import pytest

from odsgen.compiler.backend import codegen
from odsgen.compiler.backend.machine import host_machine
from odsgen.compiler.backend.tools import find_tool
from odsgen.compiler.backend.versions.detection import (
    CHOOSE,
    chooser,
    detection_fact,
    needed_features,
)
from odsgen.compiler.backend.versions.program import VersionedProgram
from odsgen.compiler.backend.versions.ranking import common_target
from odsgen.compiler.ir.context import Context
from odsgen.compiler.ir.parsing.module_parser import parse_module
from odsgen.compiler.passes.environment import PassEnvironment
from odsgen.compiler.target import Target
from odsgen.compiler.target.architectures import architecture_of
from odsgen.compiler.target.sources import built_in_targets
from odsgen.generator.runtime.support.diagnostics import Error
from odsgen.generator.runtime.support.files import text_source

# Each version tells its number, so a test sees which one ran.
MODULE = """
llvm.mlir.global @calls(0 : i32) : i32
llvm.mlir.global private constant @digit(NUMBER : i32) : i32

llvm.func internal @"the number"() -> i32 {
  %at = llvm.mlir.addressof @digit : !llvm.ptr
  %number = llvm.load %at : !llvm.ptr -> i32
  llvm.return %number : i32
}

llvm.func @which() -> i32 {
  %at = llvm.mlir.addressof @calls : !llvm.ptr
  %one = llvm.mlir.constant(1 : i32) : i32
  %old = llvm.load %at : !llvm.ptr -> i32
  %new = llvm.add %old, %one : i32
  llvm.store %new, %at : i32, !llvm.ptr
  %number = llvm.call @"the number"() : () -> i32
  llvm.return %number : i32
}

!both = !llvm.struct<(vector<16xi32>, i8)>
llvm.func @square(%tag: i8 {llvm.signext}, %x: vector<16xi32>, %unused: !llvm.ptr {llvm.noalias}) -> !both {
  %product = llvm.mul %x, %x : vector<16xi32>
  %none = llvm.mlir.poison : !both
  %half = llvm.insertvalue %product, %none[0] : !both
  %both = llvm.insertvalue %tag, %half[1] : !both
  llvm.return %both : !both
}
"""

# Exits with 10 times the version, plus 1 if the vectors and the shared global are right.
START = """
@calls = external global i32
declare i32 @which()
declare { <16 x i32>, i8 } @square(i8 signext, <16 x i32>, ptr)

define void @_start() alignstack(16) {
  %first = call i32 @which()
  %version = call i32 @which()
  %x = insertelement <16 x i32> zeroinitializer, i32 9, i32 15
  %both = call { <16 x i32>, i8 } @square(i8 signext -3, <16 x i32> %x, ptr null)
  %vector = extractvalue { <16 x i32>, i8 } %both, 0
  %lane = extractelement <16 x i32> %vector, i32 15
  %calls = load i32, ptr @calls
  %tag = extractvalue { <16 x i32>, i8 } %both, 1
  %wide = sext i8 %tag to i32
  %some = add i32 %lane, %wide
  %sum = add i32 %some, %calls
  %right = icmp eq i32 %sum, 80
  %one = zext i1 %right to i32
  %tens = mul i32 %version, 10
  %status = add i32 %tens, %one
  call void asm sideeffect EXIT, i32 %status)
  unreachable
}
"""
EXITS = {
    "x86": '"syscall", "{ax},{di}"(i32 60',
    "aarch64": '"svc #0", "{x8},{x0}"(i32 93',
    "riscv": '"ecall", "{x17},{x10}"(i32 93',
}


def join_versions(versions):
    """The LLVM IR that LLVM is given, for pairs of a target and a module's text."""
    context = Context()
    inputs = [
        (
            parse_module(text_source("m.mlir", text), context),
            PassEnvironment(target, context),
        )
        for target, text in versions
    ]
    return VersionedProgram(inputs, 0)._ir


def program(folder, targets, level=2, edit=str):
    versions = [(t, MODULE.replace("NUMBER", str(n))) for n, t in enumerate(targets)]
    common = common_target(targets)
    start = START.replace("EXIT", EXITS[common.architecture])
    for name, ir in ("versions.o", edit(join_versions(versions))), ("start.o", start):
        (folder / name).write_bytes(codegen.object_code(ir, common._machine, level))
    link = [
        find_tool("ld.lld"),
        "-static",
        "start.o",
        "versions.o",
        "-o",
        "main",
    ]
    subprocess.run(link, cwd=folder, check=True)
    return folder / "main"


def statuses(qemu, main, cpus):
    command = [find_tool(qemu), "-cpu"]
    return [
        subprocess.run([*command, cpu, main], capture_output=True).returncode
        for cpu in cpus
    ]


@pytest.mark.parametrize("level", [0, 2])
def test_x86_cpus_get_the_best_version_that_they_support(tmp_path, level):
    main = program(tmp_path, [Target(f"x86_64{v}") for v in ("", "_v3", "_v4")], level)
    cpus = [
        "qemu64",
        "Nehalem",
        "SandyBridge",
        "Haswell,-bmi2",
        "Haswell,-xsave",
        "Haswell",
    ]
    assert statuses("qemu-x86_64", main, cpus) == [1, 1, 1, 1, 1, 11]


def named(name, features=(), base="aarch64", **options):
    definition = built_in_targets()[base]._replace(name=name)
    return Target(definition, features=features, **options)


def test_the_order_of_the_names_means_nothing(tmp_path):
    targets = [Target("x86_64_v3"), Target("x86_64_v4"), Target("x86_64")]
    main = program(tmp_path, targets)
    assert statuses("qemu-x86_64", main, ["Nehalem", "Haswell"]) == [21, 1]
    module = "llvm.func @f() { llvm.return }"
    texts = {join_versions([(t, module) for t in ts]) for ts in permutations(targets)}
    assert len(texts) == 1


def test_wider_vectors_win_and_then_more_features(tmp_path):
    lists = ["avx", "aes,pclmul,movbe,bmi,bmi2,lzcnt,popcnt,sse4.2,sahf,cx16", "popcnt"]
    targets = [named(f"v{n}", each, "x86_64") for n, each in enumerate([*lists, ""])]
    cpus = ["Haswell", "Haswell,-xsave", "Nehalem", "qemu64"]
    assert statuses("qemu-x86_64", program(tmp_path, targets), cpus) == [1, 11, 21, 31]


def test_every_feature_of_a_named_cpu_is_asked_for(tmp_path):
    cpus = ["cortex-a53", "cortex-a76", "a64fx", "neoverse-v1"]
    # No CPU of qemu 7.2 has LSE2.
    targets = [named(cpu, "-lse2", cpu=cpu) for cpu in cpus]
    main = program(tmp_path, [Target("aarch64"), *targets])
    models = ["cortex-a72", "neoverse-n1", "a64fx", "max", "max,pauth=off"]
    assert statuses("qemu-aarch64", main, models) == [11, 21, 31, 41, 31]


@pytest.mark.parametrize("base", ["x86_64", "aarch64"])
def test_any_cpu_can_be_a_version(base):
    plain = Target(base)
    architecture = architecture_of(base)
    every = set().union(*map(architecture.cpu_features, architecture.cpus))
    most = named("most", sorted(every), base)
    assert needed_features(common_target([most, plain])) == needed_features(plain)


@pytest.mark.parametrize(
    ("base", "features", "hidden"),
    [
        ("x86_64", "sse-unaligned-mem", "sse-unaligned-mem"),
        ("aarch64", "lsui", "lsui"),
        ("riscv64_v", "xtheadba", "xtheadba"),
        ("riscv64_v", "-f", "d, f"),
    ],
)
def test_a_feature_that_cannot_be_asked_about_is_refused(base, features, hidden):
    with pytest.raises(Error, match=f"cannot ask the CPU about {hidden},"):
        common_target([Target(base), named("other", features, base)])


def test_versions_must_differ_in_more_than_tuning():
    with pytest.raises(Error, match="the same machine"):
        common_target([Target("x86_64"), named("tuned", "fast-gather", "x86_64")])


def test_the_bound_of_vscale_is_not_asked_about():
    short = named("short", "sve", settings={"max_vscale": 2})
    with pytest.raises(Error, match="the same `max_vscale`"):
        common_target([Target("aarch64"), short])


def test_riscv_cpus_are_told_apart_by_the_length_of_their_vectors(tmp_path):
    targets = [named(f"l{n}", f"zvl{n}b", "riscv64_v") for n in (512, 128, 256)]
    cpus = [f"rv64,v=true,vext_spec=v1.0,vlen={n}" for n in (128, 256, 1024)]
    assert statuses("qemu-riscv64", program(tmp_path, targets), cpus) == [11, 21, 1]


@pytest.mark.parametrize(
    ("extensions", "control", "status"),
    [(0, 2, 1), (1 << 4, 2, 11), (1 << 2, 2, 21), (1 << 2, -22, 21), (0b10100, 1, 11)],
)
def test_riscv_linux_is_asked_for_extensions(tmp_path, extensions, control, status):
    """qemu 7.2 has no `riscv_hwprobe`, so a function answers in the kernel's place."""
    kernel = f"""
define internal i64 @kernel(i64 %number, i64 %first, i64 %count) {{
  %is.probe = icmp eq i64 %number, 258
  br i1 %is.probe, label %probe, label %prctl
probe:
  %pair = inttoptr i64 %first to ptr
  %value = getelementptr i64, ptr %pair, i32 1
  store i64 {extensions}, ptr %value
  ret i64 0
prctl:
  ret i64 {control}
}}"""

    def edit(ir):
        return ir.replace("call i64 @odsgen.system_call", "call i64 @kernel") + kernel

    lists = {"plain": "-zve32x", "bits": "-zve32x,zbb", "vectors": ""}
    targets = [named(name, each, "riscv64_v") for name, each in lists.items()]
    main = program(tmp_path, targets, edit=edit)
    assert statuses("qemu-riscv64", main, ["rv64,v=true,vext_spec=v1.0"]) == [status]


def test_a_riscv_cpu_without_vectors_gets_the_baseline(tmp_path):
    targets = [Target("riscv64_v"), named("plain", "-zve32x", "riscv64_v")]
    assert statuses("qemu-riscv64", program(tmp_path, targets), ["rv64"]) == [11]


def test_aarch64_cpus_get_the_best_version_that_they_support(tmp_path):
    targets = [
        Target("aarch64"),
        named("dot", "dotprod"),
        Target("aarch64_sve"),
        named("two", "sve2"),
    ]
    cpus = ["cortex-a53", "neoverse-n1", "a64fx", "max", "max,sve=off"]
    assert statuses("qemu-aarch64", program(tmp_path, targets), cpus) == [
        1,
        11,
        21,
        31,
        11,
    ]


def test_each_feature_is_detected_as_llvm_detects_it(tmp_path):
    host = host_machine()
    registers = detection_fact(Target("host"), "registers")
    listed = {name for entries in registers.values() for name in entries}
    expected = {
        text[1:]: text[0] == "+"
        for text in host.features.split(",")
        if text[1:] in listed and not text.startswith("amx", 1)
    }
    assert len(expected) > 5
    calls = []
    for n, name in enumerate(expected):
        text = chooser(Target("host"), [set(), {name}]).replace(CHOOSE, f"@has{n}")
        text = text.replace("@odsgen.", f"@odsgen{n}.")
        calls.append(text.replace(f"internal i32 @has{n}", f"i32 @has{n}"))
    (tmp_path / "has.o").write_bytes(codegen.object_code("\n".join(calls), host, 0))
    subprocess.run(["cc", "-shared", "has.o", "-o", "has.so"], cwd=tmp_path, check=True)
    library = ctypes.CDLL(str(tmp_path / "has.so"))
    assert {
        name: bool(library[f"has{n}"]()) for n, name in enumerate(expected)
    } == expected


@pytest.mark.parametrize("name", ["x86_64", "aarch64", "riscv64_v"])
def test_the_tables_name_only_llvms_features(name):
    architecture = architecture_of(Target(name).get("triple"))
    registers = detection_fact(Target(name), "registers")
    assert [
        n
        for entries in registers.values()
        for n in entries
        if not architecture.feature(n)
    ] == []


@pytest.mark.parametrize(
    ("names", "message"),
    [
        ("x86_64 aarch64", "the same `triple`"),
        ("x86_64 i686", "the same `triple`"),
        ("wasm32", "supports x86, AArch64 and RISC-V"),
        ("x86_64 x86_64_v3 x86_64", "names x86_64 twice"),
    ],
)
def test_versions_that_cannot_share_an_object(names, message):
    with pytest.raises(Error, match=message):
        common_target([Target(name) for name in names.split()])


@pytest.mark.parametrize("settings", [{}, {"vector_bits": 256}])
def test_a_wide_vector_cannot_go_to_foreign_code(settings):
    module = "llvm.func @take(vector<8xf32>)"
    targets = [Target(name, settings=settings) for name in ("x86_64", "x86_64_v3")]
    with pytest.raises(Error, match="@take is defined elsewhere"):
        join_versions([(target, module) for target in targets])


def joined(module):
    return join_versions([(Target(name), module) for name in ("x86_64", "x86_64_v3")])


def test_the_address_of_a_function_is_its_dispatchers():
    module = """llvm.func @f() -> !llvm.ptr {
      %p = llvm.call @f() : () -> !llvm.ptr
      %f = llvm.mlir.addressof @f : !llvm.ptr
      llvm.return %f : !llvm.ptr
    }"""
    assert "call ptr @f.x86_64_v3()\n  ret ptr @f\n" in joined(module)


def test_a_wide_vector_cannot_go_through_an_address():
    module = """llvm.func @f(%p: !llvm.ptr, %v: vector<8xf32>) {
      llvm.call %p(%v) : !llvm.ptr, (vector<8xf32>) -> ()
      llvm.return
    }"""
    with pytest.raises(Error, match="@f calls a function by its address"):
        joined(module)
    assert "@f.x86_64" in joined(module.replace("<8", "<4"))


def test_a_dispatcher_cannot_keep_streaming_mode():
    module = "llvm.func @f() attributes {arm_streaming} { llvm.return }"
    with pytest.raises(Error, match="@f is called in streaming mode"):
        join_versions([(named("one", "sme"), module), (named("two", "sme2"), module)])


def test_a_functions_own_cpu_gives_way_and_its_own_features_stay():
    module = """llvm.func @f() attributes {
      passthrough = [["target-cpu", "nehalem"], ["target-features", "+aes"], "cold"]
    } { llvm.return }"""
    (head,) = (
        line
        for line in joined(module).split("\n")
        if "internal void @f.x86_64_v3" in line
    )
    assert head.endswith('cold "target-cpu"="x86-64-v3" "target-features"="+aes" {')


def test_a_weak_function_is_called_by_the_name_that_the_linker_may_replace():
    module = """llvm.func weak @hook() { llvm.return }
    llvm.func @f() {
      llvm.call @hook() : () -> ()
      llvm.return
    }"""
    assert joined(module).count("call void @hook()") == 2
    assert "define weak void @hook()" in joined(module)
    with pytest.raises(Error, match="@hook may be replaced"):
        joined("llvm.func weak @hook(%x: vector<8xf32>) { llvm.return }")

import ctypes
import subprocess

import pytest

from odsgen.dialects.pipeline import backend
from odsgen.dialects.pipeline.target import Target
from odsgen.dialects.pipeline.target.architectures import architecture_of
from odsgen.dialects.pipeline.target.sources import built_in_targets
from odsgen.dialects.pipeline.versions import common_target, join_versions
from odsgen.dialects.pipeline.versions.detection import (
    CHOOSE,
    chooser,
    detection_tables,
)
from odsgen.generator.runtime.diagnostics import Error

# Each version tells its number, so a test sees which one ran.
MODULE = """
@calls = global i32 0
@text = private constant [3 x i8] c"@fN"

define internal i32 @"the number"() {
  %digit = load i8, ptr getelementptr (i8, ptr @text, i32 2), !nontemporal !0
  %wide = zext i8 %digit to i32
  %number = sub i32 %wide, 48
  ret i32 %number
}

define i32 @which() {
  %old = load i32, ptr @calls
  %new = add i32 %old, 1
  store i32 %new, ptr @calls
  %number = call i32 @"the number"()
  ret i32 %number
}

define { <16 x i32>, i8 } @square(i8 signext %tag, <16 x i32> %x, ptr noalias %unused) {
  %product = mul <16 x i32> %x, %x
  %half = insertvalue { <16 x i32>, i8 } poison, <16 x i32> %product, 0
  %both = insertvalue { <16 x i32>, i8 } %half, i8 %tag, 1
  ret { <16 x i32>, i8 } %both
}

!0 = !{i32 1}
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
}


def program(folder, targets, level=2):
    versions = [(t, MODULE.replace("fN", f"f{n}")) for n, t in enumerate(targets)]
    common = common_target(targets)
    start = START.replace("EXIT", EXITS[common.architecture])
    for name, ir in ("versions.o", join_versions(versions)), ("start.o", start):
        (folder / name).write_bytes(backend.object_code(ir, common._machine, level))
    link = [
        backend.find_tool("ld.lld"),
        "-static",
        "start.o",
        "versions.o",
        "-o",
        "main",
    ]
    subprocess.run(link, cwd=folder, check=True)
    return folder / "main"


def statuses(qemu, main, cpus):
    command = [backend.find_tool(qemu), "-cpu"]
    return [
        subprocess.run([*command, cpu, main], capture_output=True).returncode
        for cpu in cpus
    ]


@pytest.mark.parametrize("level", [0, 2])
def test_x86_cpus_get_the_last_version_that_they_support(tmp_path, level):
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


def test_the_order_decides_and_not_the_age(tmp_path):
    main = program(tmp_path, [Target("x86_64_v3"), Target("x86_64")])
    assert statuses("qemu-x86_64", main, ["Nehalem", "Haswell"]) == [11, 11]


def named(name, features):
    return Target(built_in_targets()["aarch64"]._replace(name=name), features=features)


def test_aarch64_cpus_get_the_last_version_that_they_support(tmp_path):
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
    host = backend.host_machine()
    registers = detection_tables()[architecture_of(host.triple).name].get("registers")
    listed = {name for entries in registers.values() for name in entries}
    expected = {
        text[1:]: text[0] == "+"
        for text in host.features.split(",")
        if text[1:] in listed
    }
    assert len(expected) > 5
    architecture = Target("host").architecture
    calls = []
    for n, name in enumerate(expected):
        text = chooser(architecture, [set(), {name}], "").replace(CHOOSE, f"@has{n}")
        text = text.replace("@odsgen.", f"@odsgen{n}.").replace(
            "!1073741", f"!{n + 1}073741"
        )
        calls.append(text.replace(f"internal i32 @has{n}", f"i32 @has{n}"))
    (tmp_path / "has.o").write_bytes(backend.object_code("\n".join(calls), host, 0))
    subprocess.run(["cc", "-shared", "has.o", "-o", "has.so"], cwd=tmp_path, check=True)
    library = ctypes.CDLL(str(tmp_path / "has.so"))
    assert {
        name: bool(library[f"has{n}"]()) for n, name in enumerate(expected)
    } == expected


@pytest.mark.parametrize("triple", ["x86_64", "aarch64"])
def test_the_tables_name_only_llvms_features(triple):
    architecture = architecture_of(triple)
    registers = detection_tables()[architecture.name].get("registers")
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
        ("riscv64_v", "supports x86 and AArch64"),
        ("x86_64 x86_64_v3 x86_64", "names x86_64 twice"),
    ],
)
def test_versions_that_cannot_share_an_object(names, message):
    with pytest.raises(Error, match=message):
        common_target([Target(name) for name in names.split()])


def test_a_wide_vector_cannot_go_to_foreign_code():
    module = "declare void @take(<8 x float>)\n"
    with pytest.raises(Error, match="@take is defined elsewhere"):
        join_versions([(Target(name), module) for name in ("x86_64", "x86_64_v3")])


def joined(module):
    return join_versions([(Target(name), module) for name in ("x86_64", "x86_64_v3")])


def test_the_address_of_a_function_is_its_dispatchers():
    module = "define ptr @f() {\n  %p = call ptr @f()\n  ret ptr @f\n}\n"
    assert "call ptr @f.x86_64_v3()\n  ret ptr @f\n" in joined(module)


def test_a_wide_vector_cannot_go_through_an_address():
    module = (
        "define void @f(ptr %p) {\n  call void %p(<8 x float> poison)\n  ret void\n}\n"
    )
    with pytest.raises(Error, match="@f calls a function by its address"):
        joined(module)
    assert "@f.x86_64" in joined(module.replace("<8", "<4"))


def test_a_dispatcher_cannot_keep_streaming_mode():
    module = 'define void @f() "aarch64_pstate_sm_enabled" {\n  ret void\n}\n'
    with pytest.raises(Error, match="@f is called in streaming mode"):
        join_versions([(named("one", "sme"), module), (named("two", "sme2"), module)])

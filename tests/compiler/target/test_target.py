import json
import random
import re
import subprocess

import pytest

from odsgen.compiler.backend import codegen
from odsgen.compiler.backend.machine import Machine, host_machine
from odsgen.compiler.backend.tools import find_tool
from odsgen.compiler.target import Target, no_target
from odsgen.compiler.target.architectures import architecture_of, data_layout_of
from odsgen.compiler.target.sources import built_in_targets
from odsgen.generator.importers.architectures import COMMON_TRIPLES
from odsgen.generator.runtime.support.diagnostics import Error


@pytest.mark.parametrize(
    ("name", "index_bits", "vector_bits", "has", "lacks"),
    [
        ("x86_64", 64, 128, "x86 x86.sse2", "x86.sse4_1 aarch64 aarch64.neon"),
        ("x86_64_v3", 64, 256, "x86.avx2 x86.fma x86.sse4_1", "x86.avx512f"),
        ("x86_64_v4", 64, 512, "x86.avx512bw", "x86.avx512vnni"),
        ("i686", 32, 128, "x86.sse2", "x86.64bit"),
        ("aarch64", 64, 128, "aarch64.neon aarch64.fp_armv8", "aarch64.sve arm.neon"),
        ("aarch64_sve", 64, 128, "aarch64.sve aarch64.neon", "aarch64.sve2"),
        ("riscv64_v", 64, 128, "riscv.v riscv.d riscv.zve32x", "riscv.zbb"),
        ("nvptx64", 64, 32, "nvptx", "amdgcn"),
        ("amdgcn", 64, 32, "amdgcn.wavefrontsize64", "nvptx"),
        ("wasm32", 32, 128, "wasm.simd128", "wasm.relaxed_simd"),
    ],
)
def test_the_built_in_targets(name, index_bits, vector_bits, has, lacks):
    target = Target(name)
    assert (target.get("index_bits"), target.get("vector_bits")) == (
        index_bits,
        vector_bits,
    )
    assert all(map(target.has, has.split()))
    assert not any(map(target.has, lacks.split()))
    assert "f" in codegen.assembly("define void @f() { ret void }", target._machine, 0)


def test_the_host_is_what_llvm_detects():
    host, detected = Target("host"), host_machine()
    assert host._machine == detected == Target("xe")._machine
    for switch in detected.features.split(","):
        if architecture_of(detected.triple).feature(switch[1:]):
            assert (switch[1:] in host.get("features")) == (switch[0] == "+")


def test_another_cpu_drops_what_was_detected():
    other = {"x86": "nehalem", "aarch64": "cortex-a53"}[Target("host").architecture]
    assert Target("host", cpu=other)._machine[1:] == (other, "")


def test_no_target_lacks_nothing():
    assert (no_target()._machine, no_target().get("index_bits")) == (None, 64)
    assert no_target().has("x86.avx2") and no_target().has("aarch64.sve")
    with pytest.raises(KeyError):
        no_target().get("max_vscale")


def test_the_imported_layouts_are_the_back_ends():
    for triple in COMMON_TRIPLES:
        if not triple.startswith(("hexagon", "loongarch", "mips", "s390x")):
            assert data_layout_of(triple) == codegen.data_layout(Machine(triple))


def stock_features(triple, questions):
    def module(cpu, switches):
        fields = (
            f'triple = "{triple}", chip = "{cpu}", features = <{json.dumps(switches)}>'
        )
        return f"module attributes {{llvm.target = #llvm.target<{fields}>}} {{}}"

    command = [
        find_tool("mlir-opt"),
        "--split-input-file",
        "--llvm-target-to-target-features",
    ]
    text = "\n// -----\n".join(module(*question) for question in questions)
    printed = subprocess.check_output(command, input=text, text=True)
    return [
        set(re.findall(r'"\+([^"]+)"', line))
        for line in printed.split("\n")
        if "chip" in line
    ]


@pytest.mark.parametrize(
    ("name", "cpus", "features"),
    [
        (
            "x86_64",
            "x86-64 haswell znver4",
            "sse2 ssse3 sse4.2 avx avx2 fma avx512f avx512bw gfni aes",
        ),
        (
            "aarch64",
            "generic neoverse-v1 apple-m4",
            "neon sve sve2 crc dotprod fullfp16 sme bf16 v8.4a",
        ),
    ],
)
def test_switches_do_what_they_do_in_llvm(name, cpus, features):
    rng = random.Random(name)
    questions = [
        (
            rng.choice(cpus.split()),
            [rng.choice("+-") + f for f in rng.choices(features.split(), k=4)],
        )
        for _ in range(40)
    ]
    targets = [Target(name, cpu=cpu, features=switches) for cpu, switches in questions]
    given = [
        (t._machine.cpu, [*filter(None, t._machine.features.split(","))])
        for t in targets
    ]
    triple = targets[0].get("triple")
    expected = stock_features(triple, questions)
    assert [set(target.get("features")) for target in targets] == expected
    assert stock_features(triple, given) == expected


@pytest.mark.parametrize("name", built_in_targets())
@pytest.mark.parametrize("under", ["host", "aarch64_sve"])
def test_json_reads_back_the_same(name, under):
    lacking = {"x86": "-sse4.1", "aarch64": "-fp-armv8"}.get(
        Target(name).architecture, ""
    )
    devices = {"G[0]": {"triple": "nvptx64-nvidia-cuda"}, "W": {"index_bits": 32}}
    target = Target(
        name, features=lacking, config={"devices": devices, "list": [{"a": 1.5}]}
    )
    again = Target(under, config=json.loads(str(target)))
    assert (again, str(again)) == (target, str(target))


def test_a_device_with_its_own_triple_leaves_the_cpu_behind():
    config = {
        "index_bits": 32,
        "devices": {
            "GPU": {"triple": "amdgcn-amd-amdhsa"},
            "little": {"cpu": "cortex-a53"},
        },
    }
    system = Target("aarch64_sve", cpu="neoverse-v1", config=config)
    assert system.device("GPU")._machine == ("amdgcn-amd-amdhsa", "gfx90a", "")
    assert [system.get(device, "index_bits") for device in ("GPU", "little")] == [
        64,
        32,
    ]
    assert system.device("little")._machine[1:] == ("cortex-a53", "+sve")
    assert (
        Target("aarch64", config=config, device="GPU", cpu="gfx1100").get(
            "subgroup_size"
        )
        == 32
    )


def test_a_provider_answers_from_python():
    def dma(target, question, size):
        return size // target.get("cache_line") if question == "cycles" else None

    assert Target("x86_64", settings={"dma": dma}).get("dma", "cycles", 640) == 10
    assert "dma" not in Target("x86_64")


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("x86", {}, "no target `x86`; did you mean `x86_64`"),
        ("aarch64", {"cpu": "neoverse-v11"}, "did you mean `neoverse-v1`"),
        ("x86_64", {"cpu": "cortex-a53"}, "it is aarch64 and arm's"),
        ("x86_64", {"cpu": "i686"}, "32-bit CPU"),
        ("riscv64_v", {"cpu": "sifive-e20"}, "32-bit CPU"),
        ("wasm32", {"cpu": "native"}, "no native CPU"),
        ("x86_64", {"features": "+avx22,+ssse4"}, "(?s)`avx2`.*`ssse4`"),
        ("x86_64", {"settings": {"triple": "arch64-linux"}}, "did you mean `aarch64`"),
        ("x86_64", {"settings": {"cache": 3}}, "must be a map"),
        ("x86_64", {"settings": {"x": object()}}, "must be a number, a string"),
        ("x86_64", {"config": {"devices": {"G": {"cpu": "haswel"}}}}, "`haswell`"),
        ("x86_64", {"device": "GPU"}, "no device `GPU`"),
    ],
)
def test_a_mistake_is_found_at_once(name, options, message):
    with pytest.raises(Error, match=message):
        Target(name, **options)


def test_the_back_end_is_not_told_another_byte_order():
    with pytest.raises(Error, match=r'"big", but LLVM compiles for x86_64.* "little"'):
        _ = Target("x86_64", settings={"endianness": "big"})._machine

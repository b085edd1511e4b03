import json
import shlex
import subprocess
from pathlib import Path

import pytest
from click.testing import CliRunner

from odsgen.cli.group import odsgen
from odsgen.compiler.backend.tools import find_tool

CLUSTER = "--defs cluster.ods --target cluster"


@pytest.fixture(autouse=True)
def beside_the_inputs(monkeypatch):
    monkeypatch.chdir(Path(__file__).with_name("fixtures"))


def run(command, input=None, status=0):
    done = CliRunner().invoke(odsgen, shlex.split(command), input=input)
    assert done.exit_code == status, done.output
    return done.stderr if status else done.stdout


def through_stock(text):
    return subprocess.check_output([find_tool("mlir-opt")], input=text, text=True)


@pytest.mark.parametrize(
    ("query", "value"),
    [
        ("GPU 'A100[3]' memory_gib", 80),
        ("GPU A100 3 memory_gib --config site.json", 40),
        (
            "GPU A100 3 memory_gib --config site.json --set GPU/A100[3]/memory_gib=0x10",
            16,
        ),
        ("GPU A100 2 memory_gib --set GPU/A100/memory_gib=1.5", 1.5),
        ("GPU A100 2 memory_gib --set GPU/A100/1..2/memory_gib=7", 7),
        ("GPU vendor --set GPU/vendor=123", "123"),
        ("memory_gib --device GPU/0xdeadbeef", 16),
        ("memory_gib --device GPU/A100/1 --set memory_gib=2", 2),
        ("tile_bytes --config site.json --set cache.L1=1024", 512),
        ("cache --set 'cache={\"L2\": 5}'", {"L1": 65536, "L2": 5}),
        ("latency --cpu cortex-a53", 10),
        ("multiply_cycles --set multiply_cycles+=3", 5),
        ("CPU cache L2 --module system.mlir", 1048576),
        ("cpu --set triple=riscv64-unknown-elf", "generic-rv64"),
    ],
)
def test_get(query, value):
    assert json.loads(run(f"target get {query} {CLUSTER}")) == value


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--set tile_byte=4", "did you mean `tile_bytes`"),
        ("--set cache.l1=4", "did you mean `L1`"),
        ("--set tile_bytes=big", "is a number, so it cannot be"),
        ("--set GPU/A100/4/memory_gib=1", "its devices are 0..3"),
        ("--set GPU/A100/2..4/memory_gib=1", "its devices are 0..3"),
        ("--set costs.vectr.arith.addi=1", "did you mean `vector`"),
        ("--set cache.L1", "expected KEY=VALUE"),
        ("--device GPUs", "did you mean `GPU`"),
        ("--config missing.json", "missing.json: error: cannot read"),
    ],
)
def test_a_wrong_option(options, message):
    assert message in run(f"target show {CLUSTER} {options}", status=1)


def test_json_keeps_the_kind_of_a_users_key():
    said = run(f"target show {CLUSTER} --config -", '{\n"tile_bytes": []}', status=1)
    assert "<stdin>:2:1: error: `tile_bytes` is a number" in said


def test_show_names_each_source():
    lines = run(
        f"target show {CLUSTER} --config site.json --features -sve --module system.mlir"
    ).split("\n")

    def source(start):
        return next(line for line in lines if line.strip().startswith(start)).split(
            "// "
        )[1]

    assert source("cache.L1") == "site.json:2:13"
    assert source("cache.L2") == "cluster.ods:7:3"
    assert source("features") == "LLVM, for neoverse-v1; --features -sve"
    assert source("max_vector_op_width") == "system.mlir:2:38"


@pytest.mark.parametrize(
    "options",
    [
        f"{CLUSTER} --config site.json --features -dotprod",
        "",
        "--target i686 --set index_bits=16",
    ],
)
def test_json_and_dlti_read_back_the_same(options):
    expected = run(f"target show {options} --format json")
    assert run("target show --config - --format json", expected) == expected
    attached = through_stock(run(f"target show {options} --format dlti"))
    assert run("target show --module - --format json", attached) == expected


def test_a_cost_that_json_cannot_hold_is_named():
    done = CliRunner().invoke(
        odsgen, shlex.split(f"target show {CLUSTER} --format json")
    )
    (warning,) = done.stderr.splitlines()
    assert "the `vector` cost of arm_neon.smull depends on the op" in warning


def test_awkward_values_cross_stock_mlir():
    device = {"x": 1, "devices": {"x": {}, "0..99999": {"big": 1 << 70}}}
    config = {
        'say "é"\n': ["a\\b", -1, 0.1, True, {}],
        "devices": {"a b": device, "empty": {}},
    }
    expected = run(
        "target show --target x86_64 --config - --format json", json.dumps(config)
    )
    attached = through_stock(run("target show --config - --format dlti", expected))
    assert run("target show --module - --format json", attached) == expected


@pytest.mark.parametrize("name", ["i686", "amdgcn", "wasm32", "aarch64_sve"])
def test_an_attached_target_is_what_the_module_compiles_for(name):
    kernel = "func.func @f(%x: index) -> index { return %x : index }"
    attached = through_stock(run(f"opt --target {name} --attach-target", kernel))
    assert run("compile - --emit llvm", attached) == run(
        f"compile - --target {name} --emit llvm", kernel
    )
    assert through_stock(run("opt --attach-target", attached)) == attached


def test_one_module_goes_to_each_device(tmp_path):
    system = {
        "devices": {
            "GPU": {"triple": "nvptx64-nvidia-cuda"},
            "CPU": {"triple": "i686-linux-gnu"},
        }
    }
    (config := tmp_path / "system.json").write_text(json.dumps(system))
    kernel = "func.func @f(%x: index) -> index { return %x : index }"
    assert ".target sm_80" in run(f"compile - --config {config} --device GPU", kernel)
    assert "%eax" in run(f"compile - --config {config} --device CPU", kernel)
    narrow = (
        f"module attributes {{dlti.dl_spec = #dlti.dl_spec<index = 16>}} {{ {kernel} }}"
    )
    assert "i16 @f" in run(
        f"compile - --config {config} --device GPU --emit llvm", narrow
    )


def test_a_system_without_a_machine_asks_for_a_device(tmp_path):
    (file := tmp_path / "rack.ods").write_text("target rack { device GPU {} }")
    assert "--device" in run(f"compile - --defs {file} --target rack", "", status=1)


def test_the_modules_width_holds_without_a_target():
    kernel = "func.func @f(%x: index) -> index { return %x : index }"
    narrow = (
        f"module attributes {{dlti.dl_spec = #dlti.dl_spec<index = 32>}} {{ {kernel} }}"
    )
    assert "i32) -> i32" in run("opt --convert-to-llvm", narrow)
    assert "i16) -> i16" in run("opt --convert-to-llvm --set index_bits=16", narrow)


@pytest.mark.parametrize(
    ("attribute", "message"),
    [
        (
            'dlti.dl_spec = #dlti.dl_spec<"dlti.endianness" = "middle">',
            '"little" or "big"',
        ),
        (
            'dlti.dl_spec = #dlti.dl_spec<"dlti.endianess" = "big">',
            "mean `dlti.endianness`",
        ),
        ("dlti.dl_spec = #dlti.dl_spec<index = 0>", "must be an integer in 8..128"),
        (
            "dlti.dl_spec = #dlti.dl_spec<index = 32, #dlti.dl_entry<index, 64>>",
            "repeated",
        ),
        (
            "dlti.dl_spec = #dlti.dl_spec<i32 = dense<[64, 32]> : vector<2xi64>>",
            "preferred",
        ),
        ("dlti.dl_spec = #dlti.dl_spec<!llvm.ptr = 64>", "3 or 4"),
        ("dlti.dl_spec = #dlti.map<>", "must be a #dlti.dl_spec"),
        ("dlti.dlspec = #dlti.dl_spec<>", "mean `dlti.dl_spec`"),
        (
            'dlti.target_system_spec = #dlti.target_system_spec<"a" = 1>',
            "not a DLTI device",
        ),
        ('dlti.map = #dlti.map<"cache" = #dlti.map<"L1" = -1>>', "positive integer"),
        (
            'llvm.target = #llvm.target<triple = "aarch64", chip = "neoverse-v11">',
            "`neoverse-v1`",
        ),
        (
            'llvm.target = #llvm.target<triple = "aarch64", chip = "", features = <["+svee"]>>',
            "`sve`",
        ),
    ],
)
def test_a_modules_attributes_are_checked(attribute, message):
    said = run("opt", f"module attributes {{\n{attribute}}} {{}}", status=1)
    assert said.startswith("<stdin>:2:")
    assert message in said


def test_cost_sums_by_op_and_names_what_it_lacks():
    done = CliRunner().invoke(
        odsgen, shlex.split("cost two_smulls.mlir --target x86_64")
    )
    assert (
        "two_smulls.mlir:2:8: warning: the model `vector` has no cost for arm_neon.smull"
        in done.stderr
    )
    found = json.loads(
        run(f"cost two_smulls.mlir {CLUSTER} --json --set multiply_cycles=5")
    )
    assert found == {
        "ops": {"arm_neon.smull": 10, "func.func": 0, "func.return": 0},
        "total": 10,
    }
    assert "did you mean `tiling`" in run("cost two_smulls.mlir --model tile", status=1)


@pytest.mark.parametrize("options", ["--target x86_64", "--cpu haswell", "--emit mlir"])
def test_versions_stand_alone(options):
    assert "--versions" in run(
        f"compile - --versions x86_64,x86_64_v3 {options}", "", status=2
    )


def test_versions_link_with_c_and_run_on_old_and_new_cpus(tmp_path):
    kernel = """
    func.func @square(%x: vector<4xi32>) -> vector<4xi32> {
      %r = arith.muli %x, %x : vector<4xi32>
      return %r : vector<4xi32>
    }"""
    (tmp_path / "main.c").write_text(
        "typedef int v4 __attribute__((vector_size(16)));\n"
        "v4 square(v4);\nint main(void) { return square((v4){1, 2, 3, 9})[3]; }\n"
    )
    command = "compile - --versions x86_64,x86_64_v3"
    assert {"pmuludq", "vpmulld"} <= set(run(command, kernel).split())
    run(f"{command} --emit obj -o {tmp_path}/square.o", kernel)
    subprocess.run(["cc", "main.c", "square.o", "-o", "main"], cwd=tmp_path, check=True)
    for cpu in ("Nehalem", "Haswell"):
        ran = subprocess.run(
            [find_tool("qemu-x86_64"), "-cpu", cpu, tmp_path / "main"],
            capture_output=True,
        )
        assert ran.returncode == 81


def test_a_cpu_that_runs_no_named_version_gets_what_they_share(tmp_path):
    (defs := tmp_path / "two.ods").write_text(
        "use targets\n"
        'target wide: targets.x86_64 { features += ["avx2"] }\n'
        'target bits: targets.x86_64 { features += ["bmi2"] }\n'
    )
    kernel = """
    func.func @shift(%x: i32, %n: i32) -> i32 {
      %r = arith.shli %x, %n : i32
      return %r : i32
    }"""
    (tmp_path / "main.c").write_text(
        "int shift(int, int);\nint main(void) { return shift(5, 3); }\n"
    )
    command = f"compile - --defs {defs} --versions bits,wide"
    run(f"{command} --emit obj -o {tmp_path}/shift.o", kernel)
    subprocess.run(["cc", "main.c", "shift.o", "-o", "main"], cwd=tmp_path, check=True)
    for cpu in ("Nehalem", "Haswell,-avx2", "Haswell"):
        qemu = [find_tool("qemu-x86_64"), "-cpu", cpu, tmp_path / "main"]
        assert subprocess.run(qemu, capture_output=True).returncode == 40


def test_a_front_ends_llvm_ir_gets_versions():
    ir = """
    module asm ".set one, 1"
    module asm ".set one, 1"
    $shift = comdat any
    define weak_odr i32 @shift(i32 %x, i32 %n) "target-cpu"="x86-64" "target-features"="+sse2" comdat {
      %r = shl i32 %x, %n
      ret i32 %r
    }
    !llvm.module.flags = !{!0}
    !0 = !{i32 1, !"wchar_size", i32 4}
    """
    translate = [find_tool("mlir-translate"), "--import-llvm"]
    imported = subprocess.check_output(translate, input=ir, text=True)
    command = "compile - --versions x86_64_v3,x86_64"
    assert {"shll", "shlxl"} <= set(run(command, imported).split())
    assert run(f"{command} --emit llvm", imported).count(".set one") == 2

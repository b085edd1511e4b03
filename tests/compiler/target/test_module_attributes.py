"""What stock MLIR writes on a module, and modules within modules."""

import json
import re

import pytest

from tests.support.commands import odsgen, pipeline

COMPILED = """aarch64-linux-gnu aarch64_be arm64_32-apple-watchos arm64ec-pc-windows-msvc amdgcn-amd-amdhsa
    thumbv7m-none-eabi bpfeb hexagon loongarch64 mipsisa64r6-linux-gnuabi64 nvptx-nvidia-cuda
    powerpc64-ibm-aix riscv32 s390x-linux-gnu wasm64 i686-pc-windows-msvc x86_64-linux-gnux32"""
OTHERS = "avr lanai m68k msp430 r600 sparcv9 spirv64 ve xcore xtensa"
FUNCTION = "define i32 @f(i32 %a) {\n  ret i32 %a\n}\n"
IDENTITY = "func.func @f(%x: index) -> index { return %x : index }"


def assert_unchanged(text):
    options = "--allow-unregistered-dialect --split-input-file"
    ours = odsgen("opt", *options.split(), input=text)
    assert not ours.messages
    stock = f"mlir-opt {options}"
    assert pipeline(stock, ours.output).split() == pipeline(stock, text).split()


def test_the_layout_passes_are_read_for_every_architecture():
    text = "\n// -----\n".join(
        f'module attributes {{llvm.target = #llvm.target<triple = "{triple}", chip = "">}} {{}}'
        for triple in f"{COMPILED} {OTHERS}".split()
    )
    passes = "--llvm-target-to-data-layout --llvm-target-to-target-features --set-llvm-module-datalayout"
    assert_unchanged(written := pipeline(f"mlir-opt --split-input-file {passes}", text))
    known = written.split("// -----")[: len(COMPILED.split())]
    pipeline("odsgen opt --split-input-file --convert-to-llvm", "// -----".join(known))


@pytest.mark.parametrize("triple", ["", "aarch64-linux-gnu", "powerpc-linux-gnu"])
def test_llvm_ir_without_a_layout_takes_the_triples(triple):
    source = f'target triple = "{triple}"\n{FUNCTION}'
    assert_unchanged(imported := pipeline("mlir-translate --import-llvm", source))
    assert f'target_triple = "{triple}' in pipeline(
        "odsgen compile - --emit mlir", imported
    )


def test_another_architecture_is_read_but_not_compiled_for():
    text = f'module attributes {{\nllvm.target_triple = "avr"}} {{ {IDENTITY} }}'
    pipeline("odsgen opt --canonicalize", text)
    for command in ("compile -", "opt --convert-to-llvm"):
        said = pipeline(f"not odsgen {command} 2>&1", text)
        assert said.startswith("<stdin>:2:1: error: the triple `avr` names no")


def test_every_attribute_is_printed_as_it_was_read():
    assert_unchanged("""
    "some.op"() {
      a = #dlti.dl_entry<"key", i32>, b = #dlti.dl_entry<i32, 4 : ui8>,
      c = #dlti.dl_spec<>, d = #dlti.dl_spec<i32 = i32, "dlti.free" = unit>,
      e = #dlti.map<>, f = #dlti.map<i32 = #dlti.map<#dlti.dl_entry<"bits", 32 : i32>>>,
      g = #dlti.function_pointer_alignment<64, function_dependent = false>,
      h = #dlti.target_system_spec<"CPU" = #dlti.target_device_spec<"a" = [1, 2.0]>>,
      i = #llvm.target<chip = "", triple = "x">,
      j = #llvm.target<triple = "x", chip = "y", features = <[]>>
    } : () -> ()""")


@pytest.mark.parametrize(
    ("entry", "key", "value"),
    [
        ('"L1_cache_size_in_bytes" = 1024 : ui32', "cache.L1", 1024),
        ('"L1_cache_size_in_bytes" = 1024 : ui32', "L1_cache_size_in_bytes", 1024),
        ('"dlti.L2_cache_size_in_bytes" = 4096', "cache", {"L1": 32768, "L2": 4096}),
        ('"L3_cache_size_in_bytes" = "8192"', "cache.L3", 8192),
        ('"max_vector_op_width" = 4096 : ui32', "vector_bits", 4096),
        ('"vector_bits" = 64, "max_vector_op_width" = 32', "vector_bits", 64),
        ('"cache" = #dlti.map<"L1" = #dlti.map<"size_in_bytes" = 512>>', "cache.L1", 512),
        ('"cache" = #dlti.map<"L1d" = #dlti.map<"size_in_bytes" = 256>>', "cache.L1", 256),
    ],
)  # fmt: skip
def test_upstreams_keys_set_ours(entry, key, value):
    system = f'#dlti.target_system_spec<"CPU" = #dlti.target_device_spec<{entry}>>'
    text = f"module attributes {{dlti.target_system_spec = {system}}} {{}}"
    command = f"odsgen target get CPU {key} --target x86_64 --module - 2>&1"
    assert json.loads(pipeline(command, text)) == value


def test_upstreams_keys_work_on_the_command_line():
    assert (
        pipeline("odsgen target get cache.L1 --set L1_cache_size_in_bytes=9") == "9\n"
    )


def test_a_layout_counts_under_any_name():
    text = (
        f"module attributes {{my.layout = #dlti.dl_spec<index = 32>}} {{ {IDENTITY} }}"
    )
    assert "-> i32" in pipeline("mlir-opt --convert-func-to-llvm", text)
    assert "-> i32" in pipeline("odsgen opt --convert-to-llvm", text)


def index_of(bits):
    return f"dlti.dl_spec = #dlti.dl_spec<index = {bits}>"


@pytest.mark.parametrize(
    ("inner", "options", "bits"),
    [
        (index_of(32), "", 32),
        (index_of(16), "--target x86_64 --cpu skylake --set index_bits=64", 16),
        ('llvm.target_triple = "i686-linux-gnu"', "", 32),
        (
            'llvm.target = #llvm.target<triple = "wasm32", chip = "">',
            "--target host",
            32,
        ),
    ],
)
def test_an_inner_module_is_lowered_at_its_own_width(inner, options, bits):
    text = f"{IDENTITY}\nmodule attributes {{{inner}}} {{ {IDENTITY}\nmodule {{ {IDENTITY} }} }}"
    line = f"odsgen opt {options} --canonicalize --convert-to-llvm --reconcile-unrealized-casts"
    lowered = pipeline(f"{line} | mlir-opt", text)
    assert re.findall(r"arg0: i(\d+)\)", lowered) == ["64", str(bits), str(bits)]
    assert pipeline("not odsgen compile - --emit mlir 2>&1", text).startswith(
        "<stdin>:2:1:"
    )


def test_an_inner_module_is_not_folded_at_the_outer_width():
    function = """func.func @f() -> i1 {
      %big = arith.constant 40000 : index
      %zero = arith.constant 0 : index
      %negative = arith.cmpi slt, %big, %zero : index
      return %negative : i1
    }"""
    text = f"{function}\nmodule attributes {{{index_of(16)}}} {{ {function} }}"
    outer, inner = pipeline("odsgen opt --canonicalize", text).split("dl_spec", 1)
    assert "false" in outer
    assert "false" not in inner


def test_an_inner_module_is_checked_against_its_own_target(tmp_path):
    (defs := tmp_path / "wide.ods").write_text(
        'dialect wide\nop only() { verify target.index_bits == 64 else "it is too narrow" }\n'
    )
    text = f"wide.only : () -> ()\nmodule attributes {{{index_of(32)}}} {{\nwide.only : () -> ()\n}}"
    said = pipeline(f"not odsgen opt --defs {defs} --target x86_64 2>&1", text)
    assert said.count("error:") == 1
    assert said.startswith("<stdin>:3:1:")

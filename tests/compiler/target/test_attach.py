"""Lowered IR must mean to stock tools what it means to us."""

import re
import subprocess

import pytest

from odsgen.compiler.target.sources import built_in_targets
from tests.support.commands import odsgen, pipeline, tool

TO_LLVM_IR = "mlir-translate --mlir-to-llvmir"
COPY = """
func.func @copy(%a: memref<4xi96>, %b: memref<4xi96>) {
  memref.copy %a, %b : memref<4xi96> to memref<4xi96>
  return
}"""
CALLER = """
void copy(void *, void *, WORD, WORD, WORD, void *, void *, WORD, WORD, WORD);
int main(void) {
  __int128 a[5] = {1, 2, 3, 4, 5}, b[5] = {0};
  copy(a, a, 0, 4, 1, b, b, 0, 4, 1);
  return b[3] + b[4];
}"""
SIZES = """
llvm.func @sizes() -> i32 {
  %null = llvm.mlir.zero : !llvm.ptr
  %end = llvm.getelementptr %null[1] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(i8, i64, ptr, i8, f64)>
  %size = llvm.ptrtoint %end : !llvm.ptr to i32
  llvm.return %size : i32
}"""
SIZES_IN_C = "struct s { char a; long long b; void *c; char d; double e; };\nint sizes(void) { return sizeof(struct s); }"


def module(attributes, body=COPY):
    return f"module attributes {{\n{attributes}}} {{{body}}}"


@pytest.mark.parametrize(
    ("command", "word"),
    [
        ("compile - --emit mlir", "long"),
        ("compile - --emit mlir --set index_bits=32", "int"),
        ("opt --convert-to-llvm --reconcile-unrealized-casts", "long"),
    ],
)
def test_stock_copies_as_many_bytes_as_c_has(tmp_path, command, word):
    line = (
        f"odsgen {command} --target x86_64 | {TO_LLVM_IR} | llc -relocation-model=pic"
    )
    (tmp_path / "copy.s").write_text(pipeline(line, COPY))
    (tmp_path / "main.c").write_text(CALLER.replace("WORD", word))
    subprocess.run(["cc", "main.c", "copy.s", "-o", "main"], cwd=tmp_path, check=True)
    assert subprocess.run(tmp_path / "main").returncode == 4


@pytest.mark.parametrize("name", sorted(built_in_targets().keys() - {"xe"}))
def test_stock_folds_a_size_as_clang_does(name):
    ir = pipeline(f"odsgen compile - --target {name} --emit mlir | {TO_LLVM_IR}", SIZES)
    triple = re.search('target triple = "(.*)"', ir)[1]
    options = ["-x", "c", "-", "-S", "-emit-llvm", "-O1", "-nogpulib", "-o", "-"]
    theirs = tool("clang", "-target", triple, *options, input=SIZES_IN_C).output
    assert re.search(r"ret i32 \d+\n", theirs)[0] in pipeline("opt -O1 -S", ir)


@pytest.mark.parametrize(
    ("options", "type", "instruction"),
    [
        ("--target x86_64_v4", "vector<16xi32>", "%zmm"),
        ("--target x86_64 --features avx2", "vector<8xi32>", "%ymm"),
        ("--target i686", "vector<4xi32>", "%xmm"),
        ("--target aarch64_sve", "vector<[4]xi32>", "z0.s"),
        ("--target riscv64_v", "vector<[4]xi32>", "vadd.vv"),
        ("--target wasm32", "vector<4xi32>", "i32x4"),
    ],
)
def test_llc_needs_no_options(options, type, instruction):
    text = f"""func.func @f(%a: {type}, %b: {type}) -> {type} {{
      %c = arith.addi %a, %b : {type}
      return %c : {type}
    }}"""
    lowered = pipeline(f"odsgen compile - {options} --emit mlir", text)
    assert instruction in pipeline(f"{TO_LLVM_IR} | llc", lowered)
    again = pipeline("mlir-opt | odsgen compile - --emit mlir | mlir-opt", lowered)
    assert again == pipeline("mlir-opt", lowered)


@pytest.mark.parametrize(
    ("attributes", "message"),
    [
        ("dlti.dl_spec = #dlti.dl_spec<i64 = dense<32> : vector<2xi64>>", "alignment of i64 as 32"),
        ("dlti.dl_spec = #dlti.dl_spec<i96 = dense<64> : vector<2xi64>>", "with 128"),
        ("dlti.dl_spec = #dlti.dl_spec<!llvm.ptr = dense<32> : vector<4xi64>>", "size of !llvm.ptr"),
        ('dlti.dl_spec = #dlti.dl_spec<"dlti.endianness" = "big">', "big"),
        ('llvm.data_layout = "E-i64:64"', "byte order as big"),
        ('llvm.data_layout = "e-p:32:32-i64:64"', "size of !llvm.ptr as 32"),
        ('llvm.target_triple = "aarch64", llvm.target = #llvm.target<triple = "x86_64", chip = "">', "names x86_64"),
    ],
)  # fmt: skip
def test_a_layout_that_llvm_would_not_use_is_refused(attributes, message):
    said = pipeline("not odsgen compile - --target x86_64 2>&1", module(attributes))
    assert said.startswith("<stdin>:2:")
    assert message in said


def test_a_later_triple_sets_the_modules_layout_aside():
    lowered = pipeline("odsgen compile - --target i686 --emit mlir", SIZES)
    line = "odsgen compile - --set triple=x86_64-linux-gnu --emit mlir"
    assert "ret i32 40" in pipeline(f"{line} | {TO_LLVM_IR} | opt -O1 -S", lowered)


def test_a_module_that_displaces_the_named_target_is_pointed_out():
    text = module('llvm.target_triple = "aarch64-linux-gnu"')
    said = odsgen("compile", "-", "--target", "x86_64", input=text).messages
    assert said.startswith("<stdin>:2:1: warning: the module's triple takes the place")
    assert not odsgen("compile", "-", "--target", "aarch64_sve", input=text).messages


def test_lowered_functions_follow_a_later_cpu():
    text = """func.func @f(%a: vector<8xi32>) -> vector<8xi32> {
      %b = arith.muli %a, %a : vector<8xi32>
      return %b : vector<8xi32>
    }"""
    lowered = pipeline("odsgen compile - --target x86_64_v3 --emit mlir", text)
    assert "%ymm" not in pipeline("odsgen compile - --cpu nehalem", lowered)


@pytest.mark.parametrize("features", ["+d", "-d", "-f"])
def test_a_riscv_object_has_the_float_abi_that_ours_has(tmp_path, features):
    command = f"odsgen compile - --target riscv64_v --features={features} --emit"
    ours, theirs = tmp_path / "ours.o", tmp_path / "theirs.o"
    pipeline(f"{command} obj -o {ours}", SIZES)
    pipeline(f"{command} mlir | {TO_LLVM_IR} | llc -filetype=obj -o {theirs}", SIZES)
    # Bits 1 and 2 of the ELF header's `e_flags`.
    assert ours.read_bytes()[48] & 6 == theirs.read_bytes()[48] & 6

import json
import math
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from odsgen.dialects.pipeline import BarePointers, Error, Target, compile
from tests.support.commands import odsgen, pipeline

EXP = "(%x: f64) -> f64 { %r = llvm.intr.exp(%x) : (f64) -> f64 llvm.return %r : f64 }"


@pytest.mark.parametrize(
    ("text", "name"),
    [
        (f"llvm.func hidden @exp{EXP}", "exp"),
        (f"llvm.func weak @exp{EXP}", "exp"),
        (f"llvm.mlir.global @exp(1 : i32) : i32 llvm.func @f{EXP}", "f"),
    ],
)
def test_a_symbol_does_not_hide_the_maths_librarys(text, name):
    printed = pipeline(f"odsgen run - -O0 --entry {name} --arg 1", text)
    assert json.loads(printed)["results"] == [math.e]


@pytest.mark.parametrize(
    ("variable", "message"),
    [
        ("thread_local @g(7 : i32)", "no thread-local storage"),
        ("@g(7 : i32) {alignment = 1048576}", "more than a page"),
        ("@_GLOBAL_OFFSET_TABLE_(7 : i32)", "the linker keeps that name"),
    ],
)
def test_what_the_jit_cannot_load_still_compiles(variable, message):
    kernel = compile(f"llvm.func @f{EXP}\nllvm.mlir.global {variable} : i32")
    assert "global i32 7" in kernel.llvm_ir
    with pytest.raises(Error, match=f"2:1: error: .*{message}"):
        kernel.f(1)


def test_code_for_another_system_is_not_called():
    target = Target("x86_64", settings={"triple": "x86_64-pc-windows-elf"})
    with pytest.raises(Error, match="cannot be called"):
        compile(f"llvm.func @f{EXP}", target).f(1)


def test_threads_share_the_globals():
    text = "llvm.mlir.global @g(0 : i32) : i32" + "".join(f"""
        llvm.func @f{n}() -> i64 {{
          %p = llvm.mlir.addressof @g : !llvm.ptr
          %n = llvm.ptrtoint %p : !llvm.ptr to i64
          llvm.return %n : i64
        }}""" for n in range(4))
    kernel = compile(text)
    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(lambda n: kernel[f"f{n}"](), range(4)))) == 1


@pytest.mark.parametrize(
    "options",
    [
        {"target": "host"},
        {"memrefs": BarePointers},
        {"results": "a"},
        {"dialects": ["arith"]},
    ],
)
def test_an_argument_of_the_wrong_kind_is_named(options):
    with pytest.raises(TypeError, match=f"^`{next(iter(options))}`"):
        compile("", **options)


def test_an_unused_op_needs_no_feature():
    text = """func.func @f(%a: vector<4xi16>) {
      %r = arm_neon.smull %a, %a : vector<4xi16> to vector<4xi32>
      return
    }"""
    assert odsgen("compile", "-", "--target", "x86_64", input=text).status == 0


def test_an_array_is_as_aligned_as_the_function_says():
    kernel = compile("func.func @f(%m: memref<?xi8> {llvm.align = 64}) { return }")
    bytes = np.zeros(128, np.int8)
    start = -bytes.ctypes.data % 64
    assert kernel.f(bytes[start:]) is None
    with pytest.raises(ValueError, match="not aligned to 64 bytes"):
        kernel.f(bytes[start + 16 :])


def test_a_gpus_kernel_can_be_tried_on_a_cpu():
    text = "func.func @f(%n: i32) -> i32 attributes {nvvm.kernel} { return %n : i32 }"
    assert json.loads(pipeline("odsgen run - --entry f --arg 5", text))["results"] == [
        5
    ]

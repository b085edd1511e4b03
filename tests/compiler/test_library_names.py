"""A function or a global may have the name of a routine that LLVM calls by itself."""

import ctypes
import json
import math
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest

from odsgen.compiler.backend.library_names import BUILTINS
from odsgen.dialects.pipeline import compile
from tests.support.commands import odsgen, pipeline

OWN_EXP = """func.func VISIBILITY @exp(%x: f64) -> f64 attributes {no_inline} {
  %r = arith.negf %x : f64
  return %r : f64
}
func.func @both(%x: f64) -> f64 {
  %one = arith.constant 1.0 : f64
  %own = func.call @exp(%one) : (f64) -> f64
  %e = math.exp %x : f64
  %r = arith.addf %e, %own : f64
  return %r : f64
}"""
GLOBAL_EXP = """memref.global VISIBILITY @exp : memref<f64> = dense<-1.0>
func.func @both(%x: f64) -> f64 {
  %m = memref.get_global @exp : memref<f64>
  %own = memref.load %m[] : memref<f64>
  %e = math.exp %x : f64
  %r = arith.addf %e, %own : f64
  return %r : f64
}"""
PRIVATE = [
    OWN_EXP.replace("VISIBILITY", "private"),
    GLOBAL_EXP.replace("VISIBILITY", '"private"'),
]
PUBLIC = [text.replace("VISIBILITY", "") for text in (OWN_EXP, GLOBAL_EXP)]
LLC = "llc -relocation-model=pic -filetype=obj"
TO_OBJECT = [
    "--emit obj -O0",
    "--emit obj --versions x86_64,x86_64_v3",
    "--emit asm | clang -c -xassembler -",
    f"--emit llvm | {LLC}",
    f"--emit mlir | mlir-translate --mlir-to-llvmir | opt -O2 -S | {LLC}",
]


def shared_library(text, way, folder):
    pipeline(f"odsgen compile - {way} -o {folder}/k.o", text)
    subprocess.run(
        ["cc", "-shared", "-Wl,-Bsymbolic", "k.o", "-lm", "-o", "k.so"],
        cwd=folder,
        check=True,
    )
    return ctypes.CDLL(str(folder / "k.so"))


@pytest.mark.parametrize("way", TO_OBJECT)
@pytest.mark.parametrize("text", PRIVATE, ids=["function", "global"])
def test_a_private_symbol_leaves_its_name_to_the_library(text, way, tmp_path):
    both = shared_library(text, way, tmp_path).both
    both.restype = ctypes.c_double
    assert both(ctypes.c_double(2)) == math.exp(2) - 1


@pytest.mark.parametrize("text", PUBLIC, ids=["function", "global"])
def test_a_public_symbol_runs_and_is_refused_where_it_would_be_linked(text):
    assert compile(text).both(2) == math.exp(2) - 1
    ran = pipeline("odsgen run - --target riscv64_v --entry both --arg 2", text)
    assert json.loads(ran)["results"] == [math.exp(2) - 1]
    for options in (
        "--emit obj", "--emit llvm", "--emit mlir", "--versions x86_64,x86_64_v3",
        "--target wasm32", "--target i686", "--set triple=arm64-apple-macosx",
    ):  # fmt: skip
        done = odsgen("compile", "-", *options.split(), input=text)
        assert (
            ":1:1: error: @exp would take the place of the library's" in done.messages
        ), options


@pytest.mark.parametrize(
    ("name", "type", "op"),
    [
        ("__divti3", "i128", "%r = arith.divsi %x, %y : i128"),
        ("fmodf", "f32", "%r = arith.remf %x, %y : f32"),
        (
            "memmove",
            "memref<?xi8>",
            "memref.copy %x, %y : memref<?xi8> to memref<?xi8>",
        ),
        ("free", "memref<f32>", "memref.dealloc %x : memref<f32>"),
        ("abort", "i1", 'cf.assert %x, "no"'),
    ],
)
def test_each_kind_of_routine_is_seen(name, type, op):
    result = f"%r : {type}" if op.startswith("%r") else ""
    text = f"""func.func @{name}() {{ return }}
    func.func @f(%x: {type}, %y: {type}) -> ({type if result else ""}) {{
      {op}
      return {result}
    }}"""
    done = odsgen("compile", "-", "--target", "x86_64", input=text)
    assert done.status == 1
    assert re.search(rf"error: .*`{name}`", done.messages)
    assert ":1:1: " in done.messages


@pytest.mark.parametrize("way", ["--emit obj", TO_OBJECT[-1]])
def test_the_optimiser_makes_no_call_of_a_name_that_is_taken(way, tmp_path):
    text = """func.func @memset() { return }
    func.func @clear(%m: memref<4096xi8>) attributes {llvm.bareptr} {
      %first = arith.constant 0 : index
      %step = arith.constant 1 : index
      %end = arith.constant 4096 : index
      %zero = arith.constant 0 : i8
      scf.for %i = %first to %end step %step { memref.store %zero, %m[%i] : memref<4096xi8> }
      return
    }"""
    data = np.ones(4096, np.int8)
    shared_library(text, way, tmp_path).clear(ctypes.c_void_p(data.ctypes.data))
    assert not data.any()


def test_a_name_that_the_code_does_not_need_is_free():
    text = """func.func @fabs(%x: f64) -> f64 {
      %r = math.absf %x : f64
      return %r : f64
    }"""
    assert "\nfabs:" in pipeline("odsgen compile - --target aarch64", text)


def test_every_routine_of_llvms_back_ends_is_known():
    include = Path(pipeline("llvm-config --includedir").strip())
    table = (include / "llvm/IR/RuntimeLibcalls.inc").read_text()
    names = set(re.findall(r"impl_\w+ = \d+, // ([a-z]\w*)$", table, re.MULTILINE))
    # The table also has what the optimiser only reasons about, and libraries that we never choose.
    analysed = (include / "llvm/Analysis/TargetLibraryInfo.td").read_text()
    foreign = r"armpl|amd_|objc|emscripten|hexagon|v[a-z0-9]*f$"
    called = {n for n in names if f'"{n}"' not in analysed and not re.match(foreign, n)}
    assert len(called) > 50
    assert called <= BUILTINS

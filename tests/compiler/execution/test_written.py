"""A read-only array is refused just where the function may write it."""

import numpy as np
import pytest

from odsgen.dialects.pipeline import compile

HELPERS = """
func.func private @getpid(T)
func.func private @clear(%m: T) {
  %zero = arith.constant 0 : i32
  memref.store %zero, %m[] : T
  return
}
func.func private @second(%a: T, %b: T) -> T { return %b : T }
func.func private @again(%m: T, %c: i1) -> T {
  %r = scf.if %c -> T {
    %no = arith.constant false
    %inner = func.call @again(%m, %no) : (T, i1) -> T
    scf.yield %inner : T
  } else { scf.yield %m : T }
  return %r : T
}
"""
# Each body, and which of %x and %y it may write.
CASES = {
    "load": ("%v = memref.load %x[] : T\n memref.store %v, %y[] : T", "y"),
    "copy": ("memref.copy %x, %y : T to T", "y"),
    "view": (
        "%v = memref.cast %x : T to memref<i32, strided<[], offset: ?>>\n"
        "memref.copy %y, %v : T to memref<i32, strided<[], offset: ?>>",
        "x",
    ),
    "call": ("call @clear(%y) : (T) -> ()", "y"),
    "result": ("%r = call @second(%x, %y) : (T, T) -> T\n CLEAR", "y"),
    "recursion": ("%r = call @again(%x, %c) : (T, i1) -> T\n CLEAR", "x"),
    "outside": ("call @getpid(%x) : (T) -> ()", "x"),
    "select": ("%r = arith.select %c, %x, %y : T\n CLEAR", "xy"),
    "branch": ("cf.br ^b(%x, %y : T, T)\n ^b(%q: T, %r: T):\n CLEAR", "y"),
    "carried": (
        "%q, %r = scf.for %i = %n to %k step %k iter_args(%a = %x, %b = %y) -> (T, T) {"
        " scf.yield %a, %b : T, T }\n CLEAR",
        "y",
    ),
    "swapped": (
        "%q, %r = scf.for %i = %n to %k step %k iter_args(%a = %x, %b = %y) -> (T, T) {"
        " scf.yield %b, %a : T, T }\n CLEAR",
        "xy",
    ),
    "stored": (
        "%cell = memref.alloca() : memref<T>\n memref.store %x, %cell[] : memref<T>\n"
        "%r = memref.load %cell[] : memref<T>\n CLEAR",
        "x",
    ),
    "address": (
        "%a = memref.extract_aligned_pointer_as_index %y : T -> index\n"
        "%w = arith.index_cast %a : index to i64\n"
        "%p = llvm.inttoptr %w : i64 to !llvm.ptr\n llvm.store %c, %p : i1, !llvm.ptr",
        "y",
    ),
}


@pytest.fixture(scope="module")
def kernel():
    functions = [
        f"func.func @{name}(%x: T, %y: T, %c: i1, %n: index, %k: index) {{\n{body}\nreturn\n}}"
        for name, (body, _) in CASES.items()
    ]
    text = "\n".join([HELPERS, *functions]).replace(
        "CLEAR", "call @clear(%r) : (T) -> ()"
    )
    return compile(text.replace("T", "memref<i32>"), level=0)


@pytest.mark.parametrize("name", CASES)
def test_which_arguments_must_be_writable(kernel, name):
    refused = ""
    for frozen in "xy":
        arrays = {each: np.array(1, np.int32) for each in "xy"}
        arrays[frozen].flags.writeable = False
        try:
            kernel[name](*arrays.values(), True, 0, 1)
        except ValueError as fault:
            refused += frozen if "read-only" in str(fault) else str(fault)
        assert arrays[frozen] == 1
    assert refused == CASES[name][1]

"""Constants that are not spelt `dense<[...]>`, and long ones, have NumPy's values."""

import json

import numpy as np
import pytest

from odsgen.dialects.pipeline import compile
from tests.support.commands import odsgen, pipeline

BLOB = np.arange(4, dtype="<i4").tobytes().hex()
RESOURCES = f'{{-# dialect_resources: {{builtin: {{w: "0x04000000{BLOB}"}}}} #-}}'
SPELLINGS = {
    "dense_resource<w>": [[0, 1], [2, 3]],
    "sparse<[[0, 1], [1, 0]], [5, -6]>": [[0, 5], [-6, 0]],
    "sparse<1, 7>": [[0, 0], [0, 7]],
    "sparse<>": [[0, 0], [0, 0]],
}


def holding(elements):
    return f"""memref.global "private" constant @g : memref<2x2xi32> = {elements}
    llvm.mlir.global constant @l({elements} : tensor<2x2xi32>) : !llvm.array<2 x array<2 x i32>>
    func.func @f() -> (memref<2x2xi32>, vector<2x2xi32>, i32, i32) {{
      %m = memref.get_global @g : memref<2x2xi32>
      %v = arith.constant {elements} : vector<2x2xi32>
      %twice = arith.addi %v, %v : vector<2x2xi32>
      %lane = vector.extract %v[1, 0] : i32 from vector<2x2xi32>
      %l = llvm.mlir.addressof @l : !llvm.ptr
      %at = llvm.getelementptr %l[3] : (!llvm.ptr) -> !llvm.ptr, i32
      %last = llvm.load %at : !llvm.ptr -> i32
      return %m, %twice, %lane, %last : memref<2x2xi32>, vector<2x2xi32>, i32, i32
    }}
    {RESOURCES}"""


@pytest.mark.parametrize("elements", SPELLINGS)
def test_sparse_and_resource_elements_run(elements):
    expected = np.array(SPELLINGS[elements])
    buffer, twice, lane, last = compile(pipeline("odsgen opt", holding(elements))).f()
    assert np.array_equal(buffer, expected) and np.array_equal(twice, 2 * expected)
    assert (lane, last) == (expected[1, 0], expected[1, 1])


def test_lowered_ir_keeps_its_resources():
    lowered = pipeline("odsgen compile - --emit mlir", holding("dense_resource<w>"))
    assert "[i32 2, i32 3]" in pipeline("mlir-translate --mlir-to-llvmir", lowered)


@pytest.mark.parametrize(
    ("declared", "words"),
    [
        ("memref<4xi32> = dense_resource<__elided__>", "no data for the resource"),
        ("memref<5xi32> = dense_resource<w>", "has 16 bytes"),
        ("memref<999999999xi8> = dense<1>", "limited to 256 MiB"),
        ("memref<999999999xi8> = sparse<0, 1>", "limited to 256 MiB"),
    ],
)
def test_elements_with_no_numbers_are_refused_at_their_line(declared, words):
    text = f"memref.global @g : {declared}\n{RESOURCES}"
    assert odsgen("opt", "--convert-to-llvm", input=text).status == 0
    messages = odsgen("compile", "-", input=text).messages
    assert messages.startswith("<stdin>:1:1: error") and words in messages


@pytest.mark.parametrize(
    ("type", "dtype"), [("i8", "i1"), ("i16", "i2"), ("f32", "f4"), ("f64", "f8")]
)
def test_long_constants(type, dtype):
    values = np.random.default_rng(0).integers(-99, 99, (3, 2000)).astype(dtype)
    buffer = f"memref<3x2000x{type}>"
    text = f"""memref.global constant @g : {buffer} = dense<"0x{values.tobytes().hex()}">
    func.func @f() -> {buffer} {{
      %m = memref.get_global @g : {buffer}
      return %m : {buffer}
    }}"""
    [result] = json.loads(pipeline("odsgen run - --entry f", text))["results"]
    assert np.array_equal(result, values)


def test_a_long_constant_has_the_targets_byte_order(tmp_path):
    values = np.arange(5000, dtype="<i4")
    text = f'memref.global @g : memref<5000xi32> = dense<"0x{values.tobytes().hex()}">'
    object_file = tmp_path / "g.o"
    text = f'module attributes {{llvm.target_triple = "s390x-linux-gnu"}} {{ {text} }}'
    options = "--emit=obj", "-o", object_file
    assert odsgen("compile", "-", *options, input=text).status == 0
    assert values.astype(">i4").tobytes() in object_file.read_bytes()

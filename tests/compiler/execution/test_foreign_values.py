"""Pointers, complex numbers, and arrays that are not NumPy's."""

import array
import ctypes
import gc
import json

import numpy as np
import pytest

from odsgen.dialects.pipeline import compile
from tests.support.commands import pipeline

TEXT = """
func.func @first(%m: memref<?xi32, strided<[?]>>) -> i32 {
  %c0 = arith.constant 0 : index
  %v = memref.load %m[%c0] : memref<?xi32, strided<[?]>>
  return %v : i32
}
func.func @set(%m: memref<?xi32>, %v: i32) -> memref<?xi32> {
  %c0 = arith.constant 0 : index
  memref.store %v, %m[%c0] : memref<?xi32>
  return %m : memref<?xi32>
}
func.func @set_any(%any: memref<*xi32>, %v: i32) {
  %m = memref.cast %any : memref<*xi32> to memref<?xi32>
  %same = call @set(%m, %v) : (memref<?xi32>, i32) -> memref<?xi32>
  return
}
func.func @apart(%a: memref<?xi32> {llvm.noalias}, %b: memref<?xi32>) {
  memref.copy %a, %b : memref<?xi32> to memref<?xi32>
  return
}
func.func @lanes(%v: vector<2xi32>) -> vector<2xi32> { return %v : vector<2xi32> }
llvm.func @peek(%p: !llvm.ptr) -> i32 {
  %v = llvm.load %p : !llvm.ptr -> i32
  llvm.return %v : i32
}
func.func @poke(%p: !llvm.ptr, %v: i32) {
  llvm.store %v, %p : i32, !llvm.ptr
  return
}
func.func @move(%from: !llvm.ptr, %to: !llvm.ptr {llvm.noalias}) {
  %v = llvm.load %from : !llvm.ptr -> i32
  llvm.store %v, %to : i32, !llvm.ptr
  return
}
func.func @same(%p: !llvm.ptr) -> !llvm.ptr { return %p : !llvm.ptr }
func.func @swap(%m: memref<2xcomplex<f32>>, %z: complex<f32>) -> complex<f32> {
  %c1 = arith.constant 1 : index
  %old = memref.load %m[%c1] : memref<2xcomplex<f32>>
  memref.store %z, %m[%c1] : memref<2xcomplex<f32>>
  return %old : complex<f32>
}
"""


@pytest.fixture(scope="module")
def kernel():
    return compile(TEXT, level=0)


class Tensor:
    """It has DLPack alone."""

    def __init__(self, numbers):
        self.numbers = numbers

    def __dlpack__(self, **options):
        return self.numbers.__dlpack__(**options)

    def __dlpack_device__(self):
        return self.numbers.__dlpack_device__()


class OldTensor(Tensor):
    """As before DLPack 1.0."""

    def __dlpack__(self, stream=None):
        return self.numbers.__dlpack__()


def read_only():
    numbers = np.int32([4, 5])
    numbers.flags.writeable = False
    return numbers


@pytest.mark.parametrize(
    "wrap", [Tensor, OldTensor, memoryview, np.ctypeslib.as_ctypes]
)
def test_any_array_is_used_in_place(kernel, wrap):
    numbers = np.int32([4, 5])
    assert kernel.first(wrap(numbers)) == kernel.peek(wrap(numbers)) == 4
    assert np.shares_memory(kernel.set(wrap(numbers), 6), numbers)
    assert numbers[0] == 6
    kernel.set_any(wrap(numbers), 7)
    assert numbers[0] == 7
    kernel.poke(wrap(numbers), 8)
    assert kernel.lanes(wrap(numbers)).tolist() == [8, 5]
    with pytest.raises(ValueError, match="overlaps argument 1"):
        kernel.apart(wrap(numbers), wrap(numbers))


def test_a_returned_view_keeps_a_buffer_alive(kernel):
    view = kernel.set(array.array("i", range(100_000)), 7)
    gc.collect()
    assert view[[0, -1]].tolist() == [7, 99_999]


@pytest.mark.parametrize("wrap", [Tensor, memoryview, np.asarray])
def test_read_only_memory_is_read_and_never_written(kernel, wrap):
    assert kernel.first(wrap(read_only()[::-1])) == 5
    assert kernel.peek(wrap(read_only())) == 4
    for writer in (kernel.set, kernel.set_any, kernel.poke):
        with pytest.raises(ValueError, match="read-only"):
            writer(wrap(read_only()), 1)


def test_pointers_of_every_kind(kernel):
    cell = ctypes.c_int32(3)
    address = ctypes.addressof(cell)
    kinds = [
        address,
        ctypes.c_void_p(address),
        ctypes.byref(cell),
        ctypes.pointer(cell),
    ]
    assert [kernel.same(each) for each in (*kinds, cell)] == [address] * 5
    assert kernel.same(None) == kernel.same(ctypes.c_void_p()) == 0
    assert kernel.peek(b"\x01\x01\x01\x01") == 0x01010101
    numbers = np.int32([0])
    kernel.move(ctypes.byref(cell), numbers)
    assert numbers[0] == 3
    with pytest.raises(ValueError, match="overlaps argument 1"):
        kernel.move(numbers, numbers)


@pytest.mark.parametrize(
    ("name", "value", "exception", "message"),
    [
        ("first", b"1234", TypeError, "dtype is uint8"),
        ("first", OldTensor(read_only()), TypeError, "cannot be used through DLPack"),
        ("peek", np.int32([1, 2, 3])[::2], ValueError, "has gaps"),
        ("peek", np.array([None]), TypeError, "Python objects"),
        ("peek", "text", TypeError, "which str does not"),
        ("peek", 1.5, TypeError, "not an integer"),
        ("peek", -1, ValueError, "out of range"),
    ],
)
def test_wrong_values_are_refused(kernel, name, value, exception, message):
    with pytest.raises(exception, match=f"argument 1 of @{name} .*{message}"):
        kernel[name](value)


def test_complex_numbers(kernel):
    numbers = np.complex64([1 + 2j, 3 + 4j])
    assert kernel.swap(numbers, 5j) == 3 + 4j
    assert numbers.tolist() == [1 + 2j, 5j]
    command = "odsgen run - --entry swap --arg [[1,2],[3,4]] --arg [0,5.5]"
    assert json.loads(pipeline(command, TEXT)) == {
        "results": [[3, 4]],
        "buffers": [[[1, 2], [0, 5.5]]],
    }

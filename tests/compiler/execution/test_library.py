import gc
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from odsgen.compiler.backend.codegen import object_code
from odsgen.compiler.execution import Library, UndefinedSymbol, is_passable, returning
from odsgen.generator.runtime.support.diagnostics import Error
from tests.compiler.execution.kernels import (
    HOST,
    copying,
    descriptor,
    entry,
    load,
    signature,
)


def identity(type, llvm_type, **options):
    return load(copying(llvm_type), f"({type}) -> {type}", **options)


@pytest.mark.parametrize(
    ("type", "llvm_type", "given", "expected"),
    [
        ("i1", "i8", np.True_, True),
        ("i8", "i8", 255, -1),
        ("ui8", "i8", np.int64(255), 255),
        ("si24", "i32", -5, -5),
        ("index", "i64", 2**64 - 2, -2),
        ("i128", "i128", -(2**100), -(2**100)),
        ("f16", "half", 0.1, float(np.float16(0.1))),
        ("bf16", "bfloat", 3, 3.0),
        ("f32", "float", np.float64(0.1), float(np.float32(0.1))),
        ("f80", "x86_fp80", 2**63 + 1, np.longdouble(2**63) + 1),
        ("f128", "fp128", -0.1, np.longdouble(-0.1)),
    ],
)
def test_scalars_come_back(type, llvm_type, given, expected):
    result = identity(type, llvm_type)(given)
    assert result == expected and isinstance(result, expected.__class__)


@pytest.mark.parametrize(
    ("type", "given", "exception", "message"),
    [
        ("i8", 256, ValueError, "-128 to 255"),
        ("si8", 128, ValueError, "-128 to 127"),
        ("ui8", -1, ValueError, "0 to 255"),
        ("i8", 1.0, TypeError, "not an integer"),
        ("f16", 1e6, ValueError, "out of range"),
        ("f32", "1", TypeError, "not a number"),
        ("vector<2xi8>", [1, 2, 3], ValueError, r"shape \[3\], not \[2\]"),
        ("vector<2xi8>", np.zeros(2), TypeError, "float64, not int8 or uint8"),
    ],
)
def test_wrong_values_are_refused(type, given, exception, message):
    with pytest.raises(exception, match=f"argument 1 of @f .*{message}"):
        identity(type, "i8")(given)


def test_the_count_is_checked_and_no_result_is_none():
    nothing = load(entry(1, ""), "(i32) -> ()")
    assert nothing(1) is None
    with pytest.raises(TypeError, match=r"takes 1 argument \(i32\), but got 2"):
        nothing(1, 2)


@pytest.mark.parametrize(
    ("type", "llvm_type", "value"),
    [
        ("vector<f32>", "float", np.array(2.5, np.float32)),
        ("vector<2x3xi16>", "[6 x i16]", np.int16([[1, 2], [3, 4], [5, -6]]).T),
        ("vector<3xi1>", "[3 x i8]", np.array([True, False, True])),
        ("vector<2xbf16>", "[2 x i16]", np.float32([1.5, -256])),
    ],
)
def test_vectors_come_back_as_arrays(type, llvm_type, value):
    function = identity(type, llvm_type)
    np.testing.assert_array_equal(function(value), value, strict=True)
    np.testing.assert_array_equal(function(value.tolist()), value, strict=True)


MATRIX = np.arange(24, dtype=np.int32).reshape(4, 6)
STRIDED = "memref<?x?xi32, strided<[?, ?], offset: ?>>"


@pytest.mark.parametrize(
    ("type", "array"),
    [
        ("memref<?x6xi32>", MATRIX),
        ("memref<?x?xi32>", MATRIX[1:2, :3]),
        (STRIDED, MATRIX.T),
        (STRIDED, MATRIX[::-1, 1::2]),
        ("memref<2x2xi32, strided<[6, 1], offset: 7>>", MATRIX[1:3, 1:3]),
    ],
)
@pytest.mark.parametrize("index_bits", [32, 64])
def test_an_array_passes_without_a_copy(type, array, index_bits):
    function = identity(type, descriptor(2, f"i{index_bits}"), index_bits=index_bits)
    result = function(array)
    np.testing.assert_array_equal(result, array, strict=True)
    assert result.ctypes.data == array.ctypes.data


def test_a_kernel_finds_an_element_by_the_descriptor():
    body = f"""
      %d = load {descriptor(2)}, ptr %s0
      %base = extractvalue {descriptor(2)} %d, 1
      %offset = extractvalue {descriptor(2)} %d, 2
      %row = extractvalue {descriptor(2)} %d, 4, 0
      %index = add i64 %offset, %row
      %at = getelementptr i32, ptr %base, i64 %index
      store i32 -1, ptr %at"""
    type = "(memref<?x?xi32, strided<[?, 1], offset: 3>>) -> ()"
    array = np.zeros((4, 6), np.uint32)
    load(entry(1, body), type, written=[0])(array[::2, 1:])
    assert np.argwhere(array).tolist() == [[2, 1]]


@pytest.mark.parametrize(
    ("type", "array", "exception", "message"),
    [
        ("memref<?xi32>", [1], TypeError, "which list does not"),
        ("memref<?xi32>", np.zeros(2, np.float32), TypeError, "dtype is float32"),
        ("memref<?xi32>", np.zeros(2, ">i4"), TypeError, "dtype is >i4"),
        ("memref<?xui32>", MATRIX[0], TypeError, "int32, not uint32"),
        ("memref<?xi32>", MATRIX, ValueError, "rank 2, not 1"),
        ("memref<?x5xi32>", MATRIX, ValueError, r"\[4, 6\], not \[\?, 5\]"),
        ("memref<?xi32>", MATRIX[0, ::2], ValueError, "not C-contiguous"),
        ("memref<?x?xi32, strided<[?, 1]>>", MATRIX.T, ValueError, "axis 1"),
        ("memref<?xi32>", np.zeros(9, "u1")[1:].view("i4"), ValueError, "aligned"),
        ("memref<?xi32>", np.frombuffer(bytes(8), "i4"), ValueError, "read-only"),
        ("memref<?xi32>", np.zeros(1 << 15, "i4"), ValueError, "index of 16 bits"),
    ],
)
def test_wrong_arrays_are_refused(type, array, exception, message):
    function = load(entry(2, ""), f"(i8, {type}) -> ()", written=[1], index_bits=16)
    with pytest.raises(exception, match=f"argument 2 of @f .*{message}"):
        function(0, array)


def test_a_returned_argument_is_kept_alive_and_stays_read_only():
    array = np.arange(5.0)
    array.flags.writeable = False
    alive = weakref.ref(array)
    result = identity("memref<?xf64>", descriptor(1))(array)
    del array
    assert alive() is not None and not result.flags.writeable


def returning_memory(allocated, aligned, setup=""):
    body = f"""{setup}
      %d0 = insertvalue {descriptor(1)} {{ptr null, ptr null, i64 0, [1 x i64] [i64 2], [1 x i64] [i64 1]}}, ptr {allocated}, 0
      %d = insertvalue {descriptor(1)} %d0, ptr {aligned}, 1
      store {descriptor(1)} %d, ptr %s0
      store {descriptor(1)} %d, ptr %s1"""
    return entry(2, body)


@pytest.fixture
def freed(monkeypatch):
    addresses = []
    monkeypatch.setattr(returning._Allocation, "_free", addresses.append)
    return addresses


def test_a_returned_allocation_is_freed_once(freed):
    setup = "%p = call ptr @malloc(i64 8)\nstore [2 x i32] [i32 7, i32 8], ptr %p"
    ir = "declare ptr @malloc(i64)\n" + returning_memory("%p", "%p", setup)
    first, second = load(ir, "() -> (memref<?xi32>, memref<2xi32>)")()
    address, tail = first.ctypes.data, second[1:]
    assert first.tolist() == [7, 8] and first.flags.writeable
    del first, second
    assert freed == []
    del tail
    assert freed == [address]


def test_a_returned_global_outlives_its_library(freed):
    ir = "@g = private constant [2 x i32] [i32 3, i32 4]\n"
    ir += returning_memory("inttoptr (i64 u0xDEADBEEF to ptr)", "@g")
    array = load(ir, "() -> (memref<2xi32>, memref<2xi32>)")()[0]
    gc.collect()
    assert array.tolist() == [3, 4] and not array.flags.writeable
    del array
    assert freed == []


def test_an_undefined_symbol_is_an_error(capfd):
    ir = "declare void @nowhere()\n" + entry(0, "call void @nowhere()")
    with pytest.raises(UndefinedSymbol) as fault:
        load(ir, "() -> ()")
    assert fault.value.symbol == "nowhere"
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("type", ["vector<[4]xf32>", "tuple<>", "tensor<2xf32>"])
def test_other_types_are_refused_when_called(type):
    unpassable = signature(f"({type}) -> ()")
    assert not is_passable(unpassable.arguments[0])
    function = Library(object_code("", HOST, 0)).function(unpassable)
    with pytest.raises(Error, match=r"k\.mlir:1:1: error: cannot call @f"):
        function(0)


def test_threads_do_not_share_slots():
    body = "call i32 @usleep(i32 100)\n%x = load i64, ptr %s0\nstore i64 %x, ptr %s1"
    slow = load("declare i32 @usleep(i32)\n" + entry(2, body), "(i64) -> i64")
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(slow, range(200))) == list(range(200))

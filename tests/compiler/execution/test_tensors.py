"""Tensors as arguments and results: from Python, from `odsgen run` and in a header."""

import json

import numpy as np
import pytest

from odsgen.dialects.pipeline import compile, parse, run_passes
from tests.support.commands import odsgen

TEXT = """
func.func @negate(%a: tensor<?x3xi32>) -> tensor<?x3xi32> attributes {llvm.emit_c_interface} {
  %c0 = arith.constant 0 : i32
  %b = linalg.map ins(%a : tensor<?x3xi32>) outs(%a : tensor<?x3xi32>) (%x: i32, %y: i32) {
    %z = arith.subi %c0, %x : i32
    linalg.yield %z : i32
  }
  return %b : tensor<?x3xi32>
}
func.func @same(%a: tensor<f64>, %b: tensor<?xi1>, %m: memref<1xi8>, %c: tensor<*xindex>, %d: tensor<1xcomplex<f32>>)
    -> (tensor<f64>, tensor<?xi1>, tensor<*xindex>, tensor<1xcomplex<f32>>) {
  return %a, %b, %c, %d : tensor<f64>, tensor<?xi1>, tensor<*xindex>, tensor<1xcomplex<f32>>
}
func.func @first(%a: tensor<1xi8>) -> i8 {
  %c0 = arith.constant 0 : index
  %x = tensor.extract %a[%c0] : tensor<1xi8>
  return %x : i8
}
"""
A = np.arange(9, dtype=np.int32).reshape(3, 3)


@pytest.fixture(scope="module")
def kernel():
    return compile(TEXT)


@pytest.mark.parametrize(
    "given",
    [
        A,
        A.T,
        A[::-2, ::-1],
        A[:0],
        A.astype(">i4"),
        np.broadcast_to(A[1], (2, 3)),
        np.frombuffer(b"\0" + A.tobytes(), np.int32, offset=1).reshape(3, 3),
        memoryview(A).toreadonly(),
        A.tolist(),
    ],
    ids=lambda _: "",
)
def test_any_array_is_a_tensor(kernel, given):
    before = np.array(given)
    found = kernel.negate(given)
    assert found.shape == before.shape and (found == -before).all()
    assert found.flags.writeable and (np.array(given) == before).all()


def test_kinds_of_elements(kernel):
    given = (
        np.array(2.5),
        np.array([True, False]),
        A.astype(np.int64).T,
        np.complex64([1j]),
    )
    found = kernel.same(*given[:2], np.int8([0]), *given[2:])
    for old, new in zip(given, found, strict=True):
        assert new.dtype == old.dtype and np.array_equal(old, new)
        assert not np.shares_memory(old, new)
    for scalar in 2.5, np.float64(2.5):
        found = kernel.same(scalar, [True], np.int8([0]), [[7]], [1j])
        assert [each.tolist() for each in found] == [2.5, [True], [[7]], [1j]]


def test_faults_name_the_tensor(kernel):
    with pytest.raises(TypeError, match=r"\(tensor<\?x3xi32>\): .*dtype is float64"):
        kernel.negate(np.ones((1, 3)))
    with pytest.raises(ValueError, match=r"the shape \[3, 2\], not \[\?, 3\]"):
        kernel.negate(A[:, :2])


@pytest.mark.parametrize("target", ["host", "aarch64"])
def test_run(target):
    given = [2.5, [True, False], [3], [[1], [2]], [[1.0, -2.0]]]
    arguments = [f"--arg={json.dumps(each)}" for each in given]
    done = odsgen(
        "run", "-", "--entry=same", f"--target={target}", *arguments, input=TEXT
    )
    assert json.loads(done.output) == {
        "results": given[:2] + given[3:],
        "buffers": [[3]],
    }


def test_a_header_says_that_they_are_only_read():
    header = odsgen("compile", "-", "--emit=header", input=TEXT).output
    assert "const int8_t *a_aligned," in header
    assert "_mlir_ciface_negate(" in header and "odsgen_memref_2d_i32 *result" in header


def test_once_lowered_to_an_llvm_func_it_takes_the_fields():
    module = parse("""func.func @f(%t: tensor<?xi32>, %at: index) -> i32 {
      %x = tensor.extract %t[%at] : tensor<?xi32>
      return %x : i32
    }""")
    run_passes(module, "lower-tensors,convert-func-to-llvm")
    array = np.int32([5, 6, 7])
    assert compile(module, level=0).f(array, array, 0, 3, 1, 2) == 7

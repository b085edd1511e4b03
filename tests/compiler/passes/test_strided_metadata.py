"""`--expand-strided-metadata`, against NumPy."""

import numpy as np
from numpy.testing import assert_array_equal

from odsgen.dialects.pipeline import compile
from tests.support.commands import odsgen, tool

VIEWS = """
!cube = memref<?x?x?xi32, strided<[?, ?, ?], offset: ?>>
!rows = memref<?x?xi32, strided<[?, ?], offset: ?>>
!part = memref<?x2xi32, strided<[?, ?], offset: ?>>
!pairs = memref<?x?x2xi32, strided<[?, ?, ?], offset: ?>>
func.func @part(%a: !cube, %i: index, %n: index) -> !part {
  %v = memref.subview %a[%i, 2, 1] [%n, 1, 2] [1, 1, %n] : !cube to !part
  return %v : !part
}
func.func @fixed(%a: memref<4x5x6xi32>) -> memref<2x3xi32, strided<[12, 1], offset: 38>> {
  %v = memref.subview %a[1, 1, 2] [1, 2, 3] [1, 2, 1]
    : memref<4x5x6xi32> to memref<2x3xi32, strided<[12, 1], offset: 38>>
  return %v : memref<2x3xi32, strided<[12, 1], offset: 38>>
}
func.func @pairs(%a: !rows, %m: index, %n: index) -> !pairs {
  %v = memref.expand_shape %a [[0], [1, 2]] output_shape [%m, %n, 2] : !rows into !pairs
  return %v : !pairs
}
func.func @rows(%a: !cube) -> !rows {
  %v = memref.collapse_shape %a [[0], [1, 2]] : !cube into !rows
  return %v : !rows
}"""


def test_each_view_becomes_a_cast_of_the_same_elements():
    done = odsgen("opt", "--expand-strided-metadata", input=VIEWS)
    assert done.output.count("memref.reinterpret_cast") == 4, done.messages
    assert tool("mlir-opt", input=done.output).status == 0
    kernel = compile(done.output, level=0)
    cube = np.arange(120, dtype=np.int32).reshape(4, 5, 6)
    assert_array_equal(kernel.part(cube[::-1], 1, 3), cube[::-1][1:4, 2, 1:5:3])
    assert_array_equal(kernel.fixed(cube), cube[1, 1:5:2, 2:5])
    assert_array_equal(
        kernel.pairs(cube[:, 1, ::-1], 4, 3), cube[:, 1, ::-1].reshape(4, 3, 2)
    )
    for part in cube[::2], cube[:, :, ::2], cube[:, :, 1:2]:
        assert_array_equal(kernel.rows(part), part.reshape(len(part), -1))

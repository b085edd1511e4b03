"""Loops that make unranked memrefs, for more turns than the stack has room for descriptors."""

import json

import pytest

from tests.support.commands import odsgen

TEXT = """
!U = memref<*xi8>
func.func private @again(%u: !U) -> !U attributes {no_inline} { return %u : !U }

func.func @f(%a: memref<?xi8>, %b: memref<1x1x?xi8>, %shape: memref<?xindex>, %n: index) -> (index, index, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r0 = memref.cast %b : memref<1x1x?xi8> to !U
  %r:4 = scf.for %i = %c0 to %n step %c1 iter_args(%x = %r0, %y = %r0, %z = %r0, %sum = %c0) -> (!U, !U, !U, index) {
    %is_odd = arith.index_cast %i : index to i1
    %row = memref.cast %a : memref<?xi8> to !U
    %shaped = memref.reshape %a(%shape) : (memref<?xi8>, memref<?xindex>) -> !U
    %either = arith.select %is_odd, %row, %shaped : !U
    %new = func.call @again(%either) : (!U) -> !U
    %rank = memref.rank %z : !U
    %more = arith.addi %sum, %rank : index
    scf.yield %new, %x, %y, %more : !U, !U, !U, index
  }
  %last = memref.rank %r#0 : !U
  %size = memref.dim %r#1, %c0 : !U
  %other = memref.dim %r#0, %c0 : !U
  %both = arith.subi %other, %size : index
  return %r#3, %last, %both : index, index, index
}
"""


@pytest.mark.parametrize(("turns", "rank"), [(400_000, 4), (10, 70)])
def test_each_turn_has_its_own_values(turns, rank):
    shape = [2] + [1] * (rank - 2) + [3]
    given = [0] * 6, [[[0]]], shape, turns
    arguments = [f"--arg={json.dumps(each)}" for each in given]
    done = odsgen("run", "-", "--entry=f", "-O0", *arguments, input=TEXT)
    ranks = [3, 3, 3] + [rank, 1] * (turns // 2)
    assert json.loads(done.output)["results"] == [sum(ranks[:turns]), 1, 6 - 2]

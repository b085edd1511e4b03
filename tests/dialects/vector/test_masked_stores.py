"""With AVX-512, LLVM 22 stores the one set lane of a truncated vector at its old width."""

import re

import pytest

from tests.support.commands import pipeline

KERNEL = """
func.func private @mask(%lane: i32) -> vector<{lanes}xi1> {{
  %steps = arith.constant dense<{steps}> : vector<{lanes}xi32>
  %lanes = vector.broadcast %lane : i32 to vector<{lanes}xi32>
  %mask = arith.cmpi eq, %steps, %lanes : vector<{lanes}xi32>
  return %mask : vector<{lanes}xi1>
}}
func.func @f(%v: vector<{lanes}xi{wide}>, %m: memref<64xi{narrow}>) {{
  %c0 = arith.constant 0 : index
  %lane = arith.constant 2 : i32
  %mask = func.call @mask(%lane) : (i32) -> vector<{lanes}xi1>
  %cut = arith.trunci %v : vector<{lanes}xi{wide}> to vector<{lanes}xi{narrow}>
  vector.maskedstore %m[%c0], %mask, %cut
    : memref<64xi{narrow}>, vector<{lanes}xi1>, vector<{lanes}xi{narrow}>
  return
}}"""
STORES = {
    8: "vpextrb movb",
    16: "vpextrw movw",
    32: "vextractps vpextrd vmovss vmovd movl",
}


@pytest.mark.parametrize(
    ("lanes", "wide", "narrow"),
    [(8, 32, 8), (16, 32, 16), (8, 64, 32), (4, 64, 8), (32, 16, 8), (7, 64, 16)],
)
def test_a_mask_that_only_the_optimiser_finds_constant(lanes, wide, narrow):
    text = KERNEL.format(
        lanes=lanes, wide=wide, narrow=narrow, steps=list(range(lanes))
    )
    assembly = pipeline(
        "odsgen compile - --target x86_64 --cpu znver4 --emit asm", text
    )
    (store,) = re.findall(r"(?m)^\s(\w+)\s.*, \d*\(%r[^b]\w*\)$", assembly)
    assert store in STORES[narrow].split()

"""Both forms on the CPU, against NumPy."""

import random
import re
from pathlib import Path

import numpy as np
import pytest

from odsgen.dialects.pipeline import Error, Target, compile
from tests.support.commands import odsgen, tool

MATMUL = (Path(__file__).parents[4] / "examples/xegpu/matmul.mlir").read_text()
DTYPES = {"f16": np.float16, "f32": np.float32, "i8": np.int8, "i32": np.int32}


def distributed(text):
    outcome = odsgen("opt", "--target=xe", "--distribute-lanes", input=text)
    assert outcome.status == 0, outcome.messages
    return outcome.output


def simulated(text, **settings):
    return compile(text, Target("xe", settings=settings), level=1, dialects=())


@pytest.fixture(params=[str, distributed], ids=["subgroup", "lanes"])
def form(request):
    return request.param


@pytest.mark.parametrize("element", ["f16", "i8"])
def test_a_tiled_product_equals_numpy(form, element):
    text, total = MATMUL, np.float32
    if element == "i8":
        for old, new in {
            "8x16xf16": "8x32xi8",
            "16x16xf16": "32x16xi8",
            "xf16": "xi8",
            "xf32": "xi32",
            "0.0": "0",
            "to %depth step %c16": "to %depth step %c32",
            "  %zero =": "  %c32 = arith.constant 32 : index\n  %zero =",
        }.items():
            text, total = text.replace(old, new), np.int32
    kernel, rng = simulated(form(text)), np.random.default_rng(1)
    for rows, depth, columns in (16, 64, 32), (11, 37, 19), (1, 1, 1):
        a = rng.integers(-9, 10, (rows, depth)).astype(DTYPES[element])
        b = rng.integers(-9, 10, (depth, columns)).astype(DTYPES[element])
        c = np.full((rows, columns), 77, total)
        kernel.matmul(a, b, c)
        assert np.array_equal(c, a.astype(total) @ b.astype(total))


def test_stock_mlir_takes_our_lane_form_on_to_xevm():
    lanes = distributed(MATMUL.replace("?x?", "64x64"))
    assert "lane_id" not in lanes
    lowered = tool("mlir-opt", "--convert-xegpu-to-xevm", input=lanes)
    assert lowered.status == 0, lowered.messages
    assert "xegpu." not in lowered.output
    for name in "xevm.blockload2d", "xevm.mma", "xevm.blockstore2d":
        assert name in lowered.output


def test_an_array_that_a_block_store_writes_must_be_writable():
    a, c = np.ones((8, 16), np.float16), np.zeros((8, 16), np.float32)
    a.flags.writeable = c.flags.writeable = False
    with pytest.raises(ValueError, match="argument 3"):
        simulated(MATMUL).matmul(a, a, c)


@pytest.mark.parametrize(
    ("grid", "patch", "order"),
    [((1, 16), (1, 1), ""), ((2, 8), (2, 2), ""), ((4, 4), (1, 2), ", order = [0, 1]")],
)
def test_each_lane_holds_the_elements_that_its_layout_gives_it(grid, patch, order):
    layout = (
        f"#xegpu.layout<lane_layout = {list(grid)}, lane_data = {list(patch)}{order}>"
    )
    kernel = simulated(f"""
    !block = !xegpu.tensor_desc<8x32xi32, {layout}>
    func.func @f(%m: memref<8x32xi32>, %out: memref<16x16xi32>) {{
      %zero = arith.constant 0 : index
      %t = xegpu.create_nd_tdesc %m : memref<8x32xi32> -> !block
      %own = xegpu.load_nd %t[0, 0] : !block -> vector<16xi32>
      %lane = gpu.lane_id
      vector.store %own, %out[%lane, %zero] : memref<16x16xi32>, vector<16xi32>
      return
    }}""")
    block, held = np.arange(256, dtype=np.int32).reshape(8, 32), np.zeros(
        (16, 16), np.int32
    )
    kernel.f(block, held)
    rounds = block.reshape(
        -1, grid[0], patch[0], 32 // grid[1] // patch[1], grid[1], patch[1]
    )
    lanes = (4, 1) if order else (1, 4)
    assert np.array_equal(held, rounds.transpose(*lanes, 0, 2, 3, 5).reshape(16, 16))


def window(array, top, left, shape):
    return np.pad(array, 64)[64 + top :, 64 + left :][: shape[0], : shape[1]]


LAYOUTS = ["", *(
    f", #xegpu.layout<lane_layout = {grid}, lane_data = {patch}>"
    for grid, patch in [([1, 16], [1, 1]), ([1, 16], [2, 1]), ([2, 8], [1, 2]), ([4, 4], [2, 1])]
)]  # fmt: skip
OPS = {"addi": np.add, "muli": np.multiply, "xori": np.bitwise_xor, "maxsi": np.maximum}


def random_kernel(seed):
    """A loop that moves a descriptor over the edges, and what NumPy says that it leaves."""
    rng = random.Random(seed)
    shape = rng.choice([(8, 16), (16, 32), (8, 32)])
    block = f"!xegpu.tensor_desc<{shape[0]}x{shape[1]}xi32{rng.choice(LAYOUTS)}>"
    whole = f"vector<{shape[0]}x{shape[1]}xi32>"
    start, step, end = ([rng.randint(-6, 12) for _ in range(2)] for _ in range(3))
    first, second = rng.choices(list(OPS), k=2)
    turns, pattern = rng.randint(0, 3), np.random.default_rng(seed).integers(
        -9, 9, shape
    )
    text = f"""
    func.func private @mix{seed}(%a: {whole}, %b: {whole}) -> {whole} {{
      %less = arith.cmpi slt, %a, %b : {whole}
      %both = arith.{first} %a, %b : {whole}
      %r = arith.select %less, %both, %a : {whole.replace("i32", "i1")}, {whole}
      return %r : {whole}
    }}
    func.func @f{seed}(%m: memref<20x40xi32>, %k: i32) {{
      %zero = arith.constant 0 : index
      %one = arith.constant 1 : index
      %turns = arith.constant {turns} : index
      %pattern = arith.constant dense<{pattern.tolist()}> : {whole}
      %ks = vector.broadcast %k : i32 to {whole}
      %origin = xegpu.create_nd_tdesc %m : memref<20x40xi32> -> {block}
      %start = xegpu.update_nd_offset %origin, {start} : {block}
      %r:2 = scf.for %i = %zero to %turns step %one iter_args(%t = %start, %sum = %pattern) -> ({block}, {whole}) {{
        %v = xegpu.load_nd %t : {block} -> {whole}
        %next = func.call @mix{seed}(%sum, %v) : ({whole}, {whole}) -> {whole}
        %moved = xegpu.update_nd_offset %t, {step} : {block}
        scf.yield %moved, %next : {block}, {whole}
      }}
      %out = arith.{second} %r#1, %ks : {whole}
      xegpu.store_nd %out, %origin{end} : {whole}, {block}
      return
    }}"""

    def reference(memory, k):
        total = pattern
        for turn in range(turns):
            loaded = window(memory, *np.add(start, np.multiply(step, turn)), shape)
            total = np.where(total < loaded, OPS[first](total, loaded), total)
        padded = np.pad(memory, 64)
        padded[64 + end[0] :, 64 + end[1] :][: shape[0], : shape[1]] = OPS[second](
            total, k
        )
        return padded[64:-64, 64:-64]

    return text, reference


def test_seeded_random_kernels_agree_in_both_forms(form):
    kernels = {seed: random_kernel(seed) for seed in range(6)}
    text = form("".join(text for text, _ in kernels.values()))
    assert tool("mlir-opt", input=text).status == 0
    if form is distributed:
        # Stock MLIR's conversion ignores the layouts of loads and stores.
        text = re.sub(r"<\{layout = .*?\}>", "", text)
    compiled = simulated(text)
    for seed, (_, reference) in kernels.items():
        memory = np.random.default_rng(seed).integers(-50, 50, (20, 40), np.int32)
        wanted = reference(memory, 3)
        compiled[f"f{seed}"](memory, 3)
        assert np.array_equal(memory, wanted), seed


def test_transposed_packed_and_side_by_side_blocks(form):
    kernel = simulated(form("""
    !turned = !xegpu.tensor_desc<16x8xf32>
    !a = !xegpu.tensor_desc<8x16xf16>
    !b = !xegpu.tensor_desc<16x16xf16>
    !c = !xegpu.tensor_desc<8x16xf32>
    func.func @f(%a: memref<8x16xf16>, %b: memref<16x16xf16>, %acc: memref<2x16x8xf32>, %c: memref<8x16xf32>) {
      %ta = xegpu.create_nd_tdesc %a : memref<8x16xf16> -> !a
      %tb = xegpu.create_nd_tdesc %b : memref<16x16xf16> -> !b
      %tt = xegpu.create_nd_tdesc %acc[1, 0, 0] : memref<2x16x8xf32> -> !turned
      %tc = xegpu.create_nd_tdesc %c : memref<8x16xf32> -> !c
      %va = xegpu.load_nd %ta : !a -> vector<8x16xf16>
      %vb = xegpu.load_nd %tb <{packed}> : !b -> vector<8x16x2xf16>
      %vt = xegpu.load_nd %tt <{transpose = array<i64: 1, 0>}> : !turned -> vector<8x16xf32>
      %vc = xegpu.dpas %va, %vb, %vt : vector<8x16xf16>, vector<8x16x2xf16>, vector<8x16xf32> -> vector<8x16xf32>
      xegpu.store_nd %vc, %tc : vector<8x16xf32>, !c
      return
    }"""))
    rng = np.random.default_rng(2)
    a, b = (
        rng.integers(-5, 5, shape).astype(np.float16) for shape in [(8, 16), (16, 16)]
    )
    acc, c = rng.integers(-5, 5, (2, 16, 8)).astype(np.float32), np.zeros(
        (8, 16), np.float32
    )
    kernel.f(a, b, acc, c)
    assert np.array_equal(c, a.astype(np.float32) @ b + acc[1].T)


LOCKSTEP = """
func.func private @count(%m: memref<?xindex>, %at: index) {
  %one = arith.constant 1 : index
  %old = memref.load %m[%at] : memref<?xindex>
  %new = arith.addi %old, %one : index
  memref.store %new, %m[%at] : memref<?xindex>
  return
}

// Lane n makes n turns. In lockstep, each turn adds one however many lanes make it.
func.func @turns(%m: memref<?xindex>) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %lane = gpu.lane_id
  scf.for %i = %zero to %lane step %one {
    func.call @count(%m, %zero) : (memref<?xindex>, index) -> ()
  }
  func.call @count(%m, %one) : (memref<?xindex>, index) -> ()
  return
}

// The lanes share what the subgroup allocates, and see what their neighbours wrote.
func.func @rotate(%m: memref<?xindex>) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %n = memref.dim %m, %zero : memref<?xindex>
  %lane = gpu.lane_id
  %shared = memref.alloc(%n) : memref<?xindex>
  %own = memref.alloca() : memref<index>
  memref.store %lane, %own[] : memref<index>
  %mine = memref.load %own[] : memref<index>
  memref.store %mine, %shared[%lane] : memref<?xindex>
  %next = arith.addi %lane, %one : index
  %neighbour = arith.remui %next, %n : index
  %theirs = memref.load %shared[%neighbour] : memref<?xindex>
  memref.store %theirs, %m[%lane] : memref<?xindex>
  memref.dealloc %shared : memref<?xindex>
  return
}

// Lanes that go round early wait for the others.
func.func @continues(%m: memref<?xindex>) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %three = arith.constant 3 : index
  %lane = gpu.lane_id
  %early = arith.cmpi ult, %lane, %three : index
  cf.br ^head(%zero : index)
^exit:
  return
^head(%i: index):
  func.call @count(%m, %zero) : (memref<?xindex>, index) -> ()
  %next = arith.addi %i, %one : index
  %done = arith.cmpi eq, %i, %three : index
  cf.cond_br %done, ^exit, ^body
^body:
  cf.cond_br %early, ^head(%next : index), ^late
^late:
  func.call @count(%m, %one) : (memref<?xindex>, index) -> ()
  cf.br ^head(%next : index)
}
"""


@pytest.mark.parametrize("lanes", [16, 8, 64])
def test_the_lanes_run_in_lockstep(lanes):
    kernel = simulated(LOCKSTEP, subgroup_size=lanes)
    turns, rotated, continues = (np.zeros(lanes, np.int64) for _ in range(3))
    kernel.turns(turns)
    kernel.rotate(rotated)
    kernel.continues(continues)
    assert turns[:2].tolist() == [lanes - 1, 1]
    assert np.array_equal(rotated, np.roll(np.arange(lanes), -1))
    assert continues[:2].tolist() == [4, 3]


def test_what_has_no_one_answer_is_refused():
    text = "func.func @f() -> index {\n  %lane = gpu.lane_id\n  return %lane : index\n}"
    with pytest.raises(Error, match=r":3:3: error: each lane would return its own"):
        simulated(text)
    with pytest.raises(Error, match="the target host has no lanes"):
        compile(distributed(MATMUL), Target("host"))


@pytest.mark.parametrize(
    ("target", "word"), [("nvptx64", "%laneid"), ("amdgcn", "mbcnt")]
)
def test_a_real_gpu_has_its_own_lane_id(target, word):
    text = "func.func @f() -> index {\n  %lane = gpu.lane_id\n  return %lane : index\n}"
    assert word in odsgen("compile", "-", "--target", target, input=text).output


def test_each_lane_has_its_own_stack_memory_in_a_callee():
    kernel = simulated("""
    func.func private @put(%to: memref<index>, %x: index) {
      memref.store %x, %to[] : memref<index>
      return
    }
    func.func @f(%out: memref<16xindex>) {
      %lane = gpu.lane_id
      %own = memref.alloca() : memref<index>
      call @put(%own, %lane) : (memref<index>, index) -> ()
      %x = memref.load %own[] : memref<index>
      memref.store %x, %out[%lane] : memref<16xindex>
      return
    }""")
    kernel.f(out := np.zeros(16, np.int64))
    assert out.tolist() == list(range(16))

"""Transfers, against their definition element by element."""

import numpy as np
import pytest

from odsgen.dialects.pipeline import compile
from tests.dialects.vector.programs import Case, affine_map, check, vector
from tests.support.commands import odsgen


def transfer(rng, is_read, shape, dims, rank):
    """With random indices, strides, bounds and masks."""
    at, in_bounds = rng.integers(0, 3, rank), rng.random(len(shape)) < 0.4
    sizes = at + 1
    for size, d, is_inside in zip(shape, dims, in_bounds, strict=True):
        if d is not None:
            sizes[d] = max(at[d] + size - (0 if is_inside else rng.integers(-1, 4)), 1)
    is_strided = rng.random() < 0.3
    whole = rng.integers(1, 99, 2 * sizes + 2).astype(np.int32)
    steps = [rng.choice([2, -2]) if is_strided else 1 for _ in sizes]

    def view(array):
        return array[(*(slice(None, None, s) for s in steps), ...)][
            (*map(slice, sizes), ...)
        ]

    strides = ", ".join(
        "1" if d == rank - 1 and not is_strided else "?" for d in range(rank)
    )
    buffer = f"memref<{'?x' * rank}i32, strided<[{strides}], offset: ?>>"
    order = [dims.index(d) for d in range(rank) if d in dims]
    own, outer = rng.random((2, *([shape[v] for v in order] or [1]))) < 0.7
    has_own, has_outer, has_passthru = rng.random(3) < [0.4, 0.4, 0.5]
    has_passthru &= has_outer and is_read
    given = rng.integers(100, 200, shape).astype(np.int32)
    read, after = np.full(shape, -1, np.int32), whole.copy()
    for position in np.ndindex(*shape):
        place = tuple(
            at[d] + (position[dims.index(d)] if d in dims else 0) for d in range(rank)
        )
        lane = tuple(position[v] for v in order) or 0
        if has_outer and not outer[lane]:
            read[position] = given[position] if has_passthru else -1
        elif (not has_own or own[lane]) and all(np.less(place, sizes)):
            read[position] = view(whole)[place]
            view(after)[place] = read[position] if is_read else given[position]

    type, mask = vector(given), ", %own" * bool(has_own)
    place = f"%base[{', '.join(f'%at{d}' for d in range(rank))}]"
    attributes = f"{{permutation_map = {affine_map(rank, dims)}, in_bounds = {str(in_bounds.tolist()).lower()}}}"
    op = (
        f"vector.transfer_read {place}, %padding{mask} {attributes} : {buffer}, {type}"
        if is_read
        else f"vector.transfer_write %v, {place}{mask} {attributes} : {type}, {buffer}"
    )
    if has_outer:
        op = f"vector.mask %outer{', %v' * bool(has_passthru)} {{ {op} }} : {vector(outer)}"
        op += f" -> {type}" * is_read
    flat = f"vector<{given.size}xi32>" if given.ndim == 0 else type
    text = f"%v = vector.shape_cast %given : {flat} to {type}\n{'%r = ' * is_read}{op}"
    text += f"\n%read = vector.shape_cast %r : {type} to {flat}" * is_read
    arguments = [("base", buffer, view(whole)), ("padding", "i32", -1)]
    arguments += [(f"at{d}", "index", int(n)) for d, n in enumerate(at)]
    values = {"given": np.atleast_1d(given), "own": own, "outer": outer}
    expected = {"read": np.atleast_1d(read)} if is_read else {}
    return Case(text, values, expected, arguments, [(whole, after)])


def random_transfer(seed, shape=None):
    rng = np.random.default_rng(seed)
    shape = shape or tuple(rng.integers(1, 5, rng.integers(4)).tolist())
    is_read, rank = bool(rng.random() < 0.6), len(shape) + int(rng.integers(2))
    dims = list(range(rank - len(shape), rank))
    if rng.random() < 0.6:
        dims = rng.permutation(rank)[: len(shape)].tolist()
    dims = [None if is_read and rng.random() < 0.2 else d for d in dims]
    return transfer(rng, is_read, shape, dims, rank)


def test_small_transfers():
    check([random_transfer(seed) for seed in range(30)])


@pytest.mark.parametrize("shape", [(3, 7, 3), (20, 30, 16), (2, 300)])
def test_transfers_in_loops(shape):
    check([random_transfer(seed, shape) for seed in range(4)])


def test_a_memref_of_vectors_and_casts_to_one():
    kernel = compile("""
    memref.global "private" @rows : memref<2xvector<3xi32>>
    func.func @f(%m: memref<2x3xi32>, %wide: memref<2x4xi32>, %i: index) -> (vector<2x3xi32>, vector<2x4xi32>) {
      %c0 = arith.constant 0 : index
      %padding = arith.constant dense<-1> : vector<3xi32>
      %whole = vector.type_cast %m : memref<2x3xi32> to memref<vector<2x3xi32>>
      %v = memref.load %whole[] : memref<vector<2x3xi32>>
      %rows = memref.get_global @rows : memref<2xvector<3xi32>>
      vector.transfer_write %v, %rows[%c0] : vector<2x3xi32>, memref<2xvector<3xi32>>
      vector.transfer_write %v, %rows[%i] : vector<2x3xi32>, memref<2xvector<3xi32>>
      %joined = vector.type_cast %rows : memref<2xvector<3xi32>> to memref<vector<2x3xi32>>
      %both = vector.transfer_read %joined[], %v : memref<vector<2x3xi32>>, vector<2x3xi32>
      memref.store %both, %whole[] : memref<vector<2x3xi32>>
      %last = vector.transfer_read %rows[%i], %padding : memref<2xvector<3xi32>>, vector<2x3xi32>
      %cast = vector.type_cast %wide : memref<2x4xi32> to memref<vector<2x4xi32>>
      %w = memref.load %cast[] : memref<vector<2x4xi32>>
      return %last, %w : vector<2x3xi32>, vector<2x4xi32>
    }""")
    m, wide = np.int32([[1, 2, 3], [4, 5, 6]]), np.arange(8, dtype=np.int32).reshape(
        2, 4
    )
    last, same = kernel.f(m, wide, 1)
    assert m.tolist() == [[1, 2, 3], [1, 2, 3]]
    assert last.tolist() == [[1, 2, 3], [-1, -1, -1]] and np.array_equal(same, wide)


def test_a_masked_gather():
    base, indices = np.int32([5, 6, 7]), np.int32([2, 1 << 30, 0, 1])
    own, outer = np.array([[1, 1, 1, 0], [1, 0, 1, 1]], bool)
    text = """%r = vector.mask %outer { vector.gather %base[%zero][%indices], %own, %indices
      : memref<3xi32>, vector<4xi32>, vector<4xi1>, vector<4xi32> into vector<4xi32> }
      : vector<4xi1> -> vector<4xi32>"""
    values = {"indices": indices, "own": own, "outer": outer}
    expected = {"r": np.int32([7, 1 << 30, 5, 1])}
    check([Case(text, values, expected, [("base", "memref<3xi32>", base)])])


def test_a_rule_may_lower_to_a_transfer_and_select_an_op_for_a_contraction(tmp_path):
    (tmp_path / "d.ods").write_text(
        """dialect d use arith use vector
    op head(m: memref<?xi32>) -> vector<4xi32> {
      lower vector.transfer_read(m, [const(0, index)], const(-1), in_bounds = [false],
                                 permutation_map = projection(1, [0]), vector = result.type) }
    op marked() -> i32 { is Pure requires x86.sse2 or aarch64.neon lower const(42) }
    rewrite mark: vector.contract(_, _, _, indexing_maps = _, iterator_types = _) => marked()"""
    )
    dot = """vector.contract {iterator_types = ["reduction"], indexing_maps = [#same, #same,
      affine_map<(i) -> ()>]} %v, %v, %acc : vector<4xi32>, vector<4xi32> into i32"""
    text = f"""#same = affine_map<(i) -> (i)>
    func.func @f(%m: memref<?xi32>, %acc: i32) -> (i32, i32) {{
      %v = d.head %m : (memref<?xi32>) -> vector<4xi32>
      %mask = vector.constant_mask [3] : vector<4xi1>
      %a = {dot}
      %b = vector.mask %mask {{ {dot} }} : vector<4xi1> -> i32
      return %a, %b : i32, i32 }}"""
    options = [
        "--defs",
        tmp_path,
        "-p",
        "cse",
        "--entry=f",
        "--arg=[2, 3]",
        "--arg=100",
    ]
    outcome = odsgen("run", "-", *options, input=text)
    assert '"results": [42, 114]' in outcome.output, outcome.messages


def test_transfers_and_scatters_leave_a_tensor_as_it_was():
    kernel = compile("""
    !t = tensor<?xi32>
    func.func @f(%t: !t, %n: index) -> (!t, !t, vector<4xi32>) {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %padding = arith.constant -1 : i32
      %places = arith.constant dense<[2, 0, 9, 9]> : vector<4xi32>
      %mask = vector.create_mask %n : vector<4xi1>
      %v = vector.transfer_read %t[%c1], %padding : !t, vector<4xi32>
      %a = vector.mask %mask { vector.transfer_write %v, %t[%c0] : vector<4xi32>, !t } : vector<4xi1> -> !t
      %b = vector.scatter %a[%c0][%places], %mask, %v : !t, vector<4xi32>, vector<4xi1>, vector<4xi32> -> !t
      %old = vector.gather %t[%c0][%places], %mask, %v
        : !t, vector<4xi32>, vector<4xi1>, vector<4xi32> into vector<4xi32>
      return %a, %b, %old : !t, !t, vector<4xi32>
    }""")
    t = np.int32([5, 6, 7, 8])
    found = [array.tolist() for array in (*kernel.f(t, 2), t)]
    assert found == [[6, 7, 7, 8], [7, 7, 6, 8], [7, 5, 8, -1], [5, 6, 7, 8]]

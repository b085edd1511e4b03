"""Transfers, against their definition element by element."""

import numpy as np
import pytest

from tests.dialects.vector.programs import Case, affine_map, check, vector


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
        return array[(*(slice(None, None, s) for s in steps), ...)][(*map(slice, sizes), ...)]

    strides = ", ".join("1" if d == rank - 1 and not is_strided else "?" for d in range(rank))
    buffer = f"memref<{'?x' * rank}i32, strided<[{strides}], offset: ?>>"
    order = [dims.index(d) for d in range(rank) if d in dims]
    own, outer = rng.random((2, *([shape[v] for v in order] or [1]))) < 0.7
    has_own, has_outer, has_passthru = rng.random(3) < [0.4, 0.4, 0.5]
    has_passthru &= has_outer and is_read
    given = rng.integers(100, 200, shape).astype(np.int32)
    read, after = np.full(shape, -1, np.int32), whole.copy()
    for position in np.ndindex(*shape):
        place = tuple(at[d] + (position[dims.index(d)] if d in dims else 0) for d in range(rank))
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
    check([random_transfer(seed) for seed in range(40)])


@pytest.mark.parametrize("shape", [(5, 7, 3), (20, 30, 16)])
def test_transfers_in_loops(shape):
    check([random_transfer(seed, shape) for seed in range(6)])

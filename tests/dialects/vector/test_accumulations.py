"""Contractions, reductions and scans, with and without masks, against NumPy."""

import numpy as np
import pytest

from tests.dialects.vector.programs import Case, affine_map, check, value, vector


def unsigned(function):
    return lambda a, b: function(a.astype(np.uint32), b.astype(np.uint32)).astype(
        np.int32
    )


SHARED = {"add": np.add, "mul": np.multiply}
ON_INTEGERS = SHARED | {
    "and": np.bitwise_and,
    "or": np.bitwise_or,
    "xor": np.bitwise_xor,
}
ON_INTEGERS |= {"minsi": np.minimum, "minui": unsigned(np.minimum)}
ON_INTEGERS |= {"maxsi": np.maximum, "maxui": unsigned(np.maximum)}
ON_FLOATS = SHARED | {"minnumf": np.fmin, "maxnumf": np.fmax}
ON_FLOATS |= {"minimumf": np.minimum, "maximumf": np.maximum}
KINDS = [(kind, f, np.int32) for kind, f in ON_INTEGERS.items()]
KINDS += [(kind, f, np.float32) for kind, f in ON_FLOATS.items()]


def numbers(rng, shape, dtype):
    """Their sums and products are exact."""
    return np.array(rng.choice([-2, -1, 1, 1, 2], shape), dtype)


def masked(op, mask, result):
    if mask.all():
        return f"%r = {op}"
    return f"%r = vector.mask %mask {{ {op} }} : {vector(mask)} -> {value(result)}"


def accumulated(function, acc, dims, terms, mask):
    total = acc.copy()
    for at in zip(*np.nonzero(mask), strict=True):
        place = tuple(at[d] for d in dims)
        total[place] = function(total[place], terms[at])
    return total


def multi_reduction(rng, kind, function, dtype, shape):
    dims = [d for d in range(len(shape)) if rng.random() < 0.5]
    kept = [d for d in range(len(shape)) if d not in dims]
    source, acc = numbers(rng, shape, dtype), numbers(
        rng, [shape[d] for d in kept], dtype
    )
    mask = rng.random(shape) < rng.choice([0.5, 1])
    op = f"vector.multi_reduction <{kind}>, %a, %acc {dims} : {vector(source)} to {value(acc)}"
    expected = accumulated(function, acc, kept, source, mask)
    return Case(
        masked(op, mask, acc), {"a": source, "acc": acc, "mask": mask}, {"r": expected}
    )


def reduction(rng, kind, function, dtype, shape):
    source, mask = numbers(rng, 5, dtype), np.array([0, 1, 0, 0, 1], bool)
    expected = np.array(function(source[1], source[4]))
    op = f"vector.reduction <{kind}>, %a : {vector(source)} into {value(expected)}"
    return Case(
        masked(op, mask, expected), {"a": source, "mask": mask}, {"r": expected}
    )


def contract(rng, kind, function, dtype, shape):
    """Dimension 0 is contracted, and each other is that too, a batch, or of one side."""
    roles = ["lr", *rng.choice(["lr", "lra", "la", "ra"], len(shape) - 1)]
    dims = [
        rng.permutation([d for d, role in enumerate(roles) if side in role]).tolist()
        for side in "lra"
    ]
    narrow = rng.choice([dtype, {np.int32: np.int8, np.float32: np.float16}[dtype]])
    a, b, acc = (
        numbers(rng, [shape[d] for d in own], t)
        for own, t in zip(dims, (narrow, narrow, dtype), strict=True)
    )
    terms = np.einsum(
        a.astype(dtype), dims[0], b.astype(dtype), dims[1], range(len(shape))
    )
    mask = rng.random(shape) < rng.choice([0.5, 1])
    maps = ", ".join(affine_map(len(shape), own) for own in dims)
    iterators = ", ".join(
        '"parallel"' if "a" in role else '"reduction"' for role in roles
    )
    op = f"""vector.contract {{indexing_maps = [{maps}], iterator_types = [{iterators}],
      kind = #vector.kind<{kind}>}} %a, %b, %acc : {vector(a)}, {vector(b)} into {value(acc)}"""
    expected = accumulated(function, acc, dims[2], terms, mask)
    return Case(
        masked(op, mask, acc),
        {"a": a, "b": b, "acc": acc, "mask": mask},
        {"r": expected},
    )


def outerproduct(rng, kind, function, dtype, shape):
    a, b = numbers(rng, shape[0], dtype), numbers(rng, shape[1:2], dtype)
    terms = np.multiply.outer(a, b)
    acc, has_acc = numbers(rng, terms.shape, dtype), bool(rng.random() < 0.8)
    mask = rng.random(terms.shape) < (rng.choice([0.5, 1]) if has_acc else 1)
    op = f"vector.outerproduct %a, %b{', %acc' * has_acc} {{kind = #vector.kind<{kind}>}} : {vector(a)}, {value(b)}"
    expected = np.where(mask, function(acc, terms), acc) if has_acc else terms
    return Case(
        masked(op, mask, acc),
        {"a": a, "b": b, "acc": acc, "mask": mask},
        {"r": expected},
    )


def scan(rng, kind, function, dtype, shape):
    along, inclusive = int(rng.integers(len(shape))), bool(rng.integers(2))
    source = numbers(rng, shape, dtype)
    slices = list(np.moveaxis(source, along, 0))
    initial = numbers(rng, slices[0].shape, dtype)
    first, *others = slices if inclusive else [initial, *slices[:-1]]
    sums = [first]
    for term in others:
        sums.append(function(sums[-1], term))
    slice, flat = vector(initial), vector(np.atleast_1d(initial))
    text = f"""%start = vector.shape_cast %initial : {flat} to {slice}
      %r, %end = vector.scan <{kind}>, %a, %start
        {{inclusive = {str(inclusive).lower()}, reduction_dim = {along}}} : {vector(source)}, {slice}
      %last = vector.shape_cast %end : {slice} to {flat}"""
    expected = {"r": np.stack(sums, along), "last": np.atleast_1d(sums[-1])}
    return Case(text, {"a": source, "initial": np.atleast_1d(initial)}, expected)


@pytest.mark.parametrize(
    "make", [reduction, multi_reduction, contract, outerproduct, scan]
)
def test_every_kind(make):
    rng = np.random.default_rng(0)
    shapes = (rng.integers(1, 4, rng.integers(1, 4)).tolist() for _ in KINDS)
    check([make(rng, *kind, shape) for kind, shape in zip(KINDS, shapes, strict=True)])


@pytest.mark.parametrize("make", [multi_reduction, contract, outerproduct, scan])
def test_in_loops(make):
    rng = np.random.default_rng(1)
    check([make(rng, *KINDS[0], shape) for shape in ([7, 6, 6], [150, 9, 8])])

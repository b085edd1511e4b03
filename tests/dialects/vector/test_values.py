"""Vector ops against NumPy, with the forms that stock MLIR cannot lower among them."""

import functools
import itertools

import numpy as np
import pytest

from odsgen.dialects.pipeline import compile
from odsgen.generator.runtime.support.diagnostics import Error
from tests.support.commands import odsgen

ELEMENTS = {"b1": "i1", "i1": "i8", "i4": "i32", "u1": "ui8", "f4": "f32", "f8": "f64"}


def element(value):
    return ELEMENTS[value.dtype.str[1:]]


def type_of(value, container="vector"):
    if isinstance(value, int):
        return "index"
    if isinstance(value, np.generic):
        return element(value)
    return f"{container}<{''.join(f'{n}x' for n in value.shape)}{element(value)}>"


def function(op, like, *arguments, buffer=None):
    """`op` names the arguments %a, %b..., their types {a}, {b}... and the result's {r}."""
    types = dict(zip("abcdef", map(type_of, arguments), strict=False))
    if buffer is not None:
        types["m"] = type_of(buffer, "memref")
    parameters = ", ".join(f"%{name}: {type}" for name, type in types.items())
    if like is None:
        body = f"{{ {op.format(**types)}\nreturn }}"
    else:
        r = type_of(like)
        body = f"-> {r} {{ %r = {op.format(r=r, **types)}\nreturn %r : {r} }}"
    return compile(f"func.func @f({parameters}) {body}", level=0).f


def check(op, expected, *arguments):
    np.testing.assert_array_equal(
        function(op, expected, *arguments)(*arguments), expected
    )


def counting(*shape, first=1):
    return np.arange(first, first + np.prod(shape), dtype=np.int32).reshape(shape)


@pytest.mark.parametrize(
    ("source", "shape"),
    [
        ((), (2, 3)),
        ((1,), (4,)),
        ((3,), (2, 2, 3)),
        ((2, 1), (3, 2, 4)),
        ((1, 2), (3, 2)),
    ],
)
def test_broadcast(source, shape):
    a = counting(*source)
    check("vector.broadcast %a : {a} to {r}", np.broadcast_to(a, shape), a)


@pytest.mark.parametrize("order", list(itertools.permutations(range(3))))
def test_transpose(order):
    a = counting(2, 5, 3)
    check(f"vector.transpose %a, {list(order)} : {{a}} to {{r}}", a.transpose(order), a)


def test_a_long_row_from_many_others():
    a = counting(67, 2)
    check("vector.transpose %a, [1, 0] : {a} to {r}", a.T, a)
    check("vector.shape_cast %a : {a} to {r}", a.ravel(), a)


@pytest.mark.parametrize(
    ("source", "shape"), [((12,), (4, 3)), ((6, 2), (12,)), ((4, 3), (3, 1, 4))]
)
def test_shape_cast(source, shape):
    a = counting(*source)
    check("vector.shape_cast %a : {a} to {r}", a.reshape(shape), a)


def test_more_rows_than_python_can_recurse_through():
    a = counting(1100, 1)
    check("vector.shape_cast %a : {a} to {r}", a.reshape(1, 1100, 1), a)


@pytest.mark.parametrize(("a", "b"), [((2,), (5,)), ((5,), (2,)), ((3, 2), (4, 2))])
def test_shuffle_of_different_lengths(a, b):
    a, b, picks = counting(*a), counting(*b, first=50), [6, 0, 3, 1, 5, 5]
    expected = np.concatenate([a, b])[picks]
    check(f"vector.shuffle %a, %b {picks} : {{a}}, {{b}}", expected, a, b)


def test_shuffle_of_no_dimension():
    a, b = counting(), counting(first=50)
    check("vector.shuffle %a, %b [1, 0, 1] : {a}, {b}", np.stack([b, a, b]), a, b)


def test_positions_may_be_values_in_every_dimension():
    a, lane, row = counting(3, 2, 4), np.int32(-1), -counting(4)
    get = function("vector.extract %a[%b, 1, %c] : {r} from {a}", lane, a, 0, 0)
    get_row = function("vector.extract %a[%b, %c] : {r} from {a}", row, a, 0, 0)
    put = function("vector.insert %d, %a[%b, 1, %c] : {d} into {a}", a, a, 0, 0, lane)
    put_row = function("vector.insert %d, %a[%b, %c] : {d} into {a}", a, a, 0, 0, row)
    for i, j in itertools.product(range(3), range(2)):
        assert get(a, i, j + 2) == a[i, 1, j + 2]
        np.testing.assert_array_equal(get_row(a, i, j), a[i, j])
        with_lane, with_row = a.copy(), a.copy()
        with_lane[i, 1, j + 2], with_row[i, j] = lane, row
        np.testing.assert_array_equal(put(a, i, j + 2, lane), with_lane)
        np.testing.assert_array_equal(put_row(a, i, j, row), with_row)


@pytest.mark.parametrize("lanes", [3, 11])
def test_bounds_of_a_mask_may_be_any_index(lanes):
    rows, columns = np.indices((2, lanes))
    mask = function("vector.create_mask %a, %b : {r}", rows < 0, 0, 0)
    bounds = [-(2**63), -(2**32) + 1, -1, 0, 1, 2, 3, 10, 12, 2**31, 2**32, 2**63 - 1]
    for a, b in itertools.product(bounds, repeat=2):
        np.testing.assert_array_equal(mask(a, b), (rows < a) & (columns < b))


def unsigned(combine):
    return lambda a, b: combine(a.view("u4"), b.view("u4")).view("i4")


INTEGER_KINDS = {
    "add": np.add,
    "mul": np.multiply,
    "and": np.bitwise_and,
    "or": np.bitwise_or,
    "xor": np.bitwise_xor,
    "minsi": np.minimum,
    "maxsi": np.maximum,
    "minui": unsigned(np.minimum),
    "maxui": unsigned(np.maximum),
}
FLOAT_KINDS = {
    "add": np.add,
    "mul": np.multiply,
    "minnumf": np.fmin,
    "maxnumf": np.fmax,
    "minimumf": np.minimum,
    "maximumf": np.maximum,
}


@pytest.mark.parametrize(
    ("kind", "combine", "samples"),
    [
        (*kind, np.int32([[7, -3, 13, 5], [-9, 15, -2, 7]]))
        for kind in INTEGER_KINDS.items()
    ]
    + [
        # Only a sum that goes in order loses the 1.
        (*kind, np.float32([[1, 1e8, -1e8, 3], [-2, 4, np.nan, 3], [np.nan, 1, 2, 3]]))
        for kind in FLOAT_KINDS.items()
    ],
)
def test_reduction(kind, combine, samples):
    acc, a = samples[0, 0], samples[0, 1:]
    alone = function(f"vector.reduction <{kind}>, %a : {{a}} into {{r}}", acc, a)
    onto = function(
        f"vector.reduction <{kind}>, %a, %b : {{a}} into {{r}}", acc, a, acc
    )
    for row in samples:
        np.testing.assert_equal(alone(row[1:]), functools.reduce(combine, row[1:]))
        np.testing.assert_equal(onto(row[1:], row[0]), functools.reduce(combine, row))


def sample(dtype, *shape):
    numbers = np.random.default_rng(sum(shape)).integers(0, 100, shape)
    return (numbers % 2 if dtype is bool else numbers).astype(dtype)


@pytest.mark.parametrize("dtype", [np.int32, np.uint8, bool])
def test_blocks_of_a_buffer(dtype):
    m, a, mask = sample(dtype, 3, 4, 9), sample(dtype, 2, 5), sample(bool, 5, 2).T
    block, at = np.s_[1, 1:3, 3:8], "%m[%a, %a, %b]"

    load = function(f"vector.load {at} : {{m}}, {{r}}", a, 1, 3, buffer=m)
    np.testing.assert_array_equal(load(1, 3, m), m[block])
    text = f"vector.maskedload {at}, %c, %d : {{m}}, {{c}}, {{d}} into {{r}}"
    load = function(text, a, 1, 3, mask, a, buffer=m)
    np.testing.assert_array_equal(load(1, 3, mask, a, m), np.where(mask, m[block], a))

    expected = m.copy()
    expected[block][mask] = a[mask]
    text = f"vector.maskedstore {at}, %c, %d : {{m}}, {{c}}, {{d}}"
    function(text, None, 1, 3, mask, a, buffer=m)(1, 3, mask, a, m)
    np.testing.assert_array_equal(m, expected)
    expected[block] = a
    text = f"vector.store %c, {at} : {{m}}, {{c}}"
    function(text, None, 1, 3, a, buffer=m)(1, 3, a, m)
    np.testing.assert_array_equal(m, expected)


@pytest.mark.parametrize("dtype", [np.float64, bool])
def test_gather_and_scatter(dtype):
    m, a, mask = sample(dtype, 12), sample(dtype, 2, 3), sample(bool, 3, 2).T
    steps = np.int8([[-4, 0, 7], [2, -1, 5]])
    operands = "%m[%a] [%b], %c, %d : {m}, {b}, {c}, {d}"
    arguments = 4, steps, mask, a

    gather = function(f"vector.gather {operands} into {{r}}", a, *arguments, buffer=m)
    np.testing.assert_array_equal(
        gather(*arguments, m), np.where(mask, m[4 + steps], a)
    )
    expected = m.copy()
    expected[4 + steps[mask]] = a[mask]
    function(f"vector.scatter {operands}", None, *arguments, buffer=m)(*arguments, m)
    np.testing.assert_array_equal(m, expected)


@pytest.mark.parametrize("shape", [(2,), (1, 2)])
def test_unsigned_indices_go_forwards(shape):
    m, steps = counting(256), np.uint8([200, 3]).reshape(shape)
    arguments = 0, steps, steps > 0, counting(*shape)
    text = "vector.gather %m[%a] [%b], %c, %d : {m}, {b}, {c}, {d} into {r}"
    gather = function(text, m[steps], *arguments, buffer=m)
    np.testing.assert_array_equal(gather(*arguments, m), m[steps])


SECOND_ELEMENT = """
func.func @f(%x: T) -> T {
  %m = memref.alloca() : memref<2xT>
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  memref.store %x, %m[%c1] : memref<2xT>
  %v = vector.load %m[%c0] : memref<2xT>, vector<2xT>
  %e = vector.extract %v[1] : T from vector<2xT>
  return %e : T
}"""


def test_padded_elements_are_read_where_they_lie_or_refused():
    assert compile(SECOND_ELEMENT.replace("T", "i24"), level=0).f(-5) == -5
    for type, triple in ("i384", "x86_64"), ("i24", "powerpc64"):
        text = SECOND_ELEMENT.replace("T", type)
        option = f"--set=triple={triple}-unknown-linux-gnu"
        refusal = odsgen("opt", "--convert-to-llvm", option, input=text).messages
        assert "vector.load has no lowering" in refusal


def test_a_tail_of_one_lane_leaves_its_neighbours():
    kernel = compile("""
        func.func @narrow(%v: vector<4xi64>, %m: memref<9xi8>) {
          %c1 = arith.constant 1 : index
          %mask = vector.create_mask %c1 : vector<4xi1>
          %bytes = arith.trunci %v : vector<4xi64> to vector<4xi8>
          vector.maskedstore %m[%c1], %mask, %bytes : memref<9xi8>, vector<4xi1>, vector<4xi8>
          return
        }""")
    m = np.full(9, 7, np.int8)
    kernel.narrow(np.int64([0x105, 2, 3, 4]), m)
    assert m.tolist() == [7, 5, *[7] * 7]


def test_a_buffer_of_vectors():
    kernel = compile("""
        func.func @swap(%m: memref<2xvector<4xi32>>, %i: index, %j: index) {
          %a = vector.load %m[%i] : memref<2xvector<4xi32>>, vector<4xi32>
          %b = vector.load %m[%j] : memref<2xvector<4xi32>>, vector<4xi32>
          vector.store %a, %m[%j] : memref<2xvector<4xi32>>, vector<4xi32>
          vector.store %b, %m[%i] : memref<2xvector<4xi32>>, vector<4xi32>
          return
        }""")
    m = counting(2, 4)
    kernel.swap(m, 0, 1)
    np.testing.assert_array_equal(m, counting(2, 4)[::-1])


def test_a_masked_load_does_not_ignore_a_stride():
    with pytest.raises(
        Error, match=r":4:\d+: error: vector.maskedload has no lowering"
    ):
        compile("""
        func.func @f(%m: memref<?xf32, strided<[2]>>, %i: index, %k: vector<4xi1>,
                     %v: vector<4xf32>) -> vector<4xf32> {
          %r = vector.maskedload %m[%i], %k, %v
            : memref<?xf32, strided<[2]>>, vector<4xi1>, vector<4xf32> into vector<4xf32>
          return %r : vector<4xf32>
        }""")

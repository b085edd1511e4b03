import json
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from odsgen.dialects.pipeline import compile
from tests.support.commands import pipeline


def unsigned(choose):
    return lambda a, b: choose(a, b, key=lambda n: int(n) % (1 << 8 * n.itemsize))


INTEGERS = {
    "addi": np.add,
    "muli": np.multiply,
    "andi": np.bitwise_and,
    "ori": np.bitwise_or,
    "xori": np.bitwise_xor,
    "maxs": max,
    "mins": min,
    "maxu": unsigned(max),
    "minu": unsigned(min),
    "assign": lambda a, b: b,
}
FLOATS = {
    "addf": np.add,
    "mulf": np.multiply,
    "maximumf": np.maximum,
    "minimumf": np.minimum,
    "maxnumf": np.fmax,
    "minnumf": np.fmin,
    "assign": lambda a, b: b,
}


def updates(type, kinds):
    """A function that updates one element in each way, and keeps what they were."""
    lines = [
        f"%i{at} = arith.constant {at} : index\n"
        f"%r{at} = memref.atomic_rmw {kind} %x, %m[%i{at}] : ({type}, !row) -> {type}\n"
        f"memref.store %r{at}, %old[%i{at}] : !row\n"
        for at, kind in enumerate(kinds)
    ]
    head = f"func.func @f(%m: !row, %old: !row, %x: {type})"
    return f"!row = memref<?x{type}>\n{head} {{\n{''.join(lines)}return\n}}"


@pytest.mark.parametrize(
    ("type", "dtype", "kinds", "numbers"),
    [
        ("i8", np.int8, INTEGERS, [-3, 5, 7]),
        ("i64", np.int64, INTEGERS, [-3, 5, 1 << 20]),
        ("i1", np.bool_, {"ori": max, "andi": min, "addi": np.not_equal}, [0, 1]),
        ("f16", np.float16, FLOATS, [-1.5, 2, np.nan]),
        ("f64", np.float64, FLOATS, [-1.5, 2, np.nan]),
    ],
)
def test_each_kind(type, dtype, kinds, numbers):
    update = compile(updates(type, kinds), level=0).f
    for before in map(dtype, numbers):
        for value in map(dtype, numbers):
            row, old = np.full(len(kinds), before), np.empty(len(kinds), dtype)
            update(row, old, value)
            np.testing.assert_array_equal(old, before)
            np.testing.assert_array_equal(
                row, [f(before, value) for f in kinds.values()]
            )


@pytest.mark.parametrize("target", ["aarch64", "riscv64_v", "i686"])
def test_under_qemu(target):
    row = json.dumps([3] * len(FLOATS), separators=",:")
    command = (
        f"odsgen run - --target {target} --entry f --arg {row} --arg {row} --arg 2"
    )
    found = json.loads(pipeline(command, updates("f32", FLOATS)))
    assert found["buffers"][0] == [f(3, 2) for f in FLOATS.values()]


def test_no_update_is_lost_between_threads():
    count = compile("""
      func.func @count(%whole: memref<i32>, %real: memref<f64>, %turns: i32) {
        %c0 = arith.constant 0 : i32
        %c1 = arith.constant 1 : i32
        %one = arith.constant 1.0 : f64
        scf.for %i = %c0 to %turns step %c1 : i32 {
          %a = memref.atomic_rmw addi %c1, %whole[] : (i32, memref<i32>) -> i32
          %b = memref.generic_atomic_rmw %real[] : memref<f64> {
          ^bb0(%old: f64):
            %new = arith.addf %old, %one : f64
            memref.atomic_yield %new : f64
          }
        }
        return
      }""").count
    whole, real = np.zeros((), np.int32), np.zeros(())
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: count(whole, real, 1_000_000), range(4)))
    assert whole == real == 4_000_000

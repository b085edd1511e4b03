"""Each op's value, folded and executed, against NumPy and Python's own integers."""

import itertools
import math
import re
from fractions import Fraction

import numpy as np
import pytest

from odsgen.dialects.pipeline import Target, compile
from tests.support.commands import odsgen

EDGES = [0, 1, 2, 3, 7, -1, -2, -7, 127, -128, 100]


def wrapped(number):
    return (number + 128) % 256 - 128


def toward_zero(a, b):
    return math.trunc(Fraction(a, b))


def defined_division(a, b):
    return b != 0 and (a, b) != (-128, -1)


def short_shift(a, b):
    return 0 <= b < 8


INTEGER_OPS = {
    "addi": (lambda a, b: a + b, None),
    "subi": (lambda a, b: a - b, None),
    "muli": (lambda a, b: a * b, None),
    "andi": (lambda a, b: a & b, None),
    "ori": (lambda a, b: a | b, None),
    "xori": (lambda a, b: a ^ b, None),
    "maxsi": (max, None),
    "minsi": (min, None),
    "maxui": (lambda a, b: max(a % 256, b % 256), None),
    "minui": (lambda a, b: min(a % 256, b % 256), None),
    "divsi": (toward_zero, defined_division),
    "remsi": (lambda a, b: a - b * toward_zero(a, b), defined_division),
    "ceildivsi": (lambda a, b: math.ceil(Fraction(a, b)), defined_division),
    "floordivsi": (lambda a, b: a // b, defined_division),
    "divui": (lambda a, b: (a % 256) // (b % 256), defined_division),
    "remui": (lambda a, b: (a % 256) % (b % 256), defined_division),
    "ceildivui": (lambda a, b: math.ceil(Fraction(a % 256, b % 256)), defined_division),
    "shli": (lambda a, b: a << b, short_shift),
    "shrsi": (lambda a, b: a >> b, short_shift),
    "shrui": (lambda a, b: (a % 256) >> b, short_shift),
}
ORDERS = {"lt": np.less, "le": np.less_equal, "gt": np.greater, "ge": np.greater_equal}
PREDICATES = {"eq": np.equal, "ne": np.not_equal}
PREDICATES |= {f"s{name}": order for name, order in ORDERS.items()}
PREDICATES |= {
    f"u{name}": lambda a, b, order=order: order(a % 256, b % 256)
    for name, order in ORDERS.items()
}
CASES = {name: (f"arith.{name}", "i8", *rest) for name, rest in INTEGER_OPS.items()}
CASES |= {
    name: (f"arith.cmpi {name},", "i1", f, None) for name, f in PREDICATES.items()
}


def expected(name):
    _, result, reference, is_defined = CASES[name]
    pairs = [
        p for p in itertools.product(EDGES, EDGES) if not is_defined or is_defined(*p)
    ]
    finish = bool if result == "i1" else wrapped
    return {pair: finish(reference(*pair)) for pair in pairs}


@pytest.fixture(scope="module")
def kernel():
    return compile(
        "".join(
            f"func.func @{name}(%a: i8, %b: i8) -> {result} {{\n"
            f"  %r = {op} %a, %b : i8\n  return %r : {result}\n}}\n"
            for name, (op, result, _, _) in CASES.items()
        )
    )


@pytest.mark.parametrize("name", CASES)
def test_executed(kernel, name):
    wanted = expected(name)
    assert {pair: kernel[name](*pair) for pair in wanted} == wanted


@pytest.mark.parametrize("name", CASES)
def test_folded(name):
    op, result, _, _ = CASES[name]
    wanted = expected(name)
    lines = [f"%c{n} = arith.constant {n} : i8" for n in EDGES]
    lines += [f"%r{at} = {op} %c{a}, %c{b} : i8" for at, (a, b) in enumerate(wanted)]
    names = ", ".join(f"%r{at}" for at in range(len(wanted)))
    types = ", ".join([result] * len(wanted))
    body = "\n".join(lines)
    text = f"func.func @f() -> ({types}) {{\n{body}\nreturn {names} : {types}\n}}"
    folded = odsgen("opt", "--canonicalize", input=text).output
    constants = dict(re.findall(r"(%\S+) = arith.constant (\S+)", folded))
    returned = re.search(r"return (.*) :", folded)[1].split(", ")
    assert [constants[value] for value in returned] == [
        str(value).lower() for value in wanted.values()
    ]


@pytest.mark.parametrize(
    "line",
    [
        "%r = arith.divsi %one, %zero : index",
        "%r = arith.remui %one, %zero : index",
        # 2^32 is 0 in 32 bits, so the outcome depends on the target.
        "%r = arith.divui %big, %two : index",
        "%r = arith.maxui %big, %two : index",
    ],
)
def test_a_fold_declines_where_it_cannot_know(line):
    numbers = {"zero": 0, "one": 1, "two": 2, "big": 2**32}
    constants = "".join(
        f"%{k} = arith.constant {v} : index\n" for k, v in numbers.items()
    )
    text = f"func.func @f() -> index {{\n{constants}{line}\nreturn %r : index\n}}"
    assert line in odsgen("opt", "--canonicalize", input=text).output


def rounded(value, mode):
    nearest = np.float16(value)
    if not np.isfinite(value) or float(nearest) == value:
        return nearest
    other = np.nextafter(
        nearest, np.float16(np.inf if float(nearest) < value else -np.inf)
    )
    below, above = sorted([nearest, other])
    inner, outer = (below, above) if value > 0 else (above, below)
    is_tie = value - float(below) == float(above) - value
    away = outer if is_tie else nearest
    return {"downward": below, "upward": above, "toward_zero": inner}.get(mode, away)


@pytest.mark.filterwarnings("ignore:overflow")
@pytest.mark.parametrize(
    "mode", ["downward", "upward", "toward_zero", "to_nearest_away"]
)
def test_truncation_rounds_as_asked(mode):
    text = f"""func.func @f(%x: f64) -> f16 {{
      %r = arith.truncf %x {mode} : f64 to f16
      return %r : f16
    }}"""
    narrow = compile(text).f
    values = [
        1 + 2**-11,
        1 + 3 * 2**-11,
        1e-9,
        2**-25,
        65519.0,
        65520.0,
        1e9,
        math.inf,
        0.0,
    ]
    values += list(np.random.default_rng(1).lognormal(0, 6, 100))
    for value in (*values, *(-v for v in values)):
        assert (
            np.float16(narrow(value)).tobytes() == rounded(value, mode).tobytes()
        ), value


def test_a_scale_counts_only_by_its_exponent():
    kernel = compile("""func.func @f(%x: f16, %y: f32, %s: f32) -> (f32, f16) {
      %a = arith.scaling_extf %x, %s : f16, f32 to f32
      %b = arith.scaling_truncf %y, %s : f32, f32 to f16
      return %a, %b : f32, f16
    }""")
    assert kernel.f(1.5, 24.0, 11.0) == (12.0, 3.0)


def test_extended_products_and_sums():
    kernel = compile("""func.func @f(%a: i8, %b: i8) -> (i8, i8, i8, i1) {
      %l, %signed = arith.mulsi_extended %a, %b : i8
      %m, %unsigned = arith.mului_extended %a, %b : i8
      %s, %carry = arith.addui_extended %a, %b : i8, i1
      return %l, %signed, %unsigned, %carry : i8, i8, i8, i1
    }""")
    for a, b in itertools.product(EDGES, EDGES):
        high = wrapped((a % 256) * (b % 256) >> 8)
        assert kernel.f(a, b) == (
            wrapped(a * b),
            a * b >> 8,
            high,
            a % 256 + b % 256 > 255,
        )


def test_an_index_of_another_width_wraps_at_that_width():
    text = """func.func @f() -> i32 {
      %side = arith.constant 300 : index
      %area = arith.muli %side, %side : index
      %wide = arith.index_cast %area : index to i32
      return %wide : i32
    }"""
    target = Target("host", settings={"index_bits": 16})
    assert compile(text, target).f() == np.int32(300 * 300).astype(np.int16)

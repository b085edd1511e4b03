"""What affine ops and parallel loops compute, against Python's integers and NumPy."""

import random
from itertools import product

import numpy as np
import pytest

from odsgen.dialects.pipeline import Error, compile, parse, run_passes, to_text
from tests.compiler.ir.support import stock

EXACT = {
    "+": lambda a, b: a + b,
    "-": lambda a, b: a - b,
    "*": lambda a, b: a * b,
    "mod": lambda a, b: a % b,
    "floordiv": lambda a, b: a // b,
    "ceildiv": lambda a, b: -(-a // b),
}
POINTS = list(product((-13, -6, -1, 0, 5, 12), (-7, 4), (1, 3)))


def expression(chance, depth):
    """Its text, and its value at each point. The symbol `n` is positive."""
    if depth == 0:
        at = chance.randrange(3)
        return "ijn"[at], [point[at] for point in POINTS]
    (left, a), operator = expression(chance, depth - 1), chance.choice(list(EXACT))
    if operator in "+-":
        right, b = expression(chance, chance.randrange(depth))
    elif number := chance.choice([0, 2, 3, 8]):
        right, b = number, [number] * len(POINTS)
    else:
        right, b = "n", [point[2] for point in POINTS]
    return f"({left} {operator} {right})", list(map(EXACT[operator], a, b))


def test_random_maps_are_exact_when_run_and_when_folded():
    chance, lines, wanted = random.Random(0), [], []
    for at in range(30):
        op = chance.choice(["apply", "min", "max"])
        texts, values = zip(
            *(expression(chance, 3) for _ in range(1 if op == "apply" else 3)),
            strict=True,
        )
        lines.append(
            f"%r{at} = affine.{op} affine_map<(i, j)[n] -> ({', '.join(texts)})>(%i, %j)[%n]\n"
            f"affine.store %r{at}, %out[{at}] : memref<30xindex>"
        )
        wanted.append((np.max if op == "max" else np.min)(values, axis=0))
    body = "\n".join(lines) + "\nreturn\n}\n"
    constants = "".join(
        f"%{name} = arith.constant {n} : index\n"
        for name, n in zip("ijn", POINTS[1], strict=True)
    )
    module = parse(
        "func.func @run(%out: memref<30xindex>, %i: index, %j: index, %n: index) {"
        + body
        + "func.func @fold(%out: memref<30xindex>) {"
        + constants
        + body
    )
    run_passes(module, "canonicalize")
    assert "affine_map" not in to_text(module).partition("@fold")[2]
    kernel, out = compile(module), np.zeros(30, np.int64)
    for point, column in zip(POINTS, np.transpose(wanted), strict=True):
        kernel.run(out, *point)
        assert list(out) == list(column), point
    kernel.fold(out)
    assert list(out) == list(np.transpose(wanted)[1])


LOOPS = """
func.func @bounds(%a: index, %b: index) -> index {
  %zero = arith.constant 0 : index
  %r = affine.for %i = max affine_map<(a) -> (a, -4)>(%a) to min affine_map<()[b] -> (b * 2, 9)>()[%b]
      step 2 iter_args(%sum = %zero) -> index {
    %term = affine.if affine_set<(i) : (i mod 3 - 2 == 0, i + 2 >= 0)>(%i) -> index {
      %large = affine.apply affine_map<(i) -> (i * 100)>(%i)
      affine.yield %large : index
    } else {
      affine.yield %i : index
    }
    %next = arith.addi %sum, %term : index
    affine.yield %next : index
  }
  return %r : index
}
func.func @digits(%place: index, %n: index) -> (index, index, index, index) {
  %d:3 = affine.delinearize_index %place into (2, %n, 5) : index, index, index
  %back = affine.linearize_index [%d#0, %d#1, %d#2] by (%n, 5) : index
  return %d#0, %d#1, %d#2, %back : index, index, index, index
}
func.func @shift(%from: memref<3x8xf32>, %to: memref<3x8xf32>) {
  affine.parallel (%i, %j) = (0, max(0, 1)) to (3, min(6, 9)) step (1, 3) {
    affine.prefetch %from[%i + 1, %j], read, locality<3>, data : memref<3x8xf32>
    %v = affine.vector_load %from[2 - %i, %j + 1] : memref<3x8xf32>, vector<3xf32>
    affine.vector_store %v, %to[%i, %j - 1] : memref<3x8xf32>, vector<3xf32>
  }
  return
}
func.func @totals(%m: memref<3x8xf32>, %rows: index, %scale: f32) -> (f32, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c8 = arith.constant 8 : index
  %r:2 = scf.parallel (%i, %j) = (%c0, %c1) to (%rows, %c8) step (%c1, %c3) init (%scale, %c3) -> (f32, index) {
    %x = memref.load %m[%i, %j] : memref<3x8xf32>
    %one = arith.addi %c0, %c1 : index
    scf.reduce(%x, %j : f32, index) {
    ^bb0(%a: f32, %b: f32):
      %sum = arith.addf %a, %b : f32
      scf.reduce.return %sum : f32
    }, {
    ^bb0(%a: index, %b: index):
      %scaled = arith.muli %b, %one : index
      %sum = arith.addi %a, %scaled : index
      scf.reduce.return %sum : index
    }
  }
  return %r#0, %r#1 : f32, index
}
func.func @fill(%m: memref<3x8xf32>, %from: index, %x: f32) {
  scf.forall (%i, %j) = (1, %from) to (3, 8) step (1, 2) {
    memref.store %x, %m[%i, %j] : memref<3x8xf32>
  }
  return
}
"""


@pytest.mark.parametrize(
    "passes",
    [
        "cse",
        "lower-affine,convert-scf-to-cf",
        "sccp,loop-invariant-code-motion,lower-affine,scf-forall-to-for,scf-for-to-while",
    ],
)
def test_loops(passes):
    module = parse(LOOPS)
    run_passes(module, passes)
    stock(to_text(module))
    kernel = compile(module)
    for a, b in product((-9, -1, 2), (-3, 3, 20)):
        turns = range(max(a, -4), min(2 * b, 9), 2)
        assert kernel.bounds(a, b) == sum(
            i * 100 if i % 3 == 2 and i >= -2 else i for i in turns
        )
    for place in (-31, -1, 0, 29, 47):
        assert kernel.digits(place, 3) == (
            place // 15,
            place // 5 % 3,
            place % 5,
            place,
        )
    m, out = np.arange(24, dtype="f").reshape(3, 8), np.zeros((3, 8), "f")
    kernel.shift(m, out)
    assert (out == np.pad(m[::-1, 2:], [(0, 0), (0, 2)])).all()
    assert kernel.totals(m, 2, 0.5) == (m[:2, 1::3].sum() + 0.5, 3 + 2 * 12)
    assert kernel.totals(m, 0, 0.5) == (0.5, 3)
    wanted = m.copy()
    wanted[1:, 3::2] = -1
    kernel.fill(m, 3, -1)
    assert (m == wanted).all()


REDUCTIONS = {
    "addf": ("f32", "f4", np.add),
    "mulf": ("f32", "f4", np.multiply),
    "maximumf": ("f32", "f4", np.maximum),
    "minimumf": ("f32", "f4", np.minimum),
    "addi": ("i8", "i1", np.add),
    "muli": ("i8", "i1", np.multiply),
    "andi": ("i8", "i1", np.bitwise_and),
    "ori": ("i8", "i1", np.bitwise_or),
    "maxs": ("si8", "i1", np.maximum),
    "mins": ("si8", "i1", np.minimum),
    "maxu": ("ui8", "u1", np.maximum),
    "minu": ("ui8", "u1", np.minimum),
}


def reduction(kind, type):
    return f"""func.func @by_{kind}(%m: memref<3x{type}>) -> {type} {{
      %r = affine.parallel (%i) = (0) to (3) reduce ("{kind}") -> {type} {{
        %x = affine.load %m[%i] : memref<3x{type}>
        affine.yield %x : {type}
      }}
      return %r : {type}
    }}"""


def test_each_reduction_starts_from_its_neutral_value():
    kernel = compile(
        parse("".join(reduction(kind, row[0]) for kind, row in REDUCTIONS.items()))
    )
    for kind, (_, dtype, function) in REDUCTIONS.items():
        for numbers in ([-5, -3, -7], [5, 3, 7], [-5, 3, 7]):
            array = np.array(numbers).astype(dtype)
            assert getattr(kernel, f"by_{kind}")(array) == function.reduce(
                array, dtype=dtype
            ), kind


@pytest.mark.parametrize(
    "text, why",
    [
        (reduction("assign", "f32"), "no value to start from"),
        ("func.func @f() {\naffine.for %i = 0 to 4 step 0 {}\nreturn }", "never ends"),
    ],
)
def test_what_cannot_be_lowered_is_an_error_at_its_line(text, why):
    with pytest.raises(Error, match=rf"(?s):2:\d+: error.*{why}"):
        run_passes(parse(text), "lower-affine")


def test_loops_over_tensors():
    kernel = compile(
        parse(
            """func.func @square(%t: tensor<?xf32>) -> (tensor<?xf32>, tensor<?xf32>) {
      %c0 = arith.constant 0 : index
      %n = tensor.dim %t, %c0 : tensor<?xf32>
      %squares = scf.forall (%i) = (0) to (%n) step (3) shared_outs(%out = %t) -> tensor<?xf32> {
        %size = affine.min affine_map<(i)[n] -> (3, n - i)>(%i)[%n]
        %tile = tensor.extract_slice %out[%i] [%size] [1] : tensor<?xf32> to tensor<?xf32>
        %new = arith.mulf %tile, %tile : tensor<?xf32>
        scf.forall.in_parallel {
          tensor.parallel_insert_slice %new into %out[%i] [%size] [1] : tensor<?xf32> into tensor<?xf32>
        }
      }
      %backwards = affine.for %i = 0 to %n iter_args(%out = %squares) -> tensor<?xf32> {
        %j = affine.apply affine_map<(i)[n] -> (n - 1 - i)>(%i)[%n]
        %x = tensor.extract %squares[%j] : tensor<?xf32>
        %next = tensor.insert %x into %out[%i] : tensor<?xf32>
        affine.yield %next : tensor<?xf32>
      }
      return %squares, %backwards : tensor<?xf32>, tensor<?xf32>
    }"""
        )
    )
    for size in (0, 3, 8):
        given = np.arange(size, dtype="f")
        squares, backwards = kernel.square(given)
        assert list(given) == list(range(size))
        assert list(squares) == list(given**2) == list(backwards[::-1])

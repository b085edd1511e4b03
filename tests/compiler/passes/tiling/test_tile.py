import random

import numpy as np
import pytest

from odsgen.compiler.ir.context import Context
from odsgen.compiler.ir.parsing.module_parser import parse_module
from odsgen.compiler.ir.printing.printer import print_module
from odsgen.compiler.ir.verify import verify
from odsgen.compiler.passes.environment import PassEnvironment
from odsgen.compiler.passes.tiling.nests import constant
from odsgen.compiler.passes.tiling.tile import tile_loops
from odsgen.compiler.program import Program
from odsgen.dialects.pipeline import Target, compile
from odsgen.generator.runtime.support.diagnostics import Source
from tests.compiler.passes.tiling.nests import nest, random_nest
from tests.support.stock import run_stock

SQUARE = {"i": (1, 1000, 1), "j": (1, 1000, 1)}
CUBE = {**SQUARE, "k": (1, 1000, 1)}
NOALIAS = "{llvm.noalias}"

TRANSPOSE = """
func.func @transpose(%from: TYPE, %to: TYPE) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = memref.dim %from, %c0 : TYPE
  scf.for %i = %c0 to %rows step %c1 {
    %columns = memref.dim %from, %c1 : TYPE
    scf.for %j = %c0 to %columns step %c1 {
      %x = memref.load %from[%i, %j] : TYPE
      memref.store %x, %to[%j, %i] : TYPE
    }
  }
  return
}
"""
DYNAMIC = TRANSPOSE.replace("TYPE", "memref<?x?xi32>")


def tile(text, name="x86_64", **settings):
    context = Context()
    module = parse_module(Source("in", text), context)
    settings = {f"cache.{key}": value for key, value in settings.items()}
    tile_loops(module, PassEnvironment(Target(name, settings=settings), context))
    verify(module)
    return module


def steps(module):
    return [constant(op.operands[2]) for op in module.walk() if op.name == "scf.for"]


@pytest.mark.parametrize(
    ("l1", "sides"), [(32768, [32, 64]), (16384, [32, 32]), (4096, [16, 16]), (64, [])]
)
def test_a_tile_fills_half_of_the_cache(l1, sides):
    text = nest("f", SQUARE, "a[i, j] = b[j, i]", [1000, 1000], attributes=NOALIAS).text
    assert steps(tile(text, L1=l1)) == [*sides, 1, 1]


def test_what_fits_is_left_alone():
    text = nest(
        "f", {"i": (0, 32, 1), "j": (0, 32, 1)}, "a[i, j] = b[j, i]", [32, 32]
    ).text
    assert steps(tile(text)) == [1, 1]


@pytest.mark.parametrize(
    ("loops", "statement", "lanes", "depth"),
    [
        (CUBE, "c[i, j] = c[i, j] + a[i, k] * b[k, j]", 0, 6),
        (SQUARE, "a[i, j] = a[i - 1, j - 1] + b[j, i]", 0, 4),
        (SQUARE, "a[i, j] = a[i - 1, j + 1] + b[j, i]", 0, 2),
        (SQUARE, "a[i, j] = a[j, i]", 0, 2),
        (SQUARE, "a[0, 0] = a[0, 0] * 3 + b[j, i]", 0, 2),
        (SQUARE, "a[0, i + j] = b[j, i]", 0, 2),
        (SQUARE, "a[0, 1000 * i + j] = b[j, i]", 0, 4),
        (SQUARE, "a[0, 900 * i + j] = b[j, i]", 0, 2),
        (SQUARE, "a[2 * i, j] = a[2 * i + 1, j + 5] + b[j, i]", 0, 4),
        ({**SQUARE, "j": (0, 1000, 4)}, "a[i, j] = a[i - 1, j] + b[j, i]", 4, 4),
        ({**SQUARE, "j": (0, 1000, 2)}, "a[i, j] = a[i - 1, j] + b[j, i]", 4, 2),
        ({**SQUARE, "j": (0, "i", 1)}, "a[i, j] = b[j, i]", 0, 2),
        (
            {**SQUARE, "j": ((1 << 63) - 1000, (1 << 63) - 1, 1)},
            "a[i, j] = b[j, i]",
            0,
            2,
        ),
    ],
)
def test_only_what_is_safe_is_tiled(loops, statement, lanes, depth):
    text = nest("f", loops, statement, [2048, 2048], lanes, NOALIAS).text
    assert len(steps(tile(text))) == depth


def test_a_store_of_a_memref_writes_the_buffer_that_takes_it():
    text = """
    func.func @f(%cell: memref<memref<i32>>, %m: memref<999x999xi32>) {
      %c1 = arith.constant 1 : index
      %n = arith.constant 999 : index
      scf.for %i = %c1 to %n step %c1 {
        scf.for %j = %c1 to %n step %c1 {
          %x = memref.load %m[%j, %i] : memref<999x999xi32>
          %own = memref.alloc() : memref<i32>
          memref.store %x, %own[] : memref<i32>
          memref.store %own, %cell[] : memref<memref<i32>>
        }
      }
      return
    }"""
    assert len(steps(tile(text))) == 2


@pytest.mark.parametrize(("subscript", "depth"), [("j", 4), ("j - low", 2)])
def test_the_last_tile_must_not_pass_the_largest_index(subscript, depth):
    loops = {**SQUARE, "j": ("low", "high", 1)}
    statement = f"a[i, {subscript}] = b[{subscript}, i]"
    text = nest("f", loops, statement, [2048, 2048], attributes=NOALIAS).text
    text = text.replace("@f(", "@f(%low: index, %high: index, ")
    assert len(steps(tile(text))) == depth


def test_an_unknown_effect_forbids_it():
    text = DYNAMIC.replace("memref.store", "func.call @log() : () -> ()\nmemref.store")
    assert len(steps(tile(text + "func.func private @log()"))) == 2


def test_tiled_nests_compute_what_stock_mlir_does_without_tiles():
    rng = random.Random(6)
    plain, tiled = [], []
    for number in range(150):
        program = random_nest(rng, f"p{number}")
        module = tile(program.text, L1=rng.choice([512, 1024, 2048]))
        if len(steps(module)) > program.text.count("scf.for"):
            plain.append(program)
            body = (
                print_module(module).strip().removeprefix("module {").removesuffix("}")
            )
            tiled.append(program._replace(text=body))
    assert len(tiled) > 30
    for program, expected, found in zip(
        tiled, run_stock(plain), run_stock(tiled), strict=True
    ):
        assert np.array_equal(expected, found), program.text


def transposed_in_order(source, result):
    for i, j in np.ndindex(source.shape):
        result[j, i] = source[i, j]


@pytest.mark.parametrize(
    ("type", "views"),
    [
        (
            "memref<?x?xi32>",
            lambda m: (m[:1500].reshape(30, 50), m[1500:3000].reshape(50, 30)),
        ),
        (
            "memref<?x?xi32>",
            lambda m: (m[:1500].reshape(30, 50), m[700:2200].reshape(50, 30)),
        ),
        ("memref<?x?xi32>", lambda m: (m[:1600].reshape(40, 40),) * 2),
        ("memref<?x?xi32>", lambda m: (m[:0].reshape(0, 40), m[:0].reshape(40, 0))),
        (
            "memref<?x?xi32, strided<[?, ?], offset: ?>>",
            lambda m: (m.reshape(60, 60)[:40, :40], m.reshape(60, 60)[59:19:-1, :40]),
        ),
    ],
)
def test_memrefs_that_overlap_keep_the_old_order(type, views):
    module = tile(TRANSPOSE.replace("TYPE", type), L1=2048)
    assert len(steps(module)) == 4
    expected, found = np.arange(3600, dtype=np.int32), np.arange(3600, dtype=np.int32)
    transposed_in_order(*views(expected))
    compile(module).transpose(*views(found))
    assert np.array_equal(expected, found)


@pytest.mark.parametrize(
    ("name", "vscale"),
    [("aarch64_sve", 1), ("aarch64_sve", 3), ("aarch64_sve", 16), ("riscv64_v", 4)],
)
def test_a_tile_scales_with_the_vectors(name, vscale):
    module = tile(DYNAMIC, name, L1=4096)
    assert "vector.vscale" in print_module(module)
    source = np.arange(37 * 71, dtype=np.int32).reshape(37, 71)
    program = Program(
        module, PassEnvironment(Target(name), Context()), 1, ["transpose"]
    )
    ran = program.run("transpose", [source, np.zeros((71, 37), np.int32)], vscale)
    assert ran["buffers"][1] == source.T.tolist()


@pytest.mark.parametrize(("lanes", "is_tiled"), [("[4]", True), ("[8]", False)])
def test_a_scalable_step_must_cover_the_vector(lanes, is_tiled):
    text = f"""
    func.func @f(%a: memref<4096x4096xf32>) {{
      %c1 = arith.constant 1 : index
      %c4 = arith.constant 4 : index
      %n = arith.constant 4000 : index
      %vscale = vector.vscale
      %step = arith.muli %vscale, %c4 : index
      scf.for %i = %c1 to %n step %c1 {{
        %above = arith.subi %i, %c1 : index
        scf.for %j = %c4 to %n step %step {{
          %x = vector.load %a[%above, %j] : memref<4096x4096xf32>, vector<{lanes}xf32>
          vector.store %x, %a[%i, %j] : memref<4096x4096xf32>, vector<{lanes}xf32>
        }}
      }}
      return
    }}"""
    found = steps(tile(text, "aarch64_sve", L1=8192))
    assert (len(found) > 2) == is_tiled

"""The general passes keep dimensions and symbols valid, as stock MLIR's verifier confirms."""

import numpy as np
import pytest

from odsgen.dialects.pipeline import Target, compile, parse, run_passes, to_text
from tests.compiler.ir.support import stock


def after(passes, body, others=""):
    module = parse(f"""{others}
        func.func @f(%m: memref<8x8xf32>, %n: index, %k: index, %x: f32) {{
          {body}
          return
        }}""")
    run_passes(module, passes)
    stock(text := to_text(module))
    return text.partition("@f(")[2]


CALLEE = """func.func private @g(%m: memref<8x8xf32>, %a: index, %b: index, %x: f32) {
  %twice = arith.addi %b, %b : index
  affine.for %i = 0 to %twice { affine.store %x, %m[%a, %i] : memref<8x8xf32> }
  return
}"""


@pytest.mark.parametrize(
    "around, arguments, is_inlined",
    [
        ("CALL", "%n, %k", True),
        ("affine.for %i = 0 to 4 { CALL }", "%i, %k", True),
        ("affine.for %i = 0 to 4 { CALL }", "%k, %i", False),
        ("scf.for %i = %n to %k step %k { CALL }", "%n, %k", True),
        ("scf.for %i = %n to %k step %k { CALL }", "%i, %k", False),
    ],
)
def test_inlining(around, arguments, is_inlined):
    call = f"func.call @g(%m, {arguments}, %x) : (memref<8x8xf32>, index, index, f32) -> ()"
    text = after("inline", around.replace("CALL", call), CALLEE)
    assert ("call" not in text) == ("affine.store" in text) == is_inlined


def test_a_division_by_a_symbol_stays_in_its_loop():
    text = after(
        "loop-invariant-code-motion",
        """affine.for %i = 0 to %n {
          %unsafe = affine.apply affine_map<()[a, b] -> (a floordiv b)>()[%k, %n]
          %safe = affine.apply affine_map<()[a] -> (a floordiv 2)>()[%k]
          affine.store %x, %m[%unsafe, %safe] : memref<8x8xf32>
        }""",
    )
    assert text.index("%safe") < text.index("affine.for") < text.index("%unsafe")


def test_constants_pass_through_loops_and_conditions():
    text = after(
        "sccp,canonicalize",
        """%three = arith.constant 3 : index
        %r = affine.for %i = 0 to %n iter_args(%a = %three) -> index {
          %b = affine.if affine_set<()[s] : (s - 2 >= 0)>()[%three] -> index {
            affine.yield %a : index
          } else {
            affine.yield %i : index
          }
          affine.yield %b : index
        }
        affine.store %x, %m[%r, %r + 1] : memref<8x8xf32>""",
    )
    assert "%m[3, 4]" in text and "affine.for" not in text


def test_a_symbol_that_folds_to_a_counter():
    assert "affine.apply" not in after(
        "canonicalize",
        """%zero = arith.constant 0 : index
        affine.for %i = 0 to 4 {
          %same = arith.addi %i, %zero : index
          %j = affine.apply affine_map<()[s] -> (s * 2)>()[%same]
          memref.store %x, %m[%j, %j] : memref<8x8xf32>
        }""",
    )


@pytest.mark.parametrize(
    "map, operands, spelled",
    [
        ("(a, b) -> (b, a)", "%n, %k", "[%k, %n]"),
        ("(a, b) -> (a, b)", "%n, %n", "[%n, %n]"),
        ("(a, b) -> (b, 0)", "%n, %k", "[%k, 0]"),
        ("(a)[b] -> (a, a mod b)", "%n, %n", "[symbol(%n), symbol(%n) mod symbol(%n)]"),
    ],
)
def test_a_map_that_subscripts_cannot_spell(map, operands, spelled):
    op = f""""affine.store"(%x, %m, {operands}) <{{map = affine_map<{map}>}}>
      : (f32, memref<8x8xf32>, index, index) -> ()"""
    assert '"affine.store"' in after("cse", op)
    assert f"%m{spelled}" in after("canonicalize", op)


def test_a_long_chain_of_dimensions():
    steps = (
        f"%i{at + 1} = affine.apply affine_map<(d) -> (d + 1)>(%i{at})"
        for at in range(1500)
    )
    body = "\n".join(steps) + "\naffine.store %x, %m[%i1500, 0] : memref<8x8xf32>"
    assert "affine.store" in after("cse", f"affine.for %i0 = 0 to 4 {{ {body} }}")


@pytest.mark.parametrize(
    "lower, target, is_tiled",
    [
        ("0", "%to[%j, %i]", True),
        ("%low", "%to[%j, %i]", True),
        ("0", "%from[%j, %i]", False),
    ],
)
def test_tiling(lower, target, is_tiled):
    module = parse(
        f"""func.func @f(%from: memref<700x700xi32>, %to: memref<700x700xi32>, %n: index) {{
      %low = arith.constant 0 : index
      affine.for %i = {lower} to %n {{
        affine.for %j = 0 to 700 {{
          %x = affine.load %from[%i, %j] : memref<700x700xi32>
          affine.store %x, {target} : memref<700x700xi32>
        }}
      }}
      return
    }}"""
    )
    run_passes(module, "tile-loops", target=Target("x86_64_v3"))
    assert ("scf.for" in stock(to_text(module))) == is_tiled
    if is_tiled:
        given = np.arange(700 * 700, dtype="i4").reshape(700, 700)
        out = np.zeros_like(given)
        compile(module).f(given, out, 700)
        assert (out == given.T).all()

"""xDSL's passes do their work on our modules, and the conversion loses nothing."""

import numpy as np
import pytest
import xdsl.context
import xdsl.dialects.scf
from xdsl.transforms.scf_for_loop_unroll import ScfForLoopUnrollPass

from odsgen.dialects.pipeline import (
    Error,
    compile,
    from_xdsl,
    parse,
    run_passes,
    to_text,
    to_xdsl,
)
from odsgen.generator.api import load
from tests.support.commands import odsgen, tool

CONSTANTS = "\n".join(f"%c{n} = arith.constant {n} : index" for n in range(5))
LOOPS = f"""
func.func @f(%x: i32, %m: memref<16xi32>) -> i32 {{
  {CONSTANTS}
  %r = scf.for %i = %c0 to %c3 step %c1 iter_args(%a = %x) -> (i32) {{
    %t = scf.for %j = %c0 to %c4 step %c1 iter_args(%b = %a) -> (i32) {{
      %square = arith.muli %x, %x overflow<nsw> : i32
      %s = arith.addi %b, %square : i32
      scf.yield %s : i32
    }}
    scf.yield %t : i32
  }}
  scf.for %i = %c0 to %c4 step %c1 {{
    %at = arith.addi %i, %c2 : index
    memref.store %r, %m[%at] : memref<16xi32>
  }}
  return %r : i32
}}"""
AFFINE = """
func.func @f(%x: i32, %m: memref<16xi32>) -> i32 {
  %r = arith.constant 111 : i32
  "affine.for"() <{lowerBoundMap = affine_map<() -> (0)>, upperBoundMap = affine_map<() -> (4)>,
      step = 1 : index, operandSegmentSizes = array<i32: 0, 0, 0>}> ({
  ^bb0(%i: index):
    "affine.store"(%r, %m, %i) <{map = affine_map<(d0) -> (d0 + 2)>}> : (i32, memref<16xi32>, index) -> ()
    "affine.yield"() : () -> ()
  }) : () -> ()
  return %r : i32
}"""


@pytest.mark.parametrize(
    ("name", "text", "loops"),
    [
        ("scf-for-loop-unroll", LOOPS, 0),
        ("scf-for-loop-flatten", LOOPS, 2),
        ("scf-for-loop-range-folding", LOOPS, 3),
        ("licm", LOOPS, 3),
        ("convert-scf-to-cf", LOOPS, 0),
        (
            "arith-add-fastmath{flags=nnan},xdsl-convert-scf-to-cf,xdsl-canonicalize",
            LOOPS,
            0,
        ),
        ("lower-affine", AFFINE, 1),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_pass_changes_the_ir_and_not_its_meaning(name, text, loops):
    before = to_text(module := parse(text))
    run_passes(module, f"xdsl-{name}")
    after = to_text(module)
    assert after != before
    assert after.count("scf.for") == loops
    assert tool("mlir-opt", input=after).status == 0
    memory = np.zeros(16, np.int32)
    assert compile(module).f(3, memory) == 3 + 12 * 9
    assert memory.tolist() == [0] * 2 + [3 + 12 * 9] * 4 + [0] * 10


def test_locations_names_flags_and_unknown_ops_are_kept(tmp_path):
    (tmp_path / "stencil.ods").write_text("dialect stencil\nop load(p: Any) -> f32\n")
    load(tmp_path / "stencil.ods")
    module = parse(
        """func.func @f(%p_1: !llvm.ptr, %n: i8) -> f32 {
          %own = stencil.load %p_1 : (!llvm.ptr) -> f32 loc("a.c":3:4)
          %v = llvm.load %p_1 : !llvm.ptr -> f32
          %sum = arith.addf %own, %v fastmath<nnan,ninf> {note = [#arith.fastmath<fast>]} : f32
          %zero = arith.constant {in = {a = #arith.overflow<nsw>}} 0.0 : f32
          %minus = arith.constant -0.0 : f32
          %w = arith.muli %n, %n overflow<nsw, nuw> : i8
          "no.such"(%w) <{a = #no.thing}> : (i8) -> ()
          return %sum : f32
        }""",
        allow_unregistered=True,
    )
    text = to_text(module, locations=True)
    theirs = to_xdsl(module)
    ours = [op.name for op in theirs.walk() if hasattr(op, "_definition")]
    assert ours == ["stencil.load"]
    assert to_text(from_xdsl(theirs), locations=True) == text
    assert to_text(module, locations=True) == text


def test_a_program_runs_xdsls_pass_by_itself():
    theirs = to_xdsl(parse(LOOPS))
    theirs.verify()
    assert any(isinstance(op, xdsl.dialects.scf.ForOp) for op in theirs.walk())
    ScfForLoopUnrollPass().apply(xdsl.context.Context(), theirs)
    assert to_text(from_xdsl(theirs)).count("overflow<nsw>") == 12


def test_what_xdsl_cannot_represent_is_an_error_and_changes_nothing():
    before = to_text(module := parse(LOOPS.replace("for %j", "for unsigned %j")))
    with pytest.raises(Error, match=r"<text>:9:10: error: .*scf.for .*`unsignedCmp`"):
        run_passes(module, "xdsl-scf-for-loop-unroll")
    assert to_text(module) == before


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("--xdsl-licm=a=1", "wrong options for xDSL's `licm`"),
        (
            "--xdsl-scf-parallel-loop-tiling",
            'requires argument "parallel_loop_tile_sizes"',
        ),
        ("--pass-pipeline=func.func(xdsl-licm)", "runs on a whole module"),
        ("--pass-pipeline=licm", "did you mean `xdsl-licm`"),
        (
            "--xdsl-arith-add-fastmath=flags=odd",
            "the pass `xdsl-arith-add-fastmath` failed",
        ),
    ],
)
def test_a_wrong_use(option, message):
    outcome = odsgen("opt", option, input=LOOPS)
    assert (outcome.status, outcome.output) == (1, "")
    assert message in outcome.messages

"""`gpu` and `xegpu` read, print and refuse what stock MLIR does."""

import importlib
import re
from pathlib import Path

import pytest

from tests.support.commands import odsgen, pipeline, tool

FIXTURES = Path(__file__).with_name("fixtures")
GENERIC = "--mlir-print-op-generic"
# The targets' attributes belong to other dialects.
OPT = "opt - --allow-unregistered-dialect"
SPLIT = "// -----\n"
# Each change of a fixture makes it invalid.
FAULTS = {
    "gpu": [
        (
            " attributes {gpu.container_module}",
            "",
            "needs the attribute `gpu.container_module`",
        ),
        ("[%t2] @device::@kernel", "[%t2] @device::@places", "is no `kernel`"),
        ("[%t2] @device::@kernel", "[%t2] @device::@lost", "is not defined"),
        (
            "%n args(%x : f32, %n : i32)",
            "%n args(%x : f32)",
            "takes (f32, i32), not (f32)",
        ),
        ("-> index {", "-> index kernel {", "a kernel cannot return"),
        ("gpu.return %12 : index", "gpu.return", "@places returns (index)"),
        ("address_space<private>", "address_space<global>", "memrefs in those spaces"),
        ("32, 1, 1", "32, 1", "three numbers"),
        ("memref<?xi8", "memref<4xi8", "it gives memref<?xi8"),
        ("all_reduce add", "all_reduce xor", "`xor` cannot reduce f32"),
        ("all_reduce add", "all_reduce", "either an operation or a region"),
        ("gpu.yield %l : i32", "gpu.yield", "must yield one i32"),
        ("size = 4", "size = 3", "powers of two"),
        ("3, 16", "16, 16", "must be in 0..15"),
        ("specific_lane %n", "specific_lane", "takes a lane"),
        ("[32] args", "[16] args", "cannot be dealt to 16 lanes"),
        ("<8x16xf16", "<4x16xf16", "is not"),
        ('"BOp"', '"AOp"', "in that order"),
        ("[%t0] (%i)", "[%t0] ()", "one size for each `?`"),
        (
            "%both : memref<?xf32>, memref<4xf32>",
            "%both : memref<?xf32>, memref<4xi32>",
            "memref<4xi32>",
        ),
    ],
    "xegpu": [
        ("lane_layout = [1, 16]", "lane_layout = [1, 32]", "cannot deal out"),
        ("dims = [0]>, dims", "dims = [2]>, dims", "are not dimensions"),
        ("[0, 4]", "[4, 4]", "after its start"),
        ("cache_hint<cached>", "cache_hint<write_back>", "a hint for writing"),
        ("target_layout = #subgroups", "target_layout = #lanes", "or neither"),
        ("memory_space = slm, ", "", "different memory spaces"),
        ("chunk_size = 2>", "chunk_size = 4>", "its chunks"),
        (
            "<4xf32, #xegpu.scatter_tdesc_attr<>>",
            "<4xf32>",
            "needs a scattered descriptor",
        ),
        (" <{offset_align_byte = 4}>", "", "needs `offset_align_byte`"),
        (" <{chunk_size = 2}>", "", "one chunk for each lane"),
        ("i1 -> f32", "i1 -> vector<2xf32>", "one chunk for each lane"),
        ("xi8, 3>", "xi8>", "in shared local memory"),
        ("<16x64xf16", "<16x32xf16", "differ in their size"),
        ("vector<8x16xf16>", "vector<32x16xf16>", "is larger than"),
        ("<{layout = #lanes}>", "<{layout = #lanes, subgroup_block_io}>", "one tile"),
    ],
}


def fixture(dialect):
    return (FIXTURES / f"{dialect}.mlir").read_text()


@pytest.mark.parametrize("dialect", FAULTS)
def test_every_op_passes_through_in_both_forms(dialect):
    text, stock = fixture(dialect), f"mlir-opt {GENERIC}"
    generic = pipeline(stock, text)
    names = importlib.import_module(f"odsgen.generated.{dialect}").DIALECT.op_names
    assert [name for name in names if f'"{name}"' not in generic] == []
    for given in (text, generic):
        printed = odsgen(*OPT.split(), input=given).output
        assert f'"{dialect}.' not in printed
        assert pipeline(stock, printed) == generic
    printed = odsgen(*OPT.split(), GENERIC, input=text).output
    assert pipeline(stock, printed) == generic


@pytest.mark.parametrize("dialect", FAULTS)
def test_what_stock_refuses_is_refused(dialect):
    texts = [fixture(dialect).replace(old, new) for old, new, _ in FAULTS[dialect]]
    theirs = tool("mlir-opt", "--split-input-file", input=SPLIT.join(texts))
    assert not theirs.output.replace(SPLIT, "").strip()
    for text, (_, _, message) in zip(texts, FAULTS[dialect], strict=True):
        assert message in odsgen(*OPT.split(), input=text).messages


@pytest.mark.parametrize(
    ("row", "marks", "is_uniform"),
    [
        ("arith.addi %x, %c16", "", False),
        ("arith.remui %x, %c16", "", False),
        ("arith.divui %x, %c4", "", False),
        ("arith.divui %x, %c16", "", True),
        ("arith.shrui %x, %c4", "", True),
        ("arith.muli %y, %n", "", True),
        ("arith.muli %x, %n", "", False),
        ("arith.muli %x, %n", "VectorComputeFunctionINTEL", True),
    ],
)
def test_a_row_computed_from_a_thread_id(row, marks, is_uniform):
    text = f"""gpu.module @m {{
      gpu.func @f(%t: !xegpu.tensor_desc<8x16xf16>, %n: index) kernel attributes {{{marks}}} {{
        %x = gpu.thread_id x
        %y = gpu.thread_id y
        %c4 = arith.constant 4 : index
        %c16 = arith.constant 16 : index
        %row = {row} : index
        xegpu.prefetch_nd %t[%row, 0] : !xegpu.tensor_desc<8x16xf16>
        gpu.return
      }}
    }}"""
    done = odsgen("opt", "-", input=text)
    assert (done.status == 0) == is_uniform
    assert is_uniform or "the same in all lanes" in done.messages


@pytest.mark.parametrize(
    "op",
    [
        "gpu.barrier",
        "xegpu.fence memory_kind = slm, fence_scope = gpu",
        "xegpu.load_nd %t <{packed, transpose = array<i64: 1, 0>}> : !t -> vector<8x16x2xf16>",
        "xegpu.dpas %v, %v : vector<8x8xf16>, vector<8x8xf16> -> vector<8x8xi32>",
    ],
)
def test_what_is_not_simulated_is_an_error_at_its_line(op):
    result = re.findall(r"-> (\S+)$", op)
    text = f"""!t = !xegpu.tensor_desc<16x16xf16>
    func.func @f(%t: !t, %v: vector<8x8xf16>) -> ({"".join(result)}) {{
      {"%r = " * len(result)}{op}
      return {"".join(f"%r : {type}" for type in result)}
    }}"""
    done = odsgen("compile", "-", "--target=xe", input=text)
    assert done.messages.startswith("<stdin>:3:")

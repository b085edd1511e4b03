"""The passes know a user's op with regions by what its definition says."""

from pathlib import Path

import pytest

from odsgen.compiler.ir.argument_effects import written_arguments
from odsgen.compiler.ir.context import Context
from odsgen.compiler.ir.parsing.module_parser import parse_module
from odsgen.generator.api import load
from odsgen.generator.runtime.support.diagnostics import Source
from tests.compiler.passes.tiling.test_tile import DYNAMIC
from tests.support.commands import odsgen

DEFS = Path(__file__).parent / "fixtures/regions.ods"
END = "regions.yield : () -> ()"


def opt(text, *options):
    outcome = odsgen("opt", "--defs", DEFS, *options, input=text)
    assert outcome.status == 0, outcome.messages
    return outcome.output


@pytest.mark.parametrize(
    "body",
    [
        f"""regions.swapped %x, %y : (T, T) -> () {{
        ^bb0(%first: T, %second: T):
          memref.copy %second, %first : T to T
          {END}
        }}""",
        f"regions.then_write %y : (T) -> () {{ {END} }}",
    ],
)
def test_only_the_second_argument_is_written(body):
    text = f"func.func @f(%x: T, %y: T) {{ {body} return }}".replace("T", "memref<i8>")
    module = parse_module(Source("in", text), Context([load(DEFS).DIALECT]))
    assert written_arguments(module.body.first_block.first_op, {}) == {1}


def test_its_own_write_forbids_tiling():
    write = f"regions.then_write %to : (memref<?x?xi32>) -> () {{ {END} }}"
    text = DYNAMIC.replace("memref.store", f"{write}\nmemref.store")
    assert opt(text, "--target=x86_64", "--tile-loops").count("scf.for") == 2


def test_it_is_not_unrolled_without_its_region():
    text = f"""func.func @f(%a: V) -> V {{
      %b = regions.each %a : (V) -> V {{ {END} }}
      return %b : V
    }}""".replace("V", "vector<2x2xi8>")
    assert "llvm.return %a" in opt(text, "--convert-to-llvm")


def test_an_allocation_with_no_result_stays():
    assert "reserve" in opt("regions.reserve : () -> ()", "--canonicalize", "--cse")

"""A user's loops, accesses, views and calls take part just as the built-in ones do."""

import re
from pathlib import Path

import pytest

from odsgen.compiler.ir.argument_effects import written_arguments
from odsgen.compiler.ir.context import Context
from odsgen.compiler.ir.parsing.module_parser import parse_module
from odsgen.generator.api import load
from odsgen.generator.runtime.support.diagnostics import Source
from tests.compiler.passes.tiling.test_tile import DYNAMIC
from tests.support.commands import odsgen

DEFS = Path(__file__).parents[3] / "filecheck/passes/own.ods"
T = "memref<999x999xi32>"


def tiled(text):
    options = "--defs", DEFS, "--target", "x86_64", "--tile-loops"
    outcome = odsgen("opt", *options, input=text)
    assert outcome.status == 0, outcome.messages
    return outcome.output


def with_own_accesses(text):
    return text.replace("memref.load", "own.get").replace("memref.store", "own.put")


def with_own_loops(text):
    inner = r"scf.for (%[ij]) = (.*) \{"
    return re.sub(inner, r"own.range \2 {\n^bb0(\1: index):", text)


def words(text):
    return re.sub(r"\^bb\d+", "^bb0", text).split()


@pytest.mark.parametrize("translate", [with_own_accesses, with_own_loops])
def test_they_are_tiled_alike(translate):
    expected = tiled(DYNAMIC)
    assert expected.count("scf.for") == 4
    assert words(tiled(translate(DYNAMIC))) == words(translate(expected))


def square(body):
    return f"""func.func @f(%a: {T}) {{
      %zero = arith.constant 0 : index
      %one = arith.constant 1 : index
      %n = arith.constant 998 : index
      own.times %n {{ ^bb0(%i: index):
        own.times %n {{ ^bb0(%j: index): {body} }}
      }}
      return
    }}"""


@pytest.mark.parametrize(
    ("offsets", "is_tiled"), [("%one, %one", True), ("%one, %zero", False)]
)
def test_indices_are_followed_through_a_view(offsets, is_tiled):
    """The second carries a dependence down the rows and back along the columns."""
    output = tiled(square(f"""
        %here = own.shift %a[%i, %j] : {T}
        %x = own.get %here[%zero, %one] : {T}
        own.put %x, %here[{offsets}] : {T}"""))
    assert ("scf.for" in output) == is_tiled


@pytest.mark.parametrize(
    "body",
    [
        f"%x = own.get %a[%n, %n] : {T} own.put %x, %b[%n, %n] : {T}",
        f"%v = own.shift %b[%n, %n] : {T} memref.copy %a, %v : {T} to {T}",
        f"%v = own.call @second(%a, %b) : ({T}, {T}) -> {T} memref.copy %a, %v : {T} to {T}",
        f"""%r:2 = own.times %n with %a, %b : {T}, {T} {{
        ^bb0(%i: index, %x: {T}, %y: {T}):
          memref.copy %x, %y : {T} to {T}
          own.yield %x, %y : {T}, {T}
        }}""",
    ],
)
def test_only_the_second_argument_is_written(body):
    text = f"""func.func @f(%a: {T}, %b: {T}, %n: index) {{ {body} return }}
    own.func @second : ({T}, {T}) -> {T} {{ ^bb0(%x: {T}, %y: {T}): own.yield %y : {T} }}"""
    module = parse_module(Source("in", text), Context([load(DEFS).DIALECT]))
    assert written_arguments(module.body.first_block.first_op, {}) == {1}

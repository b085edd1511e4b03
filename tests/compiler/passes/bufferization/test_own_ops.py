"""A user's ops on tensors, and what is said of those that cannot be bufferized."""

from pathlib import Path

import pytest

from odsgen.dialects.pipeline import Error, compile, parse, run_passes
from odsgen.generator.api import load

TEXT = """
func.func @destination(%a: tensor<2x2xi32>) -> (tensor<2x2xi32>, tensor<2xi32>, tensor<2xi32>) {
  %column = tensor.extract_slice %a[0, 1] [2, 1] [1, 1] : tensor<2x2xi32> to tensor<2xi32>
  %twice = own.add_last %column, %column : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
  %b = arith.addi %a, %a : tensor<2x2xi32>
  %other = tensor.extract_slice %b[0, 0] [2, 1] [1, 1] : tensor<2x2xi32> to tensor<2xi32>
  %sum = own.add_last %twice, %other : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
  %c = tensor.insert_slice %sum into %b[0, 0] [2, 1] [1, 1] : tensor<2xi32> into tensor<2x2xi32>
  %zeros = own.clear %twice : (tensor<2xi32>) -> tensor<2xi32>
  return %c, %twice, %zeros : tensor<2x2xi32>, tensor<2xi32>, tensor<2xi32>
}
func.func @stride(%a: tensor<2x3xi32>) -> index {
  %n = own.stride %a : (tensor<2x3xi32>) -> index
  return %n : index
}
func.func @stated(%a: tensor<2x2xi32>) -> (tensor<2x2xi32>, tensor<1xi32>) {
  %b = arith.addi %a, %a : tensor<2x2xi32>
  %flipped = own.flip %b : (tensor<2x2xi32>) -> tensor<2x2xi32>
  %c = arith.subi %b, %flipped : tensor<2x2xi32>
  %d = own.flip %c : (tensor<2x2xi32>) -> tensor<2x2xi32>
  %box = "own.boxed"() ({
    %squares = arith.muli %b, %b : tensor<2x2xi32>
    %x = own.first %squares : (tensor<2x2xi32>) -> i32
    "own.yield"(%x) : (i32) -> ()
  }) : () -> tensor<1xi32>
  return %d, %box : tensor<2x2xi32>, tensor<1xi32>
}
"""


@pytest.fixture(scope="module")
def own():
    return load(Path(__file__).parent / "fixtures/own.ods")


@pytest.fixture(scope="module")
def kernel(own, heap):
    return compile(TEXT, dialects=[own], level=0)


def test_destination_style_is_enough(kernel, heap):
    found = [each.tolist() for each in kernel.destination([[1, 2], [3, 4]])]
    assert found == [[[10, 4], [14, 8]], [6, 8], [0, 0]]
    heap.check()


def test_an_extern_that_knows_only_memrefs(kernel):
    assert kernel.stride([[1, 2, 3], [4, 5, 6]]) == 3


def test_views_regions_and_lower_clauses(kernel, heap):
    found = [each.tolist() for each in kernel.stated([[1, 2], [3, 4]])]
    assert found == [[[0, 2], [-2, 0]], [4]]
    heap.check()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("own.mute %a : (!T) -> !T", "own.mute: it does not say what it is on buffers"),
        ("own.wrong : () -> !T", "own.wrong: it gives no memref of the shape"),
        (
            "arith.addi %any, %any : tensor<*xi32>"
            " %c = tensor.cast %b : tensor<*xi32> to !T",
            "cannot bufferize this arith.addi",
        ),
    ],
)
def test_an_op_that_cannot_be_is_an_error_at_its_line(own, line, message):
    last = "%c" if "%c" in line else "%b"
    text = f"""!T = tensor<1xi32>
    func.func @f(%a: !T, %any: tensor<*xi32>) -> !T {{
      %b = {line}
      return {last} : !T
    }}"""
    with pytest.raises(Error, match=f":3:.*{message}"):
        run_passes(parse(text, dialects=[own]), "lower-tensors", dialects=[own])


def test_a_pass_answers_for_an_op_that_takes_only_tensors(own):
    text = """func.func @f(%a: tensor<1xi32>) -> index {
      %n = own.size %a : (tensor<1xi32>) -> index
      return %n : index
    }"""
    with pytest.raises(Error, match=r"the pass lower-own leaves this own.size"):
        compile(text, dialects=[own])


def test_memory_that_would_be_freed_twice_is_an_error():
    text = """func.func @f(%a: tensor<1xi32>) -> memref<2xi32> {
      %b = bufferization.to_buffer %a : tensor<1xi32> to memref<1xi32>
      %c = memref.realloc %b : memref<1xi32> to memref<2xi32>
      return %c : memref<2xi32>
    }"""
    with pytest.raises(Error, match=r":3:.*memref.realloc may free a tensor's buffer"):
        compile(text)


@pytest.mark.parametrize(
    ("passes", "message"),
    [
        (
            "one-shot-bufferize{test-analysis-only}",
            "does not support `test-analysis-only`",
        ),
        ("func.func(one-shot-bufferize)", "runs on a whole module"),
    ],
)
def test_what_the_pass_cannot_do_is_refused(passes, message):
    with pytest.raises(Error, match=message):
        run_passes(parse("func.func @f() { return }"), passes)

import math

import numpy as np
import pytest

from odsgen.compiler.execution import parse_arguments
from odsgen.generator.runtime.support.diagnostics import Error
from tests.compiler.execution.kernels import HOST, entry, run, signature


def test_json_values():
    types = signature("(i1, f32, vector<2xf64>, memref<?x3xi8>) -> ()")
    texts = ["true", "-Infinity", "[1, 0.5]", "[]"]
    assert parse_arguments(texts, types) == [True, -math.inf, [1, 0.5], []]


def test_files_are_converted_by_value(tmp_path):
    types = signature("(memref<?x2xf32>, memref<2xui8>, i32) -> ()")
    arrays = [np.asfortranarray([[0.5, 2], [3, 4]]), np.array([255, 0], ">i8"), 7]
    for number, array in enumerate(arrays):
        np.save(tmp_path / f"{number}.npy", array)
    values = parse_arguments([f"@{tmp_path}/{n}.npy" for n in range(3)], types)
    report = run(entry(3, ""), HOST, 0, types, values, None)
    assert report == {"results": [], "buffers": [[[0.5, 2], [3, 4]], [255, 0]]}


@pytest.mark.parametrize(
    ("type", "text", "message"),
    [
        ("i32", "one", "'one' is not JSON"),
        ("i32", "1.5", "1.5 is not an integer"),
        ("i32", "true", "True is not an integer"),
        ("i32", "[1]", "not an integer"),
        ("i1", "2", "out of range"),
        ("f32", "1e39", "out of range for f32"),
        ("f64", "1e999", "out of range"),
        ("f32", "null", "not a number"),
        ("vector<2xi8>", "1", "must be a list"),
        ("vector<2xi8>", "[1, 300]", "300 is out of range for i8"),
        ("memref<?x?xi8>", "[[1], [2, 3]]", "rows differ in length"),
        ("memref<2x?xi8>", "[[1]]", r"shape \[1, 1\], not \[2, \?\]"),
        ("memref<?xi8>", "@absent.npy", "cannot read absent.npy"),
        ("memref<?xi8>", f"@{__file__}", "not a .npy file"),
    ],
)
def test_a_wrong_value_is_an_error_at_the_function(type, text, message):
    with pytest.raises(Error, match=f"k.mlir:1:1: error: argument 1 of @f .*{message}"):
        parse_arguments([text], signature(f"({type}) -> ()"))


def test_the_count_and_every_wrong_value_are_reported():
    types = signature("(i8, i8) -> ()")
    with pytest.raises(Error, match=r"takes 2 arguments .* but got 1"):
        parse_arguments(["1"], types)
    with pytest.raises(Error) as faults:
        parse_arguments(["x", "999"], types)
    assert len(faults.value.diagnostics) == 2

"""MLIR's own dialects, from its installed files, against `mlir-opt`."""

import pytest

from benchmarks.import_td.comparison import compare, headers

DIALECTS = headers() / "mlir" / "Dialect"


@pytest.mark.parametrize(
    "file", ["Index/IR/IndexOps.td", "Math/IR/MathOps.td", "Complex/IR/ComplexOps.td"]
)
def test_a_dialect_comes_across_whole(file):
    verdicts = compare(DIALECTS / file)
    assert len(verdicts) > 20
    assert [v for v in verdicts if v.difference or not v.instances] == []

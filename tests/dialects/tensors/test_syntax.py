"""Stock MLIR and odsgen read, print and refuse the same ops.

In a fixture each op stands alone, on the arguments of one function. Those after `// Invalid`
are one to a line, with a part of the message in a comment.
"""

from pathlib import Path

import pytest

from tests.compiler.ir.support import stock
from tests.support.commands import odsgen, pipeline, tool

GENERIC = "--mlir-print-op-generic"
FIXTURES = sorted(Path(__file__).parents[1].rglob("*.ops.mlir"))
each_fixture = pytest.mark.parametrize("path", FIXTURES, ids=lambda path: path.stem)


def parts(path):
    head, rest = path.read_text().split("  // Valid\n")
    valid, invalid = rest.removesuffix("  return\n}\n").split("  // Invalid\n")
    return lambda ops: f"{head}{ops}\n  return\n}}\n", valid, invalid.splitlines()


@each_fixture
def test_both_forms_round_trip(path):
    function, valid, _ = parts(path)
    generic = stock(function(valid), GENERIC)
    assert stock(pipeline(f"odsgen opt {GENERIC}", function(valid)), GENERIC) == generic
    custom = pipeline("odsgen opt", generic)
    assert '"(' not in custom
    assert stock(custom, GENERIC) == generic


@each_fixture
def test_both_refuse(path):
    function, _, invalid = parts(path)
    for line in invalid:
        outcome = odsgen("opt", input=function(line))
        assert outcome.status == 1, line
        assert line.partition("// ")[2] in outcome.messages.partition("\n")[0]
    chunks = "// -----\n".join(map(function, invalid))
    assert "func" not in tool("mlir-opt", "--split-input-file", input=chunks).output

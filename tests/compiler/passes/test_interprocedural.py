"""The passes that interfaces drive keep a program's size within bounds."""

import pytest

from tests.support.commands import odsgen


def opt(text, *options):
    outcome = odsgen("opt", *options, input=text)
    assert outcome.status == 0, outcome.messages
    return outcome


def chain(length, calls):
    """Each link calls the next so many times, and the last one is only declared."""
    links = [
        f"func.func {'private' if n else ''} @f{n}(%x0: i32) -> i32 {{\n"
        + "".join(
            f"%x{k + 1} = call @f{n + 1}(%x{k}) : (i32) -> i32\n" for k in range(calls)
        )
        + f"%y = arith.muli %x{calls}, %x0 : i32\nreturn %y : i32\n}}\n"
        for n in range(length)
    ]
    return "".join(links) + f"func.func private @f{length}(i32) -> i32"


def test_a_chain_longer_than_the_stack_becomes_one_function():
    output = opt(chain(1200, 1), "--inline", "--mlir-print-debuginfo").output
    assert (output.count("func.func"), output.count("arith.muli")) == (2, 1200)


def test_a_doubling_chain_stops_at_the_limit(monkeypatch):
    monkeypatch.setattr("odsgen.compiler.passes.inlining.inliner._GROWTH", 0)
    outcome = opt(chain(40, 2), "--inline")
    assert outcome.messages.count("limit of growth") == 1
    assert outcome.output.count("\n") < 40 * 5 * 30


@pytest.mark.parametrize("depth", [1, 2])
def test_an_inlined_op_knows_its_callers(depth):
    output = opt(chain(depth + 1, 1), "--inline", "--mlir-print-debuginfo").output
    lines = [line for line in output.splitlines() if "arith.muli" in line]
    assert [line.count("callsite") for line in lines] == list(range(depth, -1, -1))

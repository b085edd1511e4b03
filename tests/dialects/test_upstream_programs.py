"""Compares `index` and `complex` with stock MLIR's own.

ODSGEN_PROGRAMS says how many programs each test makes.
"""

import os
import re
from random import Random

import pytest

from tests.dialects import upstream_programs
from tests.support.commands import odsgen, tool

COUNT = int(os.environ.get("ODSGEN_PROGRAMS", 80))
SEPARATOR = "// -----\n"

each_dialect = pytest.mark.parametrize("dialect", ["index", "complex"])


def programs(dialect):
    return [getattr(upstream_programs, dialect)(Random(seed)) for seed in range(COUNT)]


def ours(texts, *options):
    return odsgen("opt", "--split-input-file", *options, input=SEPARATOR.join(texts))


def stock(texts, *options):
    return tool("mlir-opt", "--split-input-file", *options, input=SEPARATOR.join(texts))


def printed(outcome):
    """Each program, with its values numbered in order: their names are the printer's own."""
    assert outcome.status == 0, outcome.messages

    def renamed(text):
        names = {}
        return re.sub(
            r"%[\w-]+", lambda m: names.setdefault(m[0], f"%{len(names)}"), text
        )

    return [renamed(text).strip() for text in outcome.output.split(SEPARATOR)]


@each_dialect
@pytest.mark.parametrize(
    "form", [(), ("--mlir-print-op-generic",)], ids=["own", "generic"]
)
def test_the_same_text_is_printed_and_read(dialect, form):
    expected = printed(stock(programs(dialect), *form))
    assert printed(ours(programs(dialect), *form)) == expected
    assert printed(ours([f"{text}\n" for text in expected], *form)) == expected


@each_dialect
def test_the_same_programs_are_refused(dialect):
    random = Random(0)
    texts = [upstream_programs.damaged(text, random) for text in programs(dialect)]
    by_line = [text for text in texts for _ in range(text.count("\n") + 1)]

    def refused(outcome):
        lines = re.findall(
            r"<stdin>:(\d+)(:\d+:| offset :\d+:\d+:) error", outcome.messages
        )
        return {by_line[int(line) - 1] for line, _ in lines}

    expected = refused(stock(texts))
    assert COUNT / 4 < len(expected) < COUNT
    assert refused(ours(texts)) == expected


def test_the_same_indices_are_folded():
    texts = programs("index")
    expected = printed(stock(texts, "--canonicalize"))
    assert expected != printed(stock(texts))
    found = printed(ours(texts, "--canonicalize"))
    (more,) = (at for at, text in enumerate(expected) if found[at] != text)
    # Stock leaves 2^32 cast to i8, though that is 0 at either width of index.
    assert "arith.constant 0 : i8" in found[more]
    assert "index.constant 4294967296" in expected[more]

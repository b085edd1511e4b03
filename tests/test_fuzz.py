"""The harnesses still fit the code, and what they once found stays mended."""

import pytest

from fuzz.harnesses import HARNESSES


@pytest.mark.parametrize("name", HARNESSES)
def test_the_first_seed(name):
    harness = HARNESSES[name]
    harness.run(next(iter(harness.seeds())))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("constraints", "1" * 99 + "#"),
        ("ods", "dialect d\nop o() {\n  lower\n  llvm x(1)\n}"),
        ("ods", "dialect d\nop o() {\n  lower a llvm\nllvm x(1)\n}"),
    ],
)
def test_what_was_found(name, text):
    HARNESSES[name].run(text)

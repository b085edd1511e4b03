"""Runs the lit tests of examples/poly and examples/toy, in both tools."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from odsgen.compiler.backend.tools import find_tool
from tests.support.commands import odsgen

EXAMPLES = Path(__file__).parents[2] / "examples"
TESTS = [path.read_text() for path in EXAMPLES.glob("*/test/*.mlir")]


@pytest.fixture
def lit(tmp_path, monkeypatch):
    """Gives how many tests passed."""
    llvm = Path(find_tool("FileCheck")).resolve().parents[1]
    for folder in llvm / "bin", Path(sys.executable).parent:
        monkeypatch.setenv("PATH", str(folder), os.pathsep)
    # Debian's lit finds itself only where the package is installed, not unpacked.
    monkeypatch.setenv("PYTHONPATH", str(llvm / "utils" / "lit"), os.pathsep)

    def run(*options):
        command = ["lit", "-v", "-j1", f"-Doutput={tmp_path}", *options, EXAMPLES]
        done = subprocess.run(command, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return len(re.findall(r"(?m)^PASS: ", done.stdout))

    return run


def test_in_odsgen(lit):
    assert lit() == len(TESTS) > 0


def test_in_stock_mlir(lit, tmp_path):
    plugin = tmp_path / "examples.so"
    built = odsgen("plugin", EXAMPLES / "poly", EXAMPLES / "toy", "-o", plugin)
    assert built.status == 0, built.messages
    wanted = sum("REQUIRES: python" not in text for text in TESTS)
    assert lit(f"-Dplugin={plugin}") == wanted


def test_the_python_stays_short():
    assert not list(EXAMPLES.glob("poly/**/*.py"))
    lines = [len(p.read_text().splitlines()) for p in EXAMPLES.glob("toy/**/*.py")]
    assert 0 < sum(lines) < 40


@pytest.mark.parametrize("name", ["poly", "toy"])
def test_the_definitions_are_tidy(name):
    assert odsgen("check", EXAMPLES / name) == (0, "", "")
    assert odsgen("fmt", "--check", EXAMPLES / name).status == 0

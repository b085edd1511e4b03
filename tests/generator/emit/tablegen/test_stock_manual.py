"""Runs the examples of docs/stock-mlir.md."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.commands import tool

MANUAL = (Path(__file__).parents[4] / "docs" / "stock-mlir.md").read_text()
PLUGIN, CMAKE, IRDL = re.findall(r"```sh\n(.*?)```", MANUAL, re.DOTALL)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), os.pathsep)
    for language, name in (
        ("ods", "toy.ods"),
        ("mlir", "input.mlir"),
        ("cpp", "externs.cpp"),
    ):
        Path(name).write_text(
            re.findall(rf"```{language}\n(.*?)```", MANUAL, re.DOTALL)[0]
        )


def shell(script):
    done = subprocess.run(["bash", "-ec", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_a_plugin_builds_without_its_externs():
    printed = shell(PLUGIN)
    assert 'llvm.call_intrinsic "llvm.ctpop"' in printed
    assert "math.ctpop" in printed
    program = "toy.field {modulus = 7} : () -> ()"
    done = tool("mlir-opt", "--load-dialect-plugin=./toy.so", input=program)
    assert done.status == 1
    assert "needs `bool is_prime(int64_t n)`" in done.messages


def test_cmake_runs_tablegen_and_has_the_targets():
    shell(CMAKE)
    planned = shell("ninja -n -C build ToyPlugin")
    assert "libMLIRToy.a" in planned
    assert "ToyPlugin.so" in planned
    includes = '-Icpp -Ibuild -isystem "$(llvm-config-22 --includedir)"'
    shell(f"c++ -std=c++17 -fsyntax-only {includes} externs.cpp")


def test_irdl():
    assert '"toy.field"() {modulus = 7 : i64}' in shell(IRDL)

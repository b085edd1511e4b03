"""Runs the examples of docs/calling.md."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.commands import tool

MANUAL = (Path(__file__).parents[2] / "docs" / "calling.md").read_text()


def library_folder():
    return tool("llvm-config", "--libdir").output.strip()


def blocks(language):
    return re.findall(rf"(?s)```{language}\n(.*?)```", MANUAL)


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), os.pathsep)
    monkeypatch.setenv("MLIR_LIB", library_folder())
    for text in (*blocks("mlir"), *blocks("c")):
        Path(text.split()[1]).write_text(text)


@pytest.mark.parametrize(
    "session", blocks("console"), ids=["run", "libs", "c", "refused"]
)
def test_the_commands_print_what_is_shown(session):
    script = "\n".join(re.findall(r"(?m)^\$ (.*)", session))
    done = subprocess.run(["bash", "-ec", script], capture_output=True, text=True)
    shown = re.sub(r"(?m)^\$ .*\n", "", session)
    assert (done.returncode, done.stderr, done.stdout) == (0, "", shown)


def test_the_python_examples():
    exec("\n".join(blocks("python")), {})

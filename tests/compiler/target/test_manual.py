"""Runs the examples of docs/targets.md."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

MANUAL = (Path(__file__).parents[3] / "docs" / "targets.md").read_text()


def examples(language):
    return re.findall(rf"(?s)```{language}\n(.*?)```", MANUAL)


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), os.pathsep)
    Path("site.json").write_text(examples("json")[0])
    for text in (*examples("ods"), *examples("mlir")):
        Path(text.split()[1]).write_text(text)


@pytest.mark.parametrize(
    ("command", "printed"),
    re.findall(r"(?m)^\$ (.*)\n((?:[^$].*\n)*)", "".join(examples("console"))),
)
def test_a_command_prints_what_is_shown(command, printed):
    done = subprocess.run(
        ["bash", "-o", "pipefail", "-c", command], capture_output=True, text=True
    )
    assert (done.returncode, done.stderr, done.stdout) == (0, "", printed)


def test_the_python_example():
    exec(examples("python")[0], {})

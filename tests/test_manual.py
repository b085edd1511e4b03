"""Runs the examples of the README and of the pages that have no test of their own.

A block of `ods` or `mlir` whose first line is a comment is the file of that name.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [
    "README.md",
    "docs/bridging.md",
    "docs/commands.md",
    "docs/ir.md",
    "docs/lanes.md",
]


def examples(page, language):
    return re.findall(rf"(?s)```{language}\n(.*?)```", (ROOT / page).read_text())


@pytest.fixture
def folder(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), os.pathsep)
    Path("examples").symlink_to(ROOT / "examples")
    for text in (*examples(page, "ods"), *examples(page, "mlir")):
        Path(text.split()[1]).write_text(text)


@pytest.mark.parametrize("page", PAGES)
def test_the_commands_print_what_is_shown(page, folder):
    session = "".join(examples(page, "console"))
    commands = re.findall(r"(?m)^\$ (.*)\n((?:[^$].*\n)*)", session)
    assert commands
    for command, printed in commands:
        done = subprocess.run(command, shell=True, capture_output=True, text=True)
        assert (done.returncode, done.stderr + done.stdout) == (0, printed), command


@pytest.mark.parametrize("page", PAGES)
def test_the_python_runs(page, folder):
    subprocess.run(
        [sys.executable, "-c", "".join(examples(page, "python"))], check=True
    )


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda p: p.name
)
def test_each_page_is_listed_and_its_links_lead_somewhere(page):
    assert (
        page.name == "README.md"
        or f"(docs/{page.name})" in (ROOT / "README.md").read_text()
    )
    prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", page.read_text())
    for link in re.findall(r"\]\(([^)#:]+)(?:#[^)]*)?\)", prose):
        assert (page.parent / link).exists(), link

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
    "examples/poly/README.md",
    "examples/toy/README.md",
    "docs/bridging.md",
    "docs/commands.md",
    "docs/interfaces.md",
    "docs/ir.md",
    "docs/lanes.md",
    "docs/passes.md",
    "docs/running-passes.md",
    "docs/loops.md",
    "docs/meaning.md",
    "docs/tensors.md",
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


def prose(page):
    return re.sub(r"(?s)```\w+\n.*?```", "", page.read_text())


def anchors(page):
    """GitHub's anchor for each heading."""
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings}


@pytest.mark.parametrize("page", sorted(ROOT.glob("docs/*.md")), ids=lambda p: p.name)
def test_the_readme_lists_each_page(page):
    assert f"(docs/{page.name})" in (ROOT / "README.md").read_text()


@pytest.mark.parametrize(
    "page", sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]), ids=lambda p: p.name
)
def test_each_link_leads_to_a_file_and_a_heading(page):
    text = re.sub(r"`[^`\n]*`", "", prose(page))
    for path, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]*))?\)", text):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_files_that_the_architecture_names_exist():
    page = (ROOT / "docs/architecture.md").read_text()
    support = ROOT / "generator/emit/tablegen/support"
    paths = [ROOT / name for name in re.findall(r"`(\w+/[\w./]*)`", page)]
    paths += [support / name for name in re.findall(r"`(\w+\.cpp)`", page)]
    assert len(paths) > 40 and [path for path in paths if not path.exists()] == []

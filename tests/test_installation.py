"""odsgen works from a wheel and from a git URL, with no checkout in sight."""

import json
import os
import shutil
import site
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PIP = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
OFFLINE = ["--no-deps", "--no-build-isolation", "--no-index"]
FOLDERS = ["cli", "compiler", "defs", "dialects", "generated", "generator"]


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree, as a repository of one commit."""
    folder = tmp_path_factory.mktemp("repository")
    for name in [*FOLDERS, ".links"]:
        ignore = shutil.ignore_patterns("__pycache__")
        shutil.copytree(ROOT / name, folder / name, symlinks=True, ignore=ignore)
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    git = ["git", "-C", folder, "-c", "user.name=test", "-c", "user.email=test@invalid"]
    run(*git, "init")
    run(*git, "add", ".")
    run(*git, "commit", "--no-gpg-sign", "--no-verify", "-m", "Add all")
    return folder


def test_a_wheel_from_the_sdist_has_every_file(repository, tmp_path):
    run(
        sys.executable,
        "-m",
        "hatchling",
        "build",
        "-t",
        "sdist",
        "-d",
        tmp_path,
        cwd=repository,
    )
    run(*PIP, "wheel", *OFFLINE, "-w", tmp_path, *tmp_path.glob("*.tar.gz"))
    names = zipfile.ZipFile(*tmp_path.glob("*.whl")).namelist()
    sources = run("git", "ls-files", *FOLDERS, cwd=repository).splitlines()
    assert {n for n in names if ".dist-info/" not in n} == {
        f"odsgen/{s}" for s in sources
    }


def test_from_a_git_url_to_a_running_op(repository, tmp_path):
    run(sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv")
    python, odsgen = tmp_path / "venv/bin/python", tmp_path / "venv/bin/odsgen"
    [packages] = tmp_path.glob("venv/lib/*/site-packages")
    run(*PIP, "wheel", *OFFLINE, "-w", tmp_path, f"git+{repository.as_uri()}")
    run(
        *PIP,
        "--python",
        python,
        "install",
        *OFFLINE,
        "--no-compile",
        *tmp_path.glob("*.whl"),
    )
    # This lends the dependencies, but not the `.pth` file that leads to the checkout.
    (packages / "lent.pth").write_text("\n".join(site.getsitepackages()))

    # With this PATH, no tool of the system is found.
    bare = {"cwd": tmp_path, "env": {**os.environ, "PATH": str(python.parent)}}
    where = run(python, "-c", "import odsgen; print(*odsgen.__path__)", **bare)
    assert where.strip() == str(packages / "odsgen")
    run(odsgen, "new", "toy", **bare)
    line = "run toy/example.mlir --defs toy/defs/toy.ods --entry main --arg 6 --arg 7"
    assert json.loads(run(odsgen, *line.split(), **bare))["results"] == [48]

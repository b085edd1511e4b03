"""Starts a user's package: one dialect, its test, and the build step."""

from __future__ import annotations

import keyword
import re
import shutil
import sys
from pathlib import Path

from odsgen.generator.check.sources import builtin_files
from odsgen.generator.project.step import run_step
from odsgen.generator.runtime.support.diagnostics import error
from odsgen.generator.runtime.support.files import write_files
from odsgen.generator.settings import read_settings

_TEMPLATES = {
    "pyproject.toml": "pyproject.toml",
    "README.md": "README.md",
    ".gitignore": "gitignore",
    ".gitattributes": "gitattributes",
    "example.mlir": "example.mlir",
    "defs/@name@.ods": "dialect.ods",
    "src/@name@/__init__.py": "init.py",
    "tests/test_@name@.py": "test.py",
}
# What the new package and its test import.
_NEEDED = {"odsgen", "xdsl", "pytest", "numpy", "llvmlite", "lark", "click", "black"}
_NEEDED |= {"attr", "attrs", "jinja2"}


def create_package(folder: Path) -> str:
    """Makes the package in `folder`, and returns the name of its dialect."""
    project = folder.resolve().name
    name = project.replace("-", "_")
    if fault := _name_fault(name):
        raise error(f"`{project}` cannot name a dialect: {fault}")
    if ".." in folder.parts:
        folder = folder.resolve()  # `absent/../toy` is `toy`, which may hold files.
    if folder.exists() and not folder.is_dir():
        raise error("this is a file already; choose another name", str(folder))
    before = set(folder.iterdir()) if folder.exists() else None
    if any(not path.name.startswith(".") for path in before or ()):
        raise error("this folder is not empty; choose another name", str(folder))

    def fill(text: str) -> str:
        return text.replace("@name@", name).replace("@project@", project)

    templates = Path(__file__).with_name("template")
    files = {
        folder / fill(path): fill((templates / f"{template}.in").read_text()).encode()
        for path, template in _TEMPLATES.items()
    }
    files[folder / "src" / name / "py.typed"] = b""
    try:
        write_files({path: data for path, data in files.items() if not path.exists()})
        run_step(read_settings(folder / "pyproject.toml"))
    except BaseException:
        _undo(folder, before)
        raise
    return name


def _name_fault(name: str) -> str | None:
    from xdsl.dialects import get_all_dialects

    if not re.fullmatch(r"[A-Za-z](\w*[A-Za-z0-9])?", name, re.ASCII):
        return "start with a letter, and go on with letters, digits, `_` and `-`"
    if keyword.iskeyword(name) or name in sys.stdlib_module_names or name in _NEEDED:
        return "Python has that name already, so the package could not be imported"
    if name in get_all_dialects() or name in builtin_files():
        return "odsgen or xDSL has a dialect of that name"
    return None


def _undo(folder: Path, before: set[Path] | None) -> None:
    for path in [folder] if before is None else set(folder.iterdir()) - before:
        if path.is_file():
            path.unlink()
        else:
            shutil.rmtree(path, ignore_errors=True)

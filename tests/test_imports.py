"""No modules import each other in a circle, and each import contract can be broken."""

import os
import subprocess
import sys
import tomllib
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import grimp
import pytest

PYPROJECT = Path(__file__).parents[1] / "pyproject.toml"
SETTINGS = tomllib.loads(PYPROJECT.read_text())["tool"]["importlinter"]

TYPE_ONLY = "from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n    import {}\n"
DEFERRED = "def late():\n    import {}\n"


def require_no_circle(*packages):
    """import-linter's `acyclic_siblings` is about folders, and overlooks `__init__`."""
    graph = grimp.build_graph(*packages, cache_dir=None)
    imports = {m: graph.find_modules_directly_imported_by(m) for m in graph.modules}
    TopologicalSorter(imports).prepare()


def write_modules(root, texts):
    for module, text in texts.items():
        folder = root
        for name in module.split("."):
            folder /= name
            folder.mkdir(exist_ok=True)
            if name != "odsgen":  # A namespace package.
                (folder / "__init__.py").touch()
        with (folder / "__init__.py").open("a") as file:
            file.write(text)


def test_no_modules_import_each_other_in_a_circle():
    require_no_circle(*SETTINGS["root_packages"])


@pytest.mark.parametrize("form", [TYPE_ONLY, DEFERRED])
def test_a_circle_is_found(form, tmp_path, monkeypatch):
    write_modules(tmp_path, {"ring": form.format("ring.a"), "ring.a": "import ring\n"})
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(CycleError):
        require_no_circle("ring")


def broken_contracts(root, importer, text):
    """In a skeleton of the project: its layers, and the imports that are excused."""
    skeleton = {
        f"{container}.{name.strip()}".lstrip("."): ""
        for contract in SETTINGS["contracts"]
        for container in contract.get("containers", [""])
        for layer in contract.get("layers", ())
        for name in layer.split("|")
    }
    skeleton["odsgen.dialects.pipeline"] = "import odsgen.compiler.kernel\n"
    skeleton["odsgen.compiler.kernel"] = "import odsgen.generator.runtime.ops\n"
    write_modules(root, skeleton)
    write_modules(root, {f"odsgen.{importer}": text})
    command = [Path(sys.executable).with_name("lint-imports"), "--no-cache"]
    done = subprocess.run(
        [*command, PYPROJECT],
        cwd=root,
        env=os.environ | {"PYTHONPATH": str(root), "COLUMNS": "200"},
        capture_output=True,
        text=True,
    )
    assert "Contracts:" in done.stdout, done.stdout + done.stderr
    broken = [line for line in done.stdout.splitlines() if " BROKEN" in line]
    assert done.returncode == bool(broken)
    return broken


def test_an_import_downwards_breaks_no_contract(tmp_path):
    assert not broken_contracts(tmp_path, "cli", "import odsgen.generator.check\n")


@pytest.mark.parametrize(
    ("importer", "form", "imported", "contract"),
    [
        ("compiler", DEFERRED, "odsgen.cli", "one way"),
        ("dialects.arith", TYPE_ONLY, "odsgen.compiler.kernel", "one way"),
        ("generated", DEFERRED, "odsgen.dialects", "one way"),
        ("generator.runtime.ops", TYPE_ONLY, "odsgen.generated", "one way"),
        ("compiler", TYPE_ONLY, "odsgen.generator.check", "Below the commands"),
        ("generator.model", DEFERRED, "odsgen.generator.check", "earlier stages"),
        ("generator.runtime.ir", TYPE_ONLY, "odsgen.generator.runtime.ops", "lower"),
        ("generator.runtime.ops", DEFERRED, "lark", "libraries"),
    ],
)
def test_an_import_upwards_breaks_a_contract(
    importer, form, imported, contract, tmp_path
):
    (broken,) = broken_contracts(tmp_path, importer, form.format(imported))
    assert contract in broken

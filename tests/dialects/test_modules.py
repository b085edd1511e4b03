"""A module of `odsgen.dialects` has externs, which its users neither see nor pay for."""

import importlib
import pkgutil
import subprocess
import sys

import pytest

WITH_EXTERNS = [
    "affine",
    "arith",
    "bridge",
    "cf",
    "func",
    "linalg",
    "llvm",
    "memref",
    "scf",
    "xegpu",
]


@pytest.mark.parametrize("name", WITH_EXTERNS)
def test_externs_neither_hide_nor_join_the_generated_names(name):
    module = importlib.import_module(f"odsgen.dialects.{name}")
    generated = importlib.import_module(f"odsgen.generated.{name}")
    for found in pkgutil.iter_modules(getattr(module, "__path__", [])):
        importlib.import_module(f"{module.__name__}.{found.name}")
    assert "DIALECT" in module.__all__
    for member in module.__all__:
        assert getattr(module, member) is getattr(generated, member)


@pytest.mark.parametrize("name", WITH_EXTERNS)
def test_an_import_loads_no_parser_no_compiler_and_no_other_dialect(name):
    program = f"import sys, odsgen.dialects.{name}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert not [m for m in loaded if m.startswith(("xdsl.parser", "odsgen.compiler"))]
    dialects = {m.split(".")[2] for m in loaded if m.startswith("odsgen.generated.")}
    assert dialects == {name}

"""What a release documented and stored still works. Never edit the folder of a release."""

import importlib
import inspect
import json
import runpy
import shutil
from pathlib import Path

import pytest

from odsgen.generator.api import Error, generate
from odsgen.generator.runtime.support.format_version import FORMAT
from tests.support.commands import odsgen

RELEASE = Path(__file__).with_name("0.1.0")
DIALECTS = """
    aarch64 amdgcn arith arm_neon arm_sme arm_sve bridge cf func gpu intr llvm math memref
    nvvm riscv scf vector wasm x86 xegpu
    """
# With a function, the first of its parameters.
DOCUMENTED = {
    "dialects.arm_neon": "SmullOp IntrSmullOp smull(a,b,res)",
    "dialects.arith": "IntPredicate cmpi(lhs,rhs,predicate)",
    "dialects.dlti": "DIALECT",
    "dialects.llvm": "PtrType",
    "dialects.prelude": "Bounded SeeThrough Collective Dual Unrollable real_value(value)",
    "dialects.pipeline": "compile Kernel Descriptors BarePointers StructResults Target Error",
    "generator.api": "generate(paths,output,emit,include,check) load(path,include) Error",
}
OUTDATED = "another version of odsgen generated this module; run `odsgen generate`"


@pytest.mark.parametrize("package", ["dialects", "generated"])
def test_each_dialect_has_its_module(package):
    for name in DIALECTS.split():
        assert importlib.import_module(f"odsgen.{package}.{name}").DIALECT.name == name


@pytest.mark.parametrize("module", DOCUMENTED)
def test_the_documented_names_are_there(module):
    for entry in DOCUMENTED[module].split():
        name, _, parameters = entry.rstrip(")").partition("(")
        found = getattr(importlib.import_module(f"odsgen.{module}"), name)
        if wanted := parameters and parameters.split(","):
            assert list(inspect.signature(found).parameters)[: len(wanted)] == wanted


def test_its_definitions_ir_and_target_still_run():
    options = ["--defs", RELEASE / "kept.ods", "--target=board"]
    options += ["--config", RELEASE / "kept.json"]
    outcome = odsgen("run", RELEASE / "kept.mlir", *options, "--entry=f", "--arg=11")
    # popcount(0b1011) is 3, and three times the square of that is 27.
    assert json.loads(outcome.output)["results"] == [27]
    assert odsgen("target", "get", "GPU", "1", "tile", *options).output == "512\n"


@pytest.fixture(params=["earlier", "later"])
def outdated(request, tmp_path):
    """A module of another format: the head of what the release wrote, or of a later one."""
    file = tmp_path / "kept.py"
    if request.param == "earlier":
        return Path(shutil.copy(RELEASE / "kept.py.txt", file))
    generate(RELEASE / "kept.ods", tmp_path)
    file.write_text(
        file.read_text().replace(f"_format({FORMAT},", f"_format({FORMAT + 1},")
    )
    return file


def test_a_module_of_another_format_says_what_to_do(outdated):
    with pytest.raises(ImportError) as caught:
        runpy.run_path(str(outdated))
    assert isinstance(caught.value, Error)
    assert str(caught.value) == f"{outdated}: error: {OUTDATED}"
    generate(RELEASE / "kept.ods", outdated.parent)
    assert runpy.run_path(str(outdated))["count"].name == "kept.count"


def test_so_does_an_installed_one(outdated, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    (info := tmp_path / "kept-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: kept\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[odsgen.dialects]\nkept = kept")
    outcome = odsgen("opt", RELEASE / "kept.mlir")
    assert outcome.status == 1
    assert outcome.messages.splitlines()[0] == f"{outdated}: error: {OUTDATED}"

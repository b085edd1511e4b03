"""What stock MLIR imports from clang passes through, and computes what C says."""

import json
import subprocess
from pathlib import Path

import pytest

from odsgen.compiler.backend.tools import find_tool
from tests.support.commands import odsgen, pipeline

FIXTURES = Path(__file__).with_name("fixtures")


def imported(source, options):
    command = f"clang -w {options} {FIXTURES / source} -S -emit-llvm -o - | mlir-translate --import-llvm"
    return pipeline(command)


def linked_and_run(folder, *inputs):
    main = 'extern "C" int f(int), printf(const char *, ...); int main() { printf("%d", f(5)); }'
    (folder / "main.cpp").write_text(main)
    subprocess.run(["c++", "main.cpp", *inputs], cwd=folder, check=True)
    return int(subprocess.check_output([folder / "a.out"]))


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    folder = tmp_path_factory.mktemp("c")
    subprocess.run(
        [find_tool("clang"), "-w", "-c", FIXTURES / "ordinary.c"],
        cwd=folder,
        check=True,
    )
    return linked_and_run(folder, "ordinary.o")


@pytest.mark.parametrize(
    ("architecture", "options"),
    [("x86_64", "-O2 -g"), ("i686", "-O0"), ("aarch64", "-O0 -g"), ("riscv64", "-O2")],
)
def test_c_runs(architecture, options, expected):
    text = imported("ordinary.c", f"--target={architecture}-linux-gnu {options}")
    assert json.loads(pipeline("odsgen run - --entry f --arg 5", text))["results"] == [
        expected
    ]


@pytest.mark.parametrize("form", ["", "--mlir-print-op-generic"])
@pytest.mark.parametrize("source", ["ordinary.c", "exceptions.cpp", "rare.ll"])
def test_it_passes_through(source, form):
    text = imported(source, "-O1 -Xclang -disable-llvm-passes")
    assert pipeline(f"mlir-opt {form} | odsgen opt | mlir-opt", text) == pipeline(
        "mlir-opt", text
    )


def test_an_exception_is_caught(tmp_path):
    text = imported("exceptions.cpp", "-O0")
    done = odsgen("compile", "-", "--emit=obj", "-o", str(tmp_path / "f.o"), input=text)
    assert done.status == 0, done.messages
    assert linked_and_run(tmp_path, "f.o") == 10 + 100

"""Runs the examples of docs/build.md through the real build tools."""

import os
import re
import shutil
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import pytest

MANUAL = (Path(__file__).parents[3] / "docs" / "build.md").read_text()
TOOLS = {**os.environ, "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}


def examples(language):
    return re.findall(rf"```{language}\n(.*?)```", MANUAL, re.DOTALL)


def shell(script, status=0, **environment):
    done = subprocess.run(
        ["bash", "-ec", script],
        env=TOOLS | environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    assert done.returncode == status, done.stdout
    return done.stdout


@pytest.mark.parametrize(
    ("language", "file", "build"),
    [
        ("ninja", "build.ninja", "ninja -v"),
        ("make", "Makefile", "make"),
        ("cmake", "CMakeLists.txt", "test -d b || cmake -G Ninja -B b; ninja -v -C b"),
    ],
)
def test_a_used_file_and_nothing_else_runs_the_step_again(
    project, language, file, build
):
    def runs_after(changed, text):
        time.sleep(0.02)
        Path(changed).write_text(text)
        return "odsgen generate" in shell(build)

    assert runs_after(file, examples(language)[0])
    assert not runs_after("lib/unused.ods", "alias Other = i8\n")
    assert not runs_after("defs/b.ods", "dialect b\n")
    assert runs_after("lib/shared.ods", "alias Word = i64\n")
    assert "i64" in next(project.glob("**/a.py")).read_text()
    assert runs_after("lib/shared.ods", "alias Word = i64 // The same output.\n")
    assert "odsgen generate" not in shell(build)
    os.remove("lib/shared.ods")
    assert runs_after("defs/a.ods", "dialect a\nop one()\n")


@pytest.fixture(scope="module")
def toy(tmp_path_factory):
    folder = tmp_path_factory.mktemp("new")
    assert "4 passed" in shell(f"cd {folder}\n{examples('sh')[0]}")
    return folder / "toy"


def _wheel(package, into):
    shell(f"cd {package}; python -m hatchling build -t wheel -d {into}")
    return zipfile.ZipFile(next(into.glob("*.whl")))


def test_an_installed_dialect_reaches_odsgen_and_xdsl_opt(toy, tmp_path):
    _wheel(toy, tmp_path).extractall(site := tmp_path / "site")
    example, path = toy / "example.mlir", str(site)
    assert "toy.madd" in shell(f"xdsl-opt {example}", PYTHONPATH=path)
    ran = shell(f"odsgen run {example} --entry main --arg 6 --arg 7", PYTHONPATH=path)
    assert '"results": [48]' in ran


BASE = """
use word
type box(n: i64)
convert !toy.box => i32
op open(b: !toy.box) -> word.Word { lower const(b.type.n, i32) }
op make() -> !toy.box
convert make() => const(0, i32)
pass mark = "marking:mark"
"""
FANCY = """
use word
op peek(b: !toy.box) -> word.Word { lower arith.extsi(toy.open(b), out = i64) }
pass all = [toy.mark, cse]
"""


def test_one_installed_package_uses_another(toy, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(
        TOOLS, "PYTHONPATH", f"{tmp_path}/site:{TOOLS.get('PYTHONPATH', '')}"
    )
    install = "python -m pip -q install --no-deps --no-build-isolation -t site"
    shutil.copytree(toy, "toy")
    # Each package has a library of the same name.
    Path("toy/defs/word.ods").write_text("alias Word = i32\n")
    Path("toy/defs/more.ods").write_text(f"dialect toy\nuse arith{BASE}")
    Path("toy/defs/marking.py").write_text("def mark(module, target): print('marked')")
    shell(f"(cd toy; odsgen generate); {install} ./toy; rm -r toy; odsgen new fancy")

    Path("fancy/defs/word.ods").write_text("alias Word = i64\n")
    Path("fancy/defs/fancy.ods").write_text(f"{examples('ods')[0]}use arith{FANCY}")
    Path("in.mlir").write_text("""func.func @f(%x: i64) -> (i64, i64) {
          %b = toy.make : () -> !toy.box<7>
          %n = fancy.peek %b : (!toy.box<7>) -> i64
          %s = fancy.square %x : (i64) -> i64
          return %n, %s : i64, i64
        }""")
    run = "odsgen run in.mlir --entry f --arg 3 --pass-pipeline=all"
    expected = 'marked\n{"results": [7, 9], "buffers": []}\n'
    assert shell(f"{run} --defs fancy/defs/fancy.ods") == expected
    said = shell("odsgen explain fancy.peek --defs fancy/defs/fancy.ods")
    assert "!toy.box" in said

    with Path("fancy/pyproject.toml").open("a") as project:
        project.write("[tool.hatch.build.hooks.odsgen]\n")
    shell(f"{install} ./fancy; rm -r fancy")
    assert {f.stem for f in Path("site/fancy/generated").glob("*.py")} == {
        "fancy",
        "word",
    }
    assert shell(run) == expected
    shell("""python -c 'import fancy, toy, xdsl.ir
block = xdsl.ir.Block(arg_types=[toy.BoxType(7)])
fancy.peek(block.args[0]).verify()'""")


def test_the_hook_generates_what_git_ignores(project, tmp_path):
    Path("pyproject.toml").write_text(
        examples("toml")[-1]
        + '[project]\nname = "p"\nversion = "1"\n'
        + '[tool.odsgen]\nsources = ["defs"]\ninclude = ["lib"]\noutput = "p/generated"\n'
    )
    Path(".gitignore").write_text("generated/\n")
    Path("p").mkdir()
    Path("p/__init__.py").touch()
    assert "p/generated/a.py" in _wheel(".", tmp_path).namelist()
    Path("defs/b.ods").write_text("dialect b\nop x(y: Z)\n")
    said = shell("python -m hatchling build -t wheel", status=1)
    assert said.count("defs/b.ods:2:9: error") == 1
    assert "Traceback" not in said


def test_the_settings(project):
    Path("pyproject.toml").write_text(examples("toml")[0])
    shell("odsgen generate")
    assert {"a.py", "a.md"} <= set(os.listdir("src/toy/generated"))


@pytest.mark.parametrize("name", ["3d", "class", "json", "arith", "defs", "a b"])
def test_new_refuses_and_leaves_nothing(project, name):
    before = sorted(project.rglob("*"))
    assert "error" in shell(f"odsgen new '{name}'", status=1)
    assert sorted(project.rglob("*")) == before

"""Paths with special characters, read back by the real build tools."""

import os
import string
import subprocess
import time
from pathlib import Path

import pytest

from odsgen.generator.project.depfile import is_depfile
from tests.support.commands import odsgen

SPECIAL = [*string.punctuation.replace("/", ""), " ", "\t", "\n", "é", "\\ ", "(a)"]
CMAKE = """
cmake_minimum_required(VERSION 3.20)
project(p NONE)
set(out "${CMAKE_BINARY_DIR}/out/a.py")
add_custom_command(OUTPUT ${out} COMMAND sh ../step DEPFILE ${CMAKE_BINARY_DIR}/a.d)
add_custom_target(dialect ALL DEPENDS ${out})
"""
NINJA = "rule r\n command = sh step\n depfile = a.d\n deps = gcc\nbuild out/a.py: r\n"
MAKE = "out/a.py:\n\tsh step\n-include a.d\n"


@pytest.fixture(autouse=True)
def folder(tmp_path_factory, monkeypatch):
    monkeypatch.chdir(folder := tmp_path_factory.mktemp("depfile"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(folder / "cache"))
    Path("a.ods").write_text("dialect a\nop x()\n")


def generate(*arguments):
    done = odsgen("generate", *arguments, "--depfile", "kept.d")
    assert done.status == 0, done.messages
    assert is_depfile(Path("kept.d").read_bytes())


def builds(*command):
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout + done.stderr
    assert "warning" not in done.stderr
    return "RAN" in done.stdout


def touch(path):
    time.sleep(0.012)
    os.utime(path)


def prepare(tool, build="b"):
    """The step stands in for odsgen, which has run already. Gives the command and the output."""
    copy = f"cp '{Path.cwd()}/kept.d' a.d"
    Path("step").write_text(f"echo RAN; {copy}; touch out/a.py")
    if tool in ("make", "ninja"):
        Path("Makefile").write_text(MAKE)
        Path("build.ninja").write_text(NINJA)
        return [tool], Path("out")
    Path("CMakeLists.txt").write_text(CMAKE)
    builds("cmake", "-G", tool, "-B", build)
    return ["cmake", "--build", build], Path(build, "out").absolute()


@pytest.mark.parametrize("tool", ["make", "ninja", "Ninja", "Unix Makefiles"])
def test_an_input_may_have_any_name(tool):
    command, out = prepare(tool)
    base = Path() if tool.islower() else Path.cwd()
    sources = [base / f"{c}x{c}" / f"{n}.ods" for n, c in enumerate(SPECIAL)]
    for n, source in enumerate(sources):
        source.parent.mkdir()
        source.write_text(f"dialect a\nop x{n}()\n")
    generate("-o", out, *(os.path.join(".", source) for source in sources))
    (out / "a.py").unlink()
    assert builds(*command)
    assert not builds(*command)
    for source in sources[:: 1 if tool.islower() else 12]:
        touch(source)
        assert builds(*command), source
    assert not builds(*command)
    sources[SPECIAL.index(";")].unlink()
    assert builds(*command)


@pytest.mark.parametrize(
    "character", [c for c in SPECIAL if c not in "\t\n\\ "] + [" "]
)
def test_make_and_ninja_know_an_output(character):
    out = f"o{character}t/a.py"
    generate("a.ods", "-o", Path(out).parent)
    touch("a.ods")
    Path("Makefile").write_text("include kept.d\n%.py:\n\t@echo RAN\n")
    # On the command line, `=` would set a variable.
    Path("goal").write_text("goal: $(subst @,=,o@t/a.py)\n")
    goal = ["-f", "Makefile", "-f", "goal", "goal"] if character == "=" else [out]
    assert builds("make", *goal)

    name = out.replace("$", "$$")
    rule = NINJA.replace("sh step", "echo RAN; cp kept.d a.d; touch $out")
    name = name.replace(" ", "$ ").replace(":", "$:").replace("|", "${bar}")
    Path("build.ninja").write_text("bar = |\n" + rule.replace("out/a.py", name))
    assert [builds("ninja"), builds("ninja")] == [True, False]
    touch("a.ods")
    assert builds("ninja")


@pytest.mark.parametrize("tool", ["Ninja", "Unix Makefiles"])
def test_cmake_knows_an_output(tool):
    command, out = prepare(tool, "label=a%2Fb c")
    generate(Path("a.ods").absolute(), "-o", out)
    (out / "a.py").unlink()
    assert [builds(*command), builds(*command)] == [True, False]
    touch("a.ods")
    assert builds(*command)


@pytest.mark.parametrize("folder_name", ["o\nt", "o\tt", "o\\ t"])
def test_an_output_that_make_cannot_name_is_refused(folder_name):
    done = odsgen("generate", "a.ods", "-o", folder_name, "--depfile", "a.d")
    assert "a depfile cannot name this output" in done.messages
    assert (done.status, os.path.exists(folder_name)) == (1, False)


def test_so_is_an_input_with_no_cache_to_link_it_from(monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", os.devnull)
    os.rename("a.ods", "a;b.ods")
    done = odsgen("generate", "a;b.ods", "--depfile", "a.d")
    assert done.status == 1
    assert "a;b.ods: error: a depfile cannot name this path" in done.messages

"""Runs the examples of docs/tutorial.md and docs/language.md."""

import re
import shlex
import sys
from pathlib import Path

import pytest

from odsgen.generator.api import load
from odsgen.generator.check.expressions.calls import FUNCTION_NAMES
from odsgen.generator.check.expressions.members import MEMBER_NAMES
from odsgen.generator.check.types.kinds import KIND_NAMES
from odsgen.generator.runtime.types.type_sets import OPEN_SETS
from tests.support.commands import odsgen

ROOT = Path(__file__).parents[1]
LANGUAGE = (ROOT / "docs" / "language.md").read_text()
SECTIONS = {s.partition("\n")[0]: s for s in LANGUAGE.split("\n## ") if "```ods" in s}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    yield
    sys.modules.pop("sat", None)


def blocks(text):
    """Saves each block that starts with a file's name, and gives the others."""
    for language, body in re.findall(r"(?ms)^```(\w+)\n(.*?)^```$", text):
        if named := re.match(r"(?://|#) (\w+\.\w+)\n", body):
            with open(named[1], "a") as file:
                file.write(body)
        else:
            yield language, body


def test_the_tutorial_prints_what_it_says():
    for language, body in blocks((ROOT / "docs" / "tutorial.md").read_text()):
        if language == "python":
            exec(body, {})
            continue
        for command, said in re.findall(r"\$ odsgen (.*)\n((?:[^$\n].*\n|\n)*)", body):
            done = odsgen(*shlex.split(command))
            assert done.status == ("error:" in said), done.messages
            pattern = re.escape(said).replace(re.escape("...\n"), r"(.*\n)*")
            shown = "" if "--verify" in command else done.output
            assert re.fullmatch(pattern, shown + done.messages), shown + done.messages


@pytest.mark.parametrize("title", SECTIONS)
def test_a_section_of_the_reference(title):
    for language, body in blocks(SECTIONS[title]):
        if language == "ods":
            Path("d.ods").write_text(body)
            assert odsgen("check", "d.ods") == (0, "", "")
        elif language == "python":
            exec(body, {"d": load("d.ods")})
        else:
            done = odsgen("opt", "--defs", "d.ods", "--verify-diagnostics", input=body)
            assert done.status == 0, done.messages
            for line in () if "expected-error" in body else body.splitlines():
                assert line.strip() in done.output


def test_the_examples_of_functions_are_true():
    table = LANGUAGE.partition("| Functions | Result | Example |")[2].partition("\n\n")[
        0
    ]
    claims = [c.replace(r"\|", "|") for c in re.findall(r"(?m)\| `([^`]*)` \|$", table)]
    assert len(claims) > 10
    ops = (f'op o{at}() {{ verify {c} else "" }}\n' for at, c in enumerate(claims))
    assert odsgen("check", "-", input="dialect d\n" + "".join(ops)) == (0, "", "")


def test_the_reference_names_all_that_needs_no_use():
    prelude = (ROOT / "defs" / "prelude.ods").read_text()
    items = re.findall(r"(?m)^(?:trait|interface|directive|def|alias) (\w+)", prelude)
    names = {*items, *FUNCTION_NAMES, *KIND_NAMES, *MEMBER_NAMES, *OPEN_SETS}
    manual = LANGUAGE + (ROOT / "docs" / "interfaces.md").read_text()
    assert names - set(re.findall(r"`(\w+)[`(]", manual)) == set()

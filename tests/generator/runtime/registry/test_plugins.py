import os
import subprocess
import sys
from pathlib import Path

import pytest

from odsgen.generator.api import Error, generate
from odsgen.generator.runtime.registry.plugins import installed_dialects
from tests.support.commands import odsgen


@pytest.fixture
def install(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)

    def install(package, *entries, group="odsgen.dialects"):
        (folder := tmp_path / f"{package}-1.dist-info").mkdir()
        (folder / "METADATA").write_text(f"Name: {package}\nVersion: 1\n")
        (folder / "entry_points.txt").write_text("\n".join([f"[{group}]", *entries]))

    return install


def test_a_dialect_is_imported_only_when_asked_for(install, tmp_path):
    (tmp_path / "plug.ods").write_text("dialect plug\nop x()\n")
    generate(tmp_path / "plug.ods", tmp_path)
    install("one", "plug = plug", "misnamed = plug")
    loaders = installed_dialects()
    assert "plug" not in sys.modules
    assert list(loaders["plug"]().op_names) == ["plug.x"]
    with pytest.raises(Error, match="not the generated module of a dialect `misnamed`"):
        loaders["misnamed"]()


def test_an_installed_dialects_targets_are_known(install, tmp_path):
    (tmp_path / "boards.ods").write_text("dialect boards\ntarget board { leds = 3 }\n")
    generate(tmp_path / "boards.ods", tmp_path)
    install("one", "boards = boards")
    assert odsgen("target", "get", "leds", "--target=board").output == "3\n"
    assert "did you mean `board`" in odsgen("target", "show", "--target=bord").messages


def test_a_fault_names_the_packages(install):
    install("one", "twice = a", "broken = no_such_module")
    install("two", "twice = b")
    with pytest.raises(Error, match=r"(?s)more than once.*package (one|two).*package"):
        installed_dialects()["twice"]()
    with pytest.raises(Error, match=r"(?s)no_such_module.*package one"):
        installed_dialects()["broken"]()


def test_no_package_breaks_xdsl_opt(install, tmp_path):
    install("one", "arith = a", "theirs = a", "broken = no_such_module")
    install("two", "other = other:UNIVERSE", group="xdsl.universe")
    (tmp_path / "other.py").write_text(
        "from xdsl.universe import Universe\nUNIVERSE = Universe(all_dialects={'theirs': 0})"
    )
    done = subprocess.run(
        [Path(sys.executable).with_name("xdsl-opt")],
        input=b"%c = arith.constant 1 : i32",
        env={**os.environ, "PYTHONPATH": str(tmp_path)},
        capture_output=True,
    )
    assert b"arith.constant 1" in done.stdout, done.stderr

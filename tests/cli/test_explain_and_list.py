import json

import pytest

from tests.support.commands import odsgen

TOY = """
dialect toy
use arith
interface Costed(cycles: int)
/// Shifts right. Then rounds.
op shift[T: vector<8xi8> | vector<4xi16>](a: T; by: i32 in 1..T.elem.bits) -> T {
  is Unproven
  implements Costed(cycles = 2)
  requires aarch64.neon
  intrinsic "llvm.toy.shift" as toy.raw
}
op put(v: i32, m: MemRef) { writes m }
target bare { triple = "riscv64-linux-gnu" }
"""


@pytest.fixture
def defs(tmp_path):
    (tmp_path / "toy.ods").write_text(TOY)
    return "--defs", tmp_path / "toy.ods"


def facts(*arguments):
    done = odsgen("explain", *arguments, "--json")
    assert done.status == 0, done.messages
    return json.loads(done.output)


def test_explain_gives_every_fact(defs):
    found = facts("toy.shift", *defs, "--target", "x86_64")
    assert found["summary"] == "Shifts right."
    assert found["overloads"] == [
        "(vector<8xi8>) -> vector<8xi8>; by in 1..8",
        "(vector<4xi16>) -> vector<4xi16>; by in 1..16",
    ]
    assert found["immediates"] == ["by: i32 in 1..T.elem.bits"]
    assert found["interfaces"] == ["Costed(cycles = 2)"]
    assert found["lowering"] == ["calls llvm.toy.shift through toy.raw"]
    assert (found["features"], found["runs"]) == ([["aarch64.neon"]], False)
    assert found["defined_at"].endswith("toy.ods:6:4")
    assert "not known to compile" in odsgen("explain", "toy.shift", *defs).output
    assert facts("toy.put", *defs)["effects"] == ["writes m"]


@pytest.mark.parametrize(
    ("asked", "name"),
    [
        ("toy.raw", "toy.raw"),
        ("llvm.toy.shift", "toy.shift"),
        ("arm_neon.intr.smull", "arm_neon.intr.smull"),
        ("llvm.aarch64.neon.smull", "arm_neon.smull"),
        ("llvm.intr.vscale", "llvm.intr.vscale"),
        ("x86.avx2.pmadd.wd", "x86.avx2.pmadd.wd"),
        ("arith.cmpi", "arith.cmpi"),
        ("cf.cond_br", "cf.cond_br"),
    ],
)
def test_an_op_is_found_by_any_name_and_its_example_verifies(defs, asked, name):
    found = facts(asked, *defs)
    assert found["name"] == name
    assert name in odsgen("opt", *defs, input=found["example"]).output


@pytest.mark.parametrize(
    ("asked", "advice"),
    [
        ("arm_neon.smul", "did you mean `arm_neon.smull`?"),
        ("smull", "arm_neon.smull"),
        ("arith", "odsgen list 'arith.*'"),
        ("toy.shift", "--defs"),
    ],
)
def test_an_unknown_name_gets_advice(asked, advice):
    done = odsgen("explain", asked)
    assert (done.status, done.output) == (1, "")
    assert advice in done.messages


def test_list_matches_names_and_intrinsics_and_asks_the_target(defs):
    assert odsgen("list", "toy.*", *defs).output == "toy.put\ntoy.shift\n"
    assert odsgen("list", "toy.*", *defs, "--target", "bare").output == "toy.put\n"
    assert json.loads(odsgen("list", "llvm.toy.*", *defs, "--json").output) == [
        {
            "name": "toy.shift",
            "intrinsics": ["llvm.toy.shift"],
            "features": [["aarch64.neon"]],
        }
    ]
    nothing = odsgen("list", "smull")
    assert nothing[:2] == (0, "")
    assert "'*smull*'" in nothing.messages


@pytest.mark.parametrize("place", ["project/defs", "project/src/toy/defs", None])
def test_an_installed_dialect_is_found_and_not_imported(tmp_path, monkeypatch, place):
    """An editable install, a wheel with its definitions, and one without."""
    (package := tmp_path / "project/src/toy").mkdir(parents=True)
    (package / "__init__.py").write_text("raise SystemExit")
    (info := package.with_name("toy-1.dist-info")).mkdir()
    (info / "METADATA").write_text("Name: toy\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[odsgen.dialects]\ntoy = toy.generated.toy")
    monkeypatch.syspath_prepend(package.parent)
    if place is None:
        assert "holds no .ods files" in odsgen("list", "toy.*").messages
        assert "holds no .ods files" in odsgen("explain", "toy.put").messages
        assert odsgen("list", "arith.*").messages == ""
        return
    (tmp_path / place).mkdir()
    (tmp_path / place / "toy.ods").write_text(TOY)
    if place == "project/defs":
        settings = '[tool.odsgen]\nsources = ["defs"]\noutput = "src/toy/generated"'
        (tmp_path / "project/pyproject.toml").write_text(settings)
    assert odsgen("list", "toy.*").output == "toy.put\ntoy.shift\n"
    assert facts("llvm.toy.shift")["name"] == "toy.shift"

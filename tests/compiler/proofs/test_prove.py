"""`odsgen prove`, on rules of which the answer is known."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from benchmarks import mutants
from odsgen.compiler.proofs.prover import Prover
from tests.support.commands import odsgen

VERDICTS = Path(__file__).with_name("verdicts.ods")
HALVING = """dialect d
use arith
rewrite halve: arith.divsi(a, const(2)) => arith.shrsi(a, const(1))
"""


def prove(tmp_path, text, *options):
    (file := tmp_path / "d.ods").write_text(text)
    return odsgen("prove", file, "--no-cache", "-j1", *options)


def test_each_rule_gets_its_verdict():
    outcome = odsgen("prove", VERDICTS, "--json", "--no-cache", "-j1")
    found = {
        each["name"]: each["verdict"] for each in json.loads(outcome.output)["verdicts"]
    }
    names = re.findall(r"rewrite (\w+):", VERDICTS.read_text())
    wanted = {f"`{name}`": name.partition("_")[0] for name in names}
    assert found == wanted | {"the conversion of arith.remsi": "refuted"}
    assert outcome.status == 1


def test_a_refutation_runs_as_it_says(tmp_path):
    messages = prove(tmp_path, HALVING).messages
    assert "d.ods:3:9: error: `halve` is refuted" in messages
    given = re.search(r"%a = (\S+)", messages)[1]
    program = messages.partition("this IR shows it")[2]
    for side in ("before", "after"):
        ran = odsgen("run", "-", "--entry", side, f"--arg={given}", input=program)
        said = re.search(rf"{side}: +(\S+)", messages)[1]
        assert json.loads(ran.output)["results"] == [int(said)]


@pytest.mark.parametrize(
    ("operands", "trait", "right", "wrong"),
    [
        ("a: i8, b: i8", "Commutative", "arith.addi(a, b)", "arith.subi(a, b)"),
        (
            "a: i8, b: i8, c: i8",
            "Commutative",
            "arith.ori(arith.ori(a, b), c)",
            "arith.subi(arith.ori(a, b), c)",
        ),
        ("a: i8, b: i8", "Idempotent", "arith.andi(a, b)", "arith.xori(a, b)"),
        ("a: i8", "Idempotent", "arith.ori(a, const(1))", "arith.xori(a, const(1))"),
        ("a: i8", "Involution", "arith.xori(a, const(1))", "arith.ori(a, const(1))"),
    ],
)
def test_a_trait_is_held_against_the_meaning(tmp_path, operands, trait, right, wrong):
    text = f"dialect d\nuse arith\nop f({operands}) -> i8 {{\n  is Pure, {trait}\n  means %s\n}}"
    assert "of traits, 1 proven" in prove(tmp_path, text % right).output
    assert (
        f"d.ods:3:4: error: `{trait}` of d.f is refuted"
        in prove(tmp_path, text % wrong).messages
    )


def test_a_fold_may_rely_on_those_before_it_but_a_lowering_may_not(tmp_path):
    text = """dialect d
use arith
op is_set(a: i8) -> i1 {
  is Pure
  means arith.cmpi(a, const(0), predicate = ne)
  %s const(false) if a == const(0)
  %s const(true) if is_constant(a)
}"""
    assert prove(tmp_path, text % ("fold", "fold")).output.startswith("2 proven")
    assert "d.ods:7:3: error" in prove(tmp_path, text % ("lower", "lower")).messages


def test_the_cache_goes_by_content(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    file = tmp_path / "d.ods"
    text = (
        "dialect d\nuse arith\nop f(a: i8) -> i8 {\n  means arith.%s(a, a)\n  fold a\n}"
    )
    file.write_text(text % "ori")
    assert odsgen("prove", file).status == 0
    with monkeypatch.context() as patch:
        patch.delattr(Prover, "prove")
        assert odsgen("prove", file).output.startswith("1 proven")
    file.write_text(text % "xori")
    assert odsgen("prove", file).status == 1


def test_workers_agree_and_a_project_names_its_sources(tmp_path, monkeypatch):
    (tmp_path / "pyproject.toml").write_text(
        '[tool.odsgen]\nsources = ["d.ods"]\noutput = "."'
    )
    rules = (f"rewrite r{n}: arith.ori(a, const({n})) => a\n" for n in range(8))
    (tmp_path / "d.ods").write_text("dialect d\nuse arith\n" + "".join(rules))
    monkeypatch.chdir(tmp_path)
    outcome = odsgen("prove", "--no-cache", "-j2")
    assert outcome.output == "1 proven, 0 tested, 7 refuted, 0 unknown\n"
    assert "matches 'r9'" in odsgen("prove", "--only", "r9").messages


def test_folding_loads_no_solver_and_no_numpy():
    script = """
import sys
from odsgen.dialects.pipeline import parse, run_passes, to_text
module = parse('''func.func @f() -> f32 {
  %a = arith.constant 2 : i32
  %b = arith.addi %a, %a : i32
  %c = arith.sitofp %b : i32 to f32
  return %c : f32
}''')
run_passes(module, "canonicalize")
assert "4.0" in to_text(module) and not {"bitwuzla", "numpy"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_mutants_that_differ_are_refuted():
    counts = mutants.measure(sample=6, seed=1)
    assert {verdict for _, differs, verdict in counts if differs} == {"refuted"}

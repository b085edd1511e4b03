"""What each release offered and stored still works. Never edit the folder of a release."""

import importlib.util
import json
from pathlib import Path

import pytest

from odsgen.dialects.pipeline import Target, compile
from tests.release.surface import surface
from tests.support.commands import odsgen

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/surface.txt"))
each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)

# popcount(0b1011) is 3, and three times the square of that is 27.
ARGUMENT, RESULT = 11, 27


def test_there_is_a_release():
    assert RELEASES


@each_release
def test_nothing_public_has_gone(release):
    offered = (release / "surface.txt").read_text().splitlines()
    assert sorted(set(offered) - set(surface())) == []


@each_release
def test_its_definitions_ir_and_target_still_run(release):
    options = [
        "--defs",
        release / "kept.ods",
        "--target=board",
        "--config",
        release / "kept.json",
    ]
    outcome = odsgen(
        "run", release / "kept.mlir", *options, "--entry=f", f"--arg={ARGUMENT}"
    )
    assert json.loads(outcome.output)["results"] == [RESULT]
    assert odsgen("target", "get", "GPU", "1", "tile", *options).output == "512\n"


@each_release
def test_its_generated_module_still_loads_whole(release, tmp_path):
    (stored := tmp_path / "kept.py").write_bytes((release / "kept.py.txt").read_bytes())
    spec = importlib.util.spec_from_file_location("kept", stored)
    spec.loader.exec_module(kept := importlib.util.module_from_spec(spec))
    assert all(op._definition.format for op in kept.DIALECT.operations)
    target = Target("board", dialects=[kept.DIALECT], config=release / "kept.json")
    assert target.get("GPU", 1, "tile") == 512
    kernel = compile((release / "kept.mlir").read_text(), target, dialects=[kept])
    assert kernel.f(ARGUMENT) == RESULT

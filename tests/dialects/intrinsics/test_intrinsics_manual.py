"""Runs the examples of docs/intrinsics.md, and checks its lists and counts."""

import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

from odsgen.cli.catalogue_probes import family_of, intrinsic_ops
from odsgen.compiler.backend.tools import find_tool
from odsgen.compiler.ir.context import Context
from odsgen.generated.prelude import Unproven
from odsgen.generator.runtime.registry.catalogue import built_in_entries
from tests.support.commands import pipeline, tool

MANUAL = (Path(__file__).parents[3] / "docs" / "intrinsics.md").read_text()


def examples(language):
    return re.findall(rf"```{language}\n(.*?)```", MANUAL, re.DOTALL)


def test_the_commands(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("kernel.mlir").write_text(examples("mlir")[0])
    for command, output in re.findall(r"\$ (.*)\n([^$]*)", examples("console")[0]):
        assert pipeline(command) == output
    *_, explained = map(pipeline, examples("sh")[0].splitlines())
    assert "-16..15" in explained


def test_the_builder_imports_only_the_part_that_it_needs():
    count = """
import sys
parts = {name for name in sys.modules if name.startswith("odsgen.generated.imported.x86.")}
assert {name.rpartition(".")[2] for name in parts} - {"common"} == {"sse2"}, parts
"""
    subprocess.run([sys.executable, "-c", examples("python")[0] + count], check=True)


def test_the_names_that_upstream_has_too():
    include = Path(find_tool("mlir-tblgen")).resolve().parents[1] / "include"
    source = include / "mlir" / "Dialect" / "LLVMIR" / "NVVMOps.td"
    declared = tool("mlir-tblgen", "-gen-op-decls", f"-I{include}", source).output
    theirs = set(re.findall(r'StringLiteral\("(nvvm\.(?!read\.ptx).*?)"', declared))
    ours = {entry.name for entry in built_in_entries()}
    assert sorted(theirs & ours) == examples("text")[0].split()


def test_the_table_counts_the_ops_that_claim_to_be_proven():
    context, ops, proven = Context(), Counter(), Counter()
    for entry in intrinsic_ops(built_in_entries()):
        ops[family_of(entry.name)] += 1
        unproven = context.get_op(entry.name)._definition.has(Unproven)
        proven[family_of(entry.name)] += not unproven
    for family, count in ops.items():
        assert f"| {family} | {count:,} | {proven[family]:,} |" in MANUAL
    for family, share in {"aarch64": 0.95, "x86": 0.95, "riscv": 0.8}.items():
        assert proven[family] >= share * ops[family]

"""Checks docs/lowering.md against the product."""

import re
from pathlib import Path

import pytest

from odsgen.compiler.ir.context import built_in
from tests.support.commands import pipeline

MANUAL = (Path(__file__).parents[2] / "docs" / "lowering.md").read_text()


def test_the_commands_print_what_is_shown(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for text in re.findall(r"(?s)```mlir\n(.*?)```", MANUAL):
        Path(text.split()[1]).write_text(text)
    commands = re.findall(r"(?m)^\$ (.*)\n(.*\n)", MANUAL)
    assert commands
    for command, printed in commands:
        assert pipeline(command) == printed


@pytest.mark.parametrize("dialect", ["func", "cf", "memref"])
def test_the_table_lists_every_op(dialect):
    rows = "".join(re.findall(rf"(?m)^\| `{dialect}` \|(.*)", MANUAL))
    listed = {f"{dialect}.{name}" for name in re.findall(r"`(.+?)`", rows)}
    defined = built_in(dialect).op_names
    assert listed == {name for name in defined if name.startswith(f"{dialect}.")}

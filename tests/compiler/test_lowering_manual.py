"""Checks docs/lowering.md against the product."""

import re
from pathlib import Path

from tests.support.commands import pipeline
from tests.support.lowered_ops import table

MANUAL = (Path(__file__).parents[2] / "docs" / "lowering.md").read_text()


def test_the_commands_print_what_is_shown(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for text in re.findall(r"(?s)```mlir\n(.*?)```", MANUAL):
        Path(text.split()[1]).write_text(text)
    commands = re.findall(r"(?m)^\$ (.*)\n(.*\n)", MANUAL)
    assert commands
    for command, printed in commands:
        assert pipeline(command) == printed


def test_the_table_of_what_lowers_is_current():
    assert table() in MANUAL

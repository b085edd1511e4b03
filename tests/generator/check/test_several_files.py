"""A dialect in two files, which uses another dialect and a library through `-I`."""

import subprocess
import sys
from pathlib import Path

from tests.support.commands import odsgen

FILES = Path(__file__).parents[2] / "filecheck/language/several_files"
USER = """
import base, toy
from xdsl.dialects.builtin import i32
from xdsl.ir import Block
op = toy.u(Block(arg_types=[i32]).args[0], "down")
print(base.Costed(op).cycles, op.has_trait(base.Marked), base.BoxType(3), toy.TType())
"""


def test_the_generated_modules_find_each_other_and_their_externs(tmp_path):
    done = odsgen("generate", FILES / "toy.ods", "-I", FILES / "lib", "-o", tmp_path)
    assert done.status == 0, done.messages
    printed = subprocess.check_output(
        [sys.executable, "-c", USER], cwd=tmp_path, text=True
    )
    assert printed == "64 True !base.box<3> !toy.t\n"

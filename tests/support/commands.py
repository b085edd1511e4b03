"""Runs `odsgen` in this process, which is many times quicker, and other tools beside it."""

import shlex
import subprocess
from typing import NamedTuple

from click.testing import CliRunner

from odsgen.cli.group import odsgen as command_group
from odsgen.compiler.backend.tools import find_tool


class Outcome(NamedTuple):
    status: int
    output: str
    messages: str


def odsgen(*arguments, input=None):
    result = CliRunner().invoke(
        command_group, list(map(str, arguments)), input=input, catch_exceptions=False
    )
    assert "internal error" not in result.stderr, result.stderr
    return Outcome(result.exit_code, result.stdout, result.stderr)


def tool(name, *arguments, input=None):
    """One of LLVM 22's programs."""
    done = subprocess.run(
        [find_tool(name), *map(str, arguments)],
        input=input or "",
        capture_output=True,
        text=True,
    )
    return Outcome(done.returncode, done.stdout, done.stderr)


def pipeline(line, input=None):
    """`a | not b 2>&1 | c`. Every command must succeed, or after `not` exit with 1."""
    for command in line.split(" | "):
        words = shlex.split(command)
        wanted = int(words[0] == "not")
        name, *arguments = (word for word in words[wanted:] if word != "2>&1")
        if name == "odsgen":
            outcome = odsgen(*arguments, input=input)
        else:
            outcome = tool(name, *arguments, input=input)
        assert outcome.status == wanted, f"{command}\n{outcome.messages}"
        input = outcome.output + (outcome.messages if "2>&1" in words else "")
    return input

"""Runs text through our IR layer and through stock MLIR."""

import re
import subprocess

import pytest
from xdsl.dialects.builtin import ModuleOp

from odsgen.compiler.ir.context import Context
from odsgen.compiler.ir.parsing.module_parser import parse_module
from odsgen.compiler.ir.verify import verify
from odsgen.generator.runtime.support.diagnostics import Diagnostic, Error, Source

SEPARATOR = "\n// -----\n"


def new_context(allow_unregistered: bool = True) -> Context:
    return Context(allow_unregistered=allow_unregistered)


CONTEXT = new_context()


def parse(text: str, context: Context = CONTEXT) -> ModuleOp:
    return parse_module(Source("<stdin>", text), context)


def read(text: str, context: Context = CONTEXT) -> ModuleOp:
    module = parse(text, context)
    verify(module)
    return module


def faults(text: str, context: Context = CONTEXT) -> tuple[Diagnostic, ...]:
    with pytest.raises(Error) as caught:
        read(text, context)
    return caught.value.diagnostics


def run_stock(text: str, *options: str) -> subprocess.CompletedProcess[str]:
    command = ["mlir-opt-22", "--allow-unregistered-dialect", *options]
    return subprocess.run(command, input=text, capture_output=True, text=True)


def stock(text: str, *options: str) -> str:
    result = run_stock(text, *options)
    assert result.returncode == 0, result.stderr
    return result.stdout.rstrip("\n") + "\n"


def stock_error_lines(programs: list[str]) -> list[int | None]:
    """The line of stock MLIR's first error in each program, from one run."""
    errors = run_stock(SEPARATOR.join(programs), "--split-input-file").stderr
    lines = list(map(int, re.findall(r"^<stdin>:(\d+):\d+: error", errors, re.M)))
    found, before = [], 0
    for program in programs:
        size = program.count("\n") + 2
        inside = (line - before for line in lines if before < line <= before + size)
        found.append(next(inside, None))
        before += size
    return found


def with_attribute(attribute: str) -> str:
    return f'"t.op"() {{a = {attribute}}} : () -> ()'

"""Calls compiled kernels: in this process from Python, or apart from it for `odsgen run`."""

from odsgen.compiler.execution.arguments import parse_arguments
from odsgen.compiler.execution.library import Library
from odsgen.compiler.execution.linking import UndefinedSymbol
from odsgen.compiler.execution.running import run
from odsgen.compiler.execution.signature import Signature, entry_symbol, is_passable

__all__ = [
    "Library",
    "Signature",
    "UndefinedSymbol",
    "entry_symbol",
    "is_passable",
    "parse_arguments",
    "run",
]

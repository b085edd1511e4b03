"""Calls compiled kernels: in this process from Python, or apart from it for `odsgen run`."""

from odsgen.dialects.pipeline.execution.arguments import parse_arguments
from odsgen.dialects.pipeline.execution.library import Library
from odsgen.dialects.pipeline.execution.linking import UndefinedSymbol
from odsgen.dialects.pipeline.execution.running import run
from odsgen.dialects.pipeline.execution.signature import (
    Signature,
    entry_symbol,
    is_passable,
)

__all__ = [
    "Library",
    "Signature",
    "UndefinedSymbol",
    "entry_symbol",
    "is_passable",
    "parse_arguments",
    "run",
]

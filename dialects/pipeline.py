"""From IR to running code: passes, calling conventions, the back end and execution."""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from odsgen.compiler.kernel import Kernel, compile
    from odsgen.compiler.lowering.conventions import (
        BarePointers,
        Descriptors,
        StructResults,
    )
    from odsgen.compiler.modules import from_xdsl, parse, run_passes, to_text, to_xdsl
    from odsgen.compiler.target import Target
    from odsgen.generator.runtime.rewriting.rewriter import Rewriter
    from odsgen.generator.runtime.support.diagnostics import Error

__all__ = [
    "BarePointers",
    "Descriptors",
    "Error",
    "Kernel",
    "Rewriter",
    "StructResults",
    "Target",
    "compile",
    "from_xdsl",
    "parse",
    "run_passes",
    "to_text",
    "to_xdsl",
]

# Each is imported when first asked for: a command that only parses needs none of them.
_HOMES = {
    "BarePointers": "odsgen.compiler.lowering.conventions",
    "Descriptors": "odsgen.compiler.lowering.conventions",
    "Error": "odsgen.generator.runtime.support.diagnostics",
    "Kernel": "odsgen.compiler.kernel",
    "Rewriter": "odsgen.generator.runtime.rewriting.rewriter",
    "StructResults": "odsgen.compiler.lowering.conventions",
    "Target": "odsgen.compiler.target",
    "compile": "odsgen.compiler.kernel",
    "from_xdsl": "odsgen.compiler.modules",
    "parse": "odsgen.compiler.modules",
    "run_passes": "odsgen.compiler.modules",
    "to_text": "odsgen.compiler.modules",
    "to_xdsl": "odsgen.compiler.modules",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(_HOMES[name]), name)

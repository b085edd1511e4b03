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
    from odsgen.compiler.target import Target
    from odsgen.generator.runtime.support.diagnostics import Error

__all__ = [
    "BarePointers",
    "Descriptors",
    "Error",
    "Kernel",
    "StructResults",
    "Target",
    "compile",
]

# Each is imported when first asked for: a command that only parses needs none of them.
_HOMES = {
    "BarePointers": "odsgen.compiler.lowering.conventions",
    "Descriptors": "odsgen.compiler.lowering.conventions",
    "Error": "odsgen.generator.runtime.support.diagnostics",
    "Kernel": "odsgen.compiler.kernel",
    "StructResults": "odsgen.compiler.lowering.conventions",
    "Target": "odsgen.compiler.target",
    "compile": "odsgen.compiler.kernel",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(_HOMES[name]), name)

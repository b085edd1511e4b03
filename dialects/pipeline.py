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
    "odsgen.compiler.kernel": ("Kernel", "compile"),
    "odsgen.compiler.lowering.conventions": (
        "BarePointers",
        "Descriptors",
        "StructResults",
    ),
    "odsgen.compiler.target": ("Target",),
    "odsgen.generator.runtime.support.diagnostics": ("Error",),
}


def __getattr__(name: str) -> Any:
    for home, names in _HOMES.items():
        if name in names:
            return getattr(importlib.import_module(home), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

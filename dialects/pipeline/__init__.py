"""From IR to running code: passes, calling conventions, the back end and execution."""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from odsgen.dialects.pipeline.kernel import Kernel, compile
    from odsgen.dialects.pipeline.lowering.conventions import (
        BarePointers,
        Descriptors,
        StructResults,
    )
    from odsgen.dialects.pipeline.target import Target
    from odsgen.generator.runtime.diagnostics import Error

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
    "odsgen.dialects.pipeline.kernel": ("Kernel", "compile"),
    "odsgen.dialects.pipeline.lowering.conventions": (
        "BarePointers",
        "Descriptors",
        "StructResults",
    ),
    "odsgen.dialects.pipeline.target": ("Target",),
    "odsgen.generator.runtime.diagnostics": ("Error",),
}


def __getattr__(name: str) -> Any:
    for home, names in _HOMES.items():
        if name in names:
            return getattr(importlib.import_module(home), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

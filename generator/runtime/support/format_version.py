"""Generated modules are build products: each works with one version of the runtime."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from odsgen.generator.runtime.support.diagnostics import Diagnostic, Error

# Raise it in a release whose runtime the previous release's output cannot use, or the reverse.
FORMAT = 2


class OutdatedModule(Error, ImportError):
    """Commands report it as any fault in the input, and Python as a failed import."""


def require_format(version: int, module: Mapping[str, Any]) -> None:
    """Every generated module calls this first, so its name and its arguments are fixed."""
    if version != FORMAT:
        message = (
            "another version of odsgen generated this module; run `odsgen generate`"
        )
        place = module.get("__file__") or module.get("__name__")
        raise OutdatedModule(Diagnostic(message, place))

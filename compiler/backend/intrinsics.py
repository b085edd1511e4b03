"""Catches the misspelt intrinsics that LLVM's parser lets through.

The parser takes anything after an overloaded intrinsic's name for its types, and renames the call.
So the name as written, which may come from the text of an author's `llvm` clause, is only in the IR.
"""

from __future__ import annotations

import re
from typing import Any

from odsgen.compiler.backend.failures import BackendFailure

# A string is matched too, so that nothing in it is taken for a call.
_CALLED = re.compile(r'@"?(llvm\.[\w.]+)"?\(|"[^"\n]*"')
_TYPE_SUFFIXES = re.compile(
    r"(\.((nx)?v\d+|a\d+|[ip]\d+|b?f\d+|ppcf128|sl?_\w+|t\w+_\d+t)+)+$"
)


def check_intrinsics(ir: str, module: Any) -> None:
    """Raise unless every intrinsic that `ir` names is the one that `module` got."""
    called = set(_CALLED.findall(ir)) - {""}
    if not called:
        return
    declared = set()
    for function in module.functions:
        if function.name.startswith("llvm."):
            # A declared name that LLVM does not know would compile into a call.
            if "; Unknown intrinsic" in str(function):
                raise BackendFailure(f"unknown intrinsic '{function.name}'")
            declared.add(function.name)

    for name in sorted(called - declared):
        if any(other.startswith(name + ".") for other in declared):
            continue
        stems = {_TYPE_SUFFIXES.sub("", other) for other in declared}
        stem = _TYPE_SUFFIXES.sub("", name)
        if stem not in stems and any(stem.startswith(other + ".") for other in stems):
            raise BackendFailure(f"unknown intrinsic '{name}'")

"""Calls of C's math library, for the functions that LLVM has no intrinsic for."""

from __future__ import annotations

from typing import Any

from xdsl.ir import SSAValue

from odsgen.compiler.lowering import libc
from odsgen.compiler.lowering.descriptors import lowering, refuse
from odsgen.compiler.target.machine_description import fact
from odsgen.generator.runtime.support.diagnostics import Error

_SUFFIXES = {"f32": "f", "f64": "", "f80": "l", "f128": "f128"}
# LLVM drops this prefix, so two symbols of its module can have one name in the object file.
_VERBATIM = "\x01"


def call(stem: str, x: SSAValue) -> Any:
    name = stem + _SUFFIXES[x.type.name]
    if fact(lowering().converter.target, "is_gpu"):
        refuse(f"it calls C's `{name}`, and a GPU has no C library")
    try:
        return libc.call(lowering(), name, [x], x.type)
    except Error:
        # The module has taken the name, as an `@erf` that applies `math.erf` does.
        return libc.call(lowering(), _VERBATIM + name, [x], x.type)

"""The back end's routines, for a guest whose object code does not have them already."""

from __future__ import annotations

import re

from odsgen.compiler.backend import routines
from odsgen.compiler.target import Target
from odsgen.compiler.target.machine_description import fact


def definition(name: str, target: Target) -> str | None:
    ir = routines.definition(name)
    if ir and fact(target, "half_in_integer_register"):
        return re.sub(r"\b(half|bfloat)\b", "i16", ir)
    return ir

"""`--trace-rules`: which rule fired at which op, and why another declined."""

from __future__ import annotations

import os
import sys
from contextvars import ContextVar
from fnmatch import fnmatchcase

from xdsl.ir import Operation

from odsgen.generator.runtime.ir.locations import place_of
from odsgen.generator.runtime.ops.definition import Replacement

TRACED: ContextVar[str | None] = ContextVar("traced", default=None)
"""A glob for the name of a rule, of its file, or of the op that it is tried on."""


def fired(rule: Replacement, op: Operation) -> None:
    """For a driver to call before it erases the op."""
    if glob := TRACED.get():
        _show(glob, rule, op, "fired")


def declined(rule: Replacement, op: Operation, why: object) -> None:
    """`why` is made text only if it is shown."""
    if glob := TRACED.get():
        _show(glob, rule, op, f"declined: {why}")


def _show(glob: str, rule: Replacement, op: Operation, outcome: str) -> None:
    where = str(rule.place or "").rsplit(":", 1)[0]
    file = os.path.basename(where.rpartition(":")[0])
    if any(fnmatchcase(name, glob) for name in (rule.name.strip("`"), file, op.name)):
        title = rule.name or f"a `{rule.stage}` clause"
        title += f" ({where})" * bool(where)
        print(f"{place_of(op) or '?'}: {op.name}: {title} {outcome}", file=sys.stderr)

"""Remembers which rules made an op, to stop rules that undo each other and name them."""

from __future__ import annotations

from typing import NamedTuple

from xdsl.ir import Operation

from odsgen.generator.runtime.ir.locations import place_of
from odsgen.generator.runtime.ops.definition import Replacement
from odsgen.generator.runtime.support.diagnostics import Error, Note, error

LONGEST_CHAIN = 2000


class Origin(NamedTuple):
    """The rule that made an op, and how the op that it replaced came to be."""

    rule: Replacement
    earlier: Origin | None
    depth: int


def after(earlier: Origin | None, rule: Replacement) -> Origin:
    return Origin(rule, earlier, earlier.depth + 1 if earlier else 1)


def endless(op: Operation, last: Origin) -> Error:
    rules: dict[int, Replacement] = {}
    origin: Origin | None = last
    while origin and origin.depth > last.depth // 2:
        rules[id(origin.rule)] = origin.rule
        origin = origin.earlier
    names = " and ".join(sorted({rule.name for rule in rules.values()}))
    how = "undo each other" if len(rules) > 1 else "keeps firing on its own result"
    notes = (
        Note(f"{r.name} is defined here", r.place) for r in rules.values() if r.place
    )
    return error(f"rewriting does not end: {names} {how}", place_of(op), *notes)

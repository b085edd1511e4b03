"""The four verdicts."""

from __future__ import annotations

from typing import Literal, NamedTuple

Verdict = Literal["proven", "tested", "refuted", "unknown"]
VERDICTS: tuple[Verdict, ...] = ("proven", "tested", "refuted", "unknown")


class Finding(NamedTuple):
    verdict: Verdict
    reason: str = ""
    """One line, for any verdict but `proven`."""
    notes: tuple[str, ...] = ()


PROVEN = Finding("proven")


def worst(*findings: Finding) -> Finding:
    """The first, of those that are as bad."""
    order = ("refuted", "unknown", "tested", "proven")
    return min(findings, key=lambda each: order.index(each.verdict))

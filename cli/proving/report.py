"""The verdicts, as diagnostics and as counts."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from odsgen.cli.proving.jobs import Task
from odsgen.cli.proving.sources import Sources
from odsgen.compiler.proofs.findings import VERDICTS, Finding
from odsgen.generator.runtime.support.diagnostics import (
    Diagnostic,
    Error,
    Note,
    Place,
    Span,
)
from odsgen.generator.runtime.support.files import read_source


class Report:
    def __init__(self, sources: Sources, found: Sequence[tuple[Task, Finding]]) -> None:
        self._sources = sources
        self._found = sorted(found, key=self._order)

    def _order(self, pair: tuple[Task, Finding]) -> tuple[object, ...]:
        file, *numbers = str(pair[0].claim.rule.place).rsplit(":", 2)
        return pair[0].module, file, *map(int, numbers)

    def errors(self) -> list[Diagnostic]:
        return [
            Diagnostic(
                f"{task.claim.title} is refuted: {finding.reason}",
                _with_text(self._place(task) or self._definition(task)),
                tuple(map(Note, finding.notes)),
            )
            for task, finding in self._found
            if finding.verdict == "refuted"
        ]

    def remarks(self) -> list[Diagnostic]:
        """Of all that fall short of the best that they could be."""
        return [
            Diagnostic(
                f"{task.claim.title} is {finding.verdict}: {finding.reason}",
                self._place(task),
                severity="note",
            )
            for task, finding in self._found
            if finding.verdict == "unknown"
            or (finding.verdict == "tested" and task.claim.kind != "instruction")
        ]

    def _counts(self, of_traits: bool) -> dict[str, int]:
        """A trait is no rule, but one that is refuted counts among them all the same."""
        found = Counter(
            finding.verdict
            for task, finding in self._found
            if (task.claim.kind == "trait") == of_traits
            or (finding.verdict == "refuted" and not of_traits)
        )
        return {verdict: found[verdict] for verdict in VERDICTS}

    def summary(self) -> str:
        rules, traits = (
            ", ".join(f"{number} {verdict}" for verdict, number in counts.items())
            for counts in map(self._counts, (False, True))
        )
        return (
            f"{rules}; of traits, {traits}"
            if any(self._counts(True).values())
            else rules
        )

    def data(self) -> dict[str, Any]:
        verdicts = [
            {
                "kind": task.claim.kind,
                "name": task.claim.title,
                "place": (place := self._place(task)) and str(place),
                "verdict": finding.verdict,
                "reason": finding.reason,
            }
            for task, finding in self._found
        ]
        return {
            **self._counts(False),
            "traits": self._counts(True),
            "verdicts": verdicts,
        }

    def _place(self, task: Task) -> Place:
        """Built-in code names only a file, which is that of its module or one beside it."""
        place, file = task.claim.rule.place, self._sources.files[task.module]
        if place is None:
            return self._sources.ops.get(task.claim.op_class.name)
        return os.path.join(file.parent, place) if file else place

    def _definition(self, task: Task) -> Place:
        from odsgen.generator.check.selection import check_ops

        name = task.claim.op_class.name
        ops = (op for module in check_ops([name]).modules for op in module.ops)
        return next((op.span for op in ops if op.name == name), None)


def _with_text(place: Place) -> Place:
    """So that the line is shown."""
    if isinstance(place, str):
        file, line, column = place.rsplit(":", 2)
        with suppress(Error):
            if Path(file).is_file():
                source = read_source(file)
                lines = source.text.splitlines(keepends=True)[: int(line)]
                start = sum(map(len, lines[:-1]))
                return Span(source, start + int(column) - 1, start + len(lines[-1]) - 1)
    return place

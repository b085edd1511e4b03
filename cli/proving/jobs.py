"""Settles claims in several processes, and remembers the verdicts."""

from __future__ import annotations

import hashlib
import json
import platform
from collections import ChainMap
from collections.abc import Mapping, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

from odsgen.cli.proving.sources import Modules, Sources
from odsgen.cli.streams import progress
from odsgen.compiler.ir.context import Context
from odsgen.compiler.proofs.claims import Claim, claims_of
from odsgen.compiler.proofs.findings import Finding
from odsgen.generator.cache import cache_folder
from odsgen.generator.runtime.support.diagnostics import Error, error
from odsgen.generator.runtime.support.files import write_files
from odsgen.generator.runtime.support.limits import room_to_recurse
from odsgen.generator.runtime.support.workers import in_workers

_At = tuple[int, int]
"""A module, and one of its claims."""

_MOST_REMEMBERED = 50_000
_INSTRUCTIONS_AT_ONCE = 20
_WORTH_A_PROCESS = 4
"""So many claims take about as long as a process takes to start."""


class Task(NamedTuple):
    module: int
    number: int
    claim: Claim


@cache
def _loaded(modules: Modules) -> tuple[Context, list[list[Claim]]]:
    context, namespaces = modules.load()
    return context, [list(claims_of(each, context)) for each in namespaces]


def tasks_of(sources: Sources, only: str, with_instructions: bool) -> list[Task]:
    found = [
        Task(module, number, claim)
        for module, claims in enumerate(_loaded(sources.modules)[1])
        for number, claim in enumerate(claims)
        if with_instructions or claim.kind != "instruction"
        for names in [(claim.rule.name.strip("`"), getattr(claim.op_class, "name", ""))]
        if any(fnmatchcase(name, only) for name in names)
    ]
    if not found and only != "*":
        raise error(f"no rule and no op with a rule matches '{only}'")
    return found


def settle(
    sources: Sources, tasks: Sequence[Task], jobs: int, is_cached: bool
) -> list[tuple[Task, Finding]]:
    """A verdict holds while nothing changes, and a solver's answer while its formula does not."""
    folder = cache_folder() if is_cached else None
    store = folder and folder / "proofs.json"
    memory = _read(store)
    version = _version(sources)
    keys = {
        (module, number): hashlib.sha256(
            repr([version, sources.files[module] or module, number]).encode()
        ).hexdigest()
        for module, number, _ in tasks
    }
    found = {at: _finding(memory[key]) for at, key in keys.items() if key in memory}
    left = [at for at in keys if at not in found]
    work = partial(_settle, sources.modules, store)
    batches = _batches(sources.modules, left)
    jobs = min(jobs, len(batches), len(left) // _WORTH_A_PROCESS)
    outcomes = in_workers(work, batches, jobs) if jobs > 1 else map(work, batches)
    try:
        with progress("Proving", len(left)) as advance:
            for batch, (findings, answers) in zip(batches, outcomes, strict=True):
                memory.update(answers)
                for at, finding in zip(batch, findings, strict=True):
                    found[at] = finding
                    # An `unknown` may come of a missing tool.
                    if finding.verdict in ("proven", "tested"):
                        memory[keys[at]] = f"{finding.verdict}:{finding.reason}"
                advance(len(batch))
    finally:
        if store and left:
            newest = dict(list(memory.items())[-_MOST_REMEMBERED:])
            with suppress(Error):
                write_files({store: json.dumps(newest).encode()})
    return [(task, found[task.module, task.number]) for task in tasks]


def _batches(modules: Modules, left: Sequence[_At]) -> list[list[_At]]:
    """Each rule by itself, and instructions together, since those share one program."""
    claims = _loaded(modules)[1]
    ops = {at: None for at in left if claims[at[0]][at[1]].kind == "instruction"}
    starts = range(0, len(ops), _INSTRUCTIONS_AT_ONCE)
    together = [list(ops)[n : n + _INSTRUCTIONS_AT_ONCE] for n in starts]
    return [[at] for at in left if at not in ops] + together


def _finding(remembered: str) -> Finding:
    verdict: Any
    verdict, _, reason = remembered.partition(":")
    return Finding(verdict, reason)


def _read(store: Path | None) -> dict[str, str]:
    with suppress(OSError, ValueError, TypeError):
        return dict(json.loads(store.read_bytes())) if store else {}
    return {}


def _version(sources: Sources) -> str:
    """Of the user's definitions, of odsgen, and of the installed dialects that they use."""
    context = _loaded(sources.modules)[0]
    root = Path(__file__).resolve().parents[2]
    folders = [
        root / name for name in ("generator", "generated", "dialects", "compiler")
    ]
    folders += (Path(file).parent for each in context.dialects if (file := each.file))
    digest = hashlib.sha256(repr([sources.texts, platform.machine()]).encode())
    for path in sorted(each for folder in folders for each in folder.rglob("*.py")):
        digest.update(path.read_bytes())
    return digest.hexdigest()


@cache
def _prover(modules: Modules, store: Path | None) -> tuple[Any, dict[str, str]]:
    from odsgen.compiler.proofs.prover import Prover

    learnt: dict[str, str] = {}
    return Prover(_loaded(modules)[0], ChainMap(learnt, _read(store))), learnt


def _settle(
    modules: Modules, store: Path | None, batch: Sequence[_At]
) -> tuple[list[Finding], Mapping[str, str]]:
    """Also gives what the solver has answered meanwhile."""
    context, listed = _loaded(modules)
    claims = [listed[module][number] for module, number in batch]
    with room_to_recurse():
        if claims[0].kind == "instruction":
            from odsgen.compiler.proofs.instructions import compare_with_instructions

            classes = [claim.op_class for claim in claims]
            found = compare_with_instructions(classes, context.dialects)
            return [found[each] for each in classes], {}
        prover, learnt = _prover(modules, store)
        known = len(learnt)
        return list(map(prover.prove, claims)), dict(list(learnt.items())[known:])

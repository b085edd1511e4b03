"""Proves the imported intrinsics again, through their generated ops."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from odsgen.generator.runtime.catalogue import Entry
from odsgen.generator.runtime.workers import in_workers

_FAMILIES = {
    "intr": "generic",
    **dict.fromkeys(("aarch64", "arm_neon", "arm_sve", "arm_sme"), "aarch64"),
    **{name: name for name in ("x86", "riscv", "nvvm", "amdgcn", "wasm")},
}
_BATCH = 40


class Proof(NamedTuple):
    """The counts are by family."""

    ops: Counter[str]
    proven: Counter[str]
    faults: list[str]
    """For each op that fails, though it is not marked `Unproven`."""


def family_of(op_name: str) -> str:
    return _FAMILIES.get(op_name.partition(".")[0], "")


def intrinsic_ops(entries: Iterable[Entry]) -> list[Entry]:
    return [entry for entry in entries if entry.intrinsics and family_of(entry.name)]


def prove_ops(names: Sequence[str], jobs: int, advance: Callable[[int], None]) -> Proof:
    batches = []
    for family in dict.fromkeys(_FAMILIES.values()):
        own = [name for name in names if family_of(name) == family]
        batches += [own[at : at + _BATCH] for at in range(0, len(own), _BATCH)]
    total = Proof(Counter(), Counter(), [])
    for proof in in_workers(_prove_batch, batches, jobs):
        total.ops.update(proof.ops)
        total.proven.update(proof.proven)
        total.faults.extend(proof.faults)
        advance(proof.ops.total())
    return total


def _prove_batch(names: Sequence[str]) -> Proof:
    from odsgen.dialects.pipeline.context import Context
    from odsgen.dialects.pipeline.proof import prove
    from odsgen.generated.prelude import Unproven

    context = Context()
    classes: list[Any] = [context.get_op(name) for name in names]
    claimed = [found for found in classes if not found._definition.has(Unproven)]
    outcome = prove(claimed, context)
    faults = {failure.op_class: failure.message for failure in outcome.failures}
    faults |= {op: f"no instance could be made of {op.name}" for op in outcome.untried}
    family, proven = family_of(names[0]), len(claimed) - len(faults)
    return Proof(
        Counter({family: len(names)}), Counter({family: proven}), [*faults.values()]
    )


def table(proof: Proof) -> str:
    """In Markdown."""
    rows = {family: (ops, proof.proven[family]) for family, ops in proof.ops.items()}
    rows["all"] = proof.ops.total(), proof.proven.total()
    return "| Family | Ops | Proven | Share |\n|---|--:|--:|--:|\n" + "".join(
        f"| {family} | {ops:,} | {proven:,} | {proven / ops:.1%} |\n"
        for family, (ops, proven) in rows.items()
    )

"""Compiles the imported intrinsics again, through their generated ops."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from odsgen.compiler.backend import codegen
from odsgen.compiler.backend.machine import Machine
from odsgen.compiler.backend.tools import find_tool
from odsgen.generator.importers.intrinsics import audit, importer, records, survey
from odsgen.generator.importers.intrinsics.audit import Claim, Unenforced
from odsgen.generator.importers.intrinsics.features import DEFS
from odsgen.generator.runtime.registry.catalogue import Entry
from odsgen.generator.runtime.support.workers import in_workers

_FAMILIES = {
    "intr": "generic",
    **dict.fromkeys(("aarch64", "arm_neon", "arm_sve", "arm_sme"), "aarch64"),
    **{name: name for name in ("x86", "riscv", "nvvm", "amdgcn", "wasm")},
}
_BATCH = 80


class Proof(NamedTuple):
    ops: list[str]
    proven: list[str]
    """Those whose requirements suffice."""
    unenforced: dict[Unenforced, str | None]
    """With what asks for the feature: "clang", "manual", or nothing."""
    faults: list[str]


def family_of(op_name: str) -> str:
    return _FAMILIES.get(op_name.partition(".")[0], "")


def intrinsic_ops(entries: Iterable[Entry]) -> list[Entry]:
    return [entry for entry in entries if entry.intrinsics and family_of(entry.name)]


def prove_ops(
    entries: Sequence[Entry], jobs: int, advance: Callable[[int], None]
) -> Proof:
    batches = []
    for family in dict.fromkeys(_FAMILIES.values()):
        own = [entry for entry in entries if family_of(entry.name) == family]
        batches += [own[at : at + _BATCH] for at in range(0, len(own), _BATCH)]
    total = Proof([], [], {}, [])
    for proof in in_workers(prove_batch, batches, jobs):
        total.ops.extend(proof.ops)
        total.proven.extend(proof.proven)
        total.unenforced.update(proof.unenforced)
        total.faults.extend(proof.faults)
        advance(len(proof.ops))
    total.unenforced.update(_sources(list(total.unenforced)))
    total.faults.extend(
        f"{found.op} requires `{found.feature}`, which neither LLVM, clang"
        " nor a hint asks for"
        for found, source in total.unenforced.items()
        if source is None
    )
    return total


def prove_batch(entries: Sequence[Entry]) -> Proof:
    """It leaves open what asks for the unenforced features."""
    from odsgen.compiler.backend.probes.overloads import prove
    from odsgen.compiler.ir.context import Context

    context = Context()
    claimed: dict[Any, Entry] = {
        context.get_op(entry.name): entry for entry in entries if not entry.is_unproven
    }
    outcome = prove(list(claimed), context)
    faults = {failure.op_class.name: failure.message for failure in outcome.failures}
    for op in outcome.untried:
        faults[op.name] = f"no instance could be made of {op.name}"
    claims = [
        Claim(
            op.name,
            claimed[op].intrinsics[0].removeprefix("llvm."),
            frozenset(map(audit.in_llvm_names, needs)),
            audit.in_llvm_names(choice),
            ir,
            assembly,
        )
        for op, needs, choice, ir, assembly in outcome.witnesses
        if () not in needs
    ]
    for claim, machine in audit.failing_elsewhere(claims, probe):
        message = (
            f"LLVM cannot compile {claim.op} for {machine}, which has what it requires"
        )
        faults.setdefault(claim.op, message)
    return Proof(
        [entry.name for entry in entries],
        [op.name for op in claimed if op.name not in faults],
        dict.fromkeys(sorted(audit.unenforced(claims, probe))),
        list(faults.values()),
    )


def probe(
    modules: Sequence[str], triple: str, cpu: str, features: str
) -> list[str | None]:
    results = codegen.probe(modules, Machine(triple, cpu, features))
    return [result if isinstance(result, str) else None for result in results]


def _sources(found: Sequence[Unenforced]) -> Iterator[tuple[Unenforced, str | None]]:
    if not found:
        return
    llvm = survey.Installation.of(find_tool("llvm-tblgen"))
    known = records.read_intrinsics(llvm.tblgen, llvm.include)
    intrinsics = {i.name: i for i in known if isinstance(i, records.Intrinsic)}
    by_dialect = defaultdict(list)
    for each in found:
        by_dialect[each.op.partition(".")[0]].append(each)
    for dialect, own in by_dialect.items():
        corrected = importer.hand_written(dialect, DEFS)
        chosen = {each.intrinsic: intrinsics[each.intrinsic] for each in own}
        subjects = survey.subjects_of(list(chosen.values()), llvm)
        subject_of = dict(zip(chosen, subjects, strict=True))
        for each in own:
            source = audit.source_of(each.feature, subject_of[each.intrinsic])
            is_corrected = each.op.partition(".")[2] in corrected
            yield each, source or ("manual" if is_corrected else None)


def table(proof: Proof) -> str:
    """In Markdown. An op counts under the weakest evidence for any of its features."""
    evidence: dict[str, str | None] = dict.fromkeys(proof.proven, "needed")
    for source in ("clang", "manual", None):
        ops = {found.op for found, by in proof.unenforced.items() if by == source}
        evidence |= dict.fromkeys(ops & evidence.keys(), source)
    rows: dict[str, list[str]] = defaultdict(list)
    for op in proof.ops:
        rows[family_of(op)].append(op)
    lines = [
        "| Family | Ops | Compile | Share | Needed | By clang | By the manual |",
        "|---|--:|--:|--:|--:|--:|--:|",
    ]
    for family, names in {**rows, "all": proof.ops}.items():
        counts = Counter(evidence[name] for name in names if name in evidence)
        proven = counts.total()
        cells = [
            f"{len(names):,} | {proven:,} | {proven / len(names):.1%}",
            *(f"{counts[kind]:,}" for kind in ("needed", "clang", "manual")),
        ]
        lines.append(f"| {family} | {' | '.join(cells)} |")
    return "\n".join([*lines, ""])

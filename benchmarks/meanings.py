"""Compares the catalogue's meanings with their instructions, and counts them by family.

python -m benchmarks.meanings [GLOB...] [--spread N] [--seed N] [--emulated-on TARGET]
"""

from __future__ import annotations

import argparse
import os
import sys
from collections import Counter, defaultdict
from collections.abc import Sequence
from fnmatch import fnmatchcase
from functools import partial
from typing import Any

from odsgen.cli.catalogue_probes import family_of, intrinsic_ops
from odsgen.compiler.ir.context import Context
from odsgen.compiler.proofs.findings import Finding
from odsgen.compiler.proofs.instructions import compare_with_instructions
from odsgen.compiler.target import Target
from odsgen.generator.runtime.ops.definition import meanings_of
from odsgen.generator.runtime.registry.catalogue import built_in_entries
from odsgen.generator.runtime.support.workers import in_workers

_BATCH = 100


def with_meanings(*globs: str) -> list[Any]:
    """The classes of the built-in intrinsics that match one, and have a meaning."""
    names = (entry.name for entry in intrinsic_ops(built_in_entries()))
    chosen = [name for name in names if any(fnmatchcase(name, g) for g in globs)]
    classes: list[Any] = list(map(Context().get_op, chosen))
    return list(filter(meanings_of, classes))


def compare(options: argparse.Namespace, names: Sequence[str]) -> dict[str, Finding]:
    findings = compare_with_instructions(
        list(map(Context().get_op, names)),
        spread=options.spread,
        seed=options.seed,
        emulated_on=options.emulated_on and Target(options.emulated_on),
    )
    return {op_class.name: finding for op_class, finding in findings.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("globs", nargs="*", default=["*"])
    parser.add_argument("--spread", type=int, default=4)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--emulated-on")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    options = parser.parse_args()
    names = [op_class.name for op_class in with_meanings(*options.globs)]
    batches = [names[at : at + _BATCH] for at in range(0, len(names), _BATCH)]
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for findings in in_workers(partial(compare, options), batches, options.jobs):
        for name, (verdict, reason, notes) in findings.items():
            counts[family_of(name)][verdict] += 1
            if verdict != "tested":
                print(f"{name}: {verdict}: {reason}", *notes, sep="\n  ", flush=True)
    counts["all"] = sum(counts.values(), Counter())
    print(
        "| Family | Meanings | Agree | Refuted | Not run here |\n|---|--:|--:|--:|--:|"
    )
    for family, count in counts.items():
        cells = count.total(), count["tested"], count["refuted"], count["unknown"]
        print(f"| {family} |", *(f"{cell:,} |" for cell in cells))
    sys.exit(bool(counts["all"]["refuted"]))


if __name__ == "__main__":
    main()

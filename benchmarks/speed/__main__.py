"""Prints the table of docs/performance.md.

python -m benchmarks.speed [MEASURE...]

Each measure is a function of rows.py.
"""

from __future__ import annotations

import contextlib
import os
import sys
import tempfile

from benchmarks.processes import compile_sources
from benchmarks.speed.rows import MEASURES, Row


def _ratio(value: float, as_fraction: bool) -> str:
    return f"1/{1 / value:.3g}" if as_fraction else f"{value:.3g}"


def _line(row: Row) -> str:
    ratios = [row.ours.seconds / row.theirs.seconds]
    shown = _ratio(ratios[0], row.most < 1)
    if row.counts_memory:
        ratios.append(row.ours.megabytes / row.theirs.megabytes)
        shown += f"; memory {ratios[1]:.2g}"
    cells = [
        row.work,
        f"{row.ours.seconds:.2f} s, {row.ours.megabytes:.0f} MB",
        f"{row.peer}: {row.theirs.seconds:.2f} s",
        shown if max(ratios) <= row.most else f"**{shown}**",
        _ratio(row.most, row.most < 1),
    ]
    return f"| {' | '.join(cells)} |"


def main() -> None:
    known = {measure.__name__: measure for measure in MEASURES}
    if unknown := set(sys.argv[1:]) - set(known):
        sys.exit(f"there is no {', '.join(unknown)}; there are {', '.join(known)}")
    compile_sources()
    print("| Work | odsgen | Peer | Ratio | Aim |\n|---|---|---|---|---|")
    for name in sys.argv[1:] or known:
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            os.environ["XDG_CACHE_HOME"] = folder
            for row in known[name]():
                print(_line(row), flush=True)


main()

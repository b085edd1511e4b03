"""Imports every dialect of the installed MLIR, and prints how much of each came across.

python -m benchmarks.import_td [--differences] [PART_OF_A_PATH...]

With `--checkout FOLDER`, which may be repeated, it imports that project's dialects instead.
"""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from benchmarks.import_td import projects
from benchmarks.import_td.comparison import Verdict, compare, op_files


def _row(name: str, verdicts: Sequence[Verdict]) -> str:
    tried = [verdict for verdict in verdicts if verdict.instances]
    counts = [
        len(verdicts),
        sum(verdict.is_imported for verdict in verdicts),
        sum(verdict.is_declarative for verdict in verdicts),
        sum(verdict.keeps_format for verdict in verdicts),
        len(tried),
        sum(verdict.difference is None for verdict in tried),
    ]
    return f"| {name} | {' | '.join(map(str, counts))} |"


def _print_projects(options: argparse.Namespace, parts: Sequence[str]) -> None:
    rows = []
    for checkout in options.checkout:
        keep = options.keep and options.keep / checkout.name
        # A process for each, since two projects may give their dialects one name.
        with ProcessPoolExecutor(1) as pool:
            found = pool.submit(projects.measure, checkout, parts, keep).result()
        for line in found.details * options.differences:
            print(line)
        for line in found.unreadable:
            print(f"not read: {line}")
        rows.append(f"| {checkout.name} | {' | '.join(map(str, found.counts))} |")
    print(f"| Project | {' | '.join(projects.COLUMNS)} |")
    print("|---|" + "--:|" * len(projects.COLUMNS), *rows, sep="\n")


def _folder(text: str) -> Path:
    if not Path(text).is_dir():
        raise argparse.ArgumentTypeError(f"{text} is not a folder")
    return Path(text).resolve()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "parts", nargs="*", help="only files whose path has one of these"
    )
    parser.add_argument("--differences", action="store_true", help="show each one")
    parser.add_argument("--checkout", type=_folder, action="append", metavar="FOLDER")
    parser.add_argument(
        "--keep", type=Path, help="a folder for a checkout's .ods files"
    )
    options = parser.parse_args()
    parts = options.parts or [""]
    if options.checkout:
        return _print_projects(options, parts)
    files = [file for file in op_files() if any(part in str(file) for part in parts)]
    # A process for each file, since several of them define the same dialect.
    with ProcessPoolExecutor(max_tasks_per_child=1) as pool:
        by_op = {v.op: v for verdicts in pool.map(compare, files) for v in verdicts}
    dialects: dict[str, list[Verdict]] = {}
    for op, verdict in sorted(by_op.items()):
        dialects.setdefault(op.partition(".")[0], []).append(verdict)
        if options.differences and verdict.difference:
            print(f"{op}\n{verdict.difference}\n")
    print(
        "| Dialect | Ops | Imported | Declarative | Keep the format | With an instance | Print the same |"
    )
    print("|---|--:|--:|--:|--:|--:|--:|")
    for name, verdicts in dialects.items():
        print(_row(name, verdicts))
    print(_row("**all**", list(by_op.values())))


if __name__ == "__main__":
    main()

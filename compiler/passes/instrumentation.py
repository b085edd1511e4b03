"""Prints the IR around passes, and times them, in the layout of `mlir-opt`."""

from __future__ import annotations

import sys
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from time import perf_counter

from xdsl.ir import Operation

from odsgen.compiler.ir.printing.printer import print_module
from odsgen.generator.runtime.support.diagnostics import Error

ALL = "*"
# MLIR shows a pass by the name of its class, which lit tests look for.
_CLASS_NAMES = {
    "canonicalize": "Canonicalizer",
    "cse": "CSE",
    "inline": "Inliner",
    "sccp": "SCCP",
    "symbol-dce": "SymbolDCE",
}


class _Timer:
    def __init__(self) -> None:
        self.seconds = 0.0
        self.parts: dict[str, _Timer] = {}

    def rows(self, indent: str = "") -> Iterator[tuple[float, str]]:
        for title, part in self.parts.items():
            yield part.seconds, indent + title
            yield from part.rows(indent + "  ")


class Instrumentation:
    def __init__(
        self,
        before: Collection[str] = (),
        after: Collection[str] = (),
        show: Callable[[Operation], str] = print_module,
    ) -> None:
        """`before` and `after` hold the names of passes, or `ALL`."""
        self.printed = {"Before": before, "After": after}
        self.show = show
        self.timer = _Timer()
        self._started = perf_counter()

    def print_timing(self) -> None:
        total = perf_counter() - self._started
        rest = total - sum(part.seconds for part in self.timer.parts.values())
        rule = f"==={'-' * 73}==="
        lines = [rule, f"{'':25}... Execution time report ...", rule]
        lines += [f"  Total Execution Time: {total:.4f} seconds", ""]
        lines += ["  ----Wall Time----  ----Name----"]
        for seconds, title in (*self.timer.rows(), (rest, "Rest"), (total, "Total")):
            lines.append(f"  {seconds:8.4f} ({seconds / total:6.1%})  {title}")
        print(*lines, sep="\n", file=sys.stderr)


INSTRUMENTATION: ContextVar[Instrumentation | None] = ContextVar(
    "instrumentation", default=None
)


@contextmanager
def timed(title: str) -> Iterator[None]:
    """Blocks of one title, within the same block, add up to one row."""
    if (active := INSTRUMENTATION.get()) is None:
        yield
        return
    outer, start = active.timer, perf_counter()
    active.timer = own = outer.parts.setdefault(title, _Timer())
    try:
        yield
    finally:
        own.seconds += perf_counter() - start
        active.timer = outer


@contextmanager
def observed(name: str, op: Operation) -> Iterator[None]:
    """Around the run of a pass on an op."""
    title = _CLASS_NAMES.get(name) or name.title().replace("-", "")

    def dump(when: str, outcome: str = "") -> None:
        active = INSTRUMENTATION.get()
        if active and any(each in active.printed[when] for each in (name, ALL)):
            # A custom format may not cope with what a failed pass has left.
            text = print_module(op, generic=True) if outcome else active.show(op)
            heading = f"// -----// IR Dump {when} {title}{outcome} ({name}) //----- //"
            print(heading, text, sep="\n", file=sys.stderr)

    dump("Before")
    try:
        with timed(title):
            yield
    except Error:
        with suppress(Error):
            dump("After", " Failed")
        raise
    dump("After")

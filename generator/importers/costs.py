"""Asks LLVM's cost model for the throughput of each instruction, and writes it as `.ods`.

CPUs with equal costs share one table, and a table holds only what its base has otherwise.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import product
from typing import NamedTuple

from odsgen.generator.importers.architectures import HEADER, BackEnd, run_tool
from odsgen.generator.importers.cost_instructions import in_shape, patterns
from odsgen.generator.runtime.support.diagnostics import Source, error
from odsgen.generator.syntax.layout import lay_out


class _Survey(NamedTuple):
    triples: str
    """Each CPU is asked with the first of these that it can run."""
    cpu: str
    deciding: str
    """The features that change costs, weightiest first. Each is tried on `cpu`."""
    scalable: bool = False
    always: str = ""
    """Features that go with each of those."""
    scheduled: bool = False
    """Whether its CPUs' scheduling models are asked about divisions."""


SURVEYS = {
    "aarch64": _Survey(
        "aarch64",
        "generic",
        "sve neon fullfp16 sve2 dotprod bf16 cssc",
        scalable=True,
        scheduled=True,
    ),
    "amdgcn": _Survey("amdgcn", "gfx90a", ""),
    "nvptx": _Survey("nvptx64", "sm_80", ""),
    "riscv": _Survey(
        "riscv64 riscv32",
        "generic-rv64",
        "zve32x v zvl256b zvl512b zvl1024b d m zvfh zfh zbb zvbb",
        scalable=True,
        always="m d",
    ),
    "wasm": _Survey("wasm32", "generic", "simd128"),
    "x86": _Survey(
        "x86_64 i686",
        "x86-64",
        "avx512f avx2 avx sse4.1 ssse3 sse2 avx512bw avx512dq avx512vl avx512fp16 sse4.2 "
        "xop gfni f16c fma popcnt lzcnt bmi",
        scheduled=True,
    ),
}

# LLVM's cost model prices most of these as it does an addition.
_SLOW = ("sdiv", "udiv", "srem", "urem", "fdiv", "llvm.sqrt")
# Past this many shapes of a row, the cycles of a division double with its lanes.
_MOST_SCHEDULED = 5
_COST = re.compile(r"Cost Model: (?:Found an estimated cost of (\d+)|Invalid)")
_LANES = {"": (1, 2, 4, 8, 16, 32, 64), "nx": (1, 2, 4, 8, 16)}

# An instruction's name and its element types, and its cost at each number of lanes.
Table = Mapping[tuple[str, str], str]


class _Questions:
    """One module that holds every instruction in every shape."""

    def __init__(self, survey: _Survey, find_tool: Callable[[str], str]) -> None:
        self._survey = survey
        self._find_tool = find_tool
        self._rows: dict[tuple[str, str], list[tuple[str, int] | None]] = {}
        self._bodies: dict[str, list[str]] = {}
        kinds = ["", "nx"] if survey.scalable else [""]
        for (name, source, result, text), kind in product(patterns(), kinds):
            types = kind + source + ("" if source == result else f">{result}")
            row = self._rows[name, types] = []
            for lanes in _LANES[kind]:
                if spelled := in_shape(text, source, result, kind, lanes):
                    body = self._bodies.setdefault(spelled[1], [])
                    row.append((spelled[1], len(body)))
                    body.append(spelled[0])
                else:
                    row.append(None)
        self._module = "".join(
            f"define void @f{number}({parameters}) {{\n"
            + "\n".join([*body, "ret void", "}\n"])
            for number, (parameters, body) in enumerate(self._bodies.items())
        )

    def ask(self, triple: str, cpu: str, switches: str) -> Table | None:
        """None where the CPU does not go with the triple."""
        machine = [f"-mtriple={triple}", f"-mcpu={cpu}", f"-mattr={switches}"]
        options = ["-passes=print<cost-model>", "-disable-output"]
        done = run_tool([self._find_tool("opt"), *machine, *options], self._module)
        if "LLVM ERROR" in done.stderr:
            return None
        functions = done.stderr.split("Printing analysis")[1:]
        found = [_COST.findall(text) for text in functions]
        if [len(costs) - 1 for costs in found] != list(map(len, self._bodies.values())):
            raise error(f"opt gives no costs for {cpu}:\n{done.stderr.strip()[-2000:]}")
        costs = dict(zip(self._bodies, found, strict=True))
        if self._survey.scheduled:
            self._raise_divisions(costs, machine)
        return {
            key: " ".join((at and costs[at[0]][at[1]]) or "-" for at in row)
            for key, row in self._rows.items()
        }

    def _raise_divisions(self, costs: dict[str, list[str]], machine: list[str]) -> None:
        rows = [
            [at for at in row if at and costs[at[0]][at[1]]]
            for (name, types), row in self._rows.items()
            if name in _SLOW and not types.endswith("f16")
        ]
        asked = [at for row in rows for at in row[:_MOST_SCHEDULED]]
        instructions = [
            (head.partition(" %a")[0], self._bodies[head][n]) for head, n in asked
        ]
        cycles = _busy_cycles(instructions, machine, self._find_tool)
        for row in rows:
            busy = 0
            for column, (head, n) in enumerate(row):
                is_asked = column < _MOST_SCHEDULED
                busy = cycles.get(asked.index((head, n)), 0) if is_asked else 2 * busy
                costs[head][n] = str(max(int(costs[head][n]), busy))


def import_costs(
    architecture: str,
    find_tool: Callable[[str], str],
    cpus: Sequence[str] | None = None,
) -> str:
    """The text of `ARCHITECTURE_costs.ods`, for all of LLVM's CPUs unless some are named."""
    survey = SURVEYS[architecture]
    triples = survey.triples.split()
    questions = _Questions(survey, find_tool)
    if cpus is None:
        cpus, _ = BackEnd(triples[0], find_tool("llc"), "").names()
    always = [f"+{name}" for name in survey.always.split()]
    deciding = survey.deciding.split()
    trials = ["", *(",".join([*always, f"+{name}"]) for name in reversed(deciding))]
    trials += [f"-{name}" for name in ("neon", "sse2") if name in deciding]
    samples = [(survey.cpu, switches) for switches in trials]
    samples += [(cpu, "") for cpu in cpus if cpu != survey.cpu]
    tables: list[Table] = []
    chosen = {}
    for cpu, switches in samples:
        answers = (questions.ask(triple, cpu, switches) for triple in triples)
        if (table := next(filter(None, answers), None)) is not None:
            tables += [] if table in tables else [table]
            chosen[f"{cpu} {switches}".strip()] = f"costs{tables.index(table)}"
    lines = [HEADER, *_NOTES, *[_SCHEDULED] * survey.scheduled, "", "target index {"]
    lines += [f'deciding = "{survey.deciding}"', "tables = {"]
    lines += (f'"{key}" = "{name}",' for key, name in chosen.items())
    lines.append("}\n}")
    for number, table in enumerate(tables):
        lines += ["", *_table(number, table, tables[:number])]
    return lay_out(Source(f"costs of {architecture}", "\n".join(lines)))


_SCHEDULED = "// A division or a square root costs at least what the CPU's scheduling model says."
_NOTES = (
    "// LLVM's reciprocal throughput of each instruction, by element type: for a scalar, and then for",
    "// 2, 4 and up to 64 lanes. `nx` is scalable, from 1 lane. `-` is a shape that has no cost.",
    "// `i8>i16` is a cast. For the element types that it leaves out, a table has its base's costs.",
)


def _table(number: int, table: Table, earlier: Sequence[Table]) -> Iterator[str]:
    def unlike(other: Table) -> list[tuple[str, str]]:
        """A row with no cost in it is the same as none."""
        return [
            key
            for key, row in table.items()
            if row != other.get(key, re.sub(r"\d+", "-", row))
        ]

    base = min(range(number), key=lambda n: len(unlike(earlier[n])), default=None)
    rows: dict[str, dict[str, list[str]]] = {}
    for name, types in unlike({} if base is None else earlier[base]):
        rows.setdefault(name, {}).setdefault(table[name, types], []).append(types)
    yield f"target costs{number}{'' if base is None else f': costs{base}'} {{"
    yield "rows = {"
    for name, groups in rows.items():
        parts = (f"{' '.join(types)}: {costs}" for costs, types in groups.items())
        joined = "; ".join(parts)
        yield f'"{name}" = "{joined}",'
    yield "}\n}"


def _busy_cycles(
    instructions: Sequence[tuple[str, str]],
    machine: Sequence[str],
    find_tool: Callable[[str], str],
) -> Mapping[int, int]:
    """How long each keeps the CPU busy, by position. Empty where it has no scheduling model."""
    module = "".join(
        f"define {type} @f{n}({type} %a, {type} %b) nounwind {{\n  %r = {text}\n  ret {type} %r\n}}\n"
        for n, (type, text) in enumerate(instructions)
    )
    compiled = run_tool([find_tool("llc"), *machine, "-asm-verbose=false"], module)
    comment = "//" if "aarch64" in machine[0] else "#"
    functions = re.findall(r"(?ms)^f(\d+):\n(.*?)^\s*ret[lq]?\b", compiled.stdout)
    regions = "".join(
        f"{comment} LLVM-MCA-BEGIN {number}\n{body}{comment} LLVM-MCA-END\n"
        for number, body in functions
    )
    options = ["--iterations=1", "--all-views=false", "--summary-view"]
    skipping = "--skip-unsupported-instructions=any"
    done = run_tool([find_tool("llvm-mca"), *machine, *options, skipping], regions)
    found = re.findall(
        r"(?s)Code Region - (\d+)\n.*?RThroughput: ([\d.]+)", done.stdout
    )
    return {int(number): round(float(cycles)) for number, cycles in found}

"""Asks LLVM's cost model for the throughput of each instruction, and writes it as `.ods`.

CPUs with equal costs share one table, and a table holds only what its base has otherwise.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import permutations, product
from typing import NamedTuple

from odsgen.generator.importers.architectures import HEADER, BackEnd, run_tool
from odsgen.generator.importers.division_costs import SLOW, busy_cycles
from odsgen.generator.runtime.diagnostics import Source, error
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

_INTEGERS = ("i8", "i16", "i32", "i64")
_FLOATS = ("f16", "f32", "f64")
_SPELLINGS = {"f16": "half", "f32": "float", "f64": "double"}
# Past this many shapes of a row, the cycles of a division double with its lanes.
_MOST_SCHEDULED = 5
_LANES = {"": (1, 2, 4, 8, 16, 32, 64), "nx": (1, 2, 4, 8, 16)}

# An instruction's name and its element types, and its cost at each number of lanes.
Table = Mapping[tuple[str, str], str]


def _patterns() -> Iterator[tuple[str, str, str, str]]:
    """A name, an element type, a cast's resulting one, and the instruction.

    In the instruction, T and R are those types in the shape at hand, E is the element
    type, M the mask and P the pointers.
    """

    def each(
        elements: Sequence[str], names: str, text: str
    ) -> Iterator[tuple[str, str, str, str]]:
        for name, element in product(names.split(), elements):
            yield name, element, element, text.replace("$", name.partition("/")[0])

    unary, binary = "call T @$(T %a)", "call T @$(T %a, T %b)"
    both = (*_INTEGERS, *_FLOATS)
    yield from each(_INTEGERS, "add sub mul and or xor shl lshr ashr", "$ T %a, %b")
    yield from each(_INTEGERS, "sdiv udiv srem urem", "$ T %a, %b")
    for kind, value in (("power", 4), ("constant", 7)):
        names = " ".join(
            f"{name}/{kind}" for name in ("mul", "sdiv", "udiv", "srem", "urem")
        )
        yield from each(_INTEGERS, names, f"$ T %a, SPLAT({value})")
    yield from each(
        _INTEGERS, "shl/constant lshr/constant ashr/constant", "$ T %a, SPLAT(3)"
    )
    yield from each(_FLOATS, "fadd fsub fmul fdiv frem", "$ T %a, %b")
    yield from each(_FLOATS, "fneg", "$ T %a")
    yield from each(_INTEGERS, "icmp", "$ sgt T %a, %b")
    yield from each(_FLOATS, "fcmp", "$ ogt T %a, %b")
    yield from each(both, "select", "$ M %m, T %a, T %b")
    yield from each(both, "load", "$ T, ptr %q, align 8")
    yield from each(both, "store", "$ T %a, ptr %q, align 8")
    yield from each(
        _INTEGERS,
        _llvm("smax smin umax umin sadd.sat ssub.sat uadd.sat usub.sat"),
        binary,
    )
    yield from each(_INTEGERS, _llvm("ctpop bitreverse"), unary)
    yield from each(_INTEGERS[1:], _llvm("bswap"), unary)
    yield from each(_INTEGERS, _llvm("abs ctlz cttz"), "call T @$(T %a, i1 false)")
    yield from each(_INTEGERS, _llvm("fshl fshr"), "call T @$(T %a, T %b, T %c)")
    yield from each(
        _FLOATS, _llvm("fabs sqrt floor ceil trunc round roundeven rint"), unary
    )
    yield from each(_FLOATS, _llvm("exp exp2 log log2 sin cos"), unary)
    yield from each(
        _FLOATS, _llvm("maxnum minnum maximum minimum copysign pow"), binary
    )
    yield from each(_FLOATS, _llvm("fma fmuladd"), "call T @$(T %a, T %b, T %c)")

    yield from each(both, "extractelement", "$ T %a, i32 1")
    yield from each(both, "insertelement", "$ T %a, E %e, i32 1")
    yield from each(both, "shufflevector/splat", "$ T %a, T poison, I zeroinitializer")
    yield from each(both, "shufflevector", "$ T %a, T %b, I MIXED")
    reduce = "call E @$(T %a)"
    yield from each(
        _INTEGERS,
        _llvm("add mul and or xor smax smin umax umin", "vector.reduce."),
        reduce,
    )
    yield from each(
        _FLOATS, _llvm("fmax fmin fmaximum fminimum", "vector.reduce."), reduce
    )
    yield from each(
        _FLOATS, _llvm("fadd fmul", "vector.reduce."), "call E @$(E %e, T %a)"
    )
    yield from each(both, "llvm.masked.load", "call T @$(ptr align 8 %q, M %m, T %a)")
    yield from each(
        both, "llvm.masked.store", "call void @$(T %a, ptr align 8 %q, M %m)"
    )
    yield from each(both, "llvm.masked.gather", "call T @$(P align 8 %p, M %m, T %a)")
    yield from each(
        both, "llvm.masked.scatter", "call void @$(T %a, P align 8 %p, M %m)"
    )

    casts = [
        *product(("sitofp", "uitofp"), _INTEGERS, _FLOATS),
        *product(("fptosi", "fptoui"), _FLOATS, _INTEGERS),
    ]
    for kinds, wider, narrower in (
        (("i1", *_INTEGERS), ("sext", "zext"), ("trunc",)),
        (_FLOATS, ("fpext",), ("fptrunc",)),
    ):
        for source, result in permutations(kinds, 2):
            widens = kinds.index(source) < kinds.index(result)
            casts += [
                (name, source, result) for name in (wider if widens else narrower)
            ]
    for name, source, result in casts:
        yield name, source, result, f"{name} T %a to R"


def _llvm(names: str, group: str = "") -> str:
    return " ".join(f"llvm.{group}{name}" for name in names.split())


def _spelled(
    text: str, source: str, result: str, kind: str, lanes: int
) -> tuple[str, str] | None:
    """The instruction, and the parameters that it reads; None if it has no such shape."""
    is_scalar = lanes == 1 and not kind
    if (is_scalar and re.search("element|shuffle|reduce|masked", text)) or (
        kind and "MIXED" in text
    ):
        return None

    def shaped(element: str) -> str:
        element = _SPELLINGS.get(element, element)
        return (
            element
            if is_scalar
            else f"<{'vscale x ' if kind else ''}{lanes} x {element}>"
        )

    def spell(text: str) -> str:
        return re.sub(r"\b[A-Z]+\b", lambda word: words[word[0]], text)

    mixed = ", ".join(
        f"i32 {(lane * 5 + 1) % lanes + lane % 3 % 2 * lanes}" for lane in range(lanes)
    )
    words = {
        "T": shaped(source),
        "R": shaped(result),
        "E": _SPELLINGS.get(source, source),
    }
    words |= {
        "M": shaped("i1"),
        "P": shaped("ptr"),
        "I": shaped("i32"),
        "MIXED": f"<{mixed}>",
    }
    text = re.sub(r"SPLAT\((\d+)\)", r"\1" if is_scalar else r"splat (E \1)", text)
    return spell(text), spell("T %a, T %b, T %c, E %e, M %m, ptr %q, P %p")


class _Questions:
    """One module that holds every instruction in every shape."""

    def __init__(self, survey: _Survey, find_tool: Callable[[str], str]) -> None:
        self._survey = survey
        self._find_tool = find_tool
        self._rows: dict[tuple[str, str], list[tuple[str, int] | None]] = {}
        self._bodies: dict[str, list[str]] = {}
        for (name, source, result, text), kind in product(
            _patterns(), ["", "nx"][: 1 + survey.scalable]
        ):
            types = kind + source + ("" if source == result else f">{result}")
            row = self._rows[name, types] = []
            for lanes in _LANES[kind]:
                if spelled := _spelled(text, source, result, kind, lanes):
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
        found = [
            re.findall(
                r"Cost Model: (?:Found an estimated cost of (\d+)|Invalid)", text
            )
            for text in functions
        ]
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
            if name in SLOW and not types.endswith("f16")
        ]
        asked = [at for row in rows for at in row[:_MOST_SCHEDULED]]
        instructions = [
            (head.partition(" %a")[0], self._bodies[head][n]) for head, n in asked
        ]
        cycles = busy_cycles(instructions, machine, self._find_tool)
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
    samples = [
        (survey.cpu, ""),
        *(
            (survey.cpu, ",".join([*always, f"+{name}"]))
            for name in reversed(survey.deciding.split())
        ),
        *(
            (survey.cpu, f"-{name}")
            for name in ("neon", "sse2")
            if name in survey.deciding.split()
        ),
        *((cpu, "") for cpu in cpus if cpu != survey.cpu),
    ]
    tables: list[Table] = []
    chosen = {}
    for cpu, switches in samples:
        answers = (questions.ask(triple, cpu, switches) for triple in triples)
        if (table := next(filter(None, answers), None)) is not None:
            tables += [] if table in tables else [table]
            chosen[f"{cpu} {switches}".strip()] = f"costs{tables.index(table)}"
    lines = [HEADER, *_NOTES, *[_SCHEDULED] * survey.scheduled, "", "target index {"]
    lines.append(f'deciding = "{survey.deciding}"')
    lines += [
        "tables = {",
        *(f'"{key}" = "{name}",' for key, name in chosen.items()),
        "}",
        "}",
    ]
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

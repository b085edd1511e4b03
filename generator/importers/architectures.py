"""Asks LLVM's tools for each architecture's features and CPUs, and writes them as `.ods`."""

from __future__ import annotations

import os
import re
import subprocess
import textwrap
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from odsgen.generator.runtime.support.diagnostics import Source, error
from odsgen.generator.syntax.layout import lay_out

# Each triple is the one that decides least: `x86_64` would switch on sse2 for every CPU.
TRIPLES = {
    "aarch64": "aarch64",
    "amdgcn": "amdgcn",
    "arm": "arm",
    "bpf": "bpf",
    "hexagon": "hexagon",
    "loongarch": "loongarch64",
    "mips": "mips",
    "nvptx": "nvptx64",
    "powerpc": "powerpc",
    "riscv": "riscv64",
    "systemz": "s390x",
    "wasm": "wasm32",
    "x86": "i686",
}

# Any other triple's data layout is asked of llvmlite when it is used.
COMMON_TRIPLES = """
    aarch64-unknown-linux-gnu aarch64_be-unknown-linux-gnu amdgcn-amd-amdhsa
    arm64-apple-macosx armv7-unknown-linux-gnueabihf bpfel hexagon-unknown-linux-musl
    i686-unknown-linux-gnu loongarch64-unknown-linux-gnu mips64el-unknown-linux-gnuabi64
    nvptx64-nvidia-cuda powerpc64le-unknown-linux-gnu riscv32-unknown-elf
    riscv64-unknown-linux-gnu s390x-unknown-linux-gnu wasm32-unknown-unknown
    wasm64-unknown-unknown x86_64-apple-macosx x86_64-pc-linux-gnu
    x86_64-pc-windows-msvc x86_64-unknown-linux-gnu
""".split()  # noqa: SIM905

HEADER = "// Written by `odsgen import-architectures` from LLVM 22. Do not edit."

Features = frozenset[str]


def import_architectures(find_tool: Callable[[str], str]) -> dict[str, str]:
    """The text of each file, by its path under `defs/imported`."""
    files = {"data_layouts.ods": import_data_layouts(find_tool)}
    for architecture in TRIPLES:
        files |= import_architecture(architecture, find_tool)
    return files


def import_data_layouts(find_tool: Callable[[str], str]) -> str:
    lines = [HEADER, "// The data layout of each common triple.", ""]
    lines.append("target data_layouts {")
    for triple in COMMON_TRIPLES:
        done = run_tool([find_tool("opt"), f"-mtriple={triple}", "-S"], "")
        if not (layout := re.search(r'target datalayout = (".*")', done.stdout)):
            raise error(f"opt gives no layout for {triple}:\n{done.stderr.strip()}")
        lines.append(f'  "{triple}" = {layout[1]}')
    return lay_out(Source("data layouts", "\n".join([*lines, "}"])))


def import_architecture(
    architecture: str, find_tool: Callable[[str], str]
) -> dict[str, str]:
    back_end = BackEnd(TRIPLES[architecture], find_tool("llc"), find_tool("mlir-opt"))
    cpus, features = back_end.names()
    known = _implications(back_end, features)
    implied = {name: known.get(name, Features()) for name in features}
    by_cpu = _cpu_features(back_end, cpus, implied)
    if architecture == "nvptx":
        implied = _ptx_versions(back_end, features)

    feature_notes = ["Each feature, with the features that it directly implies."]
    if refused := sorted(implied.keys() - known.keys()):
        listed = ", ".join(refused)
        note = f"LLVM refuses these alone, so they have none here: {listed}."
        feature_notes.append(note)
    cpu_notes = ["Each CPU, with the fewest features that imply all that it has."]
    if refused := sorted(set(cpus) - by_cpu.keys()):
        cpu_notes.append(f"Left out, as LLVM refuses them: {', '.join(refused)}.")
    return {
        f"{architecture}/{architecture}_features.ods": _table(
            f"features {architecture}", feature_notes, implied, implied
        ),
        f"{architecture}/{architecture}_cpus.ods": _table(
            f"cpus {architecture}", cpu_notes, by_cpu, implied
        ),
    }


class _Question(NamedTuple):
    """A CPU, and the `+feature` and `-feature` switches to apply to it in order."""

    cpu: str
    switches: tuple[str, ...] = ()


class BackEnd(NamedTuple):
    triple: str
    llc: str
    mlir_opt: str

    def run_llc(self, cpu: str) -> subprocess.CompletedProcess[str]:
        return run_tool([self.llc, f"-mtriple={self.triple}", f"-mcpu={cpu}"], "")

    def names(self) -> tuple[list[str], list[str]]:
        """Its CPUs and its features."""
        printed = self.run_llc("help").stderr
        sections = printed.split("Available ")
        if len(sections) < 3:
            raise error(f"llc lists no CPUs for {self.triple}:\n{printed.strip()}")
        cpus, features = (re.findall(r"(?m)^  (\S+) +- ", s) for s in sections[1:3])
        return cpus, features

    def enabled(self, questions: Sequence[_Question]) -> list[Features | None]:
        """The features that are on for each question; None where LLVM refuses it."""
        if not questions:
            return []
        modules = "\n// -----\n".join(map(self._module, questions))
        options = ["--split-input-file", "--llvm-target-to-target-features"]
        done = run_tool([self.mlir_opt, *options], modules)
        if done.returncode < 0 or "LLVM ERROR" in done.stderr:
            if len(questions) == 1:
                return [None]
            half = len(questions) // 2
            return self.enabled(questions[:half]) + self.enabled(questions[half:])
        answers = re.findall(r"features = <\[(.*)\]>", done.stdout)
        if done.returncode or len(answers) != len(questions):
            raise error(f"mlir-opt failed on {self.triple}:\n{done.stderr.strip()}")
        return [Features(re.findall(r'"\+([^"]+)"', answer)) for answer in answers]

    def _module(self, question: _Question) -> str:
        switches = ", ".join(f'"{switch}"' for switch in question.switches)
        fields = f'triple = "{self.triple}", chip = "{question.cpu}"'
        target = f"#llvm.target<{fields}, features = <[{switches}]>>"
        return f"module attributes {{llvm.target = {target}}} {{}}"


def run_tool(command: list[str], text: str) -> subprocess.CompletedProcess[str]:
    # Naming the frames of an abort's stack trace takes longer than the whole query.
    environment = os.environ | {"LLVM_DISABLE_SYMBOLIZATION": "1"}
    try:
        return subprocess.run(
            command, input=text, text=True, capture_output=True, env=environment
        )
    except OSError as fault:
        raise error(f"cannot run it: {fault.strerror}", command[0]) from None


def _implications(back_end: BackEnd, features: list[str]) -> dict[str, Features]:
    """All that each feature implies, for those that LLVM accepts on their own."""
    (defaults,) = back_end.enabled([_Question("generic")])
    if defaults is None:
        raise error(f"mlir-opt aborts on the generic CPU of {back_end.triple}")
    blank = tuple(f"-{name}" for name in sorted(defaults))
    alone = back_end.enabled(
        [_Question("generic", (*blank, f"+{name}")) for name in features]
    )
    implied = {
        name: set(on - {name})
        for name, on in zip(features, alone, strict=True)
        if on is not None
    }
    # A back end may add a default afterwards, such as a wavefront size. Unlike an
    # implied feature, that can be switched off without taking the first one along.
    pairs = [(name, other) for name in implied for other in sorted(implied[name])]
    without = back_end.enabled(
        [_Question("generic", (*blank, f"+{a}", f"-{b}")) for a, b in pairs]
    )
    for (name, other), on in zip(pairs, without, strict=True):
        if on is not None and name in on:
            implied[name].remove(other)
    return {name: Features(others) for name, others in implied.items()}


def _ptx_versions(back_end: BackEnd, features: list[str]) -> dict[str, Features]:
    """NVPTX's features are versions. Each has the earlier ones, and a GPU its first PTX."""

    def number(name: str) -> int:
        return int(re.sub(r"\D", "", name))

    def first_ptx(gpu: str) -> int:
        return number(re.findall(r"\.version \S+", back_end.run_llc(gpu).stdout)[0])

    ptx = {f: number(f) if f.startswith("ptx") else first_ptx(f) for f in features}

    def has(name: str, other: str) -> bool:
        if other == name or ptx[other] > ptx[name]:
            return False
        is_earlier_gpu = other[-1].isdigit() and number(other) <= number(name)
        return other.startswith("ptx") or (name.startswith("sm_") and is_earlier_gpu)

    return {name: Features(f for f in features if has(name, f)) for name in features}


def _cpu_features(
    back_end: BackEnd, cpus: list[str], implied: Mapping[str, Features]
) -> dict[str, Features]:
    """All that each CPU has, for those that LLVM accepts."""
    answers = back_end.enabled([_Question(cpu) for cpu in cpus])
    found = {cpu: on for cpu, on in zip(cpus, answers, strict=True) if on is not None}
    # With a CPU that it does not know, LLVM shows what the triple switches on.
    (without_cpu,) = back_end.enabled([_Question("unknown")])
    from_triple = (without_cpu or Features()).intersection(*found.values())
    # A bit that is set without what it implies is a back end's placeholder.
    return {
        cpu: Features(name for name in on - from_triple if implied[name] <= on)
        for cpu, on in found.items()
    }


def _table(
    head: str,
    notes: list[str],
    rows: Mapping[str, Features],
    implied: Mapping[str, Features],
) -> str:
    lines = [HEADER]
    for note in notes:
        wrapped = textwrap.wrap(note, 97, break_on_hyphens=False)
        lines += (f"// {line}" for line in wrapped)
    lines += ["", f"{head} {{"]
    for key, names in sorted(rows.items()):
        fewest = names.difference(*(implied[name] for name in names))
        listed = ", ".join(f'"{name}"' for name in sorted(fewest))
        lines.append(f'  "{key}" = [{listed}]')
    return lay_out(Source(head, "\n".join([*lines, "}"])))

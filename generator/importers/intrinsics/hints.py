"""What `hints.toml` says of each family: how to ask, and what to assume."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

from odsgen.generator.importers.intrinsics.features import (
    DEFS,
    Features,
    Lattice,
    lattice_of,
    present,
)
from odsgen.generator.importers.intrinsics.llvm_types import Types, parse_type

Values = tuple[range, ...]

_FORMULA = re.compile(r"(bits|lanes)(?:/(\d+))?(-1)?")


class Mode(NamedTuple):
    """One way to set up the back end. The keys are explained in `hints.toml`."""

    triple: str
    cpu: str = ""
    off: str = ""
    given: tuple[str, ...] = ()
    without: tuple[str, ...] = ()
    attributes: str = ""
    marker: str = ""
    fallback: bool = False


class Family(NamedTuple):
    """The keys are explained in `hints.toml`."""

    prefix: str
    dialect: str
    doc: str = ""
    extensions: Mapping[str, str] = {}
    architecture: str = ""
    builtins: Sequence[str] = ()
    clang_options: Sequence[str] = ()
    features: str = ""
    refining: Mapping[str, str] = {}
    by_model: bool = False
    modes: Sequence[Mode] = ()
    models: Mapping[Mode, Features] = {}
    """Each with all the features that it has."""
    types: Types = ()
    carriers: Mapping[str, Sequence[str]] = {}
    moves: str = ".*"
    foreign: str = ""
    implies: bool = True
    expands: bool = True
    scan: bool = True
    rules: Sequence[Mapping[str, Any]] = ()

    @property
    def lattice(self) -> Lattice:
        return lattice_of(self.architecture)

    def machine(self, mode: Mode, features: Features) -> tuple[str, str, str]:
        """The triple, the CPU and the switches that give LLVM these features."""
        lattice = self.lattice
        have = lattice.closure(
            {*mode.given, *(() if self.by_model else present(features))}
        )
        for base, pattern in self.refining.items():
            have -= Features() if base in have else lattice.matching(pattern)
        on = (
            f"+{name}" for name in sorted(lattice.least(have) if self.implies else have)
        )
        return mode.triple, mode.cpu, ",".join(filter(None, [mode.off, *on]))

    def op_name(self, intrinsic: str) -> str:
        """Without as much of the start as the dialect's name stands for."""
        is_own = self.prefix.partition(".")[0] != self.dialect
        start = self.prefix if is_own else self.dialect
        return intrinsic.removeprefix(f"{start}.") if start else intrinsic

    def rule(self, intrinsic: str, key: str) -> Any:
        """What the first rule for this intrinsic that has the key says, or None."""
        name = self.op_name(intrinsic)
        for rule in self.rules:
            if key in rule and re.fullmatch(rule["ops"], name):
                return rule[key]
        return None


def family_of(intrinsic: str, target: str) -> Family:
    narrow = ".".join(intrinsic.split(".")[:2])
    return _family(narrow if target and narrow in _tables() else target)


def parse_types(text: str) -> Types:
    return tuple(filter(None, map(parse_type, text.split())))


def parse_values(text: str, overload: Types = ()) -> Values | None:
    """From a spelling such as `0..4 | 7` or `0..bits/2-1`. None is every value."""

    def worked_out(formula: re.Match[str]) -> str:
        whole = overload[0].elem_bits if formula[1] == "bits" else overload[0].lanes
        return str(whole // int(formula[2] or 1) + int(formula[3] or 0))

    if text == "*" or (_FORMULA.search(text) and not overload):
        return None
    parts = _FORMULA.sub(worked_out, text).split("|")
    spans = [[int(end) for end in part.split("..")] for part in parts]
    return tuple(range(span[0], span[-1] + 1) for span in spans)


@cache
def _tables() -> Mapping[str, Any]:
    return tomllib.loads((DEFS / "dialects/corrections/hints.toml").read_text("utf-8"))


@cache
def _family(prefix: str) -> Family:
    table = {
        "dialect": prefix,
        **_tables().get(prefix.partition(".")[0] or "generic", {}),
        **_tables().get(prefix, {}),
    }
    triple = table.pop("triple", "")
    table["types"] = parse_types(table.get("types", ""))
    table["modes"] = [
        Mode(**{"triple": triple, **_frozen(mode)})
        for mode in table.get("modes", [{}] if triple else [])
    ]
    lattice = lattice_of(table.get("architecture", ""))
    table["models"] = {
        mode._replace(cpu=cpu): lattice.closure([*features, *mode.given])
        - {mode.off.removeprefix("-")}
        for mode in (Mode(triple, **_frozen(m)) for m in table.get("models", []))
        for cpu, features in lattice.cpus.items()
        if re.fullmatch(mode.cpu, cpu)
    }
    return Family(prefix, **table)


def _frozen(table: Mapping[str, Any]) -> dict[str, Any]:
    return {k: tuple(v) if isinstance(v, list) else v for k, v in table.items()}

"""What LLVM knows of each architecture, from the tables imported into `defs/`."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from odsgen.generator.runtime.ops.requirements import feature_word
from odsgen.generator.runtime.registry.built_ins import built_in
from odsgen.generator.runtime.support.diagnostics import (
    Diagnostic,
    Error,
    Place,
    did_you_mean,
    error,
)
from odsgen.generator.runtime.targets import Setting
from odsgen.generator.runtime.targets.triples import architecture_name, back_ends

Features = frozenset[str]


class Switch(NamedTuple):
    """`+name` or `-name`."""

    on: bool
    name: str


def architecture_of(triple: str, place: Place = None) -> Architecture:
    return _architecture(architecture_name(triple, place))


def _table(kind: str, architecture: str) -> Mapping[str, str]:
    tables: Mapping[str, Mapping[str, str]] = built_in(f"{architecture}_{kind}").tables
    return tables[f"{kind} {architecture}"]


class Architecture:
    def __init__(self, name: str) -> None:
        self.name = name
        self._direct = _table("features", name)
        self._by_word = {feature_word(feature): feature for feature in self._direct}
        self._implied: dict[str, Features] = {}

    def implied(self, feature: str) -> Features:
        """The feature, and all that it needs."""
        if feature not in self._implied:
            found, pending = set(), [feature]
            while pending:
                if (name := pending.pop()) and name not in found:
                    found.add(name)
                    pending += self._direct[name].split(",")
            self._implied[feature] = Features(found)
        return self._implied[feature]

    def feature(self, spelling: str) -> str | None:
        """LLVM's name, from that or from the word that `requires` uses."""
        return spelling if spelling in self._direct else self._by_word.get(spelling)

    @property
    def cpus(self) -> Iterable[str]:
        return _table("cpus", self.name)

    def cpu_features(self, cpu: str, place: Place = None) -> Features:
        cpus = _table("cpus", self.name)
        if cpu not in cpus:
            hint = _elsewhere("cpus", cpu) or did_you_mean(cpu, cpus)
            raise error(f"{self.name} has no CPU `{cpu}`{hint}", place)
        return Features().union(*map(self.implied, cpus[cpu].split(",")))

    def switches(self, texts: Iterable[str], place: Place) -> list[Switch]:
        """A feature without a sign is switched on."""
        switches, faults = [], []
        for text in texts:
            spelling = text[1:] if text.startswith(("+", "-")) else text
            if name := self.feature(spelling):
                switches.append(Switch(text[0] != "-", name))
                continue
            hint = _elsewhere("features", spelling)
            hint = hint or did_you_mean(spelling, self._direct)
            message = f"{self.name} has no feature `{spelling}`{hint}"
            faults.append(Diagnostic(message, place))
        if faults:
            raise Error(*faults)
        return switches

    def switched(self, features: Features, switches: Iterable[Switch]) -> Features:
        """Turning one on turns on what it needs; off, off what needs it."""
        for on, name in switches:
            if on:
                features |= self.implied(name)
            elif name in features:
                for other, dependent in back_ends()[self.name].turned_off_with.items():
                    if name in self.implied(other):
                        features = self._without(features, dependent)
                features = self._without(features, name)
        return features

    def _without(self, features: Features, name: str) -> Features:
        return Features(f for f in features if name not in self.implied(f))

    def fewest_switches(self, start: Features, end: Features) -> Sequence[str]:
        """What takes LLVM from one set of features to the other."""
        gone, new = start - end, end - start
        off = [name for name in gone if not self._needs_any(name, gone)]
        needed = Features().union(*(self.implied(name) - {name} for name in new))
        return [
            *(f"-{name}" for name in sorted(off)),
            *(f"+{name}" for name in sorted(new - needed)),
        ]

    def _needs_any(self, feature: str, others: Features) -> bool:
        return not others.isdisjoint(self.implied(feature) - {feature})


_architecture = cache(Architecture)


def _elsewhere(kind: str, name: str) -> str:
    owners = [other for other in back_ends() if name in _table(kind, other)]
    return f" (it is {' and '.join(owners)}'s)" if owners else ""


def data_layout_of(triple: str) -> str:
    """From the imported table; LLVM is asked only about a rarer triple."""
    table = built_in("data_layouts").targets
    for setting in table["data_layouts"].settings:
        if isinstance(setting, Setting) and setting.key == triple:
            return str(setting.value)
    from odsgen.compiler.backend.codegen import data_layout
    from odsgen.compiler.backend.machine import Machine

    return data_layout(Machine(triple))


def keys_of_layout(layout: str) -> dict[str, str | int]:
    """The keys of a target that follow from its data layout."""
    pointer = re.search(r"(?:^|-)p0?:(\d+)", layout)
    return {
        "data_layout": layout,
        "endianness": "big" if "E" in layout.split("-") else "little",
        "pointer_bits": int(pointer[1]) if pointer else 64,
    }

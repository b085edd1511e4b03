"""An architecture's features, and sets of them that suffice for something."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from functools import cache
from importlib.resources import files
from pathlib import Path

from odsgen.generator.runtime.ops.requirements import ABSENT
from odsgen.generator.runtime.support.files import read_source
from odsgen.generator.syntax import tree
from odsgen.generator.syntax.parser import parse_file

Features = frozenset[str]
"""In a requirement, `!name` asks for a feature's absence."""
Alternatives = frozenset[Features]

DEFS = Path(str(files("odsgen.defs") / "py.typed")).parent


def present(choice: Iterable[str]) -> Features:
    return Features(name for name in choice if not name.startswith(ABSENT))


def absent(choice: Iterable[str]) -> Features:
    return Features(name[1:] for name in choice if name.startswith(ABSENT))


def meets(have: Features, choice: Features) -> bool:
    return have >= present(choice) and have.isdisjoint(absent(choice))


class Lattice:
    """Features in LLVM's spelling, ordered by what implies what."""

    def __init__(self, architecture: str) -> None:
        self._direct = _table(architecture, "features")
        self._closure = cache(self._find_closure)
        self._least = cache(self._find_least)
        self._implying = cache(self._find_implying)
        self.cpus = _table(architecture, "cpus")

    def named(self, name: str) -> str | None:
        """The back end's name for what clang calls so."""
        spellings = (name, f"experimental-{name}")
        return next((known for known in spellings if known in self._direct), None)

    def matching(self, pattern: str) -> Features:
        return Features(name for name in self._direct if re.fullmatch(pattern, name))

    def closure(self, features: Iterable[str]) -> Features:
        return self._closure(Features(features))

    def _find_closure(self, features: Features) -> Features:
        found, pending = set(), list(features)
        while pending:
            if (name := pending.pop()) not in found:
                found.add(name)
                pending += () if name.startswith(ABSENT) else self._direct[name]
        return Features(found)

    def least(self, features: Iterable[str]) -> Features:
        """Without those that the others imply."""
        return self._least(Features(features))

    def _find_least(self, features: Features) -> Features:
        kept: set[str] = set()
        for name in reversed(self.weakest_first(features)):
            if name not in self.closure(kept):
                kept.add(name)
        return Features(kept)

    def weakest_first(self, features: Iterable[str]) -> list[str]:
        return sorted(features, key=lambda name: (len(self.closure([name])), name))

    def without(self, features: Iterable[str], banned: Iterable[str]) -> Features:
        """Those that imply none of the banned ones."""
        return Features(features).difference(*map(self._implying, banned))

    def _find_implying(self, feature: str) -> Features:
        return Features(n for n in self._direct if feature in self.closure([n]))

    def simplified(self, choices: Iterable[Iterable[str]]) -> Alternatives:
        """Each choice at its least, and none that asks more than another."""
        closed = {self.closure(choice) for choice in choices}
        return Alternatives(
            self.least(one) for one in closed if not any(c < one for c in closed)
        )


@cache
def lattice_of(architecture: str) -> Lattice:
    return Lattice(architecture)


def _table(architecture: str, kind: str) -> Mapping[str, list[str]]:
    if not architecture:
        return {}
    path = DEFS / "imported" / architecture / f"{architecture}_{kind}.ods"
    (item,) = parse_file(read_source(path))[0].items
    return {
        entry.key.text: [n.value for n in entry.value.items if isinstance(n, tree.Text)]
        for entry in item.entries
        if isinstance(entry.value, tree.List)
    }

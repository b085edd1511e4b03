"""The least sets of features with which a call still compiles to its instruction."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping

from odsgen.generator.importers.intrinsics.bench import Bench, Call, Code
from odsgen.generator.importers.intrinsics.features import (
    Alternatives,
    Features,
    Lattice,
)
from odsgen.generator.importers.intrinsics.hints import Family, Mode

Works = Callable[[Features], bool]


class Search:
    """Starts from its last answer, since neighbours mostly need the same."""

    def __init__(self, modes: Mapping[Mode, Features]) -> None:
        self.modes = modes
        self._last: dict[Mode, Features] = {}

    def needs(self, bench: Bench, call: Call, reference: Code) -> Alternatives:
        family = bench.family
        if family.by_cpu:
            able = {m.cpu for m in self.modes if bench.one(call, m, Features())}
            return _features_of_cpus(family, able)
        found: set[Features] = set()
        known = family.rule(bench.intrinsic.name, "at_least") or ()
        settled = False
        for mode in self.modes:
            if mode.fallback and settled:
                break
            if mode.marker and found:
                return self._by_word_size(bench, call, found)
            choices = self._in_mode(bench, call, mode, reference)
            found |= {c | {*mode.given, *known} | {mode.marker} - {""} for c in choices}
            settled = bool(found) and not mode.fallback
        return family.lattice.simplified(found)

    def with_word_size(
        self, bench: Bench, call: Call, needs: Alternatives
    ) -> Alternatives:
        """Adds the word size to features that suffice in only one."""
        markers = [mode for mode in self.modes if mode.marker]
        marked = set()
        for choice in needs:
            able = [m.marker for m in markers if bench.one(call, m, choice)]
            marked.add(choice | {*able} if len(able) == 1 else choice)
        return Alternatives(marked)

    def _by_word_size(
        self, bench: Bench, call: Call, found: set[Features]
    ) -> Alternatives:
        markers = {mode.marker for mode in self.modes}
        plain = bench.family.lattice.simplified(choice - markers for choice in found)
        return self.with_word_size(bench, call, plain)

    def _in_mode(
        self, bench: Bench, call: Call, mode: Mode, reference: Code
    ) -> set[Features]:
        lattice, foreign = bench.family.lattice, bench.family.foreign

        def is_foreign(code: Code) -> bool:
            return bool(foreign and re.search(foreign, "\n".join(code.lines)))

        def works(features: Features) -> bool:
            code = bench.one(call, mode, features)
            if not code or (bench.family.expands and code.cost > reference.cost):
                return False
            return is_foreign(reference) or not is_foreign(code)

        found: set[Features] = set()
        pending = [self.modes[mode] - lattice.closure(mode.given)]
        searched = set()
        while pending:
            if (pool := pending.pop()) in searched:
                continue
            searched.add(pool)
            choice = next((c for c in sorted(found, key=sorted) if c <= pool), None)
            if choice is None:
                guess = self._last.get(mode)
                choice = _least(lattice, works, pool, guess)
            if choice is not None:
                found.add(choice)
                self._last[mode] = choice
                pending += [lattice.without(pool, [name]) for name in sorted(choice)]
        return found


def _least(
    lattice: Lattice, works: Works, pool: Features, guess: Features | None
) -> Features | None:
    """Features from the pool that work. None of them can be swapped for what it implies."""
    if (
        guess is not None
        and guess <= pool
        and works(guess)
        and not any(works(lattice.without(pool, [name])) for name in guess)
    ):
        return guess
    if not works(pool):
        return None
    order, chosen = lattice.weakest_first(pool), Features()
    while order and not works(chosen):
        # The shortest start of the order that works ends with a feature that is needed.
        fails, suffices = 0, len(order)
        while suffices - fails > 1:
            middle = (fails + suffices) // 2
            if works(chosen | {*order[:middle]}):
                suffices = middle
            else:
                fails = middle
        chosen |= {order[fails]}
        order = [name for name in order[:fails] if name not in lattice.closure(chosen)]
    return lattice.least(chosen)


def _features_of_cpus(family: Family, able: set[str]) -> Alternatives:
    """Features that set these CPUs apart. Failing that, ones that let in a few more."""
    lattice, tried = family.lattice, [mode.cpu for mode in family.modes]
    if len(able) == len(tried):
        return Alternatives([Features()])
    owners = {
        name: {cpu for cpu in tried if name in lattice.closure(lattice.cpus[cpu])}
        for name in lattice.weakest_first(lattice.matching(family.features))
    }
    chosen, left = [], set(able)
    while left:
        best = min(
            (name for name in owners if owners[name] & left),
            key=lambda name: (len(owners[name] - able), -len(owners[name] & left)),
        )
        chosen.append(Features([best]))
        left -= owners[best]
    return Alternatives(chosen)

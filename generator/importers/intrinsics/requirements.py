"""The least sets of features with which a call still compiles to its instruction."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping

from odsgen.generator.importers.intrinsics.features import (
    Alternatives,
    Features,
    Lattice,
    meets,
)
from odsgen.generator.importers.intrinsics.hints import Family, Mode
from odsgen.generator.importers.intrinsics.prober import Call, Code, Prober
from odsgen.generator.runtime.ops.requirements import ABSENT

Works = Callable[[Features], bool]


class Search:
    """Starts from its last answer, since neighbours mostly need the same."""

    def __init__(self, modes: Mapping[Mode, Features]) -> None:
        self.modes = modes
        self._last: dict[Mode, Features] = {}

    def needs(self, prober: Prober, call: Call, reference: Code) -> Alternatives:
        family = prober.family
        found: set[Features] = set()
        known = family.rule(prober.intrinsic.name, "at_least") or ()
        settled = False
        for mode in self.modes:
            if mode.fallback and settled:
                break
            if mode.marker and found:
                return self._by_word_size(prober, call, found)
            choices = self._in_mode(prober, call, mode, reference)
            found |= {c | {*mode.given, *known} | {mode.marker} - {""} for c in choices}
            settled = bool(found) and not mode.fallback
        return family.lattice.simplified(found)

    def of_models(
        self, prober: Prober, call: Call, stated: Alternatives
    ) -> Alternatives:
        """What sets apart the GPUs that compile the call, among those that `stated` admits."""
        family = prober.family
        words = next(iter(self.modes.values()))
        kinds: dict[Features, Mode] = {}
        for model, have in family.models.items():
            kinds.setdefault(have & words, model)
        found: set[Features] = set()
        for choice in stated:
            tried = [have for have in kinds if meets(have, choice)]
            able = [have for have in tried if prober.one(call, kinds[have], Features())]
            unable = [have for have in kinds if have not in able]
            found.update(_separating(family, choice, able, unable))
        return family.lattice.simplified(found)

    def with_word_size(
        self, prober: Prober, call: Call, needs: Alternatives
    ) -> Alternatives:
        """Adds the word size to features that suffice in only one."""
        markers = [mode for mode in self.modes if mode.marker]
        marked = set()
        for choice in needs:
            able = [m.marker for m in markers if prober.one(call, m, choice)]
            marked.add(choice | {*able} if len(able) == 1 else choice)
        return Alternatives(marked)

    def _by_word_size(
        self, prober: Prober, call: Call, found: set[Features]
    ) -> Alternatives:
        markers = {mode.marker for mode in self.modes}
        plain = prober.family.lattice.simplified(choice - markers for choice in found)
        return self.with_word_size(prober, call, plain)

    def _in_mode(
        self, prober: Prober, call: Call, mode: Mode, reference: Code
    ) -> set[Features]:
        lattice = prober.family.lattice

        def works(features: Features) -> bool:
            code = prober.one(call, mode, features)
            return code is not None and code.is_as_direct_as(reference, prober.family)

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


def _separating(
    family: Family, stated: Features, able: list[Features], unable: list[Features]
) -> Iterator[Features]:
    """Choices, narrowed from the one stated, that admit each able model and no other."""
    words = family.lattice.weakest_first(Features().union(*able, *unable))
    literals = [sign + word for sign in ("", ABSENT) for word in words]
    # A generation says more to a reader than a feature that happens to come with it.
    generations = family.lattice.matching(family.features)

    def admitted(choice: Features, models: list[Features]) -> int:
        return sum(meets(have, choice) for have in models)

    while able:
        choice = stated
        while wrong := admitted(choice, unable):
            narrower = {
                choice | {word}: word.removeprefix(ABSENT) not in generations
                for word in literals
                if meets(able[0], Features([word]))
            }
            choice = min(
                (each for each in narrower if admitted(each, unable) < wrong),
                key=lambda c: (narrower[c], admitted(c, unable) - admitted(c, able)),
            )
        for word in sorted(choice) if choice != stated else ():
            choice = choice if admitted(choice - {word}, unable) else choice - {word}
        yield choice
        able = [have for have in able if not meets(have, choice)]

"""Settles one intrinsic: its overloads, then their constants, then their features."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import compress
from operator import not_

from odsgen.generator.importers.intrinsics.clang_checks import as_values
from odsgen.generator.importers.intrinsics.clang_tables import Use
from odsgen.generator.importers.intrinsics.features import Alternatives, Features, meets
from odsgen.generator.importers.intrinsics.findings import (
    NO_FEATURE,
    Finding,
    Overload,
    Ranges,
    Subject,
)
from odsgen.generator.importers.intrinsics.hints import Mode, Values, parse_values
from odsgen.generator.importers.intrinsics.immediates import scan_values
from odsgen.generator.importers.intrinsics.llvm_types import Type, Types
from odsgen.generator.importers.intrinsics.overloads import (
    Witness,
    candidates,
    find_witnesses,
)
from odsgen.generator.importers.intrinsics.prober import Call, Prober
from odsgen.generator.importers.intrinsics.requirements import Search
from odsgen.generator.runtime.ops.requirements import ABSENT


class Analysis:
    def __init__(self, subject: Subject, prober: Prober, search: Search) -> None:
        self._subject = subject
        self._intrinsic = subject.intrinsic
        self._family = subject.intrinsic.family
        self._prober = prober
        self._search = search

    def finding(self) -> Finding:
        if self._subject.overloads:
            return self._confirm_tables()
        witnesses = self._witnesses()
        if not witnesses:
            return self._unproven()
        overloads = self._repaired([self._overload(witness) for witness in witnesses])
        proven = not self._failing(overloads)
        shown = self._instructions(witnesses, overloads) if proven else []
        return Finding(self._intrinsic, overloads, proven, shown)

    def _instructions(
        self, witnesses: Sequence[Witness], overloads: Sequence[Overload]
    ) -> list[str]:
        """What the overloads become, if each is one instruction."""
        codes = [witness.code for witness in witnesses]
        if len(codes) == 1:
            set_up = self._set_up(min(overloads[0].needs, key=sorted))
            codes = [self._prober.one(witnesses[0].call, *set_up) or codes[0]]
        if any(len(code.mnemonics) != 1 for code in codes):
            return []
        return list(dict.fromkeys(code.mnemonics[0] for code in codes))

    def _unproven(self) -> Finding:
        known = self._family.rule(self._intrinsic.name, "at_least") or ()
        needs = self._clang_needs(()) or self._family.lattice.simplified(
            [*mode.given, *known] for mode in self._family.modes if not mode.fallback
        )
        overload = Overload((), needs or NO_FEATURE, self._known_ranges(()))
        return Finding(self._intrinsic, [overload], False)

    def _confirm_tables(self) -> Finding:
        tabled = [
            o._replace(ranges=self._known_ranges(o.types, o.ranges))
            for o in self._subject.overloads
        ]
        overloads = self._repaired(tabled)
        return Finding(self._intrinsic, overloads, not self._failing(overloads))

    def _repaired(self, overloads: Sequence[Overload]) -> Sequence[Overload]:
        """Where the features do not suffice for the greatest constants, finds some that do."""
        found = {overload.types: overload for overload in overloads}
        if self._family.by_model:
            return overloads
        mode, everything = next(iter(self._search.modes.items()))
        for types in self._failing(overloads):
            *_, call = _ends(found[types])
            pool = everything.union(*found[types].needs) - {mode.marker}
            if code := self._prober.one(call, mode, pool):
                search = Search({**self._search.modes, mode: pool})
                needs = search.needs(self._prober, call, code)
                found[types] = found[types]._replace(needs=needs or NO_FEATURE)
            else:
                del found[types]
        return list(found.values()) or overloads

    def _witnesses(self) -> list[Witness]:
        modes = self._search.modes
        if needs := self._clang_needs(()):
            first = {self._mode_for(choice) for choice in needs}
            modes = dict(sorted(modes.items(), key=lambda item: item[0] not in first))
        for overloads in candidates(self._subject) if modes else ():
            known = {types: self._known_ranges(types) for types in overloads}
            if found := find_witnesses(self._prober, overloads, known, modes):
                return found
        return []

    def _overload(self, witness: Witness) -> Overload:
        call, types = witness.call, witness.call.types
        ranges = dict.fromkeys(call.constants) | dict(self._known_ranges(types))
        if hinted := self._hinted_ranges(types, sorted(ranges)):
            ranges |= hinted
        elif self._family.scan:
            ranges = {at: self._checked(witness, at, v) for at, v in ranges.items()}
        return Overload(types, self._needs(witness) or NO_FEATURE, ranges)

    def _needs(self, witness: Witness) -> Alternatives:
        prober, search, call = self._prober, self._search, witness.call
        stated = self._clang_needs(call.types)
        if self._family.by_model:
            needs = search.of_models(prober, call, stated)
            return needs or search.of_models(prober, call, NO_FEATURE)
        needs = Alternatives(
            choice
            for choice in search.with_word_size(prober, call, stated)
            if prober.one(call, *self._set_up(choice))
        )
        needs = needs or search.needs(prober, call, witness.code)
        if ending := self._family.rule(self._intrinsic.name, "unless"):
            return Alternatives(c | {ABSENT + name} for c in needs for name in ending)
        return needs

    def _checked(
        self, witness: Witness, at: int, known: Values | None
    ) -> Values | None:
        """A constant's values, as far as the back end can add to what is known."""
        types, constants = witness.call
        type = self._intrinsic.params[at].resolve(types) or Type("i1")

        def compile(values: Sequence[int]) -> Sequence[object]:
            calls = [Call(types, {**constants, at: value}) for value in values]
            mode = witness.mode
            return self._prober.each(calls, mode, self._search.modes[mode])

        if known and len(known) > 1:
            listed = [value for span in known for value in span]
            return as_values(compress(listed, compile(listed)))
        # Where clang sets no limit to a byte, the instruction encodes all of it.
        if known or type.elem_bits <= (8 if self._subject.uses else 1):
            return known
        return scan_values(compile, type.elem_bits)

    def _uses(self, types: Types) -> Sequence[Use]:
        """Clang's for this overload, or else all of them."""
        uses = self._subject.uses
        for wanted in (types[:1], types):
            if found := [use for use in uses if {*use.types[:1]} & {*wanted}]:
                return found
        return uses

    def _clang_needs(self, types: Types) -> Alternatives:
        """Empty where clang names no feature, or one that the back end lacks."""
        lattice = self._family.lattice
        hinted = self._family.rule(self._intrinsic.name, "requires")
        named = hinted or [choice for use in self._uses(types) for choice in use.needs]
        known = [[lattice.named(name) or "" for name in choice] for choice in named]
        return lattice.simplified(choice for choice in known if choice and all(choice))

    def _known_ranges(self, types: Types, given: Ranges | None = None) -> Ranges:
        intrinsic = self._intrinsic
        at = intrinsic.immediates
        ranges: dict[int, Values | None] = dict.fromkeys(at)
        for use in self._uses(types):
            if len(use.ranges) == len(at):
                ranges |= dict(zip(at, use.ranges, strict=True))
        ranges |= {**self._subject.ranges, **(given or {})}
        ranges |= {n: (span,) for n, span in intrinsic.ranges.items() if n in at}
        return ranges | self._hinted_ranges(types, at)

    def _hinted_ranges(
        self, types: Types, constants: Sequence[int]
    ) -> dict[int, Values | None]:
        hinted = self._family.rule(self._intrinsic.name, "values") or ()
        pairs = zip(constants, hinted, strict=False)
        return {at: parse_values(text, types) for at, text in pairs}

    def _mode_for(self, choice: Features) -> Mode:
        """The mode that these features call for."""
        lattice, modes = self._family.lattice, self._family.modes
        have = lattice.closure(choice)
        if self._family.by_model:
            models = self._family.models
            return min(
                models, key=lambda m: (not meets(models[m], choice), len(models[m]))
            )
        able = [m for m in modes if m.marker in have] or [
            m for m in modes if have >= {*m.given} and have.isdisjoint(m.without)
        ]
        return (able or modes)[0]

    def _set_up(self, choice: Features) -> tuple[Mode, Features]:
        mode = self._mode_for(choice)
        return mode, choice - {mode.marker}

    def _failing(self, overloads: Sequence[Overload]) -> list[Types]:
        """Those that do not compile, at both ends of their ranges, with only their needs."""
        by_choice: Mapping[Features, list[Call]] = defaultdict(list)
        for overload in overloads:
            for choice in overload.needs:
                by_choice[choice].extend(_ends(overload))
        failing: list[Types] = []
        for choice, calls in by_choice.items():
            if not self._prober.all_compile(calls, *self._set_up(choice)):
                codes = self._prober.each(calls, *self._set_up(choice))
                failing += (call.types for call in compress(calls, map(not_, codes)))
        return list(dict.fromkeys(failing))


def _ends(overload: Overload) -> Iterator[Call]:
    ranges = overload.ranges
    lowest = {at: values[0][0] if values else 0 for at, values in ranges.items()}
    highest = {at: values[-1][-1] if values else 0 for at, values in ranges.items()}
    yield Call(overload.types, lowest)
    if highest != lowest:
        yield Call(overload.types, highest)

"""Asks whether a requirement that suffices on its plainest machine is exactly right.

It must hold on every other machine that meets it, and no feature of it may be spare.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from odsgen.generator.importers.intrinsics.features import (
    Alternatives,
    Features,
    absent,
    lattice_of,
    meets,
    present,
)
from odsgen.generator.importers.intrinsics.findings import Subject
from odsgen.generator.importers.intrinsics.hints import Family, family_of
from odsgen.generator.importers.intrinsics.prober import Code, Probe, instructions
from odsgen.generator.runtime.ops.requirements import ABSENT, feature_word

_Machine = tuple[str, str, str]

_EMPTY = "define void @f() { ret void }"
_STREAMING = re.compile(r'"aarch64_pstate_sm_\w+"')


class Claim(NamedTuple):
    """That an overload, compiled as `ir` to `assembly`, takes `choice` of its `needs`."""

    op: str
    intrinsic: str
    needs: Alternatives
    choice: Features
    ir: str
    assembly: str

    @property
    def family(self) -> Family:
        return family_of(self.intrinsic, self.intrinsic.partition(".")[0])


class Unenforced(NamedTuple):
    """A required feature that LLVM was not shown to need."""

    op: str
    intrinsic: str
    feature: str


def in_llvm_names(choice: Iterable[str]) -> Features:
    return Features(_llvm_name(word) for word in choice if "." in word)


@cache
def _llvm_name(required: str) -> str:
    architecture, _, word = required.partition(".")
    names = {feature_word(n): n for n in lattice_of(architecture).matching(".*")}
    return ABSENT + names[word[1:]] if word.startswith(ABSENT) else names[word]


def failing_elsewhere(
    claims: Iterable[Claim], probe: Probe
) -> Iterator[tuple[Claim, str]]:
    """Those that fail on another GPU or word size that meets them, with that machine."""
    groups: dict[_Machine, list[Claim]] = defaultdict(list)
    for claim in claims:
        for machine in _other_machines(claim.family, claim.choice):
            groups[machine].append(claim)
    for machine, group in groups.items():
        # One module is several times cheaper than one each.
        functions = (c.ir.replace("@alone", f"@f{n}") for n, c in enumerate(group))
        if probe(["".join(functions)], *machine) == [None]:
            answers = zip(group, probe([c.ir for c in group], *machine), strict=True)
            where = " ".join(filter(None, machine))
            yield from ((claim, where) for claim, text in answers if text is None)


def _other_machines(family: Family, choice: Features) -> list[_Machine]:
    if not family.models:
        sizes = [mode for mode in family.modes if mode.marker]
        is_for_one = any(mode.marker in choice for mode in sizes)
        return [] if is_for_one else [family.machine(m, choice) for m in sizes[1:]]
    able = {m: have for m, have in family.models.items() if meets(have, choice)}
    # Whatever takes an instruction away is also in a model that has more besides.
    richest = {
        have: model
        for model, have in able.items()
        if not any(have < other for other in able.values())
    }
    return [family.machine(model, Features()) for model in richest.values()]


def unenforced(claims: Iterable[Claim], probe: Probe) -> Iterator[Unenforced]:
    """Takes each feature of an op away once, and leaves on all that it implies."""
    trials: dict[_Machine, list[tuple[Claim, str, str]]] = defaultdict(list)
    tried = set()
    for claim in claims:
        for feature in sorted(claim.choice):
            if (claim.op, feature) in tried:
                continue
            machine, have = _weakened(claim, feature)
            if any(meets(have, choice) for choice in claim.needs):
                continue
            tried.add((claim.op, feature))
            if machine is None:
                yield Unenforced(claim.op, claim.intrinsic, feature)
                continue
            ir = claim.ir if "sme" in have else _STREAMING.sub("", claim.ir)
            trials[machine].append((claim, feature, ir))
    for machine, group in trials.items():
        answers = probe([ir for _, _, ir in group], *machine)
        # A machine that LLVM refuses outright would show every feature to be needed.
        is_sound = any(answers) or _is_accepted(probe, machine)
        for (claim, feature, _), text in zip(group, answers, strict=True):
            if not is_sound or (text and _is_the_instruction(text, claim)):
                yield Unenforced(claim.op, claim.intrinsic, feature)


@cache
def _is_accepted(probe: Probe, machine: _Machine) -> bool:
    return probe([_EMPTY], *machine) != [None]


def _is_the_instruction(assembly: str, claim: Claim) -> bool:
    ours = Code.of(instructions(assembly), claim.family)
    theirs = Code.of(instructions(claim.assembly), claim.family)
    return ours.is_as_direct_as(theirs, claim.family)


def _weakened(claim: Claim, feature: str) -> tuple[_Machine | None, Features]:
    """The machine that falls just short of the choice, if there is one, and all that it has."""
    family, lattice = claim.family, claim.family.lattice
    if family.by_model:
        return _nearest_model(claim, feature)
    markers = {mode.marker for mode in family.modes}
    sizes = [m for m in family.modes if m.marker in claim.choice or not m.marker]
    if feature in markers:
        sizes = [mode for mode in family.modes if mode.marker != feature]
    mode = (sizes or family.modes)[0]._replace(given=())
    kept = lattice.closure(present(claim.choice) - markers)
    if feature.startswith(ABSENT):
        kept = kept.union(*map(absent, claim.needs))
    on = lattice.without(kept, [feature])
    return family.machine(mode, on), lattice.closure(on) | {mode.marker}


def _nearest_model(claim: Claim, feature: str) -> tuple[_Machine | None, Features]:
    models = claim.family.models
    able = [have for have in models.values() if meets(have, claim.choice)]
    short = {
        model: have
        for model, have in models.items()
        if meets(have, claim.choice - {feature})
        and not any(meets(have, choice) for choice in claim.needs)
    }
    if not short:
        return None, Features()
    model = min(short, key=lambda m: min(len(short[m] ^ have) for have in able))
    return claim.family.machine(model, Features()), short[model]


def source_of(feature: str, subject: Subject) -> str | None:
    """What asks for a feature where the back end does not: "clang" or "manual"."""
    family, name = subject.intrinsic.family, subject.intrinsic.name
    tabled = Alternatives().union(
        *(use.needs for use in subject.uses), *(o.needs for o in subject.overloads)
    )
    if any(feature in map(family.lattice.named, choice) for choice in tabled):
        return "clang"
    hinted = [
        family.rule(name, "at_least") or (),
        [ABSENT + ending for ending in family.rule(name, "unless") or ()],
        *(family.rule(name, "requires") or ()),
        *(mode.given for mode in family.modes if not mode.fallback),
    ]
    return "manual" if any(feature in choice for choice in hinted) else None

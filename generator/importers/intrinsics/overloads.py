"""Finds the overloads that an architecture has, among those that LLVM's types allow."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from odsgen.generator.importers.intrinsics.features import Features
from odsgen.generator.importers.intrinsics.findings import Ranges, Subject
from odsgen.generator.importers.intrinsics.hints import Mode, parse_types
from odsgen.generator.importers.intrinsics.llvm_types import Type, Types
from odsgen.generator.importers.intrinsics.prober import Call, Code, Prober
from odsgen.generator.importers.intrinsics.records import Intrinsic, fits

_MOST_CANDIDATES = 1500
# Between them these suit a lane, a shift, x86's "current rounding" and a rotation.
_GUESSES = (0, 1, 4, 90)
_INDICES = (Type("i32"), Type("i64"))


class Witness(NamedTuple):
    """A call that compiles in a mode with every feature on."""

    call: Call
    mode: Mode
    code: Code


def candidates(subject: Subject) -> Iterator[list[Types]]:
    """Lists of overloads to try, of which each stands in if none before it compiles."""
    intrinsic, family = subject.intrinsic, subject.intrinsic.family
    if not intrinsic.slots:
        yield [()]
        return
    if listed := family.rule(intrinsic.name, "overloads"):
        yield [parse_types(overload) for overload in listed]
        return
    if pools := family.rule(intrinsic.name, "types"):
        yield _combinations(intrinsic, list(map(parse_types, pools)), ())
        return
    if family.rule(intrinsic.name, "open"):
        return
    named = {type for use in subject.uses for type in use.types}
    legal = tuple(sorted({*family.types, *named}, key=lambda type: type.order))
    if named:
        data = {type for type in named if type.elem != "i1"}
        every = _combinations(intrinsic, [legal] * len(intrinsic.slots), legal)
        # A narrowing load or store names its type in memory, which comes first.
        every = [o for o in every if set(o[1:]) <= set(family.types)]
        yield [overload for overload in every if data.intersection(overload[:1])]
        yield [overload for overload in every if data.intersection(overload)]
        yield [overload for overload in every if named.intersection(overload)]
    yield _combinations(intrinsic, [family.types] * len(intrinsic.slots), family.types)


def _combinations(
    intrinsic: Intrinsic, pools: Sequence[Types], legal: Types
) -> list[Types]:
    """Each choice from the pools. Given `legal`, the vectors derived must be so too."""
    pinned = intrinsic.slots_of(intrinsic.immediates)
    # LLVM would take a pointer for any integer of its size.
    pools = [
        tuple(t for t in pool if not legal or t.is_pointer == (kind == "pointer"))
        for kind, pool in zip(intrinsic.slots, pools, strict=True)
    ]
    choices = [
        [Type("i64")] if legal and n in pinned else [t for t in pool if fits(kind, t)]
        for n, (kind, pool) in enumerate(zip(intrinsic.slots, pools, strict=True))
    ]
    if math.prod(map(len, choices)) > _MOST_CANDIDATES:
        return []
    exempt = ("fixed", "same lanes", "element")
    descriptors = (*intrinsic.results, *intrinsic.params)
    derived = {each for each in descriptors if each.relation not in exempt}
    return [
        overload
        for overload in itertools.product(*choices)
        if intrinsic.signature(overload)
        and not (legal and any(s.resolve(overload) not in legal for s in derived))
    ]


def find_witnesses(
    prober: Prober,
    overloads: Sequence[Types],
    known: Mapping[Types, Ranges],
    modes: Mapping[Mode, Features],
) -> list[Witness]:
    """Of the first modes in which something compiles, and only as the instruction."""
    intrinsic = prober.intrinsic
    indices = [
        at
        for at, descriptor in enumerate(intrinsic.params)
        if descriptor.type in _INDICES and descriptor.relation == "fixed"
    ]
    hidden = [at for at in indices if at not in intrinsic.immediates]
    for extra in ([], hidden) if hidden and prober.family.scan else ([],):
        for guess in _GUESSES:
            calls = [_guessed(types, known[types], extra, guess) for types in overloads]
            if found := _in_modes(prober, calls, modes):
                return _fewest_constants(prober, _direct(found), extra, modes)
    return []


def _guessed(types: Types, known: Ranges, extra: Sequence[int], guess: int) -> Call:
    constants = dict.fromkeys(extra, guess)
    for at, values in known.items():
        constants[at] = values[0].start if values else guess
    return Call(types, constants)


def _in_modes(
    prober: Prober, calls: Sequence[Call], modes: Mapping[Mode, Features]
) -> list[Witness]:
    found: dict[Types, list[Witness]] = {}
    for mode, everything in modes.items():
        if found and not mode.marker:
            break
        codes = prober.each(calls, mode, everything)
        for call, code in zip(calls, codes, strict=True):
            if code:
                found.setdefault(call.types, []).append(Witness(call, mode, code))
    return [min(each, key=lambda w: w.code.cost) for each in found.values()]


def _direct(witnesses: Sequence[Witness]) -> list[Witness]:
    """Without those that LLVM expands, promotes or turns into a library call."""
    least = min(witness.code.cost for witness in witnesses)
    return [witness for witness in witnesses if witness.code.cost == least]


def _fewest_constants(
    prober: Prober,
    witnesses: list[Witness],
    extra: Sequence[int],
    modes: Mapping[Mode, Features],
) -> list[Witness]:
    """Frees each of the extra constants that may as well be a value."""
    for at in extra if len(extra) > 1 else ():
        freed = [w._replace(call=_freed(w.call, at)) for w in witnesses]
        if prober.one(freed[0].call, freed[0].mode, modes[freed[0].mode]):
            witnesses = freed
    return witnesses


def _freed(call: Call, at: int) -> Call:
    return Call(call.types, {n: v for n, v in call.constants.items() if n != at})

"""What an op asks of a target: alternatives, each a set of features that suffices."""

from __future__ import annotations

from collections.abc import Iterable

from odsgen.generator.runtime.support.environment import need
from odsgen.generator.runtime.targets.description import TARGET, Description

# A feature is "x86.avx2", or just "x86". No alternatives means that nothing suffices.
Needs = tuple[tuple[str, ...], ...]
# "nvptx.!sm_70" is met by a target of that architecture which lacks the feature.
ABSENT = "!"


def negated(feature: str) -> str:
    architecture, _, word = feature.partition(".")
    opposite = word[1:] if word.startswith(ABSENT) else ABSENT + word
    return f"{architecture}.{opposite}"


def as_needs(part: Needs | str | bool) -> Needs:
    if isinstance(part, bool):
        return ((),) if part else ()
    return ((part,),) if isinstance(part, str) else part


def any_of(*parts: Needs | str | bool) -> Needs:
    return _least(choice for part in parts for choice in as_needs(part))


def all_of(*parts: Needs | str | bool) -> Needs:
    needs: Needs = ((),)
    for part in parts:
        needs = _least(
            tuple(dict.fromkeys(one + other))
            for one in needs
            for other in as_needs(part)
        )
    return needs


def _least(choices: Iterable[tuple[str, ...]]) -> Needs:
    unique = {frozenset(choice): choice for choice in choices}
    return tuple(
        choice
        for key, choice in unique.items()
        if not any(other < key for other in unique)
    )


def describe(needs: Needs) -> str:
    separator = ", or " if any(len(choice) > 1 for choice in needs) else " or "
    return separator.join(" and ".join(map(_spelled, choice)) for choice in needs)


def _spelled(feature: str) -> str:
    return f"not {negated(feature)}" if ABSENT in feature else feature


def feature_word(llvm_name: str) -> str:
    """How `requires` spells one of LLVM's feature names."""
    return llvm_name.replace(".", "_").replace("-", "_")


def satisfies(target: Description, needs: Needs) -> bool:
    return any(all(map(target.has, choice)) for choice in needs)


def is_met(part: Needs | str | bool) -> bool:
    """Features as a condition on the target at hand."""
    return satisfies(need(TARGET), as_needs(part))

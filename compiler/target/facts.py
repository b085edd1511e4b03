"""Checks the `architecture_facts` that a user's target gives.

`any_machine` in `defs/targets/target_defaults.ods` declares each fact, with its default and so its
kind. Each architecture's file overrides some, and a target may override them again.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from odsgen.generator.runtime.support.diagnostics import Diagnostic, did_you_mean
from odsgen.generator.runtime.targets import Description, keys
from odsgen.generator.runtime.targets.triples import TARGETS_FOLDER

FACTS = "architecture_facts"

_CHOICES = {
    "i32_extension": ("none", "sign", "type"),
    "long_double": ("", "f80", "f128"),
}
# Every other list, and every other map with free keys, holds strings.
_OF_NUMBERS = ("vector_bits", "vscales")
# A default that is a formula is a condition, or else of this kind.
_LIKE = {"va_arg": ""}


def llvm_ir(file: str) -> str:
    return (TARGETS_FOLDER / file).read_text("utf-8")


def fact_faults(
    target: Description, declared: Mapping[str, Any], key: tuple[str, ...] = (FACTS,)
) -> Iterator[Diagnostic]:
    """Of the map that the target has at the key."""
    given = target._value(key)
    if not isinstance(given, Mapping):
        yield _must_be("a map", target, key)
        return
    for name, value in given.items():
        inner = (*key, name)
        if name not in declared:
            hint = did_you_mean(name, declared)
            message = f"`{'.'.join(key)}` has no fact `{name}`{hint}"
            yield Diagnostic(message, target._place_of(*inner))
        elif isinstance(declared[name], Mapping) and declared[name]:
            yield from fact_faults(target, declared[name], inner)
        elif wanted := _unmet(name, value, declared[name]):
            yield _must_be(wanted, target, inner)


def _must_be(wanted: str, target: Description, key: tuple[str, ...]) -> Diagnostic:
    found = keys.shown(target._value(key))
    message = f"`{'.'.join(key)}` must be {wanted}, not {found}"
    return Diagnostic(message, target._place_of(*key))


def _unmet(name: str, value: Any, default: Any) -> str | None:
    """What the value should be, if it is not."""
    if name in _CHOICES and value not in _CHOICES[name]:
        return " or ".join(map(keys.shown, _CHOICES[name]))
    kind = keys.kind_of(_LIKE.get(name, True) if callable(default) else default)
    if kind == "a number":
        return None if _is_count(value) else "an integer, zero or more"
    if keys.kind_of(value) != kind:
        return kind
    if not isinstance(value, Mapping | tuple):
        return None
    items = value.values() if isinstance(value, Mapping) else value
    if name == "registers":
        is_right = all(
            isinstance(r, Mapping) and all(map(_is_field, r.values())) for r in items
        )
        return None if is_right else "a map of maps of positions, or of three integers"
    if name in _OF_NUMBERS:
        return None if all(map(_is_count, items)) else f"{kind} of integers"
    are_strings = all(isinstance(item, str) for item in items)
    return None if are_strings else f"{kind} of strings"


def _is_count(value: Any) -> bool:
    return type(value) is int and value >= 0


def _is_field(value: Any) -> bool:
    is_triple = isinstance(value, tuple) and len(value) == 3
    return all(map(_is_count, value)) if is_triple else _is_count(value)

"""What one source says of a target, before any of it is evaluated."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from odsgen.generator.runtime.support.diagnostics import Place, error


class Setting(NamedTuple):
    """`key = value` or `key += value`. A value that can be called is a formula."""

    key: str
    value: Any
    place: Place = None
    appends: bool = False


class Device(NamedTuple):
    """`device id { ... }`, or with `copies`, `device id[copies] { ... }`."""

    id: str
    entries: Layer
    place: Place = None
    copies: int | None = None
    base: Callable[[], TargetDefinition] | None = None


class Costs(NamedTuple):
    """`cost model { ... }`. Its keys are op names, globs of them, and `default`."""

    model: str
    entries: Sequence[Setting]
    place: Place = None
    base: str | None = None
    """Another model, which answers for the ops that this one does not name."""


# The entries of one block or file. Their order within it means nothing.
Layer = Sequence[Setting | Device | Costs]


class TargetDefinition(NamedTuple):
    """A `target` item."""

    name: str
    settings: Layer
    base: Callable[[], TargetDefinition] | None = None

    def layers(self) -> list[Layer]:
        """Its furthest ancestor's entries first, and its own last."""
        chain, current = [self], self
        while current.base:
            current = current.base()
            if any(current.settings is seen.settings for seen in chain if seen.base):
                raise error(f"the target {self.name} inherits from itself")
            chain.append(current)
        return [definition.settings for definition in reversed(chain)]


@dataclass(frozen=True)
class Provider:
    """An opaque value: `answer(target, *steps)` gets the rest of each query for it."""

    answer: Callable[..., Any]

    def __str__(self) -> str:
        name = getattr(self.answer, "__qualname__", type(self.answer).__qualname__)
        return f"<provider {name}>"

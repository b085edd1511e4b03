"""Which value or block each name stands for while a module is being read."""

from __future__ import annotations

import re
from typing import NamedTuple

from xdsl.ir import Attribute, Block, BlockArgument, OpResult, SSAValue
from xdsl.parser import ForwardDeclaredValue

from odsgen.generator.runtime.ir.locations import place_of
from odsgen.generator.runtime.ir.walk import replace_uses
from odsgen.generator.runtime.support.diagnostics import (
    Diagnostic,
    Error,
    Note,
    Place,
    Span,
    did_you_mean,
    error,
)

_MOST_SUGGESTIONS = 10


class _EarlyUse(NamedTuple):
    place: Span
    number: int
    placeholder: SSAValue


class ValueScope:
    """The names inside one isolated region, and in the plain regions that it holds."""

    def __init__(self) -> None:
        self.values: dict[str, tuple[SSAValue, ...]] = {}
        self._early_uses: dict[str, list[_EarlyUse]] = {}

    def use(self, name: str, number: int, type: Attribute, place: Span) -> SSAValue:
        values = self.values.get(name)
        if values is None:
            early = _EarlyUse(place, number, ForwardDeclaredValue(type))
            self._early_uses.setdefault(name, []).append(early)
            return early.placeholder
        return _pick(values, number, type, place)

    def used_at(self, place: Span) -> SSAValue | None:
        """The value that `use` gave for `%name` or `%name#1` there."""
        name, _, number = place.text[1:].partition("#")
        for early in reversed(self._early_uses.get(name, ())):
            if early.place.start == place.start:
                return early.placeholder
        return next(iter(self.values.get(name, ())[int(number or 0) :]), None)

    def define(self, name: str, values: tuple[SSAValue, ...], place: Span) -> None:
        if name in self.values:
            note = Note("previously defined here", _definition(self.values[name][0]))
            raise error(f"redefinition of SSA value '%{name}'", place, note)
        self.values[name] = values
        if name in self._early_uses:
            _settle(self._early_uses.pop(name), values)

    def forget_after(self, count: int) -> None:
        """Ends a plain region: only the first `count` names were defined outside it."""
        for _ in range(len(self.values) - count):
            self.values.popitem()

    def leave_for(self, outer: ValueScope) -> None:
        """Lets the outer scope settle the rest, so the verifier can name the mistake."""
        for name, uses in self._early_uses.items():
            if name in outer.values:
                _settle(uses, outer.values[name])
            else:
                outer._early_uses.setdefault(name, []).extend(uses)

    def check_all_defined(self) -> None:
        places = [use.place for uses in self._early_uses.values() for use in uses]
        if not places:
            return
        places.sort(key=lambda place: place.start)
        names = set(re.findall(r"%[A-Za-z$._-][\w$.-]*", places[0].source.text))
        names -= {place.text for place in places}
        diagnostics: list[Diagnostic] = []
        for place in places:
            # Looking for a near name takes time in proportion to the whole file.
            few = len(diagnostics) < _MOST_SUGGESTIONS
            near = did_you_mean(place.text, names) if few else ""
            message = f"use of undeclared SSA value name '{place.text}'{near}"
            diagnostics.append(Diagnostic(message, place))
        raise Error(*diagnostics)


def _settle(uses: list[_EarlyUse], values: tuple[SSAValue, ...]) -> None:
    for place, number, placeholder in uses:
        replace_uses(placeholder, _pick(values, number, placeholder.type, place))


def _pick(
    values: tuple[SSAValue, ...], number: int, type: Attribute, place: Span
) -> SSAValue:
    if number >= len(values):
        message = f"reference to invalid result number {number} of '{place.text}'"
        raise error(message, place, Note("defined here", _definition(values[0])))
    value = values[number]
    if value.type != type:
        raise error(
            f"use of value '{place.text}' expects different type than prior uses: "
            f"'{type}' vs '{value.type}'",
            place,
            Note("defined here", _definition(value)),
        )
    return value


def _definition(value: SSAValue) -> Place:
    assert isinstance(value, OpResult | BlockArgument)
    return place_of(value.op if isinstance(value, OpResult) else value)


class BlockScope:
    """The labels of one region."""

    def __init__(self) -> None:
        self._blocks: dict[str, Block] = {}
        self._labels: dict[str, Span] = {}
        self._first_uses: dict[str, Span] = {}

    def use(self, label: Span) -> Block:
        self._first_uses.setdefault(label.text, label)
        return self._named(label.text)

    def define(self, label: Span) -> Block:
        name = label.text
        if name in self._labels:
            note = Note("previously defined here", self._labels[name])
            raise error(f"redefinition of block '{name}'", label, note)
        self._labels[name] = label
        return self._named(name)

    def _named(self, name: str) -> Block:
        if name not in self._blocks:
            self._blocks[name] = Block()
        return self._blocks[name]

    def check_all_defined(self) -> None:
        diagnostics = [
            Diagnostic(f"reference to an undefined block '{name}'", use)
            for name, use in self._first_uses.items()
            if name not in self._labels
        ]
        if diagnostics:
            raise Error(*diagnostics)

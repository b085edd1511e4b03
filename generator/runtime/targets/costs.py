"""Cost models: named tables that give a number for an op."""

from __future__ import annotations

from collections.abc import Iterator
from fnmatch import fnmatchcase

from xdsl.ir import Operation

from odsgen.generator.runtime.expressions.scope import scope_of
from odsgen.generator.runtime.ir.locations import place_of
from odsgen.generator.runtime.ir.walk import op_name
from odsgen.generator.runtime.support.diagnostics import Note, did_you_mean, error
from odsgen.generator.runtime.support.environment import UNDEFINED, Unknown, using
from odsgen.generator.runtime.targets.description import TARGET, Description
from odsgen.generator.runtime.targets.entries import Costs, Provider, Setting
from odsgen.generator.runtime.targets.keys import is_number, shown

DEFAULT = "default"


class CostModel:
    """One model of one target."""

    def __init__(self, target: Description, name: str) -> None:
        self.target = target
        self.name = name
        self.base: str | None = None
        self.entries: dict[str, list[Setting]] = {}
        """By op name, glob or `default`; the latest layer's comes first."""
        self._by_op: dict[str, list[Setting]] = {}
        for layer in target._layers:
            for costs in layer:
                if isinstance(costs, Costs) and costs.model == name:
                    self.base = costs.base or self.base
                    for entry in costs.entries:
                        self.entries.setdefault(entry.key, []).insert(0, entry)

    def __call__(self, op: Operation) -> float | None:
        """The op's own cost, without what its regions hold; None where there is none."""
        return self._first(self._entries_for(op), op)

    def named(self, op: Operation) -> float | None:
        """The same, but never from a `default`."""
        return self._first([e for e in self._entries_for(op) if e.key != DEFAULT], op)

    def _first(self, entries: list[Setting], op: Operation) -> float | None:
        costs = (self._evaluate(entry, op) for entry in entries)
        return next((cost for cost in costs if cost is not None), None)

    def _entries_for(self, op: Operation) -> list[Setting]:
        if (name := op_name(op)) not in self._by_op:
            found = self._candidates(name, ())
            self._by_op[name] = sorted(found, key=lambda entry: entry.key == DEFAULT)
        return self._by_op[name]

    def _candidates(self, name: str, derived: tuple[str, ...]) -> Iterator[Setting]:
        """The op's name, the longest glob, `default`, and then the base model's."""
        yield from self.entries.get(name, ())
        globs = [key for key in self.entries if key != name and fnmatchcase(name, key)]
        for key in sorted(globs, key=lambda key: (-len(key), key)):
            yield from self.entries[key]
        yield from self.entries.get(DEFAULT, ())
        if self.base and self.base not in derived:
            base = cost_model(self.target, self.base)
            yield from base._candidates(name, (*derived, self.name))

    def _evaluate(self, entry: Setting, op: Operation) -> float | None:
        value = entry.value
        what = f"the `{self.name}` cost of {op_name(op)}"
        try:
            with using(TARGET, self.target):
                if isinstance(value, Provider):
                    value = value.answer(self.target, op)
                elif callable(value):
                    value = value(scope_of(op))
        except Unknown:
            return None
        except UNDEFINED as fault:
            note = Note("for this op", place_of(op))
            raise error(f"{what} has no value: {fault}", entry.place, note) from None
        if value is not None and not (is_number(value) and value >= 0):
            message = f"{what} must be a number, zero or more, not {shown(value)}"
            raise error(message, entry.place, Note("for this op", place_of(op)))
        cost: float | None = value
        return cost


def model_names(target: Description) -> list[str]:
    layers = target._layers
    return sorted({e.model for layer in layers for e in layer if isinstance(e, Costs)})


def cost_model(target: Description, name: str) -> CostModel:
    if (CostModel, name) not in target._known:
        if name not in (names := model_names(target)):
            hint = did_you_mean(name, names) or f"; it has {', '.join(names) or 'none'}"
            raise error(f"the target {target.name} has no cost model `{name}`{hint}")
        target._known[CostModel, name] = CostModel(target, name)
    model: CostModel = target._known[CostModel, name]
    return model

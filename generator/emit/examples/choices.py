"""The types and attributes of the ops in one example."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from xdsl.ir import Attribute
from xdsl.utils.exceptions import VerifyException

from odsgen.generator.emit.examples.samples import Samples
from odsgen.generator.model.definitions import Attr, Op, Slot
from odsgen.generator.runtime.expressions.scope import Parts, Scope
from odsgen.generator.runtime.ops.definition import Definition
from odsgen.generator.runtime.support.environment import Unknown

COUNTS = {"": [1], "?": [1, 0], "...": [1, 0, 2, 3]}


class Choices:
    """Each has a name, and follows from the seed of that name alone."""

    def __init__(self, samples: Samples, seeds: Mapping[str, int | None]) -> None:
        self._samples = samples
        self.seeds = seeds
        self.names: list[str] = []

    def at(self, op: Op, part: str) -> Samples:
        """The samples, ready for that choice."""
        self.names.append(name := f"{op.name} {part}")
        self._samples.restart(self.seeds.get(name))
        return self._samples

    def fill(self, op: Op, parts: Parts) -> None:
        """The generics, then each type and attribute once what it depends on is there."""
        assert isinstance(parts.definition, Definition)
        signature = parts.definition.signatures[0]
        table = signature.overloads
        row = self.at(op, "[]").pick(table.rows) if table else {}
        parts.generics = {name: row[name] for name in signature.finite_generics}
        for generic in (each for each in op.generics if not each.is_finite):
            name, about = generic.name, generic.bound.sort.about
            among = signature.generics[name]
            parts.generics[name] = self.at(op, name).type(among, about)
        slots = dict(zip(op.slots, signature.slots, strict=True))
        pending: list[Attr | Slot] = [*op.attributes, *slots]
        for _ in range(len(pending)):
            for part in list(pending):
                with suppress(Unknown, VerifyException):
                    if isinstance(part, Attr):
                        self._attribute(op, part, parts)
                    else:
                        scope = Scope(parts)
                        wanted = signature.expected(slots[part], parts, scope, row)
                        parts.types[part.name] = self.types(op, part, wanted)
                    pending.remove(part)
        if pending:
            raise Unknown(pending[0].name)

    def _attribute(self, op: Op, attr: Attr, parts: Parts) -> None:
        assert isinstance(parts.definition, Definition)
        value = self.at(op, attr.name).attribute(attr, Scope(parts))
        stored = parts.definition.attributes[attr.name].store("", value)
        if stored is not None:
            parts.attributes[attr.name] = stored

    def types(self, op: Op, slot: Slot, wanted: Any) -> Sequence[Attribute]:
        if isinstance(wanted, tuple):
            return wanted
        samples = self.at(op, slot.name)
        count = samples.pick(COUNTS[slot.arity])
        return [samples.type(wanted, slot.type.sort.about)] * count if count else []

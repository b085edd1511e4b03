"""Checks an op's operand and result types, and infers those that are not given."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import Any

from xdsl.dialects.builtin import VectorType
from xdsl.ir import Attribute
from xdsl.utils.exceptions import VerifyException

from odsgen.generator.runtime.expressions.functions import join
from odsgen.generator.runtime.expressions.scope import Parts, Scope
from odsgen.generator.runtime.fields.declarations import Attr, Slot, evaluate
from odsgen.generator.runtime.ops.overloads import Overloads, Row
from odsgen.generator.runtime.support.environment import Unknown
from odsgen.generator.runtime.types import type_functions as types
from odsgen.generator.runtime.types.type_sets import LLVMType, TypeSet, lowered_set

_MOST_ROWS_SHOWN = 32


class Signature:
    def __init__(
        self,
        name: str,
        generics: Mapping[str, TypeSet],
        overloads: Overloads | None,
        operands: Sequence[Slot],
        results: Sequence[Slot],
        attributes: Iterable[Attr],
        *,
        unrollable: bool = False,
        lowered: bool = False,
    ) -> None:
        self.name = name
        self.generics = {
            k: lowered_set(v) if lowered else v for k, v in generics.items()
        }
        self.overloads = overloads
        self.operands = operands
        self.results = results
        self.slots = (*operands, *results)
        self._unrollable = unrollable
        self._lowered = lowered
        columns = overloads.columns if overloads else ()
        names = {slot.name for slot in self.slots}
        self._tabled = [name for name in columns if name in names]
        self.finite_generics = [name for name in columns if name not in names]
        self._binders = [
            (slot.name, slot.type) for slot in self.slots if isinstance(slot.type, str)
        ]
        self._typed = [(attr.name, attr.generic) for attr in attributes if attr.generic]

    def infer(self, parts: Parts) -> None:
        """Add the types that follow from the known ones to `parts.types`."""
        given = dict(parts.types)
        leading = self._strip_leading(parts)
        try:
            before = -1
            while len(parts.types) not in (before, len(self.slots)):
                before = len(parts.types)
                row, scope = self._bind(parts), Scope(parts)
                for slot in self.slots:
                    if slot.name not in parts.types:
                        self._infer_slot(slot, row, parts, scope)
        finally:
            if leading:
                parts.types = {
                    name: [_with_leading(type, leading) for type in found]
                    for name, found in parts.types.items()
                } | given

    def check(self, parts: Parts) -> None:
        """Raise unless all the types, which are all known, are legal."""
        given = parts.types
        self._strip_leading(parts)
        try:
            row, scope = self._bind_all(parts), None
            for slot in self.slots:
                found = parts.types[slot.name]
                if found or (slot.arity == "..." and callable(slot.type)):
                    scope = scope or Scope(parts)
                    self.check_slot(slot, found, parts, scope, row)
        finally:
            parts.types = given

    def bind(self, parts: Parts) -> None:
        """Find the generics of an op that exists."""
        given = parts.types
        self._strip_leading(parts)
        try:
            self._bind_all(parts)
        finally:
            parts.types = given

    def check_slot(
        self,
        slot: Slot,
        found: Sequence[Attribute],
        parts: Parts,
        scope: Scope,
        row: Row | None = None,
    ) -> None:
        try:
            wanted = self.expected(slot, parts, scope, row)
        except Unknown:
            return
        if isinstance(wanted, tuple):
            if tuple(found) != wanted:
                message = f"`{slot.name}` to be ({join(wanted)}), not ({join(found)})"
                raise VerifyException(f"{self.name} needs {message}")
            return
        for type in found:
            if type is not wanted and not (
                type in wanted if isinstance(wanted, TypeSet) else type == wanted
            ):
                raise self._mismatch(slot, wanted, type)

    def expected(
        self, slot: Slot, parts: Parts, scope: Scope, row: Row | None = None
    ) -> Any:
        """A type, a set of types or a tuple of types. Raises Unknown."""
        if row and slot.name in row:
            return row[slot.name]
        wanted: Any = slot.type
        if isinstance(wanted, str) and wanted in parts.generics:
            return parts.generics[wanted]
        if wanted is None or isinstance(wanted, str):
            raise Unknown
        if callable(wanted):
            wanted = evaluate(wanted, scope, self.name, f"the type of `{slot.name}`")
        if self._lowered and not isinstance(wanted, tuple):
            if isinstance(wanted, TypeSet) or wanted not in LLVMType:
                return lowered_set(wanted)
        return wanted

    def _infer_slot(self, slot: Slot, row: Row, parts: Parts, scope: Scope) -> None:
        values = parts.values.get(slot.name)
        count = 1 if not slot.arity else None if values is None else len(values)
        try:
            wanted = () if count == 0 else self.expected(slot, parts, scope, row)
        except Unknown:
            return
        if isinstance(wanted, tuple):
            parts.types[slot.name] = wanted
        elif count is not None and not isinstance(wanted, TypeSet):
            parts.types[slot.name] = (wanted,) * count

    def _bind_all(self, parts: Parts) -> Row:
        """Where several rows fit, as `index` and `i64` do once lowered, take the first."""
        row = self._bind(parts)
        if self.overloads and len(row) < len(self.overloads.columns):
            row = self.overloads.first(row)
            parts.generics.update((name, row[name]) for name in self.finite_generics)
        return row

    def _bind(self, parts: Parts) -> Row:
        """Find the generics from the known types, and the table's cells."""
        known, bound = parts.types, parts.generics
        attribute_types: dict[str, Any] = {
            generic: getattr(parts.attributes[name], "type", None)
            for name, generic in self._typed
            if name in parts.attributes
        }
        row: Row | None = {}
        if self.overloads:
            key = {name: known[name][0] for name in self._tabled if known.get(name)}
            key |= {k: v for k, v in attribute_types.items() if k not in self.generics}
            if (row := self.overloads.look_up(key)) is None:
                raise self._no_overload(parts)
            bound.update(
                (name, row[name]) for name in self.finite_generics if name in row
            )
        for name, generic in self._typed:
            if generic in self.generics and attribute_types.get(generic) is not None:
                self._bind_generic(bound, generic, attribute_types[generic], name)
        for name, generic in self._binders:
            if generic not in bound and generic in self.generics and known.get(name):
                self._bind_generic(bound, generic, known[name][0], name)
        return row or {}

    def _bind_generic(
        self, bound: dict[str, Any], generic: str, type: Any, by: str
    ) -> None:
        if type not in self.generics[generic]:
            message = f"`{by}` to be {self.generics[generic]}, not {type}"
            raise VerifyException(f"{self.name} needs {message}")
        bound[generic] = type

    def _mismatch(self, slot: Slot, wanted: Any, found: Attribute) -> VerifyException:
        binders = self._typed + self._binders
        sharers = [name for name, generic in binders if generic == slot.type]
        why = f", as `{sharers[0]}` is" if sharers and sharers[0] != slot.name else ""
        return VerifyException(
            f"{self.name} needs `{slot.name}` to be {wanted}{why}, not {found}"
        )

    def _no_overload(self, parts: Parts) -> VerifyException:
        assert self.overloads is not None
        known = parts.types

        def given(slots: Sequence[Slot]) -> str:
            return join(
                join(known.get(s.name, ["_"])) for s in slots if known.get(s.name, 1)
            )

        asked = f"({given(self.operands)})"
        key = {
            s.name: known[s.name][0]
            for s in self.operands
            if s.name in self._tabled and known.get(s.name)
        }
        if self.overloads.look_up(key) is not None:
            asked += f" -> {given(self.results)}"
        lines = list(dict.fromkeys(map(self._describe, self.overloads.rows)))
        if len(lines) > _MOST_ROWS_SHOWN:
            lines[_MOST_ROWS_SHOWN:] = [f"and {len(lines) - _MOST_ROWS_SHOWN} more"]
        listing = "".join(f"\n    {line}" for line in lines)
        leading = ", with any leading dimensions" if self._unrollable else ""
        return VerifyException(
            f"{self.name} has no overload for {asked}\nnote: it accepts{leading}{listing}"
        )

    def _describe(self, row: Row) -> str:
        def cells(slots: Sequence[Slot]) -> str:
            return join(
                f"{row.get(slot.name, '_' if callable(slot.type) else slot.type)}{slot.arity}"
                for slot in slots
            )

        results = cells(self.results)
        return f"({cells(self.operands)}) -> {results if len(self.results) == 1 else f'({results})'}"

    def _strip_leading(self, parts: Parts) -> VectorType[Any] | None:
        """Make an `Unrollable` op's vectors 1-D, and give one of them as it was."""
        if not self._unrollable:
            return None
        every = chain.from_iterable(parts.types.values())
        vectors = [type for type in every if isinstance(type, VectorType)]
        if all(type.get_num_dims() < 2 for type in vectors):
            return None
        if len({(t.get_shape()[:-1], t.get_scalable_dims()[:-1]) for t in vectors}) > 1:
            wanted = "the same leading dimensions on all its vectors"
            raise VerifyException(f"{self.name} needs {wanted}, not {join(vectors)}")
        parts.types = {
            name: list(map(row_type, found)) for name, found in parts.types.items()
        }
        return vectors[0]


def row_type(type: Attribute) -> Attribute:
    """The last dimension of a vector; any other type as it is."""
    if not isinstance(type, VectorType):
        return type
    return types.vector(
        type.get_shape()[-1:], type.element_type, type.get_scalable_dims()[-1:]
    )


def _with_leading(row: Attribute, whole: VectorType[Any]) -> Attribute:
    if not isinstance(row, VectorType):
        return row
    dims = whole.get_shape()[:-1] + row.get_shape()
    return types.vector(
        dims, row.element_type, whole.get_scalable_dims()[:-1] + row.get_scalable_dims()
    )

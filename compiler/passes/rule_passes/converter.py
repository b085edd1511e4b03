"""What a pass makes of a type: one type, several or none."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from xdsl.dialects.builtin import ArrayAttr, DictionaryAttr
from xdsl.ir import Attribute
from xdsl.utils.exceptions import VerifyException

from odsgen.compiler.ir.mentions import children
from odsgen.generator.runtime.expressions.functions import as_list, join
from odsgen.generator.runtime.rewriting.type_converter import TypeConverter, TypeRule
from odsgen.generator.runtime.support.environment import UNDEFINED, Unknown
from odsgen.generator.runtime.targets import Description
from odsgen.generator.runtime.types.builtin_types import checked_type

_LONGEST_CHAIN = 64
_MOST_PARTS = 65_536


class Unconvertible(VerifyException):
    """It makes a rule decline, and is an error at any other op."""


class PassConverter(TypeConverter):
    def __init__(self, target: Description, rules: Sequence[TypeRule]) -> None:
        super().__init__(target, ())
        self.rules = rules
        self.declined: dict[Attribute, str] = {}
        """Why a rule that was meant for the type had no value."""
        self._lists: set[Attribute] = set()
        self._parts: dict[Attribute, tuple[Attribute, ...] | None] = {}

    def parts(self, type: Attribute) -> tuple[Attribute, ...]:
        """No rule applies to any of them, or to what is in them."""
        return (type,) if (found := self.changed(type)) is None else found

    def changes(self, type: Attribute) -> bool:
        return self.changed(type) is not None

    def changed(self, type: Attribute, chain: int = 0) -> tuple[Attribute, ...] | None:
        """None where it stays as it is. It may also be an attribute."""
        if not self.rules:
            return None
        if type not in self._parts:
            self._parts[type] = self._change(type, chain)
        return self._parts[type]

    def all_parts(self, types: Iterable[Attribute]) -> tuple[Attribute, ...]:
        return tuple(part for type in types for part in self.parts(type))

    def convert(self, type: Attribute) -> Any:
        """As an expression has it."""
        return self.parts(type) if self.is_list(type) else self.parts(type)[0]

    def is_list(self, type: Attribute) -> bool:
        """Whether a rule makes a list of it, be that of one type."""
        return self.changes(type) and type in self._lists

    def _change(self, type: Attribute, chain: int) -> tuple[Attribute, ...] | None:
        if chain > _LONGEST_CHAIN:
            raise Unconvertible(f"the conversion of types does not end, at {type}")
        made = self._by_rule(type)
        if made is None:
            if (rebuilt := self._rebuilt(type, chain)) is None:
                return None
            made = (rebuilt,)
        parts = self._each(made, chain + 1)
        if len(parts) > _MOST_PARTS:
            raise Unconvertible(f"{type} would be more than {_MOST_PARTS} values")
        if not self._lists.isdisjoint(made):
            self._lists.add(type)
        return parts

    def _each(self, types: Sequence[Attribute], chain: int) -> tuple[Attribute, ...]:
        for type in types:
            self.changed(type, chain)
        return self.all_parts(types)

    def _by_rule(self, type: Attribute) -> tuple[Attribute, ...] | None:
        for rule in self.rules:
            try:
                found = rule.apply(type)
            except (Unknown, VerifyException, *UNDEFINED) as fault:
                self.declined[type] = f"its `convert` rule has no value: {fault}"
                continue
            if found is not None:
                if isinstance(found, tuple | list):
                    self._lists.add(type)
                made = as_list(found)
                return None if made == (type,) else made
        return None

    def _rebuilt(self, whole: Any, chain: int) -> Attribute | None:
        old = children(whole)
        if all(self.changed(part, chain) is None for part in old):
            return None
        new = self._each(old, chain)
        if isinstance(whole, ArrayAttr):
            return ArrayAttr(new)
        for part in old:
            if len(made := self.parts(part)) != 1:
                message = f"{whole} holds one type where {part} becomes ({join(made)})"
                raise Unconvertible(f"{message}; give the whole a `convert` rule")
        if isinstance(whole, DictionaryAttr):
            return DictionaryAttr(dict(zip(whole.data, new, strict=True)))
        try:
            return checked_type(whole.new(new))
        except (VerifyException, ValueError) as fault:
            raise Unconvertible(f"{whole} cannot be converted: {fault}") from None

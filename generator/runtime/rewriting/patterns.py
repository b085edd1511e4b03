"""The left side of a rule: what it matches, and the names that it binds."""

from __future__ import annotations

from typing import Any, NamedTuple

from xdsl.ir import Attribute, Operation, OpResult, SSAValue

from odsgen.generator.runtime.expressions import constants
from odsgen.generator.runtime.expressions.functions import as_list
from odsgen.generator.runtime.expressions.scope import Scope
from odsgen.generator.runtime.ops.traits import Convergent
from odsgen.generator.runtime.rewriting.rewriter import REWRITER
from odsgen.generator.runtime.support.python_names import field_name
from odsgen.generator.runtime.types.type_sets import TypeSet, isa

# A pattern is one of the classes here, or a string, which binds a name.
Pattern = Any
Bindings = dict[str, Any]

ANYTHING = "_"


class Equals(NamedTuple):
    """An attribute with this value."""

    value: Any


class Const(NamedTuple):
    """A constant or a splat whose value matches."""

    value: Pattern


class Of(NamedTuple):
    """A value of this type, or of one in this set."""

    pattern: Pattern
    type: TypeSet | Attribute


class Items:
    """A variadic operand, item by item."""

    def __init__(self, *patterns: Pattern) -> None:
        self.patterns = list(patterns)


class Rest(NamedTuple):
    """Ends a list, and takes what is left of it."""

    pattern: Pattern


class Match:
    """An op. A part that is left out matches only when it is absent or the default."""

    def __init__(self, op_class: Any, /, **fields: Pattern) -> None:
        self.name: str = op_class.name
        self.definition = definition = op_class._definition
        self._fields = fields
        attributes, operands = definition.spec.attributes, definition.spec.operands
        self._defaults = [a for a in attributes if field_name(a.name) not in fields]
        self._absent = [s.name for s in operands if field_name(s.name) not in fields]
        self._absent = [
            slot.name
            for slot in definition.spec.operands
            if field_name(slot.name) not in fields
        ]

    def match(self, op: Operation, bindings: Bindings) -> Scope | None:
        if op.name != self.name:
            return None
        for attr in self._defaults:
            if not attr.is_default(op.properties.get(attr.name)):
                return None
        parts = self.definition.parts(op)
        if any(parts.values[name] for name in self._absent):
            return None
        readers = self.definition.readers
        for name, pattern in self._fields.items():
            if not _matches(pattern, readers[name](parts), bindings):
                return None
        return Scope(parts)


def _matches(pattern: Pattern, found: Any, bindings: Bindings) -> bool:
    if isinstance(pattern, str):
        return pattern == ANYTHING or constants.is_identical(
            bindings.setdefault(pattern, found), found
        )
    if isinstance(pattern, Equals):
        return constants.is_identical(found, pattern.value)
    if isinstance(pattern, Items):
        return _matches_list(pattern.patterns, found, bindings)
    if isinstance(pattern, Of):
        items: Any = as_list(found)
        return all(
            isa(getattr(item, "type", item), pattern.type) for item in items
        ) and _matches(pattern.pattern, found, bindings)
    if not isinstance(found, OpResult):
        return False
    if isinstance(pattern, Const):
        if isinstance(pattern.value, Equals):
            return constants.same(found, constants.Constant(pattern.value.value))
        return _matches(pattern.value, constants.value_of(found), bindings)
    # A rule rebuilds what it matched at its root, which other lanes may reach.
    if pattern.definition.has(Convergent) and not _is_used_in_its_block(found):
        return False
    return pattern.match(found.op, bindings) is not None


def _is_used_in_its_block(value: OpResult) -> bool:
    current = REWRITER.get()
    return current is not None and current.root.parent is value.op.parent


def _matches_list(
    patterns: list[Pattern], found: tuple[SSAValue, ...], bindings: Bindings
) -> bool:
    if patterns and isinstance(patterns[-1], Rest):
        *patterns, rest = patterns
        if not _matches(rest.pattern, found[len(patterns) :], bindings):
            return False
        found = found[: len(patterns)]
    return len(found) == len(patterns) and all(
        _matches(pattern, item, bindings)
        for pattern, item in zip(patterns, found, strict=True)
    )

"""The left side of a rule: what it matches, and the names that it binds."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from xdsl.ir import Attribute, Operation, OpResult, SSAValue
from xdsl.utils.exceptions import VerifyException

from odsgen.generator.runtime.expressions import constants
from odsgen.generator.runtime.expressions.functions import as_list, text
from odsgen.generator.runtime.expressions.scope import Scope
from odsgen.generator.runtime.ir.xdsl_internals import operands_of
from odsgen.generator.runtime.ops.traits import Commutative, Convergent
from odsgen.generator.runtime.rewriting.rewriter import REWRITER
from odsgen.generator.runtime.support.python_names import field_name
from odsgen.generator.runtime.types.type_sets import TypeSet, isa

# A pattern is one of the classes here, or a string, which binds a name.
Pattern = Any

ANYTHING = "_"
# Enough for every order of eight commutative ops.
MOST_TRIES = 256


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


class Search:
    """Backtracks over the orders of commutative operands. Each try is a `with` block."""

    __slots__ = ("_met", "_swapped", "_tries", "bindings", "mismatch", "swaps")

    def __init__(self) -> None:
        self.bindings: dict[str, Any] = {}
        self.swaps: list[bool] = []
        """For each commutative op, in the order that the match meets them."""
        self.mismatch: Mismatch | None = None
        self._swapped: list[Operation] = []
        self._met = self._tries = 0

    def choose_order(self, op: Operation) -> None:
        """A swap is made in the op itself, so that `self.lhs` and externs see it too."""
        if self._met == len(self.swaps):
            self.swaps.append(False)
        if self.swaps[self._met]:
            op.operands = operands_of(op)[::-1]
            self._swapped.append(op)
        self._met += 1

    def __enter__(self) -> None:
        self.bindings, self.mismatch, self._met = {}, None, 0

    def __exit__(self, *_: object) -> None:
        while self._swapped:
            op = self._swapped.pop()
            op.operands = operands_of(op)[::-1]

    def backtrack(self) -> bool:
        """Prepares the next try, if there is one."""
        while self.swaps and self.swaps[-1]:
            self.swaps.pop()
        self._tries += 1
        if not self.swaps or self._tries == MOST_TRIES:
            return False
        self.swaps[-1] = True
        return True


class Mismatch(NamedTuple):
    """The innermost part of a pattern that failed."""

    op: str
    part: str
    wanted: Pattern
    """None for a part that the pattern leaves out."""

    def __str__(self) -> str:
        if self.wanted is None:
            return f"this {self.op} has `{self.part}`, which the pattern leaves out"
        return f"`{self.part}` of {self.op} does not match `{_spelt(self.wanted)}`"


def _spelt(pattern: Pattern) -> str:
    match pattern:
        case Match():
            return f"{pattern.name}(...)"
        case Equals(value):
            return text(value)
        case Const(value):
            return f"const({_spelt(value)})"
        case Of(inner, type):
            return f"{_spelt(inner)}: {type}"
        case Items():
            return f"[{', '.join(map(_spelt, pattern.patterns))}]"
        case Rest(inner):
            return f"{_spelt(inner)}..."
    return str(pattern)


class Match:
    """An op. A part that is left out matches only when it is absent or the default."""

    def __init__(self, op_class: Any, /, **fields: Pattern) -> None:
        self.name: str = op_class.name
        self.definition = definition = op_class._definition
        self.fields = fields
        attributes, operands = definition.spec.attributes, definition.spec.operands
        self._defaults = [a for a in attributes if field_name(a.name) not in fields]
        self._absent = [s.name for s in operands if field_name(s.name) not in fields]
        commutes = definition.has(Commutative)
        self.swappable = {field_name(slot.name) for slot in operands if commutes}
        """The fields whose values may change places."""
        self._producers = [
            (name, inner)
            for name, part in fields.items()
            if name in self.swappable and isinstance(inner := untyped(part), Match)
        ]

    def match(self, op: Operation, search: Search) -> Scope | None:
        if op.name != self.name:
            return None
        for attr in self._defaults:
            if not attr.is_default(op.properties.get(attr.name)):
                return self._fail(search, attr.name, None)
        # Most matches fail here, which spares them the other order.
        for name, inner in self._producers:
            if inner.name not in [
                v.op.name for v in operands_of(op) if isinstance(v, OpResult)
            ]:
                return self._fail(search, name, inner)
        if self.swappable and _can_swap(op):
            search.choose_order(op)
        parts = self.definition.parts(op)
        for name in self._absent:
            if parts.values[name]:
                return self._fail(search, name, None)
        readers = self.definition.readers
        for name, pattern in self.fields.items():
            if not _matches(pattern, readers[name](parts), search):
                return self._fail(search, name, pattern)
        return Scope(parts)

    def _fail(self, search: Search, part: str, wanted: Pattern) -> Scope | None:
        search.mismatch = search.mismatch or Mismatch(self.name, part, wanted)
        return None


def untyped(pattern: Pattern) -> Pattern:
    while isinstance(pattern, Of):
        pattern = pattern.pattern
    return pattern


def _can_swap(op: Operation) -> bool:
    match operands_of(op):
        case left, right:
            return left is not right and can_reorder(op, (right, left))
    return False


def can_reorder(op: Operation, operands: Sequence[SSAValue]) -> bool:
    """Whether a commutative op would verify with its operands in that order."""
    old = operands_of(op)
    if all(a.type == b.type for a, b in zip(old, operands, strict=True)):
        return True
    op.operands = operands
    try:
        getattr(op, "verify_local", op.verify_)()
    except VerifyException:
        return False
    finally:
        op.operands = old
    return True


def _matches(pattern: Pattern, found: Any, search: Search) -> bool:
    if isinstance(pattern, str):
        return pattern == ANYTHING or constants.is_identical(
            search.bindings.setdefault(pattern, found), found
        )
    if isinstance(pattern, Equals):
        return constants.is_identical(found, pattern.value)
    if isinstance(pattern, Items):
        return _matches_list(pattern.patterns, found, search)
    if isinstance(pattern, Of):
        items: Any = as_list(found)
        return all(
            isa(getattr(item, "type", item), pattern.type) for item in items
        ) and _matches(pattern.pattern, found, search)
    if not isinstance(found, OpResult):
        return False
    if isinstance(pattern, Const):
        if isinstance(pattern.value, Equals):
            return constants.same(found, constants.Constant(pattern.value.value))
        return _matches(pattern.value, constants.value_of(found), search)
    # A rule rebuilds what it matched at its root, which other lanes may reach.
    if pattern.definition.has(Convergent) and not _is_used_in_its_block(found):
        return False
    return pattern.match(found.op, search) is not None


def _is_used_in_its_block(value: OpResult) -> bool:
    current = REWRITER.get()
    return current is not None and current.root.parent is value.op.parent


def _matches_list(
    patterns: list[Pattern], found: tuple[SSAValue, ...], search: Search
) -> bool:
    if patterns and isinstance(patterns[-1], Rest):
        *patterns, rest = patterns
        if not _matches(rest.pattern, found[len(patterns) :], search):
            return False
        found = found[: len(patterns)]
    return len(found) == len(patterns) and all(
        _matches(pattern, item, search)
        for pattern, item in zip(patterns, found, strict=True)
    )

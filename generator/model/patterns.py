"""The left side of a rule: a class for each kind of pattern."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import assert_never

from attrs import field, frozen

from odsgen.generator.model.definitions import Op
from odsgen.generator.model.expressions import Expr
from odsgen.generator.runtime.support.diagnostics import Span


@frozen(kw_only=True)
class _Node:
    span: Span | None = field(default=None, eq=False)


@frozen
class Bind(_Node):
    """Anything, which gets the name unless that is `_`."""

    name: str


@frozen
class Match(_Node):
    """An op, or its result, with a pattern for each part that is named."""

    op: Op
    parts: Mapping[str, Pattern] = field(hash=False)


@frozen
class Equals(_Node):
    value: Expr


@frozen
class Const(_Node):
    """The result of a constant op, with a pattern for its value."""

    value: Pattern


@frozen
class Typed(_Node):
    """`pattern: allowed`."""

    pattern: Pattern
    allowed: Expr


@frozen
class Items(_Node):
    """A variadic operand or result, item by item."""

    first: tuple[Pattern, ...]
    rest: Pattern | None = None


Pattern = Bind | Match | Equals | Const | Typed | Items


def children(pattern: Pattern) -> tuple[Pattern, ...]:
    match pattern:
        case Bind() | Equals():
            return ()
        case Match(_, parts):
            return tuple(parts.values())
        case Const(inner) | Typed(inner):
            return (inner,)
        case Items(first, rest):
            return (*first, rest) if rest else first
        case _:
            assert_never(pattern)


def walk(pattern: Pattern) -> Iterator[Pattern]:
    yield pattern
    for child in children(pattern):
        yield from walk(child)


def bound_names(pattern: Pattern) -> set[str]:
    return {part.name for part in walk(pattern) if isinstance(part, Bind)}

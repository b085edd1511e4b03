"""What a `.ods` file says, as written. No name is resolved here."""

from __future__ import annotations

from typing import NamedTuple

from odsgen.generator.runtime.support.diagnostics import Source, Span


class Name(NamedTuple):
    text: str
    span: Span


class Number(NamedTuple):
    value: int | float
    span: Span


class Text(NamedTuple):
    """One or more adjacent strings, with escapes resolved."""

    value: str
    offsets: tuple[int, ...]
    """Where each character of `value` stands in the source, and then its end."""
    span: Span

    def part(self, start: int, end: int) -> Span:
        """The span of `value[start:end]`."""
        last = len(self.value)
        first = self.offsets[min(start, last)]
        after = self.offsets[min(max(end - 1, start), last)] + 1
        return Span(self.span.source, first, after)


class Mlir(NamedTuple):
    """A type or an attribute in MLIR's spelling."""

    text: str
    span: Span


class Member(NamedTuple):
    owner: Expr
    name: Name
    span: Span


class Argument(NamedTuple):
    name: Name | None
    value: Expr
    test: Expr | None
    spread: bool


class Each(NamedTuple):
    """`for name in items: value`"""

    name: Name
    items: Expr
    value: Expr
    span: Span


class Call(NamedTuple):
    callee: Expr
    arguments: tuple[Argument, ...]
    span: Span


class Index(NamedTuple):
    owner: Expr
    indices: tuple[Expr, ...]
    span: Span


class Unary(NamedTuple):
    operator: str
    operand: Expr
    span: Span


class Binary(NamedTuple):
    left: Expr
    operator: str
    right: Expr
    span: Span


class Conditional(NamedTuple):
    condition: Expr
    then: Expr
    otherwise: Expr
    span: Span


class Let(NamedTuple):
    name: Name
    value: Expr
    body: Expr
    span: Span


class Do(NamedTuple):
    """`do(parameters): body`"""

    parameters: tuple[Argument, ...]
    body: Expr
    span: Span


class List(NamedTuple):
    items: tuple[Expr, ...]
    span: Span


class Map(NamedTuple):
    fields: tuple[tuple[Name, Expr], ...]
    span: Span


Expr = (
    Name
    | Number
    | Text
    | Mlir
    | Member
    | Each
    | Call
    | Index
    | Unary
    | Binary
    | Conditional
    | Let
    | Do
    | List
    | Map
)


class Generic(NamedTuple):
    doc: str
    name: Name
    bound: Expr | None


class Param(NamedTuple):
    doc: str
    name: Name
    kind: Expr
    arity: str = ""
    """Empty, `?` or `...`."""
    range: Expr | None = None
    default: Expr | None = None


class Signature(NamedTuple):
    params: tuple[Param, ...] = ()
    attributes: tuple[Param, ...] = ()
    """What follows the semicolon."""


class Clause(NamedTuple):
    """One clause of a body. The keyword says which of the fields it has."""

    keyword: Name
    values: tuple[Expr, ...] = ()
    text: Text | None = None
    guard: Expr | None = None
    name: Name | None = None
    arity: str = ""
    signature: Signature | None = None
    arguments: tuple[Argument, ...] | None = None
    other: Name | None = None
    """The name after `ends`, `as` or `wraps`."""


class Case(NamedTuple):
    doc: str
    name: Name
    value: Expr | None


class Entry(NamedTuple):
    """A line of a target: `key = value`, `key += value`, or a group of entries."""

    key: Name
    operator: str
    value: Expr | None = None
    entries: tuple[Entry, ...] = ()
    copies: int | None = None
    base: Name | None = None


class Item(NamedTuple):
    """One definition. The keyword says which of the fields it has."""

    keyword: str
    name: Name
    doc: str = ""
    generics: tuple[Generic, ...] = ()
    signature: Signature = Signature()
    results: tuple[Param, ...] = ()
    body: tuple[Clause, ...] = ()
    value: Expr | None = None
    """What follows `=` or `=>`, or an enum's storage."""
    pattern: Argument | None = None
    guard: Expr | None = None
    cases: tuple[Case, ...] = ()
    methods: tuple[Item, ...] = ()
    rules: tuple[Item, ...] = ()
    """Those of a pass. Its `lowers` clauses are its body."""
    others: tuple[Name, ...] = ()
    """What an `extend` names after the first."""
    base: Name | None = None
    entries: tuple[Entry, ...] = ()


class File(NamedTuple):
    source: Source
    items: tuple[Item, ...]
    broken: frozenset[str] = frozenset()
    """The names of the items that have a syntax error."""


def dotted(expr: Expr) -> str | None:
    """`a.b.c` as text, where the expression is only that."""
    if isinstance(expr, Name):
        return expr.text
    if isinstance(expr, Member) and (owner := dotted(expr.owner)):
        return f"{owner}.{expr.name.text}"
    return None

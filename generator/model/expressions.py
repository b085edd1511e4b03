"""Expressions, with every name resolved and every sort known: a class for each kind."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, Self

from attrs import evolve, field, frozen

from odsgen.generator.model import sorts
from odsgen.generator.model.sorts import Ref, Sort
from odsgen.generator.runtime.ops.requirements import Needs
from odsgen.generator.runtime.support.diagnostics import Span


# To generate a `__repr__` for each class would double the time that they take to import.
@frozen(kw_only=True, repr=False)
class _Node:
    sort: Sort
    span: Span | None = field(default=None, eq=False)

    def __repr__(self) -> str:
        values = (getattr(self, name) for name in getattr(self, "__match_args__", ()))
        return f"{type(self).__name__}({', '.join(map(repr, values))})"

    @property
    def children(self) -> tuple[Expr, ...]:
        return ()

    def at(self, span: Span) -> Self:
        """The same, remembering where it was written."""
        return evolve(self, span=span)

    def walk(self) -> Iterator[Expr]:
        pending: list[Any] = [self]
        while pending:
            yield (expr := pending.pop())
            pending += expr.children

    @property
    def fields(self) -> set[str]:
        return {expr.name for expr in self.walk() if type(expr) is Field}


class _Compound(_Node):
    __slots__ = ()

    @property
    def children(self) -> tuple[Expr, ...]:
        """The expressions in its fields, in their order."""
        found: list[Any] = []
        for name in getattr(self, "__match_args__", ()):
            value = getattr(self, name)
            if isinstance(value, _Node):
                found.append(value)
            elif isinstance(value, dict):
                found += value.values()
            elif isinstance(value, tuple):
                found += value
        return tuple(found)


@frozen(repr=False)
class Constant(_Node):
    """A number, a bool or a string. With the sort `NEEDS`, the name of a feature."""

    value: bool | int | float | str | None


@frozen(repr=False)
class Literal(_Node):
    """A type or an attribute, in MLIR's spelling."""

    text: str


@frozen(repr=False)
class Known(_Node):
    """A constant of the runtime, such as the set `Int`."""

    name: str


@frozen(repr=False)
class Field(_Node):
    """A part of the op at hand, or what a pattern bound."""

    name: str


@frozen(repr=False)
class Local(_Node):
    """A function's parameter, or what `let`, `for` or `where` bound."""

    name: str


@frozen(repr=False)
class OpScope(_Node):
    """All that is known of the op at hand, which may not exist yet."""


@frozen(repr=False)
class InterfaceRef(_Node):
    ref: Ref


@frozen(repr=False)
class EnumCase(_Node):
    enum: Ref
    name: str | None
    """None for the empty set of flags."""
    member: str = field(default="", eq=False)
    """What Python calls it."""


@frozen(repr=False)
class KindValue(_Node):
    """A kind of attribute, as the argument of `is_kind` or the value of an alias."""

    kind: Any


@frozen(repr=False)
class TargetValue(_Node):
    """`target.a.b`."""

    key: tuple[str, ...]


@frozen(repr=False)
class Part(_Compound):
    """`owner.name`, for a parameter of a known type or attribute, or for `type`."""

    owner: Expr
    name: str


@frozen(repr=False)
class Member(_Compound):
    """`owner.name`, where only the owner's value can tell what the name means."""

    owner: Expr
    name: str


@frozen(repr=False)
class Lookup(_Node):
    """The op that a symbol names, seen from the op at hand."""

    symbol: Expr
    ops: tuple[str, ...]
    """The names of the ops that it may be; empty for any."""

    @property
    def children(self) -> tuple[Expr, ...]:
        return OPERATION, self.symbol


@frozen(repr=False)
class Builtin(_Compound):
    """A call of a function of the runtime, by its Python name."""

    name: str
    arguments: tuple[Expr, ...]
    keywords: tuple[str, ...] = field(default=(), kw_only=True)
    """The names of the last arguments."""

    def split_arguments(self) -> tuple[tuple[Expr, ...], dict[str, Expr]]:
        """Those without a name, and those with one."""
        first = len(self.arguments) - len(self.keywords)
        named = zip(self.keywords, self.arguments[first:], strict=True)
        return self.arguments[:first], dict(named)


@frozen(repr=False)
class Call(_Compound):
    """Of a `def` or an `extern`, with an argument for every parameter."""

    ref: Ref
    arguments: tuple[Expr, ...]


@frozen(repr=False)
class Construct(_Compound):
    """A dialect's type or attribute, made from its parameters."""

    ref: Ref
    parameters: dict[str, Expr] = field(hash=False)


@frozen(repr=False)
class Build(_Compound):
    """A new op. `Library.built` has its signature."""

    ref: Ref
    name: str
    parts: dict[str, Expr] = field(hash=False)
    needs: Needs = field(kw_only=True)
    """The least that the op asks of a target."""


@frozen(repr=False)
class Unary(_Compound):
    operator: str
    operand: Expr


@frozen(repr=False)
class Binary(_Compound):
    operator: str
    left: Expr
    right: Expr


@frozen(repr=False)
class Index(_Compound):
    owner: Expr
    index: Expr


@frozen(repr=False)
class If(_Compound):
    condition: Expr
    then: Expr
    otherwise: Expr


@frozen(repr=False)
class Let(_Compound):
    name: str
    bound: Expr
    body: Expr


@frozen(repr=False)
class Do(_Node):
    """A function of values that builds ops: a region, a block, or what `inline` calls."""

    parameters: tuple[Local, ...]
    """One whose sort is a list is variadic."""
    types: dict[str, Expr] = field(hash=False)
    """Of the parameters that state theirs."""
    body: Expr
    itself: str | None = None
    """The name by which its body refers to it."""

    @property
    def children(self) -> tuple[Expr, ...]:
        return *self.types.values(), self.body

    @property
    def names(self) -> str:
        return ", ".join(p.name + "..." * bool(p.sort.item) for p in self.parameters)


@frozen(repr=False)
class For(_Compound):
    """A list with `body` for each of `items` that meets the condition."""

    name: str
    items: Expr
    body: Expr
    condition: Expr | None = None


@frozen(repr=False)
class Where(_Compound):
    """The members of a set of types that meet a condition."""

    name: str
    among: Expr
    condition: Expr
    text: str
    """The whole as it is written, for messages."""


@frozen(repr=False)
class List(_Compound):
    items: tuple[Expr, ...]


@frozen(repr=False)
class Spread(_Compound):
    """A list whose items join the `List` around it."""

    items: Expr


@frozen(repr=False)
class Map(_Compound):
    entries: dict[str, Expr] = field(hash=False)


_Leaf = Constant | Literal | Known | Field | Local | OpScope
_Named = InterfaceRef | EnumCase | KindValue
_Read = TargetValue | Part | Member | Lookup | Index
_Applied = Builtin | Call | Construct | Build | Unary | Binary
Expr = (
    _Leaf
    | _Named
    | _Read
    | _Applied
    | If
    | Let
    | Do
    | For
    | Where
    | List
    | Spread
    | Map
)

_SORTS = {bool: sorts.BOOL, int: sorts.INT, float: sorts.FLOAT, str: sorts.STRING}


def constant(value: bool | float | str | None) -> Expr:
    return Constant(value, sort=_SORTS.get(type(value), sorts.ANY))


def builtin(name: str, sort: Sort, *arguments: Expr) -> Expr:
    return Builtin(name, arguments, sort=sort)


def negation(test: Expr) -> Expr:
    return Unary("not", test, sort=sorts.BOOL)


def immediate(attribute: str) -> Expr:
    """An attribute of the op at hand, as an argument of an intrinsic."""
    return builtin("immediate", sorts.VALUE, SCOPE, constant(attribute))


ANY_TYPE = Known("Any", sort=sorts.SET)
SCOPE = OpScope(sort=sorts.ANY)
OPERATION = builtin("operation", sorts.OP, SCOPE)
# Stands for what had a mistake, so that the rest of its definition is still checked.
UNKNOWN = constant(None)

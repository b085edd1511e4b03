"""Ops, types, attributes and their parts, as the checker has worked them out."""

from __future__ import annotations

from functools import cached_property
from typing import Any, Literal

from attrs import frozen

from odsgen.generator.model.expressions import Expr, Field, List, Lookup
from odsgen.generator.model.sorts import ANY, Ref, Sort, list_of
from odsgen.generator.runtime.formats.grammar import spells_type
from odsgen.generator.runtime.ops.requirements import Needs
from odsgen.generator.runtime.support.diagnostics import Span
from odsgen.generator.runtime.support.python_names import case_name, told_apart

# In capitals, the names of the runtime's kinds that have no parameter.
_Plain = Literal[
    "BOOL", "UNIT", "STRING", "SYMBOL", "SYMBOL_NAME", "FLAT_SYMBOL", "DIMS"
]
_Opaque = Literal["ATTRIBUTE", "AFFINE_MAP", "AFFINE_SET", "DICTIONARY", "ELEMENTS"]
_Typed = Literal["TYPED", "ANY_INTEGER", "ANY_FLOAT"]
_Lists = Literal["array", "list", "several"]
_Defined = Literal["enum", "dialect", "named", "interface"]
KindForm = Literal[_Plain, _Opaque, _Typed, _Lists, _Defined, "number", "type", "union"]
Stage = Literal["fold", "lower", "means", "rewrite", "select", "convert"]


@frozen
class Kind:
    """What an attribute holds."""

    form: KindForm
    sort: Sort
    text: str
    """As the definition spells it."""
    value: Expr | None = None
    """A number's type, a type's set, a dialect attribute's name, or an interface."""
    item: Kind | None = None
    choices: tuple[Kind, ...] = ()
    """Of a union."""

    @property
    def given_as(self) -> Sort:
        """What may be given for it. A union also takes the values of its choices."""
        if self.item:
            return list_of(self.item.given_as)
        return ANY if self.choices else self.sort


@frozen
class Attr:
    """An attribute of an op, or a parameter of a type or an attribute."""

    name: str
    kind: Kind
    span: Span
    doc: str = ""
    is_optional: bool = False
    default: Expr | None = None
    allowed: Expr | None = None
    generic: str | None = None
    """The generic that the attribute's own type binds."""

    @property
    def is_required(self) -> bool:
        return not (self.is_optional or self.default or self.kind.form == "UNIT")


@frozen
class Slot:
    """An operand, a result or a block argument."""

    name: str
    type: Expr
    type_span: Span
    span: Span
    arity: str = ""
    doc: str = ""
    sizes: str | None = None
    """For a list of lists of operands, the attribute that holds their lengths."""

    @property
    def generic(self) -> str | None:
        """The generic, or the attribute, that is its whole type."""
        return self.type.name if isinstance(self.type, Field) else None


@frozen
class Generic:
    name: str
    bound: Expr
    text: str
    is_finite: bool
    span: Span


@frozen(cache_hash=True)
class Table:
    """Every legal choice of the finite generics, with the types that follow from it."""

    columns: tuple[str, ...]
    rows: tuple[tuple[Any, ...], ...]
    """A cell is a type in MLIR's spelling, or an integer."""

    def column(self, name: str) -> list[Any]:
        at = self.columns.index(name)
        return [row[at] for row in self.rows]


@frozen
class Region:
    name: str
    span: Span
    arity: str = ""
    arguments: tuple[Slot, ...] | None = None
    ends: str | None = None


@frozen
class Successor:
    name: str
    span: Span
    arity: str = ""
    operands: tuple[str, ...] | None = None


@frozen
class Trait:
    name: str
    ref: Ref | None
    """None for one that the runtime enforces."""
    arguments: tuple[str, ...] = ()


@frozen
class Effect:
    verb: str
    on: str | None
    guard: Expr | None = None


@frozen
class Check:
    condition: Expr
    message: Expr
    text: str


@frozen
class Answer:
    name: str
    parameters: tuple[str, ...]
    value: Expr
    text: str


@frozen
class Implementation:
    interface: Ref
    answers: tuple[Answer, ...]


@frozen
class Format:
    text: str | None
    """None for the default format."""
    directives: tuple[tuple[str, Ref], ...] = ()
    is_generic: bool = False
    """Whether the op has only MLIR's generic form."""


@frozen
class Instruction:
    """An `llvm` or a `selects` clause."""

    text: Expr
    guard: Expr | None
    span: Span


@frozen
class Intrinsic:
    name: str
    arguments: List | None
    guard: Expr | None
    span: Span
    raw_name: str | None = None
    """The name of the raw op that is generated for it."""
    raw: Ref | None = None
    raw_is_generic: bool = False


@frozen
class Retype:
    """An `intrinsic` or a `wraps` clause, as a way to lower."""

    onto: Ref
    name: str
    guard: Expr | None = None
    wrapped: Op | None = None
    """For `wraps`, the other op, as far as its signature."""


@frozen
class Rule:
    """A `fold`, `lower` or `means` clause of an op, unless it is a `PatternRule`."""

    stage: Stage
    name: str
    replacement: Expr
    guard: Expr | None
    text: str
    span: Span


@frozen(eq=False)
class Op:
    name: str
    """With its dialect's."""
    ref: Ref
    builder: str
    doc: str
    span: Span
    generics: tuple[Generic, ...]
    table: Table | None
    operands: tuple[Slot, ...]
    attributes: tuple[Attr, ...]
    results: tuple[Slot, ...]
    regions: tuple[Region, ...]
    successors: tuple[Successor, ...]
    traits: tuple[Trait, ...]
    effects: tuple[Effect, ...]
    checks: tuple[Check, ...]
    target_checks: tuple[Check, ...]
    requires: Expr | None
    requires_text: str
    needs: Needs
    """Sets of features, any of which is enough for some overload."""
    format: Format = Format(None)
    uninferred: tuple[str, ...] = ()
    """The results whose types a builder must be given."""
    implements: tuple[Implementation, ...] = ()
    llvm_table: Table | None = None
    """The table in LLVM's types, where they differ."""
    intrinsics: tuple[Intrinsic, ...] = ()
    instructions: tuple[Instruction, ...] = ()
    selects: tuple[Instruction, ...] = ()
    folds: tuple[Rule, ...] = ()
    lowerings: tuple[Rule | Retype, ...] = ()
    meanings: tuple[Rule, ...] = ()

    @property
    def slots(self) -> tuple[Slot, ...]:
        return self.operands + self.results

    @property
    def nested(self) -> list[Slot]:
        """The operands that are lists of lists, other than those of successors."""
        passed = {name for each in self.successors for name in each.operands or ()}
        return [s for s in self.operands if s.sizes and s.name not in passed]

    @property
    def lookups(self) -> list[Lookup]:
        """Those in its `verify` clauses."""
        parts = (part for check in self.checks for part in check.condition.walk())
        return [part for part in parts if isinstance(part, Lookup)]

    def has(self, trait: str) -> bool:
        return any(found.name == trait for found in self.traits)


@frozen(eq=False)
class Parametric:
    """A dialect's type or attribute."""

    name: str
    ref: Ref
    is_type: bool
    doc: str
    span: Span
    parameters: tuple[Attr, ...]
    traits: tuple[Trait, ...] = ()
    checks: tuple[Check, ...] = ()
    format: Format = Format(None)
    llvm: Expr | None = None
    """How LLVM IR spells it."""
    implements: tuple[Implementation, ...] = ()

    def has(self, trait: str) -> bool:
        return any(found.name == trait for found in self.traits)

    @property
    def self_type(self) -> Attr | None:
        """The parameter that is spelled only after the attribute, as in `#d.a : i32`."""
        if not self.has("Typed") or spells_type(self.format.text):
            return None
        return next((attr for attr in self.parameters if attr.name == "type"), None)


@frozen
class Case:
    name: str
    value: int
    doc: str


@frozen(eq=False)
class Enum:
    ref: Ref
    is_flags: bool
    doc: str
    span: Span
    cases: tuple[Case, ...]
    storage: str
    """An integer type, or `#dialect.name`."""
    separator: str | None = None
    is_quoted: bool = False
    format: str | None = None
    """Of its attribute, where that is not `<case>`."""

    @cached_property
    def members(self) -> dict[str, str]:
        """What Python calls each case."""
        return told_apart((case.name for case in self.cases), case_name)

    @property
    def is_attribute(self) -> bool:
        return self.storage[0] == "#"

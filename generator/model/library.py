"""Modules, and the definitions in them that are not part of the IR."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Literal

from attrs import frozen

from odsgen.generator.model.definitions import (
    Enum,
    Implementation,
    Kind,
    Op,
    Parametric,
    Rule,
)
from odsgen.generator.model.expressions import Expr
from odsgen.generator.model.patterns import Match
from odsgen.generator.model.sorts import Home, Ref, Sort
from odsgen.generator.runtime.support.diagnostics import Diagnostic, Span


@frozen
class Parameter:
    name: str
    sort: Sort
    default: Expr | None = None


@frozen(eq=False)
class Function:
    """An `alias`, a `def`, an `extern`, a `directive`, or a question of an interface."""

    keyword: str
    name: str
    ref: Ref
    doc: str
    span: Span
    parameters: tuple[Parameter, ...]
    result: Sort
    body: Expr | None = None
    path: str | None = None
    """`module:attribute`, for what Python provides."""
    may_decline: bool = False
    """Whether its result is optional."""
    text: str = ""
    """An alias's value, as it is written."""


@frozen(eq=False)
class Interface:
    ref: Ref
    doc: str
    span: Span
    questions: tuple[Function, ...]
    """Their keyword is `property` or `method`, and their body the default answer."""
    subject: Literal["op", "type", "attribute"] = "op"


@frozen(eq=False)
class TraitDefinition:
    ref: Ref
    doc: str
    span: Span
    is_in_runtime: bool


@frozen
class Extension:
    op: str
    implementation: Implementation
    definition: Op | None = None
    """The op, as far as its signature, where an `.ods` file defines it."""
    among: Kind | None = None
    """The types or the attributes that it extends. Then `op` is how they are written."""

    @property
    def op_class(self) -> Ref | None:
        return self.definition.ref if self.definition else None


@frozen
class Meaning:
    """A `means` clause that an `extend` gives to an op."""

    op: Op
    """As far as its signature."""
    rule: Rule

    @property
    def span(self) -> Span:
        return self.rule.span


@frozen
class PatternRule(Rule):
    """A `rewrite`, or a `convert` of an op."""

    pattern: Match


@frozen
class InterfaceRule(Rule):
    """In a pass, a rule for every op that has the interface. It sees only `self`."""

    interface: Ref
    """Or a trait."""
    is_in_runtime: bool = False
    """Whether it is a trait that the runtime defines."""


@frozen
class TypeRule:
    source: Expr
    name: str
    replacement: Expr
    """A type; in a pass, also a list of them."""
    guard: Expr | None
    text: str
    is_attribute: bool = False
    """Then the source is an attribute, an enum's case or a `family` of attributes, and the
    replacement an attribute, a case or an integer."""


@frozen(eq=False)
class Pass:
    """It has a `path`, or `steps`, or else rules."""

    name: str
    ref: Ref
    doc: str
    span: Span
    path: str | None = None
    """`module:function`, for a pass in Python."""
    steps: tuple[Pass | str, ...] | None = None
    """Each without its rules. A string is the flag of a pass that is declared nowhere."""
    lowers: tuple[str, ...] = ()
    lowered_interfaces: tuple[Ref, ...] = ()
    """What its `lowers` clause names besides dialects."""
    rules: tuple[PatternRule, ...] = ()
    interface_rules: tuple[InterfaceRule, ...] = ()
    type_rules: tuple[TypeRule, ...] = ()

    @property
    def flag(self) -> str:
        return self.name.replace("_", "-")


@frozen
class Setting:
    key: str
    value: Expr
    appends: bool
    span: Span


@frozen
class Group:
    """A `device` or a `cost` block."""

    keyword: Literal["device", "cost"]
    key: str
    entries: tuple[Setting | Group, ...]
    span: Span
    copies: int | None = None
    base: Target | str | None = None
    """A device inherits from a target, and a cost model from another model."""


@frozen(eq=False)
class Target:
    name: str
    home: Home
    doc: str
    span: Span
    entries: tuple[Setting | Group, ...]
    base: Target | None


@frozen
class Facts:
    """A `features` or a `cpus` table: each name, with the features that it brings."""

    title: str
    rows: tuple[tuple[str, tuple[str, ...]], ...]


@frozen(eq=False)
class Module:
    home: Home
    is_dialect: bool
    doc: str
    files: tuple[Path, ...]
    ops: tuple[Op, ...]
    parametrics: tuple[Parametric, ...]
    enums: tuple[Enum, ...]
    interfaces: tuple[Interface, ...]
    traits: tuple[TraitDefinition, ...]
    functions: tuple[Function, ...]
    extensions: tuple[Extension, ...]
    rules: tuple[PatternRule, ...]
    type_rules: tuple[TypeRule, ...]
    targets: tuple[Target, ...]
    facts: tuple[Facts, ...]
    passes: tuple[Pass, ...]
    meanings: tuple[Meaning, ...]

    @property
    def name(self) -> str:
        return self.home.name


@frozen(eq=False)
class Library:
    modules: tuple[Module, ...]
    """Those that were asked for, and the users' own that they use."""
    files: tuple[Path, ...]
    """Every file that was read."""
    homes: Mapping[str, Home]
    """Of each dialect whose types or attributes a module spells."""
    definitions: Mapping[
        Ref, Enum | Parametric | Function | Interface | TraitDefinition
    ]
    """All that the modules refer to, built-in ones too."""
    built: Mapping[Ref, Op]
    """The ops that expressions make, each as far as its signature."""
    warnings: tuple[Diagnostic, ...] = ()

    def op_named(self, name: str) -> Op | None:
        ops = (op for module in self.modules for op in module.ops)
        return next((op for op in ops if op.name == name), None)

    def evaluable(self, ref: Ref) -> object:
        return self.definitions.get(ref)

    def extensions(self, interface: Ref) -> list[Extension]:
        found = (each for module in self.modules for each in module.extensions)
        return [each for each in found if each.implementation.interface == interface]

    def parametrics(self, name: str) -> Iterator[Ref]:
        for ref, found in self.definitions.items():
            if isinstance(found, Parametric) and found.name == name:
                yield ref

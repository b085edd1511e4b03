"""Everything that a generated op class says about its op."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property, partial
from typing import Any, ClassVar, NamedTuple, Protocol

from xdsl.dialects.builtin import i32
from xdsl.ir import Attribute, Operation
from xdsl.traits import OpTrait
from xdsl.utils.exceptions import VerifyException

from odsgen.generator.runtime.expressions.externs import Extern
from odsgen.generator.runtime.expressions.scope import Parts, Scope, Typed
from odsgen.generator.runtime.fields import kinds, list_kinds
from odsgen.generator.runtime.fields.declarations import (
    Attr,
    Check,
    Formula,
    RegionSlot,
    Slot,
    SuccessorSlot,
    evaluate,
)
from odsgen.generator.runtime.ir.xdsl_internals import operands_of, successors_of
from odsgen.generator.runtime.ops import traits as known_traits
from odsgen.generator.runtime.ops.interfaces import Answers, Interface
from odsgen.generator.runtime.ops.overloads import Overloads
from odsgen.generator.runtime.ops.requirements import Needs, as_needs
from odsgen.generator.runtime.ops.segments import Segments
from odsgen.generator.runtime.ops.signature import Signature
from odsgen.generator.runtime.support.diagnostics import Place
from odsgen.generator.runtime.support.environment import Unknown
from odsgen.generator.runtime.support.python_names import field_name
from odsgen.generator.runtime.types.type_sets import TypeSet, has_own_types

_IMPLICIT_PARTS = ("odsgen.generated.prelude", "ImplicitParts")
_SIZES = list_kinds.Array(kinds.Number(i32))


class DefinedOp(Operation):
    """An op of a generated class."""

    _definition: ClassVar[Definition]

    def _complete(self) -> None:
        """Supplies its `implicit_parts`."""
        raise NotImplementedError


def definition_of(op: Operation | type[Operation]) -> Definition | None:
    """None for an op of xDSL's, or an unregistered one."""
    return getattr(op, "_definition", None)


class Replacement(Protocol):
    """A way to replace an op: a rule, or a clause such as `fold`, `lower` or `wraps`."""

    @property
    def stage(self) -> str: ...
    @property
    def guard(self) -> Formula | None: ...
    @property
    def name(self) -> str: ...
    @property
    def place(self) -> Place: ...

    def evaluate(self, op: Operation) -> Any:
        """What stands for the op's results, or None where it does not apply."""


class ParentDialect(Protocol):
    """What rewriting an op needs of its dialect."""

    @property
    def constant_classes(self) -> Sequence[type[DefinedOp]]: ...

    def rewrites_for(self, root: str) -> Sequence[Replacement]: ...

    def meanings(self, op: str) -> Sequence[Replacement]: ...


def meanings_of(
    op: Operation, dialects: Sequence[ParentDialect] = ()
) -> Sequence[Replacement]:
    """Its `means` clauses, or else those that its dialect or one of `dialects` adds."""
    if (definition := definition_of(op)) is None:
        return ()
    added = (each.meanings(op.name) for each in (definition.dialect, *dialects))
    return definition.spec.meanings or next(filter(None, added), ())


class Intrinsic(NamedTuple):
    """The call of an LLVM intrinsic that a raw op stands for."""

    name: str
    arguments: Formula | None = None
    """By default the operands, then the attributes."""
    when: Formula | None = None


class Instruction(NamedTuple):
    """An `llvm` or a `selects` clause."""

    text: str | Formula
    when: Formula | None = None


class Spec(NamedTuple):
    """What generated code returns from an op class's `_define`."""

    dialect: Any = None
    generics: Mapping[str, TypeSet] = {}
    """The open ones. The finite ones are columns of `overloads`."""
    overloads: Overloads | None = None
    llvm_overloads: Overloads | None = None
    """For a raw or a `Dual` op, the table in LLVM's types."""
    operands: Sequence[Slot] = ()
    attributes: Sequence[Attr] = ()
    results: Sequence[Slot] = ()
    regions: Sequence[RegionSlot] = ()
    successors: Sequence[SuccessorSlot] = ()
    traits: Sequence[OpTrait] = ()
    effects: Sequence[known_traits.Effect] = ()
    interfaces: Mapping[type[Interface], Answers] = {}
    checks: Sequence[Check] = ()
    target_checks: Sequence[Check] = ()
    requires: Needs | str | Formula | None = None
    format: str | None = None
    directives: Mapping[str, Extern] = {}
    folds: Sequence[Replacement] = ()
    lowerings: Sequence[Replacement] = ()
    meanings: Sequence[Replacement] = ()
    intrinsics: Sequence[Intrinsic] = ()
    instructions: Sequence[Instruction] = ()
    selects: Sequence[Instruction] = ()
    is_raw: bool = False


def raw(native: Any, intrinsic: Intrinsic) -> Spec:
    """The raw op of a native one: the same op on LLVM's types, with nothing to decide."""
    spec: Spec = native._definition.spec
    traits = [t for t in spec.traits if not isinstance(t, known_traits.Unrollable)]
    # A check may ask about a dialect's own type, of which only the LLVM form is left.
    keeps_checks = not any(map(has_own_types, spec.generics.values()))
    return spec._replace(
        is_raw=True,
        checks=spec.checks if keeps_checks else (),
        intrinsics=[intrinsic],
        traits=traits,
        folds=(),
        lowerings=(),
        meanings=(),
    )


class Definition:
    """A `Spec`, with what follows from it worked out once."""

    def __init__(self, name: str, spec: Spec) -> None:
        self.name = name
        self.dialect: ParentDialect = spec.dialect
        self.spec = spec
        self.is_raw = spec.is_raw
        self._trait_classes = {c for trait in spec.traits for c in type(trait).__mro__}
        self.effects = spec.effects
        self.interfaces = spec.interfaces
        self.implicit_parts: Answers = {}
        """Its answers to the prelude's `ImplicitParts`, if it has that."""
        for interface, answers in spec.interfaces.items():
            if (interface.__module__, interface.__name__) == _IMPLICIT_PARTS:
                self.implicit_parts = answers
        self.attributes = {attr.name: attr for attr in spec.attributes}
        even_operands = self.has(known_traits.SameVariadicOperandSize)
        even_results = self.has(known_traits.SameVariadicResultSize)
        self.operands = Segments(name, "operand", spec.operands, even_operands)
        self.results = Segments(name, "result", spec.results, even_results)
        self.regions = Segments(name, "region", spec.regions)
        self.successors = Segments(name, "successor", spec.successors)
        sizes = [self.operands.attribute, self.results.attribute]
        sizes += [slot.sizes for slot in spec.operands]
        self.size_attributes = set(filter(None, sizes))
        passed = {name for each in spec.successors for name in each.operands or ()}
        self.nested = [s for s in spec.operands if s.sizes and s.name not in passed]
        """The lists of lists. Those of successors count as flat lists with sizes."""
        self.slots: dict[str, Slot | RegionSlot | SuccessorSlot] = {
            slot.name: slot
            for group in (spec.operands, spec.results, spec.regions, spec.successors)
            for slot in group
        }
        self.properties = {*self.attributes, *self.size_attributes}
        self.defaults = {
            attr.name: attr.default
            for attr in spec.attributes
            if attr.default is not None and not attr.optional
        }
        is_constant = self.has(known_traits.ConstantLike) and spec.attributes
        self.constant_attribute = spec.attributes[0].name if is_constant else None
        self.signatures = [self._signature(lowered=spec.is_raw)]
        if self.has(known_traits.Dual):
            self.signatures.append(self._signature(lowered=True))

    @cached_property
    def checked_traits(self) -> list[OpTrait]:
        """Those that have something to say about one op alone."""
        return [
            trait
            for trait in self.spec.traits
            if type(trait).verify is not OpTrait.verify
            and not isinstance(trait, known_traits.STRUCTURAL)
        ]

    def has(self, trait: type[OpTrait]) -> bool:
        return trait in self._trait_classes

    def family_of(self, slot: Slot) -> str | None:
        """The name of the dialect's type that the slot always has, if there is one."""
        allowed: Any = slot.type
        if self.spec.overloads and slot.name in self.spec.overloads.columns:
            allowed = self.spec.overloads.rows[0][slot.name]
        elif isinstance(allowed, str):
            allowed = self.spec.generics.get(allowed)
        elif callable(allowed):
            with suppress(Unknown):
                allowed = allowed(Scope())
        if isinstance(allowed, Attribute):
            return allowed.name
        return getattr(allowed, "family", None)

    def _signature(self, lowered: bool) -> Signature:
        spec = self.spec
        return Signature(
            self.name,
            spec.generics,
            (lowered and spec.llvm_overloads) or spec.overloads,
            spec.operands,
            spec.results,
            spec.attributes,
            unrollable=self.has(known_traits.Unrollable),
            lowered=lowered,
        )

    def parts(self, op: Operation) -> Parts:
        """Raises where the op has the wrong number of operands, results or regions."""
        properties = op.properties
        parts = Parts(self, properties, op)
        values = self.operands.split(operands_of(op), properties)
        values |= self.results.split(op.results, properties)
        parts.types = {name: [v.type for v in group] for name, group in values.items()}
        if op.regions or self.spec.regions:
            values |= self.regions.split(op.regions, properties)
        if successors_of(op) or self.spec.successors:
            values |= self.successors.split(successors_of(op), properties)
        parts.values = values
        return parts

    def implicit_attributes(self, parts: Parts) -> dict[str, Attribute]:
        answer = self.implicit_parts.get("attributes_")
        given = answer(Scope(parts)) if answer else {}
        return {name: self.attributes[name].kind.wrap(given[name]) for name in given}

    def check_types(self, parts: Parts) -> Signature:
        return self._by_some_signature(Signature.check, parts)

    def infer_types(self, parts: Parts) -> None:
        self._by_some_signature(Signature.infer, parts)

    def _by_some_signature(
        self, action: Callable[[Signature, Parts], None], parts: Parts
    ) -> Signature:
        if len(self.signatures) == 1:
            action(self.signatures[0], parts)
            return self.signatures[0]
        faults, given = [], parts.types
        for signature in self.signatures:
            parts.types, parts.generics = dict(given), {}
            try:
                action(signature, parts)
            except VerifyException as fault:
                faults.append(fault)
            else:
                return signature
        raise VerifyException(
            f"{faults[0]}\nnote: it also takes the LLVM form of all its types, but not a mix"
        )

    def needs(self, op: Operation) -> Needs:
        """The features that this op, with these types, asks of a target."""
        requires = self.spec.requires
        if callable(requires):
            scope, what = Scope(self.parts(op)), "its `requires` clause"
            try:
                return as_needs(evaluate(requires, scope, self.name, what))
            except Unknown as fault:
                if self.spec.is_raw:  # Its native op was asked.
                    return as_needs(True)
                message = f"{self.name}: {what} has no value here: {fault}"
                raise VerifyException(message) from None
        return as_needs(True if requires is None else requires)

    @cached_property
    def readers(self) -> dict[str, Callable[[Parts], Any]]:
        """How each name in the op's expressions gets its value."""
        spec = self.spec
        readers: dict[str, Callable[[Parts], Any]] = {}
        for name in (*spec.generics, *self.signatures[0].finite_generics):
            readers[name] = partial(self._read_generic, name)
        for slot in self.slots.values():
            readers[slot.name] = partial(_read_values, slot.name, slot.arity)
        for sizes in filter(None, (slot.sizes for slot in spec.operands)):
            readers[sizes] = partial(_read_attribute, Attr(sizes, _SIZES))
        for attr in spec.attributes:
            readers[attr.name] = partial(_read_attribute, attr)
        return {field_name(name): reader for name, reader in readers.items()}

    def _read_generic(self, name: str, parts: Parts) -> Any:
        if not parts.generics and parts.op is not None:
            self._by_some_signature(Signature.bind, parts)
        if name not in parts.generics:
            raise Unknown(f"nothing gives `{name}` a type")
        return parts.generics[name]


def _read_values(name: str, arity: str, parts: Parts) -> Any:
    if parts.op is None and name in parts.types:
        found: Sequence[Any] = [Typed(type) for type in parts.types[name]]
    elif parts.op is not None and name in parts.values:
        found = parts.values[name]
    else:
        raise Unknown(f"`{name}` is not known yet")
    return tuple(found) if arity == "..." else found[0] if found else None


def _read_attribute(attr: Attr, parts: Parts) -> Any:
    attribute: Attribute | None = parts.attributes.get(attr.name)
    attr.check_kind(parts.definition.name if parts.definition else "", attribute)
    return attr.read(attribute)

"""Turns builtin types into LLVM's, by `convert` rules and any that it is given."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, NamedTuple

from xdsl.dialects.builtin import (
    DenseIntOrFPElementsAttr,
    FloatAttr,
    IntegerAttr,
    MemRefType,
    UnrankedMemRefType,
)
from xdsl.ir import Attribute, SSAValue, TypeAttribute
from xdsl.utils.exceptions import VerifyException

from odsgen.generator.runtime.attributes import dense
from odsgen.generator.runtime.attributes.float_bits import float_to_bits
from odsgen.generator.runtime.attributes.verbatim import as_dense
from odsgen.generator.runtime.expressions import constants
from odsgen.generator.runtime.expressions.functions import as_list
from odsgen.generator.runtime.expressions.scope import scope_with
from odsgen.generator.runtime.fields.declarations import Formula
from odsgen.generator.runtime.rewriting.rewriter import REWRITER
from odsgen.generator.runtime.support.environment import (
    INDEX_BITS,
    UNDEFINED,
    Unknown,
    need,
    using,
)
from odsgen.generator.runtime.support.language import Same, function
from odsgen.generator.runtime.targets.description import TARGET, Description
from odsgen.generator.runtime.types import type_functions as types
from odsgen.generator.runtime.types.memory_spaces import (
    as_attribute,
    as_case,
    memory_space,
    with_space,
)
from odsgen.generator.runtime.types.type_sets import (
    Float,
    LLVMType,
    TypeSet,
    has_own_types,
    isa,
)

_DEEPEST = 64

CONVERTER: ContextVar[TypeConverter | None] = ContextVar("converter", default=None)


class NoLLVMType(ValueError, VerifyException):
    """It makes a rule decline, also from inside an extern."""


class TypeRule(NamedTuple):
    """A `convert` item for a type."""

    source: TypeSet | Attribute
    replacement: Formula
    guard: Formula | None = None
    name: str = "_"
    """What its expressions call the type."""
    is_attribute: bool = False

    def apply(self, subject: Attribute) -> Any:
        """What it becomes, or None where the rule is not for it."""
        if isinstance(subject, TypeAttribute) == self.is_attribute:
            return None
        named = as_case(subject)
        if not (named is self.source or isa(subject, self.source)):
            return None
        scope = scope_with({self.name: named})
        if self.guard is not None and not self.guard(scope):
            return None
        found = self.replacement(scope)
        return as_attribute(found) if self.is_attribute else found

    def __call__(self, type: Attribute) -> Attribute | None:
        """On the way to LLVM, the only attribute that matters is a memref's space."""
        if self.is_attribute and isinstance(type, MemRefType | UnrankedMemRefType):
            space = self.apply(type.memory_space)
            return None if space is None else with_space(type, space)
        found: Attribute | None = self.apply(type)
        return found


class TypeConverter:
    def __init__(
        self,
        target: Description,
        rules: Sequence[Callable[[Attribute], Attribute | None]],
    ) -> None:
        """The first rule that gives a type is used, again and again until it is LLVM's."""
        self.target = target
        self.index_bits: int = target.get("index_bits")
        self._rules = rules
        self._known: dict[Attribute, Attribute | None] = {}
        self._failures: dict[Attribute, str] = {}
        self._depth = 0

    @contextmanager
    def in_force(self) -> Iterator[None]:
        """Expressions see this converter, its target and its width of `index`."""
        with (
            using(CONVERTER, self),
            using(TARGET, self.target),
            using(INDEX_BITS, self.index_bits),
        ):
            yield

    def convert(self, type: Attribute) -> Attribute | None:
        """The type itself where it is LLVM's already; None where the target lacks it."""
        try:
            found = self._known[type]
        except KeyError:
            found = self._known[type] = self._apply_rules(type)
        return type if found is _SAME else found

    def lowered(self, type: Attribute) -> Attribute:
        if (found := self.convert(type)) is None:
            why = self._failures.get(type, "")
            raise NoLLVMType(
                f"{type} has no LLVM type on the target {self.target.name}{why}"
            )
        return found

    def space(self, memref: Attribute) -> int:
        """Its address space in LLVM, which a `convert` rule may have chosen."""
        scalar = with_space(types.memref((), types.elem(memref)), memory_space(memref))
        descriptor: Any = self.lowered(
            memref if isinstance(memref, MemRefType) else scalar
        )
        return int(descriptor.members[0].address_space)

    def _apply_rules(self, type: Attribute) -> Attribute | None:
        if self._depth > _DEEPEST:
            return None
        self._depth += 1
        try:
            with self.in_force():
                found = next(filter(None, (rule(type) for rule in self._rules)), None)
                if found is None or found == type:
                    return _SAME if found and found in LLVMType else None
                return self.convert(found)
        except (Unknown, VerifyException, *UNDEFINED) as fault:
            if has_own_types(type) or "#" in str(type):
                self._failures[type] = f"; its `convert` rule has no value: {fault}"
            return None
        finally:
            self._depth -= 1


_SAME: Any = object()


@function()
def lowered(item: Same) -> Same:
    """A type, a value, a constant's attribute or a list of those, converted to LLVM or by the pass."""
    converter = need(CONVERTER)
    if item is None or isinstance(item, constants.Constant):
        return item and item._replace(type=lowered(item.type))
    if isinstance(item, tuple | list):
        return tuple(part for each in item for part in as_list(lowered(each)))
    if isinstance(item, SSAValue):
        rewriter: Any = need(REWRITER)
        return rewriter.lowered(item)
    if isinstance(item, IntegerAttr):
        return constants.make_attribute(item.value.data, converter.lowered(item.type))
    item = as_dense(item)
    if isinstance(item, DenseIntOrFPElementsAttr):
        element = converter.lowered(types.elem(item.type))
        whole = types.with_elem(item.type, element)
        if not types.shape(whole) and whole.name == "vector":
            whole = types.vector(1, element)
        if whole == item.type:
            return item
        old: Any = types.elem(item.type)
        numbers = dense.dense_numbers(item)
        if old in Float and element not in Float:
            numbers = [float_to_bits(number, old) for number in numbers]
        return constants.make_attribute(numbers, whole)
    if not isinstance(item, FloatAttr):
        return converter.lowered(item)
    # LLVM takes the attribute of a small float for the integer that holds its bits.
    type = converter.lowered(item.type)
    is_kept = type == item.type or type not in Float
    return item if is_kept else constants.make_attribute(item.value.data, type)

"""Turns builtin types into LLVM's, by `convert` rules and any that it is given."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, NamedTuple

from xdsl.dialects.builtin import DenseIntOrFPElementsAttr, FloatAttr, IntegerAttr
from xdsl.ir import Attribute
from xdsl.utils.exceptions import VerifyException

from odsgen.generator.runtime.attributes import dense
from odsgen.generator.runtime.attributes.verbatim import as_dense
from odsgen.generator.runtime.expressions import constants
from odsgen.generator.runtime.expressions.scope import scope_with
from odsgen.generator.runtime.fields.declarations import Formula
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
from odsgen.generator.runtime.types.type_sets import (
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

    def __call__(self, type: Attribute) -> Attribute | None:
        if not isa(type, self.source):
            return None
        scope = scope_with({self.name: type})
        if self.guard is not None and not self.guard(scope):
            return None
        found: Attribute = self.replacement(scope)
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
            if has_own_types(type):
                self._failures[type] = f"; its `convert` rule has no value: {fault}"
            return None
        finally:
            self._depth -= 1


_SAME: Any = object()


@function()
def lowered(item: Same) -> Same:
    """A type, a list of types or a constant's attribute, converted to LLVM."""
    converter = need(CONVERTER)
    if isinstance(item, tuple | list):
        return tuple(map(lowered, item))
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
        return constants.make_attribute(dense.dense_numbers(item), whole)
    return item if isinstance(item, FloatAttr) else converter.lowered(item)

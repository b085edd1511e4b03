"""Turns builtin types into LLVM's, by `convert` rules and the parts that it is given."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from xdsl.dialects.builtin import DenseIntOrFPElementsAttr, FloatAttr, IntegerAttr
from xdsl.ir import Attribute, SSAValue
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
from odsgen.generator.runtime.targets.description import TARGET
from odsgen.generator.runtime.types import type_functions as types
from odsgen.generator.runtime.types.type_sets import (
    LLVMType,
    TypeSet,
    has_own_types,
    isa,
)

if TYPE_CHECKING:
    from odsgen.generator.runtime.rewriting.conversion import Converting
    from odsgen.generator.runtime.targets import Description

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

    def __call__(self, type: Attribute) -> Attribute | None:
        if not isa(type, self.source):
            return None
        scope = scope_with({self.name: type})
        if self.guard is not None and not self.guard(scope):
            return None
        found: Attribute = self.replacement(scope)
        return found


class MemRefPassing(Protocol):
    """How a memref crosses a function boundary. A descriptor is its form inside."""

    carries_results: bool
    """Whether a result also travels as an argument does, and not as its descriptor."""

    def argument_types(
        self, memref: Attribute, converter: TypeConverter
    ) -> Sequence[Attribute]:
        """The LLVM parameters that carry it. Raises ValueError where none can."""

    def send(
        self, descriptor: SSAValue, memref: Attribute, rewriter: Converting
    ) -> Sequence[SSAValue]:
        """The caller's side: the values for those parameters."""

    def receive(
        self, values: Sequence[SSAValue], memref: Attribute, rewriter: Converting
    ) -> SSAValue:
        """The callee's side: the descriptor again."""


class ResultPassing(Protocol):
    """How a function's results, already of LLVM's types, get back to its caller."""

    def signature(
        self, results: Sequence[Attribute]
    ) -> tuple[Sequence[Attribute], Attribute | None]:
        """The parameters to put before the function's own, and its return type."""

    def give(
        self,
        values: Sequence[SSAValue],
        extra: Sequence[SSAValue],
        rewriter: Converting,
    ) -> SSAValue | None:
        """The callee's side: the value to return. `extra` holds those parameters."""

    def prepare(
        self, results: Sequence[Attribute], rewriter: Converting
    ) -> Sequence[SSAValue]:
        """The caller's side, before the call: the values for those parameters."""

    def take(
        self,
        returned: SSAValue | None,
        extra: Sequence[SSAValue],
        results: Sequence[Attribute],
        rewriter: Converting,
    ) -> Sequence[SSAValue]:
        """The caller's side, after the call: the results."""


class TypeConverter:
    def __init__(
        self,
        target: Description,
        rules: Sequence[Callable[[Attribute], Attribute | None]],
        memrefs: MemRefPassing | None = None,
        results: ResultPassing | None = None,
    ) -> None:
        """The first rule that gives a type is used, again and again until it is LLVM's."""
        self.target = target
        self.index_bits: int = target.get("index_bits")
        self.memrefs = memrefs
        self.results = results
        self._rules = rules
        self._known: dict[Attribute, Attribute | None] = {}
        self._failures: dict[Attribute, str] = {}
        self._depth = 0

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
            with (
                using(CONVERTER, self),
                using(TARGET, self.target),
                using(INDEX_BITS, self.index_bits),
            ):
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


def lowered(item: Any) -> Any:
    """The LLVM form of a type, of a list of types, or of a constant's attribute."""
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
        return (
            item
            if whole == item.type
            else constants.make_attribute(dense.dense_numbers(item), whole)
        )
    return item if isinstance(item, FloatAttr) else converter.lowered(item)

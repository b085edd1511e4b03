"""Calling conventions: how memrefs and results cross a function's boundary."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, Protocol

from xdsl.dialects.builtin import DYNAMIC_INDEX, UnrankedMemRefType
from xdsl.ir import Attribute, SSAValue

from odsgen.compiler.lowering.descriptors import (
    ALIGNED,
    field_of,
    pack,
    positions,
    struct_of,
)
from odsgen.generated import llvm
from odsgen.generator.runtime.rewriting.conversion import ConversionRewriter
from odsgen.generator.runtime.rewriting.type_converter import TypeConverter
from odsgen.generator.runtime.targets import Description
from odsgen.generator.runtime.types import type_functions as types


class MemRefPassing(Protocol):
    """How a memref crosses a function boundary. A descriptor is its form inside."""

    carries_results: bool
    """Whether a result also travels as an argument does, and not as its descriptor."""

    def argument_types(
        self, memref: Attribute, converter: TypeConverter
    ) -> Sequence[Attribute]:
        """The LLVM parameters that carry it. Raises ValueError where none can."""

    def send(
        self, descriptor: SSAValue, memref: Attribute, rewriter: ConversionRewriter
    ) -> Sequence[SSAValue]:
        """The caller's side: the values for those parameters."""

    def receive(
        self,
        values: Sequence[SSAValue],
        memref: Attribute,
        rewriter: ConversionRewriter,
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
        rewriter: ConversionRewriter,
    ) -> SSAValue | None:
        """The callee's side: the value to return. `extra` holds those parameters."""

    def prepare(
        self, results: Sequence[Attribute], rewriter: ConversionRewriter
    ) -> Sequence[SSAValue]:
        """The caller's side, before the call: the values for those parameters."""

    def take(
        self,
        returned: SSAValue | None,
        extra: Sequence[SSAValue],
        results: Sequence[Attribute],
        rewriter: ConversionRewriter,
    ) -> Sequence[SSAValue]:
        """The caller's side, after the call: the results."""


class LLVMTypeConverter(TypeConverter):
    """A type converter with a calling convention; by default, stock MLIR's."""

    def __init__(
        self,
        target: Description,
        rules: Sequence[Callable[[Attribute], Attribute | None]],
        memrefs: MemRefPassing | None = None,
        results: ResultPassing | None = None,
    ) -> None:
        super().__init__(target, rules)
        self.memrefs: MemRefPassing = memrefs or Descriptors()
        self.results: ResultPassing = results or StructResults()


class Descriptors:
    """Field by field, as stock MLIR does."""

    carries_results = False

    def argument_types(
        self, memref: Attribute, converter: TypeConverter
    ) -> Sequence[Attribute]:
        descriptor: Any = converter.lowered(memref)
        if isinstance(memref, UnrankedMemRefType):
            return list(descriptor.members)
        pointer, _, word, *_ = descriptor.members
        return [pointer, pointer, *[word] * (1 + 2 * types.rank(memref))]

    def send(
        self, descriptor: SSAValue, memref: Attribute, rewriter: ConversionRewriter
    ) -> Sequence[SSAValue]:
        return [field_of(rewriter, descriptor, at) for at in positions(memref)]

    def receive(
        self,
        values: Sequence[SSAValue | int],
        memref: Attribute,
        rewriter: ConversionRewriter,
    ) -> SSAValue:
        """A field may also be given as a number."""
        return pack(rewriter, memref, values)


class BarePointers:
    """One pointer, for a memref whose type says all the rest."""

    carries_results = True

    def argument_types(
        self, memref: Attribute, converter: TypeConverter
    ) -> Sequence[Attribute]:
        if DYNAMIC_INDEX in self._layout(memref):
            raise ValueError(
                f"{memref} cannot be a bare pointer, which carries no size, stride or offset"
            )
        return Descriptors().argument_types(memref, converter)[:1]

    def send(
        self, descriptor: SSAValue, memref: Attribute, rewriter: ConversionRewriter
    ) -> Sequence[SSAValue]:
        return [field_of(rewriter, descriptor, ALIGNED)]

    def receive(
        self,
        values: Sequence[SSAValue],
        memref: Attribute,
        rewriter: ConversionRewriter,
    ) -> SSAValue:
        return pack(rewriter, memref, [*values, *values, *self._layout(memref)])

    def _layout(self, memref: Attribute) -> tuple[int, ...]:
        return types.offset(memref), *types.shape(memref), *types.strides(memref)


class StructResults:
    """Several results are the members of one struct, as in stock MLIR."""

    def signature(
        self, results: Sequence[Attribute]
    ) -> tuple[Sequence[Attribute], Attribute | None]:
        if len(results) < 2:
            return (), next(iter(results), None)
        return (), llvm.StructType(results)

    def give(
        self,
        values: Sequence[SSAValue],
        extra: Sequence[SSAValue],
        rewriter: ConversionRewriter,
    ) -> SSAValue | None:
        if len(values) < 2:
            return next(iter(values), None)
        whole = llvm.StructType([value.type for value in values])
        return struct_of(rewriter, whole, values)

    def prepare(
        self, results: Sequence[Attribute], rewriter: ConversionRewriter
    ) -> Sequence[SSAValue]:
        return ()

    def take(
        self,
        returned: SSAValue | None,
        extra: Sequence[SSAValue],
        results: Sequence[Attribute],
        rewriter: ConversionRewriter,
    ) -> Sequence[SSAValue]:
        if len(results) < 2:
            return [returned] if returned else []
        return [
            rewriter.value(llvm.ExtractvalueOp, returned, position=[at])
            for at in range(len(results))
        ]

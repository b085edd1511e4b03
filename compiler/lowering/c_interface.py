"""The convention of `llvm.emit_c_interface`, which passes no struct by value."""

from __future__ import annotations

from collections.abc import Sequence

from xdsl.dialects.builtin import FunctionType
from xdsl.ir import Attribute, SSAValue

from odsgen.compiler.lowering.boundary import Boundary
from odsgen.compiler.lowering.conventions import StructResults
from odsgen.compiler.lowering.memory import on_stack
from odsgen.generated import llvm
from odsgen.generator.runtime.rewriting.conversion import ConversionRewriter
from odsgen.generator.runtime.rewriting.type_converter import TypeConverter

WANTED = "llvm.emit_c_interface"
_POINTER = llvm.PtrType()


def symbol(name: str) -> str:
    return f"_mlir_ciface_{name}"


def c_boundary(type: FunctionType, converter: TypeConverter) -> Boundary:
    pointers = DescriptorPointers()
    return Boundary(type, converter, pointers, _ResultPointer(), unranked=pointers)


class DescriptorPointers:
    carries_results = False

    def argument_types(
        self, memref: Attribute, converter: TypeConverter
    ) -> Sequence[Attribute]:
        return [_POINTER]

    def send(
        self, descriptor: SSAValue, memref: Attribute, rewriter: ConversionRewriter
    ) -> Sequence[SSAValue]:
        place = on_stack(1, descriptor.type)
        rewriter.build(llvm.StoreOp, descriptor, place)
        return [place]

    def receive(
        self,
        values: Sequence[SSAValue],
        memref: Attribute,
        rewriter: ConversionRewriter,
    ) -> SSAValue:
        return rewriter.value(llvm.LoadOp, values[0], res=memref)


class _ResultPointer(StructResults):
    """A struct comes back through a pointer, which is the first parameter."""

    def _struct(self, results: Sequence[Attribute]) -> Attribute | None:
        _, whole = super().signature(results)
        return whole if isinstance(whole, llvm.StructType) else None

    def signature(
        self, results: Sequence[Attribute]
    ) -> tuple[Sequence[Attribute], Attribute | None]:
        if self._struct(results):
            return [_POINTER], None
        return super().signature(results)

    def give(
        self,
        values: Sequence[SSAValue],
        extra: Sequence[SSAValue],
        rewriter: ConversionRewriter,
    ) -> SSAValue | None:
        whole = super().give(values, (), rewriter)
        if not extra:
            return whole
        rewriter.build(llvm.StoreOp, whole, extra[0])
        return None

    def prepare(
        self, results: Sequence[Attribute], rewriter: ConversionRewriter
    ) -> Sequence[SSAValue]:
        whole = self._struct(results)
        return [on_stack(1, whole)] if whole else []

    def take(
        self,
        returned: SSAValue | None,
        extra: Sequence[SSAValue],
        results: Sequence[Attribute],
        rewriter: ConversionRewriter,
    ) -> Sequence[SSAValue]:
        if extra:
            returned = rewriter.value(llvm.LoadOp, extra[0], res=self._struct(results))
        return super().take(returned, (), results, rewriter)

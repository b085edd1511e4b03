"""How the arguments and the results of one function type cross in LLVM."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from xdsl.dialects.builtin import (
    FunctionType,
    IntegerType,
    MemRefType,
    UnrankedMemRefType,
)
from xdsl.ir import Attribute, Block, SSAValue

from odsgen.compiler.lowering.conventions import (
    Descriptors,
    LLVMTypeConverter,
    MemRefPassing,
    ResultPassing,
)
from odsgen.compiler.lowering.memory import relocated
from odsgen.compiler.lowering.widening import Attributes, dictionaries, extended
from odsgen.generated import llvm
from odsgen.generator.runtime.rewriting.conversion import ConversionRewriter
from odsgen.generator.runtime.rewriting.type_converter import TypeConverter
from odsgen.generator.runtime.support.diagnostics import error


class Boundary:
    def __init__(
        self,
        type: FunctionType,
        converter: TypeConverter,
        memrefs: MemRefPassing | None = None,
        results: ResultPassing | None = None,
        unranked: MemRefPassing | None = None,
    ) -> None:
        """By default the conventions are the converter's, which know only ranked memrefs."""
        assert isinstance(converter, LLVMTypeConverter)
        memrefs, results = memrefs or converter.memrefs, results or converter.results
        self._converter = converter
        self.memrefs = memrefs
        self._passing: dict[Any, MemRefPassing] = {
            MemRefType: memrefs,
            UnrankedMemRefType: unranked or Descriptors(),
        }
        self._results = results
        self.inputs, self.outputs = tuple(type.inputs), tuple(type.outputs)
        try:
            self.carriers = [self._carriers(each) for each in self.inputs]
            """For each argument, the types of the parameters that carry it."""
            self.returned = [self._returned_type(each) for each in self.outputs]
            self.extra, self.result = results.signature(self.returned)
            """The parameters that come before those, and LLVM's result."""
        except ValueError as fault:
            raise error(str(fault)) from None
        parameters = [*self.extra, *(t for group in self.carriers for t in group)]
        self.llvm_type = llvm.FuncType(self.result or llvm.VoidType(), parameters)

    def _carriers(self, type: Attribute) -> Sequence[Attribute]:
        lowered = self._converter.lowered(type)
        if passing := self._passing.get(type.__class__):
            return passing.argument_types(type, self._converter)
        return [lowered]

    def _returns_as_argument(self, type: Attribute) -> bool:
        return isinstance(type, MemRefType) and self.memrefs.carries_results

    def _returned_type(self, type: Attribute) -> Attribute:
        if not self._returns_as_argument(type):
            return self._converter.lowered(type)
        first, *others = self._carriers(type)
        if others:
            raise ValueError(
                f"{type} is passed as several values, so cannot be a result"
            )
        return first

    def _send(
        self, value: SSAValue, type: Attribute, rewriter: ConversionRewriter
    ) -> Sequence[SSAValue]:
        lowered, passing = rewriter.lowered(value), self._passing.get(type.__class__)
        return passing.send(lowered, type, rewriter) if passing else [lowered]

    def _receive(
        self, values: Sequence[SSAValue], type: Attribute, rewriter: ConversionRewriter
    ) -> SSAValue:
        passing = self._passing.get(type.__class__)
        return passing.receive(values, type, rewriter) if passing else values[0]

    def parameter_attributes(
        self, attrs: Sequence[Attributes], is_extended: bool
    ) -> list[Attributes]:
        """From those of each argument. `is_extended` is for a callee that may be C."""
        found: list[Attributes] = [{} for _ in self.extra]
        for own, type, group in zip(attrs, self.inputs, self.carriers, strict=True):
            found += self._spread(own, type, group, is_extended)
        return found

    def result_attributes(self, attrs: Attributes, is_extended: bool) -> Attributes:
        if self.returned != [self.result]:
            return {}
        return self._spread(attrs, self.outputs[0], self.returned, is_extended, True)[0]

    def _spread(
        self,
        attrs: Attributes,
        type: Attribute,
        carriers: Sequence[Attribute],
        is_extended: bool,
        is_result: bool = False,
    ) -> list[Attributes]:
        """What is said of a memref is said of its last pointer.

        A descriptor's two pointers may be equal, and only the aligned one is read through.
        """
        found = [attrs]
        if isinstance(type, UnrankedMemRefType):
            # Its pointer is to a descriptor, not to the elements.
            found = [{} for _ in carriers]
        elif isinstance(type, MemRefType):
            pointers = [
                n for n, t in enumerate(carriers) if isinstance(t, llvm.PtrType)
            ]
            found = [attrs if n in pointers[-1:] else {} for n in range(len(carriers))]
        if not is_extended:
            return found
        # LLVM's integers have lost their signedness.
        signed = [type] if isinstance(type, IntegerType) else carriers
        target = self._converter.target
        pairs = zip(found, signed, strict=True)
        return [extended(own, each, target, is_result) for own, each in pairs]

    def parameters(self, entry: Block) -> Iterator[Sequence[SSAValue]]:
        """Those of each argument."""
        start = len(self.extra)
        for group in self.carriers:
            yield entry.args[start : start + len(group)]
            start += len(group)

    def arguments(self, entry: Block, rewriter: ConversionRewriter) -> list[SSAValue]:
        """The callee's side: its arguments again, from the parameters that carry them."""
        pairs = zip(self.parameters(entry), self.inputs, strict=True)
        return [self._receive(values, type, rewriter) for values, type in pairs]

    def give(
        self, values: Sequence[SSAValue], entry: Block, rewriter: ConversionRewriter
    ) -> None:
        """The callee's side: returns the values."""
        sent = []
        for value, type in zip(values, self.outputs, strict=True):
            if self._returns_as_argument(type):
                sent.append(self._send(value, type, rewriter)[0])
            elif isinstance(type, UnrankedMemRefType):
                sent.append(relocated(rewriter.lowered(value), type, to_heap=True))
            else:
                sent.append(rewriter.lowered(value))
        extra = entry.args[: len(self.extra)]
        rewriter.build(llvm.ReturnOp, self._results.give(sent, extra, rewriter))

    def call(
        self,
        callee: str | SSAValue,
        values: Sequence[SSAValue],
        rewriter: ConversionRewriter,
        no_inline: bool = False,
        attributes: Sequence[Attributes] = (),
    ) -> list[SSAValue]:
        """`attributes` are those of the parameters."""
        extra = self._results.prepare(self.returned, rewriter)
        operands = [*([] if isinstance(callee, str) else [callee]), *extra]
        for value, type in zip(values, self.inputs, strict=True):
            operands += self._send(value, type, rewriter)
        name = callee if isinstance(callee, str) else None
        made = rewriter.build(
            llvm.CallOp,
            operands,
            name,
            no_inline=no_inline,
            arg_attrs=dictionaries(attributes),
            result=self.result,
        )
        taken = self._results.take(made.result, extra, self.returned, rewriter)
        pairs = zip(taken, self.outputs, strict=True)
        return [self._take(value, type, rewriter) for value, type in pairs]

    def _take(
        self, value: SSAValue, type: Attribute, rewriter: ConversionRewriter
    ) -> SSAValue:
        if self._returns_as_argument(type):
            return self._receive([value], type, rewriter)
        if isinstance(type, UnrankedMemRefType):
            return relocated(value, type, to_heap=False)
        return value

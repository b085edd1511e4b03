"""Lowers functions, returns and calls, by the conventions that the type converter was given."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from xdsl.dialects.builtin import DictionaryAttr, FunctionType, MemRefType
from xdsl.ir import Attribute, Block, Region, SSAValue

from odsgen.dialects.pipeline.lowering.conventions import BarePointers
from odsgen.generated import func, llvm
from odsgen.generator.runtime.conversion import Converting
from odsgen.generator.runtime.diagnostics import error
from odsgen.generator.runtime.symbols import lookup
from odsgen.generator.runtime.type_converter import TypeConverter
from odsgen.generator.runtime.walk import replace_uses

_EMPTY = DictionaryAttr({})


class Boundary:
    """How the arguments and the results of one function type cross in LLVM."""

    def __init__(
        self, type: FunctionType, converter: TypeConverter, is_bare: bool = False
    ) -> None:
        assert converter.memrefs is not None
        assert converter.results is not None
        self._converter = converter
        self._memrefs = BarePointers() if is_bare else converter.memrefs
        self._results = converter.results
        self.inputs, self.outputs = tuple(type.inputs), tuple(type.outputs)
        try:
            self.carriers = [self._carriers(each) for each in self.inputs]
            self._returned = [self._returned_type(each) for each in self.outputs]
        except ValueError as fault:
            raise error(str(fault)) from None
        self.extra, result = self._results.signature(self._returned)
        parameters = [*self.extra, *(t for group in self.carriers for t in group)]
        self.llvm_type = llvm.FuncType(result or llvm.VoidType(), parameters)
        self.result = result

    def _carriers(self, type: Attribute) -> Sequence[Attribute]:
        lowered = self._converter.lowered(type)
        is_memref = isinstance(type, MemRefType)
        return (
            self._memrefs.argument_types(type, self._converter)
            if is_memref
            else [lowered]
        )

    def _returned_type(self, type: Attribute) -> Attribute:
        """A memref that one value can carry returns as that; any other as its descriptor."""
        carriers = self._carriers(type)
        return carriers[0] if len(carriers) == 1 else self._converter.lowered(type)

    def _send(
        self, value: SSAValue, type: Attribute, rewriter: Converting
    ) -> Sequence[SSAValue]:
        lowered = rewriter.lowered(value)
        is_memref = isinstance(type, MemRefType)
        return self._memrefs.send(lowered, type, rewriter) if is_memref else [lowered]

    def _receive(
        self, values: Sequence[SSAValue], type: Attribute, rewriter: Converting
    ) -> SSAValue:
        is_memref = isinstance(type, MemRefType)
        return self._memrefs.receive(values, type, rewriter) if is_memref else values[0]

    def arguments(self, entry: Block, rewriter: Converting) -> Iterator[SSAValue]:
        """The callee's side: its arguments again, from the parameters that carry them."""
        start = len(self.extra)
        for type, group in zip(self.inputs, self.carriers, strict=True):
            yield self._receive(entry.args[start : start + len(group)], type, rewriter)
            start += len(group)

    def give(
        self, values: Sequence[SSAValue], entry: Block, rewriter: Converting
    ) -> None:
        sent = [
            (
                self._send(value, type, rewriter)[0]
                if len(self._carriers(type)) == 1
                else rewriter.lowered(value)
            )
            for value, type in zip(values, self.outputs, strict=True)
        ]
        extra = entry.args[: len(self.extra)]
        rewriter.build(llvm.ReturnOp, self._results.give(sent, extra, rewriter))

    def call(
        self,
        callee: str | SSAValue,
        values: Sequence[SSAValue],
        rewriter: Converting,
        no_inline: bool = False,
    ) -> list[SSAValue]:
        extra = self._results.prepare(self._returned, rewriter)
        operands = [*([] if isinstance(callee, str) else [callee]), *extra]
        for value, type in zip(values, self.inputs, strict=True):
            operands += self._send(value, type, rewriter)
        name = callee if isinstance(callee, str) else None
        made = rewriter.build(
            llvm.CallOp, operands, name, no_inline=no_inline, result=self.result
        )
        taken = self._results.take(made.result, extra, self._returned, rewriter)
        return [
            (
                self._receive([value], type, rewriter)
                if len(self._carriers(type)) == 1
                else value
            )
            for value, type in zip(taken, self.outputs, strict=True)
        ]


def _boundary(function: Any, rewriter: Converting) -> Boundary:
    """Of a function, which may be lowered already."""
    key = "boundary", function
    if key not in rewriter.shared:
        is_bare = "llvm.bareptr" in function.attributes
        rewriter.shared[key] = Boundary(
            function.function_type, rewriter.converter, is_bare
        )
    found: Boundary = rewriter.shared[key]
    return found


def function(op: func.FuncOp, rewriter: Converting) -> list[SSAValue]:
    boundary = _boundary(op, rewriter)
    is_local = op.sym_visibility == "private" and op.body.first_block
    made = rewriter.build(
        llvm.FuncOp,
        sym_name=op.sym_name,
        function_type=boundary.llvm_type,
        linkage="internal" if is_local else "external",
        arg_attrs=op.arg_attrs and _parameter_attributes(op.arg_attrs, boundary),
        res_attrs=(
            op.res_attrs if len(boundary.outputs) == 1 and boundary.result else None
        ),
        sym_visibility=op.sym_visibility,
        no_inline=op.no_inline,
        body=Region(),
    )
    made.attributes |= op.attributes
    made.attributes.pop("llvm.bareptr", None)
    rewriter.shared["boundary", made] = boundary
    if (old := op.body.first_block) is not None:
        entry = Block(arg_types=boundary.llvm_type.inputs)
        made.body.add_block(entry)
        rewriter.move_to(entry)
        for argument, value in zip(
            old.args, boundary.arguments(entry, rewriter), strict=True
        ):
            value._name = value._name or argument._name
            replace_uses(argument, rewriter.cast(value, argument.type))
        for inner in list(old.ops):
            inner.detach()
            entry.add_op(inner)
        op.body.detach_block(old)
        for block in op.body.blocks:
            rewriter.lower_arguments(block)
        op.body.move_blocks(made.body)
    return []


def _parameter_attributes(given: Sequence[Any], boundary: Boundary) -> list[Attribute]:
    """What is said of a memref is said of its pointers."""
    found = [_EMPTY] * len(boundary.extra)
    for attributes, group in zip(given, boundary.carriers, strict=True):
        pointers = [at for at, type in enumerate(group) if type.name == "llvm.ptr"]
        # A descriptor's two pointers may be equal, and only the aligned one is read.
        found += [
            attributes if len(group) == 1 or [at] == pointers[-1:] else _EMPTY
            for at in range(len(group))
        ]
    return list(found)


def return_(op: func.ReturnOp, rewriter: Converting) -> list[SSAValue]:
    owner: Any = op.parent_op()
    # A function that could not be lowered is reported already, and stays as it is.
    if owner.name == llvm.FuncOp.name:
        _boundary(owner, rewriter).give(op.operands_, owner.body.first_block, rewriter)
    return []


def call(op: Any, rewriter: Converting) -> list[SSAValue]:
    callee = op.callee
    if isinstance(callee, str):
        boundary = _boundary(lookup(op, callee), rewriter)
        return boundary.call(callee, op.operands, rewriter, op.no_inline)
    boundary = Boundary(callee.type, rewriter.converter)
    return boundary.call(rewriter.lowered(callee), op.callee_operands, rewriter)

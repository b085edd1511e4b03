"""Calls of the C library, whose functions are declared in the module when first needed."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from xdsl.dialects.builtin import FunctionType
from xdsl.ir import Attribute, Operation, Region, SSAValue
from xdsl.utils.exceptions import VerifyException

from odsgen.compiler.target.machine_description import fact, machine_of
from odsgen.generated import llvm
from odsgen.generator.runtime.ir import symbols
from odsgen.generator.runtime.ir.locations import place_of
from odsgen.generator.runtime.rewriting.conversion import ConversionRewriter
from odsgen.generator.runtime.rewriting.type_converter import TypeConverter
from odsgen.generator.runtime.support.diagnostics import Note, error
from odsgen.generator.runtime.types import type_functions as types


def size_type(converter: TypeConverter) -> Attribute:
    """C's `size_t`, which is as wide as a pointer whatever `index` is."""
    machine = machine_of(converter.target)
    bits = converter.target.get("pointer_bits") if machine else converter.index_bits
    return types.integer(bits)


def is_there(rewriter: ConversionRewriter) -> bool:
    return bool(fact(rewriter.converter.target, "has_c_library"))


def add_to_module(rewriter: ConversionRewriter, symbol: Operation) -> None:
    block = symbols.table_of(rewriter.root).regions[0].blocks[0]
    assert block.first_op is not None
    symbol.location = rewriter.root.location
    block.insert_op_before(symbol, block.first_op)
    symbols.remember(symbol)


def call(
    rewriter: ConversionRewriter,
    name: str,
    arguments: Sequence[SSAValue],
    result: Attribute | None = None,
    varargs: Sequence[SSAValue] | None = None,
) -> Any:
    """The result, or None. The module may declare the function, or define it for a bare target."""
    inputs, is_variadic = [v.type for v in arguments], varargs is not None
    wanted = llvm.FuncType(result or llvm.VoidType(), inputs, is_variadic)
    # Stock MLIR declares `puts` so, and its output may be lowered further here.
    without_result = llvm.FuncType(llvm.VoidType(), inputs, is_variadic)
    is_ignored = result != llvm.PtrType()
    found = symbols.symbols_in(symbols.table_of(rewriter.root)).get(name)
    if found is None:
        declaration = llvm.FuncOp(name, wanted, unnamed_addr="named", body=Region())
        add_to_module(rewriter, declaration)
    elif is_there(rewriter) and _is_defined(found):
        raise error(
            f"{rewriter.root.name} calls C's `{name}`, but the module defines its own @{name}",
            place_of(rewriter.root),
            Note("it is here; rename it", place_of(found)),
        )
    elif (declared := _llvm_type(found, rewriter)) == without_result and is_ignored:
        result, wanted = None, without_result
    elif declared != wanted:
        raise error(
            f"{rewriter.root.name} calls C's `{name}` as {wanted},"
            f" but the module has another @{name}",
            place_of(rewriter.root),
            Note("it is here", place_of(found)),
        )
    return rewriter.build(
        llvm.CallOp,
        [*arguments, *(varargs or ())],
        name,
        var_callee_type=wanted if is_variadic else None,
        result=result,
    ).result


def _is_defined(symbol: Operation) -> bool:
    """A declaration with a C interface gets a body."""
    has_body = any(region.first_block for region in symbol.regions)
    return has_body or "llvm.emit_c_interface" in symbol.attributes


def _llvm_type(function: Operation, rewriter: ConversionRewriter) -> Attribute | None:
    type = function.properties.get("function_type")
    if not isinstance(type, FunctionType):
        return type
    try:
        inputs = [rewriter.converter.lowered(each) for each in type.inputs]
        outputs = [rewriter.converter.lowered(each) for each in type.outputs]
    except VerifyException:
        return None
    if len(outputs) > 1:
        return None
    return llvm.FuncType(outputs[0] if outputs else llvm.VoidType(), inputs)

"""The LLVM IR of single ops, with names for their values."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from xdsl.dialects.builtin import SymbolRefAttr
from xdsl.ir import Attribute, Block, Operation, SSAValue
from xdsl.utils.exceptions import VerifyException

from odsgen.compiler.backend.llvm_ir.attributes import processor_words
from odsgen.compiler.backend.llvm_ir.constants import spell_numbers
from odsgen.compiler.backend.llvm_ir.spelling import (
    global_name,
    quoted,
    spell_part,
    spell_type,
)
from odsgen.compiler.lowering.intrinsic_calls import Call, call_of
from odsgen.compiler.lowering.streaming import MODES, streaming_mode
from odsgen.generated import llvm
from odsgen.generator.runtime.expressions.constants import Constant
from odsgen.generator.runtime.expressions.scope import applies, clause_value
from odsgen.generator.runtime.ir.locations import place_of
from odsgen.generator.runtime.rewriting.type_converter import TypeConverter
from odsgen.generator.runtime.support.diagnostics import error
from odsgen.generator.runtime.support.environment import SPELLING, UNDEFINED, using
from odsgen.generator.runtime.targets.description import TARGET

# No function takes or returns an AMX tile.
_TILE_AS_VECTOR = "<256 x i32>"


def returned_type(types: Iterable[Attribute]) -> str:
    """Several results are one struct."""
    spelled = list(map(spell_type, types))
    if len(spelled) > 1:
        return f"{{ {', '.join(spelled)} }}"
    return spelled[0] if spelled else "void"


def is_immediate(value: SSAValue) -> bool:
    definition = getattr(value.owner, "_definition", None)
    return bool(definition and definition.has(llvm.Immediate))


def _tag_of(block: Block) -> Any:
    return next(
        (op.properties["tag"] for op in block.ops if op.name == "llvm.blocktag"), None
    )


class Instructions:
    """For one function."""

    def __init__(self, converter: TypeConverter) -> None:
        self._converter = converter
        self._names: dict[SSAValue | Block | Operation, str] = {}

    def name(self, item: SSAValue | Block | Operation) -> str:
        if item not in self._names:
            if isinstance(item, SSAValue) and is_immediate(item):
                self._names[item] = self._clause(item.owner)
            elif isinstance(item, Block) and (tag := _tag_of(item)):
                self._names[item] = f"%tag{tag.id}"
            else:
                letter = "b" if isinstance(item, Block) else "v"
                self._names[item] = f"%{letter}{len(self._names)}"
        return self._names[item]

    def typed(self, value: SSAValue) -> str:
        return f"{spell_type(value.type)} {self.name(value)}"

    def lines(self, op: Operation) -> list[str]:
        if op.results and is_immediate(op.results[0]):
            return []
        try:
            call = call_of(op, self._converter)
            text = self._call(op, call) if call else self._clause(op)
        except (VerifyException, *UNDEFINED) as fault:
            message = f"{op.name} has no LLVM IR here: {fault}"
            raise error(message, place_of(op)) from None
        *before, last = text.split("\n")
        if [type.name for type in op.result_types] == [llvm.VoidType.name]:
            return [*before, last]
        if len(op.results) < 2:
            return [*before, "".join(f"{self.name(r)} = " for r in op.results) + last]
        whole = f"{returned_type(op.result_types)} {self.name(op)}"
        return [
            *before,
            f"{self.name(op)} = {last}",
            *(f"{self.name(r)} = extractvalue {whole}, {r.index}" for r in op.results),
        ]

    def _spell(self, part: Any) -> str:
        is_named = isinstance(part, SSAValue | Block)
        return self.name(part) if is_named else spell_part(part)

    def _clause(self, op: Any) -> str:
        with using(SPELLING, self._spell), using(TARGET, self._converter.target):
            for text, when in op._definition.spec.instructions:
                if not applies(op, when):
                    continue
                if isinstance(text, str):
                    return text
                return str(clause_value(op, text, "its LLVM IR"))
        if isinstance(op, llvm.CallIntrinsicOp):
            raise ValueError("the name of an intrinsic starts with `llvm.`")
        if not op._definition.spec.instructions:
            raise ValueError("`--emit mlir` keeps it for stock `mlir-translate`")
        raise ValueError("none of its `llvm` clauses applies")

    def _call(self, op: Operation, call: Call) -> str:
        flags = op.name.startswith("llvm.") and getattr(op, "fastmathFlags", None)
        words = str(flags).replace(",", "") + " " if flags else ""
        arguments = ", ".join(map(self._argument, call.arguments))
        return f"call {words}{returned_type(op.result_types)} {global_name(call.name)}({arguments})"

    def _argument(self, argument: SSAValue | Constant | str) -> str:
        if isinstance(argument, str):
            return f"metadata !{quoted(argument)}"
        if not isinstance(argument, Constant):
            return self.typed(argument)
        value, type = argument
        assert type is not None
        numbers = value if isinstance(value, tuple) else [value]
        return f"{spell_type(type)} {'poison' if value is None else spell_numbers(numbers, type)}"


def _names_a_symbol(op: Any) -> bool:
    return any(
        isinstance(value, SymbolRefAttr)
        and not value.root_reference.data.startswith("llvm.")
        for value in op.properties.values()
    )


def op_alone(op: Operation, converter: TypeConverter) -> str | None:
    """A module whose one function does just this op, to ask the back end about it.

    None if the op names a function or a global, without which it cannot be compiled. If only
    the text of its `llvm` clause names one, LLVM's failure `lacks_a_symbol`.
    """
    immediates = [value.owner for value in op.operands if is_immediate(value)]
    if any(map(_names_a_symbol, [op, *immediates])):
        return None
    instructions = Instructions(converter)
    inputs = dict.fromkeys(value for value in op.operands if not is_immediate(value))
    parameters, body = [], []
    for input in inputs:
        parameters.append(instructions.typed(input))
        if isinstance(input.type, llvm.X86AmxType):
            name = instructions.name(input)
            parameters[-1] = f"{_TILE_AS_VECTOR} {name}.lanes"
            cast = f"@llvm.x86.cast.vector.to.tile({parameters[-1]})"
            body.append(f"{name} = call x86_amx {cast}")
    body += instructions.lines(op)
    result = returned_type(op.result_types)
    value = op if len(op.results) > 1 else next(iter(op.results), None)
    returned = instructions.name(value) if value and result != "void" else ""
    if result == "x86_amx":
        cast = f"@llvm.x86.cast.tile.to.vector(x86_amx {returned})"
        result, returned = _TILE_AS_VECTOR, "%lanes"
        body.append(f"{returned} = call {result} {cast}")
    body.append(f"ret {result} {returned}")
    passed = (*op.operand_types, *op.result_types)
    mode = streaming_mode([op], passed, converter.target)
    attribute = f" {quoted(MODES[mode])}" if mode else ""
    attribute += "".join(f" {word}" for word in processor_words(op.parent_op()))
    lines = "".join(f"  {line}\n" for line in body)
    return f"define {result} @alone({', '.join(parameters)}){attribute} {{\n{lines}}}\n"

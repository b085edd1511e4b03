"""Global variables, and their initial values."""

from __future__ import annotations

from typing import Any

from xdsl.ir import Attribute, SSAValue

from odsgen.compiler.backend.llvm_ir import attributes
from odsgen.compiler.backend.llvm_ir.constants import (
    aggregate,
    memory_image,
    spell_constant,
)
from odsgen.compiler.backend.llvm_ir.instructions import Instructions, is_immediate
from odsgen.compiler.backend.llvm_ir.spelling import global_name, spell_type
from odsgen.dialects.llvm.constants import members_of
from odsgen.dialects.llvm.syntax import FROM_OPERAND
from odsgen.generated import llvm
from odsgen.generator.runtime.ir.locations import place_of
from odsgen.generator.runtime.support.diagnostics import error
from odsgen.generator.runtime.targets import Description

_UNIFORM = ("undef", "poison", "zeroinitializer")
_CASTS = ("ptrtoint", "inttoptr", "bitcast", "addrspacecast", "trunc")
_ARITHMETIC = ("add", "sub", "xor")


def write_global(
    op: llvm.MlirGlobalOp, instructions: Instructions, target: Description
) -> str:
    linkage, type, value = str(op.linkage), spell_type(op.global_type), ""
    placement = list(attributes.placement_words(op))
    is_big_endian = "endianness" in target and target.get("endianness") == "big"
    if image := memory_image(op.value, op.global_type, is_big_endian):
        type, value = f"[{len(image)} x i8]", 'c"\\' + image.hex("\\") + '"'
        placement += [] if op.alignment else ["align 16"]
    elif op.value is not None:
        value = spell_constant(op.value, op.global_type)
    elif block := op.initializer.first_block:
        assert block.last_op is not None
        value = _constant(block.last_op.operands[0], instructions)
    elif linkage not in ("external", "extern_weak"):
        value = "undef"
    words = [
        *_head(op, "" if linkage == "external" and value else linkage),
        f"addrspace({op.addr_space})" if op.addr_space else "",
        "externally_initialized" if op.externally_initialized else "",
        "constant" if op.constant else "global",
        type,
        value,
    ]
    placed = ", ".join([" ".join(filter(None, words)), *placement])
    return " ".join([placed, *attributes.variable_words(op)]) + "\n"


def write_alias(op: Any, instructions: Instructions) -> str:
    if (address := op.initializer.first_block.last_op.arg) is None:
        raise ValueError("its region gives no address")
    words = [
        *_head(op, str(op.linkage)),
        f"alias {spell_type(op.alias_type)},",
        spell_type(address.type),
        _constant(address, instructions),
    ]
    return " ".join(filter(None, words)) + "\n"


def write_ifunc(op: Any) -> str:
    resolver = f"{spell_type(op.resolver_type)} {global_name(op.resolver)}"
    words = [
        *_head(op, str(op.linkage)),
        f"ifunc {spell_type(op.i_func_type)}, {resolver}",
    ]
    return " ".join(filter(None, words)) + "\n"


def _head(op: Any, linkage: str) -> list[str]:
    return [
        f"{global_name(op.sym_name)} =",
        linkage,
        *attributes.visibility_words(op),
        "thread_local" if "thread_local_" in op.properties else "",
        *attributes.address_words(op),
    ]


def _constant(value: SSAValue, instructions: Instructions) -> str:
    """What an initializer's ops compute, as a constant expression."""
    op: Any = value.owner

    def typed(part: SSAValue) -> str:
        return f"{spell_type(part.type)} {_constant(part, instructions)}"

    if is_immediate(value):
        return instructions.name(value)
    opcode = op.name.removeprefix("llvm.")
    if opcode in _CASTS:
        return f"{opcode} ({typed(op.arg)} to {spell_type(value.type)})"
    if opcode in _ARITHMETIC:
        return f"{opcode} ({typed(op.lhs)}, {typed(op.rhs)})"
    if opcode == "getelementptr":
        given = map(typed, op.dynamicIndices)
        indices = ", ".join(
            next(given) if number == FROM_OPERAND else f"i32 {number}"
            for number in op.rawConstantIndices
        )
        return f"{opcode} ({spell_type(op.elem_type)}, {typed(op.base)}, {indices})"
    parts: dict[tuple[int, ...], str] = {}
    while op.name == llvm.InsertvalueOp.name:
        # Going backwards, a member that was replaced later is met second.
        if not any(op.position[:end] in parts for end in range(len(op.position) + 1)):
            parts[op.position] = _constant(op.value, instructions)
        op = op.container.owner
    rest = instructions.name(op.results[0]) if is_immediate(op.results[0]) else ""
    nested = {position[:end] for position in parts for end in range(len(position))}
    if rest not in _UNIFORM or not nested.isdisjoint(parts):
        message = f"LLVM has no constant for what this {op.name} gives an initializer"
        raise error(message, place_of(op))

    def member(type: Attribute, position: tuple[int, ...]) -> str:
        if position not in nested:
            return parts.get(position, rest)
        members = enumerate(members_of(type))
        return aggregate(type, [member(each, (*position, at)) for at, each in members])

    return member(value.type, ())

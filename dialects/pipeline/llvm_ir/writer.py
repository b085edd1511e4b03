"""Functions, their blocks, and globals."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from xdsl.dialects.builtin import ArrayAttr, IntegerAttr, ModuleOp, UnitAttr
from xdsl.ir import Block, Operation, SSAValue

from odsgen.dialects.pipeline.llvm_ir.constants import spell_constant
from odsgen.dialects.pipeline.llvm_ir.instructions import Instructions
from odsgen.dialects.pipeline.llvm_ir.spelling import global_name, quoted, spell_type
from odsgen.dialects.pipeline.lowering.streaming import MODES, ZA_STATES
from odsgen.generated import llvm
from odsgen.generator.runtime import segments
from odsgen.generator.runtime.diagnostics import error
from odsgen.generator.runtime.environment import UNDEFINED
from odsgen.generator.runtime.locations import place_of
from odsgen.generator.runtime.type_converter import TypeConverter
from odsgen.generator.runtime.walk import reverse_post_order

_CONVENTIONS = {"nvvm.kernel": "ptx_kernel ", "rocdl.kernel": "amdgpu_kernel "}


def top_level_ops(module: Operation) -> Iterator[Operation]:
    for op in module.regions[0].ops:
        if isinstance(op, ModuleOp):
            raise error("a module inside a module cannot be compiled", place_of(op))
        yield op


def write_item(op: Any, converter: TypeConverter) -> str:
    """A function or a global."""
    try:
        if op.name == llvm.FuncOp.name:
            return _function(op, Instructions(converter))
        if op.name == llvm.MlirGlobalOp.name:
            return _global(op)
    except UNDEFINED as fault:
        raise error(f"@{op.sym_name} has no LLVM IR: {fault}", place_of(op)) from None
    raise error("only functions and globals can stand outside a function", place_of(op))


def write_declaration(op: llvm.FuncOp) -> str:
    types = map(spell_type, op.function_type.inputs)  # type: ignore[attr-defined]
    return f"declare {_head(op, list(types))}\n"


def _global(op: Any) -> str:
    linkage = str(op.linkage)
    value = "" if op.value is None else spell_constant(op.value, op.global_type)
    if linkage not in ("external", "extern_weak"):
        value = value or "undef"
    words = [
        global_name(op.sym_name),
        "=",
        "" if linkage == "external" and value else linkage,
        f"addrspace({op.addr_space})" if op.addr_space else "",
        "constant" if op.constant else "global",
        spell_type(op.global_type),
        value,
    ]
    alignment = f", align {op.alignment}" if op.alignment else ""
    return " ".join(filter(None, words)) + alignment + "\n"


def _head(op: Any, parameters: Sequence[str], names: Sequence[str] = ()) -> str:
    listed = [
        " ".join([type, *_attributes(op.arg_attrs, at), *names[at : at + 1]])
        for at, type in enumerate(parameters)
    ]
    convention = "".join(v for k, v in _CONVENTIONS.items() if k in op.attributes)
    result = " ".join(
        [*_attributes(op.res_attrs, 0), spell_type(op.function_type.result)]
    )
    own = "".join(f" {word}" for word in _function_attributes(op))
    return f"{convention}{result} {global_name(op.sym_name)}({', '.join(listed)}){own}"


def _attributes(dictionaries: Sequence[Any] | None, at: int) -> Iterator[str]:
    """`llvm.noalias`, `llvm.align = 16` and the like."""
    for key, value in dictionaries[at].data.items() if dictionaries else ():
        name = key.removeprefix("llvm.")
        if name == key:
            continue
        if isinstance(value, UnitAttr):
            yield name
        elif isinstance(value, IntegerAttr):
            yield (
                f"align {value.value.data}"
                if name == "align"
                else f"{name}({value.value.data})"
            )
        else:
            yield f"{name}({spell_type(value)})"


def _function_attributes(op: Any) -> Iterator[str]:
    if op.no_inline:
        yield "noinline"
    for name, word in (MODES | ZA_STATES).items():
        if name in op.attributes:
            yield quoted(word)
    for entry in op.attributes.get("passthrough", ()):
        is_pair = isinstance(entry, ArrayAttr)
        yield "=".join(quoted(word.data) for word in entry) if is_pair else entry.data


def _function(op: Any, instructions: Instructions) -> str:
    entry = op.body.first_block
    if entry is None:
        return write_declaration(op)
    _separate_edges(op.body)
    names = [instructions.name(argument) for argument in entry.args]
    head = _head(op, [spell_type(argument.type) for argument in entry.args], names)
    linkage = "" if str(op.linkage) == "external" else f"{op.linkage} "
    blocks = reverse_post_order(op.body)
    incoming: dict[Block, list[tuple[Block, Sequence[SSAValue]]]] = {
        b: [] for b in blocks
    }
    for block in blocks:
        for successor, values in _edges(block.last_op):
            incoming[successor].append((block, values))
    lines = [f"define {linkage}{head} {{"]
    for block in blocks:
        lines.append(f"{instructions.name(block)[1:]}:")
        for argument in block.args if block is not entry else ():
            sources = ", ".join(
                f"[ {instructions.name(values[argument.index])}, {instructions.name(source)} ]"
                for source, values in incoming[block]
            )
            phi = f"phi {spell_type(argument.type)} {sources}"
            lines.append(f"  {instructions.name(argument)} = {phi}")
        lines += [
            f"  {line}" for inner in block.ops for line in instructions.lines(inner)
        ]
    return "\n".join([*lines, "}\n"])


def _edges(terminator: Any) -> Iterator[tuple[Block, Sequence[SSAValue]]]:
    """Each successor in order, with the values for its arguments."""
    definition = terminator._definition
    parts = definition.parts(terminator) if terminator.successors else None
    for slot in definition.spec.successors if parts else ():
        operands = [
            s for s in definition.spec.operands if s.name in (slot.operands or ())
        ]
        values = [value for each in operands for value in parts.values[each.name]]
        blocks = parts.values[slot.name]
        groups = [values] * len(blocks)
        if operands and operands[0].sizes:
            groups = segments.nested(
                terminator.name, operands[0], values, parts.attributes
            )
        yield from zip(blocks, groups, strict=True)


def _separate_edges(body: Any) -> None:
    """A phi has one value for each predecessor, so a second edge gets a block of its own."""
    for block in list(body.blocks):
        seen = set()
        for at, successor in enumerate(list(block.last_op.successors)):
            if successor in seen and successor.args:
                between = Block(arg_types=successor.arg_types)
                between.add_op(llvm.BrOp(between.args, dest=successor))
                body.add_block(between)
                block.last_op.successors[at] = between
            seen.add(successor)

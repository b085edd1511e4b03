"""Functions and their blocks."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Block, Operation, SSAValue

from odsgen.compiler.backend.llvm_ir import attributes
from odsgen.compiler.backend.llvm_ir.globals import write_global
from odsgen.compiler.backend.llvm_ir.instructions import Instructions
from odsgen.compiler.backend.llvm_ir.preamble import PREAMBLE_OPS
from odsgen.compiler.backend.llvm_ir.spelling import global_name, quoted, spell_type
from odsgen.compiler.ir.edges import edges
from odsgen.generated import llvm
from odsgen.generator.runtime.ir.locations import place_of
from odsgen.generator.runtime.ir.walk import reverse_post_order
from odsgen.generator.runtime.rewriting.type_converter import TypeConverter
from odsgen.generator.runtime.support.diagnostics import error
from odsgen.generator.runtime.support.environment import UNDEFINED

KERNEL_MARKS = {"nvvm.kernel": "ptx_kernel", "rocdl.kernel": "amdgpu_kernel"}


def top_level_ops(module: Operation) -> Iterator[Operation]:
    """All but those of the preamble."""
    for op in module.regions[0].ops:
        if isinstance(op, ModuleOp):
            raise error("a module inside a module cannot be compiled", place_of(op))
        if not isinstance(op, PREAMBLE_OPS):
            yield op


def write_item(op: Any, converter: TypeConverter) -> str:
    """A function or a global."""
    try:
        if op.name == llvm.FuncOp.name:
            attributes.refuse_unsupported(op)
            return _function(op, Instructions(converter))
        if op.name == llvm.MlirGlobalOp.name:
            return write_global(op, Instructions(converter), converter.target)
    except UNDEFINED as fault:
        raise error(f"@{op.sym_name} has no LLVM IR: {fault}", place_of(op)) from None
    raise error("only functions and globals can stand outside a function", place_of(op))


def linkage_words(op: Any) -> Iterator[str]:
    if op.linkage is not llvm.Linkage.external:
        yield str(op.linkage)
    yield from attributes.visibility_words(op)


def call_site_words(op: Any) -> Iterator[str]:
    """A function's calling convention and its result's attributes, which a call repeats."""
    if kernel := [word for key, word in KERNEL_MARKS.items() if key in op.attributes]:
        yield kernel[0]
    elif op.CConv is not llvm.Convention.ccc:
        yield f"cc {op.CConv.value}"
    yield from attributes.parameter_words(op.res_attrs, 0)


def function_head(op: Any, names: Sequence[str] = ()) -> str:
    """All between `define` or `declare` and the body."""
    type, personality = op.function_type, op.body.first_block and op.personality
    listed = [
        attributes.parameter(spell_type(each), op.arg_attrs, at, *names[at : at + 1])
        for at, each in enumerate(type.inputs)
    ]
    words = [
        *linkage_words(op),
        *call_site_words(op),
        spell_type(type.result),
        f"{global_name(op.sym_name)}({', '.join(listed + ['...'] * type.is_variadic)})",
        *attributes.address_words(op),
        *attributes.function_words(op),
        *attributes.placement_words(op),
        "" if op.garbageCollector is None else f"gc {quoted(op.garbageCollector)}",
        f"personality ptr {global_name(personality)}" if personality else "",
    ]
    return " ".join(filter(None, words))


def _function(op: Any, instructions: Instructions) -> str:
    entry = op.body.first_block
    if entry is None:
        return f"declare {function_head(op)}\n"
    separate_edges(op.body)
    head = function_head(op, [instructions.name(argument) for argument in entry.args])
    blocks = reverse_post_order(op.body)
    incoming: dict[Block, list[tuple[Block, Sequence[SSAValue]]]] = defaultdict(list)
    for block in blocks:
        for successor, values in edges(block.last_op):
            incoming[successor].append((block, values))
    lines = [f"define {head} {{"]
    for block in blocks:
        lines.append(f"{instructions.name(block)[1:]}:")
        for argument in block.args if block is not entry else ():
            sources = ", ".join(
                f"[ {instructions.name(values[argument.index])}, {instructions.name(source)} ]"
                for source, values in incoming[block]
            )
            phi = f"phi {spell_type(argument.type)} {sources}"
            lines.append(f"  {instructions.name(argument)} = {phi}")
        for inner in block.ops:
            lines += [f"  {line}" for line in instructions.lines(inner)]
    return "\n".join([*lines, "}\n"])


def separate_edges(body: Any) -> None:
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

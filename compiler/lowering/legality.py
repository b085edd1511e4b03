"""The conversion targets: which ops are legal, and which rules lower the others."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation

from odsgen.compiler.ir.context import Context
from odsgen.compiler.lowering.unrolling import UNROLL, require_few_rows
from odsgen.generator.runtime.ir import casts
from odsgen.generator.runtime.ops.definition import (
    Replacement,
    Spec,
    definition_of,
    meanings_of,
)
from odsgen.generator.runtime.ops.interfaces import Interface, interfaces_of
from odsgen.generator.runtime.ops.structural_traits import traits_of
from odsgen.generator.runtime.ops.traits import SingleBlock
from odsgen.generator.runtime.registry.passes import Pass
from odsgen.generator.runtime.rewriting.conversion import Conversion, is_unrolled
from odsgen.generator.runtime.rewriting.rules import Retype
from odsgen.generator.runtime.rewriting.type_converter import TypeConverter
from odsgen.generator.runtime.types.type_sets import LLVMType

_NOTHING = Spec()


def _spec(op: Operation) -> Spec:
    definition = definition_of(op)
    return definition.spec if definition else _NOTHING


def _is_translatable(op: Operation) -> bool:
    """Whether it has a form in LLVM IR, and LLVM's types."""
    spec = _spec(op)
    if spec.is_raw or (op.name.startswith("llvm.") and spec is not _NOTHING):
        return not spec.lowerings
    return bool(spec.intrinsics or spec.instructions) and all(
        value.type in LLVMType for value in (*op.operands, *op.results)
    )


def _has_lowering(op: Operation, context: Context) -> bool:
    """Of its own: a clause, a form in LLVM IR, or a `convert` rule outside any pass."""
    spec = _spec(op)
    ways = spec.lowerings or spec.intrinsics or spec.instructions
    return bool(ways) or _is_translatable(op) or context.has_rules("convert", op.name)


def pass_for(op: Operation, context: Context) -> Pass | None:
    """That which is to lower it, if it has no lowering of its own."""
    keys: list[str | type[Interface]] = [op.name.partition(".")[0], *interfaces_of(op)]
    found = next(filter(None, map(context.pass_lowering, keys)), None)
    # A terminator goes with its parent.
    if not found or _has_lowering(op, context) or traits_of(type(op)).terminator:
        return None
    return found


def _conversion(
    converter: TypeConverter,
    context: Context,
    is_legal: Callable[[Operation], bool],
    use_rules: bool,
) -> Conversion:
    def rules_for(op: Operation) -> Iterator[Replacement]:
        require_few_rows(op)
        if is_unrolled(op):
            yield UNROLL
        if use_rules:
            yield from context.rules("convert", op)

    def rules_of_its_pass(op: Operation) -> list[Replacement]:
        found = pass_for(op, context)
        rules = found.rules_for(op) if found and not found.type_rules() else ()
        return [rule._replace(stage="lower") for rule in rules]

    constant = context.default_constant
    return Conversion(converter, is_legal, rules_for, constant, {}, rules_of_its_pass)


def conversion_to_raw(converter: TypeConverter, context: Context) -> Conversion:
    def is_legal(op: Operation) -> bool:
        has_raw_op = any(isinstance(way, Retype) for way in _spec(op).lowerings)
        return not has_raw_op or _is_translatable(op)

    return _conversion(converter, context, is_legal, use_rules=False)


def conversion_to_llvm(converter: TypeConverter, context: Context) -> Conversion:
    """Raw ops stay, for they know their own intrinsics."""

    def is_legal(op: Operation) -> bool:
        return op.name in (casts.CAST, ModuleOp.name) or _is_translatable(op)

    return _conversion(converter, context, is_legal, use_rules=True)._replace(
        meanings=lambda op: meanings_of(op, context.dialects), emulates=context.emulates
    )


def conversion_of_dialect(
    name: str, converter: TypeConverter, context: Context, given: Collection[Operation]
) -> Conversion:
    """Of that dialect's ops, and of all that they lower to: what is not among `given`."""
    whole = conversion_to_llvm(converter, context)

    def is_legal(op: Operation) -> bool:
        if whole.is_legal(op):
            return True
        if traits_of(type(op)).terminator and not _has_lowering(op, context):
            return True
        if op.name.startswith(f"{name}."):
            return False
        # A new loop cannot become blocks within an op that holds just one.
        parent = op.parent_op() if op.regions else None
        return op in given or bool(parent and parent.has_trait(SingleBlock))

    return whole._replace(is_legal=is_legal)

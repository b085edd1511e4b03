"""The conversion targets: which ops are legal, and which rules lower the others."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation

from odsgen.compiler.ir.context import Context
from odsgen.compiler.lowering.unrolling import UNROLL, require_few_rows
from odsgen.generator.runtime.ir import casts
from odsgen.generator.runtime.ops.definition import Replacement, Spec, definition_of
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

    return Conversion(converter, is_legal, rules_for, context.default_constant, {})


def conversion_to_raw(converter: TypeConverter, context: Context) -> Conversion:
    def is_legal(op: Operation) -> bool:
        has_raw_op = any(isinstance(way, Retype) for way in _spec(op).lowerings)
        return not has_raw_op or _is_translatable(op)

    return _conversion(converter, context, is_legal, use_rules=False)


def conversion_to_llvm(converter: TypeConverter, context: Context) -> Conversion:
    """Raw ops stay, for they know their own intrinsics."""

    def is_legal(op: Operation) -> bool:
        return op.name in (casts.CAST, ModuleOp.name) or _is_translatable(op)

    return _conversion(converter, context, is_legal, use_rules=True)

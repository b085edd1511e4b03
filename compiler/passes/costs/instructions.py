"""The cost of an op that is one LLVM instruction, or one call of an intrinsic."""

from __future__ import annotations

from math import ceil
from typing import Any

from xdsl.dialects.builtin import AnyFloat, IndexType, IntegerType, VectorType
from xdsl.ir import Attribute, Operation, SSAValue

from odsgen.compiler.passes.costs.tables import CostTable
from odsgen.generated import prelude
from odsgen.generator.runtime.expressions import constants
from odsgen.generator.runtime.expressions.scope import applies, scope_of
from odsgen.generator.runtime.ops.definition import definition_of
from odsgen.generator.runtime.ops.interfaces import behind
from odsgen.generator.runtime.support.environment import Unknown
from odsgen.generator.runtime.targets import Description
from odsgen.generator.runtime.targets.triples import back_ends
from odsgen.generator.runtime.types import type_functions as types

# What LLVM gives a plain instruction, such as any of a target's own intrinsics.
_BASIC = 1


def _llvm_names(words: str) -> set[str]:
    return {f"llvm.{word}" for word in words.split()}


# These only name a value anew, or fold into the instruction that uses them.
_FREE = _llvm_names(
    "addrspacecast bitcast br extractvalue freeze func getelementptr insertvalue"
    " inttoptr ptrtoint return unreachable"
)
_PLAIN = _llvm_names(
    "alloca cond_br inline_asm switch vscale stacksave stackrestore trap"
)
# Intrinsics that the tables lack, by the row that is nearest to what they become.
_LIKE = {
    name: row
    for row, names in {
        "llvm.sin": "tan asin acos atan atan2 sinh cosh tanh log10 exp10 powi ldexp",
        "llvm.rint": "nearbyint",
        "fcmp": "is.fpclass",
        "add": "stepvector get.active.lane.mask vector.extract vector.insert"
        " vector.interleave2 vector.deinterleave2",
        "llvm.masked.gather": "masked.expandload",
        "llvm.masked.scatter": "masked.compressstore",
    }.items()
    for name in _llvm_names(names)
}
_OF_TARGETS = {*back_ends(), "nvvm", "ppc", "s390"}
_INTEGER_CASTS = {"sext", "zext", "trunc"}
_CASTS = {*_INTEGER_CASTS, "fpext", "fptrunc", "sitofp", "uitofp", "fptosi", "fptoui"}


def instruction_of(op: Operation) -> str | None:
    """The name of the intrinsic that it calls, or else its own; None if it is not LLVM's."""
    if op.name == "llvm.call_intrinsic":
        name = str(scope_of(op).intrin)
        return name if name.startswith("llvm.") else None
    definition = definition_of(op)
    is_llvm = op.name.startswith("llvm.")
    if definition and (definition.spec.is_raw or is_llvm):
        for intrinsic in definition.spec.intrinsics:
            if applies(op, intrinsic.when):
                return str(intrinsic.name)
    return op.name.replace("llvm.intr.", "llvm.") if is_llvm else None


def instruction_cost(
    op: Operation, name: str, table: CostTable, target: Description
) -> float | None:
    if name in _FREE or name.startswith("llvm.mlir."):
        return 0
    if name in _PLAIN or name.split(".")[1] in _OF_TARGETS:
        return _BASIC
    if name == "llvm.call":
        return _BASIC + len(op.operands)
    row = name.removeprefix("llvm.") if name == op.name else _LIKE.get(name, name)
    if _is_decided(op):
        return 0
    if row not in table or not (values := [*op.operands, *op.results]):
        return None
    subject = _subject(name, values)
    if (element := _element(subject, target)) is None:
        # An aggregate is moved member by member.
        return _BASIC if row in ("load", "store", "select") else None
    key, parts = element
    if row in _CASTS:
        keep_masks = row in _INTEGER_CASTS
        result, _ = _element(values[-1].type, target, keep_masks) or element
        key, _ = _element(subject, target, keep_masks) or element
        if key == result:
            return 0 if row == "trunc" else _BASIC
        key = f"{key}>{result}"
    lanes = types.lanes(subject) if isinstance(subject, VectorType) else 1
    kind = "nx" if types.scalable(subject) else ""
    variants = (f"{row}/{each}" for each in _variants(op))
    variant = next((each for each in variants if each in table), row)
    cost = table.cost(variant, kind + key, lanes)
    if cost is None and lanes == 1 and isinstance(subject, VectorType):
        cost = table.cost(variant, kind + key, 2)
    return None if cost is None else cost * parts


def _is_decided(op: Operation) -> bool:
    """A comparison of constants, or a choice by one, as in the lowering of `memref.dim`."""
    if op.name == "llvm.icmp":
        return all(splat_of(operand) is not None for operand in op.operands)
    if op.name != "llvm.select":
        return False
    condition = behind(op.operands[0], prelude.SeeThrough).owner
    return isinstance(condition, Operation) and _is_decided(condition)


def _subject(name: str, values: list[SSAValue]) -> Attribute:
    """The type by which the table is read."""
    if name.endswith(("load", "select", "gather", "mask")):
        return values[-1].type
    if name.endswith(("shufflevector", "interleave2")):
        vectors = (value.type for value in values if isinstance(value.type, VectorType))
        return max(vectors, key=types.lanes)
    return values[1 if name.endswith(("reduce.fadd", "reduce.fmul")) else 0].type


def _element(
    type: Attribute, target: Description, keep_masks: bool = False
) -> tuple[str, int] | None:
    """The nearest element type that the tables have, and how many of it make one."""
    element: Any = type.element_type if isinstance(type, VectorType) else type
    if element.name == "llvm.ptr":
        element = IntegerType(target.get("pointer_bits"))
    if not isinstance(element, IntegerType | IndexType | AnyFloat):
        return None
    bits = types.bits(element)
    is_float = not isinstance(element, IntegerType | IndexType)
    least = 16 if is_float else 1 if keep_masks and bits == 1 else 8
    width = min(max(1 << (bits - 1).bit_length(), least), 64)
    return f"{'f' if is_float else 'i'}{width}", max(ceil(bits / 64), 1)


def _variants(op: Operation) -> list[str]:
    """What makes it cheaper than the instruction in general, the best reason first."""
    if op.name == "llvm.shufflevector":
        return [] if any(scope_of(op).mask) else ["splat"]
    number = splat_of(op.operands[1]) if len(op.operands) == 2 else None
    if not isinstance(number, int):
        return []
    is_power = number > 0 and number.bit_count() == 1
    return ["power", "constant"] if is_power else ["constant"]


def splat_of(value: SSAValue) -> Any:
    """The number of a constant, seen through casts; None for any other value."""
    try:
        return constants.value_of(behind(value, prelude.SeeThrough))
    except Unknown:
        return None

"""Extends narrow integers in their registers, as C expects to find them.

A function only ever promises this, for what it returns and for what it passes to code that
may be C's. It never relies on it, because code from stock MLIR extends nothing.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from xdsl.dialects.builtin import (
    DictionaryAttr,
    Float64Type,
    IntegerType,
    Signedness,
    UnitAttr,
)
from xdsl.ir import Attribute, Operation, SSAValue

from odsgen.compiler.target.machine_description import fact, machine_of
from odsgen.generated import llvm
from odsgen.generator.runtime.ir import symbols
from odsgen.generator.runtime.ir.walk import walk
from odsgen.generator.runtime.rewriting.rewriter import Rewriter
from odsgen.generator.runtime.targets import Description
from odsgen.generator.runtime.types import type_functions as types

Attributes = dict[str, Attribute]

SIGNED, UNSIGNED = "llvm.signext", "llvm.zeroext"
EXTENSIONS = frozenset([SIGNED, UNSIGNED])
# These move an argument or a result from where its type alone would put it.
MOVING = frozenset(
    f"llvm.{name}"
    for name in ("byval", "inalloca", "inreg", "nest", "preallocated", "sret")
)
FINAL = (llvm.Linkage.external, llvm.Linkage.internal, llvm.Linkage.private)
"""With any other linkage, the linker may put a function of C's in a definition's place."""


def extension(type: Attribute, target: Description, is_result: bool) -> str | None:
    """The attribute that extends a value of the type. A signless one counts as signed."""
    if not isinstance(type, IntegerType) or not machine_of(target):
        return None
    if is_result and not fact(target, "extends_results"):
        return None
    own = UNSIGNED if type.signedness.data is Signedness.UNSIGNED else SIGNED
    if type.bitwidth == 1:
        return UNSIGNED
    if type.bitwidth in (8, 16):
        return own
    if type.bitwidth == 32 and target.get("pointer_bits") == 64:
        return {"sign": SIGNED, "type": own}.get(fact(target, "i32_extension"))
    return None


def extended(
    attributes: Attributes,
    type: Attribute,
    target: Description,
    is_result: bool = False,
) -> Attributes:
    """The attributes with the type's extension, unless they have one already."""
    word = extension(type, target, is_result)
    if word and EXTENSIONS.isdisjoint(attributes):
        return {word: UnitAttr(), **attributes}
    return attributes


def attributes_at(listed: Sequence[Any] | None, at: int) -> Attributes:
    return dict(listed[at].data) if listed and at < len(listed) else {}


def dictionaries(each: Sequence[Mapping[str, Attribute]]) -> Any:
    """As `arg_attrs` or `res_attrs` holds them."""
    return list(map(DictionaryAttr, each)) if any(each) else None


def _may_be_foreign(function: Any) -> bool:
    """Whether a call of the `llvm.func` may reach code that is not this module's."""
    if not isinstance(function, llvm.FuncOp):  # An alias or an ifunc.
        return True
    return function.body.first_block is None or function.linkage not in FINAL


def extend_integers(module: Operation, target: Description) -> None:
    """For functions and calls that were in the `llvm` dialect from the start."""
    for function in module.regions[0].ops:
        if not isinstance(function, llvm.FuncOp) or not function.body.first_block:
            continue
        calls = [op for op in walk(function) if isinstance(op, llvm.CallOp)]
        for call in calls:
            _extend_arguments(call, target)
        # After such a call nothing can be done to the result, which is the callee's to extend.
        if all(call.TailCallKind is not llvm.TailCall.musttail for call in calls):
            type: Any = function.function_type
            own = attributes_at(function.res_attrs, 0)
            function.res_attrs = dictionaries(
                [extended(own, type.result, target, True)]
            )


def _extend_arguments(call: Any, target: Description) -> None:
    callee = symbols.lookup(call, call.callee) if call.callee else None
    if callee and (not _may_be_foreign(callee) or call.callee.startswith("llvm.")):
        return
    first, variadic = int(callee is None), call.var_callee_type
    declared = getattr(callee, "arg_attrs", None)
    passed = []
    for at, value in enumerate(list(call.operands)[first:]):
        attributes = attributes_at(call.arg_attrs, at)
        if variadic and at >= len(variadic.inputs):
            promoted = call.operands[first + at] = _promoted(value, attributes, call)
            attributes, value = (attributes if promoted is value else {}), promoted
        # LLVM gives a call the attributes of the function that it names.
        if EXTENSIONS.isdisjoint(attributes_at(declared, at)):
            attributes = extended(attributes, value.type, target)
        passed.append(attributes)
    call.arg_attrs = dictionaries(passed)


def _promoted(value: SSAValue, attributes: Attributes, call: Operation) -> SSAValue:
    """C reads what follows the named parameters as an `int` or a `double` at least."""
    type, rewriter = value.type, Rewriter(call, llvm.MlirConstantOp)
    if type.name == "f32":
        return rewriter.value(llvm.FpextOp, value, res=Float64Type())
    if isinstance(type, IntegerType) and type.bitwidth < 32:
        is_boolean = type.bitwidth == 1 and SIGNED not in attributes
        extend = llvm.ZextOp if is_boolean or UNSIGNED in attributes else llvm.SextOp
        return rewriter.value(extend, value, res=types.integer(32))
    return value

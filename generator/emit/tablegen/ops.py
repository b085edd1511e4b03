"""An op as an ODS record."""

from __future__ import annotations

from collections.abc import Sequence

from odsgen.generator.emit.tablegen import cpp_externs, op_methods, parts
from odsgen.generator.emit.tablegen.op_context import NoFormat, OpContext
from odsgen.generator.emit.tablegen.op_formats import OpFormat
from odsgen.generator.emit.tablegen.spelling import dag, documented, summary, td_string
from odsgen.generator.emit.tablegen.traits import interface_traits, marker
from odsgen.generator.model.definitions import Op, Region, Slot, Successor

_HOISTED = ("Pure", "AlwaysSpeculatable", "RecursivelySpeculatable")
_MOVABLE = (*_HOISTED, "NoMemoryEffect", "RecursiveMemoryEffects")
_SAME_IN_ODS = (
    *_MOVABLE,
    *("Commutative", "ConstantLike", "Elementwise", "Terminator", "NoTerminator"),
    *("SingleBlock", "IsolatedFromAbove", "Symbol", "SymbolTable"),
    *("SameVariadicOperandSize", "SameVariadicResultSize"),
)


def write_op(context: OpContext) -> None:
    op, dialect = context.op, context.dialect
    context.cpp.place = op.span
    _warn(context)
    traits = [*_plain_traits(context), *interface_traits(dialect, op)]
    if effects := op_methods.effects_on(op, None):
        traits.append(f"MemoryEffects<{effects}>")
    traits += op_methods.write_methods(context)
    fields = {
        **documented(_doc(context)),
        "arguments": dag("ins", _arguments(context)),
        "results": dag("outs", (_slot(context, slot, "Res") for slot in op.results)),
        "regions": dag("region", _blocks(context, op.regions, "Region")),
        "successors": dag("successor", _blocks(context, op.successors, "Successor")),
        **_format(context),
        "hasVerifier": "1",
        "hasFolder": "1" * op_methods.has_folder(context),
    }
    mnemonic = td_string(context.name.partition(".")[2])
    base = f"{dialect.record_name('Op')}<{mnemonic}, [{', '.join(traits)}]>"
    dialect.add_record(context.class_name, base, fields)


def _doc(context: OpContext) -> str:
    op, intrinsic = context.op, context.intrinsic
    if intrinsic:
        return f"`{op.name}` on LLVM's types: a call of `{intrinsic.name}`."
    needs = f"\n\nRequires `{op.requires_text}`." if op.requires_text else ""
    return (op.doc + needs).strip()


def _warn(context: OpContext) -> None:
    op, warn = context.op, context.dialect.warn
    for attr in op.attributes:
        if (name := context.names[attr.name]) != attr.name:
            is_declared = attr.name in context.constraints
            outcome = f"is called `{name}`" if is_declared else "is a discardable one"
            cause = f"C++ cannot have an attribute called `{attr.name}`"
            warn(f"{cause}, so in the generic form it {outcome}", attr.span)
    for check in op.target_checks:
        warn(f"stock MLIR has no target, so C++ does not check `{check.text}`", op.span)


def _plain_traits(context: OpContext) -> list[str]:
    op, found = context.op, []
    for trait in op.traits:
        is_even = trait.name.startswith("SameVariadic")
        slots = op.operands if "Operand" in trait.name else op.results
        if is_even and sum(bool(slot.arity) for slot in slots) < 2:
            continue
        # MLIR has no such trait. Its passes leave an op of unknown effects in place.
        if op.has("Convergent") and trait.name in _MOVABLE:
            continue
        # Upstream would move a constant even to an operand that cannot take it.
        if trait.name == "Commutative" and not _has_like_operands(op):
            continue
        if trait.name in _HOISTED and parts.needs_its_parent(op):
            found += ["NoMemoryEffect"] * (trait.name == "Pure")
        elif trait.name in _SAME_IN_ODS:
            found.append(trait.name)
        elif trait.name == "GraphRegion":
            found += ["RegionKindInterface", "HasOnlyGraphRegion"]
        elif trait.ref:
            found.append(marker(context.dialect, trait.ref, "Op"))
    for noun, slots in ("Operand", op.operands), ("Result", op.results):
        is_even = op.has(f"SameVariadic{noun}Size")
        if sum(bool(slot.arity) for slot in slots) > 1 and not is_even:
            found.append(f"AttrSized{noun}Segments")
    return list(dict.fromkeys(found))


def _has_like_operands(op: Op) -> bool:
    bounds = {generic.name: generic.bound for generic in op.generics}
    return len({bounds.get(slot.generic or "", slot.type) for slot in op.operands}) < 2


def _slot(context: OpContext, slot: Slot, wrapper: str) -> str:
    text = context.types[slot.name].text
    if slot.sizes:
        text = f'VariadicOfVariadic<{text}, "{slot.sizes}">'
    elif slot.arity:
        text = f"{'Optional' if slot.arity == '?' else 'Variadic'}<{text}>"
    effects = op_methods.effects_on(context.op, slot.name)
    if slot.doc or effects:
        text = f"{wrapper}<{text}, {summary(slot.doc)}{effects and f', {effects}'}>"
    return f"{text}:${context.names[slot.name]}"


def _arguments(context: OpContext) -> list[str]:
    op = context.op
    found = [_slot(context, slot, "Arg") for slot in op.operands]
    found += [f"DenseI32ArrayAttr:${slot.sizes}" for slot in op.operands if slot.sizes]
    for attr in op.attributes:
        if constraint := context.constraints.get(attr.name):
            text = constraint.text
            text = f"Arg<{text}, {summary(attr.doc)}>" if attr.doc else text
            found.append(f"{text}:${context.names[attr.name]}")
    return found


def _blocks(
    context: OpContext, items: Sequence[Region | Successor], noun: str
) -> list[str]:
    return [
        (f"Variadic{noun}<Any{noun}>" if item.arity == "..." else f"Any{noun}")
        + f":${context.names[item.name]}"
        for item in items
    ]


def _format(context: OpContext) -> dict[str, str]:
    op, intrinsic = context.op, context.intrinsic
    if intrinsic.raw_is_generic if intrinsic else op.format.is_generic:
        return {}
    format, infers = OpFormat(context), op_methods.infers_results(context)
    try:
        return {"assemblyFormat": td_string(format.text(infers))}
    except NoFormat as reason:
        cpp_externs.declare_syntax(context.dialect, op, context.class_name, str(reason))
        return {"hasCustomAssemblyFormat": "1"}

"""The types that a format leaves out. A directive that prints nothing works them out."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from odsgen.generator.check.ops.inference import unknown_slots
from odsgen.generator.emit.tablegen import parts
from odsgen.generator.emit.tablegen.cpp_externs import declared
from odsgen.generator.emit.tablegen.op_context import (
    PARSER,
    NoFormat,
    OpContext,
    passed,
)
from odsgen.generator.emit.tablegen.spelling import cpp_string, strings
from odsgen.generator.model.definitions import Op, Slot
from odsgen.generator.runtime.formats.grammar import Node, descendants


def _typed(nodes: Iterable[Node]) -> list[Node]:
    return [
        child
        for node in descendants(nodes)
        if node.kind == "directive" and node.text in ("type", "functional-type")
        for child in node.children
    ]


def missing_types(
    context: OpContext, nodes: Sequence[Node], infers: bool
) -> list[Slot]:
    """Those that are not left to ODS. `infers` says whether the op infers its results."""
    op, types = context.op, context.types
    typed = {node[:2] for node in _typed(nodes)}

    def untyped(slots: Sequence[Slot], whole: str) -> list[Slot]:
        if ("directive", whole) in typed:
            return []
        return [slot for slot in slots if ("variable", slot.name) not in typed]

    results = untyped(op.results, "results")
    if infers and len(results) == len(op.results):
        results = []
    slots = (*untyped(op.operands, "operands"), *results)
    # Where ODS supplied an operand's type, a wrong value would never reach the verifier.
    shown = _variables(nodes) - {slot.name for slot in op.results}
    return [
        slot
        for slot in slots
        if slot.arity or slot.name in shown or not types[slot.name].is_buildable
    ]


def _variables(nodes: Iterable[Node]) -> set[str]:
    return {node.text for node in descendants(nodes) if node.kind == "variable"}


def deciding_attributes(op: Op) -> list[str]:
    """Those in the format on which some type depends."""
    used = {name for slot in op.slots for name in slot.type.fields}
    used |= {attr.name for attr in op.attributes if attr.generic}
    return [a.name for a in op.attributes if a.name in used & parts.spelled(op)]


def inferring_directive(
    context: OpContext, nodes: Sequence[Node], missing: Sequence[Slot]
) -> str:
    dialect, op, shown = context.dialect, context.op, _typed(nodes)
    name = f"{context.class_name}_Types"
    typed = [node.text for node in shown if node.kind == "variable"]
    unknown = unknown_slots(op, typed) if len(typed) < len(shown) else ()
    if any(slot.name in unknown for slot in missing):
        raise NoFormat(
            "ODS cannot infer a type from all `operands` or `results` at once"
        )
    arguments = ["ref(attr-dict)"]
    parameters = [PARSER, "const ::mlir::NamedAttrList &attributes"]
    steps = [f"ods::MissingTypes types({context.info}, parser, attributes);"]

    def add(argument: str, type: str, step: str, part: str) -> None:
        value = f"value{len(arguments)}"
        arguments.append(argument.replace("@", context.variable(part)))
        parameters.append(declared(type, value))
        key = context.names[part] if step == "attribute" else part
        steps.append(f"types.{step}({cpp_string(key)}, {value});")

    for part in deciding_attributes(op):
        add("ref(@)", "::mlir::Attribute", "attribute", part)
    for slot in missing:
        # The directive of a list of lists has noted its operands.
        if slot in op.operands and slot.name in _variables(nodes) and not slot.sizes:
            add("ref(@)", "const " + passed("operand", slot)[0], "operands", slot.name)
    for part in dict.fromkeys(typed):
        if not context.slots[part].sizes:
            add("ref(type(@))", "::llvm::ArrayRef<::mlir::Type>", "known", part)
    wanted = (s.name for s in missing if not s.arity or s in op.operands)
    steps.append(f"if (types.infer({strings(wanted)}))")
    steps.append("  return ::mlir::failure();")
    for slot in missing:
        add("type(@)", passed("type", slot)[0], "get", slot.name)
    steps.append("return ::mlir::success();")
    head = f"::mlir::ParseResult @({', '.join(parameters)})"
    dialect.static(("parse", name), f"parse{name}", head, steps.copy)
    printer = f"template <typename... T> static void print{name}(T &&...) {{}}"
    dialect.declarations.append(printer)
    return f"`` custom<{name}>({', '.join(arguments)})"

"""The custom directives of one op: those that we write, and those that its author must."""

from __future__ import annotations

from collections.abc import Sequence

from odsgen.generator.emit.tablegen import cpp_externs
from odsgen.generator.emit.tablegen.op_context import (
    PARSER,
    PASSED,
    PRINTER,
    NoFormat,
    OpContext,
)
from odsgen.generator.emit.tablegen.spelling import boolean, camel
from odsgen.generator.model.definitions import Attr, Region
from odsgen.generator.runtime.formats.grammar import Node


def _directive(
    context: OpContext, suffix: str, parse: Sequence[str], print: Sequence[str]
) -> str:
    """Writes both functions, each from its head and its statements. Gives the name."""
    name = context.class_name + suffix
    for verb, (head, *body) in ("parse", parse), ("print", print):
        context.dialect.static((verb, name), verb + name, head, body.copy)
    return name


def _for_part(context: OpContext, part: str, *functions: Sequence[str]) -> str:
    name = _directive(context, camel(context.names[part]), *functions)
    return f"custom<{name}>({context.variable(part)})"


def _parser(held: str, call: str, is_optional: bool) -> list[str]:
    """Of a value of that C++ type, which `call` may find absent."""
    head = f"::mlir::{'Optional' * is_optional}ParseResult @({PARSER}, {held}value)"
    return [head, f"return {call if is_optional else f'ods::orNothing({call})'};"]


def attribute(
    context: OpContext, attr: Attr, place: str, is_needed: bool, is_qualified: bool
) -> str:
    own = f"{context.info}.attributes[{context.op.attributes.index(attr)}]"
    info = f"ods::qualified({own})" if is_qualified else own
    call = f"ods::parseAs(parser, {info}, value, {boolean(is_needed and place != 'first')})"
    stands_alone = not place and not attr.is_required and not attr.default
    storage = context.constraints[attr.name].storage
    parse = _parser(f"{storage} &", call, place == "first" or stands_alone)
    print = (
        f"void @({PRINTER}op, ::mlir::Attribute value)",
        f"value = ods::orDefault({own}, value, op->getContext());",
        f"ods::printValue(printer, {info}, value);",
    )
    custom = _for_part(context, attr.name, parse, print)
    return f"({custom}^)?" if stands_alone else custom


def nothing(context: OpContext, before_operands: bool = False) -> str:
    """For the types of no operands or results, which ODS cannot read.

    Before operands, it prints a space only if there are some.
    """
    parse = f"::mlir::ParseResult @({PARSER}, bool)", "return ::mlir::success();"
    print = (
        f"void @({PRINTER}op, bool isBeforeOperands)",
        'printer << (isBeforeOperands && op->getNumOperands() ? " " : "");',
    )
    name = _directive(context, "_Nothing", parse, print)
    return f'custom<{name}>("{boolean(before_operands)}")'


def flag(context: OpContext, name: str) -> str:
    """ODS keeps no variable for a unit attribute that literals stand for."""
    parse = (
        f"::mlir::ParseResult @({PARSER}, ::mlir::UnitAttr &value)",
        "value = parser.getBuilder().getUnitAttr();",
        "return ::mlir::success();",
    )
    print = (f"void @({PRINTER}, ::mlir::Attribute)",)
    return f"`` {_for_part(context, name, parse, print)}"


def region(context: OpContext, region: Region, is_optional: bool) -> str:
    which = f"{context.info}, {context.op.regions.index(region)}"
    parsed, printed = PASSED["region"][region.arity]
    call = f"ods::parseRegion(parser, {which}, value, {boolean(not is_optional)})"
    print = (
        f"void @({PRINTER}, {cpp_externs.declared(printed, 'value')})",
        f"ods::printRegion(printer, {which}, value);",
    )
    return _for_part(context, region.name, _parser(parsed, call, is_optional), print)


def declare(context: OpContext, node: Node, is_optional: bool) -> None:
    """What a `custom` directive of the format needs."""
    dialect, name = context.dialect, node.text
    directive = dialect.definition(dict(context.op.format.directives)[name])
    if directive.ref.home.is_builtin and name == "DynamicIndexList":
        dialect.includes.add("mlir/Interfaces/ViewLikeInterface.h")
    elif not (directive.ref.home.is_builtin and name == "Shape"):
        passed = [_passed(context, child) for child in node.children]
        parsed = [PARSER, *cpp_externs.numbered(type for type, _ in passed)]
        printed = [f"{PRINTER}op", *cpp_externs.numbered(type for _, type in passed)]
        cpp_externs.declare_directive(
            dialect, directive, name, parsed, printed, is_optional
        )


def _passed(context: OpContext, node: Node) -> tuple[str, str]:
    if node.kind == "directive" and node.text in ("ref", "qualified"):
        return _passed(context, node.children[0])
    if node.kind == "directive" and node.text == "type":
        (node,) = node.children
        if node.kind == "variable":
            return PASSED["type"][context.slots[node.text].arity]
    if node.kind != "variable":
        raise NoFormat(f"ODS cannot pass `{node.text}` to a directive")
    if node.text in context.constraints:
        storage = context.constraints[node.text].storage
        return f"{storage} &", storage
    if node.text in context.slots:
        if context.slots[node.text].sizes:
            raise NoFormat("its directive takes a list of lists")
        return PASSED["operand"][context.slots[node.text].arity]
    if node.text in context.regions:
        return PASSED["region"][context.regions[node.text].arity]
    arity = next(s.arity for s in context.op.successors if s.name == node.text)
    return PASSED["successor"][arity]

"""The custom directives of one op: those that we write, and those that its author must."""

from __future__ import annotations

from collections.abc import Sequence

from odsgen.generator.emit.tablegen import cpp_externs, parts
from odsgen.generator.emit.tablegen.op_context import (
    PARSER,
    PRINTER,
    NoFormat,
    OpContext,
    passed,
)
from odsgen.generator.emit.tablegen.spelling import (
    boolean,
    camel,
    cpp_string,
    td_string,
)
from odsgen.generator.emit.tablegen.support_library import has_directive
from odsgen.generator.model.definitions import Attr, Region, Slot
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
    needed = boolean(is_needed and place != "first")
    call = f"ods::parseAs(parser, {own}, value, {needed}, {boolean(is_qualified)})"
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
    parsed, printed = passed("region", region)
    call = f"ods::parseRegion(parser, {which}, value, {boolean(not is_optional)})"
    shows_arguments = boolean(region.name not in parts.opened_regions(context.op))
    print = (
        f"void @({PRINTER}, {cpp_externs.declared(printed, 'value')})",
        f"ods::printRegion(printer, {which}, value, {shows_arguments});",
    )
    return _for_part(context, region.name, _parser(parsed, call, is_optional), print)


def lists(context: OpContext, slot: Slot, is_optional: bool) -> str:
    """For operands whose types are left out: ODS cannot `ref` a list of lists."""
    parsed, printed = passed("operand", slot)
    call = f"ods::parseLists(parser, {cpp_string(slot.name)}, value)"
    print = f"void @({PRINTER}, {printed} value)", "ods::printLists(printer, value);"
    return _for_part(context, slot.name, _parser(parsed, call, is_optional), print)


def custom(
    context: OpContext, node: Node, plain: Sequence[str], is_optional: bool
) -> str:
    """A `custom` directive of the format. `plain` has its arguments in ODS."""
    dialect, name = context.dialect, node.text
    directive = dialect.definition(dict(context.op.format.directives)[name])
    types = [_passed(context, child) for child in node.children]
    if not directive.ref.home.is_builtin or not has_directive(name):
        parsed = [PARSER, *cpp_externs.numbered(type for type, _ in types)]
        printed = [f"{PRINTER}op", *cpp_externs.numbered(type for _, type in types)]
        cpp_externs.declare_directive(
            dialect, directive, name, parsed, printed, is_optional
        )
    if any(map(_is_arguments, node.children)):
        name = _with_arguments(context, node, types, is_optional)
    kept = (
        p for p, n in zip(plain, node.children, strict=True) if not _is_arguments(n)
    )
    return f"custom<{name}>({', '.join(kept) or td_string('0')})"


def _is_arguments(node: Node) -> bool:
    return node[:2] == ("directive", "arguments")


def _with_arguments(
    context: OpContext, node: Node, types: Sequence[tuple[str, str]], is_optional: bool
) -> str:
    """ODS has no `arguments($region)`, so a directive of ours adds those to the call."""
    parsed, printed = [PARSER], [f"{PRINTER}op"]
    parse, print = ["parser"], ["printer", "op"]
    for at, child in enumerate(node.children):
        if _is_arguments(child):
            region = list(context.regions).index(child.children[0].text)
            parse.append(f"ods::Parsing::current().arguments[{region}]")
            print.append(f"op->getRegion({region}).getArguments()")
        else:
            for call, head, type in zip(
                (parse, print), (parsed, printed), types[at], strict=False
            ):
                call.append(f"value{at}")
                head.append(cpp_externs.declared(type, f"value{at}"))
    # ODS wants a directive to have some argument.
    parsed, printed = (
        [*each, "int"] if len(each) == 1 else each for each in (parsed, printed)
    )
    result = f"::mlir::{'Optional' * is_optional}ParseResult"
    return _directive(
        context,
        f"_{node.text}{next(n for n in node.children if _is_arguments(n)).children[0].text}",
        (
            f"{result} @({', '.join(parsed)})",
            f"return parse{node.text}({', '.join(parse)});",
        ),
        (f"void @({', '.join(printed)})", f"print{node.text}({', '.join(print)});"),
    )


def _passed(context: OpContext, node: Node) -> tuple[str, str]:
    if _is_arguments(node):
        return "::odsgen::Arguments &", "::mlir::Block::BlockArgListType"
    if node.kind == "directive" and node.text in ("ref", "qualified"):
        return _passed(context, node.children[0])
    if node.kind == "directive" and node.text == "type":
        (node,) = node.children
        if node.kind == "variable":
            return passed("type", context.slots[node.text])
    if node.kind != "variable":
        raise NoFormat(f"ODS cannot pass `{node.text}` to a directive")
    if node.text in context.constraints:
        storage = context.constraints[node.text].storage
        return f"{storage} &", storage
    if node.text in context.slots:
        return passed("operand", context.slots[node.text])
    if node.text in context.regions:
        return passed("region", context.regions[node.text])
    return passed(
        "successor", next(s for s in context.op.successors if s.name == node.text)
    )

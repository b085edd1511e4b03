"""The custom directives of one op: those that we write, and those that its author must."""

from __future__ import annotations

from collections.abc import Mapping

from odsgen.generator.emit.tablegen import cpp_externs, parts
from odsgen.generator.emit.tablegen.constraints import AttrConstraint
from odsgen.generator.emit.tablegen.dialect import Dialect
from odsgen.generator.emit.tablegen.directives import PARSER, PASSED, PRINTER, NoFormat
from odsgen.generator.emit.tablegen.spelling import boolean, camel
from odsgen.generator.model.definitions import Attr, Op, Region
from odsgen.generator.runtime.formats.grammar import Node


class OpDirectives:
    def __init__(
        self,
        dialect: Dialect,
        op: Op,
        class_name: str,
        info: str,
        constraints: Mapping[str, AttrConstraint],
    ) -> None:
        self._dialect = dialect
        self._op = op
        self._class_name = class_name
        self._info = info
        self.constraints = constraints
        self._names = parts.op_names(op)
        self._slots = {slot.name: slot for slot in op.slots}
        self._regions = {region.name: region for region in op.regions}

    def _directive(
        self, name: str, parse: tuple[str, ...], print: tuple[str, ...]
    ) -> str:
        """Writes both functions, each from its head and its statements. Gives the name."""
        name = self._class_name + name
        for verb, (head, *body) in ("parse", parse), ("print", print):
            self._dialect.static((verb, name), verb + name, head, body.copy)
        return name

    def attribute(
        self, attr: Attr, place: str, is_needed: bool, is_qualified: bool
    ) -> str:
        name, constraint = attr.name, self.constraints[attr.name]
        variable, at = f"${self._names[name]}", self._op.attributes.index(attr)
        info = f"{self._info}.attributes[{at}]"
        info = f"ods::qualified({info})" if is_qualified else info
        parse = f"ods::parseAs(parser, {info}, value, {boolean(is_needed and place != 'first')})"
        stands_alone = not place and not attr.is_required and not attr.default
        is_optional = place == "first" or stands_alone
        directive = self._directive(
            camel(self._names[name]),
            (
                f"::mlir::{'Optional' * is_optional}ParseResult @({PARSER}, {constraint.storage} &value)",
                f"return {parse if is_optional else f'ods::orNothing({parse})'};",
            ),
            (
                f"void @({PRINTER}op, ::mlir::Attribute value)",
                f"value = ods::orDefault({self._info}.attributes[{at}], value, op->getContext());",
                f"ods::printValue(printer, {info}, value);",
            ),
        )
        custom = f"custom<{directive}>({variable})"
        return f"({custom}^)?" if stands_alone else custom

    def nothing(self, before_operands: bool = False) -> str:
        """For the types of no operands or results, which ODS cannot read.

        Before operands, it prints a space only if there are some.
        """
        parse = f"::mlir::ParseResult @({PARSER}, bool)", "return ::mlir::success();"
        print = (
            f"void @({PRINTER}op, bool isBeforeOperands)",
            'printer << (isBeforeOperands && op->getNumOperands() ? " " : "");',
        )
        name = self._directive("_Nothing", parse, print)
        return f'custom<{name}>("{boolean(before_operands)}")'

    def flag(self, name: str) -> str:
        """ODS keeps no variable for a unit attribute that literals stand for."""
        directive = self._directive(
            camel(self._names[name]),
            (
                f"::mlir::ParseResult @({PARSER}, ::mlir::UnitAttr &value)",
                "value = parser.getBuilder().getUnitAttr();",
                "return ::mlir::success();",
            ),
            (f"void @({PRINTER}, ::mlir::Attribute)",),
        )
        return f"`` custom<{directive}>(${self._names[name]})"

    def region(self, region: Region, is_optional: bool) -> str:
        variable = f"${self._names[region.name]}"
        at = self._op.regions.index(region)
        parsed, printed = PASSED["region"][region.arity]
        parse = f"ods::parseRegion(parser, {self._info}, {at}, value, {boolean(not is_optional)})"
        directive = self._directive(
            camel(self._names[region.name]),
            (
                f"::mlir::{'Optional' * is_optional}ParseResult @({PARSER}, {parsed}value)",
                f"return {parse if is_optional else f'ods::orNothing({parse})'};",
            ),
            (
                f"void @({PRINTER}, {cpp_externs.declared(printed, 'value')})",
                f"ods::printRegion(printer, {self._info}, {at}, value);",
            ),
        )
        return f"custom<{directive}>({variable})"

    def declare(self, node: Node, is_optional: bool) -> None:
        """What a `custom` directive of the format needs."""
        directive = self._dialect.definition(
            dict(self._op.format.directives)[node.text]
        )
        if directive.ref.home.is_builtin and node.text == "DynamicIndexList":
            self._dialect.includes.add("mlir/Interfaces/ViewLikeInterface.h")
        elif not (directive.ref.home.is_builtin and node.text == "Shape"):
            parsed = [("::mlir::OpAsmParser &", "parser")]
            printed = [
                ("::mlir::OpAsmPrinter &", "printer"),
                ("::mlir::Operation *", "op"),
            ]
            for at, child in enumerate(node.children):
                one, other = self._passed(child)
                parsed.append((one, f"value{at}"))
                printed.append((other, f"value{at}"))
            cpp_externs.declare_directive(
                self._dialect, directive, node.text, parsed, printed, is_optional
            )

    def _passed(self, node: Node) -> tuple[str, str]:
        if node.kind == "directive" and node.text in ("ref", "qualified"):
            return self._passed(node.children[0])
        if node.kind == "directive" and node.text == "type":
            (node,) = node.children
            if node.kind == "variable":
                return PASSED["type"][self._slots[node.text].arity]
        if node.kind != "variable":
            raise NoFormat(f"ODS cannot pass `{node.text}` to a directive")
        if node.text in self.constraints:
            storage = self.constraints[node.text].storage
            return f"{storage} &", storage
        if node.text in self._slots:
            if self._slots[node.text].sizes:
                raise NoFormat("its directive takes a list of lists")
            return PASSED["operand"][self._slots[node.text].arity]
        if node.text in self._regions:
            return PASSED["region"][self._regions[node.text].arity]
        arity = next(s.arity for s in self._op.successors if s.name == node.text)
        return PASSED["successor"][arity]

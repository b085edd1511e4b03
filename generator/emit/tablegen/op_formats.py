"""An op's format as ODS's `assemblyFormat`.

ODS reads most of it as it is. What it would spell in another way, and the types that it
cannot infer, go through custom directives that are written here.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from odsgen.generator.emit.tablegen import parts, supplied
from odsgen.generator.emit.tablegen.constraints import AttrConstraint, TypeConstraint
from odsgen.generator.emit.tablegen.dialect import Dialect
from odsgen.generator.emit.tablegen.spelling import boolean, braces, camel, cpp_string
from odsgen.generator.model.definitions import Op, Region, Slot
from odsgen.generator.runtime.formats.grammar import Node, descendants, parse_format
from odsgen.generator.runtime.formats.op_format import default_format

_PARSER = "::mlir::OpAsmParser &parser"
_PRINTER = "::mlir::OpAsmPrinter &printer, ::mlir::Operation *"
_OPERAND = "::mlir::OpAsmParser::UnresolvedOperand"
# What ODS passes to a directive, by arity: to its parser, and to its printer.
_PASSED = {
    "operand": {
        "": (f"{_OPERAND} &", "::mlir::Value"),
        "?": (f"std::optional<{_OPERAND}> &", "::mlir::Value"),
        "...": (f"::llvm::SmallVectorImpl<{_OPERAND}> &", "::mlir::OperandRange"),
    },
    "type": {
        "": ("::mlir::Type &", "::mlir::Type"),
        "?": ("::mlir::Type &", "::mlir::Type"),
        "...": ("::llvm::SmallVectorImpl<::mlir::Type> &", "::mlir::TypeRange"),
    },
    "region": {
        "": ("::mlir::Region &", "::mlir::Region &"),
        "?": ("::mlir::Region &", "::mlir::Region &"),
        "...": (
            "::llvm::SmallVectorImpl<std::unique_ptr<::mlir::Region>> &",
            "::llvm::MutableArrayRef<::mlir::Region>",
        ),
    },
    "successor": {
        "": ("::mlir::Block *&", "::mlir::Block *"),
        "?": ("::mlir::Block *&", "::mlir::Block *"),
        "...": ("::llvm::SmallVectorImpl<::mlir::Block *> &", "::mlir::SuccessorRange"),
    },
}


class NoFormat(Exception):
    """ODS cannot say it."""


class OpFormat:
    def __init__(
        self,
        dialect: Dialect,
        op: Op,
        class_name: str,
        info: str,
        types: Mapping[str, TypeConstraint],
        attributes: Mapping[str, AttrConstraint],
    ) -> None:
        self._dialect = dialect
        self._op = op
        self._class_name = class_name
        self._info = info
        self._types = types
        self._constraints = attributes
        self._names = parts.op_names(op)
        self._attrs = {attr.name: attr for attr in op.attributes}
        self._slots = {slot.name: slot for slot in (*op.operands, *op.results)}
        self._regions = {region.name: region for region in op.regions}
        text = op.format.text
        if text is None:
            text = default_format(bool(op.successors), bool(op.regions))
        self._nodes = parse_format(text)
        self._typed = [
            child
            for node in descendants(self._nodes)
            if node.kind == "directive" and node.text in ("type", "functional-type")
            for child in node.children
        ]
        self._missing: list[Slot] = []

    def text(self, infers_results: bool) -> str:
        self._missing = self._missing_types(infers_results)
        words = [self._sequence(self._nodes)]
        return " ".join([*words, *self._inference()]).strip()

    def _missing_types(self, infers_results: bool) -> list[Slot]:
        def untyped(slots: Sequence[Slot], whole: str) -> list[Slot]:
            named = {node.text for node in self._typed if node.kind == "variable"}
            is_whole = ("directive", whole) in (node[:2] for node in self._typed)
            return [] if is_whole else [s for s in slots if s.name not in named]

        results = untyped(self._op.results, "results")
        if infers_results and len(results) == len(self._op.results):
            results = []
        return [
            slot
            for slot in (*untyped(self._op.operands, "operands"), *results)
            if slot.arity or not self._types[slot.name].is_buildable
        ]

    def _sequence(self, nodes: Sequence[Node], place: str = "") -> str:
        """`place` is `group` where the first element decides, or `clause`."""
        first = next((node for node in nodes if node.kind != "space"), None)
        return " ".join(
            self._element(
                node, "first" if place == "group" and node is first else place
            )
            + "^" * node.is_anchor
            for node in nodes
        )

    def _element(self, node: Node, place: str) -> str:
        name, children = node.text, node.children
        if node.kind in ("literal", "space"):
            return "`\\n`" if name == "\n" else f"`{name}`"
        if node.kind == "group":
            other = f":({self._sequence(node.otherwise, 'else')})" * bool(
                node.otherwise
            )
            return f"({self._sequence(children, 'group')}){other}?"
        if node.kind == "custom":
            return self._custom(node, place == "first")
        if node.kind == "variable" and name in self._attrs:
            return self._attribute(name, place, node.is_anchor)
        if node.kind == "variable":
            is_region = name in self._regions
            return (
                self._region(self._regions[name], place)
                if is_region
                else self._plain(node)
            )
        if name == "oilist":
            clauses = (self._sequence(clause.children, "clause") for clause in children)
            return f"oilist({' | '.join(clauses)})"
        if name == "qualified" and children[0].kind == "variable":
            return self._attribute(
                children[0].text, place, node.is_anchor, is_qualified=True
            )
        if name in ("type", "qualified", "unqualified"):
            return self._type(
                node if name == "type" else children[0], name == "unqualified"
            )
        if name == "regions" and self._completes_regions():
            return " `,` ".join(
                self._region(region, place) for region in self._op.regions
            )
        return self._plain(node)

    def _plain(self, node: Node) -> str:
        if node.kind == "variable":
            return f"${self._names[node.text]}"
        if node.text == "arguments":
            raise NoFormat("ODS has no `arguments(...)`")
        inner = ", ".join(map(self._plain, node.children))
        return f"{node.text}({inner})" if inner else node.text

    def _type(self, node: Node, is_unqualified: bool) -> str:
        (inner,) = node.children
        is_own = inner.kind == "variable" and self._types[inner.text].is_own_class
        if is_unqualified and not is_own:
            message = "C++ prints this type in full, for ODS does not know its class"
            self._dialect.warn(message, self._slots[inner.text].span)
        plain = self._plain(node)
        return f"qualified({plain})" if is_own and not is_unqualified else plain

    def _directive(
        self, name: str, parse: tuple[str, ...], print: tuple[str, ...]
    ) -> str:
        """Writes both functions, each from its head and its statements. Gives the name."""
        name = self._class_name + name
        for verb, (head, *body) in ("parse", parse), ("print", print):
            self._dialect.static((verb, name), verb + name, head, body.copy)
        return name

    def _attribute(
        self, name: str, place: str, is_anchor: bool, is_qualified: bool = False
    ) -> str:
        attr, constraint = self._attrs[name], self._constraints[name]
        variable = f"${self._names[name]}"
        is_needed = attr.is_required or is_anchor or place == "clause"
        at = list(self._attrs).index(name)
        info = f"{self._info}.attributes[{at}]"
        if attr.kind.form == "UNIT" and is_needed and place != "first":
            return self._flag(name) if name in self._deciding() else variable
        # There ODS parses an attribute as an optional one, which must be spelled in full.
        is_tentative = place == "first" or (place == "clause" and not attr.is_required)
        if is_needed and not is_tentative and constraint.prints_alike:
            if not is_qualified:
                return variable
            if attr.kind.form == "dialect":
                return f"qualified({variable})"
        info = f"ods::qualified({info})" if is_qualified else info
        parse = f"ods::parseAs(parser, {info}, value, {boolean(is_needed and place != 'first')})"
        stands_alone = not place and not attr.is_required and not attr.default
        is_optional = place == "first" or stands_alone
        directive = self._directive(
            camel(self._names[name]),
            (
                f"::mlir::{'Optional' * is_optional}ParseResult @({_PARSER}, {constraint.storage} &value)",
                f"return {parse if is_optional else f'ods::orNothing({parse})'};",
            ),
            (
                f"void @({_PRINTER}op, ::mlir::Attribute value)",
                f"value = ods::orDefault({self._info}.attributes[{at}], value, op->getContext());",
                f"ods::printValue(printer, {info}, value);",
            ),
        )
        custom = f"custom<{directive}>({variable})"
        return f"({custom}^)?" if stands_alone else custom

    def _flag(self, name: str) -> str:
        """ODS keeps no variable for a unit attribute that literals stand for."""
        directive = self._directive(
            camel(self._names[name]),
            (
                f"::mlir::ParseResult @({_PARSER}, ::mlir::UnitAttr &value)",
                "value = parser.getBuilder().getUnitAttr();",
                "return ::mlir::success();",
            ),
            (f"void @({_PRINTER}, ::mlir::Attribute)",),
        )
        return f"`` custom<{directive}>(${self._names[name]})"

    def _completes_regions(self) -> bool:
        op = self._op
        is_optional = any(region.arity == "?" for region in op.regions)
        has_trait = op.has("ImplicitTerminator") or op.has("NoTerminator")
        return has_trait or (op.has("SingleBlock") and is_optional)

    def _region(self, region: Region, place: str) -> str:
        variable = f"${self._names[region.name]}"
        if not self._completes_regions():
            return variable
        at = self._op.regions.index(region)
        parsed, printed = _PASSED["region"][region.arity]
        is_optional = place == "first"
        parse = f"ods::parseRegion(parser, {self._info}, {at}, value, {boolean(not is_optional)})"
        directive = self._directive(
            camel(self._names[region.name]),
            (
                f"::mlir::{'Optional' * is_optional}ParseResult @({_PARSER}, {parsed}value)",
                f"return {parse if is_optional else f'ods::orNothing({parse})'};",
            ),
            (
                f"void @({_PRINTER}, {supplied.declared(printed, 'value')})",
                f"ods::printRegion(printer, {self._info}, value);",
            ),
        )
        return f"custom<{directive}>({variable})"

    def _custom(self, node: Node, is_optional: bool) -> str:
        text = f"custom<{node.text}>({', '.join(map(self._plain, node.children))})"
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
            supplied.declare_directive(
                self._dialect, directive, node.text, parsed, printed, is_optional
            )
        return text

    def _passed(self, node: Node) -> tuple[str, str]:
        if node.kind == "directive" and node.text in ("ref", "qualified"):
            return self._passed(node.children[0])
        if node.kind == "directive" and node.text == "type":
            slot = (
                self._slots.get(node.children[0].text)
                if node.children[0].kind == "variable"
                else None
            )
            return _PASSED["type"][slot.arity if slot else "..."]
        if node.kind != "variable":
            raise NoFormat(f"ODS cannot pass `{node.text}` to a directive")
        if node.text in self._attrs:
            storage = self._constraints[node.text].storage
            return f"{storage} &", storage
        if node.text in self._slots:
            if self._slots[node.text].sizes:
                raise NoFormat("its directive takes a list of lists")
            return _PASSED["operand"][self._slots[node.text].arity]
        if node.text in self._regions:
            return _PASSED["region"][self._regions[node.text].arity]
        arity = next(s.arity for s in self._op.successors if s.name == node.text)
        return _PASSED["successor"][arity]

    def _deciding(self) -> list[str]:
        """The attributes in the format on which the missing types may depend."""
        used = {name for slot in self._slots.values() for name in slot.type.fields}
        spelled = parts.spelled(self._op) if self._missing else set()
        return [
            n
            for n, a in self._attrs.items()
            if n in spelled and (n in used or a.generic)
        ]

    def _inference(self) -> list[str]:
        if not self._missing:
            return []
        arguments = ["ref(attr-dict)"]
        parameters = [_PARSER, "const ::mlir::NamedAttrList &attributes"]
        steps = [f"ods::MissingTypes types({self._info}, parser, attributes);"]

        def add(
            argument: str, type: str, step: str, name: str, member: str = ""
        ) -> None:
            value = f"value{len(arguments)}"
            arguments.append(argument)
            parameters.append(supplied.declared(type, value))
            steps.append(f"types.{step}({cpp_string(name)}, {value}{member});")

        for name in self._deciding():
            add(
                f"ref(${self._names[name]})",
                "::mlir::Attribute",
                "attribute",
                self._names[name],
            )
        for slot in self._missing:
            if (
                slot.arity
                and slot in self._op.operands
                and slot.name in parts.spelled(self._op)
            ):
                count = ".size()" if slot.arity == "..." else ".has_value()"
                type = _PASSED["operand"][slot.arity][0]
                add(f"ref(${self._names[slot.name]})", type, "count", slot.name, count)
        for node in {node[:2]: node for node in self._typed}.values():
            name = "*" * (node.kind != "variable") + node.text
            add(
                f"ref(type({self._plain(node)}))",
                "::llvm::ArrayRef<::mlir::Type>",
                "known",
                name,
            )
        wanted = (
            s.name for s in self._missing if not s.arity or s in self._op.operands
        )
        steps.append(f"if (types.infer(ods::names({braces(map(cpp_string, wanted))})))")
        steps.append("  return ::mlir::failure();")
        for slot in self._missing:
            add(
                f"type(${self._names[slot.name]})",
                _PASSED["type"][slot.arity][0],
                "get",
                slot.name,
            )
        steps.append("return ::mlir::success();")
        name = f"{self._class_name}_Types"
        head = f"::mlir::ParseResult @({', '.join(parameters)})"
        self._dialect.static(("parse", name), f"parse{name}", head, steps.copy)
        self._dialect.declarations.append(
            f"template <typename... T> static void print{name}(T &&...) {{}}"
        )
        return ["``", f"custom<{name}>({', '.join(arguments)})"]

"""A dialect's type or attribute as an ODS record, with its C++."""

from __future__ import annotations

import re
from collections.abc import Sequence

from odsgen.generator.emit.tablegen import parts, supplied
from odsgen.generator.emit.tablegen.descriptions import Descriptions, described
from odsgen.generator.emit.tablegen.dialect import Dialect
from odsgen.generator.emit.tablegen.spacing import Spacing
from odsgen.generator.emit.tablegen.spelling import (
    block,
    boolean,
    braces,
    camel,
    cpp_string,
    dag,
    documented,
    function,
    record,
    td_string,
)
from odsgen.generator.emit.tablegen.traits import marker
from odsgen.generator.model.definitions import Attr, Kind, Parametric
from odsgen.generator.runtime.formats.grammar import Node, descendants, parse_format
from odsgen.generator.runtime.formats.parameter_format import default_format

_ATTRIBUTE = "::mlir::Attribute"
_EMITTER = "::llvm::function_ref<::mlir::InFlightDiagnostic()> emitError"


def _kind_type(dialect: Dialect, kind: Kind) -> str:
    is_small = re.fullmatch(r"index|s?i([1-5]?\d|6[0-4])|ui[1-5]?\d", kind.text)
    if kind.form in ("BOOL", "UNIT", "STRING", "type") or (
        kind.form == "number" and is_small
    ):
        return supplied.owned_type(dialect, kind.sort)
    if kind.form == "enum":
        return dialect.enum_class(dialect.definition(kind.sort.about)) or _ATTRIBUTE
    item = (
        "int64_t"
        if kind.form == "DIMS"
        else kind.item and _kind_type(dialect, kind.item)
    )
    return (
        f"::llvm::SmallVector<{item}>"
        if item in ("int64_t", "::mlir::Type")
        else _ATTRIBUTE
    )


def _owned_type(dialect: Dialect, attr: Attr) -> str:
    """An attribute, which may be null, stands for what has no plainer C++ type."""
    may_lack = (
        attr.is_optional and not attr.default and attr.kind.form not in ("UNIT", "type")
    )
    return _ATTRIBUTE if may_lack else _kind_type(dialect, attr.kind)


class ParametricWriter:
    def __init__(self, cpp: Descriptions, parametric: Parametric) -> None:
        self._cpp = cpp
        self._dialect = dialect = cpp.dialect
        self._it = parametric
        self._class = parametric.ref.name
        self._names = parts.parameter_names(parametric)
        self._types = [_owned_type(dialect, attr) for attr in parametric.parameters]
        self._index = {attr.name: at for at, attr in enumerate(parametric.parameters)}
        attrs, text = parametric.parameters, parametric.format.text
        if text is None:
            text = default_format(bool(attrs), any(attr.is_required for attr in attrs))
        self._format = text
        self._nodes = parse_format(text)
        self._spacing = Spacing()
        cpp.place = parametric.span
        head = "const ods::ParametricInfo &@()"
        name = dialect.static(
            parametric.ref, f"describe{self._class}", head, self._describe
        )
        self.info = f"{name}()"

    def write(self) -> None:
        it, dialect = self._it, self._dialect
        noun = "Type" if it.is_type else "Attr"
        info = td_string(f"{dialect.namespace}::{self.info}")
        parameters = [
            f'Odsgen_Parameter<"{supplied.passed_type(type)}", "{type}", {td_string(attr.kind.text)}, {info}, {at}>'
            f":${self._names[at]}"
            for at, (attr, type) in enumerate(
                zip(it.parameters, self._types, strict=True)
            )
        ]
        fields = {
            "cppClassName": td_string(self._class),
            "mnemonic": td_string(it.name.partition(".")[2]),
            **documented(it.doc),
            "parameters": dag("ins", parameters),
            **self._syntax(),
            "extraClassDeclaration": self._checked() if parameters else "",
        }
        traits = ", ".join(marker(dialect, t.ref, noun) for t in it.traits if t.ref)
        base = (
            f'{noun}Def<{dialect.record_name("Dialect")}, "{self._class}", [{traits}]>'
        )
        dialect.records.append(record(dialect.record_name(self._class), base, fields))

    def _describe(self) -> list[str]:
        it, name = self._it, self._class
        member = "type" if it.is_type else "attribute"
        getters = (f"ods::toVal(it.get{camel(each)}())" for each in self._names)
        given = (
            f", ods::as<{type}>(given[{at}])" for at, type in enumerate(self._types)
        )
        parsed = f"{name}::parse(parser{'' if it.is_type else ', {}'})"
        parsed = parsed if self._nodes else f"{name}::get(parser.getContext())"
        held = (
            "::llvm::cast<::mlir::TypeAttr>(held).getValue()" if it.is_type else "held"
        )
        printing = f" ::llvm::cast<{name}>({held}).print(printer); " * bool(self._nodes)
        reading = f"auto it = ::llvm::cast<{name}>(instance.{member});" * bool(
            self._names
        )
        fields = {
            "name": cpp_string(("!" if it.is_type else "#") + it.name),
            "parameters": block(
                self._cpp.attr(attr, stays=type == _ATTRIBUTE)
                for attr, type in zip(it.parameters, self._types, strict=True)
            ),
            "checks": self._cpp.checks(it.checks),
            "isShortNested": "true" * any(t.name == "ShortNested" for t in it.traits),
            "read": function(
                "[](const ods::Val &instance)",
                reading,
                f"return ods::List{braces(getters)};",
            ),
            "make": function(
                "[](const ods::List &given) -> ods::Val",
                f"return {name}::get(ods::context(){''.join(given)});",
            ),
            "parse": f"[](::mlir::AsmParser &parser) {{ return ods::Val({parsed}).asAttribute(); }}",
            "print": f"[](::mlir::AsmPrinter &printer, ::mlir::Attribute held) {{{printing}}}",
        }
        return described("ParametricInfo", fields)

    def _checked(self) -> str:
        """ODS's own `verify` gets no context, which expressions need."""
        pairs = zip(map(supplied.passed_type, self._types), self._names, strict=True)
        listed = ", ".join(
            [_EMITTER, "::mlir::MLIRContext *context", *(f"{t} {n}" for t, n in pairs)]
        )
        values = braces(f"::odsgen::toVal({name})" for name in self._names)
        self._dialect.methods.append(
            function(
                f"{self._class} {self._class}::getChecked({listed})",
                f"if (::mlir::failed({self.info}.verify(emitError, context, [&] {{ return ::odsgen::List{values}; }})))",
                "  return {};",
                f"return get({', '.join(['context', *self._names])});",
            )
        )
        return f"[{{\n    static {self._class} getChecked({listed});\n  }}]"

    def _syntax(self) -> dict[str, str]:
        """ODS has the same formats, but for what may be left out or must be verified."""
        it, nodes = self._it, list(descendants(self._nodes))
        if not nodes:
            return {}
        is_plain = all(a.is_required and not a.allowed for a in it.parameters) and all(
            node.kind in ("literal", "space", "variable")
            or node.text in ("params", "struct")
            for node in nodes
        )
        has_x = ("literal", "x") in (node[:2] for node in nodes)
        is_named_alike = self._names and self._names == list(self._index)
        if is_plain and is_named_alike and not has_x and not it.checks:
            return {"assemblyFormat": td_string(self._format)}
        noun, member = ("Type", "type") if it.is_type else ("Attribute", "attribute")
        self._dialect.methods += [
            function(
                f"::mlir::{noun} {self._class}::parse(::mlir::AsmParser &parser{'' if it.is_type else ', ::mlir::Type'})",
                f"ods::ParameterParser steps({self.info}, parser);",
                *self._parse(self._nodes),
                f"return steps.finish().{member};",
            ),
            function(
                f"void {self._class}::print(::mlir::AsmPrinter &printer) const",
                f"ods::ParameterPrinter steps({self.info}, printer, getContext(), *this);",
                *self._print(self._nodes),
            ),
        ]
        return {"hasCustomAssemblyFormat": "1"}

    def _variables(self, node: Node) -> list[int]:
        named = [
            self._index[n.text] for n in descendants([node]) if n.kind == "variable"
        ]
        return named or list(self._index.values())

    def _is_flag(self, node: Node, group: Node | None) -> bool:
        """Whether it is a unit parameter that the literals around it stand for."""
        if (
            node.kind != "variable"
            or not node.is_anchor
            or not group
            or node is _first(group)
        ):
            return False
        return self._it.parameters[self._index[node.text]].kind.form == "UNIT"

    def _parse(self, nodes: Sequence[Node], group: Node | None = None) -> list[str]:
        lines = []
        for node in nodes:
            if node.kind == "group":
                first = _first(node)
                rest = node.children[node.children.index(first) + 1 :]
                test = self._step(first, is_first=True)
                lines.append(
                    _branch(
                        test, self._parse(rest, node), self._parse(node.otherwise, node)
                    )
                )
            elif self._is_flag(node, group):
                lines.append(f"steps.set({self._index[node.text]}, true);")
            elif node.kind != "space":
                lines.append(f"{self._step(node, is_first=False)};")
        return lines

    def _step(self, node: Node, is_first: bool) -> str:
        if node.kind == "literal":
            return f"steps.literal({cpp_string(node.text)}, {boolean(not is_first)})"
        indices = self._variables(node)
        is_required = any(self._it.parameters[at].is_required for at in indices)
        needed = boolean(not is_first and (is_required or node.is_anchor))
        if node.kind == "custom":
            return f"steps.custom({self._custom_parser(node, is_first)}, {needed})"
        if node.kind == "variable" or node.text == "qualified":
            return f"steps.variable({indices[0]}, {needed}{', true' * (node.kind != 'variable')})"
        return f"steps.{'byName' if node.text == 'struct' else 'inOrder'}({braces(map(str, indices))})"

    def _custom_parser(self, node: Node, is_optional: bool) -> str:
        indices = [self._variables(child)[0] for child in node.children]
        pairs = [(self._types[at], f"value{at}") for at in indices]
        directive = self._dialect.definition(
            dict(self._it.format.directives)[node.text]
        )
        if not directive.ref.home.is_builtin:
            parsed = [
                ("::mlir::AsmParser &", "parser"),
                *((f"{t} &", n) for t, n in pairs),
            ]
            printed = [
                ("::mlir::AsmPrinter &", "printer"),
                *((supplied.passed_type(t), n) for t, n in pairs),
            ]
            supplied.declare_directive(
                self._dialect, directive, node.text, parsed, printed, is_optional
            )
        lines, after = [], []
        for child, at, (type, name) in zip(node.children, indices, pairs, strict=True):
            is_reference = child[:2] == ("directive", "ref")
            lines.append(
                f"auto {name} = ods::as<{type}>(steps.get({at}));"
                if is_reference
                else f"{type} {name}{{}};"
            )
            after += [f"steps.set({at}, ods::toVal({name}));"] * (not is_reference)
        call = (
            f"parse{node.text}({', '.join(['parser', *(name for _, name in pairs)])})"
        )
        return function(
            "[&]",
            *lines,
            f"::mlir::OptionalParseResult outcome = {call};",
            _branch("outcome.has_value() && succeeded(*outcome)", after, []),
            "return outcome;",
        )

    def _print(self, nodes: Sequence[Node], group: Node | None = None) -> list[str]:
        lines = []
        for node in nodes:
            if node.kind == "group":
                anchor = next(
                    n for n in (*node.children, *node.otherwise) if n.is_anchor
                )
                test = f"{'!' * (anchor in node.otherwise)}steps.isPresent({braces(map(str, self._variables(anchor)))})"
                lines.append(
                    _branch(
                        test,
                        self._print(node.children, node),
                        self._print(node.otherwise, node),
                    )
                )
            elif not self._is_flag(node, group):
                lines += self._print_one(node, cpp_string(self._spacing.before(node)))
        return lines

    def _print_one(self, node: Node, lead: str) -> list[str]:
        text = [f"printer << {lead};"] * (lead != '""')
        if node.kind in ("literal", "space"):
            return text
        indices = self._variables(node)
        if node.kind == "custom":
            getters = (
                f"get{camel(self._names[self._variables(c)[0]])}()"
                for c in node.children
            )
            return [*text, f"print{node.text}({', '.join(['printer', *getters])});"]
        if node.kind == "variable" or node.text == "qualified":
            return [
                f"steps.variable({lead}, {indices[0]}{', true' * (node.kind != 'variable')});"
            ]
        return [
            f"steps.{'byName' if node.text == 'struct' else 'inOrder'}({lead}, {braces(map(str, indices))});"
        ]


def _first(group: Node) -> Node:
    return next(node for node in group.children if node.kind != "space")


def _branch(test: str, then: Sequence[str], otherwise: Sequence[str]) -> str:
    other = function(" else", *otherwise) if otherwise else ""
    return function(f"if ({test})", *then) + other

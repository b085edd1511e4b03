"""The format of a type or an attribute: as ODS's, or else as a parser and a printer."""

from __future__ import annotations

from collections.abc import Sequence

from odsgen.generator.emit.tablegen import cpp_externs, parts
from odsgen.generator.emit.tablegen.dialect import Dialect
from odsgen.generator.emit.tablegen.spacing import Spacing
from odsgen.generator.emit.tablegen.spelling import (
    boolean,
    braces,
    camel,
    cpp_string,
    function,
    td_string,
)
from odsgen.generator.model.definitions import Parametric
from odsgen.generator.runtime.formats.grammar import Node, descendants, parse_format
from odsgen.generator.runtime.formats.parameter_format import default_format


class ParametricSyntax:
    def __init__(
        self, dialect: Dialect, parametric: Parametric, types: Sequence[str]
    ) -> None:
        """`types` has the C++ type of each parameter."""
        self._dialect = dialect
        self._it = parametric
        self._class = parametric.ref.name
        self._names = parts.parameter_names(parametric)
        self._types = types
        self._index = {attr.name: at for at, attr in enumerate(parametric.parameters)}
        attrs, text = parametric.parameters, parametric.format.text
        if text is None:
            text = default_format(bool(attrs), any(attr.is_required for attr in attrs))
        self._format = text
        self.nodes = parse_format(text)
        self._spacing = Spacing()

    def fields(self, info: str) -> dict[str, str]:
        """ODS has the same formats, but for what may be left out or must be verified."""
        it, nodes = self._it, list(descendants(self.nodes))
        if not nodes:
            return {}
        self._warn(nodes)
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
                f"ods::ParameterParser steps({info}, parser);",
                *self._parse(self.nodes),
                f"return steps.finish().{member};",
            ),
            function(
                f"void {self._class}::print(::mlir::AsmPrinter &printer) const",
                f"ods::ParameterPrinter steps({info}, printer, getContext(), *this);",
                *self._print(self.nodes),
            ),
        ]
        return {"hasCustomAssemblyFormat": "1"}

    def _warn(self, nodes: Sequence[Node]) -> None:
        qualified = {
            node.children[0].text
            for node in nodes
            if node[:2] == ("directive", "qualified")
        }
        for attr in self._it.parameters:
            if attr.name not in qualified:
                self._dialect.warn_if_in_full(attr)
            if (attr.kind.item or attr.kind).form == "AFFINE_SET":
                message = "stock MLIR cannot read the `>=` of a set within `<...>`"
                self._dialect.warn(message, attr.span)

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
                *((cpp_externs.passed_type(t), n) for t, n in pairs),
            ]
            cpp_externs.declare_directive(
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

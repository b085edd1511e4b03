"""The format of a type or an attribute: as ODS's, or else as a parser and a printer."""

from __future__ import annotations

from collections.abc import Sequence

from odsgen.generator.emit.tablegen import cpp_externs, parts, spelling
from odsgen.generator.emit.tablegen.dialect import Dialect
from odsgen.generator.emit.tablegen.spacing import Spacing
from odsgen.generator.emit.tablegen.spelling import boolean, braces, function
from odsgen.generator.model.definitions import Parametric
from odsgen.generator.runtime.formats.grammar import Node, descendants, parse_format
from odsgen.generator.runtime.formats.parameter_format import default_format

_PARSER, _PRINTER = "::mlir::AsmParser &parser", "::mlir::AsmPrinter &printer"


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
        attrs = [a for a in parametric.parameters if a is not parametric.self_type]
        self._spelled, text = [attr.name for attr in attrs], parametric.format.text
        if text is None:
            text = default_format(bool(attrs), any(attr.is_required for attr in attrs))
        self._format = text
        self.nodes = parse_format(text)
        self._spacing = Spacing()

    def fields(self, info: str) -> dict[str, str]:
        """ODS has the same formats, but for what may be left out or must be verified."""
        it, nodes = self._it, list(descendants(self.nodes))
        if not nodes and not it.parameters:
            return {}
        self._warn(nodes)
        is_plain = all(a.is_required and not a.allowed for a in it.parameters) and all(
            node.kind in ("literal", "space", "variable")
            or node.text in ("params", "struct")
            for node in nodes
        )
        has_x = ("literal", "x") in (node[:2] for node in nodes)
        is_named_alike = self._names and self._names == list(self._index)
        if is_plain and is_named_alike and not (has_x or it.checks or it.has("Typed")):
            return {"assemblyFormat": spelling.td_string(self._format)}
        noun, member = ("Type", "type") if it.is_type else ("Attribute", "attribute")
        self._dialect.methods += [
            function(
                f"::mlir::{noun} {self._class}::parse({_PARSER}{'' if it.is_type else ', ::mlir::Type type'})",
                f"ods::ParameterParser steps({info}, parser);",
                *self._parse(self.nodes),
                "steps.selfType(type);" * it.has("Typed"),
                f"return steps.finish().{member};",
            ),
            function(
                f"void {self._class}::print({_PRINTER}) const",
                f"ods::ParameterPrinter steps({info}, printer, getContext(), *this);",
                *self._print(self.nodes),
            ),
        ]
        return {"hasCustomAssemblyFormat": "1"}

    def _warn(self, nodes: Sequence[Node]) -> None:
        wrappers = (node for node in nodes if node[:2] == ("directive", "qualified"))
        qualified = {node.children[0].text for node in wrappers}
        for attr in self._it.parameters:
            if attr.name not in qualified:
                self._dialect.warn_if_in_full(attr)
            if (attr.kind.item or attr.kind).form == "AFFINE_SET":
                message = "stock MLIR cannot read the `>=` of a set within `<...>`"
                self._dialect.warn(message, attr.span)

    def _variables(self, node: Node) -> list[int]:
        names = [n.text for n in descendants([node]) if n.kind == "variable"]
        return [self._index[name] for name in names or self._spelled]

    def _is_flag(self, node: Node, group: Node | None) -> bool:
        """Whether it is a unit parameter that the literals around it stand for."""
        is_anchor = node.kind == "variable" and node.is_anchor
        if not is_anchor or not group or node is _first(group):
            return False
        return self._it.parameters[self._index[node.text]].kind.form == "UNIT"

    def _parse(self, nodes: Sequence[Node], group: Node | None = None) -> list[str]:
        lines = []
        for node in nodes:
            if node.kind == "group":
                first = _first(node)
                rest = node.children[node.children.index(first) + 1 :]
                test = self._step(first, is_first=True)
                branches = (self._parse(b, node) for b in (rest, node.otherwise))
                lines.append(_branch(test, *branches))
            elif self._is_flag(node, group):
                lines.append(f"steps.set({self._index[node.text]}, true);")
            elif node.kind != "space":
                lines.append(f"{self._step(node, is_first=False)};")
        return lines

    def _step(self, node: Node, is_first: bool) -> str:
        if node.kind == "literal":
            return f"steps.literal({spelling.cpp_string(node.text)}, {boolean(not is_first)})"
        indices = self._variables(node)
        is_required = any(self._it.parameters[at].is_required for at in indices)
        needed = boolean(not is_first and (is_required or node.is_anchor))
        if node.kind == "custom":
            return f"steps.custom({self._custom_parser(node, is_first)}, {needed})"
        return _call(node, indices, after=f", {needed}")

    def _custom_parser(self, node: Node, is_optional: bool) -> str:
        indices = [self._variables(child)[0] for child in node.children]
        types, dialect = [self._types[at] for at in indices], self._dialect
        directive = dialect.definition(dict(self._it.format.directives)[node.text])
        if not directive.ref.home.is_builtin:
            parsed = [_PARSER, *cpp_externs.numbered(f"{type} &" for type in types)]
            passed = map(cpp_externs.passed_type, types)
            printed = [_PRINTER, *cpp_externs.numbered(passed)]
            cpp_externs.declare_directive(
                dialect, directive, node.text, parsed, printed, is_optional
            )
        lines, after, names = [], [], [f"value{at}" for at in range(len(types))]
        for child, at, name in zip(node.children, indices, names, strict=True):
            type = self._types[at]
            if child[:2] == ("directive", "ref"):
                lines.append(f"auto {name} = ods::as<{type}>(steps.get({at}));")
            else:
                lines.append(f"{type} {name}{{}};")
                after.append(f"steps.set({at}, ods::toVal({name}));")
        call = f"parse{node.text}({', '.join(['parser', *names])})"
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
                branches = node.children, node.otherwise
                anchor = next(n for branch in branches for n in branch if n.is_anchor)
                test = f"{'!' * (anchor in node.otherwise)}steps.isPresent({braces(map(str, self._variables(anchor)))})"
                lines.append(_branch(test, *(self._print(b, node) for b in branches)))
            elif not self._is_flag(node, group):
                lines += self._print_one(node)
        return lines

    def _print_one(self, node: Node) -> list[str]:
        lead = spelling.cpp_string(self._spacing.before(node))
        text = [f"printer << {lead};"] * (lead != '""')
        if node.kind in ("literal", "space"):
            return text
        indices = self._variables(node)
        if node.kind == "custom":
            names = (self._names[self._variables(c)[0]] for c in node.children)
            getters = (f"get{spelling.camel(name)}()" for name in names)
            return [*text, f"print{node.text}({', '.join(['printer', *getters])});"]
        return [f"{_call(node, indices, before=f'{lead}, ')};"]


def _call(node: Node, indices: list[int], before: str = "", after: str = "") -> str:
    """The step for some parameters. Only that for a single one takes `after`."""
    if node.kind == "variable" or node.text == "qualified":
        is_qualified = ", true" * (node.kind != "variable")
        return f"steps.variable({before}{indices[0]}{after}{is_qualified})"
    step = "byName" if node.text == "struct" else "inOrder"
    return f"steps.{step}({before}{braces(map(str, indices))})"


def _first(group: Node) -> Node:
    return next(node for node in group.children if node.kind != "space")


def _branch(test: str, then: Sequence[str], otherwise: Sequence[str]) -> str:
    other = function(" else", *otherwise) if otherwise else ""
    return function(f"if ({test})", *then) + other

"""The format of a type or an attribute."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from xdsl.ir import Attribute, TypeAttribute
from xdsl.utils.exceptions import ParseError

from odsgen.generator.runtime.expressions.externs import Extern
from odsgen.generator.runtime.fields import kinds, list_kinds
from odsgen.generator.runtime.fields.declarations import Attr
from odsgen.generator.runtime.formats.compiler import Compiler
from odsgen.generator.runtime.formats.elements import (
    AttributeVariable,
    Element,
    Group,
    Parser,
    State,
    Whitespace,
    print_apart,
)
from odsgen.generator.runtime.formats.grammar import Node, parse_format
from odsgen.generator.runtime.ir.xdsl_internals import peek, seek
from odsgen.generator.runtime.support.diagnostics import did_you_mean

if TYPE_CHECKING:
    from xdsl.printer import Printer

_KEY = re.compile(r"[A-Za-z_]\w*\s*=")


def default_format(has_parameters: bool, has_required: bool) -> str:
    if not has_parameters:
        return ""
    return "`<` params `>`" if has_required else "(`<` params^ `>`)?"


class _Parameters(Element):
    """`params`: in order, without the defaults at the end.

    An absent one is `_` where the next could be taken for it.
    """

    def __init__(self, variables: Sequence[AttributeVariable]) -> None:
        self._variables = variables

    def try_parse(self, parser: Parser, state: State) -> bool:
        found, after_comma = False, True
        for variable in self._variables:
            after_comma = after_comma or bool(parser.parse_optional_punctuation(","))
            if after_comma and (
                variable.try_parse(parser, state)
                or (variable.may_be_absent() and parser.parse_optional_keyword("_"))
            ):
                found, after_comma = True, False
            elif not variable.may_be_absent():
                variable.fail(parser)
        if found and after_comma:
            self._variables[-1].fail(parser)
        return found

    def may_be_absent(self) -> bool:
        return True

    def is_present(self, state: State) -> bool:
        return any(variable.is_present(state) for variable in self._variables)

    def print(self, printer: Printer, state: State) -> None:
        def show(variable: AttributeVariable) -> None:
            printer.print_string("" if variable.attr.name in state.attributes else "_")
            variable.print(printer, state)

        shown: list[AttributeVariable] = []
        for variable in reversed(self._variables):
            if not shown:
                is_needed = variable.is_present(state)
            else:
                is_given = variable.attr.name in state.attributes
                is_gap = shown[0].attr.name not in state.attributes
                is_needed = is_given or is_gap or _may_confuse(variable, shown[0])
            shown[:0] = [variable] * is_needed
        printer.print_string(self.lead if shown else "")
        printer.print_list(shown, show)


def _may_confuse(one: AttributeVariable, other: AttributeVariable) -> bool:
    starts = {one.kind.start, other.kind.start}
    return len(starts) == 1 or "" in starts


class _Struct(_Parameters):
    """`struct(...)`: by name, in any order, without the defaults."""

    def try_parse(self, parser: Parser, state: State) -> bool:
        waiting = {variable.attr.name: variable for variable in self._variables}
        word, text = peek(parser), parser.lexer.input.content
        more = word in waiting or _KEY.match(text, parser.pos) is not None
        while more:
            start, key = parser.pos, parser.parse_identifier()
            if key not in waiting:
                is_repeated = key in state.attributes
                fault = "is given twice" if is_repeated else "is no parameter here"
                hint = did_you_mean(key, waiting)
                parser.raise_error(f"`{key}` {fault}{hint}", start)
            parser.parse_punctuation("=")
            if not (variable := waiting.pop(key)).try_parse(parser, state):
                variable.fail(parser)
            more = bool(waiting) and parser.parse_optional_punctuation(",") is not None
        for name, variable in waiting.items():
            if not variable.may_be_absent():
                parser.raise_error(f"expected the parameter `{name}`")
        return len(waiting) < len(self._variables)

    def print(self, printer: Printer, state: State) -> None:
        def show(variable: AttributeVariable) -> None:
            printer.print_string(f"{variable.attr.name} = ")
            variable.print(printer, state)

        shown = [v for v in self._variables if v.attr.required or v.is_present(state)]
        printer.print_string(self.lead if shown else "")
        printer.print_list(shown, show)


class ShortType(kinds.OfType):
    """Inside a `ShortNested` type, `ptr` stands for `!llvm.ptr`."""

    def __init__(self, dialect: str) -> None:
        super().__init__()
        self._prefix = f"{dialect}."

    def parse(self, parser: Any) -> Attribute | None:
        word = peek(parser)
        kind = word.isidentifier() and parser.ctx.get_optional_type(self._prefix + word)
        if not kind or kind.name != self._prefix + word:
            return super().parse(parser)
        parser.parse_identifier()
        found: Attribute = kind.new(kind.parse_parameters(parser))
        return found

    def print(self, printer: Printer, attribute: Any) -> None:
        is_own = attribute.name.startswith(self._prefix)
        if is_own and isinstance(attribute, TypeAttribute):
            printer.print_string(str(attribute).removeprefix(f"!{self._prefix}"))
        else:
            printer.print_attribute(attribute)


class ParameterFormat(Compiler):
    def __init__(
        self,
        title: str,
        parameters: Sequence[Attr],
        text: str | None,
        directives: Mapping[str, Extern] | None = None,
        is_short_nested: bool = False,
    ) -> None:
        """`title` is the name with its `!` or `#`. Without `text` it has the default format."""
        super().__init__(title, {p.name: p for p in parameters}, directives or {})
        dialect = title[1:].partition(".")[0]
        self._short = ShortType(dialect) if is_short_nested else None
        self.advice = next(
            filter(None, (d.unwritten for d in self._directives.values())), None
        )
        if text is None:
            text = default_format(bool(parameters), any(p.required for p in parameters))
        self._elements = self.sequence(parse_format(text))
        self._may_be_bare = all(
            isinstance(e, Group | Whitespace) for e in self._elements
        )

    def leaf(self, node: Node) -> Element:
        if node.kind == "variable":
            return self._variable(node.text)
        if node.text == "qualified":
            return self._variable(node.children[0].text, qualified=True)
        listed = [
            c for c in node.children if c.text != "params" or c.kind == "variable"
        ]
        variables: list[Any] = [self.leaf(child) for child in listed]
        variables = variables or list(map(self._variable, self.attributes))
        return _Struct(variables) if node.text == "struct" else _Parameters(variables)

    def _variable(self, name: str, qualified: bool = False) -> AttributeVariable:
        variable = AttributeVariable(self.owner, self.attributes[name], qualified)
        kind = variable.kind
        if self._short and isinstance(kind, kinds.OfType):
            variable.kind = self._short
        elif self._short and isinstance(kind, list_kinds.Array):
            if isinstance(kind.item, kinds.OfType):
                variable.kind = type(kind)(self._short)
        return variable

    def is_next(self, parser: Parser) -> bool:
        """Whether the next token starts it. Consumes nothing."""
        start = parser.pos
        for element in self._elements:
            while isinstance(element, Group):
                element = element.first
            if not isinstance(element, Whitespace):
                found = element.try_parse(parser, State(None, {}))
                seek(parser, start)
                return found
        return False

    def _is_bare_name(self, parser: Parser) -> bool:
        """As in MLIR, the `<` of `!d.name <` starts something else, if the name can stand alone."""
        if not self._may_be_bare or peek(parser) != "<":
            return False
        text: str = parser.lexer.input.content
        return text.endswith(f"{self.owner} ", 0, parser.pos)

    def parse(self, parser: Parser) -> dict[str, Attribute]:
        state = State(None, {})
        try:
            for element in () if self._is_bare_name(parser) else self._elements:
                element.parse(parser, state)
        except ParseError as fault:
            if not self.advice or "TODO" in fault.msg:
                raise
            instead = (
                f"until then, {self.owner} is spelled <{', '.join(self.attributes)}>"
            )
            parser.raise_error(f"{fault.msg}; {self.advice}; {instead}", fault.span)
        for name, attr in self.attributes.items():
            if isinstance(attr.kind, list_kinds.Several):
                state.attributes.setdefault(name, attr.kind.store(()))
        return state.attributes

    def print(self, printer: Printer, parameters: dict[str, Attribute]) -> None:
        print_apart(self._elements, printer, State(None, parameters))

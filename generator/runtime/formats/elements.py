"""The elements that formats of ops, types and attributes share."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import dropwhile
from typing import TYPE_CHECKING, Any

from xdsl.dialects.builtin import DictionaryAttr
from xdsl.ir import Attribute

from odsgen.generator.runtime.expressions.externs import Extern
from odsgen.generator.runtime.expressions.scope import Parts
from odsgen.generator.runtime.fields import kinds, list_kinds
from odsgen.generator.runtime.fields.declarations import Attr
from odsgen.generator.runtime.formats.spacing import would_join
from odsgen.generator.runtime.ir.xdsl_internals import parse_optional_x, peek

if TYPE_CHECKING:
    from xdsl.printer import Printer

# xDSL's `Parser` for an op, and its `AttrParser` for a type or an attribute.
Parser = Any

_NEXT_OP = re.compile(
    r"""%[\w$.-]+(?::\d+)?(?:\s*,\s*%[\w$.-]+(?::\d+)?)*\s*=
    | "[^"\n]*"\(
    | \^[\w$.-]+(?::|\(.*\):)""",
    re.VERBOSE,
)


def starts_next_op(parser: Parser) -> bool:
    """Whether a line starts here with results, a generic op's name or a block's label.

    An op that ends in something optional must not take them for its own.
    """
    text, at = parser.lexer.input.content, parser.pos
    start = at
    while start and text[start - 1] in " \t":
        start -= 1
    # Asked in this order, a long list of operands is not read again for each.
    is_first = not start or text[start - 1] in "\r\n"
    return is_first and bool(_NEXT_OP.match(text, at))


class State(Parts):
    """An op, a type or an attribute, as a format fills it in or prints it."""

    __slots__ = ("discardable", "entry_arguments", "first_piece", "unprinted")

    def __init__(self, definition: Any, attributes: dict[str, Attribute]) -> None:
        super().__init__(definition, attributes)
        self.discardable: dict[str, Attribute] = {}
        self.entry_arguments: dict[str, Any] = {}
        self.first_piece: int | None = None
        """Where its text starts, among the printer's."""
        self.unprinted: tuple[str, ...] = ()
        """Attributes whose place is in a branch that is not taken."""

    def differs_from_default(self, attr: Attr) -> bool:
        """An op keeps apart an optional attribute that is absent and one at its default."""
        found = self.attributes.get(attr.name)
        if self.definition and attr.optional:
            return found is not None
        return not attr.is_default(found)


class Element:
    lead = ""
    """What is printed before it: a space, or nothing."""
    wanted = "more"
    is_anchor = False

    def try_parse(self, parser: Parser, state: State) -> bool:
        """False, with nothing consumed, where the element is not next."""
        raise NotImplementedError

    def parse(self, parser: Parser, state: State) -> None:
        if not self.try_parse(parser, state) and not self.may_be_absent():
            self.fail(parser)

    def fail(self, parser: Parser) -> None:
        parser.raise_error(f"expected {self.wanted}")

    def may_be_absent(self) -> bool:
        return False

    def is_present(self, state: State) -> bool:
        return False

    def attributes(self) -> Iterator[str]:
        """The names of those that it spells."""
        return iter(())

    def print(self, printer: Printer, state: State) -> None:
        raise NotImplementedError

    def get(self, state: State) -> Any:
        """Its value, as a custom directive sees it."""
        raise NotImplementedError

    def set(self, state: State, value: Any) -> None:
        raise NotImplementedError


class Literal(Element):
    def __init__(self, text: str) -> None:
        self.text = text
        self.wanted = f"'{text}'"

    def try_parse(self, parser: Parser, state: State) -> bool:
        if parser.parse_optional_characters(self.text) is not None:
            return True
        # In `4xi32`, the lexer has joined the `x` to what follows.
        return self.text == "x" and parse_optional_x(parser)

    def print(self, printer: Printer, state: State) -> None:
        printer.print_string(self.lead + self.text)


class Whitespace(Element):
    def __init__(self, text: str) -> None:
        self._text = "\n" if text == "\\n" else text

    def try_parse(self, parser: Parser, state: State) -> bool:
        return True

    def print(self, printer: Printer, state: State) -> None:
        printer.print_string(self._text)


class AttributeVariable(Element):
    def __init__(self, owner: str, attr: Attr, qualified: bool = False) -> None:
        self._owner = owner
        self.attr = attr
        self.kind = kinds.ATTRIBUTE if qualified else attr.kind
        self._is_list = isinstance(attr.kind, list_kinds.Several)
        if self._is_list and qualified:
            self.kind = list_kinds.Several(kinds.ATTRIBUTE)
        self.wanted = f"{attr.kind.description} for `{attr.name}`"

    def try_parse(self, parser: Parser, state: State) -> bool:
        start = parser.pos
        if self._is_something_else(parser):
            return False
        found = self.kind.parse(parser)
        if found is None:
            return False
        if not self.attr.kind.holds(found):
            parser.raise_error(f"expected {self.wanted}, found {found}", start)
        state.attributes[self.attr.name] = found
        return not self._is_list or self.is_present(state)

    def _is_something_else(self, parser: Parser) -> bool:
        """A region, `attr-dict` or the next op also starts as some attribute does."""
        start, kind = peek(parser)[:1], self.attr.kind
        if start == '"':
            return self.may_be_absent() and starts_next_op(parser)
        kind = self.kind.item if isinstance(self.kind, list_kinds.Several) else kind
        is_general = (
            self.kind is kinds.ATTRIBUTE or type(kind).parse is kinds.Kind.parse
        )
        return start == "{" and is_general and not kind.holds(DictionaryAttr({}))

    def fail(self, parser: Parser) -> None:
        self.kind.explain_mismatch(parser)
        super().fail(parser)

    def may_be_absent(self) -> bool:
        return self._is_list or not self.attr.required

    def is_present(self, state: State) -> bool:
        if self._is_list:
            return bool(self.attr.read(state.attributes.get(self.attr.name)))
        return state.differs_from_default(self.attr)

    def attributes(self) -> Iterator[str]:
        yield self.attr.name

    def print(self, printer: Printer, state: State) -> None:
        default = None if self.attr.optional else self.attr.default
        found = state.attributes.get(self.attr.name, default)
        if found is not None:
            printer.print_string(self.lead)
            self.kind.print(printer, found)

    def get(self, state: State) -> Any:
        return self.attr.read(state.attributes.get(self.attr.name))

    def set(self, state: State, value: Any) -> None:
        if (stored := self.attr.store(self._owner, value)) is not None:
            state.attributes[self.attr.name] = stored


class Flag(AttributeVariable):
    """A unit attribute that the literals around it stand for."""

    def try_parse(self, parser: Parser, state: State) -> bool:
        self.set(state, True)
        return True

    def print(self, printer: Printer, state: State) -> None:
        pass


def print_apart(elements: Iterable[Element], printer: Printer, state: State) -> None:
    """With a space between tokens that would join. Only our own printers can tell."""
    pieces: list[str] = getattr(printer, "_pieces", [])
    if state.first_piece is None:
        state.first_piece = len(pieces)
    for element in elements:
        at = len(pieces)
        element.print(printer, state)
        if not element.lead and len(pieces) > at:
            if would_join(pieces, at, state.first_piece):
                pieces.insert(at, " ")


def parse_branch(elements: Sequence[Element], parser: Parser, state: State) -> None:
    """Parse what follows the start of a group. There an attribute cannot be absent."""
    for element in elements:
        if not isinstance(element, AttributeVariable) or not element.is_anchor:
            element.parse(parser, state)
        elif not element.try_parse(parser, state):
            element.fail(parser)


def _attributes(elements: Iterable[Element]) -> Iterator[str]:
    return (name for element in elements for name in element.attributes())


class Group(Element):
    def __init__(
        self, then: Sequence[Element], otherwise: Sequence[Element], anchor: Element
    ) -> None:
        self._then = then
        self._otherwise = otherwise
        self._anchor = anchor
        self._inverted = anchor in otherwise
        self.first, *self._rest = dropwhile(lambda e: isinstance(e, Whitespace), then)

    def try_parse(self, parser: Parser, state: State) -> bool:
        found = self.first.try_parse(parser, state)
        parse_branch(self._rest if found else self._otherwise, parser, state)
        return True

    def is_present(self, state: State) -> bool:
        return self._anchor.is_present(state)

    def attributes(self) -> Iterator[str]:
        return _attributes([*self._then, *self._otherwise])

    def unprinted(self, state: State) -> tuple[str, ...]:
        taken = self._anchor.is_present(state) != self._inverted
        return tuple(_attributes(self._otherwise if taken else self._then))

    def print(self, printer: Printer, state: State) -> None:
        taken = self._anchor.is_present(state) != self._inverted
        print_apart(self._then if taken else self._otherwise, printer, state)


class Oilist(Element):
    """Clauses in any order, each at most once."""

    def __init__(self, clauses: Sequence[Sequence[Element]]) -> None:
        self._clauses = clauses

    def try_parse(self, parser: Parser, state: State) -> bool:
        seen: list[Sequence[Element]] = []
        while True:
            start = parser.pos
            matching = (c for c in self._clauses if c[0].try_parse(parser, state))
            if (clause := next(matching, None)) is None:
                return True
            if clause in seen:
                parser.raise_error(
                    f"the {clause[0].wanted} clause can appear at most once", start
                )
            seen.append(clause)
            parse_branch(clause[1:], parser, state)

    def is_present(self, state: State) -> bool:
        return any(e.is_present(state) for clause in self._clauses for e in clause)

    def attributes(self) -> Iterator[str]:
        return _attributes(e for clause in self._clauses for e in clause)

    def print(self, printer: Printer, state: State) -> None:
        for clause in self._clauses:
            if any(element.is_present(state) for element in clause):
                print_apart(clause, printer, state)


class Custom(Element):
    """`custom<Name>(...)`: Python parses and prints the values of its arguments."""

    def __init__(
        self, extern: Extern, arguments: Sequence[tuple[Element, bool]]
    ) -> None:
        """Each argument comes with whether it is a `ref`, which is read and not parsed."""
        self._extern = extern
        self._arguments = [element for element, _ in arguments]
        self._references = [element for element, is_ref in arguments if is_ref]
        self._parsed = [element for element, is_ref in arguments if not is_ref]
        self.wanted = f"the syntax of {extern.name}"

    def _call(self, method: str, *arguments: Any) -> Any:
        def call() -> Any:
            target = self._extern.target
            directive = target() if isinstance(target, type) else target
            return getattr(directive, method)(*arguments)

        return self._extern.guarded(call)

    def try_parse(self, parser: Parser, state: State) -> bool:
        if advice := self._extern.unwritten:
            parser.raise_error(f"{advice}; until then, use the generic form")
        found = self._call("parse", parser, *(e.get(state) for e in self._references))
        if found is None:
            return not self._parsed
        values = [found] if len(self._parsed) == 1 else found if self._parsed else ()
        if not isinstance(values, tuple | list) or len(values) != len(self._parsed):
            raise self._extern.blame(
                f"must parse {len(self._parsed)} values, not {found!r}"
            )
        for element, value in zip(self._parsed, values, strict=True):
            self._extern.guarded(element.set, state, value)
        return True

    def may_be_absent(self) -> bool:
        return all(element.may_be_absent() for element in self._parsed)

    def is_present(self, state: State) -> bool:
        return any(element.is_present(state) for element in self._parsed)

    def attributes(self) -> Iterator[str]:
        return _attributes(self._parsed)

    def print(self, printer: Printer, state: State) -> None:
        printer.print_string(self.lead)
        self._call("print", printer, *(e.get(state) for e in self._arguments))

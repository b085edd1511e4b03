"""Types, attributes and their aliases."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any, NamedTuple, NoReturn, TypeVar

from xdsl.context import Context
from xdsl.dialects.builtin import (
    ArrayAttr,
    FunctionType,
    IntAttr,
    LocationAttr,
    MemRefLayoutAttr,
    MemRefType,
    NoneAttr,
    NoneType,
    UnitAttr,
    UnrankedMemRefType,
)
from xdsl.ir import Attribute, TypeAttribute
from xdsl.utils.exceptions import ParseError
from xdsl.utils.mlir_lexer import MLIRTokenKind as Kind

from odsgen.compiler.ir.faults import placed
from odsgen.compiler.ir.parsing.lexer import Token
from odsgen.compiler.ir.parsing.symbol_parser import SymbolParser
from odsgen.generator.runtime.attributes.attribute_printer import attribute_text
from odsgen.generator.runtime.attributes.dense import unverified
from odsgen.generator.runtime.attributes.verbatim import Alias, Verbatim
from odsgen.generator.runtime.bases.parametric import TypedAttribute
from odsgen.generator.runtime.ops.structural_traits import is_xdsls
from odsgen.generator.runtime.support.diagnostics import (
    Source,
    Span,
    did_you_mean,
    error,
)
from odsgen.generator.runtime.support.limits import (
    MAX_ALIAS_CHARACTERS,
    MAX_ATTRIBUTE_DEPTH,
)
from odsgen.generator.runtime.types.builtin_types import checked_type

_BARE_IDENT = Kind.BARE_IDENT
_EXCLAMATION_IDENT = Kind.EXCLAMATION_IDENT
_HASH_IDENT = Kind.HASH_IDENT
_CONTAINERS = frozenset(("vector", "memref", "tensor", "complex", "tuple"))
_COMMON_TYPES = (*_CONTAINERS, "index", "i8", "i16", "i32", "i64", "f32", "f64")
_A = TypeVar("_A", bound=Attribute)


def _bracketed(levels: int) -> str:
    """A pattern for `<...>` on one line, with no string or comment in it."""
    plain = r'[^<>"\n/-]*'
    inner = f"|{_bracketed(levels - 1)}" if levels > 1 else ""
    return f"<{plain}(?:(?:->|-(?!>){inner}){plain})*>"


_parameters = re.compile(rf"{_bracketed(3)}|(?!\s*[</])").match
_mentions = re.compile(r"[!#][\w$.-]+").findall


class _Expansion(NamedTuple):
    """How big an alias is with the aliases in it written out."""

    depth: int
    characters: int


class AttributeParser(SymbolParser):
    def __init__(self, source: Source, context: Context) -> None:
        super().__init__(source, context)
        self._types: dict[str, TypeAttribute] = {}
        self._attributes: dict[str, Attribute] = {}
        self._function_types: dict[tuple[int, ...], FunctionType] = {}
        self._expansions: dict[str, _Expansion] = {}
        self._distinct: dict[int, Attribute] = {}
        self._depth = 0
        self._deepest = 0

    def parse_type(self) -> TypeAttribute:
        type = self.parse_optional_type()
        if type is None:
            near = did_you_mean(self.token.text, _COMMON_TYPES)
            self.raise_error(f"expected type{near}")
        return type

    def parse_optional_type(self) -> TypeAttribute | None:
        state = self.state
        token = state.current_token
        if token.kind is _EXCLAMATION_IDENT or token.text in _CONTAINERS:
            return self._remembered(self._types, self._parse_new_type, "this type")
        if token.kind is not _BARE_IDENT and token.text != "(":
            return None
        type = self._types.get(token.text)
        if type is not None:
            state.current_token = self._lex()
            return type
        type = self._nested(self._parse_new_type, "this type")
        if type is not None and token.kind is _BARE_IDENT:
            self._types[token.text] = type
        return type

    def _parse_new_type(self) -> TypeAttribute | None:
        if self.token.kind is _EXCLAMATION_IDENT:
            return self._parse_symbol()  # type: ignore[no-any-return]
        type = super().parse_optional_type()
        try:
            return None if type is None else checked_type(type)
        except ValueError as fault:
            raise error(str(fault)) from None

    def parse_optional_function_type(self) -> FunctionType | None:
        if self.token.text != "(":
            return None
        inputs = self._parse_type_list()
        self.parse_characters("->", " in function type")
        if self.token.text == "(":
            outputs = self._parse_type_list()
        else:
            outputs = [self.parse_type()]
        # The function type keeps its parts alive, so their identities stay unique.
        key = (len(inputs), *map(id, inputs), *map(id, outputs))
        if key not in self._function_types:
            self._function_types[key] = FunctionType.from_lists(inputs, outputs)
        return self._function_types[key]

    def _parse_type_list(self) -> list[TypeAttribute]:
        return self.parse_list(self.Delimiter.PAREN, self.parse_type)

    def parse_optional_attribute(self) -> Attribute | None:
        first = self.state.current_token
        if first.kind is not _HASH_IDENT:
            return self._nested(self._parse_new_attribute, "this attribute")
        found = self._remembered(self._attributes, self._parse_symbol, "this attribute")
        if self.token.text == ":" and not self._is_alias(first):
            if isinstance(found, Verbatim) or is_xdsls(type(found)):
                return self._with_type(self._verbatim_symbol(first))
            if isinstance(found, TypedAttribute) and "." not in first.text:
                self.consume()
                self.parse_type()  # It has only looked beyond the `>` of `#d<...>`.
        return found

    def _parse_new_attribute(self) -> Attribute | None:
        first = self.token
        if (number := self.parse_optional_builtin_int_or_float_attr()) is not None:
            return number
        if (elements := self.parse_optional_elements()) is not None:
            return elements
        if first.text == "distinct":
            return self._parse_distinct()
        found = super().parse_optional_attribute()
        if first.text[:1] == '"' and self.token.text == ":":
            return self._with_type(found)
        return found

    def _with_type(self, untyped: Any) -> Attribute:
        """A string or a dialect's attribute, with the `: type` that is next."""
        self.consume()
        if isinstance(type := self.parse_type(), NoneType):
            return untyped  # type: ignore[no-any-return]
        text = attribute_text(untyped)
        name = untyped.name if isinstance(untyped, Verbatim) else Verbatim.name
        key = self._aliases.key(f"{text} : {attribute_text(type)}")
        return Verbatim(text, key, type, self._aliases.named_in(text), name)

    def _parse_distinct(self) -> Attribute:
        """It keeps its number, which the text of an unknown attribute may also hold."""
        first = self.consume()
        with self.in_square_brackets():
            number = self.parse_integer(allow_boolean=False, allow_negative=False)
        self.parse_characters("<", " after distinct ID")
        is_unit = self.token.text == ">"
        referenced = UnitAttr() if is_unit else self.parse_attribute()
        text = self.source.text[first.start : self.token.end]
        self.parse_characters(">", " to close distinct attribute")
        if self._distinct.setdefault(number, referenced) != referenced:
            raise error("referenced attribute does not match previous definition")
        aliases = self._aliases.named_in(text)
        return Verbatim(text, f"distinct[{number}]", None, aliases)

    def parse_memref_parameters(self) -> MemRefType | UnrankedMemRefType:
        shape, element = self.parse_shape()
        given = []
        while self.parse_optional_characters(","):
            given.append(self.parse_attribute())
        layout: Attribute = NoneAttr()
        # Only its position can say that an unknown attribute is a layout.
        layouts = MemRefLayoutAttr | Verbatim if given[1:] else MemRefLayoutAttr
        if shape is not None and given and isinstance(given[0], layouts):
            layout = given.pop(0)
        if given[1:] or (given and isinstance(given[0], MemRefLayoutAttr)):
            raise error("expected at most a layout, and then a memory space")
        space = given[0] if given else NoneAttr()
        if shape is None:
            return UnrankedMemRefType(element, space)
        extents = ArrayAttr(map(IntAttr, shape))
        return unverified(MemRefType, extents, element, layout, space)

    def _remembered(
        self, known: dict[str, _A], parse: Callable[[], _A | None], subject: str
    ) -> _A | None:
        """Parses a name and its `<...>`, unless the very same text came before."""
        token, text = self.state.current_token, self.source.text
        parameters = _parameters(text, token.end)
        if parameters is None:
            return self._nested(parse, subject)
        end = parameters.end()
        spelling = text[token.start : end]
        attribute = known.get(spelling)
        if attribute is not None:
            self.state.lexer.pos = end
            self.state.current_token = self._lex()
            return attribute
        attribute = self._nested(parse, subject)
        if attribute is None or isinstance(attribute, TypedAttribute):
            return attribute
        if text[token.start : self.pos].rstrip() == spelling:
            known[spelling] = attribute
        return attribute

    def _nested(self, parse: Callable[[], _A | None], subject: str) -> _A | None:
        """Parses one level further in; a fault with no place is blamed on this level."""
        first = self.state.current_token
        if self._depth == MAX_ATTRIBUTE_DEPTH:
            self._refuse_depth(first)
        self._depth += 1
        self._deepest = max(self._deepest, self._depth)
        try:
            return parse()
        except ParseError:
            raise
        except Exception as fault:
            parameters = _parameters(self.source.text, first.end)
            end = first.end if parameters is None else parameters.end()
            raise placed(fault, Span(self.source, first.start, end), subject) from None
        finally:
            self._depth -= 1

    def _refuse_depth(self, token: Token) -> NoReturn:
        message = f"types and attributes nest more than {MAX_ATTRIBUTE_DEPTH} deep"
        raise error(message, self.span_of(token))

    def parse_optional_dictionary_attr_dict(self) -> dict[str, Attribute]:
        entries: dict[str, Attribute] = {}
        if self.state.current_token.text == "{":
            self.parse_list(self.Delimiter.BRACES, lambda: self._add_entry(entries))
        return entries

    def _add_entry(self, entries: dict[str, Attribute]) -> None:
        key = self.token
        name = self.parse_optional_identifier() or self.parse_optional_name()
        if not name:
            self.raise_error("expected attribute name", key.span)
        if name in entries:
            message = f"duplicate key '{name}' in dictionary attribute"
            self.raise_error(message, key.span)
        valued = self.parse_optional_characters("=")
        first = self.token
        entries[name] = self.parse_attribute() if valued else UnitAttr()
        # MLIR lets a dialect's attribute that has no type be given one, and drops it.
        if first.kind is _HASH_IDENT and self.parse_optional_characters(":"):
            self.parse_type()

    def parse_optional_properties_dict(self) -> dict[str, Attribute]:
        if not self.parse_optional_characters("<"):
            return {}
        if self.token.text != "{":
            self.raise_error("expected '{' to begin the properties")
        properties = self.parse_optional_dictionary_attr_dict()
        self.parse_characters(">", " to close the properties")
        return properties

    def parse_alias_definition(self) -> None:
        token = self.consume()
        name, place = token.text, self.span_of(token)
        if "." in name:
            raise error("names with a '.' are reserved for dialects", place)
        if name in self._aliases:
            raise error(f"redefinition of alias '{name}'", place)
        self.parse_characters("=", " in alias definition")
        start, self._deepest = self.pos, 0
        value = self.parse_type() if name[0] == "!" else self.parse_attribute()
        # Aliases of aliases can hide any depth, and double in size at each step.
        text = self.source.text[start : self.pos]
        # What is kept as text names its aliases, and locations count their own depth.
        mentioned = () if isinstance(value, Verbatim) else _mentions(text)
        inner = [self._expansions[each] for each in mentioned if each in self._aliases]
        depth = max((each.depth - 1 for each in inner), default=0) + self._deepest
        depth = 1 if isinstance(value, LocationAttr) else depth
        hidden = sum(each.characters for each in inner)
        if depth > MAX_ATTRIBUTE_DEPTH:
            self._refuse_depth(token)
        if hidden > MAX_ALIAS_CHARACTERS:
            limit = MAX_ALIAS_CHARACTERS >> 20
            raise error(f"this alias expands to more than {limit} MiB of text", place)
        self._expansions[name] = _Expansion(depth, len(text) + hidden)
        self._aliases[name] = Alias(len(self._aliases), name, value)

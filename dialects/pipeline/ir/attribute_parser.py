"""Types, attributes and their aliases."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import NamedTuple, NoReturn, TypeVar

from xdsl.context import Context
from xdsl.dialects.builtin import (
    FunctionType,
    UnitAttr,
)
from xdsl.ir import Attribute, TypeAttribute
from xdsl.utils.exceptions import ParseError
from xdsl.utils.mlir_lexer import MLIRTokenKind as Kind

from odsgen.dialects.pipeline.ir.faults import placed
from odsgen.dialects.pipeline.ir.lexer import Token
from odsgen.dialects.pipeline.ir.number_parser import NumberParser
from odsgen.generator.runtime.builtin_types import checked_type
from odsgen.generator.runtime.diagnostics import Source, Span, did_you_mean, error
from odsgen.generator.runtime.limits import MAX_ALIAS_CHARACTERS, MAX_ATTRIBUTE_DEPTH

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


class _Expansion(NamedTuple):
    """How big an alias is with the aliases in it written out."""

    depth: int
    characters: int


class AttributeParser(NumberParser):
    def __init__(self, source: Source, context: Context) -> None:
        super().__init__(source, context)
        self._types: dict[str, TypeAttribute] = {}
        self._attributes: dict[str, Attribute] = {}
        self._function_types: dict[tuple[int, ...], FunctionType] = {}
        self._expansions: dict[str, _Expansion] = {}
        self._depth = 0
        self._deepest = 0

    def parse_type(self) -> TypeAttribute:
        type = self.parse_optional_type()
        if type is None:
            near = did_you_mean(self._current_token.text, _COMMON_TYPES)
            self.raise_error(f"expected type{near}")
        return type

    def parse_optional_type(self) -> TypeAttribute | None:
        state = self._parser_state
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
        self._check_alias_is_defined()
        type = super().parse_optional_type()
        try:
            return None if type is None else checked_type(type)
        except ValueError as fault:
            raise error(str(fault)) from None

    def parse_optional_function_type(self) -> FunctionType | None:
        if self._current_token.text != "(":
            return None
        inputs = self._parse_type_list()
        self.parse_characters("->", " in function type")
        if self._current_token.text == "(":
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
        if self._parser_state.current_token.kind is _HASH_IDENT:
            parse = self._parse_new_attribute
            return self._remembered(self._attributes, parse, "this attribute")
        return self._nested(self._parse_new_attribute, "this attribute")

    def _parse_new_attribute(self) -> Attribute | None:
        if (number := self.parse_optional_builtin_int_or_float_attr()) is not None:
            return number
        if self._current_token.text == "loc":
            return super().parse_optional_location()
        self._check_alias_is_defined()
        return super().parse_optional_attribute()

    def _remembered(
        self, known: dict[str, _A], parse: Callable[[], _A | None], subject: str
    ) -> _A | None:
        """Parses a name and its `<...>`, unless the very same text came before."""
        token, text = self._parser_state.current_token, self.source.text
        parameters = _parameters(text, token.end)
        if parameters is None:
            return self._nested(parse, subject)
        end = parameters.end()
        spelling = text[token.start : end]
        attribute = known.get(spelling)
        if attribute is not None:
            self._parser_state.lexer.pos = end
            self._parser_state.current_token = self._lex()
            return attribute
        attribute = self._nested(parse, subject)
        if attribute is not None and text[token.start : self.pos].rstrip() == spelling:
            known[spelling] = attribute
        return attribute

    def _nested(self, parse: Callable[[], _A | None], subject: str) -> _A | None:
        """Parses one level further in; a fault with no place is blamed on this level."""
        first = self._parser_state.current_token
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

    def _parse_dialect_type_or_attribute_body(
        self,
        attr_name: str,
        is_type: bool,
        is_opaque: bool,
        starting_opaque_pos: int | None,
    ) -> Attribute:
        find = self.ctx.get_optional_type if is_type else self.ctx.get_optional_attr
        if find(attr_name) is None:
            what = f"type '!{attr_name}'" if is_type else f"attribute '#{attr_name}'"
            raise error(f"unknown {what}{self.suggestion(attr_name)}")
        attribute: Attribute = super()._parse_dialect_type_or_attribute_body(
            attr_name, is_type, is_opaque, starting_opaque_pos
        )
        return attribute

    def _parse_builtin_dense_resource_attr(self) -> NoReturn:
        raise error("dense_resource is not supported; write the elements in dense<...>")

    def parse_optional_dictionary_attr_dict(self) -> dict[str, Attribute]:
        entries: dict[str, Attribute] = {}
        if self._parser_state.current_token.text == "{":
            self.parse_list(self.Delimiter.BRACES, lambda: self._add_entry(entries))
        return entries

    def _add_entry(self, entries: dict[str, Attribute]) -> None:
        key = self._current_token
        name = self.parse_optional_identifier_or_str_literal()
        if not name:
            self.raise_error("expected attribute name", key.span)
        if name in entries:
            message = f"duplicate key '{name}' in dictionary attribute"
            self.raise_error(message, key.span)
        valued = self.parse_optional_characters("=")
        entries[name] = self.parse_attribute() if valued else UnitAttr()

    def parse_optional_properties_dict(self) -> dict[str, Attribute]:
        if not self.parse_optional_characters("<"):
            return {}
        if self._current_token.text != "{":
            self.raise_error("expected '{' to begin the properties")
        properties = self.parse_optional_dictionary_attr_dict()
        self.parse_characters(">", " to close the properties")
        return properties

    def _parse_alias_def(self) -> None:
        token = self._consume_token()
        name, place = token.text, self.span_of(token)
        if "." in name:
            raise error("names with a '.' are reserved for dialects", place)
        if name in self.attribute_aliases:
            raise error(f"redefinition of alias '{name}'", place)
        self.parse_characters("=", " in alias definition")
        start, self._deepest = self.pos, 0
        value = self.parse_type() if name[0] == "!" else self.parse_attribute()
        # Aliases of aliases can hide any depth, and double in size at each step.
        text = self.source.text[start : self.pos]
        mentioned = re.findall(r"[!#][\w$.-]+", text)
        inner = [
            self._expansions[each] for each in mentioned if each in self._expansions
        ]
        depth = max((each.depth - 1 for each in inner), default=0) + self._deepest
        hidden = sum(each.characters for each in inner)
        if depth > MAX_ATTRIBUTE_DEPTH:
            self._refuse_depth(token)
        if hidden > MAX_ALIAS_CHARACTERS:
            limit = MAX_ALIAS_CHARACTERS >> 20
            raise error(f"this alias expands to more than {limit} MiB of text", place)
        self._expansions[name] = _Expansion(depth, len(text) + hidden)
        self.attribute_aliases[name] = value

    def _at_undefined_alias(self) -> bool:
        token = self._current_token
        return (
            token.kind in (_HASH_IDENT, _EXCLAMATION_IDENT)
            and "." not in token.text
            and token.text not in self.attribute_aliases
            and not self.source.text.startswith("<", token.end)
        )

    def _check_alias_is_defined(self) -> None:
        if self._at_undefined_alias():
            name = self._current_token.text
            near = did_you_mean(name, self.attribute_aliases)
            raise error(f"undefined symbol alias id '{name}'{near}")

"""`loc(...)`, in each of MLIR's forms."""

from __future__ import annotations

from xdsl.context import Context
from xdsl.dialects.builtin import (
    UNKNOWN_LOC,
    ArrayAttr,
    FileLineColLoc,
    FusedLoc,
    IntAttr,
    LocationAttr,
    NameLoc,
    NoneAttr,
    StringAttr,
)
from xdsl.ir import Attribute

from odsgen.dialects.pipeline.ir.attribute_parser import AttributeParser
from odsgen.dialects.pipeline.ir.lexer import Token
from odsgen.generator.runtime.diagnostics import Source, error


class LocationParser(AttributeParser):
    def __init__(self, source: Source, context: Context) -> None:
        super().__init__(source, context)
        self._early_location_aliases: list[Token] = []

    def parse_optional_location(self) -> LocationAttr | None:
        """The `loc(...)` after an op or argument, whose alias may be defined later."""
        if not self.parse_optional_characters("loc"):
            return None
        with self.in_parens():
            if self._at_undefined_alias():
                self._early_location_aliases.append(self._consume_token())
                return UNKNOWN_LOC
            return self._parse_location()

    def check_location_aliases(self) -> None:
        for token in self._early_location_aliases:
            if not isinstance(self.attribute_aliases.get(token.text), LocationAttr):
                message = f"'{token.text}' is never defined as a location"
                raise error(message, self.span_of(token))

    def _parse_location(self) -> LocationAttr:
        location = self._nested(self._parse_location_instance, "this location")
        assert location is not None
        return location

    def _parse_location_instance(self) -> LocationAttr:
        if self.parse_optional_keyword("fused"):
            metadata: Attribute = NoneAttr()
            if self.parse_optional_characters("<"):
                metadata = self.parse_attribute()
                self.parse_characters(">")
            parts = self.parse_list(self.Delimiter.SQUARE, self._parse_location)
            return FusedLoc(ArrayAttr(parts), metadata)
        if (name := self.parse_optional_str_literal()) is None:
            return super()._parse_location()
        if self.parse_optional_characters(":"):
            return self._parse_position_in(name)
        if self._current_token.text != "(":
            return NameLoc(StringAttr(name), NoneAttr())
        with self.in_parens():
            return NameLoc(StringAttr(name), self._parse_location())

    def _parse_position_in(self, file: str) -> FileLineColLoc:
        line, column = self.parse_integer(False, False), 0
        if self.parse_optional_characters(":"):
            column = self.parse_integer(False, False)
        # xDSL has no ranges, so one is known by where it starts.
        if self.parse_optional_keyword("to"):
            self.parse_optional_integer(False, False)
            self.parse_characters(":")
            self.parse_integer(False, False)
        return FileLineColLoc(StringAttr(file), IntAttr(line), IntAttr(column))

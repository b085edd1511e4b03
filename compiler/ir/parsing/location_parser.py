"""`loc(...)`, in each of MLIR's forms."""

from __future__ import annotations

from xdsl.context import Context
from xdsl.dialects.builtin import (
    UNKNOWN_LOC,
    ArrayAttr,
    CallSiteLoc,
    FusedLoc,
    LocationAttr,
    NameLoc,
    NoneAttr,
    StringAttr,
)
from xdsl.ir import Attribute, BlockArgument, Operation
from xdsl.utils.mlir_lexer import MLIRTokenKind as Kind

from odsgen.compiler.ir.parsing.attribute_parser import AttributeParser
from odsgen.compiler.ir.parsing.lexer import Token
from odsgen.generator.runtime.attributes.dense import unverified
from odsgen.generator.runtime.ir.locations import (
    MAX_LOCATION_DEPTH,
    file_location,
    location_of,
    written_at,
)
from odsgen.generator.runtime.support.diagnostics import Source, Span, error

# What follows an op or an argument: a location, or an alias that is defined later.
Trailing = LocationAttr | Token


class LocationParser(AttributeParser):
    def __init__(self, source: Source, context: Context) -> None:
        super().__init__(source, context)
        self._waiting: list[tuple[Operation | BlockArgument, Token, Span]] = []

    def _parse_new_attribute(self) -> Attribute | None:
        if not self.parse_optional_keyword("loc"):
            return super()._parse_new_attribute()
        with self.in_parens():
            return self.parse_location_body()

    def _parse_trailing_location(self) -> Trailing | None:
        if self.state.current_token.text != "loc":
            return None
        self.consume()
        with self.in_parens():
            if self._at_undefined_alias():
                return self.consume()
            return self.parse_location_body()

    def _locate(
        self, item: Operation | BlockArgument, given: Trailing | None, place: Span
    ) -> None:
        """Gives it the location in the text, or else that of the text itself."""
        if given is None or isinstance(given, Token):
            item.location = location_of(place)
            if given is not None:
                self._waiting.append((item, given, place))
        else:
            item.location = written_at(given, place)

    def _settle_locations(self) -> None:
        for item, alias, place in self._waiting:
            defined = self._aliases.get(alias.text)
            location = defined and defined.value
            if not isinstance(location, LocationAttr):
                message = f"'{alias.text}' is never defined as a location"
                raise error(message, self.span_of(alias))
            item.location = written_at(location, place)

    def parse_location_body(self, depth: int = 0) -> LocationAttr:
        first = self.token
        self._check_location_depth(depth, first)
        location: LocationAttr
        if first.kind is Kind.HASH_IDENT:
            found = self.parse_attribute()
            if not isinstance(found, LocationAttr):
                raise error("expected location attribute", self.span_of(first))
            return found
        if self.parse_optional_keyword("unknown"):
            return UNKNOWN_LOC
        if self.parse_optional_keyword("callsite"):
            self.parse_characters("(", " in callsite location")
            parts = [self.parse_location_body(depth + 1)]
            self.parse_keyword("at", " in callsite location")
            parts.append(self.parse_location_body(depth + 1))
            self.parse_characters(")", " in callsite location")
            location = unverified(CallSiteLoc, *parts)
        elif self.parse_optional_keyword("fused"):
            metadata: Attribute = NoneAttr()
            if self.parse_optional_characters("<"):
                metadata = self.parse_attribute()
                self.parse_characters(">", " after fused location metadata")
            parts = self.parse_list(
                self.Delimiter.SQUARE, lambda: self.parse_location_body(depth + 1)
            )
            location = unverified(FusedLoc, ArrayAttr(parts), metadata)
        elif (name := self.parse_optional_name()) is None:
            self.raise_error("expected location instance")
        elif self.parse_optional_characters(":"):
            return self._parse_position_in(name)
        elif self.parse_optional_characters("("):
            parts = [self.parse_location_body(depth + 1)]
            self.parse_characters(")", " after the location of a name")
            location = unverified(NameLoc, StringAttr(name), *parts)
        else:
            return unverified(NameLoc, StringAttr(name), NoneAttr())
        # Aliases may hide any depth.
        depth = 1 + max((getattr(part, "_depth", 0) for part in parts), default=0)
        self._check_location_depth(depth, first)
        vars(location)["_depth"] = depth
        return location

    def _check_location_depth(self, depth: int, first: Token) -> None:
        if depth > MAX_LOCATION_DEPTH:
            message = f"locations nest more than {MAX_LOCATION_DEPTH} deep"
            raise error(message, self.span_of(first))

    def _parse_position_in(self, file: str) -> LocationAttr:
        line, column, end = self._parse_position(), 0, ""
        if self.parse_optional_characters(":"):
            column = self._parse_position()
            if self.parse_optional_keyword("to"):
                last = "" if self.token.text == ":" else self._parse_position()
                self.parse_characters(":", " in the end of a range")
                end = f"{last}:{self._parse_position()}"
        return file_location(file, line, column, end)

    def _parse_position(self) -> int:
        text = self.token.text
        if not (text.isdigit() and len(text) <= 10 and int(text) < 1 << 32):
            self.raise_error("expected a line or column number")
        return int(self.consume().text)

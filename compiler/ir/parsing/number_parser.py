"""Numbers, alone and in `array<...>`, by MLIR's rules."""

from __future__ import annotations

from typing import NamedTuple, NoReturn

from xdsl.context import Context
from xdsl.dialects.builtin import (
    AnyFloat,
    DenseArrayBase,
    FloatAttr,
    IndexType,
    IntegerAttr,
    IntegerType,
    Signedness,
    f64,
    i1,
    i64,
)
from xdsl.ir import Attribute
from xdsl.utils.mlir_lexer import MLIRTokenKind as Kind

from odsgen.compiler.ir.parsing.affine_parser import AffineParser
from odsgen.compiler.ir.parsing.lexer import Token
from odsgen.generator.runtime.attributes import dense
from odsgen.generator.runtime.attributes.dense import Number, Scalar
from odsgen.generator.runtime.support.diagnostics import Note, Source, error
from odsgen.generator.runtime.support.limits import MAX_CONSTANT_BITS

_INTEGER_LIT = Kind.INTEGER_LIT
_FLOAT_LIT = Kind.FLOAT_LIT
_BOOLEANS = ("false", "true")


class Literal(NamedTuple):
    """A number whose type is not known yet."""

    token: Token
    negative: bool


class NumberParser(AffineParser):
    def __init__(self, source: Source, context: Context) -> None:
        super().__init__(source, context)
        # Each attribute keeps its type alive, so the identity in its key stays unique.
        self._numbers: dict[tuple[str, bool, int], IntegerAttr | FloatAttr] = {}

    def parse_number_attribute(self, type: Attribute) -> Attribute:
        """A literal of a type that is already known, with no `: type` after it."""
        return self._number_attribute(self._parse_literal(), type)

    def parse_optional_builtin_int_or_float_attr(
        self,
    ) -> IntegerAttr | FloatAttr | None:
        literal = self._parse_optional_literal()
        if literal is None:
            return None
        type: Attribute
        if literal.token.text in _BOOLEANS:
            type = i1
        elif self.parse_optional_characters(":"):
            type = self.parse_type()
        else:
            type = f64 if literal.token.kind is _FLOAT_LIT else i64
        return self._number_attribute(literal, type)

    def _parse_optional_literal(self) -> Literal | None:
        negative = self.parse_optional_characters("-") is not None
        token = self.state.current_token
        if token.kind is not _INTEGER_LIT and token.kind is not _FLOAT_LIT:
            if negative:
                self.raise_error("expected constant integer or floating point value")
            if token.text not in _BOOLEANS:
                return None
        return Literal(self.consume(), negative)

    def _parse_literal(self) -> Literal:
        message = "expected integer or floating point literal"
        return self.expect(self._parse_optional_literal, message)

    def _number_attribute(
        self, literal: Literal, type: Attribute
    ) -> IntegerAttr | FloatAttr:
        key = (literal.token.text, literal.negative, id(type))
        attribute = self._numbers.get(key)
        if attribute is None:
            if isinstance(type, IntegerType | IndexType):
                attribute = IntegerAttr(self._integer(literal, type), type)
            elif isinstance(type, AnyFloat):
                attribute = dense.float_attribute(self._float(literal, type), type)
            else:
                self._refuse(literal, f"a number is not valid for the type '{type}'")
            self._numbers[key] = attribute
        return attribute

    def _number(self, literal: Literal, type: Scalar) -> Number:
        if isinstance(type, IntegerType | IndexType):
            return self._integer(literal, type)
        return self._float(literal, type)

    def _integer(self, literal: Literal, type: IntegerType | IndexType) -> int:
        text, width = literal.token.text, dense.bit_width(type)
        if text in _BOOLEANS:
            if width != 1:
                self._refuse(literal, "expected i1 type for 'true' or 'false' values")
            return int(dense.number_of(_BOOLEANS.index(text), type))
        if literal.token.kind is _FLOAT_LIT:
            self._refuse(literal, f"floating point value not valid for '{type}'")
        if literal.negative and dense.is_unsigned(type):
            message = "negative integer literal not valid for unsigned integer type"
            self._refuse(literal, message)
        magnitude = self._magnitude(literal)
        if literal.negative and not magnitude:
            self._refuse(literal, "an integer has no negative zero")
        value = -magnitude if literal.negative else magnitude
        signed = isinstance(type, IndexType) or (
            type.signedness.data is Signedness.SIGNED
        )
        needed = (~value if value < 0 else value).bit_length() + (signed or value < 0)
        if value and needed > width:
            message = f"integer constant out of range for attribute of type '{type}'"
            self._refuse(literal, message)
        return value

    def _magnitude(self, literal: Literal) -> int:
        text = literal.token.text
        # Python refuses to convert a very long decimal, so look at the length first.
        if len(text) <= MAX_CONSTANT_BITS // 3:
            magnitude = int(text, 16 if text.startswith("0x") else 10)
            if magnitude.bit_length() <= MAX_CONSTANT_BITS:
                return magnitude
        self._refuse(literal, f"a constant is limited to {MAX_CONSTANT_BITS} bits")

    def _float(self, literal: Literal, type: AnyFloat) -> float:
        token = literal.token
        if token.kind is _FLOAT_LIT:
            value = float(token.text)
            return type.round(-value if literal.negative else value)
        if token.text in _BOOLEANS:
            self._refuse(literal, "expected floating point literal")
        if not token.text.startswith("0x"):
            message = "unexpected decimal integer literal for a floating point value"
            hint = Note("add a trailing dot to make the literal a float")
            self._refuse(literal, message, hint)
        if literal.negative:
            message = "hexadecimal float literal should not have a leading minus"
            self._refuse(literal, message)
        bits = self._magnitude(literal)
        if bits >> type.bitwidth:
            self._refuse(literal, "hexadecimal float constant out of range for type")
        return dense.number_of(bits, type)

    def _refuse(self, literal: Literal, message: str, *notes: Note) -> NoReturn:
        raise error(message, self.span_of(literal.token), *notes)

    def parse_dense_array(self) -> DenseArrayBase:
        self.parse_characters("<", " after 'array'")
        place = self.span_of(self.token)
        type = self.parse_type()
        if not isinstance(type, IntegerType | AnyFloat):
            raise error(f"expected integer or float type, got '{type}'", place)
        if type.bitwidth != 1 and type.bitwidth % 8:
            raise error("element type bitwidth must be a multiple of 8", place)
        literals = []
        if self.parse_optional_characters(":"):
            literals = self.parse_list(self.Delimiter.NONE, self._parse_literal)
        self.parse_characters(">", " to close an array attribute")
        for literal in literals if type.bitwidth == 1 else ():
            if literal.token.text not in _BOOLEANS:
                self._refuse(literal, "expected 'true' or 'false' values for i1 type")
        return dense.dense_array(type, [self._number(each, type) for each in literals])

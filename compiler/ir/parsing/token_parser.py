"""xDSL's parser on our lexer, with short paths for what every token goes through."""

from __future__ import annotations

from xdsl.context import Context
from xdsl.ir import Attribute
from xdsl.parser import Parser, ParserState
from xdsl.utils.lexer import Input
from xdsl.utils.mlir_lexer import MLIRTokenKind as Kind
from xdsl.utils.mlir_lexer import PunctuationSpelling

from odsgen.compiler.ir.parsing.lexer import Lexer, Token
from odsgen.generator.runtime.ir.xdsl_internals import ParserHooks
from odsgen.generator.runtime.support.diagnostics import Source, Span, did_you_mean

_BARE_IDENT = Kind.BARE_IDENT
_STRING_LIT = Kind.STRING_LIT


class _State(ParserState[Kind, str]):
    current_token: Token


class TokenParser(ParserHooks, Parser):
    def __init__(self, source: Source, context: Context) -> None:
        super().__init__(context, "")
        lexer = Lexer(Input(source.text, source.name))
        self.source = source
        self._lex = lexer.lex
        self.state = _State(lexer)
        self.use_state(self.state)

    @property
    def token(self) -> Token:
        return self.state.current_token

    @property
    def pos(self) -> int:
        return self.state.current_token.start

    def span_of(self, token: Token) -> Span:
        return Span(self.source, token.start, token.start + len(token.text))

    def suggestion(self, name: str) -> str:
        """A clause that names the op, type or attribute that was probably meant."""
        known_names = getattr(self.ctx, "known_names", None)
        return "" if known_names is None else did_you_mean(name, known_names(name))

    def consume(self, expected_kind: Kind | None = None) -> Token:
        state = self.state
        token = state.current_token
        if expected_kind is not None and token.kind is not expected_kind:
            self.raise_error(f"unexpected '{token.text}'")
        state.current_token = self._lex()
        return token

    def parse_optional_token(self, expected_kind: Kind) -> Token | None:
        state = self.state
        token = state.current_token
        if token.kind is not expected_kind:
            return None
        state.current_token = self._lex()
        return token

    def parse_token(self, expected_kind: Kind, error_msg: str) -> Token:
        state = self.state
        token = state.current_token
        if token.kind is not expected_kind:
            self.raise_error(error_msg)
        state.current_token = self._lex()
        return token

    def parse_optional_characters(self, text: str) -> str | None:
        state = self.state
        if state.current_token.text != text:
            return None
        state.current_token = self._lex()
        return text

    def parse_characters(self, text: str, context_msg: str = "") -> str:
        state = self.state
        if state.current_token.text != text:
            # Some of xDSL's callers pass a sentence of their own, not a clause.
            clause = context_msg if context_msg.startswith(" ") else ""
            self.raise_error(f"expected '{text}'{clause}")
        state.current_token = self._lex()
        return text

    # No two kinds of token share a spelling, so the text alone decides.
    parse_optional_keyword = parse_optional_characters  # type: ignore[assignment]
    parse_keyword = parse_characters  # type: ignore[assignment]

    def parse_optional_punctuation(
        self, punctuation: PunctuationSpelling
    ) -> PunctuationSpelling | None:
        state = self.state
        if state.current_token.text != punctuation:
            return None
        state.current_token = self._lex()
        return punctuation

    def parse_punctuation(
        self, punctuation: PunctuationSpelling, context_msg: str = ""
    ) -> PunctuationSpelling:
        self.parse_characters(punctuation, context_msg)
        return punctuation

    def parse_ranked_shape(self) -> tuple[list[int], Attribute]:
        shape = []
        while self.token.kind in (Kind.INTEGER_LIT, Kind.QUESTION):
            shape.append(self.parse_shape_dimension())
            self.parse_shape_delimiter()
        return shape, self.parse_type()

    def parse_optional_identifier(self) -> str | None:
        token = self.parse_optional_token(_BARE_IDENT)
        return None if token is None else token.text

    def parse_optional_str_literal(self) -> str | None:
        token = self.parse_optional_token(_STRING_LIT)
        return None if token is None else self.text_of_string(token)

    def parse_optional_name(self) -> str | None:
        """A string that need not be UTF-8, such as a file's name."""
        data = (
            self.parse_optional_bytes_literal()
            if self.token.kind is Kind.BYTES_LIT
            else None
        )
        if data is None:
            return self.parse_optional_str_literal()
        return data.decode(errors="surrogateescape")

    def text_of_string(self, token: Token) -> str:
        if "\\" in token.text:
            return token.kind.get_string_literal_value(token.span)
        return token.text[1:-1]

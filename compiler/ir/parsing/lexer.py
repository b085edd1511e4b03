"""MLIR's tokens in xDSL's vocabulary, from one regular expression."""

from __future__ import annotations

import re
from typing import NoReturn

from xdsl.utils.exceptions import ParseError
from xdsl.utils.lexer import Input, Span
from xdsl.utils.lexer import Token as XdslToken
from xdsl.utils.mlir_lexer import KIND_BY_PUNCTUATION_SPELLING, MLIRLexer, StringLiteral
from xdsl.utils.mlir_lexer import MLIRTokenKind as Kind

_BARE = r"[A-Za-z_][\w$.]*"
_SUFFIX = r"(?:\d+|[A-Za-z$._-][\w$.-]*)"
_PLAIN = r'[^"\\\n\v\f]*'
_OPEN_STRING = rf'"{_PLAIN}(?:\\(?:["nt\\]|[0-9A-Fa-f]{{2}}){_PLAIN})*'

# The commonest come first. A kind of None is decided by the token's text.
_PATTERNS: tuple[tuple[Kind | None, str], ...] = (
    (Kind.PERCENT_IDENT, f"%{_SUFFIX}"),
    (Kind.BARE_IDENT, _BARE),
    (None, r"->|\{-\#|\#-\}|\.\.\.|[-:,=<>(){}\[\]+*?/|]"),
    (Kind.FLOAT_LIT, r"\d+\.\d*(?:[eE][+-]?\d+)?"),
    (Kind.INTEGER_LIT, r"0x[0-9A-Fa-f]+|\d+"),
    (Kind.STRING_LIT, f'"{_PLAIN}"'),
    (Kind.EXCLAMATION_IDENT, f"!{_SUFFIX}"),
    (Kind.HASH_IDENT, f"#{_SUFFIX}"),
    (Kind.CARET_IDENT, rf"\^{_SUFFIX}"),
    (Kind.AT_IDENT, f'@(?:{_BARE}|{_OPEN_STRING}")'),
    (Kind.EOF, r"\Z"),
    (None, f'{_OPEN_STRING}"'),
    # Something always matches, so the engine never backs into a comment.
    (None, r"\S"),
)
_KINDS = (None, *(kind for kind, _ in _PATTERNS))
_next_token = re.compile(
    r"\s*(?://[^\n]*\s*)*(?:"
    + "|".join(f"({pattern})" for _, pattern in _PATTERNS)
    + ")",
    re.ASCII,
).match

_PREFIXED = {
    "%": "invalid SSA name",
    "^": "invalid block name",
    "!": "invalid type identifier",
    "#": "invalid attribute name",
    "@": "@ identifier expected to start with letter or '_'",
    ".": "expected three consecutive dots for an ellipsis",
}


class Token(XdslToken[Kind, str]):
    """A token that keeps its text, and makes its span only on demand."""

    __slots__ = ("input", "kind", "start", "text")
    text: str

    def __init__(self, kind: Kind, text: str, start: int, input: Input[str]) -> None:
        self.kind = kind
        self.text = text
        self.start = start
        self.input = input

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def span(self) -> Span[str]:  # type: ignore[override]
        return Span(self.start, self.start + len(self.text), self.input)


class Lexer(MLIRLexer):
    def lex(self) -> Token:
        input = self.input
        match = _next_token(input.content, self.pos)
        assert match is not None
        group = match.lastindex or 0
        text = match[group]
        start, self.pos = match.span(group)
        kind = (
            _KINDS[group]
            or KIND_BY_PUNCTUATION_SPELLING.get(text)
            or self._kind_of_escaped_string(text, start)
        )
        return Token(kind, text, start, input)

    def _kind_of_escaped_string(self, text: str, start: int) -> Kind:
        if len(text) == 1:
            self._refuse(start)
        try:
            StringLiteral(start, self.pos, self.input).bytes_contents.decode()
        except UnicodeDecodeError:
            return Kind.BYTES_LIT
        return Kind.STRING_LIT

    def _refuse(self, at: int) -> NoReturn:
        text = self.input.content
        if string := re.compile(f"@?{_OPEN_STRING}").match(text, at):
            at = string.end()
            if text.startswith("\\", at):
                message = "unknown escape in string literal"
            else:
                message = "expected '\"' in string literal"
        else:
            message = _PREFIXED.get(text[at], f"unexpected character {text[at]!r}")
        raise ParseError(Span(at, at + 1, self.input), message)

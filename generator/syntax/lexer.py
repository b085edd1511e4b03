"""Cuts `.ods` text into tokens."""

from __future__ import annotations

import re
from collections.abc import Iterator

from odsgen.generator.runtime.support.diagnostics import Source, Span


class Token:
    """Has the `type` that Lark's parser asks for, and is cheaper than Lark's own."""

    __slots__ = ("end", "source", "start", "text", "type")

    def __init__(self, type: str, text: str, source: Source, start: int) -> None:
        self.type = type
        self.text = text
        self.source = source
        self.start = start
        self.end = start + len(text)

    @property
    def span(self) -> Span:
        return Span(self.source, self.start, self.end)

    @property
    def indent(self) -> int | None:
        """The token's column from zero, where it is the first on its line."""
        text, at = self.source.text, self.start
        while at and text[at - 1] != "\n":
            at -= 1
            if not text[at].isspace():
                return None
        return self.start - at


_TOKEN = re.compile(
    r"""\s*(?:
      (?P<MLIR>(?:vector|memref|tensor|complex|tuple)(?=<)|[!#][A-Za-z_](?:[A-Za-z0-9_]|\.(?!\.))*)
    | (?P<NAME>[A-Za-z_][A-Za-z0-9_]*)
    | (?P<DOC>///(?!/)[^\n]*)
    | (?P<COMMENT>//[^\n]*)
    | (?P<MARK>->|=>|\+=|\.\.\.|\.\.|=(?!=)|[][(){},:;?|.])
    | (?P<STRING>"(?:\\.|[^"\\\n])*+")
    | (?P<FLOAT>[0-9]+(?:\.[0-9]+(?:[eE][-+]?[0-9]+)?|[eE][-+]?[0-9]+))
    | (?P<INT>0[xX][0-9A-Fa-f]+|[0-9]+)
    | (?P<COMPARE>[=!<>]=|[<>])
    | (?P<ADD>[-+])
    | (?P<MUL>[*/%])
    | (?P<INVALID>"[^\n]*|\S)
    )""",
    re.VERBOSE,
)
_BRACKET = re.compile(r'->|"(?:\\.|[^"\\\n])*+"|[<>\n]')

MARKS = {
    "->": "ARROW",
    "=>": "BECOMES",
    "+=": "APPEND",
    "...": "VARIADIC",
    "..": "DOTS",
    "=": "EQUALS",
    "[": "LSQB",
    "]": "RSQB",
    "(": "LPAR",
    ")": "RPAR",
    "{": "LBRACE",
    "}": "RBRACE",
    ",": "COMMA",
    ":": "COLON",
    ";": "SEMICOLON",
    "?": "OPTIONAL",
    "|": "BAR",
    ".": "DOT",
}

ITEM_KEYWORDS = frozenset(
    "dialect use alias op family enum flags type attr interface trait extern def"  # noqa: SIM905
    " directive extend convert rewrite target features cpus".split()
)
CLAUSE_KEYWORDS = frozenset(
    "is implements reads writes allocates frees requires verify format region"  # noqa: SIM905
    " successor fold lower intrinsic selects llvm wraps".split()
)
INNER_KEYWORDS = frozenset(
    "generic ends as in if then else let for and or not device cost".split()  # noqa: SIM905
)
KEYWORDS = {
    word: word.upper() for word in ITEM_KEYWORDS | CLAUSE_KEYWORDS | INNER_KEYWORDS
}
"""Each with its terminal in the grammar."""


def scan(source: Source, start: int = 0, end: int | None = None) -> Iterator[Token]:
    """Every token, comments too. Keywords come as NAME, and faults as INVALID."""
    text = source.text
    end = len(text) if end is None else end
    while match := _TOKEN.match(text, start, end):
        kind = match.lastgroup or ""
        first, start = match.span(kind)
        if kind == "MARK":
            kind = MARKS[text[first:start]]
        elif kind == "MLIR" and text.startswith("<", start):
            closed = _after_brackets(text, start, end)
            kind = kind if closed else "INVALID"
            start = closed or min(text.find("\n", start) % (len(text) + 1), end)
        yield Token(kind, text[first:start], source, first)


def _after_brackets(text: str, start: int, end: int) -> int | None:
    depth = 0
    for match in _BRACKET.finditer(text, start, end):
        if match[0] == "\n":
            break
        depth += (match[0] == "<") - (match[0] == ">")
        if depth == 0:
            return match.end()
    return None

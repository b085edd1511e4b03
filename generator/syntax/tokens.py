"""The tokens of `.ods`, and its keywords. `ods.lark` says how each is spelled."""

from __future__ import annotations

import lark

from odsgen.generator.runtime.support.diagnostics import Span

OPENERS = frozenset({"LPAR", "LSQB", "LBRACE"})
CLOSERS = frozenset({"RPAR", "RSQB", "RBRACE"})

ITEM_KEYWORDS = frozenset(
    "dialect use alias op family enum flags type attr interface trait extern def"  # noqa: SIM905
    " directive extend convert rewrite pass target features cpus".split()
)
CLAUSE_KEYWORDS = frozenset(
    "is implements reads writes allocates frees requires verify format region"  # noqa: SIM905
    " successor fold lower means intrinsic selects llvm wraps".split()
)
PASS_KEYWORDS = frozenset({"lowers", "convert", "rewrite"})
INNER_KEYWORDS = frozenset(
    "generic ends as in if then else let for do and or not device cost".split()  # noqa: SIM905
)
KEYWORDS = {
    word: word.upper()
    for word in ITEM_KEYWORDS | CLAUSE_KEYWORDS | PASS_KEYWORDS | INNER_KEYWORDS
}
"""Each with its terminal in the grammar."""


class Token(lark.Token):
    """Lark's token, with its place in a source."""

    __slots__ = ("span",)
    span: Span

    @classmethod
    def at(cls, type: str, text: str, span: Span) -> Token:
        # Lark's constructor is slow, and sets positions that the span replaces.
        token = str.__new__(cls, text)
        token.type, token.value, token.span = type, text, span
        return token

    @property
    def text(self) -> str:
        text: str = self.value
        return text

    @property
    def start(self) -> int:
        return self.span.start

    @property
    def end(self) -> int:
        return self.span.end

    @property
    def indent(self) -> int | None:
        """The token's column from zero, where it is the first on its line."""
        text, at = self.span.source.text, self.start
        while at and text[at - 1] != "\n":
            at -= 1
            if not text[at].isspace():
                return None
        return self.start - at


def starts_item(tokens: list[Token], at: int) -> bool:
    # `type: i32` on a line of its own is a parameter, and `features += x` a key.
    following = tokens[at + 1].type if at + 1 < len(tokens) else ""
    return (
        tokens[at].text in ITEM_KEYWORDS
        and following in ("NAME", "STRING", "MLIR")
        and tokens[at].indent is not None
    )

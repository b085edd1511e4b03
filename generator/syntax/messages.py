"""The wording of syntax errors."""

from __future__ import annotations

from odsgen.generator.runtime.support.diagnostics import (
    Diagnostic,
    Source,
    Span,
    did_you_mean,
)
from odsgen.generator.syntax.grammar import spelling
from odsgen.generator.syntax.tokens import (
    CLAUSE_KEYWORDS,
    ITEM_KEYWORDS,
    KEYWORDS,
    Token,
    starts_item,
)


def syntax_error(
    source: Source, tokens: list[Token], at: int, expected: set[str], is_cut_short: bool
) -> Diagnostic:
    """For `tokens[at]`, or the end of the file, where one of `expected` was due."""
    previous = tokens[at - 1] if at else None
    if previous and previous.type == "DOC":
        if at == len(tokens) or tokens[at].type != "NAME":
            message = "this `///` documents nothing; a plain comment starts with `//`"
            return Diagnostic(message, previous.span)
    wanted = describe(expected)
    if previous and (is_cut_short or at == len(tokens) or starts_item(tokens, at)):
        after = Span(source, previous.end, previous.end + 1)
        return Diagnostic(f"expected {wanted} after this", after)
    token = tokens[at]
    if token.type == "INVALID":
        message = f"unexpected character `{token.text}`"
        if not token.text[0].isprintable():
            message = f"unexpected invisible character U+{ord(token.text[0]):04X}"
        if token.text.startswith('"'):
            message = "this string does not end on its line"
        elif len(token.text) > 1:
            message = "this `<` is not closed on its line"
        return Diagnostic(message, token.span)
    if previous and previous.text == "for" and token.type == "NAME":
        message = "a comprehension is an argument; for a list, write `list(for ...)`"
        return Diagnostic(message, previous.span)
    words = [word for word, terminal in KEYWORDS.items() if terminal in expected]
    hint = did_you_mean(token.text, words) if token.type == "NAME" else ""
    return Diagnostic(f"expected {wanted}, found `{token.text}`{hint}", token.span)


def describe(expected: set[str], otherwise: str = "something else") -> str:
    choices = []
    spelled = {text for name in expected if (text := spelling(name))}
    if "MLIR" in expected:
        return "an expression"
    if "OR" in expected:
        spelled -= {"(", "[", ".", "..", "|", "and", "or", "...", "?", "in"}
    for noun, words in ("a clause", CLAUSE_KEYWORDS), ("a definition", ITEM_KEYWORDS):
        if words <= spelled:
            spelled -= words
            choices.append(noun)
    nouns = {"NAME": "a name", "STRING": "a string", "INT": "a number"}
    choices += [noun for name, noun in nouns.items() if name in expected]
    choices += [f"`{text}`" for text in sorted(spelled)]
    *others, last = choices or [otherwise]
    return f"{', '.join(others)} or {last}" if others else last

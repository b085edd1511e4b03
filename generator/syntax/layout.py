"""The one layout of `.ods`. It changes only the white space between tokens."""

from __future__ import annotations

from itertools import pairwise

from odsgen.generator.runtime.support.diagnostics import Source, error
from odsgen.generator.syntax.grammar import scan
from odsgen.generator.syntax.line_breaks import (
    BLANK_LINE,
    COLUMNS,
    LINE,
    NEW_LINE,
    SPACE,
    STEP,
    TIGHT_LINE,
    Break,
    Comment,
    Doc,
    aligned,
    by_column,
    group,
    indented,
    render,
    unbroken,
    width,
)
from odsgen.generator.syntax.outline import Bracket, Word, outline

# From the loosest to the tightest.
_OPERATORS = ("or", "and", "COMPARE", "BAR", "DOTS", "ADD", "MUL")
_EXPRESSION_KEYWORDS = ("if", "let", "do", "not")

# Breaking anything shorter than these would cost more than it gains.
_SHORT_BRACKET = 12
_SHORT_RESULTS = 24


def lay_out(source: Source) -> str:
    """Raises `Error` where the source has syntax errors."""
    file = outline(source)
    try:
        statements = _statements(file.inside)
    except RecursionError:
        message = "an expression nests too deeply to lay out; name a part with `def`"
        raise error(message, source.name) from None
    return render([*statements, NEW_LINE, *file.closer.above])


def _text(word: Word) -> Doc:
    if word.behind:
        return [*word.above, word.text, word.behind]
    return [*word.above, word.text]


def _line_before(word: Word) -> Break:
    return BLANK_LINE if word.blank_before else NEW_LINE


def _statements(words: list[Word]) -> Doc:
    starts = [at for at, word in enumerate(words) if word.starts_statement]
    doc: Doc = []
    for start, end in pairwise([*starts, len(words)]):
        if start:
            doc.append(_line_before(words[start]))
        doc += _Phrase(words[start:end]).whole()
    return doc


def _block(brace: Bracket) -> Doc:
    """A body, a pass's rules, an interface's methods, a target's entries or an enum's cases."""
    words = brace.inside
    if words and not words[0].starts_statement:
        inside: Doc = []
        for first, case in _elements(words):
            if inside:
                inside.append(LINE if brace.was_one_line else _line_before(first))
            inside += case
        is_short = True
    else:
        inside = _statements(words)
        is_short = sum(word.starts_statement for word in words) < 2
    edge = LINE if is_short and brace.was_one_line else NEW_LINE
    return _enclosed(brace, edge, inside)


def _enclosed(bracket: Bracket, edge: Break, inside: Doc) -> Doc:
    """Where it breaks, the inside is indented and the closer gets a line of its own."""
    closer = bracket.closer
    if closer.above:
        inside = [*inside, NEW_LINE, *closer.above]
    body = [*indented([edge, *inside]), edge] if inside else []
    if bracket.behind and not inside:
        body = [edge]
    doc = [*_text(bracket), *body, closer.text]
    return group([*doc, closer.behind] if closer.behind else doc)


def _elements(words: list[Word]) -> list[tuple[Word, Doc]]:
    """A list's elements, each with its first word, and with the marks that end it."""
    elements: list[tuple[Word, Doc]] = []
    start = 0
    for at, word in enumerate(words):
        if word.kind in ("COMMA", "SEMICOLON"):
            if at > start or not elements:
                elements.append((words[start], _Phrase(words[start:at]).whole()))
            elements[-1][1].extend(_text(word))
            start = at + 1
    if start < len(words):
        elements.append((words[start], _Phrase(words[start:]).whole()))
    return elements


def _stacked(docs: list[Doc]) -> Doc:
    """All on one line, or one a line."""
    return [part for doc in docs for part in (LINE, *doc)][1:]


def _filled(docs: list[Doc], indent: int = 0) -> Doc:
    """As many on each line as fit."""
    first, *rest = docs or [[]]
    return first + [part for doc in rest for part in group([LINE, *doc], indent)]


def _has_comments(bracket: Bracket, elements: list[Doc]) -> bool:
    return bool(bracket.behind or bracket.closer.above) or any(
        isinstance(part, Comment) for element in elements for part in element
    )


def _bracket(bracket: Bracket, is_operand: bool) -> Doc:
    words = bracket.inside
    elements = [doc for _, doc in _elements(words)]
    if bracket.kind == "LBRACE":
        return _enclosed(bracket, LINE, _stacked(elements))

    has_comments = _has_comments(bracket, elements)
    if bracket.kind == "LSQB" and len(words) <= 2 * len(elements):
        inside = _filled(elements)
    else:
        inside = _stacked(elements) if has_comments else group(_stacked(elements))
    doc = _enclosed(bracket, TIGHT_LINE, inside)
    if short := unbroken(doc, _SHORT_BRACKET):
        return short
    if has_comments or bracket.kind != "LPAR":
        return doc

    declares = any(word.kind == "COLON" for word in words[1:3])
    if not (declares or is_operand):
        return doc
    # Parameters and parenthesised expressions line up behind their parenthesis.
    lined_up: Doc = [bracket.text, *aligned(_filled(elements)), bracket.closer.text]
    last_column = COLUMNS // 2
    if declares:
        widths = [width(element) for element in elements]
        widths[-1] += len(") ->  {") + _SHORT_RESULTS
        last_column = min(last_column, COLUMNS - 1 - max(widths))
    above, behind = len(bracket.above), len(bracket.above) + 1
    choice = by_column(last_column, lined_up, doc[above:behind])
    return [*doc[:above], *choice, *doc[behind:]]


def _chain(operands: list[Doc], operators: list[Word]) -> Doc:
    """Breaks before the loosest operators first."""
    if not operators:
        return operands[0]
    loosest = min((operator.kind for operator in operators), key=_OPERATORS.index)
    cuts = [at for at, operator in enumerate(operators) if operator.kind == loosest]
    first, *rest = (
        _chain(operands[start + 1 : end + 1], operators[start + 1 : end])
        for start, end in pairwise([-1, *cuts, len(operators)])
    )
    gap: Doc = [] if loosest == "DOTS" else [SPACE]
    terms = [_text(operators[at]) + gap + t for at, t in zip(cuts, rest, strict=True)]
    if loosest == "DOTS":
        return first + [part for term in terms for part in term]
    if loosest in ("or", "and"):
        return group(first + indented([LINE, *_stacked(terms)]))
    return _filled([first, *terms], STEP)


class _Phrase:
    """A statement or a list's element: expressions, and the words that join them."""

    def __init__(self, words: list[Word]) -> None:
        self._words = words
        self._at = 0

    @property
    def _next(self) -> str:
        return self._words[self._at].kind if self._at < len(self._words) else ""

    def _take(self) -> Word:
        self._at += 1
        return self._words[self._at - 1]

    def _spaced(self) -> Doc:
        """The next word, and the expression that it introduces."""
        return [*_text(self._take()), SPACE, *self._expression()]

    def whole(self) -> Doc:
        if not self._words:
            return []
        opening = self._words[0]
        if opening.is_keyword and opening.kind not in _EXPRESSION_KEYWORDS:
            doc = self._spaced()
        else:
            doc = self._expression()
        while kind := self._next:
            word = self._words[self._at]
            if isinstance(word, Bracket):
                self._take()
                doc += [SPACE, *_block(word)]
            elif kind == "COMMA" or (kind == "COLON" and opening.kind == "for"):
                doc += _text(self._take()) + group([LINE, *self._expression()], STEP)
            elif kind == "COLON":
                doc += self._spaced()
            elif kind == "in" and opening.kind == "for":
                doc += [SPACE, *self._spaced()]
            elif kind in ("EQUALS", "APPEND"):
                doc += self._assigned()
            elif kind == "ARROW":
                results = self._spaced()
                short = unbroken(results, len("-> ") + _SHORT_RESULTS)
                # A double indent keeps the results apart from the body's clauses.
                doc += [SPACE, *short] if short else group([LINE, *results], 2 * STEP)
            else:
                doc += group([LINE, *self._spaced()], STEP)
        return doc

    def _assigned(self) -> Doc:
        follows_signature = self._words[0].starts_statement and any(
            word.kind == "LPAR" for word in self._words[: self._at]
        )
        mark: Doc = [SPACE, *_text(self._take())]
        if follows_signature or self._next in ("if", "let"):
            return mark + group([LINE, *self._expression()], STEP)
        return [*mark, SPACE, *self._expression()]

    def _expression(self) -> Doc:
        operands, operators = [self._operand()], []
        while self._next in _OPERATORS:
            operators.append(self._take())
            operands.append(self._operand())
        return _chain(operands, operators)

    def _operand(self) -> Doc:
        doc: Doc = []
        while (kind := self._next) in ("not", "ADD"):
            doc += (
                [*_text(self._take()), SPACE] if kind == "not" else _text(self._take())
            )
        if kind in ("if", "let"):
            return doc + self._choices()
        if kind == "do":
            head = _text(self._take()) + self._primary() + _text(self._take())
            return doc + head + group([LINE, *self._expression()], STEP)
        doc += self._primary()
        while True:
            kind = self._next
            if kind in ("DOT", "DOTS", "VARIADIC") and self._would_join():
                doc.append(SPACE)
            if kind == "DOT":
                doc += _text(self._take()) + _text(self._take())
            elif kind in ("LPAR", "LSQB", "VARIADIC", "OPTIONAL"):
                word = self._take()
                doc += (
                    _bracket(word, False) if isinstance(word, Bracket) else _text(word)
                )
            else:
                return doc

    def _would_join(self) -> bool:
        """Whether the next mark would be read as part of the MLIR name before it."""
        last, mark = self._words[self._at - 1 : self._at + 1]
        if last.kind != "MLIR" or last.behind:
            return False
        return next(scan(Source("", f"{last.text}{mark.text}x"))).text != last.text

    def _primary(self) -> Doc:
        word = self._take()
        if isinstance(word, Bracket):
            return _bracket(word, True)
        doc = _text(word)
        if not word.kind == self._next == "STRING":
            return doc
        while self._next == "STRING":
            doc += [NEW_LINE, *_text(self._take())]
        return aligned(doc)

    def _choices(self) -> Doc:
        """A run of `if ... then ... else` and `let ... in`, one a line if need be."""
        lines: list[Doc] = []
        line: Doc = []
        while self._next in ("if", "let"):
            if self._next == "if":
                line += self._spaced() + group([LINE, *self._spaced()], STEP)
                lines.append(line)
                line = [*_text(self._take()), SPACE]
            else:
                line += self._spaced() + self._assigned()
                lines.append([*line, SPACE, *_text(self._take())])
                line = []
        return group(_stacked([*lines, line + self._expression()]), None)

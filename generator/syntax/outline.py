"""A file's tokens, nested by their brackets, each with its comments and its role."""

from __future__ import annotations

from collections.abc import Iterator

from odsgen.generator.runtime.support.diagnostics import Error, Source, Span
from odsgen.generator.syntax import tree
from odsgen.generator.syntax.grammar import scan
from odsgen.generator.syntax.line_breaks import Comment
from odsgen.generator.syntax.parser import parse_file
from odsgen.generator.syntax.tokens import CLOSERS, OPENERS, Token


class Word:
    """A token. `kind` is the lexer's type, or the text itself for a keyword."""

    __slots__ = (
        "above",
        "behind",
        "blank_before",
        "kind",
        "starts_statement",
        "text",
    )

    def __init__(self, kind: str, text: str) -> None:
        self.kind = kind
        self.text = text
        self.above: list[Comment] = []
        self.behind: Comment | None = None
        self.blank_before = False
        """Whether a blank line stands before it, or before the comments above it."""
        self.starts_statement = False
        """Whether it starts an item, a clause, a method or an entry."""

    @property
    def is_keyword(self) -> bool:
        return self.kind.islower()


class Bracket(Word):
    """An opening bracket, with all up to its closing one."""

    __slots__ = ("closer", "inside", "was_one_line")

    def __init__(self, kind: str, text: str) -> None:
        super().__init__(kind, text)
        self.inside: list[Word] = []
        self.closer = Word("END", "")
        self.was_one_line = False


def outline(source: Source) -> Bracket:
    """The file, as a bracket without text. Raises `Error` on syntax errors."""
    file, faults = parse_file(source)
    if faults:
        raise Error(*faults)
    roles = _Roles(file)
    root = Bracket("FILE", "")
    open_brackets = [(root, 0)]
    previous: Word = root
    line = 0
    above: list[Comment] = []
    for token, line_ends in _with_line_ends(source):
        line += line_ends
        at_edge = token.type in CLOSERS or token.type == "END"
        at_edge |= isinstance(previous, Bracket) and not above
        blank = line_ends > 1 and not at_edge
        if token.type in ("COMMENT", "DOC"):
            text = token.text.rstrip()
            if token.type == "DOC" or line_ends or previous is root:
                above.append(Comment(text, blank_before=blank))
            else:
                previous.behind = Comment(text, trails=True)
            continue

        word = roles.word(token, previous)
        word.blank_before = above[0].blank_before if above else blank
        if above:
            above[-1] = above[-1]._replace(blank_after=blank)
            word.above, above = above, []
        if token.type in CLOSERS or token.type == "END":
            bracket, first_line = open_brackets.pop()
            bracket.closer, bracket.was_one_line = word, line == first_line
        else:
            open_brackets[-1][0].inside.append(word)
        if isinstance(word, Bracket):
            open_brackets.append((word, line))
        previous = word
    return root


def _with_line_ends(source: Source) -> Iterator[tuple[Token, int]]:
    """Each token and then an END, with the number of line ends before it."""
    end = 0
    for token in scan(source):
        yield token, source.text.count("\n", end, token.start)
        end = token.end
    yield Token.at("END", "", Span(source, end, end)), 0


class _Roles:
    """What only the parse can tell: no word is reserved, and no line break counts."""

    def __init__(self, file: tree.File) -> None:
        self._names: set[tuple[int, str]] = set()
        self._starts: set[int] = set()
        self._follows_start: set[int] = set()
        pending: list[object] = list(file.items)
        items = [each for item in file.items for each in (item, *item.rules)]
        for item in items:
            # A conversion has no name of its own: its keyword stands in for one.
            marks = self._starts if item.keyword == "convert" else self._follows_start
            marks.add(item.name.span.start)
            self._starts.update(method.name.span.start for method in item.methods)
        self._keywords = {
            item.name.span.start for item in items if item.keyword == "convert"
        }
        while pending:
            node = pending.pop()
            if isinstance(node, tree.Name):
                self._names.add((node.span.start, node.text.partition(".")[0]))
            elif isinstance(node, tuple) and not isinstance(node, Span | tree.Text):
                pending += filter(None, node)
                if isinstance(node, tree.Clause):
                    self._starts.add(node.keyword.span.start)
                    self._keywords.add(node.keyword.span.start)
                elif isinstance(node, tree.Entry):
                    marks = self._follows_start if node.value is None else self._starts
                    marks.add(node.key.span.start)

    def word(self, token: Token, previous: Word) -> Word:
        kind, start = token.type, token.start
        if kind == "NAME" and previous.kind != "DOT":
            is_name = (start, token.text) in self._names and start not in self._keywords
            kind = kind if is_name else token.text
        word = (Bracket if kind in OPENERS else Word)(kind, token.text)
        word.starts_statement = start in self._starts
        previous.starts_statement |= start in self._follows_start
        return word

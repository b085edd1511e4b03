"""Reads the text of an assembly format."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Literal, NamedTuple, NoReturn

_TOKEN = re.compile(r"\s*(`[^`]*`|\$[A-Za-z_]\w*|[A-Za-z_][\w.-]*|\S)", re.ASCII)
_DEEPEST = 32
WHITESPACE = ("", " ", "\\n", "\n")

NodeKind = Literal[
    "literal", "space", "variable", "directive", "custom", "group", "clause"
]


class Node(NamedTuple):
    kind: NodeKind
    text: str
    start: int
    end: int
    children: tuple[Node, ...] = ()
    otherwise: tuple[Node, ...] = ()
    """A group's else branch."""
    is_anchor: bool = False


class FormatError(Exception):
    def __init__(self, message: str, start: int, end: int) -> None:
        super().__init__(message)
        self.start = start
        self.end = end


def descendants(nodes: Iterable[Node]) -> Iterator[Node]:
    for node in nodes:
        yield node
        yield from descendants((*node.children, *node.otherwise))


def is_bracketed(text: str) -> bool:
    """Whether a type or an attribute prints as `#d.name<...>`, not as `#d<name ...>`."""
    return bool(re.fullmatch(r"\s*|([\s(]|``)*`<`.*`>`[\s)?]*", text, re.DOTALL))


@lru_cache(maxsize=1024)
def parse_format(text: str) -> tuple[Node, ...]:
    reader = _Reader(text)
    nodes = reader.sequence()
    if reader.word:
        reader.fail(f"unexpected `{reader.word}`")
    return nodes


class _Reader:
    def __init__(self, text: str) -> None:
        self._tokens = _TOKEN.finditer(text)
        self._length = len(text)
        self._depth = 0
        self.word, self.start, self.end = "", 0, 0
        self.advance()

    def advance(self) -> None:
        self.last_end = self.end
        match = next(self._tokens, None)
        self.word = match[1] if match else ""
        self.start, self.end = match.span(1) if match else (self._length, self._length)

    def fail(self, message: str) -> NoReturn:
        raise FormatError(message, self.start, self.end)

    def take(self, word: str) -> bool:
        found = self.word == word
        if found:
            self.advance()
        return found

    def expect(self, word: str, why: str = "") -> None:
        if not self.take(word):
            self.fail(f"expected `{word}`{why}")

    def sequence(self) -> tuple[Node, ...]:
        nodes = []
        while self.word not in ("", ")", "|"):
            nodes.append(self.element())
        return tuple(nodes)

    def element(self) -> Node:
        self._depth += 1
        if self._depth > _DEEPEST:
            self.fail("this format is nested too deeply")
        node = self._plain_element()
        self._depth -= 1
        return node._replace(is_anchor=True) if self.take("^") else node

    def _plain_element(self) -> Node:
        word, start = self.word, self.start
        if word == "`":
            self.fail("this literal has no closing backtick")
        if word in ("$", "") or not (word[0] in "`$(_" or word[0].isalpha()):
            hint = (
                f"; a literal is written `{word}`, in backticks"
                if word not in "$^"
                else ""
            )
            self.fail(f"expected a literal, a variable or a directive{hint}")
        self.advance()
        if word[0] == "`":
            kind: NodeKind = "space" if word[1:-1] in WHITESPACE else "literal"
            return Node(kind, word[1:-1], start, self.last_end)
        if word[0] == "$":
            return Node("variable", word[1:], start, self.last_end)
        if word == "(":
            return self._group(start)
        if word == "oilist":
            return self._oilist(start)
        kind = "directive"
        if word == "custom":
            self.expect("<", " and the name of a directive")
            kind, word = "custom", self.word
            self.advance()
            self.expect(">")
        takes_arguments = kind == "custom" or word in (
            *("type", "functional-type", "qualified", "ref", "struct", "arguments"),
            "unqualified",
        )
        children = self._arguments() if takes_arguments else ()
        return Node(kind, word, start, self.last_end, children)

    def _arguments(self) -> tuple[Node, ...]:
        self.expect("(")
        nodes = [] if self.word == ")" else [self.element()]
        while self.take(","):
            nodes.append(self.element())
        self.expect(")")
        return tuple(nodes)

    def _group(self, start: int) -> Node:
        then = self.sequence()
        self.expect(")")
        otherwise: tuple[Node, ...] = ()
        if self.take(":"):
            self.expect("(")
            otherwise = self.sequence()
            self.expect(")")
        self.expect("?", " after an optional group")
        return Node("group", "", start, self.last_end, then, otherwise)

    def _oilist(self, start: int) -> Node:
        self.expect("(")
        clauses: list[Node] = []
        while not clauses or self.take("|"):
            first = self.start
            nodes = self.sequence()
            clauses.append(Node("clause", "", first, self.last_end, nodes))
        self.expect(")")
        return Node("directive", "oilist", start, self.last_end, tuple(clauses))


def spells_type(format: str | None) -> bool:
    """Whether the format of a `Typed` attribute has a place for its type."""
    return bool(re.search(r"\$type\b", format or ""))

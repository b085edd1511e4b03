"""Reads the C++ expressions that TableGen's predicates and defaults are made of."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

from odsgen.generator.importers.tablegen.records import Record
from odsgen.generator.importers.tablegen.terms import quoted

_TOKEN = re.compile(
    r"""(?P<name>(?:::)?[$A-Za-z_]\w*(?:::\w+)*)(?:<(?P<template>[\w\s:,<>*]*)>(?=\s*[({]))?
    | (?P<number>0x[0-9A-Fa-f]+|\d+(?:\.\d*)?(?:e[-+]?\d+)?)[uUlLfF]*
    | (?P<string>"(?:\\.|[^"\\])*")
    | (?P<mark>&&|\|\||[=!<>]=|->|<<|>>|\S)""",
    re.VERBOSE,
)
_LEVELS = ["||", "&&", "|", "^", "&", "== !=", "< <= > >=", "<< >>", "+ -", "* / %"]
_BINDING = {mark: at for at, level in enumerate(_LEVELS) for mark in level.split()}
_ESCAPE = re.compile(rb"\\(?:([0-7]{1,3})|x([0-9A-Fa-f]+)|(.))")
_ESCAPES = {b"n": b"\n", b"t": b"\t", **{m: m for m in (b"\\", b'"', b"'", b"?")}}
_CLOSERS = {"(": ")", "[": "]", "{": "}"}


class Node(NamedTuple):
    kind: str
    """`name`, `number`, `string`, `call`, `member`, `index`, `operator`, `list`,
    `lambda`, or `opaque` for what this reader does not know."""
    text: str
    value: str = ""
    children: tuple[Node, ...] = ()
    template: str = ""


def plain(code: str) -> str:
    """On one line, without comments and the namespaces that say nothing."""
    noise = r'("(?:\\.|[^"\\])*")|/\*.*?\*/|//[^\n]*|(?<![\w>:])(?:::)?(?:(?:mlir|llvm|std)::)+|(?<![\w>])::'
    spaced = re.sub(noise, lambda found: found[1] or "", code, flags=re.DOTALL)
    return re.sub(r'("(?:\\.|[^"\\])*")|\s+', lambda f: f[1] or " ", spaced).strip()


def predicate_code(predicate: Record | None) -> str:
    """The C++ that `mlir-tblgen` would write for a `Pred`."""
    return "true" if predicate is None else _combined(predicate, ())


def _combined(predicate: Record, replacements: tuple[tuple[str, str], ...]) -> str:
    def replaced(code: str) -> str:
        for pattern, replacement in replacements:
            code = code.replace(pattern, replacement)
        return code

    if predicate.isa("CPred"):
        return replaced(predicate["predExpr"])
    if predicate.isa("SubstLeaves"):
        inner = ((predicate["pattern"], predicate["replacement"]), *replacements)
        return _combined(predicate["children"][0], inner)
    parts = [f"({_combined(child, replacements)})" for child in predicate["children"]]
    if predicate.isa("Concat"):
        return replaced(predicate["prefix"]) + parts[0] + replaced(predicate["suffix"])
    if predicate.isa("Neg"):
        return f"!{parts[0]}"
    if predicate.isa("Or"):
        return " || ".join(parts) or "false"
    return " && ".join(parts) or "true"


@lru_cache(maxsize=4096)
def parse(code: str) -> Node:
    text = plain(code).rstrip("; ")
    reader = _Reader(f"({text})")
    try:
        found = reader.expression()
    except _Unreadable:
        return Node("opaque", text)
    return Node("opaque", text) if reader.word else found


class _Unreadable(Exception):
    pass


def _string(inside: str) -> str:
    """The same string in `.ods`, which has no escape for most control characters."""

    def unescaped(found: re.Match[bytes]) -> bytes:
        if found[1] or found[2]:
            return bytes([int(found[1], 8) if found[1] else int(found[2], 16)])
        return _ESCAPES[found[3]]

    try:
        text = _ESCAPE.sub(unescaped, inside.encode()).decode()
    except (KeyError, ValueError):
        raise _Unreadable from None
    if re.search(r"[\0-\x08\x0b-\x1f\x7f]", text):
        raise _Unreadable
    return quoted(text)


class _Reader:
    def __init__(self, text: str) -> None:
        self._text = text
        self._tokens = list(_TOKEN.finditer(text))
        self._at = 0

    @property
    def word(self) -> str:
        return self._tokens[self._at][0] if self._at < len(self._tokens) else ""

    def _take(self, word: str) -> bool:
        found = self.word == word
        self._at += found
        return found

    def _expect(self, *words: str) -> None:
        if not all(map(self._take, words)):
            raise _Unreadable

    def _next(self) -> re.Match[str]:
        if not self.word:
            raise _Unreadable
        self._at += 1
        return self._tokens[self._at - 1]

    def _node(self, first: int, kind: str, value: str = "", *children: Node) -> Node:
        start, end = self._tokens[first].start(), self._tokens[self._at - 1].end()
        return Node(kind, self._text[start:end], value, children)

    def expression(self) -> Node:
        first, found = self._at, self._binary(0)
        if not self._take("?"):
            return found
        then = self.expression()
        self._expect(":")
        return self._node(first, "operator", "?", found, then, self.expression())

    def _binary(self, level: int) -> Node:
        first, left = self._at, self._unary()
        while _BINDING.get(self.word, -1) >= level:
            mark = self._next()[0]
            right = self._binary(_BINDING[mark] + 1)
            left = self._node(first, "operator", mark, left, right)
        return left

    def _unary(self) -> Node:
        first = self._at
        if self.word in ("!", "-", "~", "*"):
            return self._node(first, "operator", self._next()[0], self._unary())
        found = self._atom()
        while True:
            if self.word == "(" or (self.word == "{" and found.kind == "name"):
                found = self._node(first, "call", "", found, *self._items())
            elif self.word == "[":
                found = self._node(first, "index", "", found, *self._items())
            elif self._take(".") or self._take("->"):
                token = self._next()
                found = self._node(first, "member", token["name"] or "", found)
                found = found._replace(template=token["template"] or "")
            else:
                return found

    def _items(self) -> list[Node]:
        closer, items = _CLOSERS[self._next()[0]], list[Node]()
        while not self._take(closer):
            if items:
                self._expect(",")
            items.append(self.expression())
        return items

    def _atom(self) -> Node:
        first = self._at
        if self.word == "(":
            return self._group()
        if self.word == "{":
            return self._node(first, "list", "", *self._items())
        if self.word == "[":
            return self._lambda()
        token = self._next()
        if token["string"]:
            return Node("string", token[0], _string(token[0][1:-1]))
        if re.fullmatch(r"0[0-7]+", token["number"] or ""):
            return Node("number", token[0], str(int(token["number"], 8)))
        for kind in ("name", "number"):
            if token[kind]:
                return Node(kind, token[0], token[kind], (), token["template"] or "")
        raise _Unreadable

    def _group(self) -> Node:
        """What cannot be read spoils only the brackets that it stands in."""
        first = self._at
        try:
            self._expect("(")
            found = self.expression()
            self._expect(")")
        except _Unreadable:
            self._at = first
            self._skip_brackets()
            return Node("opaque", self._node(first, "").text[1:-1].strip())
        return found

    def _skip_brackets(self) -> None:
        depth = 0
        while True:
            word = self._next()[0]
            depth += (word in _CLOSERS) - (word in _CLOSERS.values())
            if depth <= 0:
                return

    def _lambda(self) -> Node:
        """Of one parameter, and a body that only returns."""
        first = self._at
        self._skip_brackets()
        self._skip_brackets()
        parameter = self._tokens[self._at - 2][0]
        self._expect("{", "return")
        body = self.expression()
        self._expect(";", "}")
        return self._node(first, "lambda", parameter, body)

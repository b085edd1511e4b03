"""Reads the C++ expressions that TableGen's predicates and defaults are made of."""

from __future__ import annotations

import re
from functools import lru_cache

from attrs import field, frozen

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


@frozen
class Node:
    text: str = field(kw_only=True)
    """Its source."""


@frozen
class Name(Node):
    name: str
    template: str


@frozen
class Number(Node):
    digits: str


@frozen
class String(Node):
    quoted: str
    """As `.ods` spells it."""


@frozen
class Call(Node):
    function: Node
    arguments: tuple[Node, ...]


@frozen
class Member(Node):
    owner: Node
    name: str
    template: str


@frozen
class Subscript(Node):
    items: Node
    indices: tuple[Node, ...]


@frozen
class Operator(Node):
    operator: str
    operands: tuple[Node, ...]


@frozen
class InitializerList(Node):
    items: tuple[Node, ...]


@frozen
class Lambda(Node):
    parameter: str
    body: Node


@frozen
class Opaque(Node):
    """What this reader does not know."""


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
        return Opaque(text=text)
    return Opaque(text=text) if reader.word else found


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

    def _since(self, first: int) -> str:
        start, end = self._tokens[first].start(), self._tokens[self._at - 1].end()
        return self._text[start:end]

    def expression(self) -> Node:
        first, found = self._at, self._binary(0)
        if not self._take("?"):
            return found
        then = self.expression()
        self._expect(":")
        return Operator("?", (found, then, self.expression()), text=self._since(first))

    def _binary(self, level: int) -> Node:
        first, left = self._at, self._unary()
        while _BINDING.get(self.word, -1) >= level:
            mark = self._next()[0]
            right = self._binary(_BINDING[mark] + 1)
            left = Operator(mark, (left, right), text=self._since(first))
        return left

    def _unary(self) -> Node:
        first = self._at
        if self.word in ("!", "-", "~", "*"):
            return Operator(self._next()[0], (self._unary(),), text=self._since(first))
        found = self._atom()
        while True:
            if self.word == "(" or (self.word == "{" and isinstance(found, Name)):
                found = Call(found, self._items(), text=self._since(first))
            elif self.word == "[":
                found = Subscript(found, self._items(), text=self._since(first))
            elif self._take(".") or self._take("->"):
                token = self._next()
                name, template = token["name"] or "", token["template"] or ""
                found = Member(found, name, template, text=self._since(first))
            else:
                return found

    def _items(self) -> tuple[Node, ...]:
        closer, items = _CLOSERS[self._next()[0]], list[Node]()
        while not self._take(closer):
            if items:
                self._expect(",")
            items.append(self.expression())
        return tuple(items)

    def _atom(self) -> Node:
        first = self._at
        if self.word == "(":
            return self._group()
        if self.word == "{":
            return InitializerList(self._items(), text=self._since(first))
        if self.word == "[":
            return self._lambda()
        token = self._next()
        if token["string"]:
            return String(_string(token[0][1:-1]), text=token[0])
        if digits := token["number"]:
            is_octal = re.fullmatch(r"0[0-7]+", digits)
            return Number(str(int(digits, 8)) if is_octal else digits, text=token[0])
        if token["name"]:
            return Name(token["name"], token["template"] or "", text=token[0])
        raise _Unreadable

    def _group(self) -> Node:
        """What cannot be read makes only the innermost parentheses opaque."""
        first = self._at
        try:
            self._expect("(")
            found = self.expression()
            self._expect(")")
        except _Unreadable:
            self._at = first
            self._skip_brackets()
            return Opaque(text=self._since(first)[1:-1].strip())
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
        return Lambda(parameter, body, text=self._since(first))

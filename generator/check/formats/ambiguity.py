"""Finds where a format's parser could not tell which element the next token starts."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from odsgen.generator.check.formats.first_sets import (
    AFTER_VALUE,
    AFTER_WORD,
    JOINED_DASH,
    JOINED_NUMBER,
    JOINED_WORD,
    Piece,
    after_comma,
)
from odsgen.generator.runtime.formats.grammar import Node
from odsgen.generator.runtime.types.type_functions import scalar_named


class Ambiguity(NamedTuple):
    node: Node
    message: str
    other: Node
    is_certain: bool = True
    """Otherwise MLIR allows it, and it goes wrong only for some values."""


_Follow = dict[str, Node]

_TYPE_WORDS = ("vector", "memref", "tensor", "complex", "tuple")
_ATTRIBUTE_WORDS = (
    *("affine_map", "affine_set", "array", "dense", "dense_resource", "distinct"),
    *("loc", "opaque", "sparse", "strided"),
)
_CLASSES = {"a string", "a type", "an attribute"}
_JOINED = "this would be printed as one word with what comes after it"
_TAKEN = {
    "`:`": "this attribute would take the `:` after it for the start of its own type",
    "`<`": "a bare `!d.name` or `#d.name` here would take the `<` after it for its own",
    "`>`": "this and the `>` after it would be printed as `->`",
    **dict.fromkeys(AFTER_VALUE, _JOINED),
}


def find_ambiguities(pieces: Sequence[Piece], follow: _Follow) -> list[Ambiguity]:
    """At most one for each element."""
    found: list[Ambiguity] = []
    start = _scan(pieces, follow, found, False)
    for node in (start[token] for token in sorted(AFTER_WORD & start.keys())):
        message = "this would be printed as one word with the name before it"
        found.append(Ambiguity(node, message, node, node.kind == "literal"))
    found.sort(key=lambda each: not each.is_certain)
    return list({id(each.node): each for each in reversed(found)}.values())


def _scan(
    pieces: Sequence[Piece], follow: _Follow, found: list[Ambiguity], is_branch: bool
) -> _Follow:
    """Goes backwards, with the tokens that can come next. Gives those that can start."""
    for at, piece in reversed(list(enumerate(pieces))):
        node = piece.node
        if piece.branches:
            follow = _choose(piece, follow, found)
            continue
        is_there = node.is_anchor or (is_branch and at == 0)
        is_optional = piece.may_be_absent and not is_there and not piece.is_opaque
        found += _overreach(piece, follow)
        own = dict.fromkeys(piece.first, node)
        tried = own | dict.fromkeys(piece.also_reads, node)
        if is_optional and not piece.is_counted:
            found += _clashes(tried, follow)
        own = tried if is_branch and at == 0 else own
        if piece.is_joined and not piece.has_own_space:
            own |= dict.fromkeys(filter(None, map(_joined, piece.first)), node)
        if node[:2] == ("literal", ","):
            own |= dict(zip(after_comma(follow), follow.values(), strict=True))
        follow = follow | own if is_optional else own
    return follow


def _choose(piece: Piece, follow: _Follow, found: list[Ambiguity]) -> _Follow:
    if piece.node.kind == "group":
        then, otherwise = piece.branches
        taken = _scan(then, follow, found, True)
        ways = [taken, _scan(otherwise, follow, found, False)]
    else:
        again = {t: c[0].node for c in piece.branches for t in c[0].first} | follow
        ways = [*(_scan(c, again, found, True) for c in piece.branches), follow]
    start: _Follow = {}
    for way in reversed(ways):
        found += _clashes(way, start)
        start |= way
    return start


def _overreach(piece: Piece, follow: _Follow) -> Iterator[Ambiguity]:
    if piece.repeats and not piece.is_counted and "`,`" in follow:
        message = "this list would take the comma after it for its own"
        yield Ambiguity(piece.node, message, follow["`,`"])
    for token in sorted((piece.takes | piece.may_take) & follow.keys()):
        message = _TAKEN.get(token, f"these flags would take the {token} after them")
        other = follow[token]
        is_certain = token in piece.takes and other.kind == "literal"
        yield Ambiguity(piece.node, message, other, is_certain)


def _clashes(tried: _Follow, later: _Follow) -> Iterator[Ambiguity]:
    """Where what may be absent can start as what comes in its place does."""
    for token in sorted((tried.keys() & later.keys()) - AFTER_VALUE, reverse=True):
        node, other = tried[token], later[token]
        if node is other or token.startswith("`,` and"):
            continue
        if node[:2] == ("directive", "attr-dict"):
            message = (
                "`attr-dict` would take the `{` after it; use `attr-dict-with-keyword`"
            )
            may_be_other = later.get("a string") is other
            yield Ambiguity(node, message, other, not may_be_other)
        elif other[:2] == ("directive", "attr-dict"):
            advice = "use `attr-dict-with-keyword`, or put a keyword here"
            message = f"when absent, this takes the `{{` of `attr-dict`; {advice}"
            yield Ambiguity(node, message, other, False)
        else:
            yield Ambiguity(node, _either(token), other)
    # An enum can have thousands of cases, which need a look only beside such a class.
    for token, other in later.items() if _CLASSES & tried.keys() else ():
        if (node := tried.get(_class_of(token), other)) is not other:
            yield Ambiguity(node, _either(token), other, other.kind == "literal")
    for token, node in tried.items() if _CLASSES & later.keys() else ():
        # A string that spells a case is too rare to warn of.
        if token[0] != '"' and (other := later.get(_class_of(token), node)) is not node:
            yield Ambiguity(node, _either(token), other, False)


def _either(token: str) -> str:
    return f"the format is ambiguous: {token} could start this, or what comes after it"


def _class_of(token: str) -> str:
    """Of a keyword or a case that also starts a type or an attribute."""
    word = token[1:-1]
    if token[0] != "`":
        return "a string" if token[0] == '"' else ""
    if word in _TYPE_WORDS or scalar_named(word):
        return "a type"
    return "an attribute" if word in _ATTRIBUTE_WORDS else ""


def _joined(token: str) -> str | None:
    if token in ("a number", "`...`"):
        return JOINED_NUMBER
    if token in ("`-`", "`->`"):
        return JOINED_DASH
    is_keyword = token[0] == "`" and (token[1].isalpha() or token[1] == "_")
    return JOINED_WORD if is_keyword or token == "a type" else None

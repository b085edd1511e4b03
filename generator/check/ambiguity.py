"""Finds where a format's parser could not tell which element the next token starts."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from odsgen.generator.check.checker import Checker
from odsgen.generator.model.definitions import Attr, Enum, Kind
from odsgen.generator.model.sorts import Sort
from odsgen.generator.runtime.formats.grammar import Node, parse_format


class Piece(NamedTuple):
    """What matters of one element for parsing."""

    node: Node
    first: frozenset[str] = frozenset()
    """The tokens that can start it."""
    may_be_absent: bool = False
    repeats: bool = False
    """Whether it goes on after a comma."""
    sort: Sort | None = None
    """What a custom directive would get for it."""
    is_counted: bool = False
    """Whether the parser already knows how many items come."""
    is_opaque: bool = False
    takes_colon: bool = False
    branches: tuple[Sequence[Piece], ...] = ()


Ambiguity = tuple[Node, str, Node]
_Follow = dict[str, Node]

_NUMBER = frozenset(["a number", "`-`"])
_BOOL = frozenset(["a number", "`true`", "`false`"])
ANY_TYPE = frozenset(["a type", "`(`"])
# Without `{`: upstream formats often put an attribute beside `attr-dict`.
ANY_ATTRIBUTE = frozenset(
    ["an attribute", "a string", "a symbol", "`[`", "`unit`", "`#`"]
).union(_NUMBER, _BOOL, ANY_TYPE)
_FIRST: dict[str, Iterable[str]] = {
    "number": _NUMBER,
    "BOOL": _BOOL,
    "UNIT": ["`unit`"],
    "STRING": ["a string"],
    **dict.fromkeys(["SYMBOL", "FLAT_SYMBOL", "SYMBOL_NAME"], ("a symbol",)),
    **dict.fromkeys(["DIMS", "array", "list"], ("`[`",)),
    **dict.fromkeys(["dialect", "named"], ("`<`",)),
    "DICTIONARY": ["`{`"],
    "type": ANY_TYPE,
}


def _first(checker: Checker, kind: Kind) -> frozenset[str]:
    if kind.form == "several" and kind.item:
        return _first(checker, kind.item)
    if kind.form == "enum" and kind.sort.about:
        enum: Enum = checker.definition(kind.sort.about)
        format = enum.format or ("`<`" if enum.storage[0] == "#" else "$value")
        first = next(node for node in parse_format(format) if node.kind != "space")
        words = (
            [first.text] if first.kind == "literal" else [c.name for c in enum.cases]
        )
        return frozenset(f"`{word}`" for word in words)
    return frozenset(_FIRST.get(kind.form, ANY_ATTRIBUTE))


def piece_of_attr(checker: Checker, attr: Attr, node: Node) -> Piece:
    kind = attr.kind
    is_list = kind.form == "several"
    return Piece(
        node,
        _first(checker, kind),
        is_list or not attr.is_required,
        is_list,
        kind.sort,
        takes_colon=kind.form in ("ATTRIBUTE", "TYPED", "ELEMENTS"),
    )


def find_ambiguities(pieces: Sequence[Piece]) -> list[Ambiguity]:
    found: list[Ambiguity] = []
    _scan(pieces, {}, found, False)
    return list({id(each[0]): each for each in reversed(found)}.values())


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
        is_decided = piece.is_counted
        if piece.repeats and not is_decided and "`,`" in follow:
            message = "this list would take the comma after it for its own"
            found.append((node, message, follow["`,`"]))
        if piece.takes_colon and "`:`" in follow:
            message = "this attribute would take the `:` after it for the start of its own type"
            found.append((node, message, follow["`:`"]))
        for token in (
            sorted(piece.first, reverse=True) if is_optional and not is_decided else ()
        ):
            if token in follow and follow[token] is not node:
                found.append((node, _message(node, token), follow[token]))
        own = dict.fromkeys(piece.first, node)
        follow = follow | own if is_optional else own
    return follow


def _choose(piece: Piece, follow: _Follow, found: list[Ambiguity]) -> _Follow:
    if piece.node.kind == "group":
        then, otherwise = piece.branches
        ways = [
            _scan(then, follow, found, True),
            _scan(otherwise, follow, found, False),
        ]
    else:
        again = {t: c[0].node for c in piece.branches for t in c[0].first} | follow
        ways = [*(_scan(c, again, found, True) for c in piece.branches), follow]
    start: _Follow = {}
    for way in reversed(ways):
        for token, node in way.items():
            if token in start and start[token] is not node:
                found.append((node, _message(node, token), start[token]))
        start |= way
    return start


def _message(node: Node, token: str) -> str:
    if node[:2] == ("directive", "attr-dict"):
        return "`attr-dict` would take the `{` after it; use `attr-dict-with-keyword`"
    return f"the format is ambiguous: {token} could start this, or what comes after it"

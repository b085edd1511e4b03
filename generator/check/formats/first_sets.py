"""How each element of a format can start in the IR's text, and how far it can reach."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from attrs import evolve

from odsgen.generator.check.checker import Checker
from odsgen.generator.model.definitions import Attr, Enum, Kind
from odsgen.generator.model.sorts import Ref, Sort
from odsgen.generator.runtime.formats.grammar import Node, parse_format

# Each is in backticks or quotes, or is the name of a class of tokens.
Tokens = frozenset[str]


class Piece(NamedTuple):
    """What matters of one element for parsing."""

    node: Node
    first: Tokens = frozenset()
    """The tokens that can start it."""
    may_be_absent: bool = False
    repeats: bool = False
    """Whether it goes on after a comma."""
    sort: Sort | None = None
    """What a custom directive would get for it."""
    is_counted: bool = False
    """Whether the parser already knows how many items come."""
    is_opaque: bool = False
    also_reads: Tokens = frozenset()
    """Other tokens that its parser takes for its start."""
    takes: Tokens = frozenset()
    """What its parser goes on to read, should it come next."""
    may_take: Tokens = frozenset()
    """The same, for only some of its values."""
    is_joined: bool = False
    """Whether it is printed with no space before it."""
    has_own_space: bool = False
    """Whether its own format prints one all the same."""
    branches: tuple[Sequence[Piece], ...] = ()


# What is printed with no space before it is also one of these.
JOINED_WORD, JOINED_NUMBER, JOINED_DASH = "joined word", "joined number", "joined dash"
AFTER_WORD = frozenset([JOINED_WORD, JOINED_NUMBER])
AFTER_VALUE = AFTER_WORD | {JOINED_DASH}
_AFTER_BARE_NAME = AFTER_VALUE | {"`<`"}

_NUMBER = frozenset(["a number", "`-`"])
_BOOL = frozenset(["a number", "`true`", "`false`"])
ANY_TYPE = frozenset(["a type", "`(`"])
# Without `{`, which is read as an attribute only where that can be a dictionary.
_ANY_ATTRIBUTE = frozenset(
    ["an attribute", "a string", "a symbol", "`[`", "`unit`", "`#`"]
).union(_NUMBER, _BOOL, ANY_TYPE)
_SYMBOLS = ("SYMBOL", "FLAT_SYMBOL", "SYMBOL_NAME")
_FIRST: dict[str, Iterable[str]] = {
    "number": _NUMBER,
    "BOOL": _BOOL,
    "UNIT": ["`unit`"],
    "STRING": ["a string"],
    **dict.fromkeys(_SYMBOLS, ("a symbol",)),
    **dict.fromkeys(["DIMS", "array", "list"], ("`[`",)),
    "named": ["`<`", "`#`"],
    "DICTIONARY": ["`{`"],
    "ATTRIBUTE": _ANY_ATTRIBUTE | {"`{`"},
    "type": ANY_TYPE,
}
_TAKES: dict[str, Iterable[str]] = {
    "number": [JOINED_NUMBER],
    **dict.fromkeys(["BOOL", "UNIT", *_SYMBOLS], AFTER_WORD),
    **dict.fromkeys(["ATTRIBUTE", "TYPED", "ELEMENTS"], ("`:`",)),
}
_MAY_TAKE = {
    **dict.fromkeys(["ANY_INTEGER", "ANY_FLOAT", "TYPED", "named"], AFTER_WORD),
    "ATTRIBUTE": _AFTER_BARE_NAME,
    "interface": _AFTER_BARE_NAME,
}


def piece_of_literal(node: Node) -> Piece:
    # The parser cuts an `x` off the word that it starts, as in `4xi32`.
    is_word = node.text != "x" and (node.text[0].isalpha() or node.text[0] == "_")
    takes = AFTER_WORD if is_word else frozenset(["`>`"] * (node.text == "-"))
    return Piece(node, frozenset([f"`{node.text}`"]), takes=takes)


def piece_of_attr(checker: Checker, attr: Attr, node: Node) -> Piece:
    is_list = attr.kind.form == "several"
    kind = attr.kind.item if is_list and attr.kind.item else attr.kind
    piece = Piece(
        node,
        frozenset(_FIRST.get(kind.form, _ANY_ATTRIBUTE)),
        is_list or not attr.is_required,
        is_list,
        attr.kind.sort,
        also_reads=_ANY_ATTRIBUTE if kind.form == "DICTIONARY" else frozenset(),
        takes=frozenset(_TAKES.get(kind.form, ())),
        may_take=_MAY_TAKE.get(kind.form, frozenset()),
    )
    if kind.choices:
        each = [
            piece_of_attr(checker, evolve(attr, kind=c), node) for c in kind.choices
        ]
        each = list(map(qualified, each, kind.choices))
        first, takes, may_take = (
            frozenset().union(*sets)
            for sets in zip(
                *((p.first, p.takes, p.may_take) for p in each), strict=True
            )
        )
        return piece._replace(first=first, takes=takes, may_take=may_take)
    if kind.form == "type":
        is_open = kind.value is None or kind.text == "Type(Any)"
        return ending_in_type(checker, piece, kind.sort.about, is_open)
    if kind.form == "enum" and kind.sort.about:
        enum = checker.definition(kind.sort.about)
        return piece._replace(**checker.once(enum, lambda: _of_enum(enum)))
    if kind.form == "dialect" and kind.sort.about:
        return _of_dialect(checker, piece, kind.sort.about)
    return piece


def qualified(piece: Piece, kind: Kind) -> Piece:
    """An attribute as it stands in a dictionary."""
    first = _ANY_ATTRIBUTE | (piece.first & {"`{`"})
    takes = piece.takes & {"`:`", "`<`"}
    if kind.form in ("STRING", "SYMBOL_NAME"):
        takes |= {"`:`"}
    may_take = piece.may_take | AFTER_WORD
    return piece._replace(
        first=first, takes=takes, may_take=may_take, has_own_space=False
    )


def ending_in_type(
    checker: Checker, piece: Piece, family: Ref | None, is_open: bool
) -> Piece:
    """After a name such as `!llvm.ptr`, a `<` is the start of its parameters."""
    if family is None:
        return piece._replace(may_take=_AFTER_BARE_NAME if is_open else AFTER_WORD)
    signature = checker.declared[family].item.signature
    parameters = (*signature.params, *signature.attributes)
    required = (p for p in parameters if not p.default and p.arity != "?")
    if all(p.kind.span.text == "unit" for p in required):
        return piece._replace(takes=frozenset(["`<`"]), may_take=AFTER_VALUE)
    return piece


def _of_dialect(checker: Checker, piece: Piece, ref: Ref) -> Piece:
    """By its format as written: the attribute may be one that holds itself."""
    body = checker.declared[ref].item.body
    texts = [c.text.value for c in body if c.keyword.text == "format" and c.text]
    text = (texts or ["`<`"])[0].lstrip("( ")
    opening = re.match(r"(?:``\s*)?(`[^`]+`)", text)
    first = {opening[1]} if opening else _NUMBER | {"a string", "a symbol", "a type"}
    piece = ending_in_type(checker, piece, ref, is_open=False)
    traits = (value for c in body if c.keyword.text == "is" for value in c.values)
    if any(trait.span.text == "Typed" for trait in traits):
        piece = piece._replace(may_take=piece.may_take | {"`:`"})
    return piece._replace(
        first=frozenset(first) | {"`#`"}, has_own_space=not text.startswith("``")
    )


def _of_enum(enum: Enum) -> dict[str, Any]:
    """The fields of a `Piece` that all attributes of the enum share."""
    names = [case.name for case in enum.cases]
    if enum.is_flags and all(case.value for case in enum.cases):
        names.append("none")
    cases = frozenset(
        f"`{name}`" if name.isidentifier() and not enum.is_quoted else f'"{name}"'
        for name in names
    )
    format = enum.format or ("`<` $value `>`" if enum.is_attribute else "$value")
    nodes = [node for node in parse_format(format) if node.kind != "space"]
    either = frozenset(f"{mark}{name}{mark}" for name in names for mark in '`"')
    fields: dict[str, Any] = {"first": cases, "also_reads": either}
    if enum.is_attribute:
        if nodes[0].kind == "literal":
            fields["first"] = piece_of_literal(nodes[0]).first
        fields["also_reads"] = either | {"`#`", "`<`"}
        fields["has_own_space"] = not format.lstrip().startswith("``")
    if nodes[-1].kind == "literal":
        return fields | {"takes": piece_of_literal(nodes[-1]).takes}
    takes = set() if enum.is_quoted else set(AFTER_WORD)
    if enum.is_flags:
        takes.add("`|`")
        if "," in (enum.separator or ("," if enum.is_attribute else "|")):
            takes.update(after_comma(cases))
    return fields | {"takes": frozenset(takes)}


def after_comma(tokens: Iterable[str]) -> list[str]:
    return [f"`,` and {token}" for token in tokens]


def misnamed(name: str) -> str | None:
    """Why the IR cannot spell that name without quotes."""
    fault = "MLIR's bare names hold only letters, digits, `_`, `$` and `.`"
    return None if re.fullmatch(r"[\w$][\w$.]*", name, re.ASCII) else fault

"""Ops that odsgen does not define, which must come out as they went in.

One in the generic form needs no class. For any other, xDSL's class finds the op's
extent, operands and regions, but may drop or misread the rest. So its text is kept, with
a hole for each value, block and region, and is printed in place of xDSL's version.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

from xdsl.dialects.builtin import UNKNOWN_LOC, StringAttr, UnregisteredOp
from xdsl.ir import Block, BlockArgument, Operation, SSAValue

from odsgen.compiler.ir.parsing.raw_text import SPACE, STRING, Aliases, end_of_body
from odsgen.generator.runtime.attributes.verbatim import Alias
from odsgen.generator.runtime.support.diagnostics import Note, Span, error

KEEP_IT = Note(
    "odsgen does not define this op; in the generic form,"
    " `opt --allow-unregistered-dialect` keeps it as it is"
)
_PART = re.compile(
    rf"(?P<space>{SPACE})|(?P<name>[%^][\w$.-]+(?:#\d+)?)|(?P<body>[#!][\w$.-]+(?=<))"
    rf"|{STRING}|[\w$.]+|.",
    re.ASCII,
)


@cache
def unregistered_class(name: str) -> type[Operation]:
    """Unlike xDSL's, it has the op's own name, and takes no attribute for it."""
    members = {"name": name, "op_name": StringAttr(name)}
    return type("UnregisteredOp", (UnregisteredOp,), members)


class WrittenRegion(NamedTuple):
    """A region in an op's text, and whether its entry block has a label there."""

    start: int
    end: int
    entry: Block | None
    is_labelled: bool


class Operand(NamedTuple):
    number: int


class Successor(NamedTuple):
    number: int


class Argument(NamedTuple):
    """The name of a region's argument, or its `loc(...)`."""

    value: BlockArgument
    is_location: bool = False


class Body(NamedTuple):
    number: int
    is_labelled: bool


Piece = str | Operand | Successor | Argument | Body


class AsWritten(NamedTuple):
    pieces: Sequence[Piece]
    aliases: Sequence[Alias]
    implied: Sequence[Operation]
    """The terminators that xDSL added."""
    is_checked: bool
    """Whether xDSL's verifier has a say."""
    state: tuple[Any, ...]


def _state(op: Operation) -> tuple[Any, ...]:
    arguments = [r.first_block and r.first_block.arg_types for r in op.regions]
    types = (op.operand_types, op.result_types, arguments)
    return (*types, dict(op.properties), dict(op.attributes))


def as_written(op: Operation) -> AsWritten | None:
    """None once the text is no longer true of the op."""
    written: AsWritten | None = vars(op).get("_as_written")
    return written if written and written.state == _state(op) else None


def keep_text(
    op: Operation,
    name: str,
    text: Span,
    regions: Sequence[WrittenRegion],
    holes: Mapping[int, tuple[int, Argument]],
    resolve: Callable[[Span], SSAValue | Block | None],
    aliases: Aliases,
    is_checked: bool,
) -> None:
    """`text` follows the op's name. `holes` has each one's end, by its start."""
    source, at = text.source, text.start
    known: dict[int, tuple[int, Piece]] = {**holes}
    known |= {found.start: (found.end, _body(op, found)) for found in regions}
    numbered: dict[Any, Piece] = {v: Operand(n) for n, v in enumerate(op.operands)}
    numbered |= {block: Successor(n) for n, block in enumerate(op.successors)}
    pieces: list[Piece] = [name]
    while at < text.end:
        part = _PART.match(source.text, at)
        assert part is not None
        end, piece = known.get(at) or (part.end(), part[0])
        if part.lastgroup == "space":
            piece = " " * (end < text.end)
        elif part.lastgroup == "body":
            end = end_of_body(source, end)
            piece = source.text[at:end]
        elif part.lastgroup == "name" and at not in known:
            use = Span(source, at, end)
            if (value := resolve(use)) not in numbered:
                raise error(f"'{op.name}' would lose {use.text}", use, KEEP_IT)
            piece = numbered[value]
        pieces.append(piece)
        at = end
    ends = (block.last_op for region in op.regions for block in region.blocks)
    vars(op)["_as_written"] = AsWritten(
        pieces,
        aliases.named_in("".join(p if isinstance(p, str) else " " for p in pieces)),
        [last for last in ends if last and last.location is UNKNOWN_LOC],
        is_checked,
        _state(op),
    )


def _body(op: Operation, written: WrittenRegion) -> Body | str:
    if written.entry is None:
        return "{}"
    if (region := written.entry.parent) is None or region.parent is not op:
        raise error(f"'{op.name}' would lose a region", None, KEEP_IT)
    return Body(op.get_region_index(region), written.is_labelled)

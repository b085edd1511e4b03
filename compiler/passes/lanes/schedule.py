"""An order of blocks in which lanes that have parted meet again as early as they can.

The lanes at the earliest block always run next. So the whole of a loop comes before all
that follows it, and ends with a step at which lanes wait before its next turn.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from xdsl.ir import Block, Region

from odsgen.generator.runtime.ir.walk import reverse_post_order, successors


class Step(NamedTuple):
    block: Block
    is_wait: bool = False
    """Whether it is the end of a turn of the loop that starts at the block."""


def schedule(region: Region) -> list[Step]:
    return list(_ordered(reverse_post_order(region)))


def _ordered(blocks: Sequence[Block]) -> Iterator[Step]:
    """`blocks` are in reverse post-order, so going backwards from each finds its loop."""
    number = {block: at for at, block in enumerate(blocks)}
    before: dict[Block, list[Block]] = {block: [] for block in blocks}
    for block in blocks:
        for following in successors(block):
            before.get(following, []).append(block)
    placed: set[Block] = set()
    for head in blocks:
        if head in placed:
            continue
        loop, pending = {head}, [head]
        while pending:
            fresh = {b for b in before[pending.pop()] if b not in placed} - loop
            loop |= fresh
            pending += fresh
        placed |= loop
        yield Step(head)
        if len(loop) > 1 or head in successors(head):
            yield from _ordered(sorted(loop - {head}, key=number.__getitem__))
            yield Step(head, is_wait=True)

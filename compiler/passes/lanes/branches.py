"""Where lanes go their own ways after a branch, and where they meet again."""

from __future__ import annotations

from typing import NamedTuple

from xdsl.ir import Block, Region

from odsgen.generator.runtime.ir.walk import reverse_post_order, successors


class Split(NamedTuple):
    apart: list[Block]
    """The blocks that only some of the lanes may reach."""
    joins: list[Block]
    """The blocks that lanes may enter from different sides."""


class Branches:
    def __init__(self, region: Region) -> None:
        self._blocks = reverse_post_order(region)
        self._meeting = self._nearest_post_dominators()

    def _nearest_post_dominators(self) -> dict[Block | None, Block | None]:
        """None is the way out. A block that never gets there has no entry."""
        before: dict[Block | None, list[Block]] = {}
        for block in self._blocks:
            for following in successors(block) or [None]:
                before.setdefault(following, []).append(block)
        number: dict[Block | None, int] = {}
        seen: set[Block | None] = {None}
        path: list[tuple[Block | None, list[Block]]] = [(None, before.get(None, []))]
        while path:
            if not path[-1][1]:
                number[path.pop()[0]] = len(number)
            elif (earlier := path[-1][1].pop()) not in seen:
                seen.add(earlier)
                path.append((earlier, before.get(earlier, [])))
        nearest: dict[Block | None, Block | None] = {None: None}
        is_settled = False
        while not is_settled:
            is_settled = True
            for block in filter(None, reversed(number)):
                one, *others = [s for s in successors(block) or [None] if s in nearest]
                for other in others:
                    while one is not other:
                        if number[one] < number[other]:
                            one = nearest[one]
                        else:
                            other = nearest[other]
                is_settled &= block in nearest and nearest[block] is one
                nearest[block] = one
        return nearest

    def split(self, origin: Block) -> Split:
        """If the lanes in that block do not all take the same way out of it."""
        meeting = self._meeting.get(origin)
        # Each block is marked with the nearest place that all ways to it have passed.
        marks: dict[Block, object] = {}
        joins: dict[Block, None] = {}
        sides: dict[Block, dict[object, object]] = {}
        pending: list[tuple[Block, object, object]] = [
            (to, at, at) for at, to in enumerate(successors(origin))
        ]
        while pending:
            block, side, mark = pending.pop()
            incoming = sides.setdefault(block, {})
            incoming[side] = mark
            # A loop's way back brings the mark of its own head, which is no other side.
            if len(set(incoming.values()) - {block}) > 1:
                joins[block] = None
            mark = block if block in joins else next(iter(incoming.values()))
            if block not in marks or marks[block] != mark:
                marks[block] = mark
                if block is not meeting and block is not origin:
                    pending += [(to, block, mark) for to in successors(block)]
        return Split([block for block in marks if block is not meeting], list(joins))

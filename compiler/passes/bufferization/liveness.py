"""Whether a value may yet be used, through branches and the regions of any op."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import cache

from xdsl.ir import Block, Operation, Region, SSAValue

from odsgen.compiler.ir.edges import region_edges
from odsgen.generator.runtime.ir.walk import successors


def home_of(value: SSAValue) -> Block:
    block = value.owner if isinstance(value.owner, Block) else value.owner.parent
    assert block is not None
    return block


class Liveness:
    """It knows only the uses that it is told of, so a view's can count as its source's."""

    def __init__(self, ops: Sequence[Operation]) -> None:
        self.position = {op: at for at, op in enumerate(ops)}
        self.users: dict[tuple[SSAValue, Block], set[Operation]] = defaultdict(set)
        """The ops of the block that use the value, or hold an op that does."""
        self.last_user: dict[tuple[SSAValue, Block], Operation] = {}
        self.live_in: dict[Block, dict[SSAValue, None]] = defaultdict(dict)
        """The values from elsewhere that are used from here to the end of the region."""
        self._regions_after = cache(_regions_after)

    def add_use(self, value: SSAValue, user: Operation) -> None:
        home, op = home_of(value), user
        while (block := op.parent) and op not in self.users[value, block]:
            self.users[value, block].add(op)
            last = self.last_user.get((value, block), op)
            self.last_user[value, block] = max(last, op, key=self.position.__getitem__)
            pending = [block]
            while pending:
                if (b := pending.pop()) is not home and value not in self.live_in[b]:
                    self.live_in[b][value] = None
                    pending += b.predecessors()
            if block.parent is home.parent:
                return
            op = block.parent_op() or op

    def is_live_out(self, value: SSAValue, block: Block) -> bool:
        return any(value in self.live_in[after] for after in successors(block))

    def is_used_in(self, value: SSAValue, regions: Collection[Region]) -> bool:
        entries = filter(None, (region.first_block for region in regions))
        return any(value in self.live_in[entry] for entry in entries)

    def is_live_after(self, value: SSAValue, op: Operation) -> bool:
        home = home_of(value).parent
        while (block := op.parent) and (region := block.parent):
            last = self.last_user.get((value, block), op)
            if self.position[last] > self.position[op] or self.is_live_out(
                value, block
            ):
                return True
            if (
                region is home
                or not region.parent
                or region.parent not in self.position
            ):
                break
            if self.is_used_in(value, self._regions_after(region)):
                return True
            op = region.parent
        return False


def _regions_after(region: Region) -> Collection[Region]:
    """Those that may yet run before their op finishes. One that does not say may run any."""
    assert region.parent is not None
    if (edges := region_edges(region.parent)) is None:
        return region.parent.regions
    steps = defaultdict(list)
    for edge in edges:
        if edge.region and edge.origin is not region.parent:
            steps[edge.origin.parent_region()].append(edge.region)
    found, pending = set(), [region]
    while pending:
        new = [each for each in steps[pending.pop()] if each not in found]
        found.update(new)
        pending += new
    return found

"""Which blocks dominate which, and where a value may be used."""

from __future__ import annotations

from typing import NamedTuple

from xdsl.ir import Block, BlockArgument, Operation, OpResult, Region, SSAValue

from odsgen.generator.runtime.ir.walk import successors
from odsgen.generator.runtime.ops.structural_traits import traits_of


class DominatorTree:
    """The dominators of a region's blocks, as they were when it was built.

    `parent` and `children` hold only the blocks that the entry reaches.
    """

    def __init__(self, region: Region) -> None:
        blocks, search_parents = _depth_first(region)
        dominators = _immediate_dominators(blocks, search_parents)
        self.parent: dict[Block, Block] = {}
        self.children: dict[Block, list[Block]] = {block: [] for block in blocks}
        # A block's subtree takes consecutive numbers, so one comparison is a query.
        self._subtrees: dict[Block, range] = {}
        sizes = [1] * len(blocks)
        for number in range(len(blocks) - 1, 0, -1):
            sizes[dominators[number]] += sizes[number]
        next_free = [0] * len(blocks)
        for number, block in enumerate(blocks):
            first = 0
            if number:
                dominator = dominators[number]
                self.parent[block] = blocks[dominator]
                self.children[blocks[dominator]].append(block)
                first = next_free[dominator]
                next_free[dominator] += sizes[number]
            next_free[number] = first + 1
            self._subtrees[block] = range(first, first + sizes[number])

    def is_reachable(self, block: Block) -> bool:
        return block in self._subtrees

    def dominates(self, block: Block, other: Block) -> bool:
        """Whether every path to `other` passes `block`: true if there is no path."""
        if other not in self._subtrees:
            return True
        return self._subtrees[other].start in self._subtrees.get(block, ())


def _depth_first(region: Region) -> tuple[list[Block], list[int]]:
    """The reachable blocks in pre-order, and where the search came to each from."""
    blocks: list[Block] = []
    parents: list[int] = []
    seen = set()
    pending = [] if region.first_block is None else [(region.first_block, 0)]
    while pending:
        block, parent = pending.pop()
        if block not in seen and block.parent is region:
            seen.add(block)
            pending += [(each, len(blocks)) for each in reversed(successors(block))]
            blocks.append(block)
            parents.append(parent)
    return blocks, parents


def _immediate_dominators(blocks: list[Block], parents: list[int]) -> list[int]:
    """Lengauer and Tarjan's algorithm with path compression, on pre-order numbers."""
    numbers = {block: number for number, block in enumerate(blocks)}
    predecessors: list[list[int]] = [[] for _ in blocks]
    for number, block in enumerate(blocks):
        for successor in successors(block):
            if successor in numbers:
                predecessors[numbers[successor]].append(number)

    semidominators = list(range(len(blocks)))
    lowest = list(range(len(blocks)))
    ancestors = [-1] * len(blocks)
    dominators = [0] * len(blocks)
    waiting: list[list[int]] = [[] for _ in blocks]

    def lowest_above(start: int) -> int:
        path = []
        node = start
        while ancestors[node] >= 0 and ancestors[ancestors[node]] >= 0:
            path.append(node)
            node = ancestors[node]
        for node in reversed(path):
            above = ancestors[node]
            if semidominators[lowest[above]] < semidominators[lowest[node]]:
                lowest[node] = lowest[above]
            ancestors[node] = ancestors[above]
        return lowest[start]

    for node in range(len(blocks) - 1, 0, -1):
        semidominators[node] = min(
            semidominators[lowest_above(source)] for source in predecessors[node]
        )
        waiting[semidominators[node]].append(node)
        parent = ancestors[node] = parents[node]
        while waiting[parent]:
            other = waiting[parent].pop()
            low = lowest_above(other)
            lower = semidominators[low] < semidominators[other]
            dominators[other] = low if lower else parent
    for node in range(1, len(blocks)):
        if dominators[node] != semidominators[node]:
            dominators[node] = dominators[dominators[node]]
    return dominators


def defining_block(value: SSAValue) -> Block | None:
    """The block that defines the value, or None if its definition was erased."""
    if isinstance(value, OpResult):
        return value.op.parent
    return value.block if isinstance(value, BlockArgument) else None


class _Nest(NamedTuple):
    ops: tuple[Operation, ...]
    """Those around a region, the outermost first."""
    wall: Region | None
    """The nearest region of an isolated op, be that the region itself."""


class Dominance:
    """Dominance across regions. It caches, so make a new one after changing the IR."""

    def __init__(self) -> None:
        self._trees: dict[Region, DominatorTree] = {}
        self._nests: dict[Region, _Nest] = {}
        self._positions: dict[Block, dict[Operation, int]] = {}

    def tree(self, region: Region) -> DominatorTree:
        if region not in self._trees:
            self._trees[region] = DominatorTree(region)
        return self._trees[region]

    def is_reachable(self, block: Block) -> bool:
        """Whether the entry of the block's own region reaches it."""
        if block.prev_block is None or block.parent is None:
            return True
        return self.tree(block.parent).is_reachable(block)

    def dominates(self, value: SSAValue, user: Operation) -> bool:
        """Whether the value is defined wherever `user` runs, isolation aside."""
        home = defining_block(value)
        if home is None or (region := home.parent) is None:
            return False
        holder = user
        if (inner := user.parent_region()) is not None and inner is not region:
            around, depth = self._nest(inner).ops, len(self._nest(region).ops)
            holder = around[depth] if depth < len(around) else user
        if (block := holder.parent) is home:
            if not isinstance(value, OpResult) or self._precedes(value.op, holder):
                return True
            return is_graph(region)
        if block is None or block.parent is not region:
            return False
        return self.tree(region).dominates(home, block)

    def share_isolation(self, region: Region, other: Region | None) -> bool:
        """Whether the nearest isolated region around the two is the same."""
        return other is not None and self._nest(region).wall is self._nest(other).wall

    def _nest(self, region: Region) -> _Nest:
        """It spares each use a climb through the regions around it."""
        inward: list[Region] = []
        each: Region | None = region
        while each is not None and each not in self._nests:
            inward.append(each)
            each = each.parent_region()
        ops, wall = _Nest((), None) if each is None else self._nests[each]
        for each in reversed(inward):
            if (op := each.parent) is not None:
                ops, wall = (*ops, op), each if traits_of(type(op)).isolated else wall
            self._nests[each] = _Nest(ops, wall)
        return self._nests[region]

    def _precedes(self, op: Operation, other: Operation) -> bool:
        block = op.parent
        assert block is not None
        positions = self._positions.get(block)
        if positions is None:
            positions = {each: at for at, each in enumerate(block.ops)}
            self._positions[block] = positions
        return positions[op] < positions[other]


def is_graph(region: Region) -> bool:
    """In a graph region, which has one block, the order of the ops means nothing."""
    if region.first_block is not region.last_block or region.parent is None:
        return False
    return traits_of(type(region.parent)).graph_regions

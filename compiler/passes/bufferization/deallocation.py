"""`--buffer-deallocation-pipeline`: frees each marked buffer when its last holder dies."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence

from xdsl.ir import Block, BlockArgument, Operation, SSAValue
from xdsl.traits import MemoryEffectKind

from odsgen.compiler.ir.argument_effects import is_kept_or_freed, stores
from odsgen.compiler.ir.calls import arguments_of, callee_of, entry_of
from odsgen.compiler.ir.flow import may_point
from odsgen.compiler.passes.bufferization.flags import Flags
from odsgen.compiler.passes.bufferization.flows import (
    find_flows,
    in_order,
    leaves_function,
    split_edges,
)
from odsgen.compiler.passes.bufferization.liveness import Liveness, home_of
from odsgen.compiler.passes.bufferization.marks import OWNED, is_buffer
from odsgen.compiler.passes.bufferization.ownership import Ownership
from odsgen.compiler.passes.dead_code import remove_dead_code
from odsgen.compiler.passes.environment import PassEnvironment
from odsgen.generated import bufferization, memref, prelude
from odsgen.generator.runtime.ir.locations import place_of
from odsgen.generator.runtime.ir.walk import erase, op_name, successors, walk
from odsgen.generator.runtime.ops.memory_effects import own_effects
from odsgen.generator.runtime.ops.structural_traits import traits_of
from odsgen.generator.runtime.rewriting.op_builder import parent_block
from odsgen.generator.runtime.rewriting.rewriter import Rewriter
from odsgen.generator.runtime.support.diagnostics import error


def deallocate(root: Operation, env: PassEnvironment) -> None:
    taken: dict[SSAValue, bool] = {}
    for op in walk(root):
        if OWNED in op.attributes and op.parent:
            function = op
            while (parent := function.parent_op()) and not traits_of(
                type(function)
            ).isolated:
                function = parent
            _deallocate_in(function, env, taken)


def _deallocate_in(
    function: Operation, env: PassEnvironment, taken: dict[SSAValue, bool]
) -> None:
    remove_dead_code(function)
    split_edges(walk(function), lambda block: True)
    ops = in_order(function)
    deaths = _Deaths(ops, taken)
    flags = Flags(ops, deaths.ownership, deaths.flows)
    for holder, place, others in deaths.found:
        rewriter = Rewriter(_definer(holder))
        rewriter.move_to(place)
        if others or holder in deaths.ownership.unsure:
            is_owned = flags.of(holder, rewriter)
            rewriter.build(bufferization.DeallocOp, [holder], [is_owned], others)
        else:
            rewriter.build(memref.DeallocOp, holder)
    flags.pass_along(function, env)
    for op in deaths.superseded:
        erase(op)
    for op in ops:
        op.attributes.pop(OWNED, None)


def _definer(value: SSAValue) -> Operation:
    op = value.block.first_op if isinstance(value, BlockArgument) else value.owner
    assert isinstance(op, Operation)
    return op


class _Deaths:
    """A holder from outside a region lives through all of it, unless it is only an `init`."""

    def __init__(self, ops: Sequence[Operation], taken: dict[SSAValue, bool]) -> None:
        """`taken` remembers which arguments their functions keep or free."""
        self._taken = taken
        self.flows = find_flows(ops, is_buffer)
        self.ownership = Ownership(ops, self.flows)
        self.found: list[tuple[SSAValue, Operation | Block, list[SSAValue]]] = []
        """A holder, the insertion point, and the live ones that may be the same buffer."""
        self.superseded: list[Operation] = []
        """The user's own ops that free such a buffer."""
        self._liveness = Liveness(ops)
        self._passed: set[tuple[SSAValue, Operation]] = set()
        self._live: dict[SSAValue, dict[SSAValue, None]] = defaultdict(dict)
        """By family."""
        for op in ops:
            for at, value in enumerate(op.operands):
                if holder := self.ownership.holder_of(value):
                    self._note_use(holder, op, at)
        self._visit_regions(ops[0])

    def _note_use(self, holder: SSAValue, op: Operation, at: int) -> None:
        inputs = self.flows.get(op, {}).get(at)
        if inputs and self.ownership.holders.isdisjoint(inputs):
            return
        if inputs or leaves_function(op):
            self._passed.add((holder, op))
        elif traits_of(type(op)).terminator:
            message = f"this {op_name(op)} does not say where a tensor's buffer goes"
            raise error(message, place_of(op))
        elif _frees(op, op.operands[at]):
            if op.results or len(op.operands) > 1 or holder in self.ownership.unsure:
                message = f"this {op_name(op)} may free a tensor's buffer, which is freed for you"
                raise error(message, place_of(op))
            self.superseded.append(op)
        elif stores(op, op.operands[at]) or self._is_taken(op, op.operands[at]):
            message = f"this {op_name(op)} keeps or frees a tensor's buffer, which is freed for you"
            raise error(f"{message}; give it a copy", place_of(op))
        elif _exposes_address(op):
            self._liveness.add_use(holder, _last_beside(op, home_of(holder)))
        self._liveness.add_use(holder, op)

    def _is_taken(self, call: Operation, buffer: SSAValue) -> bool:
        if not (callee := callee_of(call)):
            return False
        pairs = zip(arguments_of(call), entry_of(callee).args, strict=False)
        return any(v is buffer and is_kept_or_freed(p, self._taken) for v, p in pairs)

    def _visit_regions(self, op: Operation) -> None:
        for region in op.regions:
            for block in region.blocks:
                self._visit(block)

    def _visit(self, block: Block) -> None:
        liveness = self._liveness
        ends: dict[Operation | None, list[SSAValue]] = defaultdict(list)
        lasting = []

        def hold(values: Iterable[SSAValue], start: Operation | None) -> None:
            for value in filter(self.ownership.holders.__contains__, values):
                self._family(value)[value] = None
                if liveness.is_live_out(value, block):
                    lasting.append(value)
                else:
                    ends[liveness.last_user.get((value, block), start)].append(value)

        hold((*self._arriving(block), *block.args), None)
        self._release(ends.pop(None, ()), block.first_op or block)
        for op in block.ops:
            dying = []
            for holder in ends.pop(op, ()):
                if (holder, op) in self._passed and not liveness.is_used_in(
                    holder, op.regions
                ):
                    del self._family(holder)[holder]
                else:
                    dying.append(holder)
            self._visit_regions(op)
            hold(op.results, op)
            self._release([*dying, *ends.pop(op, ())], op.next_op or block)
        for holder in lasting:
            del self._family(holder)[holder]

    def _arriving(self, block: Block) -> Iterable[SSAValue]:
        """The region's own holders that outlive the block before, if only for another's sake."""
        before = block.predecessors()
        rivals = successors(before[0]) if len(before) == 1 else (block,)
        live = {
            value: None for each in rivals for value in self._liveness.live_in[each]
        }
        return (value for value in live if home_of(value).parent is block.parent)

    def _family(self, holder: SSAValue) -> dict[SSAValue, None]:
        return self._live[self.ownership.families.find(holder)]

    def _release(self, holders: Iterable[SSAValue], place: Operation | Block) -> None:
        for holder in holders:
            family = self._family(holder)
            del family[holder]
            others = [other for other in family if self._may_be_one(holder, other)]
            self.found.append((holder, place, others))

    def _may_be_one(self, first: SSAValue, second: SSAValue) -> bool:
        """A new buffer is none of those that were there before it."""

        def birth(value: SSAValue) -> tuple[int, bool]:
            is_result = not isinstance(value, BlockArgument)
            return self._liveness.position[_definer(value)], is_result

        return max(first, second, key=birth) not in self.ownership.new


def _frees(op: Operation, buffer: SSAValue) -> bool:
    effects = own_effects(op) or ()
    return any(e.kind is MemoryEffectKind.FREE and e.value is buffer for e in effects)


def _last_beside(op: Operation, home: Block) -> Operation:
    """The last op, but for a terminator, of the block around it that is in the home's region."""
    while op.parent_region() is not home.parent:
        op = op.parent_op() or op
    end = parent_block(op).last_op or op
    return end.prev_op or op if traits_of(type(end)).terminator else end


def _exposes_address(op: Operation) -> bool:
    """Uses of an address cannot be followed, so its buffer lasts to the end of the block."""
    if op.has_trait(prelude.ExposesAddress, value_if_unregistered=True):
        return True
    is_cast = isinstance(op, prelude.SeeThrough)
    return is_cast and any(may_point(t) and not is_buffer(t) for t in op.result_types)

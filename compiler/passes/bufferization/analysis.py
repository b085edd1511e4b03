"""Decides where a tensor's buffer is taken as it is, and where it is copied."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from xdsl.ir import Operation, OpResult, SSAValue

from odsgen.compiler.passes.bufferization.accesses import access_of, tensors
from odsgen.compiler.passes.bufferization.flows import Flows, leaves_function, reachable
from odsgen.compiler.passes.bufferization.liveness import Liveness, home_of
from odsgen.generated import bufferization
from odsgen.generator.runtime.expressions.constants import is_constant, value_of
from odsgen.generator.runtime.rewriting.op_builder import parent_block

Operand = tuple[Operation, int]


class Analysis:
    """A tensor's *base* is itself, or what it is a view of. A view's uses count as the base's.

    A slice, and a choice between tensors, starts as a base of its own, as if it were a copy. Once
    all else is decided, it becomes a view where that changes nothing, the last one first.
    """

    def __init__(self, ops: Sequence[Operation], flows: Flows) -> None:
        self.accesses = {
            op: access_of(op, flows)
            for op in ops
            if tensors((*op.operands, *op.results))
        }
        self.copied: set[Operand] = set()
        self.copied_slices: set[SSAValue] = set()
        self.within: dict[SSAValue, SSAValue] = {}
        """The slice, for each tensor that is computed in its place."""
        self.idle: set[Operand] = set()
        """The `whole` of each insertion whose part is then there already."""
        self._liveness = Liveness(ops)
        self._bases: dict[SSAValue, SSAValue] = {}
        self._users: dict[SSAValue, dict[Operation, None]] = defaultdict(dict)
        self._sources: dict[SSAValue, list[Operand]] = defaultdict(list)
        self._takers: dict[SSAValue, list[Operand]] = defaultdict(list)
        """By a base, the operands that take its buffer with no copy."""
        for op in self.accesses:
            self._note(op)
        self._written = reachable(
            (self._base(op, at) for op, a in self.accesses.items() for at in a.writes),
            lambda base: (self._base(*source) for source in self._sources[base]),
        )
        for op, access in self.accesses.items():
            for at in access.takes:
                if self._may_take(op, at):
                    self._takers[self._base(op, at)].append((op, at))
                else:
                    self.copied.add((op, at))
        self._copy_borrowed_results()
        for op, access in reversed(self.accesses.items()):
            for at in access.views if isinstance(op, bufferization.Subset) else ():
                self._decide_slice(op, at)
            for at in access.takes.keys() - set(access.writes):
                self._decide_choice(op, at)

    def _base(self, op: Operation, at: int) -> SSAValue:
        return self._bases.get(op.operands[at], op.operands[at])

    def _use(self, base: SSAValue, op: Operation) -> None:
        self._users[base][op] = None
        self._liveness.add_use(base, op)

    def _note(self, op: Operation) -> None:
        access = self.accesses[op]
        for at in access.uses:
            self._use(self._base(op, at), op)
        for at, heirs in access.takes.items():
            for heir in heirs:
                self._sources[heir].append((op, at))
        if not isinstance(op, bufferization.Subset):
            for at, view in access.views.items():
                self._bases[view] = self._base(op, at)

    def _is_writable(self, base: SSAValue) -> bool:
        if self._sources[base]:
            return True
        return isinstance(base, OpResult) and self.accesses[base.op].is_writable

    def _may_take(self, op: Operation, at: int) -> bool:
        access, base = self.accesses[op], self._base(op, at)
        if base not in self._written or not self._is_writable(base):
            return at not in access.writes and self._written.isdisjoint(
                access.takes[at]
            )
        if self._liveness.is_live_after(base, op):
            return False
        return not self._liveness.is_used_in(base, op.regions) and not any(
            self._base(op, other) is base
            and (op, other) not in self.copied
            and not (
                (other, at) in access.in_step and op.operands[other] is op.operands[at]
            )
            for other in access.uses - {at}
        )

    def _heirs(self, base: SSAValue) -> Iterable[SSAValue]:
        taken = (self.accesses[op].takes.get(at, ()) for op, at in self._takers[base])
        return (heir for heirs in taken for heir in heirs)

    def _copy_borrowed_results(self) -> None:
        """The caller is to free what it gets."""
        borrowers = (op for op, access in self.accesses.items() if access.is_borrowed)
        borrowed: list[SSAValue] = [result for op in borrowers for result in op.results]
        for base in reachable(borrowed, self._heirs):
            self.copied.update(t for t in self._takers[base] if leaves_function(t[0]))

    def _decide_choice(self, op: Operation, at: int) -> None:
        """What a branch yields from outside needs no copy, if it is only looked at."""
        base = self._base(op, at)
        match self.accesses[op].takes[at]:
            case [OpResult() as chosen] if (op, at) in self.copied:
                is_outer = not chosen.op.is_ancestor(home_of(base))
                if (
                    is_outer
                    and chosen not in self._written
                    and self._lend(base, chosen)
                ):
                    self.copied.remove((op, at))

    def _decide_slice(self, op: Operation, at: int) -> None:
        whole, part = self._base(op, at), self.accesses[op].views[at]
        if self._lend(whole, part):
            return
        if any(self._comes_back((op, at), *taker) for taker in self._takers[whole]):
            self._takers[whole].append((op, at))
        else:
            self.copied_slices.add(part)

    def _lend(self, base: SSAValue, reader: SSAValue) -> bool:
        """Makes it a view, unless it is taken itself, or is needed once the base is."""
        changes = self._takers[base] if base in self._written else ()
        if self._takers[reader] or any(
            self._liveness.is_live_after(reader, op)
            or op in self._liveness.users[reader, parent_block(op)]
            for op, _ in changes
        ):
            return False
        for user in self._users[reader]:
            self._use(base, user)
        return True

    def _comes_back(self, extraction: Operand, insertion: Operation, at: int) -> bool:
        """Whether the slice is updated in place and put back, while the whole is left alone."""
        op, position = extraction[0], self._liveness.position
        if (
            at not in self.accesses[insertion].writes
            or not isinstance(insertion, bufferization.Subset)
            or insertion.parent is not op.parent
            or _place(insertion) != _place(op)
        ):
            return False
        users = self._liveness.users[self._base(*extraction), parent_block(op)]
        if any(position[op] < position[user] < position[insertion] for user in users):
            return False
        part = self.accesses[op].views[extraction[1]]
        chain = reachable([part], self._heirs)
        if bufferization.Subset(insertion).part not in chain or not all(
            self._stays_in(chain, each, insertion) for each in chain
        ):
            return False
        self.within |= dict.fromkeys(chain, part)
        self.idle.add((insertion, at))
        return True

    def _stays_in(self, chain: set[SSAValue], tensor: SSAValue, end: Operation) -> bool:
        """Whether it is sure to have the buffer of the chain, and is dead by its `end`."""
        return (
            not self._liveness.is_live_after(tensor, end)
            and all(
                op.operands[at] in chain and (op, at) not in self.copied
                for op, at in self._sources[tensor]
            )
            and all(
                self.accesses[op].takes.get(at, True) for op, at in self._takers[tensor]
            )
        )


def _place(op: Operation) -> list[Any]:
    said = bufferization.Subset(op)
    numbers = (
        value_of(each) if isinstance(each, SSAValue) and is_constant(each) else each
        for each in said.place or ()
    )
    return [said.whole, *numbers]

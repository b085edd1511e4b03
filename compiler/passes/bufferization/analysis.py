"""Decides where a tensor's buffer is taken as it is, and where it is copied."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from xdsl.ir import BlockArgument, Operation, SSAValue

from odsgen.compiler.passes.bufferization.accesses import access_of, tensors
from odsgen.compiler.passes.bufferization.flows import Flows, leaves_function, reachable
from odsgen.compiler.passes.bufferization.liveness import Liveness
from odsgen.generated import bufferization
from odsgen.generator.runtime.expressions.constants import is_constant, value_of

Operand = tuple[Operation, int]


class Analysis:
    """A tensor's *base* is itself, or what it is a view of. A view's uses count as the base's.

    A slice starts as a base of its own, as if it were a copy. Once all else is decided, it
    becomes a view where that changes nothing.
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
        self._slices: list[Operand] = []
        self._users: dict[SSAValue, list[Operation]] = defaultdict(list)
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
        for extraction in reversed(self._slices):
            self._decide_slice(extraction)

    def _base(self, op: Operation, at: int) -> SSAValue:
        return self._bases.get(op.operands[at], op.operands[at])

    def _use(self, base: SSAValue, op: Operation) -> None:
        self._users[base].append(op)
        self._liveness.add_use(base, op)

    def _note(self, op: Operation) -> None:
        access = self.accesses[op]
        for at in access.uses:
            self._use(self._base(op, at), op)
        for at, heirs in access.takes.items():
            for heir in heirs:
                self._sources[heir].append((op, at))
        for at, view in access.views.items():
            if isinstance(op, bufferization.Subset):
                self._slices.append((op, at))
            else:
                self._bases[view] = self._base(op, at)

    def _is_writable(self, base: SSAValue) -> bool:
        if self._sources[base]:
            return True
        return not isinstance(base, BlockArgument) and self.accesses[base.owner].is_writable  # type: ignore[index]

    def _may_take(self, op: Operation, at: int) -> bool:
        access, base = self.accesses[op], self._base(op, at)
        if base not in self._written or not self._is_writable(base):
            return at not in access.writes and self._written.isdisjoint(access.takes[at])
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
        for base in reachable((r for op in borrowers for r in op.results), self._heirs):
            self.copied.update(t for t in self._takers[base] if leaves_function(t[0]))

    def _decide_slice(self, extraction: Operand) -> None:
        op, at = extraction
        whole, part = self._base(op, at), self.accesses[op].views[at]
        if not self._takers[part] and not self._outlives(part, whole):
            for user in self._users.pop(part, ()):
                self._use(whole, user)
        elif any(self._comes_back(extraction, *taker) for taker in self._takers[whole]):
            self._takers[whole].append(extraction)
        else:
            self.copied_slices.add(part)

    def _outlives(self, part: SSAValue, whole: SSAValue) -> bool:
        """Whether it is needed while, or after, something changes the whole."""
        return whole in self._written and any(
            self._liveness.is_live_after(part, op)
            or op in self._liveness.users.get((part, op.parent), ())  # type: ignore[arg-type]
            for op, _ in self._takers[whole]
        )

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
        users = self._liveness.users[self._base(*extraction), op.parent]  # type: ignore[index]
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
            and all(self.accesses[op].takes.get(at, True) for op, at in self._takers[tensor])
        )


def _place(op: Operation) -> list[Any]:
    said = bufferization.Subset(op)
    numbers = (
        value_of(each) if isinstance(each, SSAValue) and is_constant(each) else each
        for each in said.place or ()
    )
    return [said.whole, *numbers]

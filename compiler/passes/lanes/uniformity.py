"""Finds the values that may differ from lane to lane, and the code that only some reach.

A function is analysed once for each set of varying arguments that it is called with, so
that a call with varying ones does not make the others vary.
"""

from __future__ import annotations

from collections.abc import Container, Iterable, Iterator, Sequence
from typing import NamedTuple

from xdsl.ir import Block, BlockArgument, Operation, Region, SSAValue

from odsgen.compiler.ir.flow import Flow, branch_flow, may_point, region_flow
from odsgen.compiler.passes.lanes import stack
from odsgen.compiler.passes.lanes.branches import Branches
from odsgen.compiler.passes.lanes.calls import Calls
from odsgen.compiler.passes.lanes.queries import has_trait, is_uniform_type
from odsgen.generated import prelude
from odsgen.generator.runtime.ir.walk import op_name, walk
from odsgen.generator.runtime.ops.structural_traits import traits_of

_MOST_FRAMES_OF_A_FUNCTION = 32


class Reason(NamedTuple):
    """One step on the way back to where a difference begins."""

    op: Operation
    what: str
    earlier: Reason | None = None


class Frame:
    """The module, or a function as some calls see it."""

    def __init__(self, root: Operation) -> None:
        self.root = root
        self.varying: dict[SSAValue, Reason] = {}
        self.divergent: dict[Block, Reason] = {}
        self.returned: dict[int, Reason] = {}
        self.written: dict[SSAValue, Reason] = {}
        """The pointers through which each lane may write something else."""
        self.callers: set[tuple[Frame, Operation]] = set()
        self.entered: Reason | None = None
        """Why only some lanes make the call. They all take the function's own branches alike."""

    def divergence(self, op: Operation, counts_the_call: bool = True) -> Reason | None:
        block = op.parent if self.divergent else None
        while block is not None and block not in self.divergent:
            owner = block.parent_op()
            block = None if owner is self.root or owner is None else owner.parent
        if block:
            return self.divergent[block]
        return self.entered if counts_the_call else None


class Uniformity:
    def __init__(self, module: Operation, alike: Container[SSAValue] = ()) -> None:
        """The values that are `alike` are trusted not to vary."""
        self._alike = alike
        self.frames: list[Frame] = []
        self._calls = Calls(module)
        self._frames: dict[Operation, dict[object, Frame]] = {}
        self._branches: dict[Region, Branches] = {}
        self._split: set[tuple[Frame, Block]] = set()
        self._joined: set[tuple[Frame, Block]] = set()
        self._left: set[tuple[Frame, frozenset[Block]]] = set()
        self._pending: dict[tuple[Frame, Operation], None] = {}
        self._open(module)
        while self._pending:
            self._visit(*self._pending.popitem()[0])

    def varies(self, value: SSAValue) -> bool:
        return any(value in frame.varying for frame in self.frames)

    def _open(self, root: Operation) -> Frame:
        self.frames.append(frame := Frame(root))
        self._revisit(frame, walk(root)[1:])
        return frame

    def _revisit(self, frame: Frame, ops: Sequence[Operation]) -> None:
        self._pending |= dict.fromkeys((frame, op) for op in reversed(ops))

    def _vary(self, frame: Frame, values: Iterable[SSAValue], reason: Reason) -> None:
        for value in values:
            if value not in frame.varying and value not in self._alike:
                frame.varying[value] = reason
                self._revisit(frame, [use.operation for use in value.uses])

    def _diverge(self, frame: Frame, blocks: Iterable[Block], reason: Reason) -> None:
        for block in blocks:
            if block not in frame.divergent:
                frame.divergent[block] = reason
                self._revisit(frame, [inner for op in block.ops for inner in walk(op)])

    def _visit(self, frame: Frame, op: Operation) -> None:
        owner = op.parent_op()
        if op.successors:
            self._branch(frame, op)
        elif traits_of(type(op)).terminator and owner is frame.root:
            self._return(frame, op)
        elif op.next_op is None and owner is not None and owner is not frame.root:
            self._revisit(frame, [owner])
        if traits_of(type(op)).symbol:
            return
        if op.regions:
            self._regions(frame, op)
        elif callees := self._calls.callees(op):
            self._call(frame, op, callees)
            return
        self._compute(frame, op)

    def _compute(self, frame: Frame, op: Operation) -> None:
        name = op_name(op)
        shared: Sequence[SSAValue] = ()
        if isinstance(op, prelude.Lanewise):
            lanewise = prelude.Lanewise(op)
            shared = lanewise.uniform or ()
            reason = Reason(op, f"each lane gets its own result of {name}")
            self._vary(frame, lanewise.varying or (), reason)
        if has_trait(type(op), prelude.LaneVarying):
            reason = Reason(op, f"{name} differs from lane to lane")
            self._vary(frame, op.results, reason)
        cause = first_reason(frame, (v for v in op.operands if v not in shared))
        if cause and not op.regions:
            what = f"{name} has an operand that differs between lanes"
            results = [result for result in op.results if result not in shared]
            self._vary(frame, results, Reason(op, what, cause))
        written, stored = stack.pointers_at_risk(op)
        if written and (cause := cause or frame.divergence(op)):
            what = "each lane writes its own stack memory here"
            self._write(frame, written, Reason(op, what, cause))
        if stored:
            what = "this stores the address of each lane's own stack memory"
            self._write(frame, stored, Reason(op, what))

    def _write(self, frame: Frame, pointers: list[SSAValue], reason: Reason) -> None:
        """The stack memory that these may point to is no longer alike in all lanes."""
        while pointers:
            value = pointers.pop()
            is_shared = is_uniform_type(value.type) or not may_point(value.type)
            if is_shared or value in frame.written:
                continue
            frame.written[value] = reason
            if stack.is_on_the_stack(value):
                self._vary(frame, [value], reason)
            elif value.owner is frame.root.regions[0].first_block:
                self._pending |= dict.fromkeys(frame.callers)
            pointers += stack.origins(value)

    def _carry(self, frame: Frame, op: Operation, flow: Flow) -> Reason | None:
        """Gives why the lanes may decide differently, if they may."""
        for source, destination in flow.pairs:
            if cause := first_reason(frame, [source]):
                what = f"{op_name(op)} carries a value that differs between lanes"
                self._vary(frame, [destination], Reason(op, what, cause))
        return first_reason(frame, flow.deciders)

    def _regions(self, frame: Frame, op: Operation) -> None:
        blocks = [block for region in op.regions for block in region.blocks]
        if cause := self._carry(frame, op, region_flow(op)):
            what = f"the lanes take different ways through this {op_name(op)}"
            self._diverge(frame, blocks, Reason(op, what, cause))
            self._vary(frame, op.results, Reason(op, what, cause))
        # Lanes that leave by different blocks bring different results.
        for block in blocks:
            leaves = block.prev_block and block.last_op and not block.last_op.successors
            if leaves and (cause := frame.divergent.get(block)):
                self._vary(frame, op.results, cause)

    def _branch(self, frame: Frame, op: Operation) -> None:
        block, region = op.parent, op.parent_region()
        assert block is not None
        assert region is not None
        cause = self._carry(frame, op, branch_flow(op))
        if not cause or len(op.successors) < 2 or (frame, block) in self._split:
            return
        self._split.add((frame, block))
        if region not in self._branches:
            self._branches[region] = Branches(region)
        apart, joins = self._branches[region].split(block)
        reason = Reason(op, "the lanes take different ways from this branch", cause)
        self._diverge(frame, apart, reason)
        for join in joins:
            if (frame, join) not in self._joined:
                self._joined.add((frame, join))
                self._vary(frame, _merged(join), reason)
        # A loop may have many ways out, and one look at it is enough.
        if block in apart and (loop := (frame, frozenset(apart))) not in self._left:
            self._left.add(loop)
            self._vary(frame, _used_outside(apart), reason)

    def _call(self, frame: Frame, op: Operation, callees: Sequence[Operation]) -> None:
        pointers, arguments = self._calls.arguments(op)
        chosen = first_reason(frame, pointers)
        entered = frame.divergence(op) or chosen
        causes = [first_reason(frame, [argument]) for argument in arguments]
        if chosen:
            reason = Reason(op, "the lanes call different functions", chosen)
            self._vary(frame, op.results, reason)
        for callee in callees:
            inner = self._frame_for(callee, (bool(entered), *map(bool, causes)))
            inner.callers.add((frame, op))
            if entered and not inner.entered:
                inner.entered = Reason(op, "only some lanes make this call", entered)
                self._revisit(inner, walk(callee)[1:])
            parameters = callee.regions[0].blocks[0].args
            for parameter, argument in zip(parameters, arguments, strict=False):
                if cause := first_reason(frame, [argument]):
                    what = "this call passes a value that differs between lanes"
                    self._vary(inner, [parameter], Reason(op, what, cause))
                if cause := inner.written.get(parameter):
                    self._write(frame, [argument], cause)
            for at, cause in inner.returned.items():
                what = "this call returns a value that differs between lanes"
                self._vary(frame, op.results[at : at + 1], Reason(op, what, cause))

    def _frame_for(self, function: Operation, key: object) -> Frame:
        frames = self._frames.setdefault(function, {})
        if key not in frames and len(frames) >= _MOST_FRAMES_OF_A_FUNCTION:
            key = "all the rest"
        if key not in frames:
            frames[key] = self._open(function)
        return frames[key]

    def _return(self, frame: Frame, op: Operation) -> None:
        apart = frame.divergence(op, counts_the_call=False)
        for at, value in enumerate(op.operands):
            cause = first_reason(frame, [value]) or apart
            if cause and at not in frame.returned:
                frame.returned[at] = cause
                self._pending |= dict.fromkeys(frame.callers)


def first_reason(frame: Frame, values: Iterable[SSAValue]) -> Reason | None:
    """A value of a uniform type that varies is a fault of its own, and spreads no further."""
    for value in values:
        if value in frame.varying and not is_uniform_type(value.type):
            return frame.varying[value]
    return None


def _merged(join: Block) -> list[BlockArgument]:
    """Its arguments that its predecessors give different values."""
    given: dict[SSAValue, set[SSAValue]] = {}
    for branch in {use.operation for use in join.uses}:
        for source, destination in branch_flow(branch).pairs:
            given.setdefault(destination, set()).add(source)
    return [argument for argument in join.args if len(given.get(argument, ())) > 1]


def _used_outside(blocks: Sequence[Block]) -> Iterator[SSAValue]:
    """Lanes leave a loop at different times, each with the values of its last turn."""
    loop = set(blocks)
    inside = {inner for block in blocks for op in block.ops for inner in walk(op)}
    for block in blocks:
        for value in (*block.args, *(r for op in block.ops for r in op.results)):
            if any(
                use.operation not in inside
                or any(to not in loop and to.args for to in use.operation.successors)
                for use in value.uses
            ):
                yield value

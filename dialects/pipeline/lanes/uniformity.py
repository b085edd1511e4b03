"""Finds the values that may differ from lane to lane, and the code that only some reach.

A function is analysed once for each set of varying arguments that it is called with, so
that a call with varying ones does not spoil the others.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from xdsl.ir import Block, Operation, Region, SSAValue
from xdsl.traits import MemoryEffectKind, get_effects

from odsgen.dialects.pipeline.ir.traits import traits_of
from odsgen.dialects.pipeline.lanes import has_trait, is_uniform_type
from odsgen.dialects.pipeline.lanes.branches import Branches
from odsgen.dialects.pipeline.lanes.calls import Calls
from odsgen.generated import prelude
from odsgen.generator.runtime.walk import op_name, walk

_MOST_FRAMES_OF_A_FUNCTION = 32
_PRIVATE_MEMORY = ("memref.alloca", "llvm.alloca")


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
        self.callers: set[tuple[Frame, Operation]] = set()
        self.entered: Reason | None = None
        """Why only some lanes make the call. They all take the function's own branches alike."""

    def divergence(self, op: Operation, counts_the_call: bool = True) -> Reason | None:
        block = op.parent if self.divergent else None
        while block is not None and block not in self.divergent:
            owner = block.parent_op()
            block = None if owner is self.root or owner is None else owner.parent
        return (
            self.divergent[block]
            if block
            else self.entered if counts_the_call else None
        )


class Uniformity:
    def __init__(self, module: Operation) -> None:
        self.frames: list[Frame] = []
        self._calls = Calls(module)
        self._frames: dict[Operation, dict[object, Frame]] = {}
        self._branches: dict[Region, Branches] = {}
        self._split: set[tuple[Frame, Block]] = set()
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
            if value not in frame.varying:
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
        name, lanewise = op_name(op), None
        if isinstance(op, prelude.Lanewise):
            lanewise = prelude.Lanewise(op)
            self._vary(
                frame,
                lanewise.varying or (),
                Reason(op, f"each lane gets its own result of {name}"),
            )
        if has_trait(type(op), prelude.LaneVarying):
            self._vary(
                frame, op.results, Reason(op, f"{name} differs from lane to lane")
            )
        if op.regions:
            return
        shared = (lanewise.uniform or ()) if lanewise else ()
        cause = first_reason(
            frame, [value for value in op.operands if value not in shared]
        )
        if cause:
            results = [result for result in op.results if result not in shared]
            self._vary(
                frame,
                results,
                Reason(op, f"{name} has an operand that differs between lanes", cause),
            )
        if cause := cause or frame.divergence(op):
            reason = Reason(op, "each lane writes its own stack memory here", cause)
            self._vary(frame, _private_buffers_written(op), reason)

    def _regions(self, frame: Frame, op: Operation) -> None:
        name = op_name(op)
        blocks = [block for region in op.regions for block in region.blocks]
        if isinstance(op, prelude.RegionFlow):
            flow = prelude.RegionFlow(op)
            deciders = flow.deciders or ()
            pairs = list(zip(flow.sources or (), flow.destinations or (), strict=False))
        else:
            deciders, pairs = tuple(op.operands), list(_any_flow(op))
        if cause := first_reason(frame, deciders):
            reason = Reason(
                op, f"the lanes take different ways through this {name}", cause
            )
            self._diverge(frame, blocks, reason)
            self._vary(frame, op.results, reason)
        for source, destination in pairs:
            if cause := first_reason(frame, [source]):
                self._vary(
                    frame,
                    [destination],
                    Reason(
                        op, f"{name} carries a value that differs between lanes", cause
                    ),
                )
        for block in blocks:
            # Lanes that leave by different blocks bring different results.
            if (
                not block.last_op
                or block.last_op.successors
                or block.prev_block is None
            ):
                continue
            if cause := frame.divergent.get(block):
                self._vary(frame, op.results, cause)

    def _branch(self, frame: Frame, op: Operation) -> None:
        block, region = op.parent, op.parent_region()
        assert block is not None
        assert region is not None
        deciders, pairs = self._calls.branch_flow(op)
        for source, destination in pairs:
            if cause := first_reason(frame, [source]):
                self._vary(
                    frame,
                    [destination],
                    Reason(
                        op,
                        f"{op_name(op)} carries a value that differs between lanes",
                        cause,
                    ),
                )
        cause = first_reason(frame, deciders)
        if not cause or len(op.successors) < 2 or (frame, block) in self._split:
            return
        self._split.add((frame, block))
        if region not in self._branches:
            self._branches[region] = Branches(region)
        apart, joins = self._branches[region].split(block)
        reason = Reason(op, "the lanes take different ways from this branch", cause)
        self._diverge(frame, apart, reason)
        self._vary(
            frame,
            (a for join in joins for a in join.args if self._calls.merges(a)),
            reason,
        )
        if block in apart:
            self._vary(frame, _used_outside(apart), reason)

    def _call(self, frame: Frame, op: Operation, callees: Sequence[Operation]) -> None:
        pointers, arguments = self._calls.arguments(op)
        chosen = first_reason(frame, pointers)
        entered = frame.divergence(op) or chosen
        causes = [first_reason(frame, [argument]) for argument in arguments]
        if chosen:
            self._vary(
                frame,
                op.results,
                Reason(op, "the lanes call different functions", chosen),
            )
        for callee in callees:
            inner = self._frame_for(callee, (bool(entered), *map(bool, causes)))
            inner.callers.add((frame, op))
            if entered and not inner.entered:
                inner.entered = Reason(op, "only some lanes make this call", entered)
                self._revisit(inner, walk(callee)[1:])
            for parameter, cause in zip(
                callee.regions[0].blocks[0].args, causes, strict=False
            ):
                if cause:
                    self._vary(
                        inner,
                        [parameter],
                        Reason(
                            op,
                            "this call passes a value that differs between lanes",
                            cause,
                        ),
                    )
            for at, cause in inner.returned.items():
                self._vary(
                    frame,
                    op.results[at : at + 1],
                    Reason(
                        op,
                        "this call returns a value that differs between lanes",
                        cause,
                    ),
                )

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
            if at not in frame.returned and (
                cause := first_reason(frame, [value]) or apart
            ):
                frame.returned[at] = cause
                self._pending |= dict.fromkeys(frame.callers)


def first_reason(frame: Frame, values: Iterable[SSAValue]) -> Reason | None:
    """A value of a uniform type that varies is a fault of its own, and spreads no further."""
    for value in values:
        if value in frame.varying and not is_uniform_type(value.type):
            return frame.varying[value]
    return None


def _any_flow(op: Operation) -> Iterator[tuple[SSAValue, SSAValue]]:
    """An op that does not say may pass whatever it is given to whatever it defines."""
    entries = [a for r in op.regions if r.first_block for a in r.first_block.args]
    ends = [block.last_op for region in op.regions for block in region.blocks]
    yielded = [v for end in ends if end and not end.successors for v in end.operands]
    for source in (*op.operands, *yielded):
        yield from ((source, destination) for destination in (*entries, *op.results))


def _used_outside(blocks: Sequence[Block]) -> Iterator[SSAValue]:
    """Lanes leave a loop at different times, each with the values of its last turn."""
    inside = {inner for block in blocks for op in block.ops for inner in walk(op)}
    for block in blocks:
        for value in (
            *block.args,
            *(result for op in block.ops for result in op.results),
        ):
            leaves = (
                use.operation not in inside
                or any(to not in blocks and to.args for to in use.operation.successors)
                for use in value.uses
            )
            if any(leaves):
                yield value


def _private_buffers_written(op: Operation) -> Iterator[SSAValue]:
    for effect in get_effects(op) or ():
        value: Any = effect.value if effect.kind is MemoryEffectKind.WRITE else None
        while isinstance(getattr(value, "owner", None), Operation):
            if value.owner.name in _PRIVATE_MEMORY:
                yield value
            value = next(iter(value.owner.operands), None)

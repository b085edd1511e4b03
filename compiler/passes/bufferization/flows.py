"""Which operand of a branch, a terminator or an op with regions becomes which values."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

from xdsl.ir import Attribute, Block, Operation, SSAValue

from odsgen.compiler.ir.calls import is_return
from odsgen.compiler.ir.edges import edges, exits_of, region_edges
from odsgen.compiler.ir.flow import defined_by_regions
from odsgen.generated import cf, prelude
from odsgen.generator.runtime.ir.walk import replace_uses, reverse_post_order
from odsgen.generator.runtime.ir.xdsl_internals import successors_of
from odsgen.generator.runtime.ops.definition import definition_of
from odsgen.generator.runtime.rewriting.rewriter import Rewriter

Flows = dict[Operation, dict[int, list[SSAValue]]]
"""By an op and the position of its operand, the block arguments and results that it may become."""

TypeTest = Callable[[Attribute], bool]
_T = TypeVar("_T")


def reachable(starts: Iterable[_T], step: Callable[[_T], Iterable[_T]]) -> set[_T]:
    found = set(starts)
    pending = list(found)
    while pending:
        new = set(step(pending.pop())) - found
        found |= new
        pending += new
    return found


def in_order(root: Operation) -> list[Operation]:
    """Each op comes before those that it holds, and those that it dominates."""
    found, pending = [], [root]
    while pending:
        found.append(op := pending.pop())
        blocks = (b for region in op.regions for b in reverse_post_order(region))
        pending += reversed([inner for block in blocks for inner in block.ops])
    return found


@contextmanager
def numbered(
    ops: Iterable[Operation], counts: TypeTest
) -> Iterator[dict[Operation, dict[SSAValue, int]]]:
    """The position of each operand. An interface answers with values, so none may come twice."""
    found: dict[Operation, dict[SSAValue, int]] = {op: {} for op in ops}
    repeated = []
    for op, positions in found.items():
        for at, value in enumerate(tuple(op.operands)):
            if value in positions:
                repeated.append((op, at, value))
                op.operands[at] = value = Block(arg_types=[value.type]).args[0]
            if counts(value.type):
                positions[value] = at
    try:
        yield found
    finally:
        for op, at, value in repeated:
            op.operands[at] = value


def find_flows(ops: Iterable[Operation], counts: TypeTest) -> Flows:
    flows: Flows = defaultdict(lambda: defaultdict(list))
    for op in ops:
        if not any(counts(v.type) for v in _inputs(op)):
            continue
        ends = [end for region in op.regions for end in exits_of(region)]
        with numbered([op, *ends], counts) as positions:
            for origin, values, inputs in _edges(op):
                for value, input in zip(values, inputs, strict=True):
                    if counts(value.type):
                        flows[origin][positions[origin][value]].append(input)
    return dict(flows)


def _inputs(op: Operation) -> Sequence[SSAValue]:
    if op.regions:
        return defined_by_regions(op)
    return [argument for block in successors_of(op) for argument in block.args]


def _edges(
    op: Operation,
) -> Iterable[tuple[Operation, Sequence[SSAValue], Sequence[SSAValue]]]:
    if op.regions:
        return ((e.origin, e.values, e.inputs) for e in region_edges(op) or ())
    return (
        (op, values, to.args) for to, values in (edges(op) if definition_of(op) else ())
    )


@contextmanager
def where_defined(value: SSAValue) -> Iterator[Rewriter]:
    """New ops go to the first place where the value can be used."""
    if isinstance(owner := value.owner, Block):
        assert owner.first_op is not None
        yield Rewriter(owner.first_op)
    else:
        with (rewriter := Rewriter(owner)).after(owner):
            yield rewriter


def leaves_function(op: Operation) -> bool:
    is_last = op.next_op is None and not op.successors
    return is_last and isinstance(op.parent_op(), prelude.Callable) and is_return(op)


def split_edges(ops: Iterable[Operation], is_needed: Callable[[Block], bool]) -> None:
    """Puts a block on each edge of a conditional branch, for what only that edge is to do.

    The new block passes on the values themselves, so its own arguments have no use.
    """
    for op in ops:
        if len(op.successors) < 2 or not definition_of(op):
            continue
        for at, (target, values) in enumerate(list(edges(op))):
            if target.has_one_use():
                for argument, value in zip(target.args, values, strict=True):
                    replace_uses(argument, value)
            elif is_needed(target):
                branch = cf.BrOp(values, dest=target)
                branch.location = op.location
                assert target.parent and op.parent
                op.successors[at] = block = Block([branch], arg_types=target.arg_types)
                target.parent.insert_block_after(block, op.parent)

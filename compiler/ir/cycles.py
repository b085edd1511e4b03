"""Cycles among ops, and how to keep rules from going round those of a graph region."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from xdsl.ir import Operation, OpResult, OpTraits, SSAValue

from odsgen.compiler.ir.dominance import is_graph
from odsgen.generator.runtime.ir.walk import erase, replace_uses
from odsgen.generator.runtime.ir.xdsl_internals import operands_of

_Graph = Mapping[Operation, Sequence[Operation]]


def components(graph: _Graph) -> Iterator[list[Operation]]:
    """The strongly connected ones, each before those that it leads to (Kosaraju)."""
    backwards: dict[Operation, list[Operation]] = {op: [] for op in graph}
    for op, following in graph.items():
        for other in following:
            backwards[other].append(op)
    seen: set[Operation] = set()
    finished = [op for start in graph for op in _post_order(graph, start, seen)]
    seen.clear()
    return filter(
        None, (list(_post_order(backwards, op, seen)) for op in finished[::-1])
    )


def _post_order(
    graph: _Graph, start: Operation, seen: set[Operation]
) -> Iterator[Operation]:
    """The ops that `start` reaches and that are not `seen` yet, each after those it leads to."""
    path = [] if start in seen else [(start, iter(graph[start]))]
    seen.add(start)
    while path:
        if following := next((op for op in path[-1][1] if op not in seen), None):
            seen.add(following)
            path.append((following, iter(graph[following])))
        else:
            yield path.pop()[0]


class _Cut(Operation):
    """Gives its operand. No rule matches it, and nothing is known of its effects."""

    name = "builtin.cut"
    traits = OpTraits(tuple)


def behind_cuts(value: SSAValue) -> SSAValue:
    while isinstance(value, OpResult) and isinstance(value.op, _Cut):
        value = value.op.operands[0]
    return value


@contextmanager
def cycles_cut(ops: Sequence[Operation]) -> Iterator[None]:
    """Hides the definition from one use in each cycle.

    A rule such as `(x + 1) + 1 => x + 2` would otherwise unroll the cycle for ever.
    """
    cuts: dict[SSAValue, Operation] = {}
    for user, at in _closing_uses(ops):
        value = user.operands[at]
        if value not in cuts:
            cuts[value] = _Cut.create(operands=[value], result_types=[value.type])
            assert user.parent is not None
            user.parent.insert_op_before(cuts[value], user)
        user.operands[at] = cuts[value].results[0]
    try:
        yield
    finally:
        for cut in cuts.values():
            replace_uses(cut.results[0], behind_cuts(cut.results[0]))
            erase(cut)


def _closing_uses(ops: Sequence[Operation]) -> list[tuple[Operation, int]]:
    graphs = {
        b for b in {op.parent for op in ops} if b and b.parent and is_graph(b.parent)
    }
    nodes = dict.fromkeys(op for op in ops if op.parent in graphs and op.results)
    sources = {
        op: [v.op for v in operands_of(op) if isinstance(v, OpResult) and v.op in nodes]
        for op in nodes
    }
    seen: set[Operation] = set()
    # From the last op, so that where the text has an order, its forward uses are cut.
    finished = (
        op for last in reversed(sources) for op in _post_order(sources, last, seen)
    )
    places = {op: place for place, op in enumerate(finished)}
    return [
        (op, at)
        for op in sources
        for at, value in enumerate(operands_of(op))
        if isinstance(value, OpResult) and places.get(value.op, -1) >= places[op]
    ]

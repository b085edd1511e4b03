"""Which callables call which, in an order for inlining."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from xdsl.ir import Operation

from odsgen.compiler.ir.calls import body_of, callee_of
from odsgen.generator.runtime.ir.walk import walk

_Graph = Mapping[Operation, Sequence[Operation]]


class CallGraph:
    """Its cycles are found by Kosaraju's algorithm."""

    def __init__(self, root: Operation) -> None:
        self.callers: dict[Operation, list[Operation]] = {
            op: [] for op in walk(root) if body_of(op)
        }
        """For each callable, once for each call."""
        callees = {
            op: [found for found in map(callee_of, walk(op)) if found in self.callers]
            for op in self.callers
        }
        for caller, called in callees.items():
            for callee in called:
                self.callers[callee].append(caller)

        seen: set[Operation] = set()
        self.callees_first = [
            op for start in callees for op in _post_order(callees, start, seen)
        ]
        self.recursive: set[Operation] = set()
        seen.clear()
        for start in reversed(self.callees_first):
            component = list(_post_order(self.callers, start, seen))
            if len(component) > 1 or start in callees[start]:
                self.recursive.update(component)


def _post_order(
    graph: _Graph, start: Operation, seen: set[Operation]
) -> Iterator[Operation]:
    path = [] if start in seen else [(start, iter(graph[start]))]
    seen.add(start)
    while path:
        if following := next((op for op in path[-1][1] if op not in seen), None):
            seen.add(following)
            path.append((following, iter(graph[following])))
        else:
            yield path.pop()[0]

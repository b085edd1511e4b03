"""Which values of a function may keep one of its buffers alive, and whether they do."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence

from xdsl.ir import Operation, SSAValue
from xdsl.utils.disjoint_set import DisjointSet

from odsgen.compiler.passes.bufferization.flows import Flows, reachable
from odsgen.compiler.passes.bufferization.liveness import home_of
from odsgen.compiler.passes.bufferization.marks import is_buffer, owned_results
from odsgen.generated import prelude


class Ownership:
    """A *holder* is a new buffer, or a value that is one of several, as control decides.

    Any other value is a view of one holder, or else has nothing to do with the new buffers.
    """

    def __init__(self, ops: Sequence[Operation], flows: Flows) -> None:
        self.new: set[SSAValue] = {result for op in ops for result in owned_results(op)}
        self.sources: dict[SSAValue, list[SSAValue]] = defaultdict(list)
        self.guessed: set[SSAValue] = set()
        """The results that may be any of their op's operands, or none of them."""
        for op, passed in flows.items():
            for at, inputs in passed.items():
                for input in inputs:
                    self.sources[input].append(op.operands[at])
        for op in ops:
            self._note_results(op)
        heirs = defaultdict(list)
        for value, sources in self.sources.items():
            for source in sources:
                heirs[source].append(value)
        self._tracked = reachable(self.new, heirs.__getitem__)
        self._same = DisjointSet([*self._tracked, *(heirs.keys() - self._tracked)])
        choices = self._drop_views([v for v in self.sources if v in self._tracked])
        self.holders = {*self.new, *choices}
        mixed = (v for v in choices if not self._tracked.issuperset(self.sources[v]))
        self.unsure = reachable(
            [*mixed, *self.guessed & self.holders], heirs.__getitem__
        )
        """They may also be memory that is not this function's to free."""
        self.families = DisjointSet(list(self.holders))
        """Two holders can be the same buffer only within one of these."""
        for value in choices:
            for holder in filter(None, map(self.holder_of, self.sources[value])):
                self.families.union(value, holder)

    def holder_of(self, value: SSAValue) -> SSAValue | None:
        return self._same.find(value) if value in self._tracked else None

    def _note_results(self, op: Operation) -> None:
        for result in op.results:
            if (
                not is_buffer(result.type)
                or result in self.new
                or result in self.sources
            ):
                continue
            if isinstance(op, prelude.ViewLike) and (
                source := prelude.ViewLike(op).source
            ):
                self.sources[result] = [source]
            elif given := [value for value in op.operands if is_buffer(value.type)]:
                self.sources[result] = given
                if not (isinstance(op, prelude.SeeThrough) and len(given) == 1):
                    self.guessed.add(result)

    def _drop_views(self, values: Iterable[SSAValue]) -> list[SSAValue]:
        """One that is always the same holder counts as its view, as in a loop that updates it."""
        left, count = list(values), -1
        while len(left) != count:
            count, left = len(left), [v for v in left if not self._joins_source(v)]
        return left

    def _joins_source(self, value: SSAValue) -> bool:
        others = set(map(self._same.find, self.sources[value])) - {value}
        if len(others) != 1 or value in self.guessed:
            return False
        (source,), here = others, home_of(value)
        region = home_of(source).parent
        return bool(region and region.is_ancestor(here)) and self._same.union_left(
            source, value
        )

"""What a function may do to the buffers among its arguments: write, keep or free them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from xdsl.ir import Operation, SSAValue, Use
from xdsl.traits import MemoryEffectKind

from odsgen.compiler.ir.calls import arguments_of, callee_of, entry_of, is_return
from odsgen.compiler.ir.edges import forwarded
from odsgen.compiler.ir.flow import (
    branch_flow,
    defined_by_regions,
    may_point,
    region_flow,
)
from odsgen.generated import prelude
from odsgen.generator.runtime.ops.memory_effects import own_effects
from odsgen.generator.runtime.ops.structural_traits import traits_of


def written_arguments(
    function: Operation, known: dict[SSAValue, bool]
) -> frozenset[int]:
    """`known` starts empty, and keeps answers for the module's other functions."""
    return frozenset(
        argument.index
        for argument in entry_of(function).args
        if may_point(argument.type) and _Trail(known, _may_write).is_met(argument)
    )


def is_kept_or_freed(argument: SSAValue, known: dict[SSAValue, bool]) -> bool:
    """Whether some op is seen to free it, or to put it in memory."""
    return _Trail(known, lambda op, v: stores(op, v) or _only_frees(op)).is_met(
        argument
    )


def stores(op: Operation, buffer: SSAValue) -> bool:
    """Whether the op puts the buffer itself into another."""
    base = (
        prelude.MemoryAccess(op).base if isinstance(op, prelude.MemoryAccess) else None
    )
    return base is not None and getattr(base.type, "element_type", None) == buffer.type


def _only_frees(op: Operation) -> bool:
    kinds = [effect.kind for effect in own_effects(op) or ()]
    return len(op.operands) == 1 and kinds == [MemoryEffectKind.FREE]


def _may_write(op: Operation, buffer: SSAValue) -> bool:
    effects = own_effects(op)
    if effects is None or op.has_trait(prelude.ExposesAddress):
        return True
    changes = [e.value for e in effects if e.kind is not MemoryEffectKind.READ]
    # An op that changes other memory and does not read this buffer may store it there.
    is_read = any(effect.value is buffer for effect in effects)
    return None in changes or buffer in changes or (bool(changes) and not is_read)


class _Trail:
    """Follows one buffer through views, branches, regions and calls."""

    def __init__(
        self, known: dict[SSAValue, bool], test: Callable[[Operation, SSAValue], bool]
    ) -> None:
        """`test` is asked of each op that uses it."""
        self._known = known
        self._test = test
        self._pending: list[SSAValue] = []
        self._current: SSAValue | None = None
        self._sources: dict[SSAValue, SSAValue | None] = {}
        self._flows: dict[Operation, dict[SSAValue, list[SSAValue]]] = {}
        # By function: the calls that hand it the buffer, and the results that may be it.
        self._calls: defaultdict[Operation, set[Operation]] = defaultdict(set)
        self._returned: defaultdict[Operation, set[int]] = defaultdict(set)

    def is_met(self, argument: SSAValue) -> bool:
        self._follow([argument])
        found = False
        while self._pending and not found:
            self._current = value = self._pending.pop()
            if value in self._known:
                found = self._known[value]
            else:
                found = any(self._meets(use, value) for use in value.uses)
        # Where the buffer is returned, the answer depends on who called.
        if not any(self._returned.values()):
            self._known |= dict.fromkeys(self._way() if found else self._sources, found)
        return found

    def _way(self) -> Iterator[SSAValue]:
        """From the current value back to the argument."""
        value = self._current
        while value is not None:
            yield value
            value = self._sources[value]

    def _follow(self, values: Iterable[SSAValue]) -> None:
        for value in values:
            if value not in self._sources and may_point(value.type):
                self._sources[value] = self._current
                self._pending.append(value)

    def _meets(self, use: Use, value: SSAValue) -> bool:
        """Where the use hands the buffer on, that is followed."""
        op: Any = use.operation
        callee, parent = callee_of(op), op.parent_op()
        if callee and _is_function(callee) and not op.successors:
            return self._enter(op, callee, value)
        if _is_function(parent) and not op.successors and is_return(op):
            self._returned[parent].update(_positions(value, forwarded(op)))
            self._follow_results(parent, self._calls[parent])
            return False
        if op.successors:
            self._cross(op, value)
        elif op.next_op is None:
            self._cross(parent, value)
        if op.regions:
            self._cross(op, value)
        else:
            self._follow(op.results)
        return self._test(op, value)

    def _enter(self, call: Operation, callee: Operation, value: SSAValue) -> bool:
        parameters, given = entry_of(callee).args, _positions(value, arguments_of(call))
        if len(given) < list(call.operands).count(value) or given[-1] >= len(
            parameters
        ):
            return True
        self._calls[callee].add(call)
        self._follow(parameters[at] for at in given)
        self._follow_results(callee, [call])
        return False

    def _follow_results(self, callee: Operation, calls: Iterable[Operation]) -> None:
        returned = self._returned[callee]
        self._follow(r for call in calls for r in call.results if r.index in returned)

    def _cross(self, op: Operation, value: SSAValue) -> None:
        """Where the op does not pass the buffer on as it is, it may pass views of it."""
        if op not in self._flows:
            self._flows[op] = defaultdict(list)
            for source, to in (branch_flow if op.successors else region_flow)(op).pairs:
                self._flows[op][source].append(to)
        self._follow(self._flows[op].get(value) or defined_by_regions(op))


def _is_function(op: Operation) -> bool:
    """Whether all that it returns comes from its arguments, and nothing from around it."""
    return traits_of(type(op)).isolated and isinstance(op, prelude.Callable)


def _positions(value: SSAValue, among: Sequence[SSAValue]) -> list[int]:
    return [at for at, each in enumerate(among) if each is value]

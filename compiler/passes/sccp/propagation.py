"""Finds the values that are constant on every path that can run, and replaces them."""

from __future__ import annotations

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Sequence
from contextlib import ExitStack
from functools import partial

from xdsl.ir import Block, Operation, Region, SSAValue

from odsgen.compiler.ir import edges
from odsgen.compiler.ir.calls import (
    arguments_of,
    body_of,
    callee_of,
    entry_of,
    is_final,
    is_return,
    references_in,
)
from odsgen.compiler.ir.motion import captured
from odsgen.compiler.ir.operands import substituted
from odsgen.compiler.ir.symbol_uses import visibility
from odsgen.compiler.passes.canonicalize import gather_constants
from odsgen.compiler.passes.dead_code import is_dead
from odsgen.compiler.passes.environment import PassEnvironment
from odsgen.compiler.passes.sccp.constants import Constants, Fact
from odsgen.compiler.target import no_target
from odsgen.generated import prelude
from odsgen.generator.runtime.expressions.constants import is_constant
from odsgen.generator.runtime.ir.symbols import table_of
from odsgen.generator.runtime.ir.walk import erase, replace_uses, walk
from odsgen.generator.runtime.ops.definition import definition_of
from odsgen.generator.runtime.ops.structural_traits import traits_of
from odsgen.generator.runtime.support.environment import INDEX_BITS, SYMBOLS, using
from odsgen.generator.runtime.targets.description import TARGET


def sccp(module: Operation, env: PassEnvironment) -> None:
    target = None if env.target is no_target() else env.target
    with using(SYMBOLS, dict(env.symbols_around)), using(TARGET, target):
        facts = _Solver(module, Constants(env)).facts
    for op in walk(module):
        for block in (block for region in op.regions for block in region.blocks):
            for argument in block.args:
                _replace(argument, facts.get(argument), block.first_op)
        replaced = [_replace(result, facts.get(result), op) for result in op.results]
        if any(replaced) and not op.regions and is_dead(op):
            erase(op)
    gather_constants(module)


def _replace(value: SSAValue, fact: Fact, before: Operation | None) -> bool:
    if fact is None or is_constant(value) or not (before and before.parent):
        return False
    if value.first_use is not None:
        before.parent.insert_op_before(constant := fact.op.clone(), before)
        constant.location = before.location
        replace_uses(value, constant.results[0])
    return True


class _Solver:
    def __init__(self, root: Operation, constants: Constants) -> None:
        self.facts: dict[Hashable, Fact] = {}
        """By value, or by a function and the number of a result. One that is missing is
        not yet known to be computed at all."""
        self._constants = constants
        self._live: set[Block] = set()
        self._flows: defaultdict[Hashable, set[Hashable]] = defaultdict(set)
        self._changed: list[Hashable] = []
        self._pending: deque[Operation] = deque()
        self._waiting: set[Operation] = set()
        self._awaited: list[SSAValue] = []
        """Operands in graph regions. One that is still unknown at the end is in a cycle."""
        # By the op that they start from.
        self._edges: defaultdict[Operation, list[edges.RegionEdge]] = defaultdict(list)
        self._callees: dict[Operation, Operation] = {}
        self._closed: set[Operation] = set()
        """The functions whose calls are all known."""
        self._survey(root)
        self._vary(captured(root))
        self._open(root)
        self._solve()

    def _solve(self) -> None:
        while self._changed or self._pending or self._awaited:
            if self._changed:
                self._spread(self._changed.pop())
            elif self._pending:
                self._waiting.remove(op := self._pending.popleft())
                self._visit(op)
            elif (value := self._awaited.pop()) not in self.facts:
                self._vary([value])

    def _survey(self, root: Operation) -> None:
        ops = walk(root)
        followed = {op for op in ops[1:] if _is_transparent(op)}
        for op in ops[1:]:
            for edge in (edges.region_edges(op) if op.regions else None) or ():
                self._edges[edge.origin].append(edge)
            if (callee := callee_of(op)) in followed and _matches(op, callee):
                self._callees[op] = callee
        references, calls = references_in(ops), Counter(self._callees.values())
        self._closed = {
            op
            for op in followed
            if visibility(op) == "private" and references[op] == calls[op]
        }

    def _visit(self, op: Operation) -> None:
        parent = op.parent_op()
        assert parent is not None
        if unknown := [value for value in op.operands if value not in self.facts]:
            self._awaited += unknown if traits_of(type(parent)).graph_regions else ()
            return
        if op in self._callees:
            self._call(op, self._callees[op])
        elif op.regions and op not in self._edges:
            self._vary(op.results)
        elif op.results and not op.regions:
            folded = self._constants.fold(op, self.facts)
            for result, fact in zip(op.results, folded, strict=True):
                self._join(result, fact)

        if op.successors:
            self._branch(op)
        elif op in self._edges:
            self._cross(op if op.regions else parent, op)
        elif op.regions and op not in self._closed:
            self._open(op)
        elif op.next_op is None and isinstance(parent, prelude.Callable):
            for at, value in enumerate(edges.forwarded(op) if is_return(op) else ()):
                self._connect([value], [(parent, at)])

    def _open(self, op: Operation) -> None:
        """Its regions may run with any arguments."""
        for region in op.regions:
            if region.first_block is not None:
                self._enter(region.first_block, ())

    def _call(self, call: Operation, callee: Operation) -> None:
        if callee in self._closed:
            entry = entry_of(callee)
            self._connect(arguments_of(call), entry.args)
            self._enter(entry, entry.args)
        self._connect([(callee, result.index) for result in call.results], call.results)

    def _branch(self, op: Operation) -> None:
        if definition_of(op) is None:
            for block in op.successors:
                self._enter(block, ())
            return
        is_asked = isinstance(op, prelude.Branch)
        taken = (
            self._ask([op], lambda: prelude.Branch(op).taken) if is_asked else [None]
        )
        for block, values in edges.edges(op):
            if None in taken or block in taken:
                given = block.args if len(values) == len(block.args) else ()
                self._connect(values, given)
                self._enter(block, given)

    def _cross(self, op: Operation, origin: Operation) -> None:
        """Follows the edges of `op` that start from it, or from one of its terminators."""
        for edge in self._edges[origin]:
            if (to := edge.region) and isinstance(op, prelude.RegionBranch):
                may_enter = partial(_may_enter, op, to)
                if not any(self._ask([op, origin], may_enter)):
                    continue
            self._connect(edge.values, edge.inputs)
            if to and to.first_block:
                self._enter(to.first_block, edge.inputs)
        if origin is op:
            self._revisit(
                end for region in op.regions for end in edges.exits_of(region)
            )

    def _ask(
        self, ops: Sequence[Operation], question: Callable[[], object]
    ) -> list[object]:
        """With the ops' constant operands in place, at both widths of `index`."""
        answers = []
        with ExitStack() as changes:
            for op in dict.fromkeys(ops):
                operands = [self.facts[value] or value for value in op.operands]
                changes.enter_context(substituted(op, operands))
            for bits in (32, 64):
                with using(INDEX_BITS, bits):
                    answers.append(question())
        return answers

    def _enter(self, block: Block, given: Sequence[SSAValue]) -> None:
        """`given` are its last arguments, which an edge supplies."""
        self._vary(block.args[: len(block.args) - len(given)])
        if block not in self._live:
            self._live.add(block)
            self._revisit(block.ops)

    def _connect(self, sources: Iterable[Hashable], sinks: Iterable[Hashable]) -> None:
        for source, sink in zip(sources, sinks, strict=False):
            self._flows[source].add(sink)
            if source in self.facts:
                self._join(sink, self.facts[source])

    def _vary(self, values: Iterable[SSAValue]) -> None:
        for value in values:
            self._join(value, None)

    def _join(self, key: Hashable, fact: Fact) -> None:
        is_mistyped = isinstance(key, SSAValue) and fact and fact.type != key.type
        if is_mistyped or self.facts.get(key, fact) is not fact:
            fact = None
        if key not in self.facts or self.facts[key] is not fact:
            self.facts[key] = fact
            self._changed.append(key)

    def _spread(self, key: Hashable) -> None:
        for sink in self._flows.get(key, ()):
            self._join(sink, self.facts[key])
        if isinstance(key, SSAValue):
            self._revisit(use.operation for use in key.uses)

    def _revisit(self, ops: Iterable[Operation]) -> None:
        for op in ops:
            if op.parent in self._live and op not in self._waiting:
                self._waiting.add(op)
                self._pending.append(op)


def _may_enter(op: Operation, region: Region) -> bool:
    return prelude.RegionBranch(op).may_enter(region) is not False


def _result_count(function: Operation) -> int:
    return len(getattr(prelude.Callable(function).type, "outputs", ()))


def _is_transparent(op: Operation) -> bool:
    """Whether it is a named function whose body shows all that a call does."""
    if not (body := body_of(op)) or not traits_of(type(op)).symbol:
        return False
    return is_final(op) and all(
        is_return(end) and len(edges.forwarded(end)) == _result_count(op)
        for end in edges.exits_of(body)
    )


def _matches(call: Operation, callee: Operation) -> bool:
    """A constant may name a symbol, so none passes into another symbol table."""
    return (
        table_of(call) is table_of(callee)
        and len(arguments_of(call)) == len(entry_of(callee).args)
        and len(call.results) == _result_count(callee)
        and not call.regions
    )

"""Inlines callees before their callers, with growth that is linear in the input.

A private callee with one call is instead expanded where it lands, so that a chain of them
is copied once and not once for each link.
"""

from __future__ import annotations

from collections import Counter

from xdsl.ir import Operation, SSAValue

from odsgen.compiler.ir.calls import body_of, callee_of, is_return, references_in
from odsgen.compiler.ir.cycles import components
from odsgen.compiler.ir.symbol_uses import visibility
from odsgen.compiler.passes.canonicalize import canonicalize
from odsgen.compiler.passes.environment import PassEnvironment
from odsgen.compiler.passes.inlining.call_site import Callee, CallSite
from odsgen.compiler.passes.symbol_dce import remove_dead_symbols
from odsgen.generated import prelude
from odsgen.generator.runtime.ir.locations import place_of
from odsgen.generator.runtime.ir.walk import op_name, walk
from odsgen.generator.runtime.ops.structural_traits import traits_of
from odsgen.generator.runtime.support.diagnostics import Diagnostic, warn
from odsgen.generator.runtime.support.environment import SYMBOLS, using
from odsgen.generator.runtime.support.limits import room_to_recurse

# The copies of callees that are not small may add so many ops, and so many for each op.
_SMALL = 16
_GROWTH, _GROWTH_FOR_EACH_OP = 20_000, 20
# Inlining may turn an indirect call into a direct one, for the next round.
_MOST_ROUNDS = 4


def inline(module: Operation, env: PassEnvironment) -> None:
    inliner = _Inliner(module, env)
    with using(SYMBOLS, dict(env.symbols_around)), room_to_recurse():
        for function in filter(body_of, walk(module)):
            inliner.simplify(function)
        _remove_unused(module)
        for _ in range(_MOST_ROUNDS):
            if not inliner.run_round():
                break
    warn(inliner.warnings.values())


def _remove_unused(module: Operation) -> None:
    remove_dead_symbols(module, lambda op: body_of(op) is not None)


def _call_graph(ops: list[Operation]) -> dict[Operation, list[Operation]]:
    """Each callable's callees, once for each call."""
    nodes = dict.fromkeys(filter(body_of, ops))
    return {
        op: [
            callee for callee in map(callee_of, walk(op)) if callee and callee in nodes
        ]
        for op in nodes
    }


def _indirect_calls(function: Operation) -> int:
    calls = (prelude.Call(op) for op in walk(function) if isinstance(op, prelude.Call))
    return sum(isinstance(call.callee, SSAValue) for call in calls)


class _Inliner:
    def __init__(self, root: Operation, env: PassEnvironment) -> None:
        self.warnings: dict[str, Diagnostic] = {}
        self._root, self._env = root, env
        self._room = _GROWTH + _GROWTH_FOR_EACH_OP * len(walk(root))
        self._callees: dict[Operation, Callee] = {}
        self._recursive: set[Operation] = set()
        self._called_once: set[Operation] = set()
        self._pending: list[Operation] = []

    def simplify(self, function: Operation) -> None:
        self._callees.pop(function, None)
        if traits_of(type(function)).isolated:
            canonicalize(function, self._env)

    def run_round(self) -> bool:
        """Says whether calls may have become direct."""
        ops = walk(self._root)
        graph, references = _call_graph(ops), references_in(ops)
        calls = Counter(callee for callees in graph.values() for callee in callees)
        groups = list(components(graph))
        self._recursive = {
            op for group in groups for op in group if len(group) > 1 or op in graph[op]
        }
        self._called_once = {
            op
            for op in graph.keys() - self._recursive
            if visibility(op) == "private" and calls[op] == references[op] == 1
        }
        self._pending = [
            op for group in groups for op in group if op not in self._called_once
        ]
        is_more_direct = False
        while self._pending:
            if self._expand(function := self._pending.pop()):
                indirect = _indirect_calls(function)
                self.simplify(function)
                is_more_direct |= (
                    bool(indirect) and _indirect_calls(function) < indirect
                )
        _remove_unused(self._root)
        return is_more_direct

    def _expand(self, function: Operation) -> bool:
        """Says whether any call in it was inlined.

        Blocks are split last and from their end, so that no call leaves the entry block
        before it is asked whether its callee may allocate there.
        """
        ops, has_changed = walk(function)[:0:-1], False
        splitting: list[CallSite] = []
        while ops or splitting:
            if not ops:
                site = splitting.pop()
            elif (found := self._site(ops.pop())) is None:
                continue
            elif not (site := found).callee.is_straight:
                splitting.append(site)
                continue
            is_only_call = site.callee.op in self._called_once
            self._called_once.discard(site.callee.op)
            if site.is_legal() and (is_only_call or self._has_room_for(site)):
                copies, has_changed = site.inline(), True
                ops += reversed(copies) if is_only_call else ()
            elif is_only_call:
                self._pending.append(site.callee.op)
        return has_changed

    def _site(self, call: Operation) -> CallSite | None:
        op = callee_of(call)
        if op is None or op in self._recursive:
            return None
        if op not in self._callees:
            self._callees[op] = callee = Callee(op)
            for end in (end for end in callee.returns if not is_return(end)):
                why = f"{op_name(end)} is neither ReturnLike nor NoReturn"
                self._warn(f"its function is not inlined, since {why}", end)
        return CallSite(call, self._callees[op])

    def _has_room_for(self, site: CallSite) -> bool:
        if (size := len(site.callee.ops)) <= _SMALL:
            return True
        if size > self._room:
            message = (
                "this call is left, since inlining has reached its limit of growth"
            )
            self._warn(message, site.call)
            return False
        self._room -= size
        return True

    def _warn(self, message: str, op: Operation) -> None:
        self.warnings.setdefault(
            message, Diagnostic(message, place_of(op), (), "warning")
        )

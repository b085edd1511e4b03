"""Common subexpression elimination, as MLIR's `--cse` does it."""

from __future__ import annotations

from collections.abc import Hashable, Mapping

from xdsl.ir import Attribute, Block, Operation, Region, SSAValue

from odsgen.compiler.ir.dominance import DominatorTree
from odsgen.compiler.passes.dead_code import is_dead
from odsgen.generated import prelude
from odsgen.generator.runtime.ir.walk import erase, replace_uses, walk
from odsgen.generator.runtime.ir.xdsl_internals import operands_of
from odsgen.generator.runtime.ops.memory_effects import CHANGES, PURE, READS, effects_of
from odsgen.generator.runtime.ops.structural_traits import holds_convergent, traits_of
from odsgen.generator.runtime.support.limits import room_to_recurse

# The ops that dominate the one at hand, by what they compute, the nearest last.
_Known = dict[Hashable, Operation]


def cse(module: Operation, env: object = None) -> None:
    """Merges ops that must give the same results, and drops those found unused."""
    eliminator = _Eliminator()
    with room_to_recurse():
        for region in module.regions:
            eliminator.simplify_region(region, {})
    for op in eliminator.redundant:
        erase(op)


class _Eliminator:
    def __init__(self) -> None:
        # Erased only at the end, so that the identities in keys are never reused.
        self.redundant: list[Operation] = []
        self._keys = _Keys()

    def simplify_region(self, region: Region, known: _Known) -> None:
        if region.first_block is None:
            return
        children = DominatorTree(region).children
        outside = len(known)
        pending = [(region.first_block, outside)]
        while pending:
            block, dominating = pending.pop()
            _truncate(known, dominating)
            self._simplify_block(block, known)
            pending += [(child, len(known)) for child in reversed(children[block])]
        _truncate(known, outside)

    def _simplify_block(self, block: Block, known: _Known) -> None:
        reads: _Known = {}
        # Other lanes may reach another block, so these merge only within this one.
        convergent: _Known = {}
        op: Operation
        for op in block.ops:
            traits = traits_of(type(op))
            if is_dead(op):
                self.redundant.append(op)
                continue
            for region in op.regions:
                may_be_isolated = traits.isolated or not traits.registered
                is_apart = may_be_isolated or isinstance(op, prelude.Masking)
                self.simplify_region(region, {} if is_apart else known)
            effects = effects_of(op)
            if effects & CHANGES:
                reads.clear()
            elif effects in (PURE, READS) and not (traits.terminator or traits.symbol):
                pure = convergent if holds_convergent(op) else known
                self._merge(op, reads if effects == READS else pure)

    def _merge(self, op: Operation, known: _Known) -> None:
        key = self._keys.of(op)
        if key is not None and (earlier := known.setdefault(key, op)) is not op:
            for result, replacement in zip(op.results, earlier.results, strict=True):
                replace_uses(result, replacement)
            self.redundant.append(op)


def _truncate(known: _Known, size: int) -> None:
    for _ in range(len(known) - size):
        known.popitem()


class _Keys:
    """Keys that are equal for equivalent ops, and that hash quickly."""

    def __init__(self) -> None:
        self._numbers: dict[Attribute, int] = {}
        self._by_identity: dict[int, tuple[Attribute, int]] = {}

    def of(self, op: Operation) -> Hashable | None:
        """None if the op holds a region of several blocks, which is not compared."""
        if not op.regions:
            return self._without_regions(op, [id(value) for value in operands_of(op)])
        # Values defined inside go by their order, negated to differ from identities.
        inside: dict[SSAValue, int] = {}
        parts: list[Hashable] = []
        for part in walk(op):
            operands = [inside.get(value, id(value)) for value in operands_of(part)]
            parts += (self._without_regions(part, operands), len(part.regions))
            defined: list[SSAValue] = [*part.results]
            for region in part.regions:
                if (block := region.first_block) is not region.last_block:
                    return None
                if block is None:
                    parts.append(None)
                else:
                    parts.append((len(block.ops), *map(self._number, block.arg_types)))
                    defined += block.args
            for value in defined:
                inside[value] = -len(inside)
        return tuple(parts)

    def _without_regions(self, op: Operation, operands: list[int]) -> Hashable:
        if traits_of(type(op)).commutative:
            operands.sort()
        return (
            op.name,
            tuple(operands),
            tuple([self._number(result.type) for result in op.results]),
            self._entries(op.properties),
            self._entries(op.attributes),
        )

    def _entries(self, entries: Mapping[str, Attribute]) -> Hashable:
        return tuple([(name, self._number(entries[name])) for name in sorted(entries)])

    def _number(self, attribute: Attribute) -> int:
        known = self._by_identity.get(id(attribute))
        if known is None:
            number = self._numbers.setdefault(attribute, len(self._numbers))
            known = self._by_identity[id(attribute)] = attribute, number
        return known[1]

"""Builds the ops that are to replace one op, and takes them back if the rule declines."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextvars import ContextVar
from typing import Any

from xdsl.ir import Block, Operation, OpResult, Region, SSAValue
from xdsl.utils.exceptions import VerifyException

from odsgen.generator.runtime.ir.locations import locate_new_op
from odsgen.generator.runtime.ir.walk import erase, op_name, replace_uses, walk
from odsgen.generator.runtime.ir.xdsl_internals import operands_of, successors_of
from odsgen.generator.runtime.ops.definition import DefinedOp
from odsgen.generator.runtime.ops.structural_traits import traits_of
from odsgen.generator.runtime.ops.traits import SingleBlock
from odsgen.generator.runtime.rewriting import splicing
from odsgen.generator.runtime.rewriting.lambdas import Do, recursive
from odsgen.generator.runtime.rewriting.op_builder import (
    flatten,
    parent_block,
)
from odsgen.generator.runtime.rewriting.region_builder import (
    Body,
    Placeholder,
    RegionBuilder,
    Splice,
)
from odsgen.generator.runtime.support.diagnostics import error, plural
from odsgen.generator.runtime.support.environment import need
from odsgen.generator.runtime.support.modules import import_built_in

__all__ = ["Do", "build", "inline", "one_value", "recursive", "rewriter", "values_of"]

REWRITER: ContextVar[Rewriter | None] = ContextVar("rewriter", default=None)


class Rewriter(RegionBuilder):
    """Changes the IR around one op, its `root`."""

    refusal = ""
    """Why the last replacement that was tried did not verify."""
    stage = ""
    moved: Sequence[Operation] = ()
    """The old ops that `commit` took out of the root's regions, less those within them."""
    _gap: Operation | None = None
    """Where the new blocks go, and whose results their exits give."""
    _exits: Sequence[Operation] = ()

    def inline(self, body: Body, *arguments: Any) -> tuple[Any, ...]:
        values = super().inline(body, *arguments)
        if isinstance(body, Region) and self._is_copied(body):
            # A copy changes nothing, so it need not wait. A use follows what it yields.
            last = self._splices.pop()
            holder = Placeholder.create(operands=values)
            self.created.pop()
            self._splice(last._replace(region=self._copy(body)))
            values = tuple(holder.operands)
            erase(holder)
        return values

    def _is_copied(self, region: Region) -> bool:
        is_others = bool(region.first_block) and region.parent is not self.root
        return is_others and splicing.is_straight(region)

    def replace(self, op: Operation, replacement: Any) -> None:
        """Gives the op's uses to values, constants or another op's results, and erases it."""
        if op is self.root:
            values = self.results(replacement)
        else:
            values = self.fit_all(replacement, op.result_types)
        for old, new in zip(op.results, values, strict=True):
            replace_uses(old, new)
        self.erase(op)

    def erase(self, op: Operation) -> None:
        """Erases an op whose results have no uses."""
        if any(result.first_use for result in op.results):
            raise ValueError(f"this {op_name(op)} cannot be erased: it has uses")
        if op is self.root:
            self.commit()
        if op is self._position:
            self._position = op.next_op or parent_block(op)
        erase(op)

    def results(self, replacement: Any) -> Sequence[SSAValue]:
        """The values that a rule's right side stands for, one for each of the root's."""
        items = flatten(replacement)
        wanted = self.root.results
        _require_inserted(items)
        seen: set[Operation] = set()
        for made in self.created:
            if made in seen:
                continue
            for op in (inner := walk(made) if made.regions else (made,)):
                _require_inserted(operands_of(op))
                if made.regions or successors_of(made):
                    locate_new_op(op, made.location)
            seen.update(inner if made.regions else ())
        if self._outline or _is_terminator(self.root.prev_op):
            items = self._branch(items)
        for marker, region, _ in self._splices:
            if not splicing.is_straight(region):
                self._require_blocks(marker)
        if any(item is old for item in items for old in wanted):
            raise VerifyException("the op would be replaced by its own result")
        return self.fit_all(items, self.root.result_types)

    def _branch(self, items: list[Any]) -> list[Any]:
        """The replacement is blocks. Gives what stands for the values that they end in."""
        exits = self._outline.exits if self._outline else []
        if not _is_terminator(self.root.prev_op):
            raise VerifyException("a branch must be the last op of a replacement")
        if self._outline or not _is_terminator(self.root):
            self._require_blocks(self.root)
        if _is_terminator(self.root):
            if exits:
                raise VerifyException("a block of the replacement has no terminator")
            return items
        self._exits = []
        for block, values in exits:
            with self.at_end(block):
                fitted = self.fit_all(values, self.root.result_types)
                self._exits.append(self.insert(Placeholder.create(operands=fitted)))
        with self.before(self.root):
            types = self.root.result_types
            self._gap = self.insert(Placeholder.create(result_types=types))
        return list(self._gap.results)

    def _require_blocks(self, op: Operation) -> None:
        parent = op.parent_op() or self.root.parent_op()
        if parent and (
            traits_of(type(parent)).graph_regions or parent.has_trait(SingleBlock)
        ):
            message = (
                f"it branches, but a region of {op_name(parent)} has only one block"
            )
            raise VerifyException(message)

    def commit(self) -> None:
        """Moves the regions and adds the blocks. It cannot be undone.

        A driver calls it once the root's uses are replaced, and then erases the root.
        """
        if not (self._splices or self._outline or self._gap):
            return
        last = {splice.region: splice for splice in self._splices}
        moves = {s: None for s in last.values() if s.region.parent is self.root}
        splices = [
            s if s in moves else s._replace(region=self._copy(s.region))
            for s in self._splices
        ]
        self.moved = [op for s in moves for b in s.region.blocks for op in b.ops]
        region = self._outline.region if self._outline else Region()
        blocks = list(map(region.detach_block, list(region.blocks)))
        if self._gap:
            splicing.open_gap(self._gap, blocks)
        elif home := self.root.parent_region():
            home.insert_block_after(blocks, parent_block(self.root))
        for splice in splices:
            self._splice(splice)
        if self._gap:
            splicing.close_gap(self._gap, self._exits, self._jump)
        self.created[:] = [op for op in self.created if op.parent]
        self._forget()

    def _copy(self, region: Region) -> Region:
        copy = region.clone()
        self.created += copy.walk()
        return copy

    def _splice(self, splice: Splice) -> None:
        if splice.is_whole:
            self.created += splicing.transplant(splice.marker, splice.region)
        else:
            splicing.splice(splice.marker, splice.region, self._jump)

    def _jump(self, block: Block, values: Sequence[SSAValue]) -> Operation:
        branch: Operation = import_built_in("cf").BrOp(values, dest=block)
        branch.location = self.root.location
        self.created.append(branch)
        return branch

    def abandon(self) -> None:
        """Erases all that was built."""
        while self.created:
            erase(self.created.pop())
        self._position = self.root
        if self._splices or self._outline or self._gap:
            self._forget()

    def _forget(self) -> None:
        self._splices, self._outline, self._gap, self._exits = [], None, None, ()


def _is_terminator(op: Operation | None) -> bool:
    return op is not None and traits_of(type(op)).terminator


def _require_inserted(values: Iterable[Any]) -> None:
    for value in values:
        if isinstance(value, OpResult) and value.op.parent is None:
            raise error(
                f"the replacement uses a {value.op.name} that is in no block;"
                " build it with the rewriter"
            )


def rewriter() -> Rewriter:
    return need(REWRITER)


def build(op_class: type[DefinedOp], /, **fields: Any) -> Any:
    """An op in a rule's right side: its result where it has just one, else the op."""
    op = need(REWRITER).build(op_class, **fields)
    results = op_class._definition.spec.results
    return op.results[0] if len(results) == 1 and not results[0].arity else op


def inline(body: Body, *arguments: Any) -> tuple[Any, ...]:
    return need(REWRITER).inline(body, *arguments)


def values_of(items: Any) -> tuple[Any, ...]:
    return tuple(flatten(items))


def one_value(items: Any) -> Any:
    if len(values := flatten(items)) != 1:
        raise VerifyException(
            f"one value is needed, not {plural(len(values), 'value')}"
        )
    return values[0]

"""Chooses the name that each value is printed with."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby

from xdsl.ir import Operation, Region, SSAValue

from odsgen.generator.runtime.ir.xdsl_internals import operands_of
from odsgen.generator.runtime.ops.structural_traits import traits_of

# `%0` and `%arg0` are MLIR's numbering, and are given out afresh at each printing.
is_chosen_name = re.compile(r"(?!arg\d+\Z)[A-Za-z$._-][\w$.-]*", re.ASCII).fullmatch
# In the subscripts of these ops, MLIR 22 misreads a name such as `%a#1`.
_has_subscripts = re.compile(r"affine[.](.*load|.*store|prefetch|dma_|parallel)").match


@dataclass
class _Counters:
    values: int = 0
    arguments: int = 0
    suffixes: dict[str, int] = field(default_factory=dict)


class ValueNames:
    """A name for every value under an op, such that stock MLIR reads it back.

    A value keeps its own name unless one that is visible has it; MLIR sees into
    isolated regions too. With `unique_numbers` no number is used twice, as in
    MLIR's generic form.
    """

    def __init__(self, root: Operation, unique_numbers: bool) -> None:
        self.of_value: dict[SSAValue, str] = {}
        self.of_results: dict[Operation, str] = {}
        self._unique_numbers = unique_numbers
        self._visible: set[str] = set()
        self._used_early: set[SSAValue] = set()
        self._find_early_uses(root, set())
        counters = _Counters()
        self._name_groups(list(_result_groups(root)), counters)
        for region in reversed(root.regions):
            self._name_region(region, counters)

    def _find_early_uses(self, op: Operation, defined: set[SSAValue]) -> None:
        for region in op.regions:
            for block in region.blocks:
                defined.update(block.args)
                for inner in block.ops:
                    if not defined.issuperset(operands_of(inner)):
                        self._used_early.update(set(operands_of(inner)) - defined)
                    if inner.regions:
                        self._find_early_uses(inner, defined)
                    defined.update(inner.results)

    def _name_region(self, region: Region, counters: _Counters) -> None:
        if not self._unique_numbers:
            counters = replace(counters)
        groups: list[_Group] = []
        # Each op with regions, and how many groups are defined before it.
        holders: list[tuple[Operation, int]] = []
        for block in region.blocks:
            entry = block is region.first_block
            groups += [_Group((value,), None, entry) for value in block.args]
            for op in block.ops:
                if op.regions:
                    holders.append((op, len(groups)))
                groups += _result_groups(op)
        self._name_groups(groups, counters)
        if holders:
            self._name_inner_regions(groups, holders, counters)

    def _name_inner_regions(
        self,
        groups: list[_Group],
        holders: list[tuple[Operation, int]],
        counters: _Counters,
    ) -> None:
        # MLIR numbers the last region first, so names leave the scope as we go.
        names = [group.name for group in groups]
        self._visible.update(names)
        defined = len(groups)
        for op, before in reversed(holders):
            for group in groups[before:defined]:
                if self._used_early.isdisjoint(group.values):
                    self._visible.discard(group.name)
            defined = before
            outer_suffixes = counters.suffixes
            if traits_of(type(op)).isolated:
                counters.suffixes = {}
            for region in reversed(op.regions):
                self._name_region(region, counters)
            counters.suffixes = outer_suffixes
        self._visible.difference_update(names)

    def _name_groups(self, groups: list[_Group], counters: _Counters) -> None:
        taken: set[str] = set()
        clashing = []
        for group in groups:
            hint = group.values[0].name_hint
            if not (hint and is_chosen_name(hint)):
                if group.is_entry_argument:
                    group.name = f"arg{counters.arguments}"
                    counters.arguments += 1
                else:
                    group.name = str(counters.values)
                    counters.values += 1
            elif hint in taken or hint in self._visible:
                clashing.append((group, hint))
            else:
                group.name = hint
                taken.add(hint)
        # These come last, so that a made-up `a_1` never displaces the user's.
        for group, hint in clashing:
            name = hint
            while name in taken or name in self._visible:
                counters.suffixes[hint] = counters.suffixes.get(hint, 0) + 1
                name = f"{hint}_{counters.suffixes[hint]}"
            group.name = name
            taken.add(name)
        for group in groups:
            self._record(group)

    def _record(self, group: _Group) -> None:
        text = f"%{group.name}"
        if len(group.values) == 1:
            self.of_value[group.values[0]] = text
        else:
            for number, value in enumerate(group.values):
                self.of_value[value] = f"{text}#{number}"
            text += f":{len(group.values)}"
        if group.op is not None:
            earlier = self.of_results.get(group.op)
            self.of_results[group.op] = f"{earlier}, {text}" if earlier else text


@dataclass(slots=True)
class _Group:
    """The values that share a name: a block argument, or a run of an op's results."""

    values: Sequence[SSAValue]
    op: Operation | None
    is_entry_argument: bool = False
    name: str = ""


def _result_groups(op: Operation) -> Iterator[_Group]:
    if len(op.results) == 1:
        yield _Group(tuple(op.results), op)
    elif any(_has_subscripts(use.operation.name) for r in op.results for use in r.uses):
        yield from (_Group((result,), op) for result in op.results)
    else:
        for _, run in groupby(op.results, lambda result: result.name_hint):
            yield _Group(tuple(run), op)

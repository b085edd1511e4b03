"""Gives the pass's types to the ops that have no rule, by their structure alone."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import islice
from typing import Any, TypeVar

from xdsl.dialects.builtin import ArrayAttr, FunctionType
from xdsl.ir import Attribute, BlockArgument, Operation, OpResult, SSAValue, SSAValues
from xdsl.utils.exceptions import DiagnosticException, VerifyException

from odsgen.compiler.ir.mentions import mentioned
from odsgen.compiler.passes.rule_passes.converter import PassConverter
from odsgen.generator.runtime.expressions.constants import is_constant
from odsgen.generator.runtime.expressions.functions import join
from odsgen.generator.runtime.ir.casts import CAST
from odsgen.generator.runtime.ir.walk import erase, replace_uses, walk
from odsgen.generator.runtime.ir.xdsl_internals import (
    operands_of,
    set_arguments,
    set_name,
)
from odsgen.generator.runtime.ops.definition import definition_of
from odsgen.generator.runtime.ops.segments import read_sizes, sizes_attribute
from odsgen.generator.runtime.support.environment import SYMBOLS, using

_V = TypeVar("_V", OpResult, BlockArgument)


class Following:
    def __init__(self, converter: PassConverter) -> None:
        self._converter = converter
        self._values: dict[SSAValue, list[Any]] = {}
        self.changed: dict[Operation, Attribute] = {}
        """Each op that changes, with the first type or attribute that makes it."""
        self.faults: dict[Operation, str] = {}

    def run(self, root: Operation) -> None:
        # Each step is done for all, since a value may be used before it is defined.
        self._for_each(walk(root), self._notice)
        self._for_each(self.changed, self._define)
        self._for_each(self.changed, self._use)
        with using(SYMBOLS, {}):
            self._for_each(self.changed, _finish)

    def _for_each(self, ops: Iterable[Operation], step: Callable[[Any], None]) -> None:
        for op in () if self.faults else ops:
            try:
                step(op)
            except DiagnosticException as fault:
                self.faults[op] = str(fault)

    def _notice(self, op: Operation) -> None:
        for each in (*(value.type for value in operands_of(op)), *mentioned(op)):
            if self._converter.changes(each):
                self.changed.setdefault(op, each)

    def _define(self, op: Operation) -> None:
        self._resize(op)
        for table in op.properties, op.attributes:
            for name, old in table.items():
                new = self._converter.parts(old)
                if len(new) != 1:
                    raise VerifyException(f"`{name}` cannot be ({join(new)})")
                table[name] = new[0]
        op.results = SSAValues(split(op.results, self._converter, self._values))
        for block in (block for region in op.regions for block in region.blocks):
            set_arguments(block, split(block.args, self._converter, self._values))

    def _use(self, op: Operation) -> None:
        op.operands = [
            v for old in operands_of(op) for v in self._values.get(old, [old])
        ]

    def _resize(self, op: Operation) -> None:
        """Brings up to date what counts the op's values, while they are the old ones."""
        counts = partial(_counts, self._converter)
        inputs, outputs = counts(op.operand_types), counts(op.result_types)
        lists = {"operandSegmentSizes": inputs, "resultSegmentSizes": outputs}
        if definition := definition_of(op):
            types = definition.parts(op).types
            for slot in (*definition.spec.operands, *definition.spec.results):
                count = sum(counts(types[slot.name]))
                if slot.arity != "..." and count not in (
                    (0, 1) if slot.arity else (1,)
                ):
                    raise VerifyException(f"`{slot.name}` is one value, not {count}")
                if slot.sizes:
                    lists[slot.sizes] = counts(types[slot.name])
        signature = op.get_attr_or_prop("function_type")
        if isinstance(signature, FunctionType):
            inputs, outputs = counts(signature.inputs), counts(signature.outputs)
        for table in op.properties, op.attributes:
            for name in lists.keys() & table.keys():
                rest, sizes = iter(lists[name]), read_sizes(table[name]) or ()
                table[name] = sizes_attribute([sum(islice(rest, n)) for n in sizes])
            for name, times in ("arg_attrs", inputs), ("res_attrs", outputs):
                if isinstance(old := table.get(name), ArrayAttr):
                    # A call's arguments come after its callee.
                    pairs = zip(old, times[len(times) - len(old) :], strict=False)
                    table[name] = ArrayAttr(a for a, n in pairs for _ in range(n))


def split(
    values: Sequence[_V], converter: PassConverter, parts: dict[SSAValue, list[Any]]
) -> tuple[_V, ...]:
    """An op's results or a block's arguments, anew. `parts` gets those of each old one."""
    found: list[_V] = []
    for old in values:
        if (types := converter.changed(old.type)) is None:
            found.append(old)
            continue
        parts[old] = [
            (
                OpResult(type, old.op, 0)
                if isinstance(old, OpResult)
                else BlockArgument(type, old.block, 0, old.location)
            )
            for type in types
        ]
        for part in parts[old]:
            set_name(part, old.name_hint)
        found += parts[old]
    for at, value in enumerate(found):
        value.index = at
    return tuple(found)


def _counts(converter: PassConverter, types: Iterable[Attribute]) -> list[int]:
    return [len(converter.parts(type)) for type in types]


def _finish(op: Operation) -> None:
    if op.name != CAST:
        getattr(op, "verify_local", op.verify_)()
    elif op.operand_types == op.result_types:
        for old, new in zip(op.results, operands_of(op), strict=True):
            if isinstance(new, OpResult) and not is_constant(new):
                set_name(new, new.name_hint or old.name_hint)
            replace_uses(old, new)
        erase(op)

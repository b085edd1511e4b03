"""One try at a program around an op, with the parent and the symbols that it needs."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from xdsl.dialects.builtin import FunctionType, ModuleOp, StringAttr
from xdsl.dialects.func import FuncOp, ReturnOp
from xdsl.ir import Attribute, Block, Operation, Region, SSAValue
from xdsl.utils.exceptions import VerifyException

from odsgen.generator.emit.examples.choices import COUNTS, Choices
from odsgen.generator.emit.examples.ops import ExampleOps, parents, symbols
from odsgen.generator.model import definitions as model
from odsgen.generator.model.definitions import Intrinsic, Op
from odsgen.generator.runtime.attributes.attribute_printer import AttributePrinter
from odsgen.generator.runtime.bases.operation import GenericOp
from odsgen.generator.runtime.expressions.scope import Parts, Scope
from odsgen.generator.runtime.ops import builder, segments
from odsgen.generator.runtime.ops.definition import Definition
from odsgen.generator.runtime.support.diagnostics import Error
from odsgen.generator.runtime.support.environment import UNDEFINED, Unknown
from odsgen.generator.runtime.support.python_names import field_name

_INVALID = (VerifyException, Unknown, Error, *UNDEFINED)
_OUTERMOST = (FuncOp.name, ModuleOp.name)
_MOST_OPS = 12
_WRONG_TYPES = 1000


class Program:
    """A value that an op needs becomes an argument of the function around it."""

    def __init__(
        self,
        ops: ExampleOps,
        op: Op,
        raw: Intrinsic | None,
        seeds: Mapping[str, int | None],
    ) -> None:
        self.choices = Choices(ops.samples, seeds)
        self._ops = ops
        self._raw = {op.name: raw}
        self._entry = Block()
        self._exits: list[Block] = []
        self._symbols: dict[str, Operation] = {}
        self._shown: dict[Operation, Operation] = {}
        """xDSL prints a declaration, for our own syntax of it is an extern."""
        self._isolated: Block | None = None
        self._made = 0
        try:
            self._module = self._whole(op)
            self.faults: float = sum(map(_faults, self._module.walk()))
            self.faults = self.faults or not self._prints()
        except _INVALID:
            self.faults = math.inf

    def text(self, is_generic: bool = False) -> str:
        printer = AttributePrinter(is_generic)
        for op in self._module.ops:
            printer.print_op(self._shown.get(op, op))
            printer.print_string("\n")
        return printer.text()

    def _prints(self) -> bool:
        """A directive may ask more of the op than its `verify` clauses do."""
        try:
            return bool(self.text())
        except _INVALID:
            return False

    def _whole(self, op: Op) -> ModuleOp:
        nest = [op]
        while (around := {*parents(nest[0])}) and around.isdisjoint(_OUTERMOST):
            nest.insert(0, self._ops.by_name[parents(nest[0])[0]])
            self._count()
        made, is_last = self._op(*nest), nest[0].has("Terminator")
        if FuncOp.name not in around and (around or nest[0].has("Symbol")):
            if self._entry.args or is_last:
                raise ValueError("it cannot stand outside a function")
            return ModuleOp([*self._symbols.values(), made])
        self._entry.add_op(made)
        returned = (made.operands if around else ()) if is_last else made.results
        if any(isinstance(value.type, FunctionType) for value in returned):
            returned = ()  # xDSL prints no brackets around such a result.
        for block in self._exits if is_last else [self._entry]:
            block.add_op(ReturnOp(*returned))
        types = self._entry.arg_types, [value.type for value in returned]
        function = FuncOp("example", types, Region([self._entry, *self._exits]))
        return ModuleOp([*self._symbols.values(), function])

    def _count(self) -> None:
        self._made += 1
        if self._made > _MOST_OPS:
            raise ValueError("its ops need each other without end")

    def _op(
        self, op: Op, *held: Op, usual: Sequence[Sequence[Attribute]] = ()
    ) -> Operation:
        """Each of `held` is in the one before. `usual` has types for a variadic operand."""
        self._count()
        op_class = self._ops.op_class(op, self._raw.get(op.name))
        definition = op_class._definition
        parts = Parts(definition, dict(definition.defaults))
        self.choices.fill(op, parts)
        for slot in op.operands:
            if usual and slot.arity == "...":
                samples = self.choices.at(op, f"{slot.name}?")
                parts.types[slot.name] = samples.pick([*usual, parts.types[slot.name]])
            parts.values[slot.name] = self._values(slot.name, parts.types[slot.name])
        for nested in definition.nested:
            lists = [parts.values[nested.name]]
            segments.flattened(nested, lists, parts.attributes)
        for region in op.regions:
            is_open = region.ends is None or not held or not held[0].has("Terminator")
            fits = is_open or region.ends == held[0].name
            given, held = (held, ()) if fits else ((), held)
            parts.values[region.name] = [self._region(op, region, parts, given)]
        if held:
            raise ValueError(f"{op.name} has no region for {held[0].name}")
        self._successors(op, parts)
        made: Operation = op_class.create(**builder.assemble(definition, parts))
        for slot, result in zip(op.results, made.results, strict=False):
            result.name_hint = None if slot.arity == "..." else _hint(slot.name)
        for attr, names in symbols(op).items():
            if symbol := getattr(Scope(parts), field_name(attr)):
                self._symbols.setdefault(symbol, self._symbol(symbol, names, made))
        return made

    def _symbol(self, name: str, ops: Sequence[str], user: Operation) -> Operation:
        if ops and ops[0] != FuncOp.name:
            outer, self._isolated = self._isolated, Block()
            made, self._isolated = self._op(self._ops.by_name[ops[0]]), outer
            made.properties["sym_name"] = StringAttr(name)
            return made
        called = FunctionType.from_lists(user.operand_types, user.result_types)
        functions = (t for t in user.result_types if isinstance(t, FunctionType))
        signature = next(functions, called)
        shown = FuncOp.external(name, signature.inputs.data, signature.outputs.data)
        op_class: type[Operation] = self._ops.op_class(self._ops.by_name[FuncOp.name])
        made = op_class.create(properties=dict(shown.properties), regions=[Region()])
        self._shown[made] = shown
        return made

    def _region(
        self, op: Op, region: model.Region, parts: Parts, held: Sequence[Op]
    ) -> Region:
        is_single = op.has("SingleBlock") and not region.arity
        has_block = bool(region.ends) or op.has("NoTerminator") or is_single
        if not held and (region.arity == "?" or not has_block):
            if not self.choices.at(op, region.name).pick([has_block, not has_block]):
                return Region()
        block, outer = self._block(op, region, parts), self._isolated
        self._isolated = block if op.has("IsolatedFromAbove") else outer
        # Most terminators hand over the results of their parent, or its arguments.
        usual = [t for r in op.results for t in parts.types[r.name]], block.arg_types
        if held:
            block.add_op(self._op(*held, usual=usual))
        is_ended = held and held[0].has("Terminator")
        if not is_ended and (region.ends or not op.has("NoTerminator")):
            named = self._ops.by_name.get(region.ends or "")
            if not (last := named or self._ops.terminator_of(op)):
                raise ValueError(f"nothing can end `{region.name}`")
            block.add_op(self._op(last, usual=usual))
        self._isolated = outer
        return Region(block)

    def _block(self, op: Op, region: model.Region, parts: Parts) -> Block:
        assert isinstance(parts.definition, Definition)
        block, signature = Block(), parts.definition.signatures[0]
        declared = parts.definition.spec.regions[op.regions.index(region)].arguments
        for slot, argument in zip(region.arguments or (), declared or (), strict=True):
            wanted = signature.expected(argument, parts, Scope(parts))
            for type in self.choices.types(op, slot, wanted):
                block.insert_arg(type, len(block.args)).name_hint = _hint(slot.name)
        return block

    def _successors(self, op: Op, parts: Parts) -> None:
        sized = {slot.name: slot for slot in op.operands if slot.sizes}
        for successor in op.successors:
            names = successor.operands or ()
            types = [type for name in names for type in parts.types[name]]
            counts = COUNTS[successor.arity][:2]
            is_there = self.choices.at(op, successor.name).pick(counts)
            parts.values[successor.name] = [Block(arg_types=types)] * is_there
            self._exits += parts.values[successor.name]
            for name in sized.keys() & names:
                lists = [parts.values[name]] * is_there
                slot: Any = sized[name]
                parts.values[name] = segments.flattened(slot, lists, parts.attributes)

    def _values(self, name: str, types: Sequence[Attribute]) -> list[SSAValue]:
        if self._isolated is not None:
            by_type = {value.type: value for value in self._isolated.args}
            return [by_type[type] for type in types]
        values = [self._entry.insert_arg(t, len(self._entry.args)) for t in types]
        for value in values:
            value.name_hint = _hint(name)
        return list(values)


def _faults(op: Operation) -> int:
    if not isinstance(op, GenericOp):
        return 0
    try:
        op.verify_local()
    except VerifyException:
        return _WRONG_TYPES
    scope, passed = Scope(op._definition.parts(op)), 0
    conditions = vars(type(op))["_conditions"]
    for condition in conditions:
        with suppress(VerifyException):
            condition.run(op.name, scope)
            passed += 1
    return len(conditions) - passed


def _hint(name: str) -> str | None:
    return name if re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII) else None

"""Builds a case as IR, for a rule to be applied to."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from xdsl.ir import Attribute, Block, Operation, SSAValue

from odsgen.compiler.proofs import stand_ins, symbolic
from odsgen.compiler.proofs.cases import Input, Node, Result
from odsgen.compiler.proofs.instances import ANY_VALUE
from odsgen.compiler.proofs.paths import Abandoned, Path
from odsgen.compiler.proofs.stand_ins import INPUTS, Argument
from odsgen.generator.runtime.bases.enums import EnumKind
from odsgen.generator.runtime.expressions.constants import make_attribute
from odsgen.generator.runtime.fields.declarations import Attr
from odsgen.generator.runtime.ir.xdsl_internals import set_arguments, set_name
from odsgen.generator.runtime.rewriting.patterns import Equals
from odsgen.generator.runtime.semantics.lanes import Lane, Lanes, lane_types
from odsgen.generator.runtime.semantics.terms import Term
from odsgen.generator.runtime.support.modules import import_built_in
from odsgen.generator.runtime.support.python_names import field_name
from odsgen.generator.runtime.types import type_functions as types


class Subject:
    """The ops of the pattern, in a block whose arguments are the inputs that are no constants."""

    def __init__(self, case: Node, path: Path) -> None:
        """Raises as a builder does, if the ops do not verify."""
        self.block = Block()
        self._path = path
        self._ops: dict[int, Operation] = {}
        self._inputs: dict[tuple[str, Attribute], SSAValue] = {}
        INPUTS.clear()
        self.root = self._op(case)
        self.ops = list(self.block.ops)

    def arguments(self) -> Iterator[tuple[SSAValue, Lanes]]:
        """Lane by lane, a scalable vector is no different from one lane."""
        for value in self.block.args:
            name, type = INPUTS[value], value.type
            lanes = lane_types(types.elem(type) if types.scalable(type) else type)
            yield value, [self._lane(f"{name}[{n}]", t) for n, t in enumerate(lanes)]

    def _lane(self, name: str, type: Attribute) -> Lane:
        variable = self._path.variable
        return Lane(variable(name, types.bits(type)), variable(f"{name} poison", 1))

    def assumptions(self) -> Iterator[Term]:
        """A bound is as wide as `index` was when the rule asked for it."""
        for value, lanes in self.arguments():
            for end in ("min", "max"):
                if bound := self._path.variables.get(f"{INPUTS[value]} {end}"):
                    for lane in lanes:
                        pair = bound, lane.bits.resized(bound.width, is_signed=True)
                        low, high = pair if end == "min" else pair[::-1]
                        yield ~high.apply("slt", low)

    def _op(self, node: Node) -> Operation:
        if id(node) not in self._ops:
            spec, instance = node.op_class._definition.spec, node.instance
            fields: dict[str, Any] = {}
            for slot in spec.operands:
                fields[slot.name] = list(map(self._value, node.operands[slot.name]))
            for slot in spec.results:
                fields[slot.name] = instance.types[slot.name]
            for slot in (*spec.operands, *spec.results):
                if slot.arity != "...":
                    fields[slot.name] = next(iter(fields[slot.name]), None)
            for attr in spec.attributes:
                value = instance.attributes[attr.name]
                fields[attr.name] = (
                    self._any(attr, node) if value is ANY_VALUE else value
                )
            op = node.op_class(**{field_name(name): v for name, v in fields.items()})
            self.block.add_op(op)
            self._ops[id(node)] = op
        return self._ops[id(node)]

    def _any(self, attr: Attr, node: Node) -> Any:
        name = f"{attr.name} of op {len(self._ops)}"
        kind: Any = attr.kind
        if isinstance(kind, EnumKind):
            cases: Any = kind.cases
            bits = {str(f): self._path.variable(f"{name}: {f}", 1) for f in cases}
            flags = symbolic.Flags(cases, bits)
            return (
                flags if any(b.value is None for b in bits.values()) else flags.fixed()
            )
        type = (
            next(iter(node.instance.types.values()))[0] if attr.generic else kind.type
        )
        bits_ = self._path.variable(name, types.bits(element := types.elem(type)))
        return stand_ins.attribute_number(bits_, element)

    def _value(self, source: Input | Result) -> SSAValue:
        if isinstance(source, Result):
            return self._op(source.node).results[source.number]
        facts = self._path.facts
        names = {source.name}
        for _ in facts:
            names.update(*(f[1:] for f in facts if f[0] == "same" and names & {*f[1:]}))
        name, type = key = min(names), source.type
        if key not in self._inputs:
            said = {fact[0] for fact in facts if fact[1] in names}
            if source.constant is not None or said & {"constant", "varied"}:
                value = self._constant(name, source, "varied" in said)
            else:
                value = Argument(type, self.block, len(self.block.args))
                set_arguments(self.block, [*self.block.args, value])
            set_name(value, name)
            self._inputs[key], INPUTS[value] = value, name
        return self._inputs[key]

    def _constant(self, name: str, source: Input, is_varied: bool) -> SSAValue:
        type, element = source.type, types.elem(source.type)
        if isinstance(source.constant, Equals):
            numbers = [source.constant.value]
        elif len(lane_types(element)) > 1 or element.name in ("f80", "f128"):
            self._path.miss(f"it reads a constant of {type}")
            raise Abandoned
        else:
            count = len(lane_types(type)) if is_varied else 1
            width = types.bits(element)
            bits = (self._path.variable(f"{name}[{n}]", width) for n in range(count))
            numbers = [symbolic.number_of(each, element) for each in bits]
        if symbolic.is_symbolic(numbers):
            op = stand_ins.held_constant(numbers, type)
        else:
            op = import_built_in("arith").ConstantOp(
                value=make_attribute(numbers, type)
            )
        self.block.add_op(op)
        result: SSAValue = op.results[0]
        return result

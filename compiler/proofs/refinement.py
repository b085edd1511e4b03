"""When a replacement is wrong: where it is less defined than the original, or gives another value."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from xdsl.ir import Attribute, Operation, SSAValue

from odsgen.compiler.proofs import symbolic
from odsgen.compiler.proofs.stand_ins import Varied
from odsgen.compiler.proofs.subjects import Subject
from odsgen.generator.runtime.expressions.constants import constant_attribute
from odsgen.generator.runtime.ops.definition import ParentDialect
from odsgen.generator.runtime.rewriting.interpreter import Interpreter
from odsgen.generator.runtime.semantics.lanes import (
    Lane,
    Lanes,
    lane_types,
    scalar_of,
    spread,
)
from odsgen.generator.runtime.semantics.primitives import Trace, compare_floats
from odsgen.generator.runtime.semantics.terms import FALSE, Term, any_of
from odsgen.generator.runtime.types import type_functions as types
from odsgen.generator.runtime.types.type_sets import Float


class _Interpreter(Interpreter):
    def value(self, value: SSAValue) -> Lanes:
        if value not in self.values:
            if isinstance(held := constant_attribute(value), symbolic.Held):
                numbers = held.data if isinstance(held.data, Varied) else [held.data]
                element = scalar_of(value.type)
                self.values[value] = [
                    Lane(symbolic.bits_of(n, element)) for n in numbers
                ]
        return super().value(value)

    def traced(self, ops: Sequence[Operation]) -> Trace:
        self.trace = Trace()
        self.run(ops)
        return self.trace


class Pair(NamedTuple):
    """One lane of a result."""

    type: Attribute
    old: Lane
    new: Lane


class Comparison:
    """Both sides of a rule that has fired. Raises NoMeaning."""

    def __init__(
        self,
        subject: Subject,
        created: Sequence[Operation],
        values: Sequence[SSAValue],
        dialects: Sequence[ParentDialect],
    ) -> None:
        self.subject, self.values = subject, values
        interpreter = _Interpreter(dialects)
        self.inputs = dict(subject.arguments())
        interpreter.values.update(self.inputs)
        inner = interpreter.traced(subject.ops[:-1])
        root = interpreter.traced([subject.root])
        new = interpreter.traced(created)
        self.old_is_undefined = inner.undefined | root.undefined
        self.new_is_undefined = new.undefined
        self.premises = [~self.old_is_undefined, *subject.assumptions()]
        had = {
            name: inner.licences.get(name, FALSE) | root.licences.get(name, FALSE)
            for name in (*inner.licences, *root.licences)
        }
        self.gained = {
            name: FALSE if flag is had.get(name) else flag & ~had.get(name, FALSE)
            for name, flag in new.licences.items()
        }
        """The flags that allow another result, which only the replacement has."""
        self._ignores_zero_sign = root.licences.get("nsz", FALSE)
        self.is_licensed = any_of(
            [
                *inner.licences.values(),
                *(f for n, f in root.licences.items() if n != "nsz"),
            ]
        )
        """Whether the original's flags allow results that its meaning does not give."""
        self.results = [
            _paired(old.type, interpreter.value(old), interpreter.value(value))
            for old, value in zip(subject.root.results, values, strict=True)
        ]

    def faults(self) -> Iterator[Term]:
        """It is wrong where the premises and one of these hold."""
        yield (
            FALSE
            if self.new_is_undefined is self.old_is_undefined
            else self.new_is_undefined
        )
        yield any_of(self.gained.values())
        for pair in (pair for result in self.results for pair in result):
            old, new = pair.old.poison, pair.new.poison
            yield FALSE if old is new else new & ~old
            yield ~self.agrees(pair) & ~old

    def agrees(self, pair: Pair) -> Term:
        old, new = pair.old.bits, pair.new.bits
        if pair.type not in Float:
            return old.equals(new)
        is_same = compare_floats("fsame", pair.type, old, new)
        if is_same.value or self._ignores_zero_sign.value == 0:
            return is_same
        return is_same | self._ignores_zero_sign & compare_floats(
            "fequal", pair.type, old, new
        )


def _paired(type: Attribute, old: Lanes, new: Lanes) -> list[Pair]:
    if types.scalable(type):
        return [Pair(types.elem(type), old[0], new[0])]
    return list(map(Pair, lane_types(type), spread(old, type), spread(new, type)))

"""The trees of ops, with their types and attributes, that a pattern stands for."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from xdsl.ir import Attribute

from odsgen.compiler.proofs.instances import (
    ANY_VALUE,
    MOST_OPERANDS,
    Instance,
    instances_of,
)
from odsgen.compiler.proofs.universe import Universe
from odsgen.generator.runtime.rewriting import patterns
from odsgen.generator.runtime.rewriting.patterns import Match, untyped
from odsgen.generator.runtime.support.python_names import field_name
from odsgen.generator.runtime.types.type_sets import isa


class Input(NamedTuple):
    name: str
    type: Attribute
    constant: Any = None
    """The pattern in its `const(...)`."""


class Node(NamedTuple):
    """One op of a case."""

    op_class: Any
    instance: Instance
    operands: Mapping[str, Sequence[Input | Result]]


class Result(NamedTuple):
    node: Node
    number: int
    type: Attribute


def whole_op(op_class: Any) -> Match:
    """The pattern of a clause."""
    spec = op_class._definition.spec
    names = [field_name(part.name) for part in (*spec.operands, *spec.attributes)]
    return Match(op_class, **dict(zip(names, names, strict=True)))


_Bound = Mapping[str, Any]


class Cases:
    """Of a pattern. The rule's own matcher has the last word on each."""

    def __init__(self, universe: Universe, op_class: Callable[[str], Any]) -> None:
        self._universe, self._op_class = universe, op_class
        self._known: dict[Match, list[Instance]] = {}

    def of(self, pattern: Match) -> Iterator[Node]:
        for instance in self._instances(pattern):
            yield from (node for node, _ in self._nodes(pattern, instance, {}, ""))

    def _instances(self, pattern: Match) -> list[Instance]:
        if pattern in self._known:
            return self._known[pattern]
        spec, fixed, counts = pattern.definition.spec, [], []
        for attr in spec.attributes:
            part = untyped(pattern.fields.get(name := field_name(attr.name)))
            if part is None or isinstance(part, patterns.Equals):
                fixed.append((name, attr.read(None) if part is None else part.value))
        for slot in spec.operands:
            part = untyped(pattern.fields.get(name := field_name(slot.name)))
            if part is None:
                fixed.append((name, () if slot.arity == "..." else None))
            elif isinstance(part, patterns.Items):
                least = sum(not isinstance(p, patterns.Rest) for p in part.patterns)
                spare = MOST_OPERANDS * (least < len(part.patterns))
                counts.append((slot.name, range(least, least + spare + 1)))
        key = pattern.definition, self._universe, tuple(fixed), tuple(counts)
        found = self._known[pattern] = instances_of(*key)
        return found

    def _nodes(
        self, pattern: Match, instance: Instance, bound: _Bound, path: str
    ) -> Iterator[tuple[Node, _Bound]]:
        spec = pattern.definition.spec
        for name, value in instance.attributes.items():
            part = pattern.fields.get(field_name(name))
            if isinstance(part, str) and part != patterns.ANYTHING:
                earlier = bound.get(key := f"attribute {part}", value)
                if ANY_VALUE not in (earlier, value) and earlier != value:
                    return
                bound = {**bound, key: value}
        partials: list[tuple[dict[str, Any], _Bound]] = [({}, bound)]
        for slot in spec.operands:
            part = pattern.fields.get(field_name(slot.name), patterns.ANYTHING)
            given, name = instance.types[slot.name], path + slot.name
            partials = [
                ({**operands, slot.name: values}, after)
                for operands, before in partials
                for values, after in self._values(part, given, before, name)
            ]
        for operands, after in partials:
            node = Node(self._op_class(pattern.name), instance, operands)
            index = 0
            for slot in spec.results:
                part, given = (
                    pattern.fields.get(field_name(slot.name)),
                    instance.types[slot.name],
                )
                if isinstance(part, patterns.Of) and not all(
                    isa(t, part.type) for t in given
                ):
                    break
                if isinstance(name := untyped(part), str) and name != patterns.ANYTHING:
                    results = [Result(node, index + n, t) for n, t in enumerate(given)]
                    after = {**after, name: results}
                index += len(given)
            else:
                yield node, after

    def _values(
        self, pattern: Any, given: Sequence[Attribute], bound: _Bound, name: str
    ) -> Iterator[tuple[list[Any], _Bound]]:
        """The operands of those types that the pattern stands for."""
        match pattern:
            case patterns.Of(inner, allowed):
                if all(isa(type, allowed) for type in given):
                    yield from self._values(inner, given, bound, name)
            case patterns.Rest(inner):
                yield from self._values(inner, given, bound, name)
            case patterns.Items(patterns=[]):
                yield from [] if given else [([], bound)]
            case patterns.Items(patterns=[first, *others]):
                taken = len(given) if isinstance(first, patterns.Rest) else 1
                for head, after in self._values(first, given[:taken], bound, name):
                    rest = patterns.Items(*others), given[taken:], after, f"{name}_"
                    yield from (
                        (head + tail, last) for tail, last in self._values(*rest)
                    )
            case str() if pattern in bound:
                if [value.type for value in bound[pattern]] == list(given):
                    yield bound[pattern], bound
            case str():
                stem = name if pattern == patterns.ANYTHING else pattern
                suffixes = [""] if len(given) == 1 else map(str, range(len(given)))
                found = [
                    Input(stem + n, t) for n, t in zip(suffixes, given, strict=True)
                ]
                yield found, (
                    bound if pattern == patterns.ANYTHING else {**bound, pattern: found}
                )
            case patterns.Const(inner) if given:
                is_named = isinstance(inner, str) and inner != patterns.ANYTHING
                yield [Input(inner if is_named else name, given[0], inner)], bound
            case Match() if given:
                for instance in self._instances(pattern):
                    slots = pattern.definition.spec.results
                    results = [t for slot in slots for t in instance.types[slot.name]]
                    for index in (n for n, t in enumerate(results) if t == given[0]):
                        for node, after in self._nodes(
                            pattern, instance, bound, f"{name}_"
                        ):
                            yield [Result(node, index, given[0])], after

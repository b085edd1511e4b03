"""The types and attributes at which a pattern is proven."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from enum import Flag
from functools import cache, partial
from itertools import islice, permutations, product
from typing import Any, NamedTuple

from xdsl.dialects.builtin import DYNAMIC_INDEX, ComplexType
from xdsl.ir import Attribute
from xdsl.utils.exceptions import VerifyException

from odsgen.generator.runtime.bases.enums import EnumKind
from odsgen.generator.runtime.expressions.functions import as_list
from odsgen.generator.runtime.expressions.scope import Scope, Typed
from odsgen.generator.runtime.fields import kinds, list_kinds
from odsgen.generator.runtime.fields.declarations import Attr, Slot
from odsgen.generator.runtime.ops.definition import Definition
from odsgen.generator.runtime.ops.traits import Elementwise
from odsgen.generator.runtime.rewriting import patterns
from odsgen.generator.runtime.rewriting.patterns import Match, untyped
from odsgen.generator.runtime.semantics.terms import NoMeaning
from odsgen.generator.runtime.support.environment import UNDEFINED, Unknown
from odsgen.generator.runtime.support.python_names import field_name
from odsgen.generator.runtime.types import type_functions as types
from odsgen.generator.runtime.types.type_sets import TypeSet, as_set, isa

Universe = tuple[Attribute, ...]
"""The types that an open set is tried at."""


def _scalars(names: str) -> Universe:
    found: Any = map(types.scalar_named, names.split())
    return tuple(found)


def _vectors(shapes: Iterable[Sequence[int]], elements: Universe) -> Universe:
    return tuple(types.vector(shape, each) for shape in shapes for each in elements)


_SCALARS = _scalars("i8 i1 i13 i16 i32 i64 index f32 f16 bf16 f64")
_PAIRS: Any = _scalars("f32 f64")
_FOR_ALL = (
    *_SCALARS,
    *_vectors([[2]], _SCALARS),
    *_scalars("si8 ui8"),
    *map(ComplexType, _PAIRS),
)
_SHAPES = (
    *_vectors([[], [4], [2, 2]], _scalars("i8 i1 f32")),
    *_vectors([[1], [3], [1, 2], [2, 3], [2, 1, 2]], _scalars("i8")),
)
_LANES = _scalars("i8 i16 i32 i64 f16 bf16 f32 f64")
RARE = (
    *_scalars("i4 i24 i128 f128 f8E5M2 f8E4M3FN f8E4M3FNUZ f4E2M1FN"),
    *(types.vector(n // types.bits(e), e) for n in (64, 128, 256) for e in _LANES),
    *_vectors([[8], [16]], _scalars("i1")),
)
"""For a rule that applies at none of the usual types."""

_ENTRIES = (0, 1, 2, -1, DYNAMIC_INDEX)
_LISTS = [(), *zip(_ENTRIES), *product(_ENTRIES, repeat=2), *permutations(range(3))]
_MOST_OPERANDS = 3
_MOST_LISTED = 256

ANY_VALUE: Any = object()
"""An attribute that is symbolic."""


class Instance(NamedTuple):
    """An op's types, by operand or result, and its attributes' values."""

    types: Mapping[str, tuple[Attribute, ...]]
    attributes: Mapping[str, Any]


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
    index: int
    type: Attribute


def matches_in(pattern: Any) -> Iterator[Any]:
    """The pattern and all its parts."""
    yield pattern
    if isinstance(pattern, Match | patterns.Items):
        parts = (
            pattern.fields.values() if isinstance(pattern, Match) else pattern.patterns
        )
        yield from (found for part in parts for found in matches_in(part))
    elif isinstance(pattern, patterns.Of | patterns.Rest):
        yield from matches_in(pattern.pattern)


def listed_types(definition: Definition) -> Iterator[Attribute]:
    """Those that an op spells out, which the ops around it must be tried at."""
    spec = definition.spec
    cells = [
        c
        for row in (spec.overloads.rows if spec.overloads else ())
        for c in row.values()
    ]
    cells += [slot.type for slot in (*spec.operands, *spec.results)]
    return (cell for cell in cells if isinstance(cell, Attribute))


def universe_of(pattern: Match) -> Universe:
    found = list(_FOR_ALL)
    for part in matches_in(pattern):
        if isinstance(part, Match):
            found += () if part.definition.has(Elementwise) else _SHAPES
            found += listed_types(part.definition)
        elif isinstance(part, patterns.Of):
            found += as_set(part.type).members or ()
    return tuple(dict.fromkeys(found))


def whole_op(op_class: Any) -> Match:
    """The pattern of a clause."""
    spec = op_class._definition.spec
    names = [field_name(part.name) for part in (*spec.operands, *spec.attributes)]
    return Match(op_class, **dict(zip(names, names, strict=True)))


class _Undecided(Exception):
    def __init__(self, name: str, options: Sequence[Any]) -> None:
        self.name, self.options = name, options


class _Draft(Scope):
    """An op of which each part is decided only when an expression reads it."""

    def __init__(
        self, options: Mapping[str, Callable[[_Draft], Any]], chosen: Mapping[str, Any]
    ) -> None:
        super().__init__()
        self._options, self._chosen = options, chosen

    def __getattr__(self, name: str) -> Any:
        if name not in self._chosen and name in self._options:
            raise _Undecided(name, self._options[name](self))
        if (found := self._chosen.get(name, ANY_VALUE)) is ANY_VALUE:
            raise Unknown(f"`{name}` is not known yet")
        return found


def _slot_options(
    slot: Slot, universe: Universe, counts: Iterable[int] | None, draft: _Draft
) -> list[Any]:
    wanted: Any = slot.type
    if wanted is None:
        wanted = draft._chosen[f"type of {slot.name}"]
    elif isinstance(wanted, str):
        wanted = getattr(draft, field_name(wanted))
    elif callable(wanted):
        wanted = wanted(draft)
    if isinstance(wanted, tuple):
        return [tuple(map(Typed, wanted))]
    each = [Typed(type) for type in _members(wanted, universe)]
    if slot.arity != "...":
        return [None] * bool(slot.arity) + each
    lengths = range(_MOST_OPERANDS + 1) if counts is None else counts
    return list(dict.fromkeys((one,) * n for n in lengths for one in each))


def _members(allowed: TypeSet | Attribute, universe: Universe) -> Sequence[Attribute]:
    return as_set(allowed).members or [t for t in universe if isa(t, allowed)]


def _attribute_options(attr: Attr, draft: _Draft) -> list[Any]:
    kind = attr.kind
    found: list[Any]
    if kind is kinds.UNIT:
        return [False, True]
    if kind is kinds.BOOL:
        found = [False, True]
    elif isinstance(kind, EnumKind):
        found = [ANY_VALUE] if issubclass(kind.cases, Flag) else list(kind.cases)
    elif isinstance(kind, kinds.Number):
        found = _few(attr, draft) or [ANY_VALUE]
    elif attr.generic:
        found = [ANY_VALUE]
    elif isinstance(kind, list_kinds.Array) and isinstance(kind.item, kinds.Number):
        found = list(_LISTS)
        if allowed := _few(attr, draft):
            ends = dict.fromkeys(allowed[:3] + allowed[-3:])
            found += product(ends, repeat=2)
            found = [each for each in dict.fromkeys(found) if {*each} <= {*allowed}]
    elif attr.default is not None and not attr.kind.start:
        return [attr.read(None)]
    else:
        raise NoMeaning(f"the values of `{attr.name}` cannot be listed")
    return [None] * attr.optional + found


def _few(attr: Attr, draft: _Draft) -> list[Any]:
    """The integers that it allows, if they are few."""
    try:
        found = (
            list(islice(attr.allowed(draft), _MOST_LISTED + 1)) if attr.allowed else []
        )
    except (Unknown, *UNDEFINED):
        return []
    return found if len(found) <= _MOST_LISTED else []


def _search(
    options: Mapping[str, Callable[[_Draft], Any]],
    chosen: Mapping[str, Any],
    tests: Sequence[Callable[[_Draft], Any]],
) -> Iterator[Mapping[str, Any]]:
    draft = _Draft(options, chosen)
    for at, test in enumerate(tests):
        try:
            if not test(draft):
                return
        except _Undecided as open_:
            for option in open_.options:
                yield from _search(options, {**chosen, open_.name: option}, tests[at:])
            return
        except Unknown:
            continue
        except (VerifyException, *UNDEFINED):
            return
    if chosen.keys() >= options.keys():
        yield chosen


@cache
def _instances(
    definition: Definition,
    universe: Universe,
    fixed: tuple[tuple[str, Any], ...],
    counts: tuple[tuple[str, range], ...],
) -> list[Instance]:
    """Those that the `verify` clauses allow. Asking them early prunes the search."""
    spec = definition.spec
    slots = (*spec.operands, *spec.results)
    options: dict[str, Callable[[_Draft], Any]] = {}
    for name, allowed in spec.generics.items():
        options[field_name(name)] = partial(lambda t, _: _members(t, universe), allowed)
    for attr in spec.attributes:
        options[field_name(attr.name)] = partial(_attribute_options, attr)
    for slot in slots:
        lengths = dict(counts).get(slot.name)
        options[field_name(slot.name)] = partial(_slot_options, slot, universe, lengths)
    tests = [check.holds for check in spec.checks]
    tests += [partial(lambda n, draft: [getattr(draft, n)], name) for name in options]
    found = []
    for row in spec.overloads.rows if spec.overloads else [{}]:
        given = {
            f"type of {name}" if name in definition.slots else field_name(name): cell
            for name, cell in row.items()
        }
        for chosen in _search(options, given | dict(fixed), tests):
            values = {s.name: chosen[field_name(s.name)] for s in slots}
            values = {n: (v,) if isinstance(v, Typed) else v for n, v in values.items()}
            found.append(
                Instance(
                    {n: tuple(t.type for t in as_list(v)) for n, v in values.items()},
                    {a.name: chosen[field_name(a.name)] for a in spec.attributes},
                )
            )
    return found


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
                spare = _MOST_OPERANDS * (least < len(part.patterns))
                counts.append((slot.name, range(least, least + spare + 1)))
        key = pattern.definition, self._universe, tuple(fixed), tuple(counts)
        found = self._known[pattern] = _instances(*key)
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

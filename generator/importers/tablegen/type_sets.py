"""Turns a condition on a type into the set of `.ods` that says it most plainly."""

from __future__ import annotations

from collections.abc import Sequence
from copy import copy
from functools import cached_property

from odsgen.generator.importers.tablegen import cpp
from odsgen.generator.importers.tablegen.context import Context
from odsgen.generator.importers.tablegen.items import Item
from odsgen.generator.importers.tablegen.predicates import (
    Translator,
    Untranslatable,
    condition_on,
)
from odsgen.generator.importers.tablegen.records import Record
from odsgen.generator.importers.tablegen.terms import (
    ANY,
    FALSE,
    SELF,
    TRUE,
    Atom,
    Call,
    Comprehension,
    Infix,
    List,
    Member,
    Term,
    all_of,
    any_of,
    atom,
    call,
    equal_to,
    isa,
    isa_set,
    negated,
    number_of,
    union,
    weakened,
)
from odsgen.generator.runtime.types.type_functions import scalar_named

_CONTAINERS = {
    "Vector": "vector_of",
    "MemRef": "memref_of",
    "Tensor": "tensor_of",
    "Complex": "complex_of",
}
_BROAD = ("Shaped", "Unranked", "LLVMType")
_SIZED = {"Tensor", "MemRef", "Shaped", "Unranked"}
_LONGEST_UNNAMED = 30
_ELEMENT = Member(SELF, "elem")
_RANK = Member(SELF, "rank")
_RANKED = negated(isa(SELF, "Unranked"))
_SCALABLE = Member(SELF, "scalable")


class TypeSets:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._conditions: dict[str, Term] = {}

    def condition(self, constraint: Record) -> Term:
        if constraint.name not in self._conditions:
            built = self.built_by(constraint["builderCall"])
            found = condition_on(self._context, constraint, "type")
            self._conditions[constraint.name] = isa(SELF, built) if built else found
        return self._conditions[constraint.name]

    def is_narrowed(self, constraint: Record) -> bool:
        """Whether its predicate accepts more than the one type that it builds."""
        if (built := self.built_by(constraint["builderCall"])) is None:
            return False
        found = weakened(condition_on(self._context, constraint, "type"))
        whole = isa_set(found)
        return found == TRUE or len(found.split("or")) > 1 or whole not in (None, built)

    def may_be_dynamic(self, constraint: Record) -> bool:
        """Whether it may accept a tensor or a memref."""
        choices = weakened(self.condition(constraint)).split("or")
        sets = ({str(isa_set(test)) for test in c.split("and")} for c in choices)
        return any(found - {"None"} <= _SIZED for found in sets)

    def built_by(self, code: str | None) -> Term | None:
        """The type that C++ makes, as for a buildable constraint."""
        try:
            node = cpp.parse(code or "")
            return Translator(self._context, {}).value(node, "type").term
        except Untranslatable:
            return None

    def allowed(self, condition: Term, named: Record | None = None) -> Term:
        """The set, under the name of its TableGen constraint if it is long."""
        known = weakened(condition)
        known = TRUE if known == FALSE else known
        if known in self._context.aliases:
            return atom(self._context.aliases[known].title)
        found = self._set(known)
        named = named if named and not named.is_anonymous else self._names.get(known)
        if named is None or len(str(found)) <= _LONGEST_UNNAMED:
            return found
        name = self._context.new_name(named.name)
        item = self._context.aliases[known] = Item(name, named)
        item.head = f"alias {name} = {found}"
        return atom(name)

    def intersection(self, sets: Sequence[Term]) -> Term:
        choices = [set(found.split("|")) for found in sets]
        for found, members in zip(sets, choices, strict=True):
            if all(members <= other for other in choices):
                return found
        return _narrowed(sets[0], [isa(SELF, other) for other in sets[1:]])

    @cached_property
    def _names(self) -> dict[Term, Record]:
        """Named constraints by their meaning, since a predicate has lost its parts' names."""
        # These are only looked at, so what they would need is not missed.
        aside = copy(self._context)
        aside.missing = set()
        records = reversed(self._context.records.instances("TypeConstraint"))
        sets = TypeSets(aside)
        return {weakened(sets.condition(r)): r for r in records if not r.is_anonymous}

    def _set(self, condition: Term) -> Term:
        if len(alternatives := condition.split("or")) > 1:
            return _merged([self._set(part) for part in alternatives])
        tests = [test for test in condition.split("and") if test != TRUE]
        sets = filter(None, map(isa_set, tests))
        base = min(sets, key=lambda found: str(found) in _BROAD, default=None)
        choices = [
            t for t in tests if len(t.split("or")) > 1 and any(map(isa_set, t.walk()))
        ]
        if choices and (base is None or str(base) in _BROAD):
            rest = [test for test in tests if test != choices[0]]
            if all(map(isa_set, kinds := choices[0].split("or"))):
                return _merged([self._set(all_of([kind, *rest])) for kind in kinds])
            return _narrowed(self.allowed(choices[0]), rest)
        if base is None:
            return _narrowed(ANY, tests)
        remaining = _given(isa(SELF, base), all_of(tests))
        tests = [test for test in remaining.split("and") if test != TRUE]
        if str(base) in _CONTAINERS:
            return self._container(str(base), tests)
        match str(base), tests:
            case "Tuple", [
                Comprehension("all", item, items, body)
            ] if not body.mentions(SELF):
                members = self.allowed(body.replaced(item, SELF))
                if items == Member(SELF, "types"):
                    return call("tuple_of", members)
                if items == call("leaves", SELF):
                    return call("tuple_of", members, nested=TRUE)
        return _narrowed(base, tests)

    def _container(self, kind: str, tests: list[Term]) -> Term:
        inner = [test for test in tests if _is_about_element(test)]
        elements = self.allowed(all_of(inner).replaced(_ELEMENT, SELF))
        implied = [isa(SELF, "Shaped"), *inner]
        ranks = next(filter(None, (_choices(test, "rank") for test in tests)), [])
        rank = ranks[0] if len(ranks) == 1 else None
        if rank is not None:
            implied += (t for t in tests if _choices(t, "rank") == ranks)
            implied += (t for t in tests if _follows_from_rank(t, int(str(rank))))
        if rank is not None or kind != "Tensor":
            implied.append(_RANKED)
        rest = [test for test in tests if test not in implied]
        if kind == "Vector" and (exact := _exact_vectors(elements, rank, rest)):
            return exact
        if elements == ANY and rank is None:
            return _narrowed(atom(kind), rest)
        keywords = {} if rank is None else {"rank": rank}
        return _narrowed(call(_CONTAINERS[kind], elements, **keywords), rest)


def readable(term: Term) -> Term:
    """With choices about one thing as one test, and short names for what loops bind."""

    def change(found: Term) -> Term | None:
        match found:
            case Atom(name):
                return atom(name.removeprefix("each_"))
            case Infix("or", (Call("isa", (type, _)), *_) as tests):
                sets = [*filter(None, (isa_set(test, type) for test in tests))]
                if len(sets) == len(tests):
                    return isa(readable(type), union(sets))
            case Infix("or", (Infix("==", (subject, _)), *_)):
                if len(choices := equal_to(found, subject)) > 2:
                    return call("contains", List(tuple(choices)), readable(subject))
        return None

    return term.mapped(change)


def is_one_type(allowed: Term) -> bool:
    return isinstance(allowed, Atom) and (
        "<" in allowed.text or scalar_named(allowed.text) is not None
    )


def _given(fact: Term, test: Term) -> Term:
    """The test, without its own checks of what is known already."""
    match test:
        case Infix("and" | "or" as operator, operands):
            join = all_of if operator == "and" else any_of
            return join(_given(fact, part) for part in operands)
    return TRUE if test == fact else test


def _is_about_element(test: Term) -> bool:
    return not test.replaced(_ELEMENT, ANY).mentions(SELF)


def _narrowed(base: Term, tests: Sequence[Term]) -> Term:
    if not tests:
        return base
    body = readable(all_of(tests)).replaced(SELF, atom("T"))
    return Comprehension("where", atom("T"), base, body)


def _choices(test: Term, field: str) -> list[Term]:
    """The numbers in `T.field == 1 or T.field == 2`."""
    numbers = equal_to(test, Member(SELF, field))
    return numbers if all(str(number).isdigit() for number in numbers) else []


def _follows_from_rank(test: Term, rank: int) -> bool:
    match test:
        case Infix(">" | ">=" as operator, (subject, limit)) if subject == _RANK:
            least = number_of(limit)
            return least is not None and rank >= least + (operator == ">")
    return False


def _exact_vectors(elements: Term, rank: Term | None, tests: list[Term]) -> Term | None:
    """The list of them, where the tests leave only a few."""
    members = elements.split("|")
    scalable = _SCALABLE in tests
    sizes = [test for test in tests if test not in (_SCALABLE, negated(_SCALABLE))]
    if not all(map(is_one_type, members)) or (len(sizes), len(tests)) != (1, 2):
        return None
    lanes = _choices(sizes[0], "lanes") if rank == atom(1) else []
    match equal_to(sizes[0], Member(SELF, "shape")):
        case [List((size,))]:
            lanes = [size]
    if not lanes:
        return None
    if len(lanes) == len(members) == 1:
        return atom(f"vector<{f'[{lanes[0]}]' if scalable else lanes[0]}x{elements}>")
    keywords = {"scalable": TRUE} if scalable else {}
    return call("vectors", elements, lanes=union(lanes), **keywords)


def _merged(sets: list[Term]) -> Term:
    """Their union, with `like(S)` for S and its vectors and tensors."""
    parts = list(union(sets).split("|"))
    for vectors in tuple(parts):
        match vectors:
            case Call("vector_of", (elements,)):
                alike = [vectors, call("tensor_of", elements), *elements.split("|")]
                if all(part in parts for part in alike):
                    parts = [call("like", elements) if p in alike else p for p in parts]
    return union(parts)

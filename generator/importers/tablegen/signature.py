"""An op's operands and results, and the traits that tie their types together."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import takewhile

from attrs import define, evolve

from odsgen.generator.importers.tablegen import cpp
from odsgen.generator.importers.tablegen.attributes import Attributes
from odsgen.generator.importers.tablegen.context import Context
from odsgen.generator.importers.tablegen.declared import Attribute
from odsgen.generator.importers.tablegen.items import Item, fresh
from odsgen.generator.importers.tablegen.parametrics import declarations
from odsgen.generator.importers.tablegen.predicates import (
    Translator,
    Untranslatable,
    Value,
)
from odsgen.generator.importers.tablegen.records import Record
from odsgen.generator.importers.tablegen.terms import (
    ANY,
    SELF,
    TRUE,
    Call,
    Comprehension,
    Member,
    Term,
    any_of,
    atom,
    call,
    infix,
    isa,
    negated,
    quoted,
)
from odsgen.generator.importers.tablegen.type_sets import TypeSets, is_one_type

_TYPED_KINDS = ("Attribute", "any_float", "any_integer", "elements", "typed")
_GENERIC_NAMES = "TUVWXYZ"


@define(eq=False)
class Slot:
    """An operand or a result."""

    name: str
    constraint: Record
    arity: str
    doc: str
    effects: Sequence[Record]
    type: Term = ANY
    sizes: str | None = None
    is_computed: bool = False

    def __str__(self) -> str:
        if self.sizes:
            return f"{self.name}: list({self.type}, sizes = {quoted(self.sizes)})..."
        is_union = len(self.type.split("|")) > 1
        type = f"({self.type})" if self.arity and is_union else self.type
        return f"{self.name}: {type}{self.arity}"


_Part = Slot | Attribute


class Signature:
    def __init__(self, context: Context, sets: TypeSets, item: Item) -> None:
        self._context = context
        self._sets = sets
        self._item = item
        self.operands: list[Slot] = []
        self.attributes: list[Attribute] = []
        self._generics: dict[str, Term] = {}
        self._classes: list[list[Slot | Attribute]] = []
        self._derived: dict[Slot, tuple[Slot | Attribute, Term]] = {}
        self._settled: dict[str, Term | None] = {}
        self._given: dict[Slot, Term] = {}
        op = item.record
        fields = ("arguments", "results", "regions", "successors")
        self._taken = {name for field in fields for name, _ in op[field] if name}
        # A list of lists declares the attribute that holds its sizes.
        sizes = {(a["constraint"] or a)["segmentAttrName"] for _, a in op["arguments"]}
        for name, argument in op["arguments"]:
            if not name or name not in sizes:
                self._add_argument(name, argument)
        self.results = [self._slot(n, "result", found) for n, found in op["results"]]
        parts: list[_Part] = [*self.operands, *self.attributes, *self.results]
        self.parts = {part.name: part for part in parts}

    def name(self, given: str | None, usual: str) -> str:
        self._taken.add(name := given or fresh(usual, self._taken))
        return name

    def _add_argument(self, name: str | None, argument: Record) -> None:
        constraint = argument["constraint"] or argument
        if constraint.isa("TypeConstraint"):
            self.operands.append(self._slot(name, "operand", argument))
        elif constraint.isa("DerivedAttr"):
            self._item.lose("C++ helper", f"the derived attribute `{name}`")
        else:
            reader = Attributes(self._context, self._sets, self._item)
            found = reader.of_op(self.name(name, "attribute"), constraint)
            found.doc = argument["summary"] * argument.isa("OpVariable")
            self.attributes.append(found)
            if argument["decorators"]:
                self._item.lose("effect", f"the effects on the symbol `{name}`")

    def _slot(self, name: str | None, usual: str, record: Record) -> Slot:
        constraint = record["constraint"] or record
        arity = (
            "..." if constraint.isa("Variadic") else "?" * constraint.isa("Optional")
        )
        return Slot(
            self.name(name, usual),
            constraint["baseType"] if arity else constraint,
            arity,
            record["summary"] * record.isa("OpVariable"),
            record["decorators"] or (),
            sizes=constraint["segmentAttrName"],
        )

    def translator(self, **more: Value) -> Translator:
        names = {f"${name}": value_of(part) for name, part in self.parts.items()}
        for noun, slots in (("Operand", self.operands), ("Result", self.results)):
            fixed = list(takewhile(lambda slot: not slot.arity, slots))
            names |= {f"get{noun}({at})": value_of(s) for at, s in enumerate(fixed)}
            if fixed == slots:
                names[f"getNum{noun}s()"] = Value(atom(len(slots)), "int")
        return Translator(self._context, names | {f"${k}": v for k, v in more.items()})

    def share_type(self, parts: Iterable[Slot | Attribute]) -> None:
        joined = list(parts)
        for part in list(joined):
            if isinstance(part, Attribute) and part.kind not in _TYPED_KINDS:
                joined.remove(part)
                self._item.lose(
                    "constraint", f"that the type of `{part.name}` decides another"
                )
        for known in list(self._classes):
            if any(one is other for one in known for other in joined):
                self._classes.remove(known)
                joined = known + joined
        self._classes.append(list({part.name: part for part in joined}.values()))

    def share_types(self, lists: Sequence[Slot]) -> None:
        """Variadics that match item by item. The first operand among them decides."""
        first, *others = sorted(lists, key=[*self.operands, *self.results].index)
        self._given |= {slot: call("types", atom(first.name)) for slot in others}

    def may_be_dynamic(self) -> bool:
        """Whether all its values may be tensors or memrefs, and there may be two."""
        slots = [*self.operands, *self.results]
        is_several = len(slots) > 1 or any(slot.arity == "..." for slot in slots)
        return is_several and all(
            self._sets.may_be_dynamic(s.constraint) for s in slots
        )

    def is_generic(self, name: str) -> bool:
        return name in self._generics

    def loosened(self) -> str:
        """With the same parts, but no constraints."""
        operands, results = (
            declarations(evolve(slot, type=ANY) for slot in slots)
            for slots in (self.operands, self.results)
        )
        attributes = declarations(found.loosened() for found in self.attributes)
        return f"({operands}{attributes and '; '}{attributes}) -> ({results})"

    def type_results_by(self, attribute: Attribute) -> None:
        if not attribute.kind.startswith("Type"):
            self.share_type([attribute, *self.results])
            return
        self._given |= {slot: atom(attribute.name) for slot in self.results}

    def derive_type(self, source: str, target: str, code: str) -> bool:
        """`TypesMatchWith`. False where it cannot stand in the signature."""
        first, second = self.parts.get(source), self.parts.get(target)
        if first is None or not isinstance(second, Slot) or second in self._derived:
            return False
        try:
            translator = self.translator(_self=Value(SELF, "type"))
            found = translator.value(cpp.parse(code), "type", "types")
        except Untranslatable:
            return False
        if isinstance(first, Slot) and (first.arity, second.arity, found.term) == (
            "...",
            "...",
            SELF,
        ):
            self._given[second] = call("types", atom(first.name))
            return True
        if first.arity == "..." or found.term == SELF:
            is_same = found.term == SELF and "..." not in (first.arity, second.arity)
            if is_same:
                self.share_type([first, second])
            return is_same
        self._derived[second] = first, found.term
        self.share_type([first])
        self.share_type([second])
        return True

    def settle(self) -> None:
        """Gives every slot its type, once all the traits have had their say."""
        for slot in (*self.operands, *self.results):
            condition = self._sets.condition(slot.constraint)
            self._item.lose_conditions(condition, f"the type of `{slot.name}`")
            slot.type = self._sets.allowed(condition, slot.constraint)
            if self._sets.is_narrowed(slot.constraint):
                text = f"that `{slot.name}` may have another type than {slot.type}"
                self._item.lose("constraint", text)
            if slot in self._given:
                self._require(slot, slot.type)
                slot.type = self._given[slot]
        for name in self.parts:
            self._settle(name)

    def _settle(self, name: str) -> Term | None:
        """The type of that part's class; None for one that is being worked out."""
        parts = next((c for c in self._classes if any(p.name == name for p in c)), [])
        if not parts or name in self._settled:
            return self._settled.get(name)
        self._settled |= {part.name: None for part in parts}
        slots = [part for part in parts if isinstance(part, Slot)]
        allowed = self._common_set(slots)
        type = self._derived_type(slots, allowed)
        for slot in slots:
            slot.is_computed = type is not None
        if type is None:
            type = allowed if self._is_exact(slots) else self._generic(allowed)
        for part in parts:
            self._settled[part.name] = type
            if isinstance(part, Slot):
                part.type = type
            elif str(type) in self._generics and not part.default:
                if part.kind not in ("typed", "Attribute"):
                    part.conditions.append(call("is_kind", SELF, atom(part.kind)))
                part.kind = str(type)
            else:
                own_type = Member(atom(part.name), "type")
                self.verify(
                    infix("==", own_type, type), f"`{part.name}` has the wrong type"
                )
        return type

    def _is_exact(self, slots: Sequence[Slot]) -> bool:
        return any(is_one_type(s.type) or s.constraint["builderCall"] for s in slots)

    def _common_set(self, slots: Sequence[Slot]) -> Term:
        for slot in slots:
            if self._is_exact([slot]):
                return slot.type
        sets = list(dict.fromkeys(slot.type for slot in slots if slot.type != ANY))
        if len(sets) < 2:
            return sets[0] if sets else ANY
        return self._sets.intersection(sets)

    def _derived_type(self, slots: Sequence[Slot], allowed: Term) -> Term | None:
        for slot in slots:
            if slot not in self._derived:
                continue
            source, formula = self._derived[slot]
            if (known := self._settle(source.name)) is None:
                continue
            del self._derived[slot]
            bound = self._generics.get(str(known), known)
            elements = bound.arguments[:1] if isinstance(bound, Call) else ()
            if formula != Member(SELF, "elem") or allowed not in elements:
                self._require(slot, allowed)
            return formula.replaced(SELF, known)
        return None

    def _require(self, slot: Slot, allowed: Term) -> None:
        """Its own constraint, where its type follows from another part."""
        test = isa(Member(atom(slot.name), "type"), allowed)
        if slot.arity == "...":
            types = call("types", atom(slot.name))
            test = Comprehension("all", atom("t"), types, isa(atom("t"), allowed))
        if allowed != ANY:
            self.verify(test, f"`{slot.name}` must be {slot.constraint['summary']}")

    def _generic(self, allowed: Term) -> Term:
        taken = self._taken | {*self._generics}
        name = next((n for n in _GENERIC_NAMES if n not in taken), fresh("T", taken))
        self._generics[name] = allowed
        return atom(name)

    def verify(self, condition: Term, message: str) -> None:
        """Adds a check, which an op without one of the optional parts in it passes."""
        absent = [
            negated(call("present", atom(name)))
            for name, part in self.parts.items()
            if part.arity == "?" and condition.mentions(Member(atom(name), "type"))
        ]
        if (whole := any_of([*absent, condition])) != TRUE:
            self._item.verify(whole, message)

    def __str__(self) -> str:
        generics = ", ".join(
            name if bound == ANY else f"{name}: {bound}"
            for name, bound in self._generics.items()
        )
        attributes = f"; {declarations(self.attributes)}" if self.attributes else ""
        results = f" -> ({declarations(self.results)})" if self.results else ""
        if [(slot.name, slot.doc) for slot in self.results] == [("result", "")]:
            results = f" -> {str(self.results[0]).removeprefix('result: ')}"
        return f"{generics and f'[{generics}]'}({declarations(self.operands)}{attributes}){results}"


def value_of(part: Slot | Attribute) -> Value:
    name = atom(part.name)
    presence = call("present", name) if part.arity == "?" else TRUE
    if isinstance(part, Slot):
        return Value(name, "values" if part.arity == "..." else "value", None, presence)
    if part.kind in ("unit", "bool"):
        return Value(name, "bool")
    if part.enum:
        return Value(name, "attr", part.enum.info, presence, part.enum.name)
    sort = "type" if part.kind.startswith("Type") else "attr"
    return Value(name, sort, None, presence)

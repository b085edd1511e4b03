"""An op's traits: as traits, as effects, as types in its signature, or as checks."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from odsgen.generator.importers.tablegen import cpp
from odsgen.generator.importers.tablegen.context import Context, full_name
from odsgen.generator.importers.tablegen.items import KEYWORDS, Item, name_text
from odsgen.generator.importers.tablegen.op_interfaces import ANSWERED, inline_body
from odsgen.generator.importers.tablegen.records import Record
from odsgen.generator.importers.tablegen.signature import Signature, Slot
from odsgen.generator.importers.tablegen.terms import (
    FALSE,
    Comprehension,
    Member,
    Term,
    all_of,
    atom,
    call,
    infix,
    weakened,
)
from odsgen.generator.importers.tablegen.type_sets import readable

# By the name of the trait or the interface in C++.
_TRAITS = {
    "AlwaysSpeculatableImplTrait": "AlwaysSpeculatable",
    "HasRecursiveMemoryEffects": "RecursiveMemoryEffects",
    "RecursivelySpeculatableImplTrait": "RecursivelySpeculatable",
    "HasOnlyGraphRegion": "GraphRegion",
    "SymbolOpInterface": "Symbol",
    "IsCommutative": "Commutative",
    "IsIdempotent": "Idempotent",
    "IsInvolution": "Involution",
    "IsIsolatedFromAbove": "IsolatedFromAbove",
    "IsTerminator": "Terminator",
    "AffineScope": "AffineScope",
    "ConstantLike": "ConstantLike",
    "Elementwise": "Elementwise",
    "NoTerminator": "NoTerminator",
    "ReturnLike": "ReturnLike",
    "SingleBlock": "SingleBlock",
    "SymbolTable": "SymbolTable",
    "SameVariadicOperandSize": "SameVariadicOperandSize",
    "SameVariadicResultSize": "SameVariadicResultSize",
}
_PURE = {"NoMemoryEffect", "AlwaysSpeculatable"}
# What the signature, or another trait that always comes with these, says already.
_IMPLIED = {
    "ArgAndResultAttrsOpInterface",
    "BranchOpInterface",
    "NoRegionArguments",
    "Scalarizable",
    "Tensorizable",
    "Vectorizable",
}
_SEGMENTED = {
    "AttrSizedOperandSegments": "operands",
    "AttrSizedResultSegments": "results",
}
_VERBS = {"Read": "reads", "Write": "writes", "Allocate": "allocates", "Free": "frees"}
_ANY_RESOURCE = "SideEffects::DefaultResource"
_SAME = re.compile(r"Same(?:Operands(AndResult)?(Shape|ElementType|Rank))")


def _listed(names: Iterable[str]) -> str:
    return ", ".join(dict.fromkeys(names))


def _may_carry_nothing(op: Record | None) -> bool:
    arguments = [found for _, found in op["arguments"]] if op else []
    constraints = (found["constraint"] or found for found in arguments)
    return all(c.isa("Variadic", "Optional") or c["isOptional"] for c in constraints)


def _by_convention(cpp_class: str) -> str | None:
    """`ns::SomeThingOp` is `ns.some_thing`. `check` refuses it if there is no such op."""
    found = re.fullmatch(r"(?:(\w+)::)?(\w+)Op", cpp.plain(cpp_class))
    if found is None:
        return None
    name = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", found[2])
    return f"{found[1] or 'builtin'}.{name}".lower()


def _is_plain_function(op: Record, signature: Signature) -> bool:
    """Whether it has the parts of `func.func`, and a parser in C++."""
    kinds = {found.name: found.kind for found in signature.attributes}
    has_parts = (
        kinds.get("function_type") == "Type(Function)" and len(op["regions"]) == 1
    )
    required = {
        a.name
        for a in signature.attributes
        if not (a.arity or a.default or a.kind == "unit")
    }
    has_more = (
        signature.operands
        or signature.results
        or required - {"sym_name", "function_type"}
    )
    return bool(has_parts and not has_more and op["hasCustomAssemblyFormat"])


class Traits:
    def __init__(self, context: Context, signature: Signature, item: Item) -> None:
        self._context = context
        self._signature = signature
        self._item = item
        self.names: list[str] = []
        self.terminator: str | None = None
        self.all = {trait.cpp_name for trait in item.record.all_traits}
        self.is_function = "FunctionOpInterface" in self.all and _is_plain_function(
            item.record, signature
        )
        self._effects: dict[str, list[str]] = {}
        self._checks: list[tuple[Term, str]] = []
        self._in_cpp: list[str] = []
        for trait in item.record.all_traits:
            self._add(trait)
        for slot in (*signature.operands, *signature.results):
            self._add_effects(slot.effects, slot.name)

    def write(self) -> None:
        """Adds the clauses, and settles the signature."""
        names = list(dict.fromkeys(self.names))
        if self._effects or "MemoryEffectOpInterface" in self.all:
            names = [name for name in names if name != "NoMemoryEffect"]
        elif _PURE.issubset(names):
            names = ["Pure", *(name for name in names if name not in _PURE)]
        if names:
            self._item.clauses.append(f"is {', '.join(names)}")
        # Where C++ has a say in the effects, those that are listed may be too few.
        if "MemoryEffectOpInterface" not in self.all:
            for verb, subjects in self._effects.items():
                self._item.clauses.append(f"{verb} {_listed(subjects)}")
        self._signature.settle()
        for condition, message in self._checks:
            self._signature.verify(readable(condition), message)
        if self._in_cpp:
            self._item.lose("interface", f"the C++ of {_listed(self._in_cpp)}")

    def _add(self, trait: Record) -> None:
        name, signature = trait.cpp_name, self._signature
        if trait.isa("SideEffectsTraitBase"):
            self.names += ["NoMemoryEffect"] * trait.isa("MemoryEffects")
            self._add_effects(trait["effects"], "memory")
        elif trait.isa("PredTrait"):
            self._add_predicate(trait)
        elif name in _TRAITS:
            self.names.append(_TRAITS[name])
        elif name == "FunctionOpInterface" and self.is_function:
            self.names.append("FunctionLike")
        elif name == "RegionKindInterface" and self._has_graph_regions():
            self.names.append("GraphRegion")
        elif name == "CastOpInterface":
            self.names.append("CastLike")
            self._item.lose("verifier", "its `areCastCompatible`, which is C++")
        elif name == "SameOperandsAndResultType":
            if signature.may_be_dynamic():
                text = f"that {name} lets a dynamic size match a static one; the types must be equal"
                self._item.lose("constraint", text)
            signature.share_type([*signature.operands, *signature.results])
        elif name == "SameTypeOperands":
            signature.share_type(signature.operands)
        elif name == "FirstAttrDerivedResultType" and signature.attributes:
            signature.type_results_by(signature.attributes[0])
        elif name in _SEGMENTED:
            slots = getattr(signature, _SEGMENTED[name])
            if sum(bool(slot.arity) for slot in slots) < 2:
                self._item.lose("trait", f"{name}, since one list needs no sizes")
        elif same := _SAME.fullmatch(name):
            slots = [*signature.operands, *(signature.results if same[1] else ())]
            self._add_sameness(slots, same[2], bool(same[1]))
        elif name in ("HasParent", "SingleBlockImplicitTerminator"):
            self._add_relatives(name, trait["trait"])
        elif name not in _IMPLIED and name not in ANSWERED:
            self._in_cpp.append(name)

    def _has_graph_regions(self) -> bool:
        body = inline_body(self._item, "getRegionKind")
        return "HasOnlyGraphRegion" in self.all or body == "return RegionKind::Graph;"

    def _add_effects(self, effects: Sequence[Record], subject: str) -> None:
        for effect in effects:
            if verb := _VERBS.get((effect["effect"] or "").rpartition(":")[2]):
                self._effects.setdefault(verb, []).append(subject)
                if (resource := cpp.plain(effect["resource"])) != _ANY_RESOURCE:
                    text = (
                        f"that it {verb} only {resource}; it conflicts with any effect"
                    )
                    self._item.lose("effect", text)
            else:
                self._item.lose("effect", f"the effect {effect.title} on `{subject}`")

    def _add_relatives(self, name: str, spelling: str) -> None:
        classes = spelling.partition("<")[2].rpartition(">")[0].split(",")
        found = [self._op_named(cpp_class) for cpp_class in classes]
        ops = [name_text(op) for op in found if op]
        is_known = name == "HasParent" or self._context.class_named(classes[0])
        if len(ops) < len(found) or not is_known:
            self._in_cpp.append(cpp.plain(spelling).removesuffix("::Impl"))
        elif name == "HasParent":
            self.names.append(f"HasParent({', '.join(ops)})")
        else:
            if _may_carry_nothing(self._context.class_named(classes[0])):
                self.names.append("ImplicitTerminator")
            self.terminator = ops[0]

    def _op_named(self, cpp_class: str) -> str | None:
        op = self._context.class_named(cpp_class)
        if op is None:
            return _by_convention(cpp_class)
        if not self._context.owns(op):
            return full_name(op)
        is_keyword = op["opName"].partition(".")[0] in KEYWORDS
        return full_name(op) if is_keyword else str(op["opName"])

    def _add_predicate(self, trait: Record) -> None:
        signature = self._signature
        code = cpp.predicate_code(trait["predicate"])
        if trait.isa("AllTypesMatch") and {*trait["values"]} <= signature.parts.keys():
            parts = [signature.parts[name] for name in trait["values"]]
            lists = [p for p in parts if isinstance(p, Slot) and p.arity == "..."]
            if not lists:
                return signature.share_type(parts)
            if len(lists) == len(parts):
                return signature.share_types(lists)
        if trait.isa("TypesMatchWith") and re.search(r"equal(_to<>\(\))?\(", code):
            if signature.derive_type(trait["lhs"], trait["rhs"], trait["transformer"]):
                return
            code = code.replace("std::equal_to<>()(", "equal(")
        condition = signature.translator().condition(cpp.parse(code))
        self._item.lose_conditions(condition, f'the check "{trait["summary"]}"')
        if (known := weakened(condition)) != FALSE:
            self._checks.append((known, f"failed to verify that {trait['summary']}"))

    def _add_sameness(
        self, slots: Sequence[Slot], what: str, with_results: bool
    ) -> None:
        def same(a: Term, b: Term) -> Term:
            if what == "ElementType":
                return infix("==", Member(a, "elem"), Member(b, "elem"))
            return call(f"same_{what.lower()}", a, b)

        first = next((slot for slot in slots if not slot.arity), None)
        if first is None:
            self._in_cpp.append(f"SameOperands{'AndResult' * with_results}{what}")
            return
        model, conditions = Member(atom(first.name), "type"), list[Term]()
        for slot in slots:
            if slot.arity:
                item = atom("each_t")
                types = call("types", atom(slot.name))
                conditions.append(Comprehension("all", item, types, same(item, model)))
            elif slot is not first:
                conditions.append(same(Member(atom(slot.name), "type"), model))
        noun = what.replace("Type", " type").lower()
        whose = "operands and results" if with_results else "operands"
        self._checks.append((all_of(conditions), f"its {whose} need the same {noun}"))

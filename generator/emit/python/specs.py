"""The code that tells the runtime about an op, a rule or a target."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

from odsgen.generator.model.definitions import (
    Implementation,
    Instruction,
    Intrinsic,
    Op,
    Region,
    Retype,
    Rule,
    Slot,
    Successor,
    Table,
)
from odsgen.generator.model.expressions import Expr
from odsgen.generator.model.library import Extension, Group, Setting, Target
from odsgen.generator.model.python import (
    Python,
    call,
    listing,
    mapping,
    plain,
    row,
    string,
)
from odsgen.generator.model.python_fields import (
    attr_code,
    check_code,
    format_codes,
    trait_code,
)
from odsgen.generator.model.sorts import Ref
from odsgen.generator.runtime.support.diagnostics import Span
from odsgen.generator.runtime.support.python_names import field_name

_NEEDS_NOTHING = ("constant", "literal", "known", "list", "operator", "case", "builtin")
_NEEDS_CONTEXT = ("target_value", "is_met", "lowered")


def _is_fixed(expr: Expr) -> bool:
    """Whether it can be evaluated at once, with no op and no target."""
    return all(
        part.form in _NEEDS_NOTHING and part.value not in _NEEDS_CONTEXT
        for part in expr.walk()
    )


class Definitions:
    def __init__(self, python: Python, place: Callable[[Span], str]) -> None:
        self._python = python
        self._place = place
        self._tables: dict[Table, str] = {}

    def _value_or_formula(self, expr: Expr) -> str:
        return (self._python.code if _is_fixed(expr) else self._python.formula)(expr)

    def op(self, op: Op) -> str:
        python = self._python
        tabled = op.table.columns if op.table else ()
        generics = {generic.name for generic in op.generics}
        own = [intrinsic for intrinsic in op.intrinsics if not intrinsic.raw]
        open_generics = {
            string(generic.name): python.code(generic.bound)
            for generic in op.generics
            if not generic.is_finite
        }
        effects = (
            call(
                "ods.Effect",
                string(effect.verb),
                *([string(effect.on)] if effect.on else []),
                when=python.optional_formula(effect.guard),
            )
            for effect in op.effects
        )
        return call(
            "ods.Spec",
            generics=mapping(open_generics),
            overloads=self._table(op.table),
            llvm_overloads=self._table(op.llvm_table),
            operands=self._slots(op.operands, generics, tabled),
            attributes=listing(attr_code(python, attr) for attr in op.attributes),
            results=self._slots(op.results, generics, tabled),
            regions=listing(self._region(region, generics) for region in op.regions),
            successors=listing(map(_successor, op.successors)),
            traits=listing(trait_code(python, trait) for trait in op.traits),
            effects=listing(effects),
            interfaces=mapping(
                {python.refer(i.interface): self._answers(i) for i in op.implements}
            ),
            checks=listing(check_code(python, check) for check in op.checks),
            target_checks=listing(check_code(python, c) for c in op.target_checks),
            requires=self._value_or_formula(op.requires) if op.requires else None,
            **format_codes(python, op.format),
            folds=listing(map(self.rule, op.folds)),
            lowerings=listing(map(self.rule, op.lowerings)),
            intrinsics=listing(self.intrinsic(each, is_guarded=True) for each in own),
            instructions=self._instructions(op.instructions),
            selects=self._instructions(op.selects),
        )

    def share_table(self, table: Table, name: str) -> str | None:
        """The table's code, for which `name` stands from now on."""
        code = self._table(table)
        self._tables[table] = name
        return code

    def _table(self, table: Table | None) -> str | None:
        if table is None:
            return None
        if table not in self._tables:
            groups: dict[tuple[object, ...], list[str]] = {}
            for name, *cells in zip(table.columns, *table.rows, strict=True):
                groups.setdefault(tuple(cells), []).append(name)
            names = row(string(" ".join(group)) for group in groups.values())
            rows = (row(map(plain, cells)) for cells in zip(*groups, strict=True))
            self._tables[table] = call("DIALECT.table", names, *rows)
        return self._tables[table]

    def _slots(
        self, slots: Iterable[Slot], generics: set[str], tabled: Sequence[str] = ()
    ) -> str:
        return listing(
            call(
                "ods.Slot",
                string(slot.name),
                *([] if slot.name in tabled else [self._type(slot, generics)]),
                arity=slot.arity and string(slot.arity),
                sizes=slot.sizes and string(slot.sizes),
            )
            for slot in slots
        )

    def _type(self, slot: Slot, generics: set[str]) -> str:
        if slot.generic and slot.generic in generics:
            return string(slot.generic)
        return self._value_or_formula(slot.type)

    def _region(self, region: Region, generics: set[str]) -> str:
        slots = region.arguments
        return call(
            "ods.RegionSlot",
            string(region.name),
            arity=region.arity and string(region.arity),
            arguments=None if slots is None else self._slots(slots, generics) or "[]",
            ends=region.ends and string(region.ends),
        )

    def _answers(self, implementation: Implementation) -> str:
        answers = {
            string(field_name(a.name)): self._python.formula(a.value, *a.parameters)
            for a in implementation.answers
        }
        return mapping(answers) or "{}"

    def _text(self, text: Expr) -> str:
        is_plain = text.form == "constant"
        return (self._python.code if is_plain else self._python.formula)(text)

    def _instructions(self, instructions: Iterable[Instruction]) -> str:
        return listing(
            call(
                "ods.Instruction",
                self._text(each.text),
                when=self._python.optional_formula(each.guard),
            )
            for each in instructions
        )

    def intrinsic(self, intrinsic: Intrinsic, is_guarded: bool = False) -> str:
        formula = self._python.optional_formula
        if not is_guarded and not intrinsic.arguments:
            return string(intrinsic.name)
        return call(
            "ods.Intrinsic",
            string(intrinsic.name),
            arguments=formula(intrinsic.arguments),
            when=formula(intrinsic.guard) if is_guarded else None,
        )

    def _finder(self, op_class: Ref) -> str:
        return f"lambda: {self._python.refer(op_class)}"

    def rule(self, rule: Rule | Retype) -> str:
        guard = self._python.optional_formula(rule.guard)
        if isinstance(rule, Retype):
            return call("ods.Retype", self._finder(rule.onto), guard=guard)
        return call(
            "ods.Rule",
            string(rule.stage),
            self._python.formula(rule.replacement),
            guard=guard,
            pattern=self._python.code(rule.pattern) if rule.pattern else None,
            name=string(rule.name) if rule.pattern else None,
            place=self._place(rule.span) if rule.pattern else None,
        )

    def extension(self, extension: Extension) -> str:
        op_class = extension.op_class
        return call(
            "ods.Extension",
            string(extension.op),
            self._python.refer(extension.implementation.interface),
            self._answers(extension.implementation),
            find_class=self._finder(op_class) if op_class else None,
        )

    def target(self, target: Target) -> str:
        return call(
            "ods.TargetDefinition",
            string(target.name),
            self._entries(target.entries),
            base=self._base(target.base),
        )

    def _base(self, base: Target | str | None) -> str | None:
        if not isinstance(base, Target):
            return base and string(base)
        owner = self._python.refer(Ref(base.home, "DIALECT"))
        return f"lambda: {owner}.targets[{string(base.name)}]"

    def _entries(self, entries: Iterable[Setting | Group]) -> str:
        return listing(map(self._entry, entries)) or "[]"

    def _entry(self, entry: Setting | Group) -> str:
        key, place = string(entry.key), self._place(entry.span)
        if isinstance(entry, Setting):
            appends = "True" if entry.appends else None
            return call(
                "ods.Setting", key, self._setting(entry.value), place, appends=appends
            )
        return call(
            "ods.Device" if entry.keyword == "device" else "ods.Costs",
            key,
            self._entries(entry.entries),
            place,
            copies=None if entry.copies is None else plain(entry.copies),
            base=self._base(entry.base),
        )

    def _setting(self, value: Expr) -> str:
        """Each value of a map is a formula of its own, so that one can be overridden."""
        if value.form == "map":
            pairs = {string(k): self._setting(v) for k, v in value.named.items()}
            return mapping(pairs) or "{}"
        is_plain = all(part.form in ("constant", "list") for part in value.walk())
        return (self._python.code if is_plain else self._python.formula)(value)


def _successor(successor: Successor) -> str:
    names = successor.operands
    return call(
        "ods.SuccessorSlot",
        string(successor.name),
        arity=successor.arity and string(successor.arity),
        operands=None if names is None else listing(map(string, names)) or "[]",
    )

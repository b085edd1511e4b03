"""The C++ that tells the support library about ops and rules."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from odsgen.generator.emit.tablegen import parts
from odsgen.generator.emit.tablegen.attr_descriptions import AttrDescriptions, described
from odsgen.generator.emit.tablegen.expressions import interface_name, local
from odsgen.generator.emit.tablegen.spelling import block, braces, cpp_string
from odsgen.generator.model import expressions as ex
from odsgen.generator.model import sorts
from odsgen.generator.model.definitions import (
    Implementation,
    Intrinsic,
    Op,
    Retype,
    Rule,
    Slot,
    Table,
)
from odsgen.generator.model.expressions import SCOPE, Expr, builtin, constant
from odsgen.generator.model.library import PatternRule
from odsgen.generator.runtime.support.python_names import field_name

_ARITIES = {"": "One", "?": "Optional", "...": "Variadic"}


def _strings(items: Iterable[str]) -> str:
    """Two bare strings in braces would be taken for a pair of iterators."""
    listed = [cpp_string(item) for item in items]
    return f"ods::names({braces(listed)})" if listed else ""


class Descriptions(AttrDescriptions):
    """Each method gives an expression, and writes the function that it calls."""

    def op(self, op: Op) -> str:
        """An op of another dialect is described as far as its signature."""
        own = self.dialect.owns(op.ref)
        name = f"describe{'' if own else op.ref.home.name.title()}{op.ref.name}"
        head = "const ods::OpInfo &@()"
        return f"{self.dialect.static(op.ref, name, head, lambda: self._op(op))}()"

    def _op(self, op: Op) -> list[str]:
        is_own = self.dialect.owns(op.ref)
        op = self.dialect.ops[op.ref] if is_own else op
        outer, self.place = self.place, op.span if is_own else self.place
        is_emitted = any(op.ref.home == m.home for m in self.dialect.library.modules)
        whole = (
            self.dialect.library.op_named(op.name) if is_emitted and not is_own else op
        )
        renamed = parts.op_names(whole) if whole and is_emitted else {}
        spelled = parts.spelled(whole) if whole and is_emitted else set()
        stored = {k: v for k, v in renamed.items() if k != v and k in spelled}
        fields = {
            "name": cpp_string(op.name),
            "generics": block(
                braces(
                    [*map(cpp_string, (g.name, _tidy(g.text))), self.formula(g.bound)]
                )
                for g in op.generics
                if not g.is_finite
            ),
            "overloads": self._table(op.table),
            "llvmOverloads": self._table(op.llvm_table),
            "operands": block(self._slots(op, op.operands)),
            "attributes": block(
                self.attr(a, stored.get(a.name, "")) for a in op.attributes
            ),
            "results": block(self._slots(op, op.results)),
            "regions": block(self._regions(op)),
            "successors": block(
                braces(
                    [_slot_head(s.name, s.arity), _strings(s.operands or ()) or "{}"]
                )
                for s in op.successors
            ),
            "traits": _strings(trait.name for trait in op.traits),
        }
        if is_own:
            fields |= {
                "parents": _strings(a for t in op.traits for a in t.arguments),
                "checks": self.checks(op.checks),
                "folds": block(map(self.rule, op.folds)),
                "lowerings": block(self._lowerings(op)),
            }
        self.place = outer
        return described("OpInfo", fields)

    def raw_op(self, op: Op, intrinsic: Intrinsic) -> str:
        assert intrinsic.raw is not None

        def body() -> list[str]:
            name, rule = cpp_string(intrinsic.raw_name or ""), self._call_of(
                op, intrinsic
            )
            made = f"static const ods::OpInfo made = {self.op(op)}.raw({name}, {rule});"
            return [made, "return made;"]

        name, head = f"describe{intrinsic.raw.name}", "const ods::OpInfo &@()"
        return f"{self.dialect.static(intrinsic.raw, name, head, body)}()"

    def _table(self, table: Table | None) -> str:
        if table is None:
            return ""
        cells = [[cpp_string(str(cell)) for cell in row] for row in table.rows]
        self.dialect.need_those_in(" ".join(str(c) for row in table.rows for c in row))

        def body() -> list[str]:
            rows = block(", ".join(row) for row in cells)
            return [
                f"static const char *const cells[] = {rows};",
                f"return {{{_strings(table.columns)}, cells}};",
            ]

        name = f"overloads{len(self.dialect.declarations)}"
        return f"{self.dialect.static(table, name, 'ods::Table @()', body)}()"

    def _slots(self, op: Op, slots: Iterable[Slot], in_table: bool = True) -> list[str]:
        tabled = op.table.columns if op.table and in_table else ()
        generics = {generic.name for generic in op.generics}
        found = []
        for slot in slots:
            is_named = slot.name in tabled or slot.generic in generics
            text = slot.generic if slot.generic in generics else slot.type_span.text
            fields = [
                cpp_string(_tidy(text or "")),
                self.formula(None if is_named else slot.type),
                *([cpp_string(slot.sizes)] if slot.sizes else []),
            ]
            found.append(_slot_head(slot.name, slot.arity, *fields))
        return found

    def _regions(self, op: Op) -> Iterable[str]:
        for region in op.regions:
            arguments = "std::nullopt"
            if region.arguments is not None:
                slots = self._slots(op, region.arguments, in_table=False)
                arguments = f"std::vector<ods::Slot>{braces(slots)}"
            if region.ends:
                self.dialect.need(region.ends)
            ends = cpp_string(region.ends or "")
            yield braces([_slot_head(region.name, region.arity), arguments, ends])

    def rule(self, rule: Rule) -> str:
        outer, self.place = self.place, rule.span
        fields = [self.formula(rule.replacement), self.formula(rule.guard)]
        if isinstance(rule, PatternRule):
            fields.append(f"[] {{ return {self.pattern(rule.pattern)}; }}")
        self.place = outer
        return f"ods::Rule{block(fields)}"

    def _lowerings(self, op: Op) -> Iterable[str]:
        intrinsics = iter(op.intrinsics)
        for rule in op.lowerings:
            if not isinstance(rule, Retype):
                yield self.rule(rule)
            elif rule.wrapped:
                self.dialect.need(rule.name)
                other = self.op(rule.wrapped).removesuffix("()")
                guard = self.formula(rule.guard)
                yield f'ods::Rule{{nullptr, {guard}, nullptr, "", {other}}}'
            else:
                intrinsic = next(intrinsics)
                yield self._call_of(op, intrinsic, intrinsic.guard)

    def _call_of(self, op: Op, intrinsic: Intrinsic, guard: Expr | None = None) -> str:
        arguments = intrinsic.arguments or _all_arguments(op)
        strings = {a.name for a in op.attributes if a.kind.sort == sorts.STRING}
        metadata = [
            builtin("immediate", sorts.VALUE, SCOPE, constant(s)) for s in strings
        ]
        if any(a.sort == sorts.STRING or a in metadata for a in arguments.items):
            message = (
                "MLIR cannot pass metadata to an intrinsic, so this does not lower"
            )
            self.dialect.warn(message, intrinsic.span)
        fields = [self.formula(arguments), self.formula(guard), "nullptr"]
        return f"ods::Rule{block([*fields, cpp_string(intrinsic.name)])}"

    def implementation(self, name: str, op: Op | None, found: Implementation) -> str:
        """A statement that adds it to `registry`."""
        answers = []
        for answer in found.answers:
            given = "".join(
                f"const ods::Val &{local(parameter)} = given[{at}]; "
                for at, parameter in enumerate(answer.parameters)
            )
            head = "[](ods::Scope &op, const ods::List &given) -> ods::Val"
            body = f"{head} {{ {given}return {self.code(answer.value)}; }}"
            answers.append(braces([cpp_string(field_name(answer.name)), body]))
        info = f"&{self.op(op)}" if op else "nullptr"
        entry = f"[{cpp_string(name)}][{interface_name(found.interface)}]"
        return f"registry.interfaces{entry} = {{{info}, {block(answers) or '{}'}}};"


def _all_arguments(op: Op) -> ex.List:
    items: Sequence[Expr] = [
        *(ex.Field(slot.name, sort=sorts.VALUE) for slot in op.operands),
        *(
            builtin("immediate", sorts.VALUE, SCOPE, constant(a.name))
            for a in op.attributes
        ),
    ]
    return ex.List(tuple(items), sort=sorts.LIST)


def _tidy(text: str) -> str:
    return " ".join(text.split())


def _slot_head(name: str, arity: str, *rest: str) -> str:
    fields = [cpp_string(name), f"ods::Arity::{_ARITIES[arity]}", *rest]
    return f"ods::Slot{braces(fields)}"

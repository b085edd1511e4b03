"""The C++ that tells the support library about enums, attributes, ops and rules."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import takewhile

from odsgen.generator.emit.tablegen import parts, spelling
from odsgen.generator.emit.tablegen.expressions import Cpp, interface_name, local
from odsgen.generator.emit.tablegen.spacing import around_value
from odsgen.generator.emit.tablegen.spelling import block, boolean, braces, cpp_string
from odsgen.generator.model import definitions as model
from odsgen.generator.model import expressions as ex
from odsgen.generator.model import sorts
from odsgen.generator.model.definitions import Intrinsic, Op, Retype, Rule, Slot
from odsgen.generator.model.expressions import Expr
from odsgen.generator.model.library import Extension, PatternRule, TypeRule
from odsgen.generator.runtime.support.python_names import field_name

_ARITIES = {"": "One", "?": "Optional", "...": "Variadic"}


def described(kind: str, fields: dict[str, str]) -> list[str]:
    """The body of a function that gives a description, which is made once."""
    lines = [f"info.{name} = {value};" for name, value in fields.items() if value]
    make = spelling.function("[]", f"ods::{kind} info;", *lines, "return info;")
    return [f"static const ods::{kind} made = {make}();", "return made;"]


def _strings(items: Iterable[str]) -> str:
    """Empty where there are none, so that a description leaves the field out."""
    listed = list(items)
    return spelling.strings(listed) if listed else ""


class Descriptions(Cpp):
    """Each method gives an expression, and writes the function that it calls."""

    def enum(self, enum: model.Enum) -> str:
        ref = enum.ref
        return self.dialect.description(ref, ref.name, "Enum", lambda: self._enum(enum))

    def _enum(self, enum: model.Enum) -> list[str]:
        cases = {case.name: case.value % (1 << 64) for case in enum.cases}
        if enum.is_flags and all(cases.values()):
            cases.setdefault("none", 0)
        is_attribute = enum.is_attribute
        before, after = around_value(enum.format) if is_attribute else ("", "")
        fields = {
            "name": cpp_string(enum.ref.name),
            "cases": block(f"{{{cpp_string(k)}, {v}u}}" for k, v in cases.items()),
            "storage": cpp_string(enum.storage),
            "isFlags": "true" * enum.is_flags,
            "isQuoted": "true" * enum.is_quoted,
            "separator": cpp_string(enum.separator or (", " if is_attribute else "|")),
            "before": before and cpp_string(before),
            "after": after and cpp_string(after),
        }
        if is_attribute:
            self.dialect.need(enum.storage)
        if is_attribute and self.dialect.owns(enum.ref):
            held = self.dialect.class_for(enum.ref, "Attr")
            value = self.dialect.enum_class(enum) or "uint64_t"
            fields["read"] = (
                "[](::mlir::Attribute held) {"
                f" return uint64_t(::llvm::cast<{held}>(held).getValue()); }}"
            )
            fields["store"] = (
                "[](::mlir::MLIRContext *context, uint64_t value) -> ::mlir::Attribute {"
                f" return {held}::get(context, static_cast<{value}>(value)); }}"
            )
        return described("EnumInfo", fields)

    def kind(self, kind: model.Kind) -> str:
        form = kind.form.title().replace("_", "")
        value = kind.value
        if kind.form in ("dialect", "named"):
            value = ex.constant(name := self.dialect.attribute_name(kind))
            self.dialect.need(name)
        text = cpp_string(self.dialect.describe(kind))
        fields = [f"ods::Kind::{form}", text, self.formula(value)]
        if kind.form == "enum":
            fields.append(f"&{self.enum(self.dialect.definition(kind.sort.about))}")
        elif inner := kind.choices or (kind.item and [kind.item]):
            fields += ["nullptr", braces(f"ods::Kind{self.kind(k)}" for k in inner)]
        return braces(fields[:2] if fields[2:] == ["nullptr"] else fields)

    def attr(self, attr: model.Attr, stored_as: str = "", stays: bool = False) -> str:
        fields = [
            cpp_string(attr.name),
            self.kind(attr.kind),
            boolean(attr.is_optional),
            self.formula(attr.default),
            self.formula(attr.allowed),
            cpp_string(attr.generic or ""),
            cpp_string(stored_as),
            boolean(stays),
        ]
        while fields[-1] in ("false", "nullptr", '""'):
            fields.pop()
        return f"ods::Attr{braces(fields)}"

    def checks(self, checks: Iterable[model.Check]) -> str:
        return block(
            braces(map(self.formula, (check.condition, check.message)))
            for check in checks
        )

    def op(self, op: Op) -> str:
        """An op of another dialect is described as far as its signature."""
        own = self.dialect.owns(op.ref)
        name = op.ref.name if own else op.ref.home.name.title() + op.ref.name
        return self.dialect.description(op.ref, name, "Op", lambda: self._op(op))

    def _op(self, op: Op) -> list[str]:
        is_own = self.dialect.owns(op.ref)
        op = self.dialect.ops[op.ref] if is_own else op
        outer, self.place = self.place, op.span if is_own else self.place
        is_emitted = any(op.ref.home == m.home for m in self.dialect.library.modules)
        whole = op if is_own else is_emitted and self.dialect.library.op_named(op.name)
        stored = parts.renamed(whole) if whole else {}
        fields = {
            "name": cpp_string(op.name),
            "generics": block(self._generic(g) for g in op.generics if not g.is_finite),
            "overloads": self._table(op.table),
            "llvmOverloads": self._table(op.llvm_table),
            "operands": block(self._slots(op, op.operands)),
            "attributes": block(
                self.attr(a, stored.get(a.name, "")) for a in op.attributes
            ),
            "results": block(self._slots(op, op.results)),
            "regions": block(self._regions(op)),
            "successors": block(_successor(op, each) for each in op.successors),
            "traits": _strings(trait.name for trait in op.traits),
        }
        if is_own:
            plain = len(list(takewhile(_needs_no_symbol, op.checks)))
            fields |= {
                "parents": _strings(a for t in op.traits for a in t.arguments),
                "needsItsParent": "true" * parts.needs_its_parent(op),
                "checks": self.checks(op.checks[:plain]),
                "symbolChecks": self.checks(op.checks[plain:]),
                "folds": block(map(self.rule, op.folds)),
                "meanings": block(map(self.rule, parts.folding_meanings(op))),
                "lowerings": block(self._lowerings(op)),
            }
        self.place = outer
        return described("OpInfo", fields)

    def raw_op(self, op: Op, intrinsic: Intrinsic) -> str:
        assert intrinsic.raw is not None

        def body() -> list[str]:
            name = cpp_string(intrinsic.raw_name or "")
            rule = self._call_of(op, intrinsic)
            bounds = (g.bound for g in op.generics if not g.is_finite)
            own = boolean(any(map(self.dialect.has_own_types, bounds)))
            raw = f"{self.op(op)}.raw({name}, {rule}, {own})"
            return [f"static const ods::OpInfo made = {raw};", "return made;"]

        return self.dialect.description(intrinsic.raw, intrinsic.raw.name, "Op", body)

    def _generic(self, generic: model.Generic) -> str:
        return braces([cpp_string(generic.name), self.formula(generic.bound)])

    def _table(self, table: model.Table | None) -> str:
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
            is_tabled, is_generic = slot.name in tabled, slot.generic in generics
            fields = [
                cpp_string((slot.generic or "") * (is_generic and not is_tabled)),
                self.formula(None if is_tabled or is_generic else slot.type),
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
        fields = [
            cpp_string(rule.name),
            *map(self.formula, (rule.replacement, rule.guard)),
        ]
        if isinstance(rule, PatternRule):
            fields.append(f"[] {{ return {self.pattern(rule.pattern)}; }}")
        self.place = outer
        return f"ods::Rule{block(fields)}"

    def type_rule(self, rule: TypeRule) -> str:
        formulas = map(self.formula, (rule.source, rule.replacement, rule.guard))
        fields = cpp_string(rule.name), *formulas, boolean(rule.is_attribute)
        return f"ods::TypeRule{block(fields)}"

    def _lowerings(self, op: Op) -> Iterable[str]:
        intrinsics = iter(op.intrinsics)
        for rule in op.lowerings:
            if not isinstance(rule, Retype):
                yield self.rule(rule)
            elif rule.wrapped:
                self.dialect.need(rule.name)
                other = self.op(rule.wrapped).removesuffix("()")
                guard = self.formula(rule.guard)
                yield f'ods::Rule{{"", nullptr, {guard}, nullptr, "", {other}}}'
            else:
                intrinsic = next(intrinsics)
                yield self._call_of(op, intrinsic, intrinsic.guard)

    def _call_of(self, op: Op, intrinsic: Intrinsic, guard: Expr | None = None) -> str:
        arguments = intrinsic.arguments or _all_arguments(op)
        texts = {a.name for a in op.attributes if a.kind.sort == sorts.STRING}
        metadata = list(map(ex.immediate, texts))
        if any(a.sort == sorts.STRING or a in metadata for a in arguments.items):
            message = (
                "MLIR cannot pass metadata to an intrinsic, so this does not lower"
            )
            self.dialect.warn(message, intrinsic.span)
        fields = ['""', self.formula(arguments), self.formula(guard), "nullptr"]
        return f"ods::Rule{block([*fields, cpp_string(intrinsic.name)])}"

    def implementation(
        self, name: str, op: Op | None, found: model.Implementation
    ) -> str:
        """A statement that adds it to `registry`."""
        entry = f"[{cpp_string(name)}][{interface_name(found.interface)}]"
        return f"registry.interfaces{entry} = {self._answers(op, found)};"

    def extension(self, extension: Extension) -> str:
        found = extension.implementation
        if extension.among is None:
            return self.implementation(extension.op, extension.definition, found)
        pair = f"ods::Kind{self.kind(extension.among)}, {self._answers(None, found)}"
        return (
            f"registry.models[{interface_name(found.interface)}].push_back({{{pair}}});"
        )

    def _answers(self, op: Op | None, found: model.Implementation) -> str:
        answers = []
        for answer in found.answers:
            given = "".join(
                f"[[maybe_unused]] const ods::Val &{local(parameter)} = given[{at}]; "
                for at, parameter in enumerate(answer.parameters)
            )
            head = "[](ods::Scope &op, const ods::List &given) -> ods::Val"
            body = f"{head} {{ {given}return {self.code(answer.value)}; }}"
            answers.append(braces([cpp_string(field_name(answer.name)), body]))
        info = f"&{self.op(op)}" if op else "nullptr"
        return f"{{{info}, {block(answers) or '{}'}}}"


def _needs_no_symbol(check: model.Check) -> bool:
    return not any(isinstance(part, ex.Lookup) for part in check.condition.walk())


def _all_arguments(op: Op) -> ex.List:
    operands = (ex.Field(slot.name, sort=sorts.VALUE) for slot in op.operands)
    immediates = (ex.immediate(attr.name) for attr in op.attributes)
    return ex.List((*operands, *immediates), sort=sorts.LIST)


def _successor(op: Op, successor: model.Successor) -> str:
    head = _slot_head(successor.name, successor.arity)
    is_free = boolean(parts.has_free_operands(op, successor))
    return braces([head, spelling.strings(successor.operands or ()), is_free])


def _slot_head(name: str, arity: str, *rest: str) -> str:
    fields = [cpp_string(name), f"ods::Arity::{_ARITIES[arity]}", *rest]
    return f"ods::Slot{braces(fields)}"

"""The C++ that tells the support library about enums, attributes and their checks."""

from __future__ import annotations

from collections.abc import Iterable

from odsgen.generator.emit.tablegen.expressions import Cpp
from odsgen.generator.emit.tablegen.spacing import around_value
from odsgen.generator.emit.tablegen.spelling import (
    block,
    boolean,
    braces,
    cpp_string,
    indent,
)
from odsgen.generator.model import expressions as ex
from odsgen.generator.model.definitions import Attr, Check, Enum, Kind


def described(kind: str, fields: dict[str, str], *before: str) -> list[str]:
    """The body of a function that gives a description, which is made once."""
    lines = [f"info.{name} = {value};" for name, value in fields.items() if value]
    inner = "\n".join([f"ods::{kind} info;", *lines, "return info;"])
    return [
        *before,
        f"static const ods::{kind} made = [] {{\n{indent(inner)}\n}}();",
        "return made;",
    ]


class AttrDescriptions(Cpp):
    """Each method gives an expression."""

    def enum(self, enum: Enum) -> str:
        name, head = f"describe{enum.ref.name}", "const ods::EnumInfo &@()"
        return (
            f"{self.dialect.static(enum.ref, name, head, lambda: self._enum(enum))}()"
        )

    def _enum(self, enum: Enum) -> list[str]:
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

    def kind(self, kind: Kind) -> str:
        form = kind.form.title().replace("_", "")
        text, value = kind.text, kind.value
        if kind.form == "dialect":
            text = f"#{self.dialect.definition(kind.sort.about).name}"
            self.dialect.need(text)
        elif kind.form == "named" and isinstance(value, ex.Constant):
            text, value = f"#{value.value}", None
        fields = [f"ods::Kind::{form}", cpp_string(text), self.formula(value)]
        if kind.form == "enum":
            fields.append(f"&{self.enum(self.dialect.definition(kind.sort.about))}")
        elif kind.item:
            fields += ["nullptr", f"{{ods::Kind{self.kind(kind.item)}}}"]
        return braces(fields[:2] if fields[2:] == ["nullptr"] else fields)

    def attr(self, attr: Attr, stored_as: str = "", stays: bool = False) -> str:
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

    def checks(self, checks: Iterable[Check]) -> str:
        return block(
            braces(map(self.formula, (check.condition, check.message)))
            for check in checks
        )

"""A dialect's type or attribute as an ODS record, with its C++."""

from __future__ import annotations

import re

from odsgen.generator.emit.tablegen import cpp_externs, parts
from odsgen.generator.emit.tablegen.attr_descriptions import described
from odsgen.generator.emit.tablegen.descriptions import Descriptions
from odsgen.generator.emit.tablegen.dialect import Dialect
from odsgen.generator.emit.tablegen.parametric_formats import ParametricSyntax
from odsgen.generator.emit.tablegen.spelling import (
    block,
    braces,
    camel,
    cpp_string,
    dag,
    documented,
    function,
    record,
    td_string,
)
from odsgen.generator.emit.tablegen.traits import marker
from odsgen.generator.model.definitions import Attr, Kind, Parametric

_ATTRIBUTE = "::mlir::Attribute"
_EMITTER = "::llvm::function_ref<::mlir::InFlightDiagnostic()> emitError"


def _kind_type(dialect: Dialect, kind: Kind) -> str:
    is_small = re.fullmatch(r"index|s?i([1-5]?\d|6[0-4])|ui[1-5]?\d", kind.text)
    if kind.form in ("BOOL", "UNIT", "STRING", "type") or (
        kind.form == "number" and is_small
    ):
        return cpp_externs.owned_type(dialect, kind.sort)
    if kind.form == "enum":
        return dialect.enum_class(dialect.definition(kind.sort.about)) or _ATTRIBUTE
    item = (
        "int64_t"
        if kind.form == "DIMS"
        else kind.item and _kind_type(dialect, kind.item)
    )
    return (
        f"::llvm::SmallVector<{item}>"
        if item in ("int64_t", "::mlir::Type")
        else _ATTRIBUTE
    )


def _owned_type(dialect: Dialect, attr: Attr) -> str:
    """An attribute, which may be null, stands for what has no plainer C++ type."""
    may_lack = (
        attr.is_optional and not attr.default and attr.kind.form not in ("UNIT", "type")
    )
    return _ATTRIBUTE if may_lack else _kind_type(dialect, attr.kind)


class ParametricWriter:
    def __init__(self, cpp: Descriptions, parametric: Parametric) -> None:
        self._cpp = cpp
        self._dialect = dialect = cpp.dialect
        self._it = parametric
        self._class = parametric.ref.name
        self._names = parts.parameter_names(parametric)
        self._types = [_owned_type(dialect, attr) for attr in parametric.parameters]
        self._syntax = ParametricSyntax(dialect, parametric, self._types)
        cpp.place = parametric.span
        head = "const ods::ParametricInfo &@()"
        name = dialect.static(
            parametric.ref, f"describe{self._class}", head, self._describe
        )
        self.info = f"{name}()"

    def write(self) -> None:
        it, dialect = self._it, self._dialect
        noun = "Type" if it.is_type else "Attr"
        info = td_string(f"{dialect.namespace}::{self.info}")
        parameters = [
            f'Odsgen_Parameter<"{cpp_externs.passed_type(type)}", "{type}", {td_string(attr.kind.text)}, {info}, {at}>'
            f":${self._names[at]}"
            for at, (attr, type) in enumerate(
                zip(it.parameters, self._types, strict=True)
            )
        ]
        fields = {
            "cppClassName": td_string(self._class),
            "mnemonic": td_string(it.name.partition(".")[2]),
            **documented(it.doc),
            "parameters": dag("ins", parameters),
            **self._syntax.fields(self.info),
            "extraClassDeclaration": self._checked() if parameters else "",
        }
        traits = ", ".join(marker(dialect, t.ref, noun) for t in it.traits if t.ref)
        base = (
            f'{noun}Def<{dialect.record_name("Dialect")}, "{self._class}", [{traits}]>'
        )
        dialect.records.append(record(dialect.record_name(self._class), base, fields))

    def _describe(self) -> list[str]:
        it, name = self._it, self._class
        member = "type" if it.is_type else "attribute"
        getters = (f"ods::toVal(it.get{camel(each)}())" for each in self._names)
        given = (
            f", ods::as<{type}>(given[{at}])" for at, type in enumerate(self._types)
        )
        parsed = f"{name}::parse(parser{'' if it.is_type else ', {}'})"
        parsed = parsed if self._syntax.nodes else f"{name}::get(parser.getContext())"
        held = (
            "::llvm::cast<::mlir::TypeAttr>(held).getValue()" if it.is_type else "held"
        )
        printing = f" ::llvm::cast<{name}>({held}).print(printer); " * bool(
            self._syntax.nodes
        )
        reading = f"auto it = ::llvm::cast<{name}>(instance.{member});" * bool(
            self._names
        )
        fields = {
            "name": cpp_string(("!" if it.is_type else "#") + it.name),
            "parameters": block(
                self._cpp.attr(attr, stays=type == _ATTRIBUTE)
                for attr, type in zip(it.parameters, self._types, strict=True)
            ),
            "checks": self._cpp.checks(it.checks),
            "isShortNested": "true" * any(t.name == "ShortNested" for t in it.traits),
            "read": function(
                "[](const ods::Val &instance)",
                reading,
                f"return ods::List{braces(getters)};",
            ),
            "make": function(
                "[](const ods::List &given) -> ods::Val",
                f"return {name}::get(ods::context(){''.join(given)});",
            ),
            "parse": f"[](::mlir::AsmParser &parser) {{ return ods::Val({parsed}).asAttribute(); }}",
            "print": f"[](::mlir::AsmPrinter &printer, ::mlir::Attribute held) {{{printing}}}",
        }
        return described("ParametricInfo", fields)

    def _checked(self) -> str:
        """ODS's own `verify` gets no context, which expressions need."""
        pairs = zip(map(cpp_externs.passed_type, self._types), self._names, strict=True)
        listed = ", ".join(
            [_EMITTER, "::mlir::MLIRContext *context", *(f"{t} {n}" for t, n in pairs)]
        )
        values = braces(f"::odsgen::toVal({name})" for name in self._names)
        self._dialect.methods.append(
            function(
                f"{self._class} {self._class}::getChecked({listed})",
                f"if (::mlir::failed({self.info}.verify(emitError, context, [&] {{ return ::odsgen::List{values}; }})))",
                "  return {};",
                f"return get({', '.join(['context', *self._names])});",
            )
        )
        return f"[{{\n    static {self._class} getChecked({listed});\n  }}]"

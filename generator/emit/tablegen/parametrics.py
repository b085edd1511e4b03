"""A dialect's type or attribute as an ODS record, with its C++."""

from __future__ import annotations

import re

from odsgen.generator.emit.tablegen import cpp_externs, parts, spelling
from odsgen.generator.emit.tablegen.descriptions import Descriptions, described
from odsgen.generator.emit.tablegen.dialect import Dialect
from odsgen.generator.emit.tablegen.parametric_formats import ParametricSyntax
from odsgen.generator.emit.tablegen.spelling import braces, function, td_string
from odsgen.generator.emit.tablegen.traits import marker, own_interfaces
from odsgen.generator.model.definitions import Attr, Kind, Parametric

_ATTRIBUTE = "::mlir::Attribute"
_CHECKING = "::llvm::function_ref<::mlir::InFlightDiagnostic()> emitError, ::mlir::MLIRContext *context"


def _kind_type(dialect: Dialect, kind: Kind) -> str:
    is_small = re.fullmatch(r"index|s?i([1-5]?\d|6[0-4])|ui[1-5]?\d", kind.text)
    is_plain = kind.form in ("BOOL", "UNIT", "STRING", "type")
    if is_plain or (kind.form == "number" and is_small):
        return cpp_externs.owned_type(dialect, kind.sort)
    if kind.form == "enum":
        return dialect.enum_class(dialect.definition(kind.sort.about)) or _ATTRIBUTE
    if kind.form == "DIMS":
        return "::llvm::SmallVector<int64_t>"
    item = kind.item and _kind_type(dialect, kind.item)
    is_list = item in ("int64_t", "::mlir::Type")
    return f"::llvm::SmallVector<{item}>" if is_list else _ATTRIBUTE


def _owned_type(dialect: Dialect, attr: Attr) -> str:
    """An attribute, which may be null, stands for what has no plainer C++ type."""
    if attr.is_optional and not attr.default and attr.kind.form not in ("UNIT", "type"):
        return _ATTRIBUTE
    return _kind_type(dialect, attr.kind)


class ParametricWriter:
    def __init__(self, cpp: Descriptions, parametric: Parametric) -> None:
        self._cpp = cpp
        self._dialect = dialect = cpp.dialect
        self._it = parametric
        self._class = parametric.ref.name
        self._names = parts.parameter_names(parametric)
        self._types = [_owned_type(dialect, attr) for attr in parametric.parameters]
        self._syntax = ParametricSyntax(dialect, parametric, self._types)
        self.title = ("!" if parametric.is_type else "#") + parametric.name
        cpp.place = parametric.span
        ref = parametric.ref
        self.info = dialect.description(ref, ref.name, "Parametric", self._describe)

    def write(self) -> None:
        it, dialect = self._it, self._dialect
        noun = "Type" if it.is_type else "Attr"
        info = td_string(f"{dialect.namespace}::{self.info}")
        parameters = []
        for at, type in enumerate(self._types):
            types = f'"{self._names[at]}", "{cpp_externs.passed_type(type)}", "{type}"'
            text = td_string(it.parameters[at].kind.text)
            constraint = f"Odsgen_Parameter<{types}, {text}, {info}, {at}>"
            parameters.append(f"{constraint}:${self._names[at]}")
        fields = {
            "cppClassName": td_string(self._class),
            "mnemonic": td_string(it.name.partition(".")[2]),
            **spelling.documented(it.doc),
            "parameters": spelling.dag("ins", parameters),
            **self._syntax.fields(self.info),
            "extraClassDeclaration": self._checked() if parameters else "",
        }
        marks = [marker(dialect, t.ref, noun) for t in it.traits if t.ref]
        marks += ["TypedAttrInterface"] * it.has("Typed")
        marks += [
            "MemRefElementTypeInterface",
            "VectorElementTypeInterface",
        ] * it.is_type
        marks += own_interfaces(dialect, (each.interface for each in it.implements))
        traits = ", ".join(marks)
        base = f'{noun}Def<{dialect.title}_Dialect, "{self._class}", [{traits}]>'
        dialect.add_record(self._class, base, fields)

    def _describe(self) -> list[str]:
        it, name = self._it, self._class
        member = "type" if it.is_type else "attribute"
        getters = (f"ods::toVal(it.get{spelling.camel(n)}())" for n in self._names)
        given = (f", ods::as<{t}>(given[{at}])" for at, t in enumerate(self._types))
        parsed, printing = f"{name}::get(parser.getContext())", ""
        if self._syntax.nodes or it.parameters:
            parsed = f"{name}::parse(parser{'' if it.is_type else ', {}'})"
            held = "::llvm::cast<::mlir::TypeAttr>(held).getValue()"
            printing = f" ::llvm::cast<{name}>({held if it.is_type else 'held'}).print(printer); "
        reading = f"auto it = ::llvm::cast<{name}>(instance.{member});"
        fields = {
            "name": spelling.cpp_string(self.title),
            "parameters": spelling.block(
                self._cpp.attr(attr, stays=type == _ATTRIBUTE)
                for attr, type in zip(it.parameters, self._types, strict=True)
            ),
            "checks": self._cpp.checks(it.checks),
            "isShortNested": "true" * any(t.name == "ShortNested" for t in it.traits),
            "hasSelfType": "true" * bool(it.self_type),
            "read": function(
                "[](const ods::Val &instance)",
                reading if self._names else "",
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
        listed = ", ".join([_CHECKING, *map(" ".join, pairs)])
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

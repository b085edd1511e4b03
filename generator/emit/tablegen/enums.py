"""An enum as ODS records: a C++ enum, and the attribute that holds it."""

from __future__ import annotations

from odsgen.generator.emit.tablegen.constraints import case_names, has_plain_cases
from odsgen.generator.emit.tablegen.descriptions import Descriptions
from odsgen.generator.emit.tablegen.spelling import cpp_string, description, td_string
from odsgen.generator.model.definitions import Enum


def write_enum(cpp: Descriptions, enum: Enum) -> None:
    dialect, is_attribute = cpp.dialect, enum.is_attribute
    name, held = dialect.class_for(enum.ref), dialect.class_for(enum.ref, "Attr")
    doc = description(enum.doc)
    if value_type := dialect.enum_class(enum):
        fields = {
            "cppNamespace": td_string(dialect.namespace),
            "description": doc,
            "specializedAttrClassName": "" if is_attribute else td_string(held),
            "separator": td_string(enum.separator or "|") * enum.is_flags,
            "printBitEnumQuoted": "1" * (enum.is_flags and not has_plain_cases(enum)),
        }
        dialect.add_record(name, _base(enum, name), fields)
    else:
        message = "ODS cannot hold these values in this type, so C++ sees plain numbers"
        dialect.warn(message, enum.span)
    if is_attribute:
        info = td_string(f"{dialect.namespace}::{cpp.enum(enum)}")
        value_type = value_type or "uint64_t"
        base = f'Odsgen_EnumAttr<{dialect.record_name("Dialect")}, "{held}", "{value_type}", {info}>'
        fields = {
            "mnemonic": td_string(enum.storage.partition(".")[2]),
            "summary": td_string(f"a case of {name}"),
            "description": doc,
            "assemblyFormat": td_string(enum.format or "`<` $value `>`"),
        }
        dialect.add_record(held, base, fields)


def _base(enum: Enum, name: str) -> str:
    is_attribute = enum.is_attribute
    is_wide = any(case.value >= 1 << 32 for case in enum.cases)
    width = int(enum.storage[1:]) if not is_attribute else 64 if is_wide else 32
    cases = []
    for symbol, case in zip(case_names(enum).values(), enum.cases, strict=True):
        # ODS puts the text between C++'s quotes as it is.
        text, value = td_string(cpp_string(case.name)[1:-1]), case.value
        if is_attribute:
            kind = "BitEnumCaseBase" if enum.is_flags else "EnumCase"
            cases.append(f'{kind}<"{symbol}", {value}, {text}, {width}>')
        elif enum.is_flags:
            cases.append(f'BitEnumAttrCaseBase<I{width}, "{symbol}", {value}, {text}>')
        else:
            cases.append(f'IntEnumAttrCaseBase<I{width}, "{symbol}", {text}, {value}>')
    listed = "[\n{}\n]".format(",\n".join(f"  {case}" for case in cases))
    kind = "BitEnum" if enum.is_flags else "IntEnum"
    words = f'"{name}", "a case of {name}"'
    if is_attribute:
        return f"{kind}<{words}, {listed}, {width}>"
    return f"{kind}Attr<I{width}, {words}, {listed}>"

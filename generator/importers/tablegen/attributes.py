"""An op's attributes and properties, and the parameters of a type or an attribute."""

from __future__ import annotations

import re
from collections.abc import Sequence

from odsgen.generator.importers.tablegen import builtin_classes, cpp, vocabulary
from odsgen.generator.importers.tablegen.context import Context, full_name
from odsgen.generator.importers.tablegen.declared import (
    OWN_TYPE,
    Attribute,
    tested_class,
)
from odsgen.generator.importers.tablegen.defaults import default_of
from odsgen.generator.importers.tablegen.enums import enum_of
from odsgen.generator.importers.tablegen.items import Item, quote
from odsgen.generator.importers.tablegen.markers import marker_named
from odsgen.generator.importers.tablegen.predicates import condition_on, kind_of_class
from odsgen.generator.importers.tablegen.records import Record
from odsgen.generator.importers.tablegen.terms import (
    ANY,
    SELF,
    Member,
    Term,
    all_of,
    any_of,
    atom,
    call,
    isa,
    isa_set,
    quoted,
    union,
)
from odsgen.generator.importers.tablegen.type_sets import TypeSets, is_one_type

_DEFINED = ("EnumAttr", "EnumInfo", "AttrDef", "TypedArrayAttrBase")
_PLAIN_VALUES = {
    **vocabulary.INTEGERS,
    **{"bool": "bool", "float": "f32", "double": "f64", "APFloat": "f64"},
    **{"StringRef": "string", "string": "string", "AffineMap": "affine_map"},
}
_ELEMENTS = {
    "DenseIntElementsAttr": "Int | Signed | Unsigned | index",
    "DenseFPElementsAttr": "Float",
}
_CONTAINER = re.compile(r"(ArrayRef|SmallVector|vector|optional)<(.*?)(, ?\d+)?>")
# How C++ spells the absence of a value.
_NOTHING = r"nullptr|nullopt|([\w:]*(Attr|Attribute|Type|Loc|Map|<.*>)|string|APInt)?(\(\)|\{\})"


class Attributes:
    def __init__(self, context: Context, sets: TypeSets, item: Item) -> None:
        self._context = context
        self._sets = sets
        self._item = item

    def of_op(self, name: str, record: Record) -> Attribute:
        if record.isa("Property"):
            return self._property(name, record)
        found = self._constrained(name, record)
        if found.kind != "unit":
            found.arity = "?" if record["isOptional"] else ""
            self._set_default(found, record["defaultValue"])
        return found

    def _constrained(self, name: str, record: Record) -> Attribute:
        found, base = Attribute(name, summary=record["summary"]), record
        while base["baseAttr"] is not None:
            base = base["baseAttr"]
        tests = self._tests(record)
        is_builtin = base["dialect"] and base["dialect"]["name"] == "builtin"
        if base.isa(*_DEFINED) and not is_builtin:
            self._set_defined(found, base)
            tests = [test for test in tests if test not in self._tests(base)]
        else:
            tests = self._set_builtin(found, tests)
        if base.name == "SymbolNameAttr":
            found.kind = "symbol_name"
        found.constrain(tests, self._item)
        return found

    def _tests(self, constraint: Record) -> list[Term]:
        return list(condition_on(self._context, constraint, "attr").split("and"))

    def _set_defined(self, found: Attribute, record: Record) -> None:
        if record.isa("TypedArrayAttrBase"):
            item = self._constrained(found.name, record["elementAttr"])
            found.kind, found.allowed = f"list({item.kind})", item.allowed
            if item.conditions:
                self._item.lose(
                    "constraint", f"that each of `{found.name}` is {item.summary}"
                )
            return
        if record.isa("EnumAttr", "EnumInfo"):
            found.enum = enum_of(self._context, record)
            kind = found.enum and found.enum.name
        else:
            kind = str(self._context.spelling(record) or "")
        found.kind = kind or "Attribute"
        if not kind and record["mnemonic"]:
            found.kind = f"Attribute({quoted(full_name(record))})"
            text = f"the definition of #{full_name(record)}, so `{found.name}` has only its name"
            self._item.lose("definition", text)
        elif not kind:
            self._item.lose(
                "constraint", f"that `{found.name}` is a {record['cppClassName']}"
            )

    def _set_class(self, found: Attribute, cpp_class: str) -> bool:
        if record := self._context.class_named(cpp_class):
            self._set_defined(found, record)
        elif kind := kind_of_class(self._context, cpp_class):
            found.kind = kind
        return bool(record or kind)

    def _set_builtin(self, found: Attribute, tests: list[Term]) -> list[Term]:
        """Picks the kind from the first test of a class, and returns the other tests."""
        first, *rest = tests
        if len(choices := first.split("or")) > 1 and self._set_union(found, choices):
            return rest
        cpp_class = tested_class(first)
        if not cpp_class or not self._set_class(found, cpp_class):
            return tests
        if found.kind == "Type":
            self._item.lose_conditions(all_of(rest), f"the type of `{found.name}`")
            found.kind = _type_kind(self._sets.allowed(all_of(rest)))
            return []
        if cpp_class in _ELEMENTS and not rest:
            rest = [isa(Member(OWN_TYPE, "elem"), _ELEMENTS[cpp_class])]
        if found.kind in ("any_integer", "any_float") and rest:
            if (type := isa_set(rest[0], OWN_TYPE)) and is_one_type(type):
                found.kind, rest = str(type), rest[1:]
        return rest

    def _set_union(self, found: Attribute, choices: Sequence[Term]) -> bool:
        tested = (tested_class(choice.split("and")[0]) for choice in choices)
        if not all(
            name and self._set_class(Attribute(found.name), name) for name in tested
        ):
            return False
        kinds, tests, is_plain = [], [], True
        for choice in choices:
            one = Attribute(found.name, summary=found.summary)
            one.constrain(self._set_builtin(one, list(choice.split("and"))), self._item)
            asked = [
                *one.conditions,
                *([call("contains", one.allowed, SELF)] if one.allowed else []),
            ]
            kinds.append(kind := atom(one.kind))
            own = all_of(asked).replaced(SELF, call("as_kind", SELF, kind))
            tests.append(all_of([call("is_kind", SELF, kind), own]))
            is_plain &= not asked
        found.kind = "Attribute" if atom("Attribute") in kinds else str(union(kinds))
        found.conditions += [] if is_plain else [any_of(tests)]
        return True

    def _set_default(self, found: Attribute, code: str | None) -> None:
        if not code:
            return
        if found.arity == "...":
            found.may_be_empty = True
        else:
            found.default = default_of(cpp.parse(code), found.kind, found.enum)
            found.arity = found.arity if found.default else "?"
        if not found.default and not re.fullmatch(_NOTHING, cpp.plain(code)):
            text = f"the default of `{found.name}`, {quote(cpp.plain(code))}"
            self._item.lose("default", text)

    def _property(self, name: str, record: Record) -> Attribute:
        found, base = Attribute(name, summary=record["summary"]), record
        while base["baseProperty"] is not None:
            base = base["baseProperty"]
        if base.isa("_cls_UnitProp"):
            return Attribute(name, "unit")
        if base.isa("EnumProp"):
            stored = "attrForm" if base["storeInCustomAttribute"] else "enum"
            self._set_defined(found, base[stored])
            found.keyword = base["mnemonic"]
        else:
            brackets = "array" if base.isa("IntArrayProp") else "list"
            self._set_cpp_type(found, base["interfaceType"], brackets)
            found.kind = re.sub(r"\bui(?=\d)", "i", found.kind)
            found.constrain(self._tests(record), self._item)
        if record.isa("OptionalProp"):
            found.arity = "?"
            self._item.lose("parser", f"that the generic form holds `{name}` in a list")
        self._set_default(found, record["defaultValue"])
        return found

    def of_definition(self, name: str, parameter: Record | str) -> Attribute:
        """A parameter, which TableGen gives as a C++ type, a constraint or a record."""
        if isinstance(parameter, str):
            found = Attribute(name)
            self._set_cpp_type(found, parameter)
            return found
        if parameter.isa("Attr"):
            return self.of_op(name, parameter)
        found = Attribute(name, summary=parameter["summary"] or "")
        if parameter.isa("TypeConstraint"):
            condition = self._sets.condition(parameter)
            self._item.lose_conditions(condition, f"the type of `{name}`")
            found.kind = _type_kind(self._sets.allowed(condition, parameter))
            return found
        found.doc = found.summary
        self._set_cpp_type(found, parameter["cppType"])
        self._set_default(found, parameter["defaultValue"])
        is_standard = parameter.isa("EnumParameter", "StringRefParameter")
        if not is_standard and (parameter["parser"] or parameter["printer"]):
            found.bracket()  # That is what such C++ is mostly for.
            self._item.lose(
                "parser", f"the parser and printer of `{name}`, which are C++"
            )
        return found

    def self_type(self, name: str, parameter: Record) -> Attribute:
        """The type that follows an attribute, after a `:`."""
        found = Attribute("type")
        self._set_cpp_type(found, parameter["cppType"])
        if name != "type":
            self._item.lose("name", f"the name of `{name}`, which is `type` here")
        default = self._sets.built_by(parameter["defaultValue"])
        found.default = str(default) if default and str(default) != "none" else None
        if parameter["defaultValue"] and not default:
            text = f"the default of `{name}`, {quote(cpp.plain(parameter['defaultValue']))}"
            self._item.lose("default", text)
        return found

    def _set_cpp_type(
        self, found: Attribute, cpp_type: str, brackets: str | None = None
    ) -> None:
        cpp_type = cpp.plain(cpp_type)
        if wrapped := _CONTAINER.fullmatch(cpp_type):
            self._set_cpp_type(found, wrapped[2], brackets or "array")
            if wrapped[1] == "optional":
                found.arity = "?"
                return
            if found.arity == "?":
                self._item.lose(
                    "constraint", f"that items of `{found.name}` may be absent"
                )
            if brackets:
                found.kind, found.arity = f"{brackets}({found.kind})", ""
                found.enum = None
            else:
                found.arity = "..."
        elif cpp_type in _PLAIN_VALUES:
            found.kind = _PLAIN_VALUES[cpp_type]
            if cpp_type == "APFloat":
                self._item.lose(
                    "constraint", f"that `{found.name}` has any width; it has 64 bits"
                )
        elif (family := self._type_class(cpp_type)) is not None:
            found.kind = _type_kind(family)
            known = self._context.class_named(cpp_type)
            found.is_short_type = bool(known and known["parameters"])
        elif not self._set_class(found, cpp_type):
            last = cpp_type.rpartition(":")[2]
            is_type = "Type" in last and "Attr" not in last
            found.kind = "Type" if is_type else "Attribute"
            self._item.lose("constraint", f"that `{found.name}` is a C++ {cpp_type}")

    def _type_class(self, cpp_type: str) -> Term | None:
        if record := self._context.class_named(cpp_type):
            is_type = record.isa("TypeDef")
            if is_type and not self._context.family(record):
                self._item.lose("constraint", f"that a parameter is a {cpp_type}")
            return (self._context.family(record) or ANY) if is_type else None
        if test := builtin_classes.instance(SELF, cpp_type):
            return self._sets.allowed(test)
        marker = marker_named(self._context, cpp_type, "TypeDef")
        return atom(marker) if marker else None


def _type_kind(allowed: Term) -> str:
    return "Type" if allowed == ANY else f"Type({allowed})"

"""A project's own interfaces and traits of types and attributes, as marker interfaces."""

from __future__ import annotations

from pathlib import Path

from odsgen.generator.importers.tablegen.context import Context
from odsgen.generator.importers.tablegen.items import Item
from odsgen.generator.importers.tablegen.records import Record
from odsgen.generator.runtime.support.diagnostics import Span


def marker_of(context: Context, trait: Record) -> str | None:
    """Its name in `.ods`. It belongs to the dialect that is defined in its folder."""
    name = trait.cpp_name
    # `DeclareTypeInterfaceMethods<...>` is a copy, which stands where it is used.
    named = (r for r in context.records.instances("Interface") if not r.is_anonymous)
    trait = next((found for found in named if found.cpp_name == name), trait)
    if _folder(trait) != _folder(context.dialect):
        beside = context.records.instances("Dialect")
        homes = (d["name"] for d in beside if _folder(d) == _folder(trait))
        for module in filter(None, map(context.used, homes)):
            if any(found.ref.name == name for found in module.interfaces):
                return f"{module.name}.{name}"
        return None
    if name not in context.markers:
        item = context.markers[name] = Item(context.new_name(name), trait)
        is_type = trait.isa("TypeInterface", "NativeTypeTrait")
        item.head = (
            f"interface {item.title}(self: {'Type' if is_type else 'Attribute'})"
        )
        if methods := [method["name"] for method in trait["methods"] or ()]:
            item.lose("interface", f"its methods, which are C++: {', '.join(methods)}")
    return context.markers[name].title


def marker_named(context: Context, cpp_class: str, owner: str) -> str | None:
    """Only of one that some `TypeDef` or `AttrDef` has, since C++ alone can attach it to others."""
    name = cpp_class.rpartition(":")[2]
    for definition in context.records.instances(owner):
        for trait in definition.all_traits:
            if trait.cpp_name == name and not trait.isa("PredTrait"):
                return marker_of(context, trait)
    return None


def _folder(record: Record) -> Path | None:
    place = record.place
    return Path(place.source.name).resolve().parent if isinstance(place, Span) else None

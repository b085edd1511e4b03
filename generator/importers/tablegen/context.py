"""What one import knows: its dialect, the dialects beside it, and the names it gave."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cache, cached_property

from odsgen.generator.importers.tablegen.cpp import plain
from odsgen.generator.importers.tablegen.items import Item, fresh
from odsgen.generator.importers.tablegen.records import Record, Records
from odsgen.generator.importers.tablegen.terms import Term, atom, call
from odsgen.generator.model.definitions import Enum, Parametric
from odsgen.generator.model.library import Module


class Context:
    def __init__(
        self,
        records: Records,
        dialect: Record,
        find_module: Callable[[str], Module | None],
        reserved: set[str],
    ) -> None:
        """`find_module` gives what `use NAME` would find."""
        self.records = records
        self.dialect = dialect
        self.name: str = dialect["name"]
        self.uses: set[str] = set()
        self.twins: set[str] = set()
        """The names of ops that differ from another's only in `.` and `_`."""
        self.missing: set[str] = set()
        self.enums: dict[tuple[str, str], tuple[str, Item]] = {}
        self.aliases: dict[Term, Item] = {}
        self.markers: dict[str, Item] = {}
        self.directives: dict[tuple[object, ...], Item] = {}
        self._find_module = cache(find_module)
        self._taken = set(reserved)

    def owns(self, record: Record) -> bool:
        dialect = record["opDialect"] or record["dialect"]
        return dialect is not None and dialect["name"] == self.name

    def new_name(self, wanted: str) -> str:
        """For an enum, an alias, an interface or a directive. TableGen's prefix of the dialect's name can go."""
        prefix, _, rest = wanted.partition("_")
        if rest[:1].isalpha() and prefix.lower() == self.name.replace("_", ""):
            wanted = rest
        wanted = re.sub(r"^(?=\d)|\W", "_", wanted, flags=re.ASCII).lstrip("_")
        # The language's own names for types and kinds start with a small letter.
        is_word = wanted[:1].isalpha()
        wanted = wanted[0].upper() + wanted[1:] if is_word else f"Of{wanted}"
        name = fresh(wanted, self._taken)
        self._taken.add(name)
        return name

    def class_named(self, cpp: str) -> Record | None:
        """The type, attribute, enum or op that C++ calls so."""
        cpp = plain(cpp)
        found = [
            (whole, record)
            for whole, record in self._classes.get(cpp.rpartition(":")[2], ())
            if f"::{whole}".endswith(f"::{cpp}") or f"::{cpp}".endswith(f"::{whole}")
        ]
        home = plain(self.dialect["cppNamespace"] or "")
        found.sort(key=lambda pair: (pair[0] != f"{home}::{cpp}", pair[0] != cpp))
        return found[0][1] if found else None

    @cached_property
    def _classes(self) -> dict[str, list[tuple[str, Record]]]:
        named = [
            (record["cppType"], record)
            for record in self.records.instances("AttrOrTypeDef")
            if record["dialect"]["name"] != "builtin"
        ]
        for record in self.records.instances("EnumInfo"):
            named.append((record["cppType"], record))
            if record["genSpecializedAttr"]:
                named.append((record["storageType"], record))
        for record in self.records.instances("Op"):
            named.append((f"{record['cppNamespace']}::{op_class(record)}", record))
        classes: dict[str, list[tuple[str, Record]]] = {}
        for cpp, record in named:
            whole = plain(cpp)
            classes.setdefault(whole.rpartition(":")[2], []).append((whole, record))
        return classes

    def is_interface(self, cpp: str) -> bool:
        name = cpp.rpartition(":")[2]
        return name.endswith("Interface") or name in self._interfaces

    @cached_property
    def _interfaces(self) -> set[str]:
        return {r["cppInterfaceName"] for r in self.records.instances("Interface")}

    def spelling(self, definition: Record) -> Term | None:
        """`!dialect.name` or `#dialect.name`, if `.ods` has that definition."""
        is_own = self.owns(definition) and definition["mnemonic"]
        if not is_own and self._foreign(definition) is None:
            return None
        return atom(("!" if definition.isa("TypeDef") else "#") + full_name(definition))

    def family(self, type: Record) -> Term | None:
        """Every instance of that `TypeDef`. A bare name is one type, if it can be."""
        name = self.spelling(type)
        if name is None or not type["parameters"]:
            return self.only_instance(type)
        foreign = None if self.owns(type) else self._foreign(type)
        if foreign is not None:
            is_whole = not any(found.is_required for found in foreign.parameters)
        else:
            is_whole = all(map(_may_be_absent, *zip(*type["parameters"], strict=True)))
        return call("instances", name) if is_whole else name

    def only_instance(self, type: Record) -> Term | None:
        """Of a `TypeDef` without parameters, whose format may still have literals."""
        name = self.spelling(type)
        has_format = (type["assemblyFormat"] or "").strip()
        return call(str(name)) if name and has_format else name

    def subclasses(self, cpp: str) -> list[Record]:
        """The types that derive from a C++ class, if no other class can be between."""
        types = filter(self.owns, self.records.instances("TypeDef"))
        derived = [t for t in types if plain(t["cppBaseClassName"]) != "Type"]
        bases = {plain(t["cppBaseClassName"]).rpartition(":")[2] for t in derived}
        return derived if bases == {cpp.rpartition(":")[2]} else []

    def parameter(self, definition: Record, getter: str) -> tuple[str, str] | None:
        """The name in `.ods` and the C++ type of what a generated getter reads."""
        foreign = None if self.owns(definition) else self._foreign(definition)
        for name, parameter in definition["parameters"] * bool(
            self.spelling(definition)
        ):
            if getter_key(getter) == f"get{getter_key(name)}":
                names = [p.name for p in foreign.parameters] if foreign else [name]
                cpp = parameter if isinstance(parameter, str) else parameter["cppType"]
                alike = (n for n in names if getter_key(n) == getter_key(name))
                return next(((found, plain(cpp)) for found in alike), None)
        return None

    def _foreign(self, definition: Record) -> Parametric | None:
        module = self._used(definition)
        wanted = full_name(definition), definition.isa("TypeDef")
        known = module.parametrics if module else ()
        return next((p for p in known if (p.name, p.is_type) == wanted), None)

    def foreign_enum(self, attribute: Record) -> Enum | None:
        """The enum that another dialect stores in this `EnumAttr`."""
        module, storage = self._used(attribute), f"#{full_name(attribute)}"
        enums = module.enums if module else ()
        return next((enum for enum in enums if enum.storage == storage), None)

    def _used(self, definition: Record) -> Module | None:
        return self.used(definition["dialect"]["name"])

    def used(self, name: str) -> Module | None:
        if name == self.name:
            return None
        module = self._find_module(name)
        (self.uses if module else self.missing).add(name)
        return module


def _may_be_absent(name: str, parameter: Record | str) -> bool:
    cpp = parameter if isinstance(parameter, str) else parameter["cppType"] or ""
    has_default = isinstance(parameter, Record) and parameter["defaultValue"]
    return bool(has_default) or any(
        t.startswith("optional") for t in (name, plain(cpp))
    )


def full_name(record: Record) -> str:
    if record.isa("Op"):
        return f"{record['opDialect']['name']}.{record['opName']}"
    return f"{record['dialect']['name']}.{record['mnemonic']}"


def getter_key(name: str) -> str:
    """`address_space` and `addressSpace` have one getter in C++."""
    return name.replace("_", "").lower()


def op_class(op: Record) -> str:
    prefix, _, rest = op.name.partition("_")
    return rest if prefix and rest else op.name

"""The output for one dialect, while it is being gathered."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from typing import Any

from odsgen.generator.check.expressions.evaluation import Evaluator
from odsgen.generator.emit.tablegen.spelling import function, identifier, namespace
from odsgen.generator.model import expressions as ex
from odsgen.generator.model.definitions import Attr, Enum, Kind
from odsgen.generator.model.library import Library, Module
from odsgen.generator.model.python import kind_code
from odsgen.generator.model.sorts import Ref
from odsgen.generator.runtime.support.diagnostics import Diagnostic, Span
from odsgen.generator.runtime.support.environment import Unknown
from odsgen.generator.runtime.support.python_names import class_name
from odsgen.generator.runtime.types.type_sets import has_own_types

_Body = Callable[[], Iterable[str]]
_DIALECT_NAME = re.compile(r'"(?:\\.|[^"\\])*"|[!#](\w+)[.<]')


class Dialect:
    def __init__(self, library: Library, module: Module) -> None:
        self.library = library
        self.module = module
        self.name = (
            module.name if module.is_dialect else f"{identifier(module.name)}_library"
        )
        self.ops = {op.ref: op for op in module.ops}
        self.title = class_name(self.name, "").replace("_", "")
        self.namespace = namespace(module.home)
        self.has_types = any(each.is_type for each in module.parametrics)
        self.has_attributes = any(not each.is_type for each in module.parametrics)
        self.has_attributes |= any(enum.is_attribute for enum in module.enums)
        prefixes = {"op": "", "type": "Type", "attribute": "Attr"}
        subjects = (prefixes[each.subject] for each in module.interfaces)
        self.interface_files = sorted({f"{each}Interfaces" for each in subjects})
        self._too_wide = {
            enum.ref
            for enum in module.enums
            if any(not 0 <= case.value < 1 << 63 for case in enum.cases)
        }
        self._evaluator = Evaluator(library)
        self.warnings: list[Diagnostic] = []
        self.records: list[str] = []
        """TableGen."""
        self.methods: list[str] = []
        """C++ for what the records declare."""
        self.supplied: dict[str, tuple[str, str]] = {}
        """For each declaration that the user must define, its namespace and a stub."""
        self.declared_by_ods: set[str] = set()
        self.traits: dict[str, None] = {}
        self.needed: set[str] = set()
        """The dialects that must be loaded with it."""
        self._statics: dict[Any, str] = {}
        self._static_names: set[str] = set()
        self.declarations: list[str] = []
        self.definitions: list[str] = []
        self._classes = {op.ref.name for op in module.ops}
        self._classes |= {each.ref.name for each in module.parametrics}
        self._classes |= {f"{self.title}Dialect"}
        self._class_names: dict[Any, str] = {}

    def warn(self, message: str, place: Span | None) -> None:
        self.warnings.append(Diagnostic(message, place, severity="warning"))

    def warn_if_in_full(self, attr: Attr) -> None:
        """For one that a format spells without its name, which takes its C++ class."""
        kind = attr.kind
        while kind.item:
            kind = kind.item
        if kind.form not in ("named", "dialect"):
            return
        name = self.attribute_name(kind)
        at_hand = (each for m in self.library.modules for each in m.parametrics)
        if all(each.is_type or each.name != name for each in at_hand):
            message = f"C++ prints and reads `{attr.name}` in full, as #{name}<...>"
            self.warn(f"{message}, for it does not know that class", attr.span)

    def attribute_name(self, kind: Kind) -> str:
        """Of a kind that holds one attribute of a dialect."""
        if isinstance(kind.value, ex.Constant):
            return str(kind.value.value)
        return str(self.definition(kind.sort.about).name)

    def describe(self, kind: Kind) -> str:
        """In the words of the Python verifier's messages."""
        code = kind_code(self._evaluator.python, kind)
        try:
            return str(self._evaluator.run(code).description)
        except Unknown:
            return kind.text

    def has_own_types(self, types: ex.Expr) -> bool:
        return has_own_types(self._evaluator.value(types, None))

    def owns(self, ref: Ref | None) -> bool:
        return ref is not None and ref.home == self.module.home

    def definition(self, ref: Ref | None) -> Any:
        assert ref is not None
        return self.library.definitions[ref]

    def need(self, name: str) -> None:
        """`name` is a dialect's, or that of something in one."""
        self.needed |= {name.lstrip("!#").partition(".")[0]} - {self.name, "builtin"}

    def need_those_in(self, text: str) -> None:
        for name in filter(None, _DIALECT_NAME.findall(text)):
            self.need(name)

    def record_name(self, name: str) -> str:
        return f"{self.title}_{name}"

    def add_record(self, name: str, base: str, fields: dict[str, str]) -> None:
        """A field whose value is empty is left out."""
        lines = [f"  let {key} = {value};" for key, value in fields.items() if value]
        head = f"def {self.record_name(name)} : {base}"
        record = "\n".join([f"{head} {{", *lines, "}"]) if lines else f"{head};"
        self.records.append(record)

    def class_for(self, ref: Ref, suffix: str = "") -> str:
        """A free name for the C++ class of an enum, of its attribute or of an interface."""
        if (ref, suffix) not in self._class_names:
            taken = self._classes | {"Dialect", "Op"}
            name = identifier(ref.name + suffix, taken)
            self._classes.add(name)
            self._class_names[ref, suffix] = name
        return self._class_names[ref, suffix]

    def enum_class(self, enum: Enum) -> str | None:
        """None where ODS cannot hold its values, or where it is another module's."""
        is_stored = re.fullmatch(r"i(8|16|32|64)|#.*", enum.storage)
        if not self.owns(enum.ref) or not is_stored or not enum.cases:
            return None
        if enum.ref in self._too_wide:
            return None
        return f"{self.namespace}::{self.class_for(enum.ref)}"

    def description(self, ref: Ref, name: str, kind: str, body: _Body) -> str:
        """A call of the function that describes a definition to the support library."""
        head = f"const ods::{kind}Info &@()"
        return f"{self.static(ref, f'describe{name}', head, body)}()"

    def static(self, key: Any, name: str, head: str, body: _Body) -> str:
        """The name of a function of the C++ file, which is written when first needed.

        `head` has `@` for the name. The functions may call each other in any order.
        """
        if key not in self._statics:
            name = self._statics[key] = identifier(name, self._static_names)
            self._static_names.add(name)
            head = f"static {head.replace('@', name, 1)}"
            self.declarations.append(f"{head};")
            self.definitions.append(function(head, *body()))
        return self._statics[key]

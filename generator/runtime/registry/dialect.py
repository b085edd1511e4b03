"""A generated module as an xDSL dialect, which imports its parts as they are needed."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import count, takewhile
from typing import TYPE_CHECKING, Any

import xdsl.ir
from xdsl.ir import Attribute

from odsgen.generator.runtime.bases import enums
from odsgen.generator.runtime.bases.operation import GenericOp
from odsgen.generator.runtime.ops.overloads import Overloads, read_table
from odsgen.generator.runtime.support.modules import BUILT_IN_PACKAGE, import_generated
from odsgen.generator.runtime.support.python_names import class_name
from odsgen.generator.runtime.types.type_functions import scalar_named
from odsgen.generator.runtime.types.type_parser import parse_literal

if TYPE_CHECKING:
    from odsgen.generator.runtime.registry.passes import Pass
    from odsgen.generator.runtime.rewriting.rules import Rule
    from odsgen.generator.runtime.rewriting.type_converter import TypeRule
    from odsgen.generator.runtime.targets import TargetDefinition

Tables = Mapping[str, Mapping[str, str]]

# The users' dialects that this process has imported or loaded; the newest of each name.
IMPORTED: dict[str, Dialect] = {}


def dialect_at(path: str, namespace: Mapping[str, Any]) -> Dialect:
    """That of the generated module at `path`, as seen from the one with this namespace."""
    dialect: Dialect = import_generated(path, namespace).DIALECT
    return dialect


class _LazyModule:
    def __init__(self, find: Callable[[], Dialect]) -> None:
        self.__find = find

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        value = vars(self)[name] = self.__find().member(name)
        return value


class Dialect(xdsl.ir.Dialect):
    def __init__(
        self,
        name: str,
        namespace: dict[str, Any],
        *,
        uses: Sequence[str] = (),
        parts: Mapping[str, Sequence[str]] | None = None,
    ) -> None:
        """The definitions are in the module's `namespace`, or else in its `parts`.

        For the path of each part, that has the names in it; a string may hold several.
        """
        super().__init__(name)
        self._namespace = namespace
        self._uses = uses
        self._parts = parts or {}
        self._ops: dict[str, type[GenericOp] | None] = {}
        self._rules: dict[tuple[str, str], Sequence[Rule]] = {}
        self._literals: dict[str, Attribute] = {}
        self.is_built_in = namespace["__name__"].startswith(f"{BUILT_IN_PACKAGE}.")
        if not self.is_built_in:
            IMPORTED.pop(name, None)
            IMPORTED[name] = self

    @property
    def file(self) -> str | None:
        """That of its module, unless that was made in memory."""
        return self._namespace.get("__file__")

    def use(self, path: str) -> Any:
        """Another generated module, imported when it is first asked for something."""
        return _LazyModule(lambda: dialect_at(path, self._namespace))

    @property
    def used(self) -> Iterator[Dialect]:
        return (dialect_at(path, self._namespace) for path in self._uses)

    @property
    def used_outside_odsgen(self) -> Iterator[Dialect]:
        """The users' own and the installed ones. It imports no built-in one."""
        paths = (path for path in self._uses if path[0] in ".:")
        return (dialect_at(path, self._namespace) for path in paths)

    def load(self, part: str) -> Mapping[str, Any]:
        return vars(import_generated(part, self._namespace))

    @cached_property
    def _part_of(self) -> dict[str, str]:
        listed = self._parts.items()
        return {
            name: part for part, names in listed for name in " ".join(names).split()
        }

    def _find(self, name: str) -> Any:
        if name not in self._namespace and name in self._part_of:
            self._namespace[name] = self.load(self._part_of[name])[name]
        return self._namespace.get(name)

    def _collect(self, name: str) -> list[Any]:
        """What the module, or each of its parts, has under a name that parts may share."""
        if self._parts:
            return [
                self.load(p)[name] for p, names in self._parts.items() if name in names
            ]
        return [self._namespace[name]] if name in self._namespace else []

    def member(self, name: str) -> Any:
        """The module's `__getattr__`."""
        if name == "__all__":
            return self.members()
        if name.startswith("__") or (found := self._find(name)) is None:
            module = self._namespace["__name__"]
            raise AttributeError(f"module {module!r} has no attribute {name!r}")
        return found

    def members(self) -> list[str]:
        """The module's `__dir__`."""
        names = {*self._namespace, *self._part_of} - {"annotations", "ods"}
        return sorted(name for name in names if not name.startswith("_"))

    def op_class(self, name: str) -> type[GenericOp] | None:
        if name not in self._ops:
            stem = class_name(name.removeprefix(f"{self.name}."), "")
            alike = takewhile(
                _is_op, (self._find(f"{stem}{'_' * n}Op") for n in count())
            )
            self._ops[name] = next((op for op in alike if op.name == name), None)
        return self._ops[name]

    @property
    def operations(self) -> Iterator[type[xdsl.ir.Operation]]:
        """This imports every part."""
        modules = map(self.load, self._parts) if self._parts else [self._namespace]
        found = (each for module in modules for each in module.values() if _is_op(each))
        return iter(dict.fromkeys(found))

    @property
    def op_names(self) -> list[str]:
        return [op.name for op in self.operations]

    @cached_property
    def _attribute_classes(self) -> list[type[Attribute]]:
        return [
            each if issubclass(each, Attribute) else enums.kind_of(each).attribute_class
            for classes in self._collect("_ATTRIBUTES")
            for each in classes
        ]

    @property
    def attributes(self) -> Iterator[type[Attribute]]:
        return iter(self._attribute_classes)

    @cached_property
    def constant_classes(self) -> list[type[GenericOp]]:
        return [each for classes in self._collect("_CONSTANTS") for each in classes]

    @cached_property
    def targets(self) -> dict[str, TargetDefinition]:
        makers = self._collect("_define_targets")
        return {target.name: target for make in makers for target in make()}

    @cached_property
    def tables(self) -> Tables:
        return {k: v for tables in self._collect("_TABLES") for k, v in tables.items()}

    @cached_property
    def passes(self) -> dict[str, Pass]:
        """By their names, with dashes."""
        return {each.name: each for found in self._collect("_PASSES") for each in found}

    def type_rules(self) -> list[TypeRule]:
        return [rule for make in self._collect("_define_type_rules") for rule in make()]

    @property
    def rule_roots(self) -> Iterable[str]:
        return {root: None for by_root in self._collect("_RULES") for root in by_root}

    def rules(self, stage: str, root: str) -> Sequence[Rule]:
        """The `rewrite`, `select` or `convert` rules for ops of that name."""
        if (stage, root) not in self._rules:
            makers = (by_root.get(root, tuple) for by_root in self._collect("_RULES"))
            made = (rule for make in makers for rule in make())
            self._rules[stage, root] = [rule for rule in made if rule.stage == stage]
        return self._rules[stage, root]

    def meanings(self, op: str) -> Sequence[Rule]:
        """Those that its `extend` items give to ops of that name."""
        if ("means", op) not in self._rules:
            makers = (by_op.get(op, tuple) for by_op in self._collect("_MEANINGS"))
            self._rules["means", op] = [rule for make in makers for rule in make()]
        return self._rules["means", op]

    def rewrites_for(self, root: str) -> list[Rule]:
        """The `rewrite` rules of the other imported dialects, newest first, then its own."""
        others = (d for d in reversed(IMPORTED.values()) if d.name != self.name)
        return [rule for d in (*others, self) for rule in d.rules("rewrite", root)]

    def literal(self, text: str) -> Any:
        """A type or an attribute, from its spelling in MLIR."""
        if text not in self._literals:
            self._literals[text] = scalar_named(text) or parse_literal(
                text, self._named
            )
        return self._literals[text]

    def table(self, columns: Sequence[str], *rows: Sequence[str | int]) -> Overloads:
        return read_table(self.literal, columns, *rows)

    def _named(self, name: str) -> Iterator[type[Attribute]]:
        yield from (found for found in self.attributes if found.name == name)
        for dialect in self.used:
            yield from (found for found in dialect.attributes if found.name == name)

    def __eq__(self, other: object) -> bool:
        return self is other

    def __hash__(self) -> int:
        return id(self)

    def __repr__(self) -> str:
        return f"<dialect {self.name}>"


def _is_op(found: Any) -> bool:
    """A class with no name is the signature that some ops share."""
    return (
        isinstance(found, type)
        and issubclass(found, GenericOp)
        and "name" in vars(found)
    )

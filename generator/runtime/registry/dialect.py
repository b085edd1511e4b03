"""A generated module as an xDSL dialect, whose op classes are made on demand."""

from __future__ import annotations

import importlib
import importlib.util
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import xdsl.ir
from xdsl.ir import Attribute

from odsgen.generator.runtime.bases import enums
from odsgen.generator.runtime.bases.operation import Deferred, GenericOp
from odsgen.generator.runtime.bases.parametric import DialectAttribute
from odsgen.generator.runtime.ops import interfaces
from odsgen.generator.runtime.ops.overloads import Overloads, read_table
from odsgen.generator.runtime.types.type_functions import scalar_named
from odsgen.generator.runtime.types.type_parser import parse_literal

if TYPE_CHECKING:
    from odsgen.generator.runtime.rewriting.rules import Rule
    from odsgen.generator.runtime.rewriting.type_converter import TypeRule
    from odsgen.generator.runtime.targets import TargetDefinition

# Where `load` puts a loader for each module that it makes, by its import path.
SIBLINGS = "__odsgen_siblings__"

# The users' dialects that this process has imported or loaded; the newest of each name.
IMPORTED: dict[str, Dialect] = {}


class Use:
    """Another generated module, or this one, imported when first asked for something."""

    def __init__(self, namespace: dict[str, Any], path: str | None) -> None:
        self._namespace = namespace
        self._path = path

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        if self._path is None:
            dialect = self._namespace["DIALECT"]
        else:
            dialect = _import(self._path, self._namespace).DIALECT
        value = vars(self)[name] = dialect.member(name)
        return value


def use(namespace: dict[str, Any], path: str | None = None) -> Any:
    return Use(namespace, path)


def _import(path: str, namespace: dict[str, Any]) -> Any:
    if path in namespace.get(SIBLINGS, ()):
        return namespace[SIBLINGS][path]()
    if not path.startswith(".") or namespace.get("__package__"):
        return importlib.import_module(path, namespace.get("__package__"))
    name = path[1:]
    beside = Path(namespace["__file__"]).with_name(f"{name}.py")
    for key in (name, str(beside)):
        if getattr(sys.modules.get(key), "__file__", None) == str(beside):
            return sys.modules[key]
    spec = importlib.util.spec_from_file_location(name, beside)
    assert spec is not None
    assert spec.loader is not None
    module = importlib.util.module_from_spec(spec)
    sys.modules[str(beside) if name in sys.modules else name] = module
    spec.loader.exec_module(module)
    return module


class Dialect(xdsl.ir.Dialect):
    def __init__(
        self,
        name: str,
        namespace: dict[str, Any],
        *,
        rules: Mapping[str, Callable[[], Sequence[Rule]]] | None = None,
        type_rules: Callable[[], Sequence[TypeRule]] = tuple,
        extensions: Callable[[], Sequence[interfaces.Extension]] = tuple,
        targets: Callable[[], Sequence[TargetDefinition]] = tuple,
        constants: Sequence[str] = (),
        tables: Mapping[str, Mapping[str, str]] | None = None,
    ) -> None:
        """Takes the op classes out of the module's `namespace`, to serve them lazily."""
        super().__init__(name)
        self._namespace = namespace
        self._rule_makers = rules or {}
        self._rules: dict[tuple[str, str], Sequence[Rule]] = {}
        self._targets = targets
        self._constants = constants
        self._literals: dict[str, Attribute] = {}
        self.type_rules = type_rules
        self.tables = tables or {}
        self._deferred = {k: v for k, v in namespace.items() if isinstance(v, Deferred)}
        for key, found in self._deferred.items():
            found.dialect = self
            del namespace[key]
        self._ops = {op.op_name: op for op in self._deferred.values() if op.op_name}
        namespace.update(DIALECT=self, __getattr__=self.member, __dir__=self._members)
        if not namespace["__name__"].startswith("odsgen.generated."):
            IMPORTED.pop(name, None)
            IMPORTED[name] = self
        for extension in extensions():
            interfaces.extend(extension)

    def member(self, name: str) -> Any:
        if name in self._deferred:
            return self._deferred[name].op_class
        native = self._deferred.get(name.removeprefix("Intr"))
        if native and native.raw_name and name.endswith("Op"):
            return self.op_class(native.raw_name)
        if name == "__all__":
            return self._members()
        if name not in self._namespace or name.startswith("__"):
            module = self._namespace["__name__"]
            raise AttributeError(f"module {module!r} has no attribute {name!r}")
        return self._namespace[name]

    def _members(self) -> list[str]:
        names = {*self._namespace, *self._deferred} - {"annotations", "ods"}
        names |= {
            f"Intr{name}"
            for name, found in self._deferred.items()
            if found.raw_name and name.endswith("Op")
        }
        return sorted(name for name in names if not name.startswith("_"))

    @property
    def op_names(self) -> Iterable[str]:
        implied = filter(None, (found.raw_name for found in self._ops.values()))
        return dict.fromkeys([*self._ops, *implied])

    def op_class(self, name: str) -> type[GenericOp] | None:
        if name not in self._ops:
            native = self._ops.get(name.replace(".intr.", ".", 1))
            if native is None or native.raw_name != name:
                return None
            self._ops[name] = native.implied_raw_op()
        return self._ops[name].op_class

    @property
    def operations(self) -> Iterator[type[xdsl.ir.Operation]]:
        return filter(None, map(self.op_class, self.op_names))

    @property
    def attributes(self) -> Iterator[type[Attribute]]:
        for found in list(self._namespace.values()):
            if isinstance(found, type) and issubclass(found, DialectAttribute):
                yield found
            elif isinstance(found, type) and issubclass(
                found, enums.Enum | enums.Flags
            ):
                yield from filter(None, [enums.kind_of(found).attribute_class])

    @property
    def constant_classes(self) -> list[type[GenericOp]]:
        return [self._ops[name].op_class for name in self._constants]

    @cached_property
    def targets(self) -> dict[str, TargetDefinition]:
        return {target.name: target for target in self._targets()}

    @property
    def rule_roots(self) -> Iterable[str]:
        return self._rule_makers

    def rules(self, stage: str, root: str) -> Sequence[Rule]:
        """The `rewrite`, `select` or `convert` rules for ops of that name."""
        if (stage, root) not in self._rules:
            made = self._rule_makers.get(root, tuple)()
            self._rules[stage, root] = [rule for rule in made if rule.stage == stage]
        return self._rules[stage, root]

    @property
    def used(self) -> list[Use]:
        return [v for v in self._namespace.values() if isinstance(v, Use) and v._path]

    def literal(self, text: str) -> Any:
        """A type or an attribute, from its spelling in MLIR."""
        if text not in self._literals:
            self._literals[text] = scalar_named(text) or parse_literal(text, self._find)
        return self._literals[text]

    def table(self, columns: Sequence[str], *rows: Sequence[str | int]) -> Overloads:
        return read_table(self.literal, columns, *rows)

    def _find(self, name: str) -> Iterator[type[Attribute]]:
        yield from (found for found in self.attributes if found.name == name)
        for module in self.used:
            yield from (
                found for found in module.DIALECT.attributes if found.name == name
            )

    def __eq__(self, other: object) -> bool:
        return self is other

    def __hash__(self) -> int:
        return id(self)

    def __repr__(self) -> str:
        return f"<dialect {self.name}>"

"""Finds ops, types and rules by name, and imports a dialect only when one is needed.

Users' dialects come first, then the built-in ones, then installed ones, then xDSL's.
"""

from __future__ import annotations

import importlib
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain
from typing import Any

import xdsl.context
from xdsl.dialects import get_all_dialects
from xdsl.dialects.builtin import Builtin
from xdsl.ir import Attribute, Operation, TypeAttribute

from odsgen.generated import _index
from odsgen.generator.runtime.ir.xdsl_internals import loaded_classes
from odsgen.generator.runtime.ops.interfaces import Interface
from odsgen.generator.runtime.registry.built_ins import built_in
from odsgen.generator.runtime.registry.dialect import Dialect
from odsgen.generator.runtime.registry.passes import Pass
from odsgen.generator.runtime.registry.plugins import installed_dialects
from odsgen.generator.runtime.rewriting.rule_index import RuleIndex
from odsgen.generator.runtime.rewriting.rules import Rule
from odsgen.generator.runtime.rewriting.type_converter import TypeRule

# Ours may lack an op of these, and xDSL's then has the same meaning.
_SHARED_WITH_XDSL = ("arith", "cf", "func", "math", "memref", "scf", "vector")


def _built_ins(table: dict[str, list[str]], key: str) -> Iterator[Dialect]:
    return map(built_in, table.get(key, ()))


class Context(xdsl.context.Context):
    emulates = False
    """Whether an op that the target lacks is lowered to what it `means`."""

    def __init__(
        self, dialects: Iterable[Dialect] = (), allow_unregistered: bool = False
    ) -> None:
        """Of two dialects that define one name, the later wins."""
        super().__init__(allow_unregistered)
        self.load_dialect(Builtin)
        self._xdsl_ops, self._xdsl_types, self._xdsl_attributes = loaded_classes(self)
        self.dialects = list(dialects)
        self._found: dict[tuple[str, bool], Any] = {}
        self._rules: dict[tuple[str, str], RuleIndex] = {}
        self._asked: set[str] = set()
        for dialect in tuple(self.dialects):
            for used in getattr(dialect, "used_outside_odsgen", ()):
                self.install(used)
        # Importing a module is what makes its `extend` items known.
        list(_built_ins(_index.PROVIDERS, "extensions"))

    def _owners(self, name: str) -> Iterator[Dialect]:
        prefix = name.partition(".")[0]
        yield from reversed(self.dialects)
        yield from _built_ins(_index.FOREIGN_OPS, name)
        yield from _built_ins(_index.DIALECTS, prefix)
        if prefix in self._asked or prefix == "builtin" or "." not in name:
            return
        self._asked.add(prefix)
        if any(dialect.name == prefix for dialect in self.dialects):
            return
        is_ours = prefix in _index.DIALECTS
        if prefix == "dlti":
            self.load_dialect(importlib.import_module("odsgen.dialects.dlti").DIALECT)
        elif not is_ours and (load := installed_dialects().get(prefix)):
            yield self.install(load())
        elif prefix in get_all_dialects() and (
            not is_ours or prefix in _SHARED_WITH_XDSL
        ):
            self.load_dialect(get_all_dialects()[prefix]())

    def install(self, dialect: Dialect) -> Dialect:
        """Adds it, and those that it uses, behind the dialects that were given."""
        if not dialect.is_built_in and dialect not in self.dialects:
            self.dialects.insert(0, dialect)
            self._rules.clear()
            for used in dialect.used_outside_odsgen:
                self.install(used)
        return dialect

    def get_optional_op(self, name: str, **options: Any) -> type[Operation] | None:
        for dialect in self._owners(name):
            if found := dialect.op_class(name):
                return found
        return self._xdsl_ops.get(name)

    def _attribute(self, name: str, is_type: bool) -> Any:
        if (name, is_type) not in self._found:
            self._found[name, is_type] = next(
                (
                    found
                    for dialect in self._owners(name)
                    for found in dialect.attributes
                    if found.name == name
                    and issubclass(found, TypeAttribute) == is_type
                ),
                None,
            )
        return self._found[name, is_type]

    def get_optional_type(self, name: str) -> Any:
        return self._attribute(name, True) or self._xdsl_types.get(name)

    def get_optional_attr(self, name: str) -> type[Attribute] | None:
        return self._attribute(name, False) or self._xdsl_attributes.get(name)

    def known_names(self, near: str) -> Iterator[str]:
        """Of ops, types and attributes: those that a misspelt name could have meant."""
        prefix = near.partition(".")[0]
        for dialect in self._owners(near):
            yield from dialect.op_names
            yield from (found.name for found in dialect.attributes)
        yield from (op.name for op in self.loaded_ops)
        if prefix not in _index.DIALECTS:
            from difflib import get_close_matches

            for other in get_close_matches(prefix, _index.DIALECTS, n=1):
                yield from (
                    n for d in _built_ins(_index.DIALECTS, other) for n in d.op_names
                )

    def rules(self, stage: str, op: Operation) -> Sequence[Rule]:
        """The `rewrite`, `select` or `convert` rules that may match the op."""
        return self._rule_index(stage, op.name).candidates(op)

    def has_rules(self, stage: str, root: str) -> bool:
        return any(
            dialect.rules(stage, root) for dialect in self._with_rules(stage, root)
        )

    def _with_rules(self, stage: str, root: str) -> list[Dialect]:
        """A user's op is not the built-in one that has its name."""
        is_own = any(
            dialect.op_class(root)
            for dialect in self.dialects
            if not dialect.is_built_in
        )
        built = () if is_own else _built_ins(_index.RULES, f"{stage} {root}")
        return [*reversed(self.dialects), *built]

    def _rule_index(self, stage: str, root: str) -> RuleIndex:
        if (stage, root) not in self._rules:
            owners = self._with_rules(stage, root)
            self._rules[stage, root] = RuleIndex(
                [rule for dialect in owners for rule in dialect.rules(stage, root)]
            )
        return self._rules[stage, root]

    def has_dialect(self, name: str) -> bool:
        owners = self._owners(f"{name}.")
        return name in get_all_dialects() or any(each.name == name for each in owners)

    def find_pass(self, name: str) -> Pass | None:
        """By its name with dashes."""
        for dialect in reversed(self.dialects):
            if name in dialect.passes:
                return dialect.passes[name]
        listed = _index.PASSES.get(name)
        return built_in(listed[0]).passes[name] if listed else None

    def pass_summaries(self) -> dict[str, str]:
        """What each pass does, by its name. It imports no built-in dialect."""
        own = (each for dialect in self.dialects for each in dialect.passes.values())
        built = {name: summary for name, (_, summary) in _index.PASSES.items()}
        return built | {each.name: each.summary for each in own}

    def pass_lowering(self, what: str | type[Interface]) -> Pass | None:
        """The first that `lowers` the dialect of that name, or the interface."""
        key = what if isinstance(what, str) else what.__name__
        for owner in chain(reversed(self.dialects), _built_ins(_index.LOWERED_BY, key)):
            for each in owner.passes.values():
                if what in (*each.lowers, *each.lowered_interfaces()):
                    return each
        return None

    def type_rules(self) -> list[TypeRule]:
        owners = (*reversed(self.dialects), *_built_ins(_index.PROVIDERS, "type_rules"))
        return [rule for dialect in owners for rule in dialect.type_rules()]

    @cached_property
    def default_constant(self) -> Any:
        """The op that builds constants for a dialect that has none of its own."""
        return built_in("arith").constant_classes[0]

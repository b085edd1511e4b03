"""What a `convert` rule in a pass sees, and how it builds ops."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from itertools import islice
from typing import Any, TypeVar

from xdsl.ir import Attribute, Block, Operation, OpResult, SSAValue

from odsgen.compiler.ir.mentions import dialect_of
from odsgen.compiler.passes.rule_passes.converter import PassConverter
from odsgen.generator.runtime.expressions.constants import Constant
from odsgen.generator.runtime.expressions.scope import Scope
from odsgen.generator.runtime.fields.declarations import Formula, Slot
from odsgen.generator.runtime.ir.casts import new_cast
from odsgen.generator.runtime.ops.definition import DefinedOp, Definition, ParentDialect
from odsgen.generator.runtime.rewriting.op_builder import flatten
from odsgen.generator.runtime.rewriting.region_builder import Body
from odsgen.generator.runtime.rewriting.rewriter import Rewriter, rewriter
from odsgen.generator.runtime.rewriting.rules import Rule
from odsgen.generator.runtime.support.python_names import field_name

_Op = TypeVar("_Op", bound=DefinedOp)


def on_converted_operands(rule: Rule) -> Rule:
    """Its pattern still matches the ops and the types as they were."""

    def adapted(formula: Formula) -> Formula:
        def evaluate(scope: Scope) -> Any:
            current = rewriter()
            assert isinstance(current, PassRewriter)
            names = vars(scope)
            names.update(
                {name: current.lowered(found) for name, found in names.items()}
            )
            return formula(scope)

        return evaluate

    guard = rule.guard and adapted(rule.guard)
    return rule._replace(guard=guard, replacement=adapted(rule.replacement))


class PassRewriter(Rewriter):
    """It builds at the pass's types, but for an op that is yet to be converted itself."""

    def __init__(
        self,
        root: Operation,
        default_constant: Any,
        converter: PassConverter,
        lowers: Collection[str],
    ) -> None:
        super().__init__(root, default_constant)
        self.converter = converter
        self._lowers = lowers
        self._originals: dict[object, SSAValue] = {}
        """For each cast to the pass's types, its operand."""

    def lowered(self, bound: Any) -> Any:
        """Of anything that a pattern binds. A value that becomes several, or none, is a list."""
        items = bound if type(bound) is tuple else (bound,)
        if not all(isinstance(v, SSAValue) and v.owner is not self.root for v in items):
            return bound
        found = tuple(self.converted(bound))
        return found[0] if items is not bound and len(found) == 1 else found

    def converted(self, items: Any) -> list[Any]:
        """Values, ops and constants, in any nesting, as a flat list at the pass's types."""
        found: list[Any] = []
        for item in flatten(items):
            is_typed = isinstance(item, SSAValue | Constant) and item.type is not None
            if not is_typed or (parts := self.converter.changed(item.type)) is None:
                found.append(item)
            elif isinstance(item, Constant):
                found += (Constant(item.value, part) for part in parts)
            elif parts:
                cast = self.insert(new_cast([item], parts))
                self._originals[cast] = item
                found += cast.results
        return found

    def inline(self, body: Body, *arguments: Any) -> tuple[Any, ...]:
        return tuple(self.converted(super().inline(body, *arguments)))

    def _fill(self, block: Block, build: Callable[[], Sequence[Any]]) -> None:
        super()._fill(block, lambda: self.converted(build()))

    def _construct(self, op_class: type[_Op], fields: dict[str, Any]) -> _Op:
        definition, fields = op_class._definition, dict(fields)
        keeps_types = False
        for slot in definition.spec.operands:
            if (given := fields.get(name := field_name(slot.name))) is None:
                continue
            if slot.sizes:
                fields[name] = list(map(self.converted, given))
            else:
                values = self.converted(given)
                fields[name] = self._for_slot(definition, slot, values)
                keeps_types |= fields[name] != values
        for slot in () if keeps_types else definition.spec.results:
            if (given := fields.get(name := field_name(slot.name))) is not None:
                old = flatten(given)
                new = self.converter.all_parts(old)
                is_own = any(
                    t.name == definition.family_of(slot) for t in old if "." in t.name
                )
                if not is_own and (slot.arity == "..." or len(new) == len(old)):
                    fields[name] = new
        return super()._construct(op_class, fields)

    def _for_slot(
        self, definition: Definition, slot: Slot, values: list[Any]
    ) -> list[Any]:
        """With the old types again, where the op cannot take the new ones."""
        is_lowered = dialect_of(definition.name) in self._lowers
        family = definition.family_of(slot)
        groups = self._groups(values) if slot.arity else [values]
        found = []
        for group in groups:
            original = self._original(group)
            types = tuple(getattr(value, "type", None) for value in group)
            if original and is_lowered and "." in original.type.name:
                found.append(original)
            elif (len(group) != 1 and slot.arity != "...") or (
                family
                and not all(type is None or type.name == family for type in types)
            ):
                found += [original] if original else self._cast_back(group, family)
            else:
                found += group
        return found

    def _groups(self, values: list[Any]) -> list[list[Any]]:
        """Those that stand for one old value go together."""
        groups: list[list[Any]] = []
        for value in values:
            follows = isinstance(value, OpResult) and value.index and groups
            if (
                follows
                and value.op in self._originals
                and groups[-1][0].owner is value.op
            ):
                groups[-1].append(value)
            else:
                groups.append([value])
        return groups

    def _original(self, values: list[Any]) -> SSAValue | None:
        cast = values[0].op if values and isinstance(values[0], OpResult) else None
        return (
            self._originals.get(cast) if cast and list(cast.results) == values else None
        )

    def _cast_back(self, values: list[Any], family: str | None) -> list[Any]:
        """To the root's type that they are the parts of, if it has just one such."""
        types = tuple(v.type if isinstance(v, SSAValue) else None for v in values)
        old = {*self.root.operand_types, *self.root.result_types}
        found = [
            type
            for type in old
            if self.converter.changed(type) == types and family in (None, type.name)
        ]
        return (
            list(self.insert(new_cast(values, found)).results)
            if len(found) == 1
            else values
        )

    def constant(
        self, value: Any, type: Attribute, near: ParentDialect | None = None
    ) -> SSAValue:
        """Not from a dialect that the pass lowers, unless its type is that dialect's."""
        own = near.constant_classes if near else ()
        if not own or dialect_of(own[0].name) in self._lowers:
            if not self.converter.changes(type):
                near = self._default_constant._definition.dialect
        return super().constant(value, type, near)

    def fit_all(
        self, items: Any, types: Sequence[Attribute], what: str = "the replacement"
    ) -> list[SSAValue]:
        """The items are the parts of those types, in order."""
        wanted = self.converter.all_parts(types)
        values = iter(super().fit_all(self.converted(items), wanted, what))
        found = []
        for type in types:
            parts = list(islice(values, len(self.converter.parts(type))))
            if not self.converter.changes(type):
                found += parts
            elif (original := self._original(parts)) and original.type == type:
                found.append(original)
            else:
                found += self.insert(new_cast(parts, [type])).results
        return found

"""What a `convert` rule in a pass sees, and how it builds ops."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from itertools import islice
from typing import Any, TypeVar

from xdsl.ir import Attribute, Block, Operation, OpResult, SSAValue

from odsgen.compiler.ir.mentions import dialect_of
from odsgen.compiler.passes.rule_passes.converter import PassConverter
from odsgen.compiler.passes.rule_passes.following import split
from odsgen.generator.runtime.expressions.constants import Constant
from odsgen.generator.runtime.expressions.scope import Parts, Scope
from odsgen.generator.runtime.fields.declarations import Formula, RegionSlot, Slot
from odsgen.generator.runtime.ir.casts import new_cast
from odsgen.generator.runtime.ir.walk import replace_uses
from odsgen.generator.runtime.ir.xdsl_internals import set_arguments
from odsgen.generator.runtime.ops.definition import DefinedOp, Definition, ParentDialect
from odsgen.generator.runtime.rewriting.op_builder import flatten
from odsgen.generator.runtime.rewriting.region_builder import Body, Outline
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
        self._casts: set[object] = set()
        """Those from an old value to its parts."""

    def lowered(self, bound: Any) -> Any:
        """Of anything that a pattern binds. A value is a list where its type's rule is."""
        items = bound if type(bound) is tuple else (bound,)
        if not all(isinstance(v, SSAValue) and v.owner is not self.root for v in items):
            return bound
        found = tuple(self.converted(bound))
        return (
            found if items is bound or self.converter.is_list(bound.type) else found[0]
        )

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
                self._casts.add(cast)
                found += cast.results
        return found

    def inline(self, body: Body, *arguments: Any) -> tuple[Any, ...]:
        return tuple(self.converted(super().inline(body, *arguments)))

    def _build_region(
        self, definition: Definition, slot: RegionSlot, parts: Parts, body: Any
    ) -> Outline:
        """What it yields decides the op's result types."""
        outline = super()._build_region(definition, slot, parts, body)
        for block, values in outline.exits if slot.ends else ():
            with self.at_end(block):
                values[:] = self.converted(values)
        return outline

    def _construct(self, op_class: type[_Op], fields: dict[str, Any]) -> _Op:
        definition, fields = op_class._definition, dict(fields)
        keeps_types = False
        for slot in definition.spec.operands:
            if (given := fields.get(name := field_name(slot.name))) is None:
                continue
            if slot.sizes:
                fields[name] = list(map(self.converted, given))
                continue
            values = self.converted(given)
            groups = self._groups(values) if slot.arity else [values]
            fields[name] = flatten(
                [self._for_slot(definition, slot, g) for g in groups]
            )
            keeps_types |= fields[name] != values
        for slot in () if keeps_types else definition.spec.results:
            if (given := fields.get(name := field_name(slot.name))) is not None:
                fields[name] = flatten(
                    [
                        (
                            type
                            if self._keeps(definition, slot, type)
                            else self.converter.parts(type)
                        )
                        for type in flatten(given)
                    ]
                )
        for successor in () if keeps_types else definition.spec.successors:
            for block in flatten(fields.get(field_name(successor.name))):
                if isinstance(block, Block) and block.first_op:
                    self._convert_arguments(block, block.first_op)
        return super()._construct(op_class, fields)

    def _convert_arguments(self, block: Block, first: Operation) -> None:
        """It need not be undone if the rule declines, since the block would follow anyway."""
        parts: dict[SSAValue, list[Any]] = {}
        set_arguments(block, split(block.args, self.converter, parts))
        for old, new in parts.items():
            block.insert_op_before(cast := new_cast(new, [old.type]), first)
            replace_uses(old, cast.results[0])

    def _keeps(self, definition: Definition, slot: Slot, old: Attribute) -> bool:
        """Whether the op takes the old type there, because it cannot take the new ones."""
        if slot.arity != "..." and len(self.converter.parts(old)) != 1:
            return True
        is_lowered = dialect_of(definition.name) in self._lowers
        return "." in old.name and (
            is_lowered or definition.family_of(slot) == old.name
        )

    def _groups(self, values: list[Any]) -> list[list[Any]]:
        """The parts of one old value go together."""
        groups: list[list[Any]] = []
        for value in values:
            is_later_part = (
                isinstance(value, OpResult) and value.op in self._casts and value.index
            )
            if (
                is_later_part
                and groups
                and groups[-1][-1] is value.op.results[value.index - 1]
            ):
                groups[-1].append(value)
            else:
                groups.append([value])
        return groups

    def _for_slot(self, definition: Definition, slot: Slot, parts: list[Any]) -> Any:
        if original := self._original(parts):
            return original if self._keeps(definition, slot, original.type) else parts
        # What the rule has computed can only stand for a type of its root's.
        family = definition.family_of(slot)
        types = tuple(v.type if isinstance(v, SSAValue) else None for v in parts)
        old = [
            type
            for type in {*self.root.operand_types, *self.root.result_types}
            if self.converter.changed(type) == types
            and (len(parts) != 1 or ("." in type.name and type.name == family))
        ]
        return self.insert(new_cast(parts, old)) if len(old) == 1 else parts

    def _original(self, parts: list[Any]) -> SSAValue | None:
        cast = parts[0].op if parts and isinstance(parts[0], OpResult) else None
        if cast and cast in self._casts and list(cast.results) == parts:
            return cast.operands[0]
        return None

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

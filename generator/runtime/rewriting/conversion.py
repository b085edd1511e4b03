"""The conversion driver. It lowers ops until all are legal, and knows none of them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple

from xdsl.dialects.builtin import MemRefType, VectorType
from xdsl.ir import Attribute, Block, Operation, SSAValue
from xdsl.utils.exceptions import VerifyException

from odsgen.generator.runtime.expressions.constants import Constant
from odsgen.generator.runtime.expressions.functions import join
from odsgen.generator.runtime.expressions.scope import Parts
from odsgen.generator.runtime.ir import casts, symbols
from odsgen.generator.runtime.ir.locations import place_of
from odsgen.generator.runtime.ir.walk import erase, op_name, walk
from odsgen.generator.runtime.ir.xdsl_internals import set_type
from odsgen.generator.runtime.ops import requirements, traits
from odsgen.generator.runtime.ops.definition import (
    Definition,
    Replacement,
    definition_of,
)
from odsgen.generator.runtime.rewriting import tracing
from odsgen.generator.runtime.rewriting.rewriter import Rewriter
from odsgen.generator.runtime.rewriting.rules import Retype, attempt
from odsgen.generator.runtime.rewriting.type_converter import TypeConverter
from odsgen.generator.runtime.support.diagnostics import Diagnostic, Error, Note, error
from odsgen.generator.runtime.support.environment import SYMBOLS, using
from odsgen.generator.runtime.targets import Description

_LONGEST_CHAIN = 100


class ConversionRewriter(Rewriter):
    """A rewriter that casts between builtin types and LLVM's as the new ops need."""

    def __init__(self, root: Operation, conversion: Conversion) -> None:
        super().__init__(root, conversion.default_constant)
        self.converter = conversion.converter
        self.shared = conversion.shared
        """What lowerings of one run keep for each other, under keys of their own."""

    def cast(self, value: SSAValue, to: Attribute) -> SSAValue:
        if value.type is to:
            return value
        found = casts.uncast([value], [to])
        return found[0] if found else super().cast(value, to)

    def lowered(self, value: SSAValue) -> SSAValue:
        return self.cast(value, self.converter.lowered(value.type))

    def lower_arguments(self, block: Block) -> None:
        """Give a block's arguments their LLVM types, with casts for their old users."""
        for argument in block.args:
            old, new = argument.type, self.converter.lowered(argument.type)
            if new is not old:
                users = list(argument.uses)
                set_type(argument, new)
                cast = casts.new_cast([argument], [old])
                cast.location = argument.location
                assert block.first_op is not None
                block.insert_op_before(cast, block.first_op)
                for use in users:
                    use.operation.operands[use.index] = cast.results[0]

    def adapt(self, definition: Definition, parts: Parts) -> None:
        wants_llvm = definition.spec.is_raw or definition.name.startswith("llvm.")
        if not wants_llvm and self.stage not in ("convert", "retype"):
            return
        wants_llvm = wants_llvm or self.stage == "retype"
        for slot in (*definition.spec.operands, *definition.spec.results):
            types = parts.types.get(slot.name)
            if not types or not (
                wants_llvm or all(_passes_lowered(t, slot.type) for t in types)
            ):
                continue
            parts.types[slot.name] = types = list(map(self.converter.lowered, types))
            if slot.name in parts.values:
                parts.values[slot.name] = [
                    value if isinstance(value, Constant) else self.cast(value, type)
                    for value, type in zip(parts.values[slot.name], types, strict=True)
                ]

    def fit(self, value: SSAValue, type: Attribute) -> SSAValue:
        convert = self.converter.convert
        if value.type is type or convert(value.type) == convert(type) is not None:
            return self.cast(value, type)
        return super().fit(value, type)


def _passes_lowered(type: Attribute, declared: Any) -> bool:
    """An op outside the llvm dialect cannot take a descriptor or an array of rows."""
    is_aggregate = isinstance(type, MemRefType) or (
        isinstance(type, VectorType) and type.get_num_dims() != 1
    )
    return not is_aggregate and type != declared


class Conversion(NamedTuple):
    converter: TypeConverter
    is_legal: Callable[[Operation], bool]
    rules_for: Callable[[Operation], Iterable[Replacement]]
    """Rules to try before the op's own clauses."""
    default_constant: Any
    shared: dict[Any, Any]
    last_resort: Callable[[Operation], Iterable[Replacement]] = lambda op: ()
    """For an op that a lowering has made, and that has none itself."""
    in_order: (
        Callable[[Operation, Sequence[Replacement]], Sequence[Replacement]] | None
    ) = None
    """Puts an op's own clauses in the order to try them in, where it has several."""
    meanings: Callable[[Operation], Sequence[Replacement]] = lambda op: ()
    """To lower an op by, where nothing else does."""
    emulates: bool = False
    """Whether that holds also for an op that requires what the target lacks."""

    def allowed(self, op: Operation) -> Sequence[Replacement]:
        """The op's own clauses that the target can use."""
        definition = definition_of(op)
        own = definition.spec.lowerings if definition else ()
        if not unmet(op, self.converter.target):
            return own
        # `requires` guards the intrinsic; a `lower` clause beside one is the way round.
        others = [rule for rule in own if not isinstance(rule, Retype)]
        return others if len(others) < len(own) else ()

    def by_meaning(self, op: Operation) -> Iterator[Replacement]:
        """Looked up only when asked for, since few ops get this far."""
        if self.emulates or not unmet(op, self.converter.target):
            yield from self.meanings(op)

    def run(self, root: Operation) -> None:
        """Raises with a diagnostic for every op that cannot be lowered."""
        faults: list[Diagnostic] = []
        with self.converter.in_force(), using(SYMBOLS, {}):
            # An extern may also put ops in a region, or anywhere else, by itself.
            for _ in range(_LONGEST_CHAIN):
                left = [op for op in walk(root)[1:] if not self.is_legal(op)]
                if not left or (faults := self._lower_all(left)):
                    break
            else:
                message = f"lowering does not end: {left[0].name} keeps coming back"
                faults = [Diagnostic(message, place_of(left[0]))]
        if faults:
            raise Error(*dict.fromkeys(faults))

    def _lower_all(self, ops: Sequence[Operation]) -> list[Diagnostic]:
        faults: list[Diagnostic] = []
        excused: set[Operation | None] = set()
        # Each op comes with the names of those that it was lowered from.
        pending: list[tuple[Operation, tuple[str, ...]]]
        pending = [(op, ()) for op in reversed(ops)]
        while pending:
            op, origins = pending.pop()
            if op.parent is None or self.is_legal(op) or op in excused:
                continue
            try:
                created = self._lower(op, origins)
            except Error as fault:
                # Its terminators would have gone with it.
                blocks = (b for region in op.regions for b in region.blocks)
                excused.update(
                    filter(traits.is_terminator, (b.last_op for b in blocks))
                )
                faults += [_placed(found, op, origins) for found in fault.diagnostics]
                continue
            origins += (op.name,)
            pending += [(new, origins) for new in reversed(created)]
        return faults

    def _lower(self, op: Operation, origins: tuple[str, ...]) -> list[Operation]:
        if len(origins) > _LONGEST_CHAIN:
            loop = " and ".join(dict.fromkeys(origins[-_LONGEST_CHAIN // 2 :]))
            raise error(f"lowering does not end: it goes round {loop}")
        rewriter = ConversionRewriter(op, self)
        target = self.converter.target
        lacking, allowed = unmet(op, target), self.allowed(op)
        if len(allowed) > 1 and self.in_order:
            allowed = self.in_order(op, allowed)
        candidates = [*self.rules_for(op), *allowed]
        if origins and not candidates:
            candidates += self.last_resort(op)
        for rule in chain(candidates, self.by_meaning(op)):
            values = attempt(rule, rewriter)
            if values is None:
                continue
            if any(rule is early for early in candidates[:-1]) and not all(
                can_lower(new, target) for new in rewriter.created
            ):
                lacking = lacking or next(
                    filter(None, (unmet(new, target) for new in rewriter.created))
                )
                tracing.declined(rule, op, lacking)
                rewriter.abandon()
                continue
            for old, new in zip(op.results, values, strict=True):
                old.replace_all_uses_with(new)
            tracing.fired(rule, op)
            rewriter.commit()
            erase(op)
            for made in rewriter.created:
                symbols.remember(made)
            return rewriter.created
        if lacking and self.meanings(op):
            hint = "; `--emulate` runs what it means instead"
            lacking = "" if self.emulates else lacking + hint
        has_rules = bool(candidates or self.meanings(op))
        raise error(lacking or self._why_not(op, has_rules, rewriter.refusal))

    def _why_not(self, op: Operation, has_rules: bool, refusal: str) -> str:
        name = op_name(op)
        if not has_rules:
            return f"{name} has no lowering to LLVM"
        for value in (*op.operands, *op.results):
            try:
                self.converter.lowered(value.type)
            except ValueError as fault:
                return f"{name} cannot be lowered: {fault}"
        if refusal:
            return f"{name} cannot be lowered: {refusal}"
        types = f"({join(op.operand_types)}) -> ({join(op.result_types)})"
        return f"{name} has no lowering for {types}"


def _placed(fault: Diagnostic, op: Operation, origins: Sequence[str]) -> Diagnostic:
    notes = (Note(f"{origins[0]} lowers to it"),) if origins and not fault.place else ()
    return fault._replace(place=fault.place or place_of(op), notes=fault.notes + notes)


def unmet(op: Operation, target: Description) -> str:
    """What the op requires and the target lacks, in words; "" where nothing."""
    definition = definition_of(op)
    if definition is None or definition.spec.requires is None:
        return ""
    try:
        needs = definition.needs(op)
    except VerifyException as fault:
        return str(fault)
    if requirements.satisfies(target, needs):
        return ""
    wanted = requirements.describe(needs) or "types that its `requires` clause allows"
    return f"{op.name} requires {wanted}, which the target {target.name} does not have"


def can_lower(op: Operation, target: Description) -> bool:
    """Whether the target has what the op requires, or the op has a way round it."""
    if not unmet(op, target) or not (definition := definition_of(op)):
        return True
    own = definition.spec.lowerings
    return len({isinstance(rule, Retype) for rule in own}) == 2


def is_unrolled(op: Operation) -> bool:
    """Whether the op lowers to one op for each row of its n-D vectors."""
    definition = definition_of(op)
    return (
        definition is not None
        and any(
            isinstance(v.type, VectorType) and len(v.type.shape.data) != 1
            for v in (*op.results, *op.operands)
        )
        and (definition.has(traits.Elementwise) or definition.has(traits.Unrollable))
    )

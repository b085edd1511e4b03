"""Builds the regions and the successors of new ops, from a `do` or from an old region.

An old region is left as it is until the rule commits, since the rule may yet decline.
Till then a `Placeholder` stands for its ops.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple, TypeVar

from xdsl.ir import Attribute, Block, Operation, OpTraits, Region, SSAValue
from xdsl.utils.exceptions import VerifyException

from odsgen.generator.runtime.expressions.constants import Constant
from odsgen.generator.runtime.expressions.scope import Parts, Scope
from odsgen.generator.runtime.fields.declarations import RegionSlot, Slot, SuccessorSlot
from odsgen.generator.runtime.ops import builder, segments, traits, verifier
from odsgen.generator.runtime.ops.definition import DefinedOp, Definition
from odsgen.generator.runtime.rewriting.lambdas import Do, as_do
from odsgen.generator.runtime.rewriting.op_builder import OpBuilder, flatten
from odsgen.generator.runtime.rewriting.splicing import exits_of
from odsgen.generator.runtime.support.environment import Unknown
from odsgen.generator.runtime.support.modules import import_built_in
from odsgen.generator.runtime.support.python_names import field_name
from odsgen.generator.runtime.types.type_sets import TypeSet

_Op = TypeVar("_Op", bound=DefinedOp)
Body = Region | Callable[..., Any]


class Placeholder(Operation):
    name = "odsgen.placeholder"
    traits = OpTraits(tuple)


class Splice(NamedTuple):
    marker: Operation
    region: Region
    is_whole: bool
    """Whether the region becomes another op's."""


class Outline(NamedTuple):
    """A region that is being built."""

    region: Region
    exits: list[tuple[Block, list[Any]]]
    """The blocks that lack a terminator, each with what it yields."""


class _Hooks(NamedTuple):
    adapt: Callable[[Definition, Parts], None]
    constant: Callable[..., SSAValue]


class RegionBuilder(OpBuilder):
    def __init__(self, root: Operation, default_constant: Any = None) -> None:
        super().__init__(root, default_constant)
        self._splices: list[Splice] = []
        self._outline: Outline | None = None
        """The innermost. Outside any new region, it holds the blocks around the root."""

    def inline(self, body: Body, *arguments: Any) -> tuple[Any, ...]:
        """Puts a region's ops, or a function's, at the insertion point. Gives what it yields."""
        if not isinstance(body, Region):
            return tuple(flatten(as_do(body).call(arguments)))
        return self._mark(body, arguments, is_whole=False) if body.first_block else ()

    def _mark(
        self, region: Region, arguments: Any, is_whole: bool
    ) -> tuple[SSAValue, ...]:
        assert region.first_block is not None
        wanted = region.first_block.arg_types
        values = self.fit_all(arguments, wanted, "the call of the region")
        types = {tuple(end.operand_types) for end in exits_of(region)}
        if len(types) > 1:
            raise VerifyException("the region's terminators yield different types")
        marker = Placeholder.create(operands=values, result_types=next(iter(types), ()))
        self._splices.append(Splice(self.insert(marker), region, is_whole))
        return marker.results

    def _construct(self, op_class: type[_Op], fields: dict[str, Any]) -> _Op:
        definition = op_class._definition
        spec = definition.spec
        slots: list[RegionSlot | SuccessorSlot] = [*spec.regions, *spec.successors]
        if not slots or not any(_bodies(fields, slot) for slot in slots):
            return super()._construct(op_class, fields)
        inner: list[int] = []
        is_complete = True

        def adapt(definition: Definition, parts: Parts) -> None:
            nonlocal is_complete
            self.adapt(definition, parts)
            definition.infer_types(parts)
            inner.append(len(self.created))
            for successor in spec.successors:
                self._build_successors(successor, parts, fields)
            is_complete = self._build_regions(definition, parts, fields)
            inner.append(len(self.created))

        op = op_class.__new__(op_class)
        builder.construct(op, definition, fields, _Hooks(adapt, self.constant))
        self.insert(op)
        start, end = inner
        self.created[start:] = self.created[end:] + self.created[start:end]
        ends = [end for region in op.regions for end in exits_of(region)]
        for each in (op, *ends) if is_complete and op.regions else ():
            if isinstance(each, DefinedOp):
                verifier.verify(each._definition, each)
        return op

    def _build_successors(
        self, slot: SuccessorSlot, parts: Parts, fields: dict[str, Any]
    ) -> None:
        if not (bodies := _bodies(fields, slot)):
            return
        definition: Any = parts.definition
        operands = [definition.slots[name] for name in slot.operands or ()]
        if any(operand.name not in parts.types for operand in operands):
            raise VerifyException(f"a constant for `{slot.name}` needs its type")
        types = [type for operand in operands for type in parts.types[operand.name]]
        each = [types] * len(bodies)
        if operands and operands[0].sizes:
            each = segments.nested(slot.name, operands[0], types, parts.attributes)
        fields[field_name(slot.name)] = [
            self._block(body, types) for body, types in zip(bodies, each, strict=True)
        ]

    def _block(self, body: Body | Block, types: Sequence[Attribute]) -> Block:
        """A `do` makes its block once, so that a branch within it can loop."""
        if isinstance(body, Block):
            return body
        if isinstance(body, Do) and body.block:
            return body.block
        self._outline = self._outline or Outline(Region(), [])
        block = self._add_block(types)
        if isinstance(body, Do):
            body.block = block
        self._fill(block, lambda: self.inline(body, *block.args))
        return block

    def _add_block(self, types: Sequence[Attribute]) -> Block:
        assert self._outline is not None
        self._outline.region.add_block(block := Block(arg_types=types))
        for argument in block.args:
            argument.location = self.root.location
        return block

    def _fill(self, block: Block, build: Callable[[], Sequence[Any]]) -> None:
        assert self._outline is not None
        with self.at_end(block):
            values = build()
        if not traits.is_terminator(block.last_op):
            self._outline.exits.append((block, list(values)))

    def _build_regions(
        self, definition: Definition, parts: Parts, fields: dict[str, Any]
    ) -> bool:
        """Whether each region now has its terminators."""
        is_complete = True
        yields: list[tuple[type[DefinedOp], Block, list[Any]]] = []
        for slot in definition.spec.regions:
            bodies, regions = _bodies(fields, slot), []
            is_complete &= bool(bodies or slot.arity)
            for body in bodies:
                outline = self._build_region(definition, slot, parts, body)
                regions.append(outline.region)
                for block, values in outline.exits:
                    if slot.ends:
                        end = _op_class(definition, slot.ends)
                        yields.append((end, block, values))
                        _infer_results(definition, parts, end, values)
                    elif isinstance(body, Region):
                        is_complete = False
                    elif not definition.has(traits.NoTerminator):
                        what = f"the region `{slot.name}` of {definition.name}"
                        raise VerifyException(f"{what} must end with a terminator")
            if bodies:
                fields[field_name(slot.name)] = regions
        for end, block, values in yields:
            known = [parts.types.get(slot.name) for slot in definition.spec.results]
            types = self.root.result_types if None in known else sum(map(tuple, known), ())  # type: ignore[arg-type]
            values = _with_types(values, types)
            _infer_results(definition, parts, end, values)
            groups = end._definition.operands.split(values, {})
            with self.at_end(block):
                self.build(end, **{field_name(k): v for k, v in groups.items()})
        return is_complete

    def _build_region(
        self, definition: Definition, slot: RegionSlot, parts: Parts, body: Any
    ) -> Outline:
        outline, outer = Outline(Region(), []), self._outline
        declared = [_types_of(a, definition, parts) for a in slot.arguments or ()]
        is_known = slot.arguments is not None and None not in declared
        if not isinstance(body, Region):
            what = f"the region `{slot.name}` of {definition.name}"
            groups = as_do(body).argument_types(declared, is_known, what)
        elif body.first_block:
            groups = declared if is_known else [body.first_block.arg_types]  # type: ignore[assignment]
        else:
            return outline
        self._outline = outline
        try:
            block = self._add_block(list(chain(*groups)))
            rest = iter(block.args)
            arguments = [tuple(islice(rest, len(group))) for group in groups]
            if isinstance(body, Region):
                self._fill(block, lambda: self._mark(body, arguments, is_whole=True))
            else:
                self._fill(block, lambda: self.inline(body, *arguments))
        finally:
            self._outline = outer
        return outline


def _bodies(fields: dict[str, Any], slot: RegionSlot | SuccessorSlot) -> list[Any]:
    """What was given for the slot, unless that is all ready to use."""
    given = fields.get(field_name(slot.name))
    items = list(given) if isinstance(given, list | tuple) else [given]
    is_body = (
        callable(item) or (isinstance(item, Region) and item.parent) for item in items
    )
    return items if any(is_body) else []


def _op_class(definition: Definition, name: str) -> type[DefinedOp]:
    own: Any = definition.dialect
    head = name.partition(".")[0]
    dialects = (dialect for dialect in chain([own], own.used) if dialect.name == head)
    found: type[DefinedOp] = (
        next(dialects, None) or import_built_in(head).DIALECT
    ).op_class(name)
    return found


def _types_of(
    argument: Slot, definition: Definition, parts: Parts
) -> Sequence[Attribute] | None:
    """Those of a declared argument of a region, where they follow from the op's."""
    try:
        wanted = definition.signatures[0].expected(argument, parts, Scope(parts))
    except Unknown:
        return None
    if isinstance(wanted, tuple):
        return wanted
    return None if argument.arity or isinstance(wanted, TypeSet) else (wanted,)


def _infer_results(
    definition: Definition, parts: Parts, end: type[DefinedOp], values: list[Any]
) -> None:
    """The one result whose type is open takes the types that are yielded, if it can."""
    unknown = [slot for slot in definition.spec.results if slot.name not in parts.types]
    if len(unknown) != 1:
        return
    (slot,), operands = unknown, end._definition.spec.operands
    # A terminator such as `scf.condition` takes operands of its own first.
    own = len(operands) - 1 if operands and operands[-1].arity else 0
    types = [getattr(value, "type", None) for value in values[own:]]
    if None in types or (len(types) != 1 and slot.arity != "..."):
        return
    try:
        definition.signatures[0].check_slot(slot, types, parts, Scope(parts))  # type: ignore[arg-type]
    except VerifyException:
        return
    parts.types[slot.name] = types  # type: ignore[assignment]


def _with_types(values: list[Any], types: Sequence[Attribute]) -> list[Any]:
    """A constant that has no type gets the one at its place, counted from the end."""
    typed = [v if isinstance(v, SSAValue | Constant) else Constant(v) for v in values]
    for back in range(1, min(len(values), len(types)) + 1):
        if isinstance(value := typed[-back], Constant) and value.type is None:
            typed[-back] = value._replace(type=types[-back])
    return typed

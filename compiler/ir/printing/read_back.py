"""Finds the ops whose custom form would be read back as something else.

A format that ends in something optional may take the start of the next op, and one that
is sound for most instances may lose or confuse a part of some. So an op is printed with
its regions in outline and the next token after it, parsed again, and compared. That is
done once for each shape of op. What fails is printed in the generic form.
"""

from __future__ import annotations

import math
from collections.abc import Hashable
from functools import cache
from typing import Any

from xdsl.dialects.builtin import (
    AffineMapAttr,
    ArrayAttr,
    FloatAttr,
    IntegerAttr,
    SymbolRefAttr,
)
from xdsl.ir import Attribute, Block, Operation, Region, SSAValue, TypeAttribute
from xdsl.utils.exceptions import ParseError, VerifyException

from odsgen.compiler.ir.context import Context
from odsgen.compiler.ir.parsing.module_parser import ModuleParser
from odsgen.generated import _index
from odsgen.generator.runtime.attributes.attribute_printer import (
    AttributePrinter,
    attribute_text,
)
from odsgen.generator.runtime.bases.enums import EnumKind
from odsgen.generator.runtime.bases.operation import Op
from odsgen.generator.runtime.bases.parametric import DialectAttribute
from odsgen.generator.runtime.fields import kinds
from odsgen.generator.runtime.formats.region_elements import is_bare
from odsgen.generator.runtime.ir.walk import op_name
from odsgen.generator.runtime.ir.xdsl_internals import operands_of, successors_of
from odsgen.generator.runtime.ops.definition import Definition
from odsgen.generator.runtime.ops.structural_traits import traits_of
from odsgen.generator.runtime.registry.dialect import IMPORTED
from odsgen.generator.runtime.support.diagnostics import Error, Source, error

_MISREAD = (ParseError, VerifyException, Error)


class ReadBack:
    """For one printing of a module."""

    def __init__(self, prints_locations: bool = False) -> None:
        self.generic: set[Operation] = set()
        """The ops that need the generic form."""
        self.qualified: set[Operation] = set()
        """Those that need their dialect's name, even where it is implied."""
        self._prints_locations = prints_locations
        self._outcomes: dict[Hashable, bool] = {}
        self._types: dict[str, TypeAttribute] = {}

    def plan(self, block: Block, implied_prefix: str) -> None:
        """Goes backwards, because the form of an op decides what the one before it meets."""
        op, after = block.last_op, None
        while op is not None:
            if op.attributes and not op.attributes.keys().isdisjoint(op.properties):
                self.generic.add(op)  # A custom form has one dictionary for both.
            elif _has_other_body(op):
                self.generic.add(op)
            elif _is_doubtful(type(op)) or (op.attributes and _has_directives(op)):
                start = self._start(block, after, implied_prefix)
                if not self._survives(op, start):
                    is_short = after and after.name == implied_prefix + start
                    if after and is_short and self._survives(op, after.name):
                        self.qualified.add(after)
                    else:
                        self.generic.add(op)
            op, after = op.prev_op, op

    def _start(self, block: Block, op: Operation | None, implied_prefix: str) -> str:
        """The token that follows the text of the op before this one."""
        if self._prints_locations:
            return "loc(unknown)"
        if op is None:
            return "^next" if block.next_block else "}"
        if op.results:
            return "%next"
        if op in self.generic or type(op).print is Operation.print:
            return f'"{op_name(op)}"'
        short = op.name.removeprefix(implied_prefix)
        return op.name if "." in short else short

    def _survives(self, op: Any, following: str) -> bool:
        try:
            following = following if op._format.ends_open else "}"
            shape = following, *_shape(op)
            if shape not in self._outcomes:
                self._outcomes[shape] = _op_reads_back(op, following, self._types)
        except (VerifyException, Error):
            return True  # It cannot be printed, and the printer will say why.
        return self._outcomes[shape]

    def require_readable(self, attribute: Attribute) -> None:
        """A type or an attribute has no generic form to fall back on."""
        if not isinstance(attribute, DialectAttribute) or attribute in self._outcomes:
            return
        self._outcomes[attribute] = True
        if not _is_built_in(attribute.name) and not _attribute_reads_back(attribute):
            pairs = attribute._fields().items()
            given = ", ".join(f"{name} = {value}" for name, value in pairs)
            raise error(
                f"the format of {attribute._described().title} cannot spell ({given}):"
                f" `{attribute_text(attribute)}` would be read back as something else"
            )


def _has_directives(op: Operation) -> bool:
    """One of them may refuse a dictionary, even in a built-in format."""
    return (
        not op.regions and isinstance(op, Op) and bool(op._definition.spec.directives)
    )


def _has_other_body(op: Any) -> bool:
    """Than the one that its custom form implies."""
    if not (op.regions and isinstance(op, Op) and op._definition.implicit_parts):
        return False
    from odsgen.generator.runtime.rewriting.implicit_parts import has_implicit_body

    return not has_implicit_body(op)


def _is_built_in(name: str) -> bool:
    dialect = name.partition(".")[0]
    return dialect in _index.DIALECTS and dialect not in IMPORTED


@cache
def _is_doubtful(op_class: type[Operation]) -> bool:
    """Inside themselves, the default format and the built-in ones are sound."""
    if not issubclass(op_class, Op):
        return False
    definition = op_class._definition
    if definition.spec.regions or op_class._format.ends_open:
        return True
    # `[%i, %j + 1]` numbers a map's inputs as they come, so it cannot spell every map.
    if definition.spec.directives and any(
        a.kind is kinds.AFFINE_MAP for a in definition.spec.attributes
    ):
        return True
    return definition.spec.format is not None and not _is_built_in(op_class.name)


def _shape(op: Op) -> tuple[object, ...]:
    """What can decide how the op's custom form is read."""
    definition = op._definition
    counts = len(operands_of(op)), len(op.results), len(successors_of(op))
    whole: tuple[object, ...] = (
        type(op),
        counts,
        *op.attributes,
        *map(_region_shape, op.regions),
    )
    stored = op.properties.values()
    if maps := [found for found in stored if isinstance(found, AffineMapAttr)]:
        whole += (*maps, *map(operands_of(op).index, operands_of(op)))
    attrs = definition.attributes
    if _is_built_in(op.name):
        return whole, *(
            (name, found if isinstance(found, ArrayAttr) else attr.is_default(found))
            for name, found in op.properties.items()
            if (attr := attrs.get(name))
        )
    values = [(n, _value_shape(definition, n, v)) for n, v in op.properties.items()]
    arguments = [r.first_block.arg_types for r in op.regions if r.first_block]
    return whole, *values, *op.operand_types, *op.result_types, *arguments


def _value_shape(definition: Definition, name: str, found: Any) -> object:
    """Most numbers, strings and symbols are read alike, whatever their value."""
    attr = definition.attributes.get(name)
    if not attr or definition.spec.directives or attr.is_default(found):
        return found
    if isinstance(attr.kind, EnumKind):
        return found
    if isinstance(found, IntegerAttr | FloatAttr):
        number = found.value.data
        if number and abs(number) < math.inf:
            return found.type, number < 0
    # An absent enum before it would take a string that spells a case.
    has_enum = any(isinstance(a.kind, EnumKind) for a in definition.spec.attributes)
    if isinstance(found, SymbolRefAttr) or (attr.kind is kinds.STRING and not has_enum):
        return type(found)
    return found


def _region_shape(region: Region) -> Hashable:
    first, last = region.first_block, region.last_block
    if first is None or last is None:
        return None
    return first is last, len(first.args), _outline(first), _outline(last)


def _outline(block: Block) -> tuple[str, ...]:
    """Stand-ins for its ops, with all that a format could leave out or add."""
    body = '"stand_in"() : () -> ()'  # With no dialect, no package is searched for it.
    last = block.last_op
    if last is None:
        return ()
    if not traits_of(type(last)).terminator:
        return (body,)
    carries = "" if is_bare(last) else " {carries}"
    terminator = f'"{last.name}"(){carries} : () -> ()'
    return (body, terminator) if last.prev_op else (terminator,)


class _Sketch(AttributePrinter):
    """Prints one op apart from its module."""

    def __init__(self) -> None:
        super().__init__()
        self.classes: dict[tuple[str, bool], type[Attribute]] = {}
        self._numbers: dict[SSAValue | Block, int] = {}

    def take(self) -> str:
        text = self.text()
        self._pieces.clear()
        return text

    def print_attribute(self, attribute: Attribute) -> None:
        if hasattr(attribute, "_described") or hasattr(attribute, "_kind"):
            is_type = isinstance(attribute, TypeAttribute)
            self.classes[attribute.name, is_type] = type(attribute)
        super().print_attribute(attribute)

    def print_ssa_value(self, value: SSAValue) -> str:
        name = f"v{self._numbers.setdefault(value, len(self._numbers))}"
        self.write(f"%{name}")
        return name

    def print_block_name(self, block: Block) -> str:
        name = f"bb{self._numbers.setdefault(block, len(self._numbers))}"
        self.write(f"^{name}")
        return name

    def print_block(
        self,
        block: Block,
        print_block_args: bool = True,
        print_block_terminator: bool = True,
    ) -> None:
        if block.prev_block and block.next_block:
            return
        if print_block_args:
            self.print_block_name(block)
            if block.args:
                with self.in_parens():
                    self.print_list(block.args, self.print_block_argument)
            self.write(": ")
        ops, last = _outline(block), block.last_op
        if last and not print_block_terminator and traits_of(type(last)).terminator:
            ops = ops[:-1]
        self.write(" ".join(ops))

    def generic_text(self, op: Any) -> str:
        self.print_operands(op.operands)
        self.print_list(op.successors, self.print_block_name)
        self.print_regions(op.regions)
        # One that a builder left out is filled in by the parser.
        self.print_attr_dict(op._definition.defaults | op.properties)
        self.print_attr_dict(op.attributes)
        self.print_operation_type(op)
        return self.take()


class _Seen(Context):
    """Knows the types and attributes that were printed, whoever defines them."""

    def __init__(self, sketch: _Sketch, op: Op | None = None) -> None:
        own = [op._definition.spec.dialect] if op else []
        super().__init__([*IMPORTED.values(), *own], allow_unregistered=True)
        self._found.update(sketch.classes)


class _Reader(ModuleParser):
    """Reads one op, whose operands nothing defines."""

    def __init__(self, text: str, sketch: _Sketch, op: Op | None = None) -> None:
        super().__init__(Source("", text), _Seen(sketch, op))
        self._aliases.update((alias.name, alias) for alias in sketch.aliases.values())
        self._stand_ins: dict[str, SSAValue] = {}

    def resolve_operand(self, operand: Any, type: Attribute) -> SSAValue[Any]:
        fresh = super().resolve_operand(operand, type)
        return self._stand_ins.setdefault(operand.operand_name, fresh)


def _op_reads_back(op: Op, following: str, types: dict[str, TypeAttribute]) -> bool:
    """`types` keeps those that were parsed, by their spelling, from one op to the next."""
    sketch = _Sketch()
    expected = sketch.generic_text(op)
    sketch.print_string(op.name)
    op.print(sketch)
    text = f"{sketch.take()} "
    # On the same line, our parser is as greedy as MLIR's is on the next.
    try:
        parser = _Reader(text + following, sketch, op)
        parser._types = types
        again = parser.parse_operation()
    except _MISREAD:
        return False
    if following.startswith("loc("):
        text += following
    return parser.pos == len(text) and _Sketch().generic_text(again) == expected


def _attribute_reads_back(attribute: Attribute) -> bool:
    sketch = _Sketch()
    sketch.print_attribute(attribute)
    try:
        return _Reader(sketch.take(), sketch).parse_attribute() == attribute
    except _MISREAD:
        return False

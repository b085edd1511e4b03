"""Regions, blocks and their arguments, and the values that names stand for."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from xdsl.context import Context
from xdsl.dialects.builtin import (
    UNKNOWN_LOC,
)
from xdsl.ir import Attribute, Block, BlockArgument, Operation, Region, SSAValue
from xdsl.parser import Parser, UnresolvedOperand
from xdsl.utils.mlir_lexer import MLIRTokenKind as Kind

from odsgen.compiler.ir.parsing.foreign import (
    Argument,
    WrittenRegion,
)
from odsgen.compiler.ir.parsing.location_parser import LocationParser, Trailing
from odsgen.compiler.ir.parsing.scopes import BlockScope, ValueScope
from odsgen.compiler.ir.printing.value_names import is_chosen_name
from odsgen.generator.runtime.ir.xdsl_internals import set_arguments, set_name
from odsgen.generator.runtime.ops.structural_traits import is_xdsls, traits_of
from odsgen.generator.runtime.support.diagnostics import Source, Span, plural
from odsgen.generator.runtime.support.limits import MAX_REGION_DEPTH

_CARET_IDENT = Kind.CARET_IDENT
_HASH_IDENT = Kind.HASH_IDENT
_PERCENT_IDENT = Kind.PERCENT_IDENT


class RegionParser(LocationParser):
    def __init__(self, source: Source, context: Context) -> None:
        super().__init__(source, context)
        self._enter(ValueScope())
        self._labels = BlockScope()
        self._open_ops: list[type[Operation]] = []
        # The rest go by offsets in the text.
        self._last_argument: int | None = None
        self._argument_locations: dict[int, tuple[Trailing, Span]] = {}
        self._foreign_regions: list[WrittenRegion] = []
        self._foreign_holes: list[tuple[int, tuple[int, Argument]]] = []

    # Values

    def _enter(self, scope: ValueScope) -> None:
        self._values = scope
        self.ssa_values = scope.values

    def _define(self, place: Span, values: tuple[SSAValue, ...]) -> None:
        name = place.text[1:]
        self._values.define(name, values, place)
        if is_chosen_name(name):
            for value in values:
                set_name(value, name)

    def parse_optional_unresolved_operand(self) -> UnresolvedOperand | None:
        state = self.state
        name = state.current_token
        if name.kind is not _PERCENT_IDENT:
            return None
        after = state.current_token = self._lex()
        if after.kind is _HASH_IDENT and after.text[1].isdigit():
            return UnresolvedOperand(name.span, int(self.consume().text[1:]))
        return UnresolvedOperand(name.span, 0)

    def parse_unresolved_operand(
        self, msg: str = "expected SSA operand"
    ) -> UnresolvedOperand:
        operand = self.parse_optional_unresolved_operand()
        if operand is None:
            self.raise_error(msg)
        return operand

    def resolve_operand(
        self, operand: UnresolvedOperand, type: Attribute
    ) -> SSAValue[Any]:
        start, end = operand.span.start, operand.span.end
        name = self.source.text[start + 1 : end]
        values = self.ssa_values.get(name, ())
        if operand.index < len(values) and values[operand.index].type is type:
            return values[operand.index]
        return self._values.use(
            name, operand.index, type, Span(self.source, start, end)
        )

    def resolve_operands(
        self,
        args: Sequence[UnresolvedOperand],
        input_types: Sequence[Attribute],
        error_pos: int,
    ) -> Sequence[SSAValue]:
        if len(args) != len(input_types):
            expected = plural(len(args), "operand type")
            self.raise_error(
                f"expected {expected} but had {len(input_types)}", error_pos
            )
        return list(map(self.resolve_operand, args, input_types))

    # Regions and blocks

    def parse_optional_region(
        self, arguments: Sequence[Parser.Argument] | None = None
    ) -> Region | None:
        if self.token.text != "{":
            return None
        if len(self._open_ops) > MAX_REGION_DEPTH:
            self.raise_error(f"regions nest more than {MAX_REGION_DEPTH} deep")
        start = self.consume().start
        is_labelled = self.token.kind is _CARET_IDENT
        outer_values, outer_labels = self._values, self._labels
        outer_names = len(outer_values.values)
        self._labels = BlockScope()
        isolated = traits_of(self._open_ops[-1]).isolated
        if isolated:
            self._enter(ValueScope())

        region = Region(self._parse_blocks(arguments))

        end = self.consume().end
        if is_xdsls(self._open_ops[-1]):
            written = WrittenRegion(start, end, region.first_block, is_labelled)
            self._foreign_regions.append(written)
        self._labels.check_all_defined()
        self._labels = outer_labels
        if isolated:
            self._values.leave_for(outer_values)
            self._enter(outer_values)
        else:
            outer_values.forget_after(outer_names)
        return region

    def _parse_blocks(self, arguments: Sequence[Parser.Argument] | None) -> list[Block]:
        blocks = []
        if self.token.kind is _CARET_IDENT:
            if arguments:
                self.raise_error("invalid block name in region with named arguments")
        elif arguments is not None or self.token.text != "}":
            blocks.append(self._fill_block(Block(), arguments or ()))
        while self.token.text != "}":
            block = self._labels.define(self.span_of(self.consume()))
            declared = self.parse_optional_comma_separated_list(
                self.Delimiter.PAREN, self._parse_block_argument
            )
            self.parse_characters(":", " after block name")
            blocks.append(self._fill_block(block, declared or ()))
        return blocks

    def _parse_block_argument(self) -> Parser.Argument:
        argument = self.parse_argument()
        self.parse_optional_location()
        return argument

    def parse_optional_argument(self, expect_type: bool = True) -> Any:
        self._last_argument = self.pos
        argument = super().parse_optional_argument(expect_type)
        if argument is None:
            self._last_argument = None
        return argument

    def parse_optional_location(self) -> None:
        """Reads that of the argument before it, and keeps it for the argument's block."""
        argument, start = self._last_argument, self.pos
        if (location := self._parse_trailing_location()) and argument is not None:
            text = Span(self.source, start, self.pos)
            self._argument_locations[argument] = location, text

    def _fill_block(self, block: Block, arguments: Sequence[Parser.Argument]) -> Block:
        """Gives the block its arguments, and the ops up to the next label or `}`."""
        values = []
        for number, argument in enumerate(arguments):
            place = Span(self.source, argument.name.start, argument.name.end)
            value = BlockArgument(argument.type, block, number, UNKNOWN_LOC)
            location, text = self._argument_locations.pop(place.start, (None, None))
            self._locate(value, location, place)
            if is_xdsls(self._open_ops[-1]):
                self._foreign_holes.append((place.start, (place.end, Argument(value))))
                if text is not None:
                    hole = text.end, Argument(value, is_location=True)
                    self._foreign_holes.append((text.start, hole))
            self._define(place, (value,))
            values.append(value)
        set_arguments(block, values)
        state = self.state
        while (token := state.current_token).kind is not _CARET_IDENT:
            if token.text == "}":
                break
            block.add_op(self.parse_operation())
        return block

    def parse_optional_successor(self) -> Block | None:
        label = self.parse_optional_token(_CARET_IDENT)
        return None if label is None else self._labels.use(self.span_of(label))

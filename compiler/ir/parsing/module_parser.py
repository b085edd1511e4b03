"""Reads MLIR text. Every op knows where it came from, and every fault is an `Error`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from xdsl.context import Context
from xdsl.dialects.builtin import UNKNOWN_LOC, ModuleOp, UnregisteredOp
from xdsl.ir import Attribute, Block, BlockArgument, Operation, Region, SSAValue
from xdsl.irdl import IRDLOperation
from xdsl.parser import Parser, UnresolvedOperand
from xdsl.utils.exceptions import ParseError
from xdsl.utils.mlir_lexer import MLIRTokenKind as Kind

from odsgen.compiler.ir.faults import placed, syntax_error
from odsgen.compiler.ir.parsing.foreign import (
    Argument,
    WrittenRegion,
    keep_text,
    unregistered_class,
)
from odsgen.compiler.ir.parsing.lexer import Token
from odsgen.compiler.ir.parsing.location_parser import LocationParser, Trailing
from odsgen.compiler.ir.parsing.scopes import BlockScope, ValueScope
from odsgen.compiler.ir.printing.value_names import is_chosen_name
from odsgen.generator.runtime.expressions.externs import ExternFault
from odsgen.generator.runtime.ir.locations import location_of
from odsgen.generator.runtime.ir.xdsl_internals import set_arguments, set_name
from odsgen.generator.runtime.ops.structural_traits import is_xdsls, traits_of
from odsgen.generator.runtime.support.diagnostics import Source, Span, error, plural
from odsgen.generator.runtime.support.host import collector_paused
from odsgen.generator.runtime.support.limits import MAX_REGION_DEPTH, room_to_recurse

_BARE_IDENT = Kind.BARE_IDENT
_CARET_IDENT = Kind.CARET_IDENT
_HASH_IDENT = Kind.HASH_IDENT
_PERCENT_IDENT = Kind.PERCENT_IDENT


def parse_module(source: Source, context: Context) -> ModuleOp:
    """The module in the source, or a new one around the ops in it. Not verified."""
    parser = None
    try:
        with collector_paused(), room_to_recurse():
            parser = ModuleParser(source, context)
            return parser.parse_file()
    except ParseError as fault:
        reached = None if parser is None else parser.pos
        raise syntax_error(fault, source, reached) from None
    except ExternFault as fault:
        at = 0 if parser is None else parser.pos
        raise fault.noting("while reading this", Span(source, at, at + 1)) from None


class _ResultGroup(NamedTuple):
    name: Token
    size: int


class ModuleParser(LocationParser):
    def __init__(self, source: Source, context: Context) -> None:
        super().__init__(source, context)
        self._enter(ValueScope())
        self._labels = BlockScope()
        self._open_ops: list[type[Operation]] = []
        self._op_classes: dict[str, type[Operation] | None] = {}
        # The rest go by offsets in the text.
        self._last_argument: int | None = None
        self._argument_locations: dict[int, tuple[Trailing, Span]] = {}
        self._foreign_regions: list[WrittenRegion] = []
        self._foreign_holes: list[tuple[int, tuple[int, Argument]]] = []

    def parse_file(self) -> ModuleOp:
        ops = []
        while (token := self.token).kind is not Kind.EOF:
            if token.kind in (_HASH_IDENT, Kind.EXCLAMATION_IDENT):
                self.parse_alias_definition()
            elif token.kind is Kind.FILE_METADATA_BEGIN:
                self.parse_resources()
            else:
                ops.append(self.parse_operation())
        self._values.check_all_defined()
        self._labels.check_all_defined()
        self._settle_locations()
        if len(ops) == 1 and isinstance(ops[0], ModuleOp):
            module = ops[0]
        else:
            module = ModuleOp(ops)
            module.location = location_of(Span(self.source, 0, 0))
        vars(module)["_resources"] = self.resources
        return module

    # Operations

    def parse_operation(self) -> Operation:
        state = self.state
        groups = self._parse_result_groups()
        token = state.current_token
        place = self.span_of(token)
        try:
            is_custom = token.kind is _BARE_IDENT
            if is_custom:
                op_class = self._custom_op_class(token.text)
            else:
                op_class = self._generic_op_class()
            state.current_token = self._lex()
            self._open_ops.append(op_class)
            if is_xdsls(op_class):
                op = self._parse_foreign(op_class, token)
            else:
                op = (
                    op_class.parse(self) if is_custom else self._parse_generic(op_class)
                )
            self._last_argument = None
            self._locate(op, self._parse_trailing_location(), place)
        except ParseError:
            raise
        except Exception as fault:
            name = token.text.strip('"')
            raise placed(fault, place, f"this '{name}' op") from None
        self._open_ops.pop()
        if op.regions:
            self._locate_implicit_parts(op)
        if groups:
            self._bind_results(op, groups)
        return op

    def _parse_generic(self, op_class: type[Operation]) -> Operation:
        operands = self.parse_op_args_list()
        successors = self.parse_optional_successors() or ()
        properties = self.parse_optional_properties_dict()
        regions = self.parse_region_list()
        attributes = self.parse_optional_attr_dict()
        self.parse_characters(":", " followed by operation type")
        at, type = self.pos, self.parse_function_type()
        if issubclass(op_class, IRDLOperation):
            # MLIR also takes an op's own attributes from the discardable dictionary.
            for name in op_class.get_irdl_definition().properties.keys() & attributes:
                properties.setdefault(name, attributes.pop(name))
        if op_class is ModuleOp and "sym_visibility" in properties:
            attributes["sym_visibility"] = properties.pop("sym_visibility")
        return op_class.create(
            operands=self.resolve_operands(operands, type.inputs.data, at),
            result_types=type.outputs.data,
            properties=properties,
            attributes=attributes,
            location=UNKNOWN_LOC,
            successors=successors,
            regions=regions,
        )

    def _parse_foreign(self, op_class: type[Operation], name: Token) -> Operation:
        regions, holes = len(self._foreign_regions), len(self._foreign_holes)
        is_custom = name.kind is _BARE_IDENT
        op = op_class.parse(self) if is_custom else self._parse_generic(op_class)
        keep_text(
            op,
            op.name if is_custom else name.text,
            Span(self.source, name.end, self.pos),
            self._foreign_regions[regions:],
            dict(self._foreign_holes[holes:]),
            self._named,
            self._aliases,
            is_checked=not self.ctx.allow_unregistered,
        )
        del self._foreign_regions[regions:], self._foreign_holes[holes:]
        return op

    def _named(self, name: Span) -> SSAValue | Block | None:
        """What a name that was just read stands for."""
        is_label = name.text[0] == "^"
        return self._labels.use(name) if is_label else self._values.used_at(name)

    def _locate_implicit_parts(self, op: Operation) -> None:
        """A terminator or an argument that the op's syntax implies is placed at the op."""
        waiting = self._waiting[-1:]
        for region in op.regions:
            if (entry := region.first_block) is not None:
                for part in (*entry.args, entry.last_op):
                    if part is not None and part.location is UNKNOWN_LOC:
                        part.location = op.location
                        self._waiting += [(part, *w[1:]) for w in waiting if w[0] is op]

    def _op_class(self, name: str) -> type[Operation] | None:
        if name not in self._op_classes:
            self._op_classes[name] = self.ctx.get_optional_op(name)
        return self._op_classes[name]

    def _custom_op_class(self, name: str) -> type[Operation]:
        names = [name]
        if "." not in name:
            around = (op_class.dialect_name() for op_class in reversed(self._open_ops))
            names = [f"{dialect}.{name}" for dialect in (*around, "builtin")]
        for full_name in names:
            op_class = self._op_class(full_name)
            if op_class is not None and op_class is not UnregisteredOp:
                return op_class
        suggestions = map(self.suggestion, dict.fromkeys(names))
        near = next(filter(None, suggestions), "")
        raise error(f"custom op '{name}' is unknown{near}")

    def _generic_op_class(self) -> type[Operation]:
        token = self.token
        if token.kind is not Kind.STRING_LIT:
            if token.kind is Kind.EOF and self._open_ops:
                self.raise_error("expected '}' to close a region")
            raise error("expected operation name")
        name = self.text_of_string(token)
        if not name:
            raise error("empty operation name is invalid")
        op_class = self._op_class(name)
        if self.ctx.allow_unregistered and not name.startswith("builtin."):
            if op_class is None or is_xdsls(op_class):
                return unregistered_class(name)
        if op_class is None or op_class is UnregisteredOp:
            raise error(f"unregistered operation '{name}'{self.suggestion(name)}")
        return op_class

    def _parse_result_groups(self) -> list[_ResultGroup]:
        groups: list[_ResultGroup] = []
        if self.state.current_token.kind is not _PERCENT_IDENT:
            return groups
        while not groups or self.parse_optional_characters(","):
            name = self.parse_token(_PERCENT_IDENT, "expected valid ssa identifier")
            size = (
                self._parse_group_size() if self.parse_optional_characters(":") else 1
            )
            groups.append(_ResultGroup(name, size))
        self.parse_characters("=", " after SSA name")
        return groups

    def _parse_group_size(self) -> int:
        text = self.token.text
        if not (text.isdigit() and len(text) < 10 and int(text)):
            self.raise_error("expected a positive number of results")
        self.consume()
        return int(text)

    def _bind_results(self, op: Operation, groups: list[_ResultGroup]) -> None:
        results = tuple(op.results)
        provided = sum([group.size for group in groups])
        if provided != len(results):
            raise error(
                f"operation defines {plural(len(results), 'result')} "
                f"but was provided {provided} to bind",
                self.span_of(groups[0].name),
            )
        first = 0
        for name, size in groups:
            self._define(self.span_of(name), results[first : first + size])
            first += size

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

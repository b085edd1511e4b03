"""Reads MLIR text. Every op knows where it came from, and every fault is an `Error`."""

from __future__ import annotations

from typing import NamedTuple

from xdsl.context import Context
from xdsl.dialects.builtin import (
    UNKNOWN_LOC,
    DictionaryAttr,
    FunctionType,
    ModuleOp,
    UnregisteredOp,
)
from xdsl.ir import Attribute, Block, Operation, SSAValue
from xdsl.irdl import IRDLOperation
from xdsl.utils.exceptions import ParseError
from xdsl.utils.mlir_lexer import MLIRTokenKind as Kind

from odsgen.compiler.ir.faults import placed, syntax_error
from odsgen.compiler.ir.parsing.foreign import (
    KEEP_IT,
    keep_text,
    unregistered_class,
)
from odsgen.compiler.ir.parsing.lexer import Token
from odsgen.compiler.ir.parsing.region_parser import RegionParser
from odsgen.generator.runtime.expressions.externs import ExternFault
from odsgen.generator.runtime.ir.locations import location_of
from odsgen.generator.runtime.ops.structural_traits import is_xdsls
from odsgen.generator.runtime.support.diagnostics import Source, Span, error, plural
from odsgen.generator.runtime.support.limits import room_to_recurse
from odsgen.generator.runtime.support.process import collector_paused

_BARE_IDENT = Kind.BARE_IDENT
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


class ModuleParser(RegionParser):
    def __init__(self, source: Source, context: Context) -> None:
        super().__init__(source, context)
        self._op_classes: dict[str, type[Operation] | None] = {}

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
        properties, opaque = self._parse_properties(op_class)
        regions = self.parse_region_list()
        attributes = self.parse_optional_attr_dict()
        self.parse_characters(":", " followed by operation type")
        at, type = self.pos, self.parse_type()
        if not isinstance(type, FunctionType):
            self.raise_error("expected function type", at)
        if issubclass(op_class, IRDLOperation):
            # MLIR also takes an op's own attributes from the discardable dictionary.
            for name in op_class.get_irdl_definition().properties.keys() & attributes:
                properties.setdefault(name, attributes.pop(name))
        if op_class is ModuleOp and "sym_visibility" in properties:
            attributes["sym_visibility"] = properties.pop("sym_visibility")
        op = op_class.create(
            operands=self.resolve_operands(operands, type.inputs.data, at),
            result_types=type.outputs.data,
            properties=properties,
            attributes=attributes,
            location=UNKNOWN_LOC,
            successors=successors,
            regions=regions,
        )
        if opaque is not None:
            vars(op)["_opaque_properties"] = opaque
        return op

    def _parse_properties(
        self, op_class: type[Operation]
    ) -> tuple[dict[str, Attribute], Attribute | None]:
        """An unregistered op may have any attribute in place of a dictionary of them."""
        if self.token.text != "<" or not issubclass(op_class, UnregisteredOp):
            return self.parse_optional_properties_dict(), None
        with self.in_angle_brackets():
            found = self.parse_attribute()
        if isinstance(found, DictionaryAttr) and found.data:
            return dict(found.data), None
        return {}, found

    def _parse_foreign(self, op_class: type[Operation], name: Token) -> Operation:
        regions, holes = len(self._foreign_regions), len(self._foreign_holes)
        is_custom = name.kind is _BARE_IDENT
        try:
            op = op_class.parse(self) if is_custom else self._parse_generic(op_class)
        except (AssertionError, LookupError):
            message = f"this form of '{op_class.name}' cannot be read"
            raise error(message, self.span_of(name), KEEP_IT) from None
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

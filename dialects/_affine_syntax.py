"""The custom syntax of the `affine` dialect."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import TYPE_CHECKING, Any

from xdsl.dialects.builtin import (
    DYNAMIC_INDEX,
    AffineMapAttr,
    AffineSetAttr,
    BoolAttr,
    DictionaryAttr,
    MemRefType,
    UnitAttr,
    i32,
)
from xdsl.ir import Attribute, SSAValue
from xdsl.ir.affine import (
    AffineConstantExpr,
    AffineDimExpr,
    AffineExpr,
    AffineMap,
    AffineSymExpr,
)

from odsgen.dialects import scf
from odsgen.generator.runtime.attributes import dense
from odsgen.generator.runtime.attributes.affine_grammar import parse_sum
from odsgen.generator.runtime.attributes.affine_text import expression_text
from odsgen.generator.runtime.expressions.constants import signed
from odsgen.generator.runtime.formats.directives import parse_indices, print_indices
from odsgen.generator.runtime.ir.xdsl_internals import peek
from odsgen.generator.runtime.support.diagnostics import plural
from odsgen.generator.runtime.types import type_functions as types

if TYPE_CHECKING:
    from xdsl.parser import Parser
    from xdsl.printer import Printer

_Bound = tuple[AffineMapAttr, list[Any]]
_TRANSFER_MAPS = "src_map", "dst_map", "tag_map"


class _Inputs:
    """Reads expressions such as `%i + symbol(%n)`, and numbers the values as they come."""

    def __init__(self, parser: Parser) -> None:
        self._parser = parser
        self._operands: dict[bool, dict[object, Any]] = {False: {}, True: {}}
        self.seen: dict[object, AffineExpr] = {}
        """A value stays a dimension, or a symbol, as it was first written."""

    def parse(self) -> AffineExpr:
        return parse_sum(self._parser, self._parse_input)

    def _parse_input(self) -> AffineExpr | None:
        parser = self._parser
        if is_symbol := bool(parser.parse_optional_keyword("symbol")):
            with parser.in_parens():
                operand: Any = parser.parse_unresolved_operand()
        elif (operand := parser.parse_optional_unresolved_operand()) is None:
            return None
        if (name := (operand.operand_name, operand.index)) not in self.seen:
            alike = self._operands[is_symbol]
            alike.setdefault(name, operand)
            kind = AffineSymExpr if is_symbol else AffineDimExpr
            self.seen[name] = kind(list(alike).index(name))
        return self.seen[name]

    def mapped(self, results: Iterable[AffineExpr]) -> _Bound:
        dims, symbols = self._operands.values()
        found = AffineMap(len(dims), len(symbols), tuple(results))
        return AffineMapAttr(found), [*dims.values(), *symbols.values()]


def _print_results(
    printer: Printer,
    map: AffineMap,
    results: Iterable[AffineExpr],
    inputs: Sequence[SSAValue],
) -> None:
    for piece in re.split(
        r"\b([ds]\d+)", ", ".join(expression_text(each) for each in results)
    ):
        if not (found := re.fullmatch(r"([ds])(\d+)", piece)):
            printer.print_string(piece)
        elif found[1] == "d":
            printer.print_ssa_value(inputs[int(found[2])])
        else:
            printer.print_string("symbol")
            printer.print_operands([inputs[map.num_dims + int(found[2])]])


def _inputs_of(map: AffineMapAttr, values: Iterator[SSAValue]) -> list[SSAValue]:
    return list(islice(values, map.data.num_dims + map.data.num_symbols))


class Subscripts:
    """`[%i + 1, symbol(%n) - %j]`"""

    def parse(self, parser: Parser) -> _Bound:
        inputs, square = _Inputs(parser), parser.Delimiter.SQUARE
        return inputs.mapped(parser.parse_comma_separated_list(square, inputs.parse))

    def print(
        self, printer: Printer, map: AffineMapAttr, inputs: Sequence[SSAValue]
    ) -> None:
        with printer.in_square_brackets():
            _print_results(printer, map.data, map.data.results, inputs)


class Applied:
    """`#map(%i, %j)[%n]`, or the same with a set."""

    def parse(self, parser: Parser) -> tuple[Any, list[Any]]:
        start, map = parser.pos, parser.parse_attribute()
        if not isinstance(map, AffineMapAttr | AffineSetAttr):
            parser.raise_error(f"expected an affine map or set, not {map}", start)
        operand, square = parser.parse_unresolved_operand, parser.Delimiter.SQUARE
        dims = scf.parse_group(parser, operand)
        symbols = parser.parse_optional_comma_separated_list(square, operand) or []
        if (len(dims), len(symbols)) != (map.data.num_dims, map.data.num_symbols):
            wanted = f"{plural(map.data.num_dims, 'dimension')} in `()` and {plural(map.data.num_symbols, 'symbol')} in `[]`"
            parser.raise_error(f"this takes {wanted}", start)
        return map, dims + symbols

    def print(self, printer: Printer, map: Any, inputs: Sequence[SSAValue]) -> None:
        printer.print_attribute(map)
        printer.print_operands(inputs[: map.data.num_dims])
        if symbols := inputs[map.data.num_dims :]:
            with printer.in_square_brackets():
                printer.print_list(symbols, printer.print_ssa_value)


class LoopHead:
    """`%i = 0 to min #map(%j)[%n] step 2 iter_args(%x = %y) -> (f32)`"""

    _SYMBOL = AffineMapAttr(AffineMap(0, 1, (AffineSymExpr(0),)))

    def parse(self, parser: Parser) -> tuple[Any, ...]:
        counter = parser.parse_argument(expect_type=False).resolve(types.INDEX)
        lower = self._parse_bound(parser, "=", "max")
        upper = self._parse_bound(parser, "to", "min")
        has_step = parser.parse_optional_keyword("step")
        step = parser.parse_integer(allow_boolean=False) if has_step else 1
        initial, arguments, carried = scf.parse_carried(parser, "iter_args")
        return *lower, *upper, step, initial, [counter, *arguments], carried

    def _parse_bound(self, parser: Parser, before: str, choice: str) -> _Bound:
        parser.parse_characters(before)
        start, has_choice = parser.pos, parser.parse_optional_keyword(choice)
        if operand := parser.parse_optional_unresolved_operand():
            return self._SYMBOL, [operand]
        if (number := parser.parse_optional_integer(allow_boolean=False)) is not None:
            if signed(number, 64) != number:
                parser.raise_error("constant too large for index", start)
            return AffineMapAttr(AffineMap.constant_map(number)), []
        map, inputs = Applied().parse(parser)
        if len(getattr(map.data, "results", ())) > 1 and not has_choice:
            parser.raise_error(
                f"a bound with several results needs `{choice}` before it", start
            )
        return map, inputs

    def print(self, printer: Printer, *parts: Any) -> None:
        lower, lows, upper, highs, step, initial, arguments, _ = parts
        printer.print_ssa_value(arguments[0])
        self._print_bound(printer, "=", "max", lower, lows)
        self._print_bound(printer, "to", "min", upper, highs)
        printer.print_string(f" step {step}" * (step != 1))
        scf.print_carried(printer, "iter_args", arguments, initial)

    def _print_bound(
        self,
        printer: Printer,
        before: str,
        choice: str,
        map: AffineMapAttr,
        inputs: Sequence[SSAValue],
    ) -> None:
        first, *others = map.data.results
        printer.print_string(f" {before} " + f"{choice} " * bool(others))
        if map == self._SYMBOL:
            printer.print_ssa_value(inputs[0])
        elif isinstance(first, AffineConstantExpr) and not (others or inputs):
            printer.print_int(first.value)
        else:
            Applied().print(printer, map, inputs)


class Ranges:
    """`(%i, %j) = (0, max(%a, 1)) to (symbol(%n), 8) step (1, 2)`"""

    def parse(self, parser: Parser) -> tuple[Any, ...]:
        counters = scf.parse_counters(parser)
        *lower, lows = self._parse_bounds(parser, "=", "max")
        *upper, highs = self._parse_bounds(parser, "to", "min")
        steps = [1] * len(counters)
        if peek(parser) == "step":
            steps = scf.parse_group(
                parser, lambda: parser.parse_integer(allow_boolean=False), "step"
            )
        return counters, *lower, *upper, lows + highs, steps

    def _parse_bounds(
        self, parser: Parser, before: str, choice: str
    ) -> tuple[Any, ...]:
        inputs = _Inputs(parser)

        def group() -> list[AffineExpr]:
            inputs.seen.clear()
            has_choice = peek(parser) == choice
            return (
                scf.parse_group(parser, inputs.parse, choice)
                if has_choice
                else [inputs.parse()]
            )

        groups = scf.parse_group(parser, group, before)
        map, operands = inputs.mapped(chain(*groups))
        type: Any = types.tensor([len(groups)], i32)
        return map, dense.dense_elements(type, [len(each) for each in groups]), operands

    def print(
        self, printer: Printer, counters: Sequence[SSAValue], *parts: Any
    ) -> None:
        lower, lower_groups, upper, upper_groups, inputs, steps = parts
        printer.print_operands(counters)
        rest = iter(inputs)
        self._print_bounds(printer, "=", "max", lower, lower_groups, rest)
        self._print_bounds(printer, "to", "min", upper, upper_groups, rest)
        if set(steps) - {1}:
            printer.print_string(f" step ({', '.join(map(str, steps))})")

    def _print_bounds(
        self,
        printer: Printer,
        before: str,
        choice: str,
        map: AffineMapAttr,
        groups: Any,
        rest: Iterator[SSAValue],
    ) -> None:
        results, inputs = iter(map.data.results), _inputs_of(map, rest)

        def group(size: Any) -> None:
            printer.print_string(f"{choice}(" * (size > 1))
            _print_results(printer, map.data, islice(results, size), inputs)
            printer.print_string(")" * (size > 1))

        printer.print_string(f" {before} ")
        with printer.in_parens():
            printer.print_list(dense.dense_numbers(groups), group)


class Reductions:
    """` reduce ("addf", "maxs") -> (f32, si32)`, or nothing."""

    def parse(self, parser: Parser) -> tuple[list[str], list[Attribute]]:
        has_kinds = parser.parse_optional_keyword("reduce")
        kinds = scf.parse_group(parser, parser.parse_str_literal) if has_kinds else []
        return kinds, scf.Results().parse(parser)

    def print(
        self, printer: Printer, kinds: Sequence[object], results: Sequence[Attribute]
    ) -> None:
        if kinds:
            quoted = ", ".join(f'"{kind}"' for kind in kinds)
            printer.print_string(f" reduce ({quoted})")
            scf.EnclosedResults().print(printer, results)


class Basis:
    """`(%n, 4)`"""

    def parse(self, parser: Parser) -> tuple[list[Any], list[int]] | None:
        return parse_indices(parser, parser.Delimiter.PAREN)

    def print(
        self, printer: Printer, operands: Sequence[SSAValue], numbers: Sequence[int]
    ) -> None:
        with printer.in_parens():
            print_indices(printer, operands, numbers, DYNAMIC_INDEX)


class Disjoint:
    """` disjoint`, or nothing. The generic form may also say `disjoint = false`."""

    def parse(self, parser: Parser) -> Attribute | None:
        return (
            UnitAttr()
            if parser.parse_optional_keyword("disjoint")
            else BoolAttr.from_bool(False)
        )

    def print(self, printer: Printer, flag: Attribute | None) -> None:
        printer.print_string(
            " disjoint" * (flag not in (None, BoolAttr.from_bool(False)))
        )


class Cache:
    """`data` or `instr`"""

    def parse(self, parser: Parser) -> bool:
        return (
            parser.parse_keyword("instr" if peek(parser) == "instr" else "data")
            == "data"
        )

    def print(self, printer: Printer, is_data: bool) -> None:
        printer.print_string("data" if is_data else "instr")


class Transfer:
    """`%source[%i], %target[%j], %tag[0], %count : A, B, C`, or only the tag and the count."""

    def parse(self, parser: Parser) -> tuple[Any, ...]:
        def part() -> tuple[Any, _Bound | None]:
            operand = parser.parse_unresolved_operand()
            return operand, Subscripts().parse(parser) if peek(parser) == "[" else None

        parts = parser.parse_comma_separated_list(parser.Delimiter.NONE, part)
        parser.parse_punctuation(":")
        start, maps = parser.pos, [bound[0] for _, bound in parts if bound]
        listed = parser.parse_comma_separated_list(
            parser.Delimiter.NONE, parser.parse_type
        )
        if len(listed) != len(maps):
            parser.raise_error("expected one type for each memref", start)
        operands, found = [], []
        for first, bound in parts:
            inputs = bound[1] if bound else []
            operands += [first, *inputs]
            found += [
                listed.pop(0) if bound else types.INDEX,
                *[types.INDEX] * len(inputs),
            ]
        return (
            operands,
            found,
            DictionaryAttr(dict(zip(_TRANSFER_MAPS[::-1], maps[::-1], strict=False))),
        )

    def print(
        self,
        printer: Printer,
        operands: Sequence[SSAValue],
        all: Sequence[Attribute],
        attributes: Any,
    ) -> None:
        rest = iter(operands)
        maps = (
            attributes.data[name] for name in _TRANSFER_MAPS if name in attributes.data
        )

        # Each memref takes its inputs from the operands that are being listed.
        def part(first: SSAValue) -> None:
            printer.print_ssa_value(first)
            if map := next(maps, None):
                Subscripts().print(printer, map, _inputs_of(map, rest))

        printer.print_list(rest, part)
        printer.print_string(" : ")
        printer.print_list(
            (type for type in all if isinstance(type, MemRefType)),
            printer.print_attribute,
        )

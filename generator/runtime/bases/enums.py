"""Enums and flags: Python's own, with their spelling and their storage in the IR."""

from __future__ import annotations

import enum
import re
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar, cast

from xdsl.dialects.builtin import IntegerAttr, IntegerType, i32
from xdsl.ir import Attribute, Data, OpaqueSyntaxAttribute

from odsgen.generator.runtime.fields.declarations import Attr
from odsgen.generator.runtime.fields.kinds import Kind
from odsgen.generator.runtime.formats.grammar import is_bracketed
from odsgen.generator.runtime.ir.xdsl_internals import peek, seek
from odsgen.generator.runtime.support.diagnostics import did_you_mean
from odsgen.generator.runtime.types.type_functions import scalar_named

if TYPE_CHECKING:
    from xdsl.parser import AttrParser
    from xdsl.printer import Printer

    from odsgen.generator.runtime.formats.parameter_format import ParameterFormat


class Enum(enum.Enum):
    def __str__(self) -> str:
        return kind_of(type(self)).spell(self)


class Flags(enum.Flag):
    def __str__(self) -> str:
        return kind_of(type(self)).spell(self)


_E = TypeVar("_E", bound=type[enum.Enum])


def stored(
    storage: str = "i32",
    separator: str | None = None,
    quoted: bool = False,
    spellings: Mapping[str, str] | None = None,
    format: str | None = None,
) -> Callable[[_E], _E]:
    """Says how the IR holds an enum: as an integer type, or as `#dialect.name`."""

    def attach(cases: _E) -> _E:
        kind = EnumKind(cases, storage, separator, quoted, spellings or {}, format)
        type.__setattr__(cases, "_kind", kind)
        return cases

    return attach


def kind_of(cases: type[enum.Enum]) -> EnumKind:
    kind: EnumKind = vars(cases)["_kind"]
    return kind


class EnumKind(Kind):
    def __init__(
        self,
        cases: type[enum.Enum],
        storage: str,
        separator: str | None,
        quoted: bool,
        spellings: Mapping[str, str],
        format: str | None = None,
    ) -> None:
        self.cases = cases
        self._format_text = format
        self._is_flags = issubclass(cases, enum.Flag)
        self._attribute_name = storage[1:] if storage.startswith("#") else None
        self._integer = cast("IntegerType", scalar_named(storage) or i32)
        self._separator = separator or (", " if self._attribute_name else "|")
        self._quoted = quoted
        self._by_spelling = {
            spellings.get(name, name): case for name, case in cases.__members__.items()
        }
        if self._is_flags and all(case.value for case in self._by_spelling.values()):
            self._by_spelling.setdefault("none", cases(0))
        self._spellings = {
            case: name for name, case in reversed(self._by_spelling.items())
        }
        self.description = (
            f"a case of {cases.__name__} ({', '.join(self._by_spelling)})"
        )
        self._stored: dict[enum.Enum, Attribute] = {}

    def names(self, case: Any) -> list[str]:
        """Its name; for flags, the largest named groups that make it up."""
        if case in self._spellings:
            return [self._spellings[case]]
        names, rest = [], case.value
        cases = self._by_spelling.values()
        for part in sorted(cases, key=lambda part: -part.value.bit_count()):
            if part.value and rest & part.value == part.value:
                names.append(self._spellings[part])
                rest &= ~part.value
        return names

    def spell(self, case: Any) -> str:
        return self._separator.join(self.names(case))

    def case(self, value: Any) -> Any:
        """The case for a case of any enum, or for its spelling."""
        if isinstance(value, self.cases):
            return value
        if isinstance(value, enum.Enum):
            names = (
                kind_of(type(value)).names(value)
                if value.value or not self._is_flags
                else []
            )
        elif value in self._by_spelling or not self._is_flags:
            names = [value]
        else:
            names = re.split(r"\s*[,|]\s*", value)
        if missing := [name for name in names if name not in self._by_spelling]:
            raise ValueError(f"{self.cases.__name__} has no case `{missing[0]}`")
        total = 0
        for name in names:
            total |= self._by_spelling[name].value
        return self.cases(total)

    @cached_property
    def attribute_class(self) -> Any:
        if self._attribute_name is None:
            return None
        namespace = {"name": self._attribute_name, "_kind": self}
        bases: tuple[type, ...] = (_FormattedAttr if self._format_text else _EnumAttr,)
        if self._format_text and not is_bracketed(self._format_text):
            bases += (OpaqueSyntaxAttribute,)
        return type(f"{self.cases.__name__}Attr", bases, namespace)

    @cached_property
    def format(self) -> ParameterFormat:
        from odsgen.generator.runtime.formats.parameter_format import ParameterFormat

        value = Attr("value", _BareCases(self))
        return ParameterFormat(f"#{self._attribute_name}", [value], self._format_text)

    def holds(self, attribute: Attribute) -> bool:
        if (
            not self._attribute_name
            and getattr(attribute, "type", None) != self._integer
        ):
            return False
        try:
            self.read(attribute)
        except (AttributeError, ValueError):
            return False
        return self._attribute_name in (None, attribute.name)

    def read(self, attribute: Any) -> Any:
        if self._attribute_name is None:
            number = attribute.value.data
            known = number >= 0 or any(case.value < 0 for case in self._spellings)
            return self.cases(
                number if known else number % (1 << self._integer.bitwidth)
            )
        if isinstance(attribute, _EnumAttr):
            return self.case(attribute.data)
        # xDSL's own class for the same attribute.
        opaque = isinstance(attribute, OpaqueSyntaxAttribute)
        return self.case(
            re.split("[< ]" if opaque else "<", str(attribute), maxsplit=1 + opaque)[
                -1
            ].strip("<>")
        )

    def store(self, value: Any) -> Attribute:
        case = self.case(value)
        if case not in self._stored:
            self._stored[case] = (
                self.attribute_class(case)
                if self._attribute_name
                else IntegerAttr(case.value, self._integer)
            )
        return self._stored[case]

    def parse(self, parser: AttrParser) -> Attribute | None:
        if self._attribute_name:
            if peek(parser)[:1] == "#":
                return parser.parse_attribute()
            is_next = self._format_text and self.format.is_next(parser)
            if is_next or peek(parser) == "<":
                return self.store(self.attribute_class.parse_parameter(parser))
        case = self._parse_cases(parser)
        return None if case is None else self.store(case)

    def explain_mismatch(self, parser: AttrParser) -> None:
        self.expect_cases(parser)

    def integer_type(self) -> Attribute:
        return self._integer

    def expect_cases(self, parser: AttrParser) -> Any:
        case = self._parse_cases(parser)
        if case is None:
            word = peek(parser)
            hint = did_you_mean(word.strip('"'), self._by_spelling)
            parser.raise_error(f"expected {self.description}, found `{word}`{hint}")
        return case

    def _parse_cases(self, parser: AttrParser) -> Any:
        case = self._parse_case(parser)
        while self._is_flags and case is not None:
            before = parser.pos
            if parser.parse_optional_punctuation("|"):
                return case | self.expect_cases(parser)
            if "," not in self._separator or not parser.parse_optional_punctuation(","):
                break
            if (more := self._parse_case(parser)) is None:
                # The comma belongs to the rest of the format.
                seek(parser, before)
                break
            case |= more
        return case

    def _parse_case(self, parser: AttrParser) -> Any:
        before = parser.pos
        word = parser.parse_optional_identifier_or_str_literal()
        if word is None:
            return None
        try:
            return self.case(word)  # MLIR puts several flags in one string: "a|b".
        except ValueError:
            seek(parser, before)
            return None

    def print(self, printer: Printer, attribute: Any) -> None:
        if self._attribute_name:
            self.attribute_class(self.read(attribute)).print_parameter(printer)
        else:
            self.print_cases(printer, self.read(attribute))

    def print_cases(self, printer: Printer, case: Any) -> None:
        show = (
            printer.print_string_literal
            if self._quoted
            else printer.print_identifier_or_string_literal
        )
        printer.print_list(self.names(case), show, self._separator)


class _EnumAttr(Data[enum.Enum]):
    _kind: EnumKind

    @classmethod
    def parse_parameter(cls, parser: AttrParser) -> Any:
        parser.parse_punctuation("<")
        case = cls._kind.expect_cases(parser)
        if isinstance(case, enum.Flag) and parser.parse_optional_punctuation(","):
            case |= cls._kind.expect_cases(parser)
        parser.parse_punctuation(">")
        return case

    def print_parameter(self, printer: Printer) -> None:
        with printer.in_angle_brackets():
            self._kind.print_cases(printer, self.data)

    def __reduce__(self) -> tuple[Any, ...]:
        """For `pickle`, which could not find the class by its name."""
        return _stored, (self.data,)


def _stored(case: enum.Enum) -> Attribute:
    return kind_of(type(case)).store(case)


class _FormattedAttr(_EnumAttr):
    @classmethod
    def parse_parameter(cls, parser: AttrParser) -> Any:
        return cls._kind.read(cls._kind.format.parse(parser)["value"])

    def print_parameter(self, printer: Printer) -> None:
        self._kind.format.print(printer, {"value": self})


class _BareCases(Kind):
    """`$value`, in the format of an enum's attribute."""

    def __init__(self, kind: EnumKind) -> None:
        self._kind = kind
        self.description = kind.description

    def parse(self, parser: AttrParser) -> Attribute | None:
        case = self._kind._parse_cases(parser)
        return None if case is None else self._kind.store(case)

    def print(self, printer: Printer, attribute: Any) -> None:
        self._kind.print_cases(printer, attribute.data)

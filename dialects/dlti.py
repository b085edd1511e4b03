"""MLIR's data layout and target information attributes, with their values checked."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Self

from xdsl.dialects.builtin import (
    AnyFloat,
    ArrayAttr,
    DenseIntOrFPElementsAttr,
    IndexType,
    IntAttr,
    IntegerAttr,
    IntegerType,
    StringAttr,
    i64,
)
from xdsl.ir import Attribute, Dialect, ParametrizedAttribute, TypeAttribute
from xdsl.irdl import irdl_attr_definition
from xdsl.parser import AttrParser
from xdsl.printer import Printer
from xdsl.utils.exceptions import VerifyException

from odsgen.generator.runtime.support.diagnostics import did_you_mean

__all__ = [
    "DIALECT",
    "DlEntryAttr",
    "DlSpecAttr",
    "FunctionPointerAlignmentAttr",
    "MapAttr",
    "TargetDeviceSpecAttr",
    "TargetSystemSpecAttr",
]

_BYTE_ORDERS = (StringAttr("little"), StringAttr("big"))
LAYOUT_KEYS = [
    f"dlti.{key}"
    for key in (
        *("endianness", "mangling_mode", "legal_int_widths"),
        *("stack_alignment", "function_pointer_alignment"),
        *(
            f"{kind}_memory_space"
            for kind in ("default", "alloca", "program", "global")
        ),
    )
]


@irdl_attr_definition
class DlEntryAttr(ParametrizedAttribute):
    name = "dlti.dl_entry"

    key: Attribute
    value: Attribute

    def verify(self) -> None:
        if not isinstance(self.key, StringAttr | TypeAttribute):
            raise VerifyException(f"a DLTI key is a string or a type, not {self.key}")
        if self.key == StringAttr(""):
            raise VerifyException("empty string as DLTI key is not allowed")


class _Entries(ParametrizedAttribute):
    entries: ArrayAttr[DlEntryAttr]

    @classmethod
    def of(cls, pairs: Iterable[tuple[str | Attribute, Attribute]]) -> Self:
        entries = [
            DlEntryAttr(StringAttr(key) if isinstance(key, str) else key, value)
            for key, value in pairs
        ]
        return cls.new([ArrayAttr(entries)])

    @classmethod
    def parse_parameters(cls, parser: AttrParser) -> Sequence[Attribute]:
        def entry() -> Attribute:
            key = parser.parse_attribute()
            if isinstance(key, DlEntryAttr):
                return key
            parser.parse_punctuation("=")
            return DlEntryAttr(key, parser.parse_attribute())

        entries = parser.parse_comma_separated_list(parser.Delimiter.ANGLE, entry)
        return [ArrayAttr(entries)]

    def print_parameters(self, printer: Printer) -> None:
        def entry(entry: DlEntryAttr) -> None:
            printer.print_attribute(entry.key)
            printer.print_string(" = ")
            printer.print_attribute(entry.value)

        with printer.in_angle_brackets():
            printer.print_list(self.entries, entry)

    def verify(self) -> None:
        seen = set()
        for entry in self.entries:
            if entry.key in seen:
                raise VerifyException(f"repeated DLTI key: {entry.key}")
            seen.add(entry.key)
            self._verify_entry(entry.key, entry.value)

    def _verify_entry(self, key: Attribute, value: Attribute) -> None:
        pass


@irdl_attr_definition
class MapAttr(_Entries):
    name = "dlti.map"


@irdl_attr_definition
class DlSpecAttr(_Entries):
    name = "dlti.dl_spec"

    @staticmethod
    def verify_on_module(key: Attribute, value: Attribute) -> None:
        """As in MLIR, an entry of a spec that stands elsewhere may hold anything."""
        if isinstance(key, StringAttr):
            _verify_named(key.data, value)
        elif isinstance(key, IndexType):
            if not isinstance(value, IntegerAttr):
                raise VerifyException(f"the width of index is an integer, not {value}")
        elif isinstance(key, IntegerType | AnyFloat):
            _verify_numbers(key, value, "ABI and preferred alignment", (1, 2), 0)
        elif key.name == "llvm.ptr":
            meaning = "size, ABI and preferred alignment, and index width"
            _verify_numbers(key, value, meaning, (3, 4), 1)
        elif "." not in key.name:
            raise VerifyException(f"the built-in type {key} takes no data layout")


def _verify_named(key: str, value: Attribute) -> None:
    if key.startswith("dlti.") and key not in LAYOUT_KEYS:
        hint = did_you_mean(key, LAYOUT_KEYS)
        raise VerifyException(f"unknown data layout entry name: {key}{hint}")
    if key == "dlti.endianness" and value not in _BYTE_ORDERS:
        raise VerifyException(f'{key} must be "little" or "big", not {value}')
    if key == "dlti.stack_alignment" and not isinstance(value, IntegerAttr):
        raise VerifyException(f"{key} must be an integer, not {value}")


def _verify_numbers(
    key: Attribute, value: Attribute, meaning: str, counts: Sequence[int], abi: int
) -> None:
    if (
        not isinstance(value, DenseIntOrFPElementsAttr)
        or value.get_element_type() != i64
        or len(value) not in counts
    ):
        wanted = f"{counts[0]} or {counts[1]} dense i64 elements: its {meaning}"
        raise VerifyException(f"the layout of {key} is {wanted}")
    alignments = list(value.get_values()[abi : abi + 2])
    if alignments != sorted(alignments):
        message = f"the preferred alignment of {key} is less than its ABI alignment"
        raise VerifyException(message)


class _Spec(_Entries):
    def verify(self) -> None:
        if not self.entries.data:
            raise VerifyException("no DLTI entries provided")
        for entry in self.entries:
            if not isinstance(entry.key, StringAttr):
                message = f"the keys of #{self.name} are strings, not {entry.key}"
                raise VerifyException(message)
        super().verify()


@irdl_attr_definition
class TargetDeviceSpecAttr(_Spec):
    name = "dlti.target_device_spec"


@irdl_attr_definition
class TargetSystemSpecAttr(_Spec):
    name = "dlti.target_system_spec"

    def _verify_entry(self, key: Attribute, value: Attribute) -> None:
        if not isinstance(value, TargetDeviceSpecAttr):
            message = f"value associated with key {key} is not a DLTI device spec"
            raise VerifyException(message)


@irdl_attr_definition
class FunctionPointerAlignmentAttr(ParametrizedAttribute):
    name = "dlti.function_pointer_alignment"

    alignment: IntAttr
    function_dependent: IntAttr

    @classmethod
    def parse_parameters(cls, parser: AttrParser) -> Sequence[Attribute]:
        with parser.in_angle_brackets():
            alignment = parser.parse_integer(allow_boolean=False, allow_negative=False)
            parser.parse_punctuation(",")
            parser.parse_keyword("function_dependent")
            parser.parse_punctuation("=")
            return [IntAttr(alignment), IntAttr(int(bool(parser.parse_integer())))]

    def print_parameters(self, printer: Printer) -> None:
        flag = "true" if self.function_dependent.data else "false"
        printer.print_string(f"<{self.alignment.data}, function_dependent = {flag}>")


DIALECT = Dialect(
    "dlti",
    [],
    [
        DlEntryAttr,
        DlSpecAttr,
        FunctionPointerAlignmentAttr,
        MapAttr,
        TargetDeviceSpecAttr,
        TargetSystemSpecAttr,
    ],
)

"""Prints types and attributes as MLIR does, where xDSL's spelling differs."""

from __future__ import annotations

import re
from collections.abc import Mapping

from xdsl.dialects.builtin import (
    AffineMapAttr,
    AffineSetAttr,
    AnyFloat,
    ArrayAttr,
    CallSiteLoc,
    DenseArrayBase,
    DenseIntOrFPElementsAttr,
    FileLineColLoc,
    FloatAttr,
    FusedLoc,
    IntegerAttr,
    MemRefType,
    NameLoc,
    NoneAttr,
    UnitAttr,
    UnknownLoc,
    UnrankedMemRefType,
    f64,
    i64,
)
from xdsl.ir import Attribute
from xdsl.printer import Printer

from odsgen.generator.runtime.attributes.affine_text import map_text, set_text
from odsgen.generator.runtime.attributes.dense import dense_numbers
from odsgen.generator.runtime.attributes.dense_text import elements_text, number_text
from odsgen.generator.runtime.attributes.float_text import float_text
from odsgen.generator.runtime.attributes.verbatim import Alias, Verbatim
from odsgen.generator.runtime.ir.locations import position_text
from odsgen.generator.runtime.ir.xdsl_internals import PrinterHooks

_ESCAPED = re.compile(rb"[^ !#-\[\]-~]")


def attribute_text(attribute: Attribute) -> str:
    """Like `str`, but in MLIR's spelling, and for constants of any width."""
    printer = AttributePrinter()
    printer.print_attribute(attribute)
    return printer.text()


def key_text(key: str) -> str:
    """Bare where it is an identifier, and else a string."""
    printer = AttributePrinter()
    printer.print_identifier_or_string_literal(key)
    return printer.text()


class AttributePrinter(PrinterHooks, Printer):
    """A printer that collects its output, to be fetched with `text`."""

    def __init__(self, generic: bool = False) -> None:
        super().__init__(print_generic_format=generic)
        self._pieces: list[str] = []
        self.write = self._pieces.append
        # Hashing an attribute costs about as much as printing it, so go by identity.
        self._printed: dict[int, tuple[Attribute, str]] = {}
        self._locations: dict[int, tuple[Attribute, str]] = {}
        self.aliases: dict[int, Alias] = {}
        """Those that the text names, by their order."""

    def text(self) -> str:
        return "".join(self._pieces)

    def print_string(self, text: str, *, indent: int | None = None) -> None:
        if "\n" in text:
            super().print_string(text, indent=indent)
        else:
            self.write(text)

    def print_attribute(self, attribute: Attribute) -> None:
        if known := self._printed.get(id(attribute)):
            self.write(known[1])
        else:
            first = len(self._pieces)
            self._spell(attribute)
            text = "".join(self._pieces[first:])
            if "\n" not in text:
                self._printed[id(attribute)] = attribute, text

    def _spell(self, attribute: Attribute) -> None:
        match attribute:
            case ArrayAttr():
                with self.in_square_brackets():
                    self.print_list(attribute.data, self._print_without_default_type)
            case DenseIntOrFPElementsAttr():
                self.write(f"dense<{elements_text(attribute)}> : ")
                self.print_attribute(attribute.type)
            case DenseArrayBase(elt_type=type):
                items = [number_text(each, type) for each in dense_numbers(attribute)]
                self.write("array<")
                self.print_attribute(type)
                self.write(f": {', '.join(items)}>" if items else ">")
            case AffineMapAttr():
                self.write(f"affine_map<{map_text(attribute.data)}>")
            case AffineSetAttr():
                self.write(f"affine_set<{set_text(attribute.data)}>")
            case Verbatim():
                self.aliases |= {alias.order: alias for alias in attribute.aliases}
                self.write(attribute.text)
                if attribute.type is not None:
                    self.write(" : ")
                    self.print_attribute(attribute.type)
            case FileLineColLoc() | NameLoc() | CallSiteLoc() | FusedLoc():
                self.write(f"loc({self._location_text(attribute)})")
            case MemRefType() | UnrankedMemRefType():
                self._print_memref(attribute)
            case _ if written := getattr(attribute, "_verbatim", None):
                self._spell(written)
            case _:
                super().print_attribute(attribute)

    def _text_of(self, attribute: Attribute) -> str:
        first = len(self._pieces)
        self.print_attribute(attribute)
        text = "".join(self._pieces[first:])
        del self._pieces[first:]
        return text

    def _location_text(self, location: Attribute) -> str:
        if known := self._locations.get(id(location)):
            return known[1]
        inner = self._location_text
        match location:
            case FileLineColLoc(filename=file):
                return f"{self._text_of(file)}:{position_text(location)}"
            case NameLoc(desc=name, location=NoneAttr() | UnknownLoc()):
                text = self._text_of(name)
            case NameLoc(desc=name):
                text = f"{self._text_of(name)}({inner(location.location)})"
            case CallSiteLoc():
                text = f"callsite({inner(location.callee)} at {inner(location.caller)})"
            case FusedLoc(locations=ArrayAttr(data=parts), metadata=metadata):
                is_plain = isinstance(metadata, NoneAttr)
                text = "fused" if is_plain else f"fused<{self._text_of(metadata)}>"
                text += f"[{', '.join([inner(part) for part in parts])}]"
            case _:
                return "unknown"
        text = self._abbreviated_location(text)
        self._locations[id(location)] = location, text
        return text

    def _abbreviated_location(self, text: str) -> str:
        """A printer of whole files may give an alias in its place."""
        return text

    def _print_without_default_type(self, attribute: Attribute) -> None:
        if isinstance(attribute, IntegerAttr) and attribute.type == i64:
            self.write(str(attribute.value.data))
            return
        if isinstance(attribute, FloatAttr) and attribute.type == f64:
            text = float_text(attribute.value.data, f64)
            if not text.startswith("0x"):
                self.write(text)
                return
        self.print_attribute(attribute)

    def _print_memref(self, type: MemRefType | UnrankedMemRefType) -> None:
        self.write("memref<")
        if isinstance(type, UnrankedMemRefType):
            self.write("*x")
        elif shape := type.get_shape():
            self.print_dimension_list(shape)
            self.write("x")
        self.print_attribute(type.element_type)
        layout = type.layout if isinstance(type, MemRefType) else NoneAttr()
        for parameter in (layout, type.memory_space):
            if not isinstance(parameter, NoneAttr):
                self.write(", ")
                self._print_without_default_type(parameter)
        self.write(">")

    def print_float(self, value: float, type: AnyFloat) -> None:
        self.write(float_text(value, type))

    def print_string_literal(self, string: str) -> None:
        self.print_bytes_literal(string.encode(errors="surrogateescape"))

    def print_bytes_literal(self, bytestring: bytes) -> None:
        self.write(f'"{_ESCAPED.sub(_escape, bytestring).decode()}"')

    def print_attr_dict(self, attr_dict: Mapping[str, Attribute]) -> None:
        self.write("{")
        self.print_list(sorted(attr_dict.items()), self._print_entry)
        self.write("}")

    def _print_entry(self, entry: tuple[str, Attribute]) -> None:
        name, value = entry
        self.print_identifier_or_string_literal(name)
        if not isinstance(value, UnitAttr):
            self.write(" = ")
            self.print_attribute(value)


def _escape(byte: re.Match[bytes]) -> bytes:
    return b"\\\\" if byte[0] == b"\\" else b"\\%02X" % byte[0][0]

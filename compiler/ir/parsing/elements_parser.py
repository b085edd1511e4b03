"""`dense`, `sparse` and `dense_resource` elements, and the file's resources."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, partial
from math import prod
from typing import Any, NamedTuple

from xdsl.context import Context
from xdsl.dialects.builtin import (
    DYNAMIC_INDEX,
    DenseIntOrFPElementsAttr,
    MemRefType,
    TensorType,
    VectorType,
    i64,
)
from xdsl.ir import Attribute
from xdsl.utils.mlir_lexer import MLIRTokenKind as Kind

from odsgen.compiler.ir.parsing.number_parser import Literal, NumberParser
from odsgen.compiler.ir.parsing.raw_text import on_one_line
from odsgen.compiler.ir.parsing.resources import Resources
from odsgen.generator.runtime.attributes import dense
from odsgen.generator.runtime.attributes.dense_text import elements_from_hex
from odsgen.generator.runtime.attributes.verbatim import Elements, VerbatimElements
from odsgen.generator.runtime.support.diagnostics import Error, Source, error
from odsgen.generator.runtime.support.limits import MAX_ATTRIBUTE_DEPTH, MAX_DENSE_BYTES

_STRINGS = (Kind.STRING_LIT, Kind.BYTES_LIT)
_Load = Callable[[], DenseIntOrFPElementsAttr]


class _Listed(NamedTuple):
    """Elements whose type is not known yet. A splat has no shape."""

    elements: list[tuple[Literal, ...]]
    shape: list[int]


class ElementsParser(NumberParser):
    def __init__(self, source: Source, context: Context) -> None:
        super().__init__(source, context)
        self.resources = Resources()

    def parse_optional_elements(self, type: Attribute | None = None) -> Elements | None:
        """With a `type`, none follows in the text."""
        if self.token.text not in ("dense", "sparse", "dense_resource"):
            return None
        return self._parse_elements(self.consume().text, type)

    def parse_dense_int_or_fp_elements_attr(self, type: Any) -> Any:
        """xDSL's name for what follows `dense`, which directives may call."""
        return self._parse_elements("dense", type)

    def _parse_elements(self, keyword: str, type: Attribute | None) -> Elements:
        start = self.pos
        self.parse_characters("<", f" after '{keyword}'")
        build: Callable[[Any], DenseIntOrFPElementsAttr | _Load]
        if keyword == "dense_resource":
            handle = self.parse_optional_identifier_or_str_literal()
            if handle is None:
                self.raise_error("expected the name of a resource")
            build = partial(partial, self.resources.elements, handle)
        elif keyword == "dense":
            build = partial(self._dense, self._parse_listed())
        else:
            indices = self._parse_listed()
            if self.token.text != ">":
                self.parse_characters(",", " after the indices")
            build = partial(self._sparse, indices, self._parse_listed())
        end = self.token.end
        self.parse_characters(">")
        if type is None:
            self.parse_characters(":", " and the type of the elements")
            type = self.parse_type()
        if not isinstance(type, TensorType | VectorType | MemRefType):
            message = f"elements need a ranked tensor, vector or memref, not '{type}'"
            raise error(message)
        if DYNAMIC_INDEX in type.get_shape() and keyword != "dense_resource":
            raise error("elements literal type must have static shape")
        if isinstance(built := build(type), DenseIntOrFPElementsAttr):
            return built
        text = keyword + on_one_line(self.source.text[start:end])
        return VerbatimElements(text, type, cache(partial(_loaded, built)))

    def _parse_listed(self) -> _Listed:
        elements: list[tuple[Literal, ...]] = []
        is_empty = self.token.text == ">"
        return _Listed(elements, [] if is_empty else self._parse_nest(elements, 0))

    def _parse_nest(self, elements: list[tuple[Literal, ...]], depth: int) -> list[int]:
        """Adds an element, or nested lists of them, and returns their shape."""
        first = self.token
        if first.text == "[":
            if depth == MAX_ATTRIBUTE_DEPTH:
                self.raise_error(f"lists nest more than {MAX_ATTRIBUTE_DEPTH} deep")
            shapes = self.parse_list(
                self.Delimiter.SQUARE, lambda: self._parse_nest(elements, depth + 1)
            )
            if any(shape != shapes[0] for shape in shapes):
                message = "tensor literal is invalid; ranks are not consistent"
                raise error(f"{message} between elements", self.span_of(first))
            return [len(shapes), *shapes[0]] if shapes else [0]
        if first.kind in _STRINGS:
            elements.append((Literal(self.consume(), False),))
        elif self.parse_optional_characters("("):
            real = self._parse_literal()
            self.parse_characters(",", " between complex elements")
            elements.append((real, self._parse_literal()))
            self.parse_characters(")", " after complex elements")
        else:
            elements.append((self._parse_literal(),))
        return []

    def _dense(self, listed: _Listed, type: Any) -> DenseIntOrFPElementsAttr | _Load:
        elements, shape = listed
        if shape and shape != list(type.get_shape()):
            raise error(
                f"inferred shape of elements literal ({shape}) "
                f"does not match type ({list(type.get_shape())})"
            )
        if not elements and 0 not in type.get_shape():
            raise error(f"parsed zero elements, but type ({type}) expected at least 1")
        if not dense.is_numeric(type.element_type):
            for literal, *_ in elements:
                if literal.token.kind not in _STRINGS:
                    self._refuse(literal, f"a '{type.element_type}' must be a string")
            return _no_numbers
        if elements and not shape and elements[0][0].token.kind in _STRINGS:
            return elements_from_hex(elements[0][0].token.text[1:-1], type)
        scalar, parts = dense.scalar_of(type.element_type)
        numbers = []
        for element in elements:
            if len(element) != parts or element[0].token.kind in _STRINGS:
                self._refuse(element[0], f"this is not a '{type.element_type}'")
            numbers += [self._number(literal, scalar) for literal in element]
        load = partial(dense.dense_elements, type, numbers)
        # Laid out, a splat of no elements loses its value, and a huge one fills memory.
        is_splat = elements and not shape
        fits = 0 < dense.stored_bytes(type) <= MAX_DENSE_BYTES
        return load if is_splat and not fits else load()

    def _sparse(self, indices: _Listed, values: _Listed, type: Any) -> _Load:
        shape = type.get_shape()
        # One number stands for every coordinate of one index.
        rows = indices.shape or [len(indices.elements), len(shape)]
        count = rows[0]
        if rows[1:] != [len(shape)] and (rows[1:] or len(shape) != 1):
            raise error(f"expected {len(shape)} coordinates in each sparse index")
        numbers = dense.dense_numbers(_now(self._dense(indices, TensorType(i64, rows))))
        held = self._dense(values, TensorType(type.element_type, [count]))
        offsets = []
        for row in range(count):
            index = numbers[row * len(shape) : (row + 1) * len(shape)]
            offset = 0
            for at, extent in zip(index, shape, strict=True):
                if not 0 <= at < extent:
                    raise error(f"the sparse index {index} is outside '{type}'")
                offset = offset * extent + int(at)
            offsets.append(offset)
        return lambda: _scattered(offsets, _now(held), type)

    def parse_resources(self) -> None:
        """`{-# section: { owner: { key: value, ... }, ... }, ... #-}`"""

        def parse_key() -> str:
            key = self.parse_optional_identifier_or_str_literal()
            if key is None:
                self.raise_error("expected identifier key in file metadata")
            self.parse_characters(":")
            return key

        def parse_section() -> None:
            token, section = self.token, parse_key()
            if section not in ("dialect_resources", "external_resources"):
                message = f"unknown key '{section}' in file metadata dictionary"
                self.raise_error(message, token.span)
            self.parse_list(self.Delimiter.BRACES, lambda: parse_owner(section))

        def parse_owner(section: str) -> None:
            entry = partial(parse_entry, section, parse_key())
            self.parse_list(self.Delimiter.BRACES, entry)

        def parse_entry(section: str, owner: str) -> None:
            key, value = parse_key(), self.token
            if value.kind not in _STRINGS and value.text not in ("true", "false"):
                self.raise_error("expected a string, 'true' or 'false'")
            self.resources.add(section, owner, key, self.span_of(self.consume()))

        self.consume()
        if not self.parse_optional_characters("#-}"):
            self.parse_list(self.Delimiter.NONE, parse_section)
            self.parse_characters("#-}", " to close the file metadata")


def _now(built: DenseIntOrFPElementsAttr | _Load) -> DenseIntOrFPElementsAttr:
    return built if isinstance(built, DenseIntOrFPElementsAttr) else built()


def _no_numbers() -> DenseIntOrFPElementsAttr:
    raise ValueError("its elements are not numbers")


def _loaded(load: _Load) -> DenseIntOrFPElementsAttr:
    try:
        return load()
    except Error as fault:
        raise ValueError(fault.diagnostics[0].message) from None


def _scattered(
    offsets: list[int], values: DenseIntOrFPElementsAttr, type: Any
) -> DenseIntOrFPElementsAttr:
    dense.check_size(whole := dense.stored_bytes(type))
    data, size = bytearray(whole), whole // max(prod(type.get_shape()), 1)
    # Of two values for one index, MLIR reads the first.
    for at, offset in reversed(list(enumerate(offsets))):
        data[offset * size : (offset + 1) * size] = values.data.data[
            at * size : (at + 1) * size
        ]
    return dense.dense_of_bytes(type, bytes(data), splat=False)

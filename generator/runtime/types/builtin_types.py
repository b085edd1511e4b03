"""MLIR's rules for builtin types, which xDSL does not enforce."""

from __future__ import annotations

from xdsl.dialects.builtin import (
    DYNAMIC_INDEX,
    AffineMapAttr,
    ComplexType,
    DictionaryAttr,
    IntegerAttr,
    IntegerType,
    MemRefType,
    NoneAttr,
    StridedLayoutAttr,
    StringAttr,
    TensorType,
    UnrankedMemRefType,
    UnrankedTensorType,
    VectorType,
)
from xdsl.ir import Attribute, BuiltinAttribute, TypeAttribute
from xdsl.ir.affine import AffineMap

from odsgen.generator.runtime.attributes.dense import Scalar, unverified
from odsgen.generator.runtime.attributes.verbatim import Verbatim

WIDEST_INTEGER = 2**24 - 1
MOST_DIMENSIONS = 32
_TENSOR_ELEMENT = Scalar | ComplexType | VectorType | Verbatim
_MEMREF_ELEMENT = Scalar | ComplexType | VectorType | MemRefType | UnrankedMemRefType
_LLVM_VECTOR_ELEMENTS = ("llvm.ptr", "llvm.ppc_fp128")


def checked_type(type: TypeAttribute) -> TypeAttribute:
    """The type in MLIR's normal form. Raises ValueError if MLIR has no such type."""
    if isinstance(type, VectorType | TensorType | MemRefType):
        for extent in type.get_shape():
            if extent != DYNAMIC_INDEX and not 0 <= extent < -DYNAMIC_INDEX:
                raise ValueError(f"invalid dimension {extent}")
    match type:
        case VectorType() | MemRefType() if type.get_num_dims() > MOST_DIMENSIONS:
            raise ValueError(
                f"a {type.name} is limited to {MOST_DIMENSIONS} dimensions"
            )
        case IntegerType() if type.bitwidth > WIDEST_INTEGER:
            raise ValueError(f"integer bitwidth is limited to {WIDEST_INTEGER} bits")
        case VectorType(element_type=element):
            if 0 in type.get_shape():
                raise ValueError("vector types must have positive constant sizes")
            is_stock = (
                isinstance(element, Scalar) or element.name in _LLVM_VECTOR_ELEMENTS
            )
            if not is_stock and not _is_users(element):
                raise ValueError(f"invalid vector element type '{element}'")
        case TensorType() | UnrankedTensorType():
            element = type.element_type
            builtin = isinstance(element, BuiltinAttribute)
            if builtin and not isinstance(element, _TENSOR_ELEMENT):
                raise ValueError(f"invalid tensor element type '{element}'")
        case MemRefType():
            element = _memref_element(type.element_type)
            space = _memory_space(type.memory_space)
            return unverified(MemRefType, type.shape, element, _layout(type), space)
        case UnrankedMemRefType():
            element = _memref_element(type.element_type)
            return UnrankedMemRefType(element, _memory_space(type.memory_space))
    return type


def _is_users(type: Attribute) -> bool:
    """A definition cannot say which containers take its type, so all of them do."""
    is_stock = isinstance(type, BuiltinAttribute) or type.name.startswith("llvm.")
    return isinstance(type, Verbatim) or not is_stock


def _memref_element(element: Attribute) -> Attribute:
    if isinstance(element, _MEMREF_ELEMENT) or _is_users(element):
        return element
    raise ValueError(f"invalid memref element type '{element}'")


def _layout(type: MemRefType) -> Attribute:
    layout, rank = type.layout, type.get_num_dims()
    if isinstance(layout, StridedLayoutAttr) and len(layout.strides) != rank:
        raise ValueError("expected the number of strides to match the rank")
    if isinstance(layout, AffineMapAttr):
        if layout.data.num_dims != rank:
            raise ValueError(
                "memref layout mismatch between rank and affine map: "
                f"{rank} != {layout.data.num_dims}"
            )
        if layout.data == AffineMap.identity(rank):
            return NoneAttr()
    return layout


def _memory_space(space: Attribute) -> Attribute:
    if isinstance(space, IntegerAttr):
        return space if space.value.data else NoneAttr()
    supported = NoneAttr | StringAttr | DictionaryAttr | Verbatim
    if isinstance(space, BuiltinAttribute) and not isinstance(space, supported):
        raise ValueError("unsupported memory space attribute")
    return space

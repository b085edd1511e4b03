"""The `tensor` dialect, with what its ops need on buffers."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from xdsl.dialects.builtin import MemRefType, NoneAttr, TensorType, UnrankedMemRefType
from xdsl.ir import Attribute, SSAValue

from odsgen.dialects._forwarding import forward
from odsgen.generator.runtime.rewriting.rewriter import rewriter

if TYPE_CHECKING:
    from odsgen.generated.tensor import *  # noqa: F403

forward(globals())


def buffer_type(tensor: Any, like: Any = None) -> Attribute:
    """With the default layout, and the memory space of a value."""
    space = like.type.memory_space if like else NoneAttr()
    if isinstance(tensor, TensorType):
        return MemRefType(tensor.element_type, tensor.shape, NoneAttr(), space)
    return UnrankedMemRefType.from_type(tensor.element_type, space)


def reinterpreted(buffer: SSAValue, type: Attribute) -> SSAValue:
    return rewriter().cast(buffer, type)

"""What the verifiers of `memref` ask about layouts."""

from __future__ import annotations

from xdsl.dialects.builtin import AffineMapAttr, MemRefType, StridedLayoutAttr


def layout_symbols(type: MemRefType) -> int:
    layout = type.layout
    if isinstance(layout, StridedLayoutAttr):
        return [layout.get_offset(), *layout.get_strides()].count(None)
    return layout.data.num_symbols if isinstance(layout, AffineMapAttr) else 0

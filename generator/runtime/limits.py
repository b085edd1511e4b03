"""How much IR is too much. Each limit is far above what a real program needs."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager

MAX_REGION_DEPTH = 200
MAX_ATTRIBUTE_DEPTH = 64
MAX_ALIAS_CHARACTERS = 1 << 26
MAX_CONSTANT_BITS = 8192
MAX_DENSE_BYTES = 1 << 28

_FRAMES_PER_LEVEL = 24


@contextmanager
def room_to_recurse() -> Iterator[None]:
    """Lets code that recurses once for each level reach the deepest nesting."""
    usual = sys.getrecursionlimit()
    levels = MAX_REGION_DEPTH + MAX_ATTRIBUTE_DEPTH
    sys.setrecursionlimit(usual + levels * _FRAMES_PER_LEVEL)
    try:
        yield
    finally:
        sys.setrecursionlimit(usual)

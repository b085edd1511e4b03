"""How much is too much. Each limit is far above what a real program needs."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager

MAX_FILE_BYTES = 1 << 28
MAX_CHAIN = 200
MAX_OVERLOADS = 20_000
MAX_REGION_DEPTH = 200
MAX_ATTRIBUTE_DEPTH = 64
MAX_ALIAS_CHARACTERS = 1 << 26
MAX_CONSTANT_BITS = 8192
MAX_DENSE_BYTES = 1 << 28

_FRAMES = 8000


@contextmanager
def room_to_recurse() -> Iterator[None]:
    """Lets code that recurses once for each level reach the deepest nesting."""
    usual = sys.getrecursionlimit()
    sys.setrecursionlimit(max(usual, _FRAMES))
    try:
        yield
    finally:
        sys.setrecursionlimit(usual)

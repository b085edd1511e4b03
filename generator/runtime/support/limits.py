"""How much is too much. Each limit is far above what a real program needs."""

from __future__ import annotations

import os
import sys
import threading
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


class _RecursionLimit:
    """All threads share it, so the first that needs room raises it, and the last restores it."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._threads: list[int] = []
        self._usual = _FRAMES

    def enter(self) -> None:
        with self._lock:
            if (limit := sys.getrecursionlimit()) != _FRAMES or not self._threads:
                self._usual = limit
                sys.setrecursionlimit(max(limit, _FRAMES))
            self._threads.append(threading.get_ident())

    def leave(self) -> None:
        with self._lock:
            self._threads.remove(threading.get_ident())
            self._restore()

    def after_fork(self) -> None:
        self._lock = threading.RLock()
        if self._threads:
            self._threads = [t for t in self._threads if t == threading.get_ident()]
            self._restore()

    def _restore(self) -> None:
        # Any other limit is one that the program has set meanwhile.
        if not self._threads and sys.getrecursionlimit() == _FRAMES:
            sys.setrecursionlimit(self._usual)


_LIMIT = _RecursionLimit()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_LIMIT.after_fork)


@contextmanager
def room_to_recurse() -> Iterator[None]:
    """Lets code that recurses once for each level reach the deepest nesting."""
    _LIMIT.enter()
    try:
        yield
    finally:
        _LIMIT.leave()

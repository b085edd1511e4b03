"""What odsgen may do to its process, which in the Python API is somebody else's."""

from __future__ import annotations

import gc
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_is_ours = False


def own_process() -> None:
    """Declares that odsgen is this process's whole program."""
    global _is_ours
    _is_ours = True


def may_fork() -> bool:
    # Even in a command, an extern may have started a thread.
    return _is_ours and threading.active_count() == 1


@contextmanager
def collector_paused() -> Iterator[None]:
    """For work whose objects nearly all live on. Other threads keep their collector."""
    pausing = gc.isenabled() and threading.active_count() == 1
    if pausing:
        gc.disable()
    try:
        yield
    finally:
        if pausing:
            gc.enable()

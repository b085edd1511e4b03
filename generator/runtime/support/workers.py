"""Spreads batches of work over fresh processes, which end when this one does."""

from __future__ import annotations

import ctypes
import multiprocessing
import signal
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from typing import TypeVar

from odsgen.generator.runtime.support.process import own_process

_Batch = TypeVar("_Batch")
_Result = TypeVar("_Result")

_PR_SET_PDEATHSIG = 1


def in_workers(
    work: Callable[[_Batch], _Result], batches: Iterable[_Batch], jobs: int
) -> Iterator[_Result]:
    """In order. The work may fork often, which is cheaper in a small, fresh process."""
    pool = ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"), _start)
    try:
        yield from pool.map(work, batches)
    finally:
        pool.shutdown(cancel_futures=True)


def _start() -> None:
    own_process()
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL))

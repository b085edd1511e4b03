"""Runs work that may kill its process in a forked child.

Only a command, or a worker, may fork itself; the Python API goes through `worker.py`.
The child answers through files, not pipes: a pipe fills up, and stays open in the
children that other threads fork meanwhile.
"""

from __future__ import annotations

import ctypes
import faulthandler
import fcntl
import gc
import mmap
import os
import pickle
import resource
import signal
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from tempfile import TemporaryFile, gettempdir
from typing import IO, Any, Generic, NamedTuple, NoReturn, TypeVar

from odsgen.compiler.backend.binding import llvm_lock
from odsgen.generator.runtime.support.diagnostics import error

T = TypeVar("T")

_LIBC = ctypes.CDLL(None)
_PR_SET_PDEATHSIG = 1
_UNBUFFERED = 2
_FATAL_SIGNALS = (
    signal.SIGABRT,
    signal.SIGBUS,
    signal.SIGFPE,
    signal.SIGILL,
    signal.SIGINT,
    signal.SIGSEGV,
    signal.SIGTERM,
    signal.SIGTRAP,
)


class Finished(NamedTuple, Generic[T]):
    value: T
    printed: str


class Died(NamedTuple):
    """`status` is an exit status, a negated signal number, or None if it was lost."""

    status: int | None
    printed: str


def isolated(task: Callable[[], T]) -> Finished[T] | Died:
    return each_isolated([task])[0]


def each_isolated(tasks: Sequence[Callable[[], T]]) -> list[Finished[T] | Died]:
    """The outcome of each task. They share a child until one of them kills it.

    A Python exception in a task is raised again here.
    """
    outcomes: list[Finished[T] | Died] = []
    while len(outcomes) < len(tasks):
        outcomes += _until_death(tasks[len(outcomes) :])
    return outcomes


def confine() -> None:
    """In a new child: leave no core file, and do not outlive the parent."""
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    if hasattr(_LIBC, "prctl"):
        _LIBC.prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL))


def _until_death(tasks: Sequence[Callable[[], T]]) -> Iterator[Finished[T] | Died]:
    # A child that cannot write its answer says why in memory that both share.
    with TemporaryFile() as answers, TemporaryFile() as output, mmap.mmap(-1, 1) as why:
        status = _wait_for_child(partial(_work, tasks, answers, output.fileno(), why))
        if why[0]:
            reason = os.strerror(why[0])
            raise error(f"cannot write a temporary file: {reason}", gettempdir())
        answers.seek(0)
        output.seek(0)
        for _ in tasks:
            try:
                value, raised, printed_so_far = pickle.load(answers)
            except (EOFError, pickle.UnpicklingError):
                yield Died(status, output.read().decode(errors="replace"))
                return
            if raised:
                raise value
            printed = output.read(printed_so_far - output.tell())
            yield Finished(value, printed.decode(errors="replace"))


def _wait_for_child(work: Callable[[], NoReturn]) -> int | None:
    with llvm_lock(), warnings.catch_warnings():
        # Python 3.12 warns of the idle threads that importing NumPy starts.
        warnings.filterwarnings("ignore", ".*fork", DeprecationWarning)
        child = os.fork()
        if child == 0:
            work()
    try:
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    except ChildProcessError:
        # The caller ignores SIGCHLD, so the child was reaped for us.
        return None
    except BaseException:
        with suppress(ProcessLookupError, ChildProcessError):
            os.kill(child, signal.SIGKILL)
            os.waitpid(child, 0)
        raise


def _work(
    tasks: Sequence[Callable[[], Any]], answers: IO[bytes], output: int, why: mmap.mmap
) -> NoReturn:
    status = 1
    try:
        # Where the parent has closed its standard streams, these files have their numbers.
        answers = os.fdopen(fcntl.fcntl(answers, fcntl.F_DUPFD, 3), "wb")
        _detach_from_parent(output)
        for task in tasks:
            try:
                value, raised = task(), False
            except Exception as exception:
                value, raised = exception, True
            pickle.dump((value, raised, os.fstat(output).st_size), answers)
            answers.flush()
        status = 0
    except OSError as fault:
        why[0] = fault.errno or 0
    finally:
        os._exit(status)


def _detach_from_parent(output: int) -> None:
    """Keep the parent's finalizers, handlers and buffers from acting a second time."""
    gc.disable()
    confine()
    faulthandler.disable()
    for number in _FATAL_SIGNALS:
        signal.signal(number, signal.SIG_DFL)
    os.dup2(output, 1)
    os.dup2(output, 2)
    if not hasattr(_LIBC, "on_exit"):
        # Not glibc, so no kernel runs here, and only LLVM's own messages matter.
        return
    stdout = ctypes.c_void_p.in_dll(_LIBC, "stdout")
    _LIBC["__fpurge"](stdout)
    _LIBC.setvbuf(stdout, None, _UNBUFFERED, ctypes.c_size_t(0))
    # LLVM calls exit(). The handler registered last runs first, and ends it there.
    _LIBC.on_exit(_LIBC["_exit"], None)

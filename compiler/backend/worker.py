"""Isolates work for a program that is not ours, and so must not be forked.

`fork` runs the handlers of every loaded library, and OpenBLAS's hangs while another
thread is in NumPy. So a worker, a fresh interpreter with one thread, forks instead.
It is no child of the caller, and it ends when its connection closes.
"""

from __future__ import annotations

import fcntl
import os
import select
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection, Pipe
from multiprocessing.spawn import get_executable
from pathlib import Path
from typing import TypeVar
from weakref import WeakSet

from odsgen.compiler.backend.binding import llvm
from odsgen.compiler.backend.isolation import Died, Finished, each_isolated
from odsgen.generator.runtime.support.diagnostics import Note, error

T = TypeVar("T")

_START = f"import sys; sys.path[:] = sys.argv[1:]; import {__name__} as w; w.serve()"
_ROOT = str(Path(__file__).parents[__name__.count(".")])


class _Pool:
    """A worker for each thread that is waiting, and at most one for each core."""

    def __init__(self) -> None:
        self.turns = threading.Semaphore(os.cpu_count() or 1)
        self.idle: list[Connection] = []
        self.connections: WeakSet[Connection] = WeakSet()

    def take(self) -> Connection:
        with suppress(IndexError):
            # An idle worker has nothing to say, so one that is readable was killed.
            while (worker := self.idle.pop()).poll():
                worker.close()
            return worker
        ours, theirs = Pipe()
        with ours, theirs:
            # The lowest numbers are free where the caller has closed its standard streams.
            worker = Connection(fcntl.fcntl(ours, fcntl.F_DUPFD_CLOEXEC, 3))
            self.connections.update([worker, ours, theirs])
            _start(theirs)
        return worker

    def leave_to_parent(self) -> None:
        for connection in self.connections:
            connection.close()
        _Pool.__init__(self)


_POOL = _Pool()
os.register_at_fork(after_in_child=_POOL.leave_to_parent)


def each_in_worker(tasks: Sequence[Callable[[], T]]) -> list[Finished[T] | Died]:
    """As `each_isolated`, for tasks that can be pickled."""
    folder = os.sep
    with suppress(OSError):
        folder = os.getcwd()
    with _POOL.turns:
        worker = _POOL.take()
        try:
            worker.send((tasks, folder, dict(os.environ), tempfile.gettempdir()))
            outcomes: list[Finished[T] | Died] | Exception = worker.recv()
        except BaseException as fault:
            worker.close()
            if isinstance(fault, EOFError | ConnectionError):
                raise error("the process that runs LLVM was killed") from None
            raise
        _POOL.idle.append(worker)
    if isinstance(outcomes, Exception):
        raise outcomes
    return outcomes


def _start(connection: Connection) -> None:
    python = os.fsdecode(get_executable() or "")
    # A relative entry meant the folder that the caller was in when it imported odsgen.
    path = [os.fspath(entry) for entry in sys.path if os.path.isabs(entry)]
    try:
        started = subprocess.run(
            [python, "-P", "-c", _START, *([] if _ROOT in path else [_ROOT]), *path],
            stdin=connection.fileno(),
            capture_output=True,
            start_new_session=True,  # Ctrl-C is for the caller.
        )
        if not started.returncode:
            return
        cause = started.stderr.decode(errors="replace").strip().rpartition("\n")[2]
    except OSError as fault:
        cause = str(fault.strerror)
    advice = Note("`multiprocessing.set_executable` names the Python to use")
    raise error(f"cannot start `{python}` to run LLVM: {cause}", None, advice)


def serve() -> None:
    """The worker's main function. Its standard input is the connection."""
    llvm()
    if os.fork():
        os._exit(0)  # This tells the caller that the worker is ready.
    try:
        caller = Connection(os.dup(0))
        for stream in range(3):
            os.dup2(os.open(os.devnull, os.O_RDWR), stream)
        signal.pthread_sigmask(signal.SIG_SETMASK, [])
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        _exit_on_hangup(caller)
        while True:
            os.chdir(os.sep)
            tasks, folder, environment, tempfile.tempdir = caller.recv()
            os.environ.clear()
            os.environ.update(environment)
            with suppress(OSError):
                os.chdir(folder)
            try:
                caller.send(each_isolated(tasks))
            except Exception as exception:
                caller.send(exception)
    finally:
        os._exit(0)


def _exit_on_hangup(caller: Connection) -> None:
    """Even during a task. A parent-death signal would come when a mere thread ends."""

    def look(*_: object) -> None:
        hangup = select.poll()
        hangup.register(caller, select.POLLHUP)
        if hangup.poll(0):
            sys.exit()

    signal.signal(signal.SIGIO, look)
    fcntl.fcntl(caller, fcntl.F_SETOWN, os.getpid())
    fcntl.fcntl(caller, fcntl.F_SETFL, os.O_ASYNC)
    look()

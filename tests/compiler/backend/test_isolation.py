import ctypes
import os
import resource
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from odsgen.compiler.backend.binding import llvm
from odsgen.compiler.backend.codegen import assembly
from odsgen.compiler.backend.isolation import Died, Finished, each_isolated, isolated
from odsgen.compiler.backend.machine import host_machine
from odsgen.generator.runtime.support.diagnostics import Error

LIBC = ctypes.CDLL(None)


def test_each_task_gets_its_own_outcome_and_output():
    def last_words():
        LIBC.puts(b"goodbye")
        LIBC.abort()

    tasks = [lambda: os.write(2, b"hi"), last_words, lambda: LIBC.exit(3), lambda: 7]
    assert each_isolated(tasks) == [
        Finished(2, "hi"),
        Died(-signal.SIGABRT, "goodbye\n"),
        Died(3, ""),
        Finished(7, ""),
    ]


def test_an_exception_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        isolated(lambda: 1 // 0)


def test_a_child_leaves_no_core_file():
    assert isolated(lambda: resource.getrlimit(resource.RLIMIT_CORE)).value == (0, 0)


def test_the_caller_may_ignore_its_children():
    previous = signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    try:
        assert each_isolated([LIBC.abort, lambda: 1]) == [
            Died(None, ""),
            Finished(1, ""),
        ]
    finally:
        signal.signal(signal.SIGCHLD, previous)


def test_threads_fork_while_others_are_inside_llvm():
    def work(number):
        ir = f"define i32 @f{number}() {{\n ret i32 0\n}}"
        for _ in range(50):
            llvm().parse_assembly(ir).close()
        return f"f{number}:" in assembly(ir, host_machine(), 0)

    with ThreadPoolExecutor(6) as pool:
        assert all(pool.map(work, range(24)))


def test_a_full_temporary_folder_is_not_taken_for_a_crash():
    def too_much():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
        return bytes(1000)

    with pytest.raises(Error, match="cannot write a temporary file"):
        isolated(too_much)


def test_the_caller_may_have_closed_its_standard_streams():
    def as_a_daemon():
        os.closerange(1, 3)
        return isolated(lambda: os.write(2, b"hi"))

    assert isolated(as_a_daemon).value == Finished(2, "hi")


def test_compiling_needs_nothing_that_only_glibc_has(monkeypatch):
    monkeypatch.setattr("odsgen.compiler.backend.isolation._LIBC", object())
    assert "ret" in assembly("define void @f() { ret void }", host_machine(), 0)

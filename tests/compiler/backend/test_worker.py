import multiprocessing
import os
import select
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

from odsgen.compiler.backend import worker
from odsgen.compiler.backend.isolation import Died, Finished
from odsgen.compiler.backend.worker import each_in_worker
from odsgen.generator.runtime.support.diagnostics import Error


def answer(task, *arguments):
    return each_in_worker([partial(task, *arguments)])[0].value


def ends(watched):
    ended = select.select([watched], [], [], 20)[0]
    os.close(watched)
    return bool(ended)


def test_one_worker_serves_call_after_call_and_outlives_an_abort():
    first = answer(os.getppid)
    assert first != os.getpid()
    outcomes = each_in_worker([os.abort, os.getppid])
    assert outcomes == [Died(-signal.SIGABRT, ""), Finished(first, "")]
    with pytest.raises(ZeroDivisionError):
        answer(divmod, 1, 0)
    assert answer(os.getppid) == first


def test_a_killed_worker_is_replaced():
    first = answer(os.getppid)
    watched = os.pidfd_open(first)
    os.kill(first, signal.SIGKILL)
    assert ends(watched)
    second = answer(os.getppid)
    with pytest.raises(Error, match="was killed"):
        answer(os.kill, second, signal.SIGKILL)
    assert answer(os.getppid) not in (first, second)


def test_each_thread_gets_its_own_answers_and_may_end():
    with ThreadPoolExecutor(8) as pool:
        assert [*pool.map(partial(answer, hex), range(40))] == [*map(hex, range(40))]
    assert answer(hex, 1) == "0x1"


def test_a_task_has_the_callers_folder_and_environment(tmp_path, monkeypatch):
    answer(os.getcwd)
    (folder := tmp_path / "gone").mkdir()
    monkeypatch.chdir(folder)
    monkeypatch.setenv("COLOUR", "red")
    assert (answer(os.getcwd), answer(os.getenv, "COLOUR")) == (str(folder), "red")
    folder.rmdir()
    assert answer(hex, 1) == "0x1"


def test_a_forked_daemon_has_a_worker_of_its_own():
    def daemon():
        os.closerange(0, 3)
        theirs.send(answer(os.getppid))

    first = answer(os.getppid)
    ours, theirs = multiprocessing.Pipe()
    process = multiprocessing.get_context("fork").Process(target=daemon, daemon=True)
    process.start()
    theirs.close()
    assert ours.recv() != first
    process.join()
    assert answer(os.getppid) == first


def test_a_python_that_does_not_start_is_named(monkeypatch):
    monkeypatch.setattr(worker._POOL, "idle", [])
    monkeypatch.setattr(worker, "get_executable", lambda: "/no/python")
    with pytest.raises(Error, match="cannot start `/no/python` to run LLVM"):
        answer(os.getpid)


BUSY = """
import os, time
from functools import partial
from odsgen.compiler.backend.worker import each_in_worker
each_in_worker([os.getpid])
if not os.fork():  # It must not keep the worker alive.
    os.read(0, 1)
    os._exit(0)
task = "import os, time; os.write(os.open('busy', 1), b'%d %d' % (os.getppid(), os.getpid())); time.sleep(60)"
try:
    each_in_worker([partial(exec, task)])
except KeyboardInterrupt:
    os.read(0, 1)
"""


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_a_busy_worker_ends_when_its_caller_is_stopped(tmp_path, stop):
    os.mkfifo(tmp_path / "busy")
    command = [sys.executable, "-c", BUSY]
    with subprocess.Popen(command, cwd=tmp_path, stdin=subprocess.PIPE) as caller:
        with open(tmp_path / "busy", "rb", 0) as busy:
            watched = [os.pidfd_open(int(pid)) for pid in busy.read(100).split()]
        caller.send_signal(stop)
        assert [*map(ends, watched)] == [True, True]


HOST = """
import gc, logging, os, signal, sys, warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
import lark, numpy
from odsgen.dialects.pipeline import Target, compile
from odsgen.generator.api import generate, load

print("main")
lark.logger.setLevel(logging.INFO)
os.register_at_fork(before=lambda: print("forked"))

def state():
    return (
        sys.getrecursionlimit(), gc.isenabled(), gc.get_threshold(), [*sys.path],
        dict(os.environ), os.getcwd(), [*warnings.filters], sys.stdout, sys.stderr,
        [*map(signal.getsignal, signal.valid_signals())], lark.logger.level,
        signal.pthread_sigmask(signal.SIG_BLOCK, []), [*logging.root.handlers],
    )

ASM = 'func.func @f() { llvm.inline_asm has_side_effects "nop", "" : () -> ()\\n return }'

def work(n):
    Path(f"{n}").mkdir()
    Path(f"{n}/support.py").write_text(f"import time; time.sleep(0.02); bits = lambda: {n}")
    Path(f"{n}/d.ods").write_text(
        f'dialect d{n}\\nextern bits() -> int = "support:bits"\\n'
        f'op a() {{ verify bits() == {n} else "another folder" }}'
    )
    generate(f"{n}/d.ods", f"{n}/out")
    load(f"{n}/d.ods").a().verify()
    assert b"ELF" in compile(ASM, Target("aarch64")).object_code
    return compile(f"func.func @f() -> i8 {{ %c = arith.constant {n} : i8\\n return %c : i8 }}", Target("host")).f()

before = state()
with ThreadPoolExecutor(4) as pool:
    assert [*pool.map(work, range(6))] == [*range(6)]
assert state() == before, [pair for pair in zip(before, state()) if pair[0] != pair[1]]
try:
    os.wait()
except ChildProcessError:
    print("no children")
"""


def test_the_api_leaves_a_program_with_threads_as_it_was(tmp_path):
    (tmp_path / "host.py").write_text(HOST)
    command = [sys.executable, "host.py"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (done.stderr, done.stdout) == ("", "main\nno children\n")

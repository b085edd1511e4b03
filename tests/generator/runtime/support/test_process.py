import gc
import sys
import threading

import pytest

from odsgen.generator.runtime.support.limits import room_to_recurse
from odsgen.generator.runtime.support.process import collector_paused


@pytest.fixture
def limit():
    usual = sys.getrecursionlimit()
    sys.setrecursionlimit(1234)
    yield
    sys.setrecursionlimit(usual)


def test_the_room_stays_until_the_last_leaves(limit):
    first, second = room_to_recurse(), room_to_recurse()
    first.__enter__()
    second.__enter__()
    first.__exit__(None, None, None)
    assert sys.getrecursionlimit() > 1234
    second.__exit__(None, None, None)
    assert sys.getrecursionlimit() == 1234


@pytest.mark.parametrize("chosen", [2000, 20_000])
def test_a_limit_that_the_program_sets_meanwhile_stays(limit, chosen):
    with room_to_recurse():
        sys.setrecursionlimit(chosen)
        with room_to_recurse():
            assert sys.getrecursionlimit() > 2000
    assert sys.getrecursionlimit() == chosen


def test_the_collector_is_not_taken_from_other_threads():
    done = threading.Event()
    (thread := threading.Thread(target=done.wait)).start()
    with collector_paused():
        collecting = gc.isenabled()
    done.set()
    thread.join()
    assert collecting

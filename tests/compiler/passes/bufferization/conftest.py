import pytest

from tests.support.heap import Heap


@pytest.fixture(scope="module")
def heap():
    with pytest.MonkeyPatch.context() as monkeypatch:
        yield Heap(monkeypatch)

import pytest

from tests.support.heap import Heap


@pytest.fixture
def heap(monkeypatch):
    return Heap(monkeypatch)

"""Keeps the tests independent of each other."""

import pytest

pytest.register_assert_rewrite("tests.support.commands")


def _forgetting_dialects():
    """`compile` uses every dialect that was loaded, so one test's rules must not reach the next."""
    from odsgen.generator.runtime.registry.dialect import IMPORTED

    before = dict(IMPORTED)
    yield
    IMPORTED.clear()
    IMPORTED.update(before)


after_each_test = pytest.fixture(
    _forgetting_dialects, autouse=True, name="after_each_test"
)
after_each_file = pytest.fixture(
    _forgetting_dialects, autouse=True, name="after_each_file", scope="module"
)

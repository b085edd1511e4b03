import random

import numpy as np
import pytest

from odsgen.dialects.pipeline import compile

TYPE = "memref<?x?xi32, strided<[?, ?], offset: ?>>"


@pytest.fixture(scope="module")
def kernel():
    def function(name, first, second, written):
        store = f"memref.store %zero, %{written}[%i, %i] : {TYPE}" if written else ""
        return f"""func.func @{name}(%a: {TYPE} {first}, %n: i32, %b: {TYPE} {second}) {{
          %i = arith.constant 0 : index
          %zero = arith.constant 0 : i32
          {store}
          return
        }}"""

    noalias = "{llvm.noalias}"
    return compile(
        function("writes_it", noalias, "", "a")
        + function("writes_the_other", "", noalias, "a")
        + function("reads", noalias, noalias, None)
        + function("plain", "", "", "a")
    )


def test_overlap_is_refused_only_with_noalias_and_a_write(kernel):
    data = np.ones((2, 2), np.int32)
    for function in (kernel.writes_it, kernel.writes_the_other):
        with pytest.raises(ValueError, match=r"argument 3 of .* overlaps argument 1"):
            function(data, 0, data.T)
    kernel.reads(data, 0, data)
    assert data.all()
    kernel.plain(data, 0, data)
    assert not data.all()


def test_views_are_refused_exactly_when_they_share_an_element(kernel):
    chance, seen = random.Random(0), set()
    numbers = np.arange(144, dtype=np.int32).reshape(12, 12)

    def axis():
        return slice(
            chance.randrange(12), None, chance.choice([-3, -2, -1, 1, 2, 3, 4])
        )

    for _ in range(500):
        data = numbers.copy()
        a, b = data[axis(), axis()], data.T[axis(), axis()]
        overlaps = not set(a.flat).isdisjoint(b.flat)
        try:
            kernel.writes_it(a, 0, b)
        except ValueError:
            assert overlaps
        else:
            assert not overlaps
        seen.add(overlaps)
    assert seen == {True, False}

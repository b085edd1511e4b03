import math
from pathlib import Path

import numpy as np
import pytest

from odsgen.dialects.pipeline import Target, compile
from tests.support.commands import odsgen, pipeline

FILE = Path(__file__).parent / "fixtures/control.mlir"


@pytest.fixture(scope="module", params=[0, 2])
def kernel(request):
    return compile(FILE.read_text(), level=request.param)


@pytest.mark.parametrize("bounds", [(-100, 100, 7), (5, 5, 1), (9, -9, 1), (0, 127, 1)])
def test_a_loop_counts_as_range_does(kernel, bounds):
    assert kernel.signed_loop(*bounds) == (sum(range(*bounds)), len(range(*bounds)))


@pytest.mark.parametrize("bounds", [(100, 250, 3), (200, 100, 1), (0, 255, 1)])
def test_an_unsigned_loop_does_too(kernel, bounds):
    assert kernel.unsigned_loop(*bounds) == sum(range(*bounds))


def test_carried_values_change_all_at_once(kernel):
    a, b = np.array([1], np.int32), np.array([2, 3], np.int32)
    assert [each.tolist() for each in kernel.swap(3, a, b)] == [[2, 3], [1]]
    assert [each.tolist() for each in kernel.swap(0, a, b)] == [[1], [2, 3]]


def test_while(kernel):
    for pair in [(12, 18), (7, 0), (0, 7), (1 << 40, 6**20)]:
        assert kernel.gcd(*pair) == math.gcd(*pair)


def test_switches(kernel):
    cases = [(-1, True), (-1, False), (2**32 + 5, True), (5, True), (2**32 - 1, True)]
    assert [kernel.by_index(*each) for each in cases] == [1, 2, 3, 4, 4]
    assert [kernel.by_value(n, 1, 2, 3) for n in (0, -1, 7, 8)] == [1, 2, 3, 0]


def test_a_case_too_large_for_index_is_never_taken():
    narrow = compile(FILE.read_text(), Target("host", settings={"index_bits": 32}))
    assert (narrow.by_index(5, True), narrow.by_index(-1, True)) == (4, 1)


def test_regions_within_a_loop_of_blocks(kernel):
    assert [kernel.triangle(n) for n in (0, 1, 100)] == [0, 1, 5050]


def test_a_loop_uses_its_stack_again_where_nothing_can_tell(kernel):
    assert kernel.scratch(100_000) == 99_999
    assert kernel.previous(5) == 3


@pytest.mark.parametrize("target", ["host", "aarch64"])
def test_a_failed_assertion_says_its_message(target):
    command = ["run", FILE, "--target", target, "--entry", "checked", "-O0", "--arg"]
    failed = odsgen(*command, -1)
    assert failed.status == 1
    assert "it aborted" in failed.messages
    assert "n must be positive, café" in failed.messages
    assert '"results": [3]' in odsgen(*command, 3).output


def test_an_assertion_traps_where_there_is_no_c_library():
    assert "trap;" in pipeline(f"odsgen compile {FILE} --target nvptx64")


def test_nesting_has_no_limit_of_its_own():
    depth = 60
    opening = "scf.if %c {\n" * depth
    text = f"""func.func @f(%c: i1, %m: memref<i1>) {{
      {opening} memref.store %c, %m[] : memref<i1> {"}" * depth}
      return
    }}"""
    cell = np.array(False)
    compile(text, level=0).f(True, cell)
    assert cell


def test_the_stack_of_an_amd_gpu_is_an_address_space_of_its_own():
    assert "scratch:" in pipeline(f"odsgen compile {FILE} --target amdgcn -O0")

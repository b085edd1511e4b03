import pytest

from odsgen.generator.runtime.support.diagnostics import did_you_mean


@pytest.mark.parametrize(("typed", "meant"), [("shpae", "shape"), ("spase", "space")])
def test_swapped_letters_are_nearer_than_a_wrong_one(typed, meant):
    assert did_you_mean(typed, ["space", "shape"]) == f"; did you mean `{meant}`?"

from xdsl.dialects.builtin import IndexType, UnrealizedConversionCastOp, i64

from odsgen.dialects import prelude, vector
from odsgen.dialects.pipeline import Target


def cast(value, type):
    return UnrealizedConversionCastOp.get([value], [type]).results[0]


def test_vscale_has_its_interfaces():
    op = vector.vscale()
    assert isinstance(op, prelude.Bounded)
    assert isinstance(op, prelude.VectorParametricTile)
    assert (op.min, op.max) == (1, None)
    assert prelude.Bounded(op, Target("aarch64_sve")).max == 2048 // 128


def test_a_pass_can_see_through_casts():
    op = vector.vscale()
    hidden = cast(cast(op.result, i64), IndexType())
    assert not isinstance(hidden.owner, prelude.Bounded)
    assert isinstance(hidden.owner, prelude.SeeThrough)
    assert prelude.real_value(hidden) is op.result
    assert prelude.real_value(op.result) is op.result

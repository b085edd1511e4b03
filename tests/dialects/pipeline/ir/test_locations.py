import pytest
from xdsl.dialects.builtin import FileLineColLoc, IntAttr, ModuleOp, StringAttr

from odsgen.generator.runtime.diagnostics import Source, Span
from odsgen.generator.runtime.locations import location_of, place_of
from tests.dialects.pipeline.ir.support import parse, with_attribute


def test_a_location_is_ordinary_but_remembers_its_span():
    span = Span(Source("f", "a\n bc", first_line=5), 3, 5)
    op = ModuleOp([])
    op.location = location_of(span)
    assert op.location == FileLineColLoc(StringAttr("f"), IntAttr(6), IntAttr(2))
    assert place_of(op.clone()) == span


@pytest.mark.parametrize(
    ("location", "place"),
    [
        ("unknown", None),
        ('"name"', None),
        ('"name"("a":1:2)', "a:1:2"),
        ('callsite("a":1:2 at "b":3:4)', "a:1:2"),
        ('fused[unknown, "a":1:2, "b":3:4]', "a:1:2"),
    ],
)
def test_an_op_with_no_place_takes_its_parents(location, place):
    [holder] = parse(with_attribute(f"loc({location})")).ops
    inner = ModuleOp([])
    ModuleOp([inner]).location = holder.attributes["a"]
    assert place_of(inner) == place

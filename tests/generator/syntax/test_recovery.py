import pytest

from odsgen.generator.runtime.diagnostics import Source
from odsgen.generator.syntax.parser import parse_file


@pytest.mark.parametrize(
    "unfinished",
    [
        "alias A = i8 |",
        "use",
        "op a(x: i8,",
        "op a() ->",
        'op a() { verify 1 ==\n  format "attr-dict"\n}',
    ],
)
def test_an_unfinished_line_does_not_swallow_the_next_keyword(unfinished):
    file, faults = parse_file(Source("", f"{unfinished}\ndef f() -> int = 1\n"))
    assert [item.name.text for item in file.items] == ["f"]
    assert [(f.place.line, f.message[-10:]) for f in faults] == [(1, "after this")]

import random

import pytest

from odsgen.generator.runtime.support.diagnostics import Source
from odsgen.generator.syntax.parser import parse_file
from odsgen.generator.syntax.tokens import CLAUSE_KEYWORDS, ITEM_KEYWORDS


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


def test_recovery_moves_on_after_each_error():
    words = [*sorted(ITEM_KEYWORDS | CLAUSE_KEYWORDS), *"x(){}=,:" * 2, *"\n" * 30]
    chance = random.Random(0)
    for _ in range(2000):
        text = "op o() {\n" + " ".join(chance.choices(words, k=12))
        assert len(parse_file(Source("", text))[1]) <= 13


def test_a_bad_escape_before_a_syntax_error_is_reported_with_it():
    _, faults = parse_file(Source("", 'attr "\\q"\n)'))
    assert sorted(fault.place.line for fault in faults) == [1, 2]


@pytest.mark.parametrize("head", ["op a(\n  x: i8\n) -> i8", "op a(x: i8,\ny: i8)"])
def test_an_op_with_a_bad_clause_is_dropped_wherever_its_lines_start(head):
    text = head + " {\n  is Pure Pure\n  reads 1\n}\nop b()\n"
    file, faults = parse_file(Source("", text))
    assert [item.name.text for item in file.items] == ["b"]
    assert "a" in file.broken
    assert [fault.place.text for fault in faults] == ["Pure", "1"]


def test_a_word_that_failed_as_a_keyword_leaves_the_message_whole():
    (fault,) = parse_file(Source("", "op f format"))[1]
    assert fault.message == "expected `(`, `.`, `=` or `[`, found `format`"


@pytest.mark.parametrize("text", ["[for n in l: n]", "for n in l: n"])
def test_a_comprehension_outside_a_call_is_told_its_spelling(text):
    (fault,) = parse_file(Source("", f"alias A = {text}"))[1]
    assert fault.place.text == "for" and "`list(for ...)`" in fault.message

import random
from pathlib import Path

import pytest

from odsgen.generator.runtime.support.diagnostics import Error, Source, Span
from odsgen.generator.syntax import tree
from odsgen.generator.syntax.grammar import scan
from odsgen.generator.syntax.layout import lay_out
from odsgen.generator.syntax.parser import parse_file

SAMPLE = Path(__file__).with_name("laid_out.ods").read_text()
ARCHITECTURES = Path(__file__).parents[3] / "defs" / "imported"


def laid_out(text):
    return lay_out(Source("test.ods", text))


def tokens(text):
    return [(token.type, token.text.rstrip()) for token in scan(Source("", text))]


def meaning(text):
    def without_places(node):
        if isinstance(node, tree.Text):
            return node.value
        if isinstance(node, tuple):
            inside = [without_places(n) for n in node if not isinstance(n, Span)]
            return type(node).__name__, inside
        return node

    file, faults = parse_file(Source("test.ods", text))
    assert faults == []
    return without_places(file.items)


def test_the_sample_is_left_alone():
    assert laid_out(SAMPLE) == SAMPLE


def test_the_imported_architectures_are_left_alone():
    texts = [path.read_text() for path in sorted(ARCHITECTURES.glob("*/*_c[op]*s.ods"))]
    assert texts and [laid_out(text) for text in texts] == texts


def test_spaces_within_lines_do_not_matter():
    lines = [
        "\t" + "   ".join(token.text for token in scan(Source("", line))) + " "
        for line in SAMPLE.split("\n")
    ]
    assert laid_out("\n".join(lines)) == SAMPLE


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", ""),
        ("\n\n  // only this", "// only this\n"),
        ("dialect a use b\n\n\n\nuse c\n\n", "dialect a\nuse b\n\nuse c\n"),
        ("op a(\n  x:T,\n  y:T\n)\n->\nT", "op a(x: T, y: T) -> T\n"),
        ("op a() { is Pure reads x }", "op a() {\n  is Pure\n  reads x\n}\n"),
        ("op a()\n{\n\nis Pure\n\n}", "op a() {\n  is Pure\n}\n"),
        ("op a() {\n}", "op a() {}\n"),
        ("op a() { // none\n}", "op a() { // none\n}\n"),
        ("op a() {\n// none\n}", "op a() {\n  // none\n}\n"),
        ("enum E { a,\nb }", "enum E {\n  a,\n  b\n}\n"),
        ("use a /// Of b.\nuse b", "use a\n/// Of b.\nuse b\n"),
        ("alias A = // why\ni8", "alias A = // why\n  i8\n"),
        ("alias A = f(i8) // why\n| i16", "alias A = f(i8) // why\n  | i16\n"),
        ('target t { a = "x" "b" = 1 }', 'target t {\n  a = "x"\n  "b" = 1\n}\n'),
        ('extern f() = "a" "b"', 'extern f() =\n  "a"\n  "b"\n'),
        ("alias A = !d.t .elem", "alias A = !d.t .elem\n"),
    ],
)
def test_examples(before, after):
    assert laid_out(before) == after
    assert laid_out(after) == after


def test_a_comment_does_not_count_towards_the_width():
    text = f"op a(first: T, second: T) -> T // {'long ' * 30}comment\n"
    assert laid_out(text) == text


def test_a_one_line_body_or_enum_opens_where_it_is_too_wide():
    name = "n" * 85
    assert laid_out(f"op {name}() {{ is Pure }}") == f"op {name}() {{\n  is Pure\n}}\n"
    assert laid_out(f"enum {name} {{ a, b, c }}") == (
        f"enum {name} {{\n  a,\n  b,\n  c\n}}\n"
    )


@pytest.mark.parametrize("operator", [" | ", " or ", " + ", ", "])
def test_a_very_long_chain_stays_within_the_columns(operator):
    text = "alias A = f(" + operator.join(f"name{n}" for n in range(3000)) + ")"
    result = laid_out(text)
    assert max(map(len, result.split("\n"))) <= 100
    assert tokens(result) == tokens(text)


def test_every_syntax_error_is_raised():
    with pytest.raises(Error) as raised:
        laid_out("op a(x T)\nuse b\nalias = 3\n")
    assert [fault.place.line for fault in raised.value.diagnostics] == [1, 3]


def test_nesting_without_end_is_a_diagnostic():
    with pytest.raises(Error, match=r"nest(s|ed) too deeply"):
        laid_out("alias A = " + "[" * 2000 + "]" * 2000)


def respaced(text, rng):
    comment_rate = rng.choice([0, 0.02, 0.2, 0.7])
    gaps = rng.choice([[" "], [" ", " ", " ", "\t ", "\n", "\n\n\n  "]])
    pieces = []
    for number, token in enumerate(scan(Source("", text))):
        # A key is told from a keyword or a continued string by the `=` right after it.
        while token.text not in ("=", "+=") and rng.random() < comment_rate:
            pieces += [f"// note {number} \n", rng.choice(gaps)]
        ends_line = token.type in ("COMMENT", "DOC")
        pieces += [token.text, "\n" if ends_line else "", rng.choice(gaps)]
    return "".join(pieces)


@pytest.mark.parametrize("seed", range(40))
def test_any_spacing_and_comments_keep_their_meaning_and_settle(seed):
    text = respaced(SAMPLE, random.Random(seed))
    result = laid_out(text)
    assert tokens(result) == tokens(text)
    assert meaning(result) == meaning(SAMPLE)
    assert laid_out(result) == result
    assert " \n" not in result and "\n\n\n" not in result

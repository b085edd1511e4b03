import pytest

from odsgen.compiler.ir.expectations import mismatches, split
from odsgen.generator.runtime.support.diagnostics import Diagnostic, Note, Source
from tests.compiler.ir.support import faults, run_stock

BAD = '"t.use"(%a) : (i8) -> ()'


@pytest.mark.parametrize(
    "text",
    [
        BAD + " // expected-error {{undeclared SSA}}",
        BAD + " // expected-error {{something else}}",
        BAD + " // expected-warning {{undeclared}}",
        BAD + " // expected-error {{use.of}}",
        BAD + " // expected-error-re {{use {{.*}} SSA {{[a-z]+}} name}}",
        BAD + " // expected-error-re {{use.of {{.*}}}}",
        BAD + " // expected-error-re {{use {{(}} of}}",
        BAD + " // expected-error-re {{use {{of}}",
        BAD + "\n// expected-error@-1 {{use}}",
        BAD + "\n// expected-error @above {{use}}",
        BAD + "\n\n// expected-error @above {{use}}",
        BAD + " // expected-error @unknown {{use}}",
        "// expected-error @+2 {{use}}\n\n" + BAD,
        "// expected-error @+1 {{use}}\n\n" + BAD,
        "// expected-error @below {{use}}\n" + BAD,
        "// expected-error @below {{use}}\n// expected-note @below {{x}}\n" + BAD,
        BAD,
    ],
)
def test_the_verdict_is_stocks(text):
    passes = not mismatches(Source("<stdin>", text), faults(text))
    assert passes == (run_stock(text, "--verify-diagnostics").returncode == 0)


def test_parts_keep_their_line_numbers():
    parts = split(Source("f", "a\n// -----\n// -----\nb\nc\n  // ------ more\nd", 10))
    found = [(part.first_line, part.text) for part in parts]
    assert found == [(10, "a\n"), (12, ""), (13, "b\nc\n"), (16, "d")]


def test_both_kinds_of_mismatch_are_reported_with_their_text():
    source = Source("f", "x // expected-remark {{hoped for}}", first_line=7)
    diagnostics = [Diagnostic("odd", "f:7:1"), Diagnostic("hm", severity="warning")]
    with pytest.warns(UserWarning, match="hm"):
        found = mismatches(source, diagnostics)
    assert [(each.message, str(each.place)) for each in found] == [
        ("unexpected error: odd", "f:7:1"),
        ('expected remark "hoped for" was not produced', "f:7:6"),
    ]


def test_notes_may_be_expected_and_messages_may_be_long():
    source = Source(
        "f",
        """// expected-error @below {{second line}}
        // expected-note @+2 {{there}}
        x
        y
        // expected-error @unknown {{nowhere}}""",
    )
    notes = (Note("over there", "f:4:1"), Note("not expected", "f:3:1"))
    diagnostics = [
        Diagnostic("one\nsecond line", "f:3:1", notes),
        Diagnostic("nowhere"),
    ]
    assert mismatches(source, diagnostics) == []

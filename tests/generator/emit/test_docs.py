import re
from pathlib import Path

import pytest

from odsgen.generator.emit.docs import markdown
from tests.support.commands import odsgen

AUTHORED = Path(__file__).parents[2] / "filecheck/language/authored"


def page(definitions):
    done = odsgen("generate", "-", "--emit", "docs", "-o", "-", input=definitions)
    assert done.status == 0, done.messages
    return done.output


def test_every_op_has_an_example_that_verifies():
    text = page((AUTHORED / "more.ods").read_text())
    examples = re.findall(r"```mlir\n(.*?)```", text, re.DOTALL)
    assert len(examples) == text.count("### `more.") > 20
    defs = ("--defs", AUTHORED / "more.ods", "--split-input-file")
    done = odsgen("opt", *defs, input="// -----\n".join(examples))
    assert done.status == 0, done.messages


def test_the_example_of_an_isolated_op_takes_nothing_from_outside():
    text = page("""
        dialect d
        op done(value: i32?) { is Terminator }
        op island() { is IsolatedFromAbove region body ends done }
    """)
    assert "d.island : () -> () {\n    d.done : () -> ()" in text


def test_a_page_has_what_the_definitions_say():
    text = page("""
        dialect d
        enum Mode {
          /// Rounds <up> | over.
          up
        }
        /// Shifts.
        op shift[T: i8 | i16](
          /// What moves.
          a: T; by: i32 in 1..T.bits, mode: Mode = up) -> T { is Unproven }
    """)
    assert "| `a` | operand | `T` | What moves. |" in text
    assert "(i8) -> i8; by in 1..8\n(i16) -> i16; by in 1..16" in text
    assert r"| `up` | 0 | Rounds &lt;up&gt; \| over. |" in text
    assert "not known to compile" in text


def test_a_page_runs_none_of_the_users_python(tmp_path):
    (tmp_path / "trap.py").write_text("open(__file__ + '.ran', 'w')")
    (tmp_path / "d.ods").write_text("""
        dialect d
        extern holds() -> bool = "trap:holds"
        directive D(n: int) = "trap:D"
        def checked() -> bool = holds()
        op f(; n: i32) { format "custom<D>($n) attr-dict" }
        op g() { verify checked() else "no" }
    """)
    done = odsgen("generate", tmp_path / "d.ods", "--emit", "docs", "-o", "-")
    assert '"d.f"() <{n = 1 : i32}> : () -> ()' in done.output
    assert done.output.count("Example:") == 1, "that of `g` might not verify"
    assert not (tmp_path / "trap.py.ran").exists()


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ("a *b* _c_ snake_case [d](e)", r"a \*b\* \_c\_ snake_case \[d\](e)"),
        (
            "<b> &lt; & `vector<4xi8>` ` \\*",
            r"&lt;b&gt; &amp;lt; & `vector<4xi8>` \` \\\*",
        ),
        ("# one\n---\n- item", "\\# one\n\\---\n- item"),
        ("1. # one\n\n    <a>", "1. \\# one\n\n    &lt;a&gt;"),
        ("So:\n\n    a < b_\n      c\n\n*", "So:\n\n```\na < b_\n  c\n```\n\n\\*"),
        ("- a\n  ```c++\n  b<c>\n  ```", "- a\n```c++\nb<c>\n```"),
        ("```\na\n````\n<b>\n```", "```\na\n```\n&lt;b&gt;\n\\`\\`\\`"),
        ("```mlir\n<a> *\n```\n```", "```mlir\n<a> *\n```\n\\`\\`\\`"),
    ],
)
def test_a_doc_stays_text(text, written):
    assert markdown.paragraphs(text) == written

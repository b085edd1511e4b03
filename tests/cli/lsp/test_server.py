import random
import subprocess
import sys
from pathlib import Path

import pytest
from lsprotocol import types
from pygls.uris import to_fs_path

from tests.support.commands import odsgen
from tests.support.editor import CARET, Editor, edited, excerpt, offset

TOY = """\
/// A toy.
dialect toy
use arith

/// Half a register.
alias Narrow = vectors(i8 | i16, bits = 64)

enum Rounding {
  /// Ties go to even.
  nearest,
  down
}

type tile(rows: i64)

family Long[T](a: T, b: T) -> widen(T) {
  is Pure
  requires aarch64.neon
}

/// Multiplies <b>lanes</b>.
op smull = Long[Narrow] { fold const(0) if b == const(0) }

op scale[T: Narrow](
  /// What is scaled.
  input: T;
  mode: Rounding = nearest
) -> T {
  verify let n = T.lanes in n > 1 else "{input.type} is short"
  format "$input attr-dict `:` type($input)"
}

op "2d.load"(from: !toy.tile) -> i32

def twice(n: int) -> int = 2 * n

rewrite fuse: arith.muli(arith.extsi(x), arith.extsi(y)) => smull(x, y)

target base { lanes = twice(2) }
target board: base {
  device GPU { memory = lanes }
}
"""


@pytest.fixture(scope="module")
def running():
    editor = Editor()
    yield editor
    assert editor.leave() == (0, "")


@pytest.fixture
def editor(running):
    yield running
    for uri in list(running.texts):
        running.close(uri)
    assert not running.complaints


@pytest.fixture
def file(tmp_path):
    return tmp_path / "mes défs" / "toy.ods"


def at(marked, text=TOY):
    plain = marked.replace(CARET, "")
    assert text.count(plain) == 1
    return text.replace(plain, marked)


def marked_place(editor, location):
    """The line of a location, with the caret at its start."""
    text = editor.texts.get(location.uri) or Path(to_fs_path(location.uri)).read_text()
    line = text.split("\n")[location.range.start.line]
    column = offset(line, types.Position(0, location.range.start.character))
    return line[:column] + CARET + line[column:]


def test_diagnostics_come_and_go_with_no_save(editor, file):
    assert editor.diagnostics(file, TOY) == []
    text = TOY.replace("is Pure", "is Puer").replace("2 * n", "2 * ")
    found = editor.diagnostics(file, text)
    assert [d.message for d in found] == [
        "unknown trait `Puer`; did you mean `Pure`?",
        "expected an expression after this",
    ]
    assert excerpt(text, found[0].range) == "Puer"
    assert found[0].severity == types.DiagnosticSeverity.Error
    assert editor.diagnostics(file, TOY) == []


def test_a_note_points_at_its_own_place(editor, file):
    (found,) = editor.diagnostics(file, "dialect toy\nop a()\nop a()\n")
    (related,) = found.related_information
    assert (found.range.start.line, related.location.range.start.line) == (2, 1)


@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_positions_are_the_editors(editor, file, mark, line_end):
    lines = [
        f'{mark}alias A = i8 def f() -> string = "😀é" + wrong',
        "// no line ends here: \f \u2028 \x85 😀",
        'def g(T: Type) -> bool = "😀😀" == "" or isa(T, A) or amiss',
    ]
    text = line_end.join(lines)
    found = editor.diagnostics(file, text)
    assert [excerpt(text, d.range) for d in found] == ["wrong", "amiss"]
    for marked in ("T, ‸A)", "T, A‸)"):
        assert excerpt(text, editor.definition(file, at(marked, text)).range) == "A"


def test_an_editor_that_counts_bytes(file):
    editor = Editor("--stdio", encodings=["utf-8"])
    (found,) = editor.diagnostics(file, 'def f() -> string = "😀é" + wrong')
    assert editor.capabilities.position_encoding == "utf-8"
    assert found.range.start.character == len('def f() -> string = "😀é" + '.encode())
    assert editor.leave(politely=False) == (1, "")


def test_what_is_no_message_gets_no_traceback():
    command = [Path(sys.executable).with_name("odsgen"), "lsp"]
    junk = b"Content-Length: 3\r\n\r\n{{{"
    done = subprocess.run(command, input=junk, capture_output=True, timeout=60)
    assert (done.returncode, done.stderr.count(b"\n")) == (1, 1)


def test_a_buffer_with_no_file(editor):
    (found,) = editor.diagnostics("untitled:Untitled-1", "dialect d\nop a(x: i3x)")
    assert "unknown type `i3x`" in found.message


def test_one_file_open_under_two_names(editor, tmp_path):
    real, link = tmp_path / "toy.ods", tmp_path / "link.ods"
    link.symlink_to(real)
    assert editor.diagnostics(real, "alias A = i8") == []
    (found,) = editor.diagnostics(link, "alias A = wrong")
    assert "`wrong`" in found.message


def test_an_unsaved_file_counts_for_those_that_use_it(editor, tmp_path):
    library, user = tmp_path / "sets.ods", tmp_path / "toy.ods"
    library.write_text("alias Small = i8\n")
    assert editor.diagnostics(user, "dialect toy\nuse sets\nop a(x: sets.Small)") == []
    editor.type(library, "alias Smal = i8\n")
    assert "did you mean `sets.Smal`" in editor.diagnostics(user)[0].message
    editor.close(library)
    assert editor.diagnostics(user) == []


def test_a_mistake_in_a_used_file_is_shown_there_until_it_is_mended(editor, tmp_path):
    library, user = tmp_path / "sets.ods", tmp_path / "toy.ods"
    library.write_text("alias Small = i8 | wrong\n")
    editor.type(user, "dialect toy\nuse sets\nop a(x: sets.Small)")
    assert "`wrong`" in editor.diagnostics(library)[0].message
    library.write_text("alias Small = i8\n")
    event = types.FileEvent(library.as_uri(), types.FileChangeType.Changed)
    params = types.DidChangeWatchedFilesParams([event])
    editor.notify(types.WORKSPACE_DID_CHANGE_WATCHED_FILES, params)
    assert editor.diagnostics(library) == []


def test_a_project_supplies_the_other_files_and_the_include_folders(editor, tmp_path):
    files = {
        "pyproject.toml": '[tool.odsgen]\nsources = ["defs"]\ninclude = ["lib"]\noutput = "o"',
        "defs/types.ods": "dialect toy\ntype token\n",
        "lib/sets.ods": "alias Small = i8\n",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    file = tmp_path / "defs" / "ops.ods"
    text = "dialect toy\nuse sets\nop a(x: sets.Small, y: !toy.to‸ken)"
    assert editor.diagnostics(file, text) == []
    assert editor.definition(file, text).uri == (tmp_path / "defs/types.ods").as_uri()


def test_a_built_in_file_can_be_edited(editor):
    file = Path(__file__).resolve().parents[3] / "defs/dialects/arm_neon.ods"
    assert editor.diagnostics(file, file.read_text()) == []
    (found,) = editor.diagnostics(file, file.read_text() + "op mine(a: wrong)\n")
    assert "`wrong`" in found.message


@pytest.mark.parametrize("marked", ["op sm‸ull =", "=> ‸smull("])
def test_hover_has_the_overload_table_despite_mistakes_elsewhere(editor, file, marked):
    text = editor.hover(file, at(marked) + "op broken(\nop wrong(a: i3x)")
    assert "(vector<8xi8>, vector<8xi8>) -> vector<8xi16>\n" in text
    assert "(vector<4xi16>, vector<4xi16>) -> vector<4xi32>\n" in text
    assert "Multiplies &lt;b&gt;lanes&lt;/b&gt;." in text
    assert "Requires: `aarch64.neon`" in text


@pytest.mark.parametrize(
    ("marked", "wanted"),
    [
        ("arith.mu‸li", "op arith.muli["),
        ("Long[Nar‸row]", "vector<8xi8>\nvector<4xi16>"),
        ("Long[Nar‸row]", "Half a register."),
        ("is Pu‸re", "Has no effect"),
        ("aarch64.ne‸on", "Implies: `fp-armv8`"),
        ('"$in‸put attr', "input: T\n```\n\nWhat is scaled."),
        ("= near‸est", "Ties go to even."),
        ("wid‸en(T)", "`of`: a type"),
        ("tw‸ice(2)", "def twice(n: int) -> int = 2 * n"),
        ("dialect t‸oy", "A toy."),
    ],
)
def test_hover(editor, file, marked, wanted):
    assert wanted in editor.hover(file, at(marked))


@pytest.mark.parametrize("marked", ["/// A t‸oy.", "is sh‸ort", "ver‸ify", "= 6‸4"])
def test_no_hover_on_what_is_no_name(editor, file, marked):
    assert editor.hover(file, at(marked)) is None


@pytest.mark.parametrize(
    ("marked", "wanted"),
    [
        ("use ar‸ith", "dialect ‸arith"),
        ("ar‸ith.muli", "dialect ‸arith"),
        ("arith.mu‸li", "op ‸muli"),
        ("is ‸Pure", "trait ‸Pure"),
        ("aarch64.‸neon", '‸"neon" ='),
        ("= Lo‸ng[", "family ‸Long"),
        ("!toy.ti‸le", "type ‸tile"),
        ("mode: Roun‸ding", "enum ‸Rounding"),
        ("= near‸est", "‸nearest,"),
        ("widen(‸T)", "Long[‸T]"),
        ("‸T.lanes", "scale[‸T:"),
        ("if ‸b ==", "(a: T, ‸b: T)"),
        ("in ‸n >", "let ‸n ="),
        ("2 * ‸n", "twice(‸n:"),
        ("{in‸put.type}", "‸input: T;"),
        ("type($in‸put)", "‸input: T;"),
        ("smull(x, ‸y)", "extsi(‸y)"),
        ("board: ba‸se", "target ‸base"),
    ],
)
def test_definition(editor, file, marked, wanted):
    assert wanted in marked_place(editor, editor.definition(file, at(marked)))


def test_definition_from_an_item_that_is_half_typed(editor, file):
    found = editor.definition(file, TOY + "op new[T: Nar‸row](a: T, ")
    assert "alias ‸Narrow" in marked_place(editor, found)


@pytest.mark.parametrize(
    ("typed", "offered", "withheld"),
    [
        ("re‸", "rewrite op dialect", "requires Narrow"),
        ("use ‸", "llvm targets", "toy x86_features"),
        ("op a() {\n  re‸", "requires region format", "rewrite Pure"),
        ("op a() {\n  is Pure\n  ‸\n}", "requires", "Pure"),
        ("op a() { is Pure, ‸", "Commutative", "Bounded format"),
        ("op a() { implements ‸", "Bounded", "Pure"),
        ("op a() { requires ‸", "aarch64 x86", "widen"),
        ("op a() { requires x86.‸", "avx2 sse4_1", "neon"),
        ("op a[T: ‸", "Narrow Any vectors i32 arith", "Pure smull"),
        ("op a(x: !‸", "toy.tile", "tile Narrow"),
        ("op a[T: Any](x: T) { verify T.‸", "elem bits", "Narrow"),
        ("op a(x: i8; n: i8) { verify ‸", "x n twice", "input"),
        ('op a(x: i8) { format "$‸', "x", "twice"),
        ("op a(m: i8) { verify m == Rounding.‸", "nearest down", "elem"),
        ("op a = ‸", "Long", "Narrow"),
        ("rewrite r: arith.ad‸", "addi addf", "smull"),
        ("rewrite r: scale(v) => ‸", "smull v arith", "Pure"),
        ("target t: ‸", "base board", "Narrow"),
        ("target t {\n  ‸", "device cpu features", "Narrow"),
        ("// op ‸", "", "op Narrow"),
    ],
)
def test_completion(editor, file, typed, offered, withheld):
    labels = set(editor.completions(file, TOY + typed))
    assert labels >= set(offered.split())
    assert labels.isdisjoint(withheld.split())


@pytest.mark.parametrize(
    ("typed", "label", "wanted"),
    [
        ("rewrite r: arith.ad‸(a)", "addi", "rewrite r: arith.addi(a)"),
        ("rewrite r: toy.‸", "2d.load", 'rewrite r: toy."2d.load"'),
        ("op a(x: !to‸)", "toy.tile", "op a(x: !toy.tile)"),
    ],
)
def test_what_a_completion_writes(editor, file, typed, label, wanted):
    edit = editor.completions(file, TOY + typed)[label].text_edit
    assert edited(TOY + typed.replace(CARET, ""), edit) == TOY + wanted


def test_the_outline_has_half_typed_items_too(editor, file):
    text = TOY + "op new(a: \nconvert index => i32\n"
    found = {symbol.name: symbol for symbol in editor.outline(file, text)}
    assert " ".join(found) == (
        "toy Narrow Rounding tile Long smull scale 2d.load twice fuse base board new index"
    )
    assert excerpt(text, found["tile"].range) == "type tile(rows: i64)"
    assert excerpt(text, found["tile"].selection_range) == "tile"
    assert [case.name for case in found["Rounding"].children] == ["nearest", "down"]
    assert found["board"].children[0].children[0].name == "memory"


@pytest.mark.parametrize(("mark", "line_end"), [("", "\n"), ("\ufeff", "\r\n")])
def test_formatting_is_fmt_and_keeps_how_the_file_is_saved(
    editor, file, mark, line_end
):
    untidy = "dialect   toy // 😀\nop a( x:i8 ){is Pure\nformat generic}"
    tidy = odsgen("fmt", "-", input=untidy).output
    assert tidy != untidy
    found = editor.formatted(file, mark + untidy.replace("\n", line_end))
    assert found == mark + tidy.replace("\n", line_end)


def test_formatting_leaves_a_syntax_error_alone(editor, file):
    assert editor.formatted(file, "op   a(") == "op   a("


def test_every_request_survives_half_typed_text(editor, file):
    chance = random.Random(0)
    for _ in range(25):
        start = chance.randrange(len(TOY))
        stray = chance.choice(["", "", ".", '"', "(", "{", "<", "!", "\0", "😀"])
        text = TOY[:start] + stray + CARET + TOY[start + chance.choice([1, 9, 999]) :]
        editor.hover(file, text)
        editor.definition(file, text)
        editor.completions(file, text)
        editor.formatted(file, text.replace(CARET, ""))
        assert editor.outline(file, text) or start < 30
        found = editor.diagnostics(file, text)
        assert not any("internal error" in d.message for d in found), text

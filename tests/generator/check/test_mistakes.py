"""Each part of a file in mistakes/ is a dialect `m`, with every diagnostic under its line.

A `^` stands in the diagnostic's column, or in the third where that is further left.
"""

import re
from pathlib import Path

import pytest

from odsgen.generator.check import check
from odsgen.generator.runtime.support.diagnostics import Error

PARTS = {
    f"{file.stem}-{at}": part
    for file in sorted(Path(__file__).with_name("mistakes").glob("*.ods"))
    for at, part in enumerate(file.read_text().split("// -----\n"))
}


def diagnostics(*paths, include=()):
    try:
        return check(paths, include).warnings
    except Error as fault:
        return fault.diagnostics


def annotated(text, found):
    lines = {row: [line] for row, line in enumerate(text.splitlines(), 2)}
    for diagnostic in found:
        row, column = diagnostic.place.source.position(diagnostic.place.start)
        severity = "warning: " * (diagnostic.severity == "warning")
        mark = f"//{' ' * (column - 3)}^ {severity}{diagnostic.message}"
        lines[min(row, max(lines))].append(mark)
    return "".join(f"{line}\n" for group in lines.values() for line in group)


@pytest.mark.parametrize("name", PARTS)
def test_a_mistake_is_reported_where_it_was_made(name, tmp_path):
    plain = re.sub(r"(?m)^// *\^.*\n", "", PARTS[name])
    assert plain != PARTS[name]
    (tmp_path / "m.ods").write_text(f"dialect m\n{plain}")
    assert annotated(plain, diagnostics(tmp_path / "m.ods")) == PARTS[name]


def test_one_run_reports_the_mistakes_of_every_file_once(tmp_path):
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib" / "sets.ods").write_text("alias Small = i8 | Nope\n")
    (tmp_path / "a.ods").write_text("dialect d\nuse sets\nop f(a: sets.Small)\n")
    (tmp_path / "b.ods").write_text("dialect d\nop f()\nop g() { is Puer }\n")
    found = diagnostics(*sorted(tmp_path.glob("*.ods")), include=[tmp_path / "lib"])
    assert [str(d.place).removeprefix(f"{tmp_path}/") for d in found] == [
        "b.ods:2:4",
        "b.ods:3:13",
        "lib/sets.ods:1:20",
    ]
    assert str(found[0].notes[0].place).endswith("a.ods:3:4")


def test_two_files_cannot_become_one_python_module(tmp_path):
    for name in ("my-sets.ods", "my_sets.ods"):
        (tmp_path / name).write_text("alias Small = i8\n")
    (found,) = diagnostics(tmp_path)
    assert "would both be the module `my_sets`" in found.message


def test_a_type_goes_by_its_dialect_whatever_its_file_is_called(tmp_path):
    (tmp_path / "types.ods").write_text("dialect t\ntype token\n")
    (tmp_path / "d.ods").write_text("dialect d\nuse types\nop f(a: !t.token)\n")
    assert diagnostics(tmp_path / "d.ods") == ()

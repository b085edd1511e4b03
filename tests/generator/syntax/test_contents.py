import random

from odsgen.generator.check.sources import BUILTIN_FOLDER, Sources
from odsgen.generator.runtime.support.diagnostics import Source
from odsgen.generator.runtime.support.files import read_source
from odsgen.generator.syntax import contents
from odsgen.generator.syntax.parser import parse_file

UNTIDY = """\
// op commented_out()
/// Doc.
dialect d use
arith /// Of a.
   op
a."2d"(
type: i8) convert i8 => i16 alias B = "op c()" // last
"""


def test_each_item_parses_alone_as_it_does_in_its_file():
    source = Source("", UNTIDY)
    listed = contents.contents(source)
    alone = [
        parse_file(source, start, end)[0].items for *_, start, end in listed.items()
    ]
    assert alone == [(item,) for item in parse_file(source)[0].items]
    assert listed.dialect == "d"
    assert [name for _, name, *_ in listed.items()] == [
        "d",
        "arith",
        "a.2d",
        "convert",
        "B",
    ]


def test_what_is_stored_is_what_a_parse_gives():
    for path in random.Random(0).sample(sorted(BUILTIN_FOLDER.rglob("*.ods")), 8):
        source = read_source(path)
        assert contents.contents(source) == contents.parsed_contents(source), path


def test_a_changed_file_is_not_taken_for_the_stored_one():
    source = read_source(BUILTIN_FOLDER / "prelude.ods")
    changed = Source(source.name, source.text + "alias Added = i8\nalias = \n")
    listed = contents.contents(changed)
    assert listed.items()[-1][:2] == ("alias", "Added")
    assert len(listed.faults) == 1


def test_using_a_built_in_dialect_parses_no_file_whole(monkeypatch):
    contents._known.cache_clear()
    monkeypatch.delattr(contents, "parsed_contents")
    assert len(Sources().builtin("x86").tables["op"]) > 1000

import pytest

from odsgen.generator.runtime.support.diagnostics import Source
from odsgen.generator.syntax.grammar import scan
from odsgen.generator.syntax.parser import parse_file
from odsgen.generator.syntax.tokens import KEYWORDS


@pytest.mark.parametrize("word", sorted(KEYWORDS.keys() - {"and", "or"}))
def test_a_keyword_is_a_name_after_an_expression(word):
    text = (
        f"interface I {{ f() -> int {word}() -> int }} target t {{ a = 1 {word} = 2 }}"
    )
    file, faults = parse_file(Source("", text))
    assert faults == []
    assert file.items[0].methods[1].name.text == word
    assert file.items[1].entries[1].key.text == word


@pytest.mark.parametrize(
    "type",
    ["!d.t", "vector<8xi8>", "!d.f<() -> i8>", '#d.a<">//">', "tuple<" * 99 + ">" * 99],
)
def test_a_type_in_mlirs_spelling_is_one_token(type):
    tokens = list(scan(Source("", f"{type} > {type} \n>")))
    assert [token.span.text for token in tokens] == [type, ">", type, ">"]
    assert [token.type for token in tokens] == ["MLIR", "COMPARE"] * 2

"""The highlighting in editors/ keeps up with the language."""

import json
import re
from pathlib import Path

import pytest

from odsgen.generator.syntax.tokens import (
    CLAUSE_KEYWORDS,
    INNER_KEYWORDS,
    ITEM_KEYWORDS,
)

EDITORS = Path(__file__).parents[1] / "editors"
EXTENSION = json.loads((EDITORS / "vscode" / "package.json").read_text())
GRAMMAR = EDITORS / "vscode" / EXTENSION["contributes"]["grammars"][0]["path"]
RULES = json.loads(GRAMMAR.read_text())["repository"]


def matches(rule, line):
    patterns = RULES[rule].get("patterns", [RULES[rule]])
    return any(re.search(pattern["match"], line) for pattern in patterns)


@pytest.mark.parametrize(
    ("rule", "words"),
    [
        ("item", ITEM_KEYWORDS | {"device", "cost"}),
        ("clause", CLAUSE_KEYWORDS),
        ("keyword", (INNER_KEYWORDS | {"lowers"}) - {"device", "cost"}),
    ],
)
def test_a_keyword_is_one_only_where_it_is_no_name(rule, words):
    for word in words:
        assert matches(rule, f"  {word} x")
        for named in (
            f"  {word}: i32,",
            f"  {word} = 1",
            f"  x.{word}(a)",
            f"{word}s2",
        ):
            assert not matches(rule, named), named


def test_vim_knows_every_keyword():
    syntax = (EDITORS / "neovim" / "syntax" / "ods.vim").read_text()
    known = set(re.findall(r"(?<=[(|])\w+(?=[|)])", syntax))
    assert known >= ITEM_KEYWORDS | CLAUSE_KEYWORDS | INNER_KEYWORDS

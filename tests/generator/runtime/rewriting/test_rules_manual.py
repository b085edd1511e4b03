import re
from pathlib import Path

import pytest

from tests.support.commands import odsgen

PAGE = (Path(__file__).parents[4] / "docs" / "rules.md").read_text()


@pytest.mark.parametrize(
    ("language", "text"), re.findall(r"(?ms)^```(\w+)\n(.*?)^```$", PAGE), ids=len
)
def test_an_example_of_the_manual(language, text):
    if language == "python":
        exec(text, {})
    else:
        assert odsgen("check", "-", input=text) == (0, "", "")

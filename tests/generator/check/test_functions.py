"""All that follows from the one declaration of a function."""

import re
from pathlib import Path

from xdsl.ir import Block, Region

from odsgen.generator.check.expressions.special_forms import SPECIAL_FORMS
from odsgen.generator.emit.tablegen.support_library import SUPPORT, cpp_name, signatures
from odsgen.generator.model import sorts
from odsgen.generator.model.functions import FUNCTIONS, MEMBERS, signature
from odsgen.generator.runtime import ods


def test_generated_code_reaches_each_by_its_python_name():
    for declared in (*FUNCTIONS.values(), *MEMBERS.values()):
        assert callable(getattr(ods, declared.run.__name__))


def test_a_member_is_also_found_where_only_the_value_tells_its_sort():
    block = Block()
    assert ods.member(Region(block), "blocks") == (block,)


def test_the_support_library_defines_each():
    text = "".join(path.read_text() for path in SUPPORT.glob("*.cpp"))
    defined = set(re.findall(r"(?m)^Val (?:fn::)?(\w+)\(", text))
    assert set(map(cpp_name, signatures())) - defined == set()


def test_a_type_variable_makes_the_result_follow_the_arguments():
    def result(name, **given):
        return signature(FUNCTIONS[name]).result_for(given)

    assert result("pow", base=sorts.INT, exponent=sorts.INT) == sorts.INT
    assert result("pow", base=sorts.INT, exponent=sorts.FLOAT) == sorts.FLOAT
    assert result("sum", items=sorts.INTS) == sorts.INT
    assert result("take", items=sorts.TYPES, number=sorts.INT) == sorts.TYPES
    assert result("repeat", item=sorts.VALUE, times=sorts.INT) == sorts.VALUES
    assert result("lowered", item=sorts.TYPES) == sorts.TYPES


def test_the_manual_has_the_table_of_the_declarations():
    rows = {name: form[1:] for name, form in SPECIAL_FORMS.items()}
    for name, declared in FUNCTIONS.items():
        found = signature(declared)
        names = (
            p + "?" * (at >= found.required) for at, p in enumerate(found.parameters)
        )
        rows[name] = (
            f"{name}({', '.join(names)})",
            declared.run.__doc__,
            declared.example,
        )
    lines = ["| Functions | Result | Example |", "|---|---|---|"]
    for _, (usage, doc, example) in sorted(rows.items()):
        cells = f"`{usage}`", doc, example and f"`{example}`"
        lines.append("| " + " | ".join(c.replace("|", r"\|") for c in cells) + " |")
    table = "\n".join(lines) + "\n\n"
    manual = (Path(__file__).parents[3] / "docs" / "language.md").read_text()
    assert table in manual, f"docs/language.md should have:\n\n{table}"

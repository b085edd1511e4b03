"""All that follows from the one declaration of a function."""

import re

from odsgen.generator.emit.tablegen.support_library import SUPPORT, cpp_name, signatures
from odsgen.generator.model import sorts
from odsgen.generator.model.functions import FUNCTIONS, MEMBERS, signature
from odsgen.generator.runtime import v1 as ods


def test_generated_code_reaches_each_by_its_python_name():
    for declared in (*FUNCTIONS.values(), *MEMBERS.values()):
        assert callable(getattr(ods, declared.run.__name__))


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

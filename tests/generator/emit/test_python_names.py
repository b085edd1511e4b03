"""Any names give distinct Python names, and Python sees the parts that the IR has."""

from pathlib import Path
from random import Random

import pytest
from xdsl.dialects.builtin import IndexType, IntegerAttr, StringAttr, f32, i8, i64
from xdsl.ir import Block
from xdsl.utils.exceptions import VerifyException

from odsgen.generator.api import load

LANGUAGE = Path(__file__).parents[2] / "filecheck" / "language"


def test_names_that_differ_in_little_are_told_apart(tmp_path):
    random = Random(15)
    names = {
        "".join(random.choices("aA_.-$1", k=random.randint(1, 3))) for _ in range(80)
    }
    ops = "".join(f'op "{name}"()\n' for name in sorted(names))
    (tmp_path / "d.ods").write_text(f"dialect d\n{ops}")
    dialect = load(tmp_path / "d.ods").DIALECT
    assert {dialect.op_class(f"d.{name}").name[2:] for name in names} == names


def test_the_plainest_name_keeps_its_spelling():
    n = load(LANGUAGE / "names.ods")
    classes = n.ReluOp, n.Relu_Op, n.Relu__Op, n.ABOp, n.AB_Op, n.AllSumOp
    assert (n.relu, n.relu_, n.Relu, n.a_b, n.a_b_, n.all_sum) == classes
    assert (
        " ".join(c.name for c in classes)
        == "n.relu n.relu_ n.Relu n.a_b n.a.b n.all-sum"
    )
    assert [str(case) for case in (n.Sign.x_, n.Sign.x__, n.Sign.a_b_)] == [
        "+",
        "-",
        "a.b",
    ]


def test_builders_and_accessors():
    k = load(LANGUAGE / "kinds.ods")
    a, b = Block(arg_types=[i8, i64]).args
    assert k.plain([[a, b], [], [a]]).lists == ((a, b), (), (a,))
    assert k.either("yes").x == StringAttr("yes")
    assert (k.either(2).x, k.either(2.0).x.type) == (IntegerAttr(2, i64), f32)
    with pytest.raises(VerifyException, match="needs `x` to be"):
        k.either(object())
    three = k.LitAttr(3, IndexType())
    assert (str(three), k.constant(three).result.type) == (
        "#k.lit<3> : index",
        IndexType(),
    )

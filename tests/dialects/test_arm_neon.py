import json
import subprocess
import sys

import numpy as np
import pytest
from xdsl.dialects.builtin import VectorType, i8, i16, i32
from xdsl.ir import Block
from xdsl.utils.exceptions import VerifyException

from odsgen.dialects import arm_neon
from odsgen.generated.arm_neon import IntrSmullOp, SmullOp
from tests.support.commands import odsgen


@pytest.mark.parametrize("bits", [8, 16, 32])
@pytest.mark.parametrize(("op", "kind"), [("smull", "int"), ("umull", "uint")])
def test_every_overload_equals_numpy_on_the_extreme_values(op, kind, bits):
    lanes = 64 // bits
    narrow, wide = f"vector<{lanes}xi{bits}>", f"vector<{lanes}xi{2 * bits}>"
    extremes = np.array([-(2 ** (bits - 1)), 2 ** (bits - 1) - 1, -1, 0], f"int{bits}")
    a, b = (x.reshape(-1, lanes) for x in np.meshgrid(extremes, extremes))
    types = (
        f": {narrow} to {wide}"
        if op == "smull"
        else f": ({narrow}, {narrow}) -> {wide}"
    )
    rows = range(len(a))
    parameters = ", ".join(f"%a{at}: {narrow}, %b{at}: {narrow}" for at in rows)
    body = "".join(f"%r{at} = arm_neon.{op} %a{at}, %b{at} {types}\n" for at in rows)
    results = ", ".join([wide] * len(a))
    returned = ", ".join(f"%r{at}" for at in rows)
    text = f"func.func @f({parameters}) -> ({results}) {{\n{body}return {returned} : {results}\n}}"
    values = [f"--arg={x[at].tolist()}" for at in rows for x in (a, b)]

    outcome = odsgen("run", "-", "--target=aarch64", "--entry=f", *values, input=text)

    widened = [x.view(f"{kind}{bits}").astype(f"{kind}{2 * bits}") for x in (a, b)]
    wanted = (widened[0] * widened[1]).view(f"int{2 * bits}")
    assert json.loads(outcome.output)["results"] == wanted.tolist()


def test_the_builder_infers_the_result_and_names_the_parts():
    a, b = Block(arg_types=[VectorType(i8, [8])] * 2).args
    op = arm_neon.smull(a, b)
    assert isinstance(op, SmullOp)
    assert (op.a, op.b, op.res.type) == (a, b, VectorType(i16, [8]))
    raw = IntrSmullOp(a, b=b)
    assert not isinstance(raw, SmullOp)
    assert (raw.name, raw.b, raw.res.type) == ("arm_neon.intr.smull", b, op.res.type)


def test_an_illegal_type_is_refused_with_exactly_the_legal_ones():
    (wide,) = Block(arg_types=[VectorType(i32, [8])]).args
    with pytest.raises(VerifyException) as caught:
        arm_neon.smull(wide, wide)
    assert str(caught.value).splitlines()[2:] == [
        "    (vector<8xi8>, vector<8xi8>) -> vector<8xi16>",
        "    (vector<4xi16>, vector<4xi16>) -> vector<4xi32>",
        "    (vector<2xi32>, vector<2xi32>) -> vector<2xi64>",
    ]
    assert wide.first_use is None


def test_importing_a_dialect_loads_none_of_the_generator():
    code = "import sys, odsgen.dialects.arm_neon as d; d.smull; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "odsgen.generated.arm_neon" in loaded
    assert not {"lark", "jinja2", "black", "llvmlite", "numpy"} & set(loaded)

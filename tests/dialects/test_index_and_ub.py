"""`index` and `ub` run; and a user's dialect of a built-in one's name is the user's alone."""

import json
import operator

import pytest

from tests.support.commands import odsgen, pipeline

A, B = -1000, 7
OPS = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "divs": lambda a, b: int(a / b),
    "ceildivs": lambda a, b: -(-a // b),
    "floordivs": operator.floordiv,
    "rems": lambda a, b: a - int(a / b) * b,
    "maxs": max,
    "mins": min,
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
    "shl": operator.lshift,
    "shrs": operator.rshift,
}
UNSIGNED = {
    "divu": operator.floordiv,
    "ceildivu": lambda a, b: -(-a // b),
    "remu": operator.mod,
    "maxu": max,
    "minu": min,
    "shru": operator.rshift,
}


def results(text, *options):
    outcome = odsgen("run", "-", "--entry", "f", *options, input=text)
    assert outcome.status == 0, outcome.messages
    return json.loads(outcome.output)["results"]


@pytest.mark.parametrize("target, bits", [("host", 64), ("i686", 32)])
def test_arithmetic_at_the_width_of_the_target(target, bits):
    lines = [f"index.{name} %a, %b" for name in OPS | UNSIGNED]
    lines += ["index.sizeof", "index.casts %n : si8 to index"]
    lines += ["index.castu %n : si8 to index", "index.castu %less : i1 to index"]
    names = ", ".join(f"%{at}" for at in range(len(lines)))
    types = ", ".join(["index"] * len(lines))
    body = "\n".join(f"%{at} = {line}" for at, line in enumerate(lines))
    text = f"""func.func @f(%a: index, %b: index) -> ({types}) {{
      %n = index.casts %a : index to si8
      %less = index.cmp ult(%b, %a)
      {body}
      return {names} : {types}
    }}"""
    expected = [f(A, B) for f in OPS.values()]
    expected += [f(A % 2**bits, B) for f in UNSIGNED.values()]
    expected += [bits, A % 256, A % 256, 1]
    found = results(text, "--target", target, "--arg", A, "--arg", B)
    assert [n % 2**bits for n in found] == [n % 2**bits for n in expected]


def test_poison_may_be_passed_on():
    text = """func.func @f(%x: f32, %c: i1) -> f32 {
      cf.cond_br %c, ^live, ^dead
    ^dead:
      ub.unreachable
    ^live:
      %empty = ub.poison : vector<2x2xf32>
      %one = vector.insert %x, %empty[1, 0] : f32 into vector<2x2xf32>
      %r = vector.extract %one[1, 0] : f32 from vector<2x2xf32>
      return %r : f32
    }"""
    assert results(text, "--arg", 2.5, "--arg", "true") == [2.5]
    generic = "mlir-opt --mlir-print-op-generic"
    assert pipeline(f"odsgen opt - | {generic}", text) == pipeline(generic, text)


def test_the_built_in_rules_leave_a_users_ops_alone(tmp_path):
    (tmp_path / "index.ods").write_text("""dialect index use arith
    op add(a: index, b: index) -> index { is Pure lower arith.subi(a, b) }
    op casts(a: index) -> i32 { lower const(5) }""")
    (tmp_path / "complex.ods").write_text("""dialect complex use arith
    op create(a: i32, b: i32) -> i32 { lower arith.muli(a, b) }
    op re(a: i32) -> i32 { lower a }""")
    text = """func.func @f(%i: index) -> (index, i32) {
      %one = arith.constant 1 : index
      %x = index.add %i, %one : (index, index) -> index
      %y = index.add %x, %one : (index, index) -> index
      %n = index.casts %y : (index) -> i32
      %z = complex.create %n, %n : (i32, i32) -> i32
      %r = complex.re %z : (i32) -> i32
      return %y, %r : index, i32
    }"""
    assert results(text, "--defs", tmp_path, "--arg", 10) == [8, 25]

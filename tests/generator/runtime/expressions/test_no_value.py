"""An expression that has no value for an op is never an internal error, wherever it stands."""

import pytest

from tests.support.commands import odsgen

PLACES = {
    "verify": 'verify {} > 0 else "no" lower a',
    "fold": "is Pure fold const({}) lower a",
    "lower": "lower const({})",
    "effect": "reads memory if {} > 0 lower a",
    "requires": 'requires x86 and {} > 0 intrinsic "llvm.ctpop"(a)',
    "intrinsic": 'intrinsic "llvm.ctpop"(a) if {} > 0',
    "argument": 'intrinsic "llvm.smax"(a, const({}, i32))',
    "selects": 'intrinsic "llvm.bswap"(a) selects "bswap" if {} > 0',
    "llvm": 'llvm "add i32 {{a}}, {{{}}}"',
    "llvm's condition": 'llvm "add i32 {{a}}, 1" if {} > 0',
    "bound": "implements Bounded(min = 0, max = {}) lower a",
    "source": "implements SeeThrough(sources = if {} > 0 then [a] else []) lower a",
    "lanes": "is Collective implements Lanewise(uniform = if {} > 0 then [a] else []) lower a",
}
IR = """func.func @f(%x: i32) -> i1 {
  %r = u.o %x {n = 0 : i32} : (i32) -> i32
  %c = arith.constant 99 : i32
  %less = arith.cmpi slt, %r, %c : i32
  return %less : i1
}"""
COMMANDS = [
    "opt - --defs u.ods --canonicalize --cse --convert-to-llvm",
    "compile - --defs u.ods --target x86_64 --emit llvm -O0",
    "cost - --defs u.ods --target x86_64",
    "check u.ods --backend",
]


@pytest.mark.parametrize("expression", ["10 / n", "a.value"])
@pytest.mark.parametrize("place", PLACES)
def test_it_is_harmless_or_an_error_with_a_place(
    place, expression, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    body = PLACES[place].format(expression)
    (tmp_path / "u.ods").write_text(
        f"dialect u\nop o(a: i32; n: i32) -> i32 {{ {body} }}"
    )
    assert odsgen("check", "u.ods").status == 0
    for command in COMMANDS:
        outcome = odsgen(*command.split(), input=IR)
        assert not outcome.status or outcome.messages.startswith(
            ("<stdin>:2:", "u.ods:2:")
        )


@pytest.mark.parametrize(
    ("condition", "accepted"),
    [
        ('a.op.name == "arith.constant"', ["%c"]),
        ('a.op.name != "arith.constant"', ["%x", "%sum"]),
        ("present(a.op)", ["%c", "%sum"]),
        ("present(a.value)", ["%c"]),
        ("implements(a.op, Marked)", ["%sum"]),
    ],
)
def test_where_a_value_comes_from_is_always_decided(condition, accepted, tmp_path):
    (tmp_path / "u.ods").write_text(
        "dialect u\nuse arith\ninterface Marked(n: int = 0)\n"
        "extend arith.addi { implements Marked }\n"
        f'op o(a: i32) {{ verify {condition} else "no" }}'
    )
    for value in ("%x", "%c", "%sum"):
        text = f"""func.func @f(%x: i32) {{
          %c = arith.constant 1 : i32
          %sum = arith.addi %x, %c : i32
          u.o {value} : (i32) -> ()
          return
        }}"""
        outcome = odsgen("opt", "--defs", tmp_path / "u.ods", input=text)
        assert ("u.o: no" not in outcome.messages) == (value in accepted)
        assert outcome.status == (value not in accepted)

"""Passes of rules. What they make is verified by stock MLIR, and run."""

import random
from pathlib import Path

import pytest

from odsgen.dialects.pipeline import compile, parse, run_passes, to_text
from odsgen.generator.api import generate, load
from odsgen.generator.runtime.support.diagnostics import Error
from tests.support.commands import tool

FIXTURES = Path(__file__).with_name("fixtures")
NAMES = {"$P": "!pair.pair", "$T": "!pair.token", "$W": "!pair.word"}


@pytest.fixture(scope="module")
def dialects():
    return [load(FIXTURES / name) for name in ("pair.ods", "own.ods")]


def spelled(text):
    for short, name in NAMES.items():
        text = text.replace(short, name)
    return text


def after(passes, text, dialects):
    module = parse(spelled(text), dialects=dialects)
    run_passes(module, passes, dialects=dialects)
    return to_text(module)


def failure(passes, text, dialects):
    with pytest.raises(Error) as raised:
        after(passes, text, dialects)
    found = raised.value.diagnostics
    return [(d.message, *(note.message for note in d.notes)) for d in found]


def defined(tmp_path, **texts):
    for name, text in texts.items():
        (tmp_path / f"{name}.ods").write_text(text)
    return [load(tmp_path / f"{name}.ods") for name in texts]


# Each takes the pair %p to %q, with what that does to two numbers.
STEPS = {
    "%q = pair.swap %p : ($P) -> $P": lambda a, b: (b, a),
    "%q = func.call @flip(%p) : ($P) -> $P": lambda a, b: (b, a),
    """%f = func.constant @flip : ($P) -> $P
    %q = func.call_indirect %f(%p) : ($P) -> $P""": lambda a, b: (
        b,
        a,
    ),
    """%s = pair.swap %p : ($P) -> $P
    %d = pair.difference %p : ($P) -> i32
    %c = arith.cmpi slt, %d, %zero : i32
    %q = arith.select %c, %s, %p : $P""": lambda a, b: (
        max(a, b),
        min(a, b),
    ),
    """%t = pair.token : () -> $T
    %u, %q = pair.after %t, %p : ($T, $P) -> ($T, $P)""": lambda a, b: (
        a,
        b,
    ),
    """%d = pair.lead %p : ($P) -> i32
    %e = pair.shifted %p, %one : ($P, i32) -> i32
    %q = pair.make %d, %e : (i32, i32) -> $P""": lambda a, b: (
        2 * (b - a),
        a + 1 - b,
    ),
    """%n = pair.negated %p : ($P) -> $P
    %d = pair.difference %n : ($P) -> i32
    %e = pair.external %p : ($P) -> i32
    %w = pair.word %e : (i32) -> $W
    %m = memref.alloca() : memref<$W>
    memref.store %w, %m[] : memref<$W>
    %l = memref.load %m[] : memref<$W>
    %t = pair.triple %l : ($W) -> $W
    %x = pair.number %t : ($W) -> i32
    %q = pair.make %d, %x : (i32, i32) -> $P""": lambda a, b: (
        b - a,
        3 * (a - b),
    ),
    """%q = pair.twice %p : ($P) -> $P { ^bb0(%x: $P):
      %d = pair.difference %x : ($P) -> i32
      %y = pair.make %d, %one : (i32, i32) -> $P
      pair.yield %y : ($P) -> () }""": lambda a, b: (
        a - b - 1,
        1,
    ),
    """%q = pair.repeat %three, %p : (index, $P) -> $P { ^bb0(%i: index, %x: $P):
      %y = pair.swap %x : ($P) -> $P
      pair.yield %y : ($P) -> () }""": lambda a, b: (
        b,
        a,
    ),
    """%q = scf.while (%x = %p) : ($P) -> $P {
      %d = pair.difference %x : ($P) -> i32
      %c = arith.cmpi slt, %d, %zero : i32
      scf.condition(%c) %x : $P
    } do { ^bb0(%x: $P):
      %y = pair.swap %x : ($P) -> $P
      scf.yield %y : $P }""": lambda a, b: (
        max(a, b),
        min(a, b),
    ),
    """%q = scf.execute_region -> $P {
      %t = pair.token : () -> $T
      %d = pair.difference %p : ($P) -> i32
      %s = pair.swap %p : ($P) -> $P
      %c = arith.cmpi sgt, %d, %zero : i32
      cf.cond_br %c, ^test(%t, %p : $T, $P), ^end(%s : $P)
    ^test(%u: $T, %x: $P):
      cf.switch %d : i32, [default: ^end(%x : $P), 1: ^end(%s : $P), 2: ^end(%x : $P)]
    ^end(%y: $P):
      scf.yield %y : $P }""": lambda a, b: (
        (a, b) if a - b > 1 else (b, a)
    ),
}


def test_random_chains_compute_what_python_does(dialects):
    rng = random.Random(15)
    text = "func.func private @flip(%p: $P) -> $P { %q = pair.swap %p : ($P) -> $P return %q : $P }\n"
    for at, step in enumerate(STEPS):
        text += f"""func.func private @step{at}(%p: $P) -> $P {{
          %zero = arith.constant 0 : i32
          %one = arith.constant 1 : i32
          %three = arith.constant 3 : index
          {step}
          return %q : $P }}\n"""
    chains = [rng.sample(range(len(STEPS)), 4) for _ in range(12)]
    for number, chain in enumerate(chains):
        calls = (
            f"%{n + 1} = call @step{at}(%{n}) : ($P) -> $P"
            for n, at in enumerate(chain)
        )
        text += f"func.func @f{number}(%0: $P) -> $P {{ {' '.join(calls)} return %4 : $P }}\n"
    lowered = after("split", text, dialects)
    assert "pair." not in lowered
    assert "cast" not in lowered
    checked = tool("mlir-opt", input=lowered)
    assert checked.status == 0, checked.messages
    kernels = compile(lowered, level=0), compile(
        spelled(text), level=0, dialects=dialects
    )
    for number, chain in enumerate(chains):
        for _ in range(8):
            expected = given = rng.randrange(-3, 4), rng.randrange(-3, 4)
            for at in chain:
                expected = list(STEPS.values())[at](*expected)
            for kernel in kernels:
                assert getattr(kernel, f"f{number}")(*given) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "func.func private @f($T {a.t}, $P {a.p}, i8) -> ($P {a.r}, i8)",
            "(i32 {a.p}, i32 {a.p}, i8) -> (i32 {a.r}, i32 {a.r}, i8)",
        ),
        (
            "func.func private @f(tensor<2x$W>, tuple<$P, $T>, !own.box<$W>, memref<*x$W>)",
            "(tensor<2xi32>, tuple<i32, i32>, !own.box<i32>, memref<*xi32>)",
        ),
        (
            """func.func @f(%p: $P) -> $P {
              %r = own.loop %p : ($P) -> $P { ^bb0(%x: $P): own.yield %x : ($P) -> () }
              return %r : $P }""",
            "own.loop %p, %p_1 : (i32, i32) -> (i32, i32)",
        ),
        (
            """func.func @f(%p: $P, %t: $T) {
              %r:2 = "own.both"(%t, %p, %p) <{operandSegmentSizes = array<i32: 2, 1>,
                resultSegmentSizes = array<i32: 1, 1>}> : ($T, $P, $P) -> ($T, $P)
              return }""",
            "operandSegmentSizes = array<i32: 2, 2>, resultSegmentSizes = array<i32: 0, 2>",
        ),
        (
            """func.func @f(%x: i32) -> $W {
              %w = builtin.unrealized_conversion_cast %x : i32 to $W
              return %w : $W }""",
            "return %x : i32",
        ),
    ],
)
def test_an_op_with_no_rule_follows(text, expected, dialects):
    assert expected in after("split", text, dialects)


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (
            "own.one %p : ($P) -> ()",
            (
                "own.one cannot follow the conversion of $P: `x` is one value, not 2",
                "split has no rule for it",
            ),
        ),
        (
            "%m = memref.alloca() : memref<$P>",
            (
                "memref.alloca cannot follow its types: memref<$P> holds one type where $P becomes (i32, i32); give the whole a `convert` rule",
                "split has no rule for it",
            ),
        ),
        (
            "%r = pair.inverse %x : (i32) -> $P",
            ("the pass split leaves this pair.inverse", "split has no rule for it"),
        ),
        (
            "%r = pair.scaled %x {by = 0} : (i32) -> i32",
            (
                "the pass split leaves this pair.scaled",
                "`by_one` declined: ",
                "`by_more` declined: its guard is false",
            ),
        ),
    ],
)
def test_what_cannot_be_converted_is_an_error(body, expected, dialects):
    text = f"func.func @f(%p: $P, %x: i32) {{ {body} return }}"
    (found,) = failure("split", text, dialects)
    for message, start in zip(found, expected, strict=True):
        assert message.startswith(spelled(start))


def test_a_type_or_an_attribute_that_is_left_is_an_error(tmp_path):
    text = """dialect d
    type t(n: i64)
    attr a
    pass p { lowers d
      convert T: !d.t => int(T.n) if T.n < 9 }"""
    program = """func.func private @f(!d.t<8>, memref<!d.t<9>>)
    func.func private @g(!d.t<0>) attributes {note = #d.a}"""
    assert failure("p", program, defined(tmp_path, d=text)) == [
        (
            "the pass p leaves the type !d.t<9> in this func.func",
            "no rule of it converts that type",
        ),
        (
            "the pass p leaves the type !d.t<0> in this func.func",
            "its `convert` rule has no value: no integer type has 0 bits",
        ),
        (
            "the pass p leaves the attribute #d.a in this func.func",
            "no rule of it converts that attribute",
        ),
    ]


def test_a_builtin_type_is_converted(tmp_path):
    text = """use arith
    pass demote {
      convert f64 => f32
      convert arith.constant(value = v, result = _: f64) => arith.constant(value = lowered(v))
    }
    pass forgetful { convert f64 => f32 }
    pass endless { convert f64 => f32
      convert T: f32 => f64 if T.bits == 32 }"""
    program = """func.func @f(%x: f64) -> f64 {
      %c = arith.constant 0.1 : f64
      %r = arith.mulf %x, %c : f64
      return %r : f64 }"""
    dialects = defined(tmp_path, floats=text)
    assert compile(after("demote", program, dialects)).f(1.0) == 0.10000000149011612
    ((message, _),) = failure("forgetful", program, dialects)
    assert message.startswith("arith.constant cannot follow the conversion of f64")
    assert "does not end" in failure("endless", program, dialects)[0][0]


def test_an_operand_is_a_list_however_many_parts_it_has(tmp_path):
    text = """dialect v use arith
    type vec(n: i64)
    op last(v: !v.vec) -> i32
    op doubled[T: !v.vec](v: T) -> T
    pass p { lowers v
      convert V: !v.vec => repeat(i32, V.n)
      convert doubled(v) => list(for x in v: arith.addi(x, x))
      convert last(v) => v[-1] }"""
    dialects = defined(tmp_path, v=text)
    for size in 1, 3:
        program = """func.func @f(%v: T) -> i32 {
          %d = v.doubled %v : (T) -> T
          %r = v.last %d : (T) -> i32
          return %r : i32 }""".replace("T", f"!v.vec<{size}>")
        assert compile(program, dialects=dialects).f(*range(1, size + 1)) == 2 * size


def test_a_rule_for_a_trait_takes_every_op_that_has_it(tmp_path):
    text = "pass first { rewrite r: Commutative() => operands[0] }"
    program = """func.func @f(%x: i32, %y: i32) -> i32 {
      %a = arith.addi %x, %y : i32
      %b = arith.subi %a, %y : i32
      %c = arith.muli %b, %y : i32
      return %c : i32 }"""
    assert compile(after("first", program, defined(tmp_path, t=text))).f(9, 2) == 7


LOW = """dialect low
use arith
type cell
op wrap(x: i32) -> !low.cell
op read(c: !low.cell) -> i32
op double(x: i32) -> i32
pass from_low { lowers low
  convert !low.cell => i32
  convert wrap(x) => x
  convert read(c) => c
  convert double(x) => arith.addi(x, x) }
pass never_chosen { lowers low }
"""
HIGH = """dialect high
use low
op peek(c: !low.cell) -> i32
pass from_high { lowers high
  convert peek(c) => low.double(low.read(c)) }
"""


def test_compile_applies_passes_from_the_highest_dialect_down(tmp_path):
    program = """func.func @f(%x: i32) -> i32 {
      %c = low.wrap %x : (i32) -> !low.cell
      %r = high.peek %c : (!low.cell) -> i32
      return %r : i32 }"""
    dialects = defined(tmp_path, low=LOW, high=HIGH)
    assert compile(program, dialects=dialects).f(21) == 42
    only_types = "func.func @f(%c: !low.cell) -> !low.cell { return %c : !low.cell }"
    assert compile(only_types, dialects=dialects).f(7) == 7


def test_an_op_that_a_lower_clause_makes_gets_the_rules_of_its_pass(tmp_path):
    inner = """dialect inner use arith op double(x: i32) -> i32
    pass p { lowers inner convert double(x) => arith.addi(x, x) }"""
    outer = "dialect outer use inner op f(x: i32) -> i32 { lower inner.double(x) }"
    program = "func.func @f(%x: i32) -> i32 { %r = outer.f %x : (i32) -> i32 return %r : i32 }"
    assert (
        compile(program, dialects=defined(tmp_path, inner=inner, outer=outer)).f(4) == 8
    )


def test_passes_that_make_each_others_ops_are_named(tmp_path):
    text = "dialect {0} use {1} op f() pass from_{0} {{ lowers {0} convert f() => {1}.f() }}"
    dialects = defined(tmp_path, a=text.format("a", "b"), b=text.format("b", "a"))
    with pytest.raises(Error, match="goes round from-a and from-b"):
        compile("func.func @f() { a.f : () -> () return }", dialects=dialects)


def test_a_list_that_lowers_is_applied_and_held_to_its_promise(tmp_path):
    text = """dialect d use arith
    op quadruple(x: i32) -> i32
    op double(x: i32) -> i32
    op stray()
    /// Both steps.
    pass both = [first, second] { lowers d }
    pass first { convert quadruple(x) => double(double(x)) }
    pass second { convert double(x) => arith.addi(x, x) }"""
    dialects = defined(tmp_path, d=text)
    program = "func.func @f(%x: i32) -> i32 { %r = d.quadruple %x : (i32) -> i32 return %r : i32 }"
    assert compile(program, dialects=dialects).f(3) == 12
    stray = "func.func @f() { d.stray : () -> () return }"
    assert failure("both", stray, dialects) == [("the pass both leaves this d.stray",)]
    generate(tmp_path / "d.ods", tmp_path, emit="docs")
    page = (tmp_path / "d.md").read_text()
    assert (
        "### `--both`\n\nBoth steps.\n\n- Lowers: `d`\n- Runs: `first`, `second`"
        in page
    )
    assert "- Lowering: `pass second: convert double(x) => arith.addi(x, x)`" in page

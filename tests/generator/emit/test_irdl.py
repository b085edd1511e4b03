"""Stock `mlir-opt` loads the IRDL, and it is exact wherever there is no warning."""

import itertools
from pathlib import Path

import pytest

from tests.generator.emit.tablegen.sides import FIXTURES, SEPARATOR, in_python
from tests.support.commands import odsgen, tool
from tests.support.random_dialects import write_dialect

EXACT = """
dialect d
type handle
type named(name: string)
op same[T: i8 | vector<4xf32> | !d.handle](lhsValue: T, rhs: T?) -> T
op apart[A: i8 | f32, B: Vector](a: A, b: B) -> Float
op many[T: Tensor | MemRef](values: T...) -> !d.named
op any(a: Any, b: Any) -> index
"""
TYPES = [
    "i8",
    "f32",
    "index",
    "vector<4xf32>",
    "tensor<*xi8>",
    "!d.handle",
    '!d.named<"a">',
]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def generate(source):
    done = odsgen("generate", source, "-o", "out", "--emit", "irdl")
    assert done.status == 0, done.messages
    return done.messages


def accepted(programs, dialect="d"):
    options = f"--irdl-file=out/{dialect}.irdl.mlir", "--split-input-file"
    done = tool("mlir-opt", *options, input=SEPARATOR.join(f"{p}\n" for p in programs))
    assert done.status in (0, 1), done.messages
    assert "irdl.mlir" not in done.messages
    return [bool(part.strip()) for part in done.output.split(SEPARATOR)]


def test_without_a_warning_it_accepts_just_what_odsgen_does():
    Path("d.ods").write_text(EXACT)
    assert "warning" not in generate("d.ods")
    programs = [
        f'func.func @f(%a: {a}, %b: {b}) {{\n"d.{op}"(%a, %b) : ({a}, {b}) -> {r}\nreturn\n}}'
        for op in ("same", "apart", "many", "any")
        for a, b, r in itertools.product(TYPES, repeat=3)
        if len({a, b, r}) < 3 or op == "apart"
    ]
    ours = [bool(text) for text in in_python(programs, defs="d.ods")]
    assert 20 < sum(ours) < 100
    assert accepted(programs) == ours


def test_required_attributes_are_checked():
    Path("d.ods").write_text(
        "dialect d enum E { x, y } op a(; n: i8 in 1..3 | 7, e: E, s: string)"
    )
    generate("d.ods")
    good = '"d.a"() {n = 7 : i8, e = 1 : i32, s = "s"} : () -> ()'
    edits = [
        ("7", "4"),
        ("i8", "i16"),
        ("e = 1", "e = 2"),
        ('"s"', "1"),
        (', s = "s"', ""),
    ]
    assert (
        accepted([good, *(good.replace(*edit) for edit in edits)])
        == [True] + [False] * 5
    )


@pytest.mark.parametrize(
    ("definition", "loss"),
    [
        ("op a[T: i8 | i16](x: T) -> widen(T)", "which of its types go together"),
        ("op a(x: Int)", "the exact type of `x`"),
        ("op a[T: Vector](x: T) -> T.elem", "the exact type of `result`"),
        ("op a(x: Any...)", "that the types in `x` may differ"),
        ("op a(; n: i32)", "what `n` may hold"),
        ("op a(; n: string?)", "the optional `n`"),
        ("op a() { is Pure }", "`Pure`"),
        ('op a() { format "attr-dict" }', "its format"),
        ("op a.b()", "leaves out d.a.b"),
        ("op t() type t", "leaves out d.t: a type or an attribute has its name"),
        ("type t(n: i32)", "its syntax"),
    ],
)
def test_each_loss_is_named_at_its_definition(definition, loss):
    Path("d.ods").write_text(f"dialect d\n{definition}\n")
    (warning,) = (line for line in generate("d.ods").splitlines() if "warning" in line)
    assert warning.startswith("d.ods:2:")
    assert loss in warning
    assert accepted(["module {}"]) == [True]


def test_the_file_holds_the_dialects_whose_types_it_names():
    generate(FIXTURES / "long.ods")
    assert accepted(["func.func private @f(!kin.box<i8, 1>)"], "long") == [True]


@pytest.mark.parametrize("seed", range(3))
def test_odd_names_and_text_load(seed):
    write_dialect(Path("d.ods"), seed, 20)
    generate("d.ods")
    assert accepted(["module {}"]) == [True]

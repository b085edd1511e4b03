"""The parts of `.ods` that exist so that TableGen's dialects can be said in it."""

import pytest
from click.testing import CliRunner

from odsgen.cli.group import odsgen


@pytest.fixture
def opt(tmp_path):
    def opt(definitions, program=""):
        (file := tmp_path / "d.ods").write_text(f"dialect d\n{definitions}")
        options = ["--defs", str(file), "--allow-unregistered-dialect"]
        return CliRunner().invoke(odsgen, ["opt", "-", *options], input=program).output

    return opt


def test_where_of_a_finite_set_is_a_table(opt):
    said = opt(
        "op x[T: where(for T in i8 | i16 | f32: T.bits > 8)]() -> T",
        '"d.x"() : () -> i8',
    )
    assert said.endswith("it accepts\n    () -> i16\n    () -> f32\n")


def test_where_leaves_out_a_type_for_which_it_has_no_value(opt):
    definition = "op x() -> where(for T in Tensor: T.rank == 1)"
    assert "error" not in opt(definition, '"d.x"() : () -> tensor<?xi8>')
    assert "not tensor<*xi8>" in opt(definition, '"d.x"() : () -> tensor<*xi8>')


@pytest.mark.parametrize(
    ("kind", "legal", "illegal"),
    [
        ("affine_map", "affine_map<(d0) -> (d0)>", "1"),
        ("affine_set", "affine_set<(d0) : (d0 >= 0)>", "affine_map<(d0) -> (d0)>"),
        ("any_integer", "1 : ui8", "1.0"),
        ("any_float", "1.0 : f16", "1"),
        ("typed", "dense<1> : vector<2xi8>", "[]"),
        ("Type(Tuple)", "tuple<i8>", "i8"),
        ('Attribute("other.mark")', "#other.mark<1>", "#other.rest<1>"),
    ],
)
def test_kinds(opt, kind, legal, illegal):
    program = '"d.x"() <{{a = {}}}> : () -> ()'.format
    assert "error" not in opt(f"op x(; a: {kind})", program(legal))
    assert "needs `a` to be" in opt(f"op x(; a: {kind})", program(illegal))


def test_an_attribute_known_by_name_is_spelled_as_its_own_dialect_says(opt):
    definition = 'op x(; a: Attribute("arith.fastmath")) { format "$a attr-dict" }'
    assert "d.x <nnan,ninf>" in opt(definition, "d.x <ninf, nnan>")


def test_an_absent_qualified_attribute_leaves_the_next_op_alone(opt):
    definition = 'op x(; a: list(Attribute)?) { format "(qualified($a)^)? attr-dict" }'
    # Stock's parser would take the string, so the op is printed in the generic form.
    printed = opt(definition, 'd.x\n"t.next"() : () -> ()')
    assert '"d.x"() : () -> ()\n  "t.next"()' in printed


@pytest.mark.parametrize(
    ("definition", "message"),
    [
        ("alias A = where(Int)", "write `where(for T in set: condition)`"),
        ("alias A = where(for T in Int: T.bits)", "must be true or false"),
        ('enum E: attr("e", format = "$name") { a }', "`$value`, with literals"),
        ("op x(; a: Attribute(i32))", 'as "dialect.name"'),
        (
            'op x(a: Any...) { format "$a attr-dict unqualified(type($a))" }',
            "one operand",
        ),
        ('op x(a: Any) { format "unqualified($a) attr-dict" }', "one operand"),
    ],
)
def test_mistakes(opt, definition, message):
    said = opt(definition)
    assert "d.ods:2:" in said
    assert message in said


def test_an_attribute_may_be_of_the_type_with_its_name(opt):
    definitions = "attr time(n: i64, type: Type(!d.time)) { is Typed }\ntype time"
    text = "#d.time<3> : !d.time"
    assert text in opt(definitions, f'"t.x"() {{a = {text}}} : () -> ()')


def test_several_flags_may_be_in_one_string(opt):
    definitions = 'flags F { a, b }\nop x(; f: F) { format "$f attr-dict" }'
    assert "d.x a|b" in opt(definitions, 'd.x "b|a"')
    assert "expected a case of F" in opt(definitions, 'd.x "a|c"')


def test_a_qualified_variadic_has_no_brackets(opt):
    definitions = (
        'attr i(n: i64)\nattr l(xs: #d.i...) { format "`<` qualified($xs) `>`" }'
    )
    text = "#d.l<#d.i<1>, #d.i<2>>"
    assert text in opt(definitions, f'"t.x"() {{a = {text}}} : () -> ()')

import re
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from odsgen.cli.group import odsgen

FIXTURES = Path(__file__).with_name("fixtures")
DEPOT = FIXTURES / "Depot.td"
HEAD = 'include "mlir/IR/OpBase.td"\ndef D : Dialect { let name = "d"; }\n'


def run(*arguments, status=0, input=None):
    done = CliRunner().invoke(odsgen, [*map(str, arguments)], input=input)
    assert done.exit_code == status, done.output
    return done


def imported(text, *options, status=0):
    return run("import-td", "-", *options, input=HEAD + text, status=status)


@pytest.fixture(scope="module")
def depot(tmp_path_factory):
    file = tmp_path_factory.mktemp("depot") / "depot.ods"
    return file, run("import-td", DEPOT, "-o", file).stderr


def test_the_dialect_keeps_its_syntax_and_its_constraints(depot):
    options = ["--defs", depot[0], "--split-input-file", "--verify-diagnostics"]
    printed = run("opt", FIXTURES / "depot.mlir", *options).stdout
    filecheck = [sys.executable, "-m", "filecheck", FIXTURES / "depot.mlir"]
    subprocess.run(filecheck, input=printed, text=True, check=True)


def test_it_is_laid_out_and_documented(depot):
    run("fmt", "--check", depot[0])
    text = depot[0].read_text()
    assert '/// Keeps "things", \\ and {braces}: é.\ndialect depot' in text
    assert "/// takes one item out.\n///\n/// Example:\n///\n///     %x = " in text
    assert re.search(r"/// the source\.\n +crate: T;", text)
    assert "reads crate\n  writes crate" in text


@pytest.mark.parametrize(
    ("op", "cpp"),
    [
        ("weigh", "`isHeavy($_self)`"),
        ("weigh", "`Load`"),
        ("weigh", "verifier"),
        ("weigh", "folder"),
        ("guess", "infers the type of `answer`"),
        ("guess", "InferTypeOpInterface"),
    ],
)
def test_cpp_is_named_in_a_warning_and_a_comment(depot, op, cpp):
    line = DEPOT.read_text().partition(f'Depot_Op<"{op}"')[0].count("\n") + 1
    warning = depot[1].partition(f"Depot.td:{line}:5: warning: depot.{op}:")[2]
    assert cpp in warning.partition("warning:")[0]
    above = depot[0].read_text().partition(f"\nop {op}(")[0].rpartition("\n\n")[2]
    assert cpp in above.replace("\n//  ", "")


def test_what_is_known_of_a_constraint_is_kept(depot):
    assert "op weigh(load: Float)" in depot[0].read_text()
    assert "depot.take" not in depot[1]
    assert "10 of 10 ops, 1 type, 2 attributes, 2 enums" in depot[1]


def test_strict_fails_and_writes_nothing(tmp_path):
    (output := tmp_path / "depot.ods").write_text("earlier")
    done = run("import-td", DEPOT, "--strict", "-o", output, status=1)
    assert "error: depot.weigh" in done.stderr
    assert output.read_text() == "earlier"
    assert (
        "Nothing was left behind" in imported('def X : Op<D, "x">;', "--strict").stderr
    )


@pytest.mark.parametrize(
    ("constraint", "spelling"),
    [
        ("AnyTypeOf<[I32, UI8, BF16]>", "i32 | ui8 | bf16"),
        ("FloatLike", "like(Float)"),
        ("Complex<F32>", "complex<f32>"),
        ("MemRefRankOf<[F32], [2]>", "memref_of(f32, rank = 2)"),
        ("FixedVectorOfShapeAndType<[2, 4], I8>", "vector<2x4xi8>"),
        ("ScalableVectorOfRankAndLengthAndType<[1], [4], [I32]>", "vector<[4]xi32>"),
        ("Variadic<AnyTypeOf<[I1, Index]>>", "(i1 | index)..."),
        ("AnyScalableVectorOfAnyRank", "AnyScalableVectorOfAnyRank"),
        ('AnyTypeOf<[I1, Type<CPred<"odd($_self)">>]>', "Any"),
        ('ConfinedType<AnyFloat, [Neg<CPred<"odd($_self)">>]>', "Float"),
        ('ConfinedType<AnyFloat, [CPred<"[&] { for (;;) {} }()">]>', "Float"),
        (
            'ConfinedType<AnyFloat, [CPred<"cast<Odd>($_self).getWidth() == 8">]>',
            "Float",
        ),
        ("ConfinedAttr<I8Attr, [IntIsOneOf<[1, 4]>]>", "i8 in 1 | 4"),
        ('DefaultValuedAttr<F32Attr, "-1.5f">', "f32 = -1.5"),
        (
            'DefaultValuedOptionalAttr<DenseI64ArrayAttr, "{1, 2}">',
            "array(i64)? = [1, 2]",
        ),
        ('DefaultValuedStrAttr<StrAttr, "a::b">', 'string = "a::b"'),
        ('DefaultValuedAttr<I32Attr, "pick()">', "i32?"),
        ('DefaultValuedAttr<I32Attr, "010">', "i32 = 8"),
        ('DefaultValuedAttr<UI8Attr, "-1">', "ui8 = 255"),
        (
            r'DefaultValuedAttr<StrAttr, [{"\x41\101\"\n\303\251"}]>',
            r'string = "AA\"\né"',
        ),
        (r'DefaultValuedAttr<StrAttr, [{"pick\r"}]>', "string?"),
        ("TypeAttrOf<AnyFloat>", "Type(Float)"),
        ("I64ArrayAttr", "list(i64)"),
        ('DefaultValuedProp<I64Prop, "2">', "i64 = 2"),
    ],
)
def test_spellings(constraint, spelling):
    done = imported(f'def X : Op<D, "x"> {{ let arguments = (ins {constraint}:$a); }}')
    assert f"a: {spelling})" in done.stdout
    assert ("warning" in done.stderr) == bool(re.search("CPred|pick", constraint))


def test_a_check_keeps_its_message_and_the_remainder_of_cpp(tmp_path):
    imported(
        """def X : Op<D, "x", [PredOpTrait<[{"n" is {odd} \\ é}], CPred<"$n.getInt() % 2 == 1">>]>
           { let arguments = (ins I32Attr:$n); }""",
        "-o",
        file := tmp_path / "d.ods",
    )
    program = '"d.x"() <{{n = {} : i32}}> : () -> ()'.format
    run("opt", "--defs", file, input=program(3))
    said = run("opt", "--defs", file, input=program(-3), status=1).stderr
    assert '"n" is {odd} \\ é' in said


def test_any_name_comes_across():
    text = imported("""
        def A : Op<D, "2d.for", [AllShapesMatch<["if", "T"]>, SameTypeOperands]> {
          let arguments = (ins AnyShaped:$if, AnyShaped:$T, AnyShaped, I32Attr:$class);
          let results = (outs I1, I1);
        }""").stdout
    assert 'op "2d.for"[U: Shaped](if: U, T: U, operand: U; class: i32)' in text


def test_another_dialect_is_used_once_it_is_imported(tmp_path):
    (other := tmp_path / "Shop.td").write_text(
        f"""include "{DEPOT.name}"
        def Shop : Dialect {{ let name = "shop"; }}
        def Shop_SellOp : Op<Shop, "sell"> {{ let arguments = (ins Depot_Crate:$c); }}"""
    )
    command = ["import-td", other, "-I", FIXTURES, "-o"]
    assert "`--dialect depot`" in run(*command, tmp_path / "shop.ods").stderr
    run(*command, tmp_path / "depot.ods", "--dialect", "depot")
    run(*command, tmp_path / "shop.ods", "--strict")
    assert (
        "use depot\n\nop sell(c: !depot.crate)" in (tmp_path / "shop.ods").read_text()
    )


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_as_windows_saves_it(depot, tmp_path, encoding):
    (file := tmp_path / "é x" / DEPOT.name).parent.mkdir()
    file.write_bytes(DEPOT.read_text().replace("\n", "\r\n").encode(encoding))
    assert run("import-td", file).stdout == depot[0].read_text()


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("def X : Nothing;", [], r"<stdin>:3:9: error: Couldn't find class 'Nothing'"),
        ('include "Absent.td"', [], r"(?s)<stdin>:3:\d+: error.*Absent\.td.*-I"),
        ('def E : Dialect { let name = "e"; }', [], "--dialect; there is d, e"),
        (
            'def E : Dialect { let name = "a-b"; }',
            ["--dialect=a-b"],
            ":3:5: error: `a-b`",
        ),
        ("", ["--dialect", "dd"], "did you mean `d`"),
    ],
)
def test_mistakes(text, options, message):
    assert re.search(message, imported(text, *options, status=1).stderr)


def test_the_manuals_example(tmp_path):
    manual = (Path(__file__).parents[4] / "docs" / "from-ods.md").read_text()
    script = re.findall(r"```sh\n(.*?)```", manual, re.DOTALL)[0]
    script = f"PATH={Path(sys.executable).parent}:$PATH\n{script}"
    done = subprocess.run(["bash", "-ec", script], cwd=tmp_path, capture_output=True)
    assert b"its folder, which is C++" in done.stdout, done.stderr

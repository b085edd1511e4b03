"""What docs/limits.md says."""

import codecs
import io
import re
import zipfile
from importlib import import_module
from pathlib import Path

import pytest

from odsgen.generator.api import generate
from tests.support.commands import odsgen
from tests.support.editor import Editor

PAGE = (Path(__file__).parents[1] / "docs" / "limits.md").read_text()

# In the order of the page's rows.
CONSTANTS = """
generator.runtime.support.limits.MAX_FILE_BYTES
generator.syntax.parser.LONGEST_FILE
compiler.target.config._DEEPEST
generator.syntax.grammar.DEEPEST_BRACKET
generator.check.expressions.elaboration.DEEPEST
generator.check.expressions.operators._LONGEST_CHAIN
generator.check.rules.patterns._DEEPEST
generator.runtime.formats.grammar._DEEPEST
generator.check.expressions.callables.LARGEST_ALIAS
generator.check.expressions.callables.DEEPEST_ALIAS
generator.runtime.support.limits.MAX_CHAIN
generator.runtime.support.limits.MAX_CHAIN
generator.runtime.support.limits.MAX_OVERLOADS
generator.check.expressions.metering.MOST_STEPS
generator.check.expressions.metering.DEEPEST_CALL
generator.runtime.expressions.functions._LONGEST
generator.check.targets.target_items.DEEPEST_DEVICE
generator.runtime.targets.description._LONGEST_CHAIN
generator.runtime.support.limits.MAX_REGION_DEPTH
generator.runtime.support.limits.MAX_ATTRIBUTE_DEPTH
generator.runtime.ir.locations.MAX_LOCATION_DEPTH
generator.runtime.types.builtin_types.MOST_DIMENSIONS
generator.runtime.support.limits.MAX_ALIAS_CHARACTERS
generator.runtime.support.limits.MAX_CONSTANT_BITS
generator.runtime.support.limits.MAX_DENSE_BYTES
compiler.passes.greedy.LONGEST_CHAIN
compiler.passes.greedy.STEPS_FOR_EACH_OP
compiler.passes.greedy._STEPS_ANYWAY
generator.runtime.rewriting.conversion._LONGEST_CHAIN
generator.runtime.rewriting.type_converter._DEEPEST
compiler.passes.rule_passes.converter._LONGEST_CHAIN
compiler.passes.rule_passes.converter._MOST_PARTS
compiler.passes.rule_passes.driver._MOST_ROUNDS
compiler.passes.needed_passes._MOST_TIMES
compiler.lowering.unrolling.MOST_ROWS
compiler.lowering.row_loops.buffers.MOST_STACK_BYTES
compiler.backend.llvm_ir.spelling.MOST_LANES
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_pages_figures_are_the_codes():
    rows = re.findall(r"^\| (.*) \| ([\d,]+) \|$", PAGE, re.MULTILINE)
    for (title, figure), constant in zip(rows, CONSTANTS.split(), strict=True):
        module, _, name = constant.rpartition(".")
        stated = int(figure.replace(",", "")) << (20 if "MiB" in title else 0)
        assert stated == getattr(import_module(f"odsgen.{module}"), name), title


def chain(first, step, length, backwards=False):
    lines = [first, *(step.format(n=n, m=n - 1) for n in range(1, length + 1))]
    return "\n".join(lines[:: -1 if backwards else 1]) + "\n"


def aliases(length, backwards=False):
    return chain("alias A0 = i8", "alias A{n} = A{m}", length, backwards)


def calls(length):
    text = chain("def f0() -> int = 0", "def f{n}() -> int = f{m}() + 1", length)
    return text + f"op o(; n: i64 = f{length}())"


def doubling(kind, start, operator):
    body = f"if n == 0 then x else f(n - 1, x {operator} x)"
    return f"def f(n: int, x: {kind}) -> {kind} = {body}\nalias A = f(99, {start})"


TOO_MUCH = {
    "aliases": (aliases(201), "more than 200 definitions"),
    "aliases backwards": (aliases(201, True), "more than 200 definitions"),
    "alias depth": (
        chain("alias A0 = 1", "alias A{n} = 1 - A{m}", 65),
        "may nest 64 deep",
    ),
    "traits": (chain("trait T0", "trait T{n} {{ is T{m} }}", 201), "200 traits"),
    "calls": (calls(500), "calls nest more than 500"),
    "recursion": (
        "def f(n: int) -> int = if n < 2 then n else f(n - 1) + f(n - 2)\nalias A = f(99)",
        "1000000 steps",
    ),
    "loops": (
        "alias A = sum(for a in 1..999999: sum(for b in 1..999999: a))",
        "1000000 steps",
    ),
    "number": (doubling("int", 3, "*"), "1000000 steps"),
    "string": (doubling("string", '"a"', "+"), "1000000 steps"),
    "list": ("alias A = text(repeat(repeat(0, 99999), 99999))", "1000000 steps"),
    "devices": ("target t {" + "device a {" * 33 + "}" * 34, "may nest 32 deep"),
    "brackets": ("alias A = " + "(" * 9999 + "1" + ")" * 9999, "nested too deeply"),
    "overloads": (
        "alias S = vectors(i8, lanes = 1..30)\nop o[T: S, U: S, V: S](a: T, b: U, c: V)",
        "20000 overloads",
    ),
}


@pytest.mark.parametrize("name", TOO_MUCH)
def test_past_a_limit_is_one_error_with_a_place(name):
    text, words = TOO_MUCH[name]
    outcome = odsgen("check", "-", input=f"dialect d\n{text}")
    (line,) = re.findall(r".*error: .*", outcome.messages)
    assert re.match(r"<stdin>:\d+:\d+: ", line) and words in line


def test_a_file_that_never_ends():
    assert "256 MiB, no more" in odsgen("opt", "/dev/zero").messages
    assert "16 MiB, no more" in odsgen("fmt", "-", input=" " * (17 << 20)).messages


@pytest.mark.parametrize("backwards", [False, True])
def test_a_chain_of_aliases_at_the_limit(backwards):
    Path("d.ods").write_text(f"dialect d\n{aliases(199, backwards)}op o() -> A199")
    assert "-> i8" in odsgen("explain", "d.o", "--defs", "d.ods").output


def test_a_chain_of_calls_at_the_limit():
    Path("d.ods").write_text(f"dialect d\n{calls(499)}")
    generic = ("--defs", "d.ods", "--mlir-print-op-generic")
    assert "n = 499" in odsgen("opt", "-", *generic, input="d.o : () -> ()").output


def test_the_python_api_has_the_same_room():
    Path("d.ods").write_text(f"dialect d\n{calls(499)}")
    assert generate("d.ods", emit="docs") == [Path("d.md")]


def test_devices_at_the_limit():
    Path("t.ods").write_text("target t {" + "device a {" * 32 + "n = 7" + "}" * 33)
    found = odsgen("target", "get", *"a" * 32, "n", "--defs", "t.ods", "--target", "t")
    assert found == (0, "7\n", "")


def test_a_chain_of_targets_near_the_limit():
    text = chain("target t0 { a = 7 }", "target t{n}: t{m} {{}}", 195, backwards=True)
    Path("t.ods").write_text(text)
    found = odsgen("target", "get", "a", "--defs", "t.ods", "--target", "t195")
    assert found == (0, "7\n", "")


def test_a_chain_of_uses_has_no_limit():
    for n in range(1100):
        Path(f"u{n}.ods").write_text(f"use u{n + 1}\n")
    Path("u1100.ods").write_text("alias A = wrong\n")
    assert odsgen("check", "u0.ods").messages.startswith("u1100.ods:1:11: error")


def test_regions_at_the_limit_compile():
    nest = "scf.if %c {" * 198 + "memref.store %c, %m[] : memref<i1>" + "}" * 198
    text = f"func.func @f(%c: i1, %m: memref<i1>) {{ {nest} return }}"
    assert "store i1" in odsgen("compile", "-", "--emit=llvm", "-O0", input=text).output


@pytest.mark.parametrize(
    ("function", "words"),
    [
        ("@f(%a: vector<65536xi8>)", "more than 65535 lanes"),
        ('@""()', "no empty name"),
    ],
)
def test_what_llvm_would_mishandle_is_refused(function, words):
    outcome = odsgen("compile", "-", input=f"func.func {function} {{ return }}")
    assert outcome.messages.startswith("<stdin>:1:1: ") and words in outcome.messages


SAVED = {
    "mark": lambda text: codecs.BOM_UTF8 + text.encode(),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "tabs": lambda text: text.replace("  ", "\t").encode(),
    "no last newline": lambda text: text.rstrip().encode(),
    "UTF-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
}
FILES = {
    "d.ods": "/// Déjà vu.\ndialect d\nop o() -> i8 {\n  requires x86\n}\n",
    "in.mlir": '// é\n%0 = d.o : () -> i8\nfunc.func private @"é"()\n',
    "c.json": '{\n  "owner": "Zoë"\n}\n',
}


@pytest.mark.parametrize("saved", SAVED)
def test_files_as_people_save_them(saved):
    def results(folder, save):
        Path(folder).mkdir()
        for name, text in FILES.items():
            Path(folder, name).write_bytes(save(text))
        ods, ir, config = (Path(folder, name) for name in FILES)
        odsgen("generate", ods, "-o", folder, "--emit", "python,docs")
        return (
            [Path(folder, name).read_bytes() for name in ("d.py", "d.md")],
            odsgen("opt", ir, "--defs", ods),
            odsgen("target", "get", "owner", "--config", config),
        )

    clean = results("clean", str.encode)
    assert clean[1].status == clean[2].status == 0
    assert results("mes défs", SAVED[saved]) == clean


def test_what_cannot_be_read_is_named():
    sheet = io.BytesIO()
    with zipfile.ZipFile(sheet, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
    for data, words in [
        (sheet.getvalue(), "a spreadsheet"),
        ("dialect\u200bd".encode(), "invisible character U+200B"),
        ("dialect d".encode("utf-16-le"), "UTF-16"),
        ("// é".encode("latin-1"), "d.ods:1:4: error: this is not UTF-8"),
    ]:
        Path("d.ods").write_bytes(data)
        for command in ("check", "fmt", "generate"):
            assert words in odsgen(command, "d.ods").messages
        assert Path("d.ods").read_bytes() == data


def test_a_folders_files_are_found_in_capitals_too():
    Path("D.ODS").write_text("alias A = wrong")
    assert odsgen("check", ".").messages.startswith("D.ODS:1:11: ")


WITH_EXTERNS = """\
dialect d
extern number() -> int = "tripwire:number"
extern good(T: Type) -> bool = "tripwire:good"
directive Custom(n: i64) = "tripwire:Custom"
interface Costed(cycles: int)
alias Good = where(for T in i8 | i16: good(T))
alias Number = number()
type t(n: i64) { format "`<` custom<Custom>($n) `>`" }
op o[T: i8 | i16](x: T, y: !d.t<1>; n: i64 in 0..Number) -> Good {
  verify good(T) else "bad"
  implements Costed(cycles = number)
}
op p() { verify number() > 0 else "bad" }
target board { size = number() }
"""


def test_only_a_command_that_needs_an_extern_imports_it(tmp_path):
    file, tripped = tmp_path / "d.ods", tmp_path / "tripped"
    file.write_text(WITH_EXTERNS)
    Path("tripwire.py").write_text(f"open({str(tripped)!r}, 'w').close()")
    assert odsgen("check", file) == (0, "", "")
    assert odsgen("fmt", file, "-o", "tidy").status == 0
    assert odsgen("generate", file, "--emit", "python,docs,tablegen,irdl").status == 0
    editor = Editor()
    assert editor.diagnostics(file, WITH_EXTERNS) == []
    for name in ("op o", "op p", "alias Good", "extern number", "type t"):
        assert editor.hover(file, WITH_EXTERNS.replace(name, f"{name}‸"))
    editor.leave()
    assert not tripped.exists()
    odsgen("opt", "-", "--defs", file, input="d.p : () -> ()")
    assert tripped.exists()
